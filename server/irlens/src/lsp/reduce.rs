//! The `irlens.reduce` command, and the code actions that carry it.

use std::io::Write;

use futures::future::OptionFuture;
use irlens_driver::{Error, Finding, ReduceOptions, Wanted, reduce, reduce_crash};
use irlens_ir::Code;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::preview::PreviewParams;
use super::server::{Server, Snapshot};
use super::{commands, work};

/// Stands in for a finding's code where `opt` crashed, hung or left invalid IR.
const CRASH: &str = "crash";

#[derive(Serialize, Deserialize)]
pub struct ReduceParams {
    /// An empty pipeline stands for a diagnostic of the document itself.
    #[serde(flatten)]
    preview: PreviewParams,
    code: String,
    variable: Option<String>,
    /// Tells the finding from others of its code and variable.
    line: Option<u32>,
    /// An empty document, such as an unsaved one, to put the test in. The client then shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    into: Option<Uri>,
}

impl ReduceParams {
    pub fn of_crash(preview: &PreviewParams) -> ReduceParams {
        let (preview, code) = (preview.clone(), CRASH.to_owned());
        ReduceParams { preview, code, variable: None, line: None, into: None }
    }

    fn title(&self) -> String {
        format!("Reduce {} to a lit test", self.code)
    }
}

/// For a preview that crashed before it had a page to carry a code action.
pub fn offer_for_crash(server: &Server, preview: &PreviewParams) {
    if !server.supports(|client| Some(client.window.as_ref()?.show_message.is_some())) {
        return;
    }
    let (server, params) = (server.clone(), ReduceParams::of_crash(preview));
    tokio::spawn(async move {
        let message = format!("irlens: opt broke down on `{}`", params.preview.pipeline);
        let action = MessageActionItem { title: params.title(), properties: Default::default() };
        let asked =
            server.client.show_message_request(MessageType::ERROR, message, Some(vec![action]));
        if let Ok(Some(_)) = asked.await
            && let Err(error) = run(&server, params).await
        {
            server.tell(MessageType::ERROR, error.message.into_owned());
        }
    });
}

/// For the `data` of a diagnostic in a preview, which is no document that the server can read.
pub fn data(snapshot: &Snapshot, preview: &PreviewParams, finding: &Finding) -> Option<LSPAny> {
    let (code, variable) = (finding.code.text().to_owned(), finding.variable.clone());
    let line = Some(snapshot.document.lines().line_of(finding.span.start) + 1);
    serde_json::to_value(ReduceParams {
        preview: preview.clone(),
        code,
        variable,
        line,
        into: None,
    })
    .ok()
}

pub fn offers_in_preview(diagnostics: &[Diagnostic]) -> impl Iterator<Item = CodeAction> {
    diagnostics.iter().filter_map(|diagnostic| {
        Some(action(diagnostic, serde_json::from_value(diagnostic.data.clone()?).ok()?))
    })
}

pub fn offers_in_document(snapshot: &Snapshot, diagnostics: &[Diagnostic]) -> Vec<CodeAction> {
    let offer = |diagnostic: &Diagnostic| {
        let Some(NumberOrString::String(code)) = diagnostic.code.clone() else { return None };
        Code::from_text(&code)
            .filter(|code| matches!(code, Code::DbgDominance | Code::DbgMalformed))?;
        let function = irlens_driver::function_at(
            snapshot.document.module(),
            snapshot.offset(diagnostic.range.start),
        )
        .ok()?;
        let preview = PreviewParams::new(snapshot, &function.entity.global()?.name, "");
        let line = Some(diagnostic.range.start.line + 1);
        Some(action(diagnostic, ReduceParams { preview, code, variable: None, line, into: None }))
    };
    diagnostics.iter().filter_map(offer).collect()
}

fn action(diagnostic: &Diagnostic, params: ReduceParams) -> CodeAction {
    let title = params.title();
    CodeAction {
        command: Some(commands::command(title.clone(), commands::REDUCE, params)),
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic.clone()]),
        ..CodeAction::default()
    }
}

pub async fn run(server: &Server, params: ReduceParams) -> Result<()> {
    let ReduceParams { mut preview, code, variable, line, into } = params;
    preview.quick = false;
    let uri = preview.target.text_document.uri.clone();
    let job = move |snapshot: &Snapshot, cancel: &irlens_driver::Cancel| {
        let (document, function) = (snapshot.document.module(), preview.target.name(snapshot));
        let options =
            ReduceOptions { time_limit: ReduceOptions::TIME_LIMIT, cancel, progress: &|_| () };
        if code == CRASH {
            // From a RUN line, a preview has no function yet.
            let only = function.ok();
            let reduction =
                reduce_crash(document, &preview.engine(snapshot)?, only.as_ref(), &options)?;
            let gone = || Error::Refused(format!("`{}` does not crash now", preview.pipeline));
            return Ok(reduction.ok_or_else(gone)?.test);
        }
        let unknown = || Error::Refused(format!("no finding has the code `{code}`"));
        let code = Some(Code::from_text(&code).ok_or_else(unknown)?);
        let engine =
            (!preview.pipeline.is_empty()).then(|| preview.engine(snapshot)).transpose()?;
        let wanted = Wanted { function: Some(function?), variable, code, pass: None, line };
        Ok(reduce(document, engine.as_ref(), &wanted, &options)?.test)
    };
    let test = server.read(&uri, job).await?;
    match into {
        Some(document) => insert(server, document, test).await,
        None => show_as_file(server, &test).await,
    }
}

async fn insert(server: &Server, document: Uri, test: String) -> Result<()> {
    let edits = vec![TextEdit::new(Range::default(), test)];
    let response = server.client.apply_edit(WorkspaceEdit::new([(document, edits)].into())).await?;
    let refusal = || work::failed("the editor did not take the reduced test".to_owned());
    response.applied.then_some(()).ok_or_else(refusal)
}

/// The test is the user's to keep, so its file outlives the server.
async fn show_as_file(server: &Server, test: &str) -> Result<()> {
    let save = || {
        let mut file = tempfile::Builder::new().prefix("reduced-").suffix(".ll").tempfile()?;
        file.write_all(test.as_bytes())?;
        Ok(file.keep().map_err(|failure| failure.error)?.1)
    };
    let path = save().map_err(|error| work::reply(Error::Io(error)))?;
    let uri = Uri::from_file_path(&path);
    if !OptionFuture::from(uri.map(|uri| server.show_file(uri))).await.unwrap_or(false) {
        server.tell(MessageType::INFO, format!("the reduced test is in {}", path.display()));
    }
    Ok(())
}
