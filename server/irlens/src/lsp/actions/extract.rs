//! Extracting a function into a new file. A client that cannot create one gets a command that does.

use std::fs::File;
use std::io::Write;

use irlens_driver::Error;
use irlens_ide::features::{self, Extraction};
use tower_lsp::jsonrpc;
use tower_lsp::ls_types::*;

use super::deferred::{Deferred, Offer};
use crate::lsp::commands;
use crate::lsp::preview::Target;
use crate::lsp::server::{Server, Snapshot};

pub fn offer(
    snapshot: &Snapshot,
    params: &CodeActionParams,
    resolves: bool,
    offers: &mut Vec<Offer>,
) {
    let found =
        irlens_driver::function_at(snapshot.document.module(), snapshot.offset(params.range.start))
            .ok();
    let function =
        found.filter(|found| !found.entity.broken).and_then(|found| found.entity.global());
    let Some(function) = function.filter(|_| snapshot.uri.scheme().as_str() == "file") else {
        return;
    };
    let target = Target {
        text_document: params.text_document.clone(),
        position: None,
        function: Some(function.name.plain()),
    };
    let title = "Extract function to a new file".to_owned();
    let action = CodeAction {
        title: title.clone(),
        kind: Some(CodeActionKind::REFACTOR_EXTRACT),
        ..CodeAction::default()
    };
    let creates = snapshot.server.supports(|client| {
        let operations =
            client.workspace.as_ref()?.workspace_edit.as_ref()?.resource_operations.as_ref()?;
        Some(operations.contains(&ResourceOperationKind::Create))
    });
    offers.push(if creates && resolves {
        (action, Some(Deferred::Extract(target)))
    } else {
        (
            CodeAction {
                command: Some(commands::command(title, commands::EXTRACT, target)),
                ..action
            },
            None,
        )
    });
}

fn extraction(snapshot: &Snapshot, target: &Target) -> Result<(Uri, Extraction), Error> {
    let no_file = || {
        Error::Refused(
            "the document is not a file, so there is no folder to extract into".to_owned(),
        )
    };
    let source = snapshot
        .uri
        .to_file_path()
        .filter(|_| snapshot.uri.scheme().as_str() == "file")
        .ok_or_else(no_file)?;
    let extraction = features::extract(&snapshot.document, &target.name(snapshot)?, &source);
    Ok((Uri::from_file_path(&extraction.path).ok_or_else(no_file)?, extraction))
}

pub fn edit(snapshot: &Snapshot, target: &Target) -> Result<WorkspaceEdit, Error> {
    let (uri, extraction) = extraction(snapshot, target)?;
    let create =
        ResourceOp::Create(CreateFile { uri: uri.clone(), options: None, annotation_id: None });
    let fill = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
        edits: vec![OneOf::Left(TextEdit::new(Range::default(), extraction.text))],
    };
    let operations = vec![DocumentChangeOperation::Op(create), DocumentChangeOperation::Edit(fill)];
    Ok(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..Default::default()
    })
}

pub async fn write(server: &Server, target: Target) -> jsonrpc::Result<()> {
    let source = target.text_document.uri.clone();
    let (uri, path) = server
        .read(&source, move |snapshot, _| {
            let (uri, Extraction { path, text }) = extraction(snapshot, &target)?;
            File::create_new(&path)?.write_all(text.as_bytes())?;
            Ok((uri, path))
        })
        .await?;
    let server = server.clone();
    tokio::spawn(async move {
        if !server.show_file(uri).await {
            server.tell(MessageType::INFO, format!("wrote {}", path.display()));
        }
    });
    Ok(())
}
