//! Files that the server reads for itself, because the editor will not send one so large.

use irlens_driver::{Error, LocatedFinding, Source, survey};
use irlens_ide::entity_named;
use serde::Serialize;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::TextDocumentIdentifier;

use super::lock::lock;
use super::preview::Target;
use super::server::Server;
use super::work;

#[derive(Serialize)]
pub struct Contents {
    functions: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    demangled: Option<String>,
    line: u32,
    lines: u32,
}

#[derive(Serialize)]
pub struct Excerpt {
    function: String,
    line: u32,
    text: String,
    findings: Vec<LocatedFinding>,
}

impl Server {
    pub async fn open_from_disk(&self, file: TextDocumentIdentifier) -> Result<Contents> {
        let path = file.uri.to_file_path().map(|path| path.into_owned()).unwrap_or_default();
        let (document, functions) = work::run(move |_| {
            let unreadable =
                |error| Error::Refused(format!("cannot read {}: {error}", path.display()));
            let document =
                irlens_ide::Document::of_module(Source::open(&path).map_err(unreadable)?.module, 0);
            let (module, lines) = (document.module(), document.lines());
            let listed = module.functions().filter_map(|function| {
                let (name, span) =
                    (function.entity.global()?.name.plain(), module.span_of(function));
                let (first, last) = (lines.line_of(span.start), lines.line_of(span.end));
                let demangled = irlens_ide::features::demangle(&function.entity.global()?.name);
                Some(Listed { name, demangled, line: first + 1, lines: last - first + 1 })
            });
            let functions = listed.collect();
            Ok((document, functions))
        })
        .await?;
        lock(&self.on_disk).insert(file.uri, document);
        Ok(Contents { functions })
    }

    pub async fn close_from_disk(&self, file: TextDocumentIdentifier) {
        lock(&self.on_disk).remove(&file.uri);
    }

    /// Gives any definition at a position or by name, so that go-to-definition can show metadata and globals.
    pub async fn excerpt(&self, target: Target) -> Result<Excerpt> {
        let uri = target.text_document.uri.clone();
        self.read(&uri, move |snapshot, _| {
            let (document, module) = (&snapshot.document, snapshot.document.module());
            let at_position =
                target.position.and_then(|at| module.definition_at(snapshot.offset(at)));
            let definition = match at_position.filter(|_| target.function.is_none()) {
                Some(definition) => definition,
                None => target.definition(snapshot).or_else(|error| {
                    target.function.as_ref().and_then(|it| entity_named(module, it)).ok_or(error)
                })?,
            };
            let span = module.span_of(definition);
            let checked = survey(module, Some(definition), snapshot.settings.check_options());
            let inside = checked.findings.iter().filter(|finding| span.covers(finding.span));
            Ok(Excerpt {
                function: match definition.entity.global() {
                    Some(global) => global.name.plain(),
                    None => definition.segment.text[definition.entity.name_span].to_owned(),
                },
                line: document.lines().line_of(span.start) + 1,
                text: definition.text().to_owned(),
                findings: snapshot.locate(inside),
            })
        })
        .await
    }
}
