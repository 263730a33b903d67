//! `irlens/stepping`: where a debugger stops, beside what the program runs.

use irlens_driver::{StepTable, step_tables};
use serde::Serialize;
use tower_lsp::jsonrpc::Result;

use super::editing::document_link::folder;
use super::origin::Origin;
use super::server::Server;

#[derive(Serialize)]
pub struct SteppingResult {
    function: String,
    /// Tells an empty list that was looked for from one that was not.
    verdict: &'static str,
    tables: Vec<StepTable>,
}

impl Server {
    pub async fn stepping(&self, origin: Origin) -> Result<SteppingResult> {
        let uri = origin.preview.target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let comparison = origin.compare(snapshot, cancel)?.comparison;
            Ok(SteppingResult {
                function: comparison.before.function.name().plain(),
                verdict: comparison.judgement.verdict.word(),
                tables: step_tables(&comparison.findings, &folder(&snapshot.uri)),
            })
        })
        .await
    }
}
