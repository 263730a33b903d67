//! `irlens/blame`.

use irlens_driver::{BlameOptions, CompareOptions, LocatedFinding, Step, blame};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;

use super::preview::{ComparisonResult, PreviewParams, VerdictResult};
use super::server::Server;

#[derive(Deserialize)]
pub struct BlameParams {
    #[serde(flatten)]
    preview: PreviewParams,
    variable: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BlameResult {
    engine_name: String,
    function: String,
    version: i32,
    steps: Vec<StepResult>,
    /// On all steps together.
    #[serde(flatten)]
    verdict: Option<VerdictResult>,
    /// Those of all steps, and those that belong to none.
    findings: Vec<LocatedFinding>,
    existing: Vec<LocatedFinding>,
    failure: Option<String>,
    notes: Vec<String>,
    provisional: bool,
}

#[derive(Serialize)]
struct StepResult {
    pass: String,
    diff: String,
    #[serde(flatten)]
    comparison: ComparisonResult,
}

impl Server {
    pub async fn blame(&self, params: BlameParams) -> Result<BlameResult> {
        let BlameParams { preview: params, variable } = params;
        let uri = params.target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let (engine, name) = (params.engine(snapshot)?, params.target.name(snapshot)?);
            let compare =
                CompareOptions { variable, may_defer: false, ..params.compare_options(cancel) };
            let keep = |step: Step| {
                let (diff, findings) =
                    (step.diff(&engine, compare.text), step.comparison.findings.clone());
                let comparison = ComparisonResult::new(snapshot, step.comparison);
                (StepResult { pass: step.pass.name, diff, comparison }, findings)
            };
            let options = BlameOptions { compare: &compare, progress: &|_| {} };
            let blamed = blame(snapshot.document.module(), &engine, Some(&name), options, keep)?;

            let (steps, findings): (Vec<_>, Vec<_>) = blamed.steps.into_iter().unzip();
            let verdict = blamed.functions.first();
            Ok(BlameResult {
                engine_name: engine.name(),
                function: name.plain(),
                version: snapshot.document.version,
                steps,
                verdict: verdict.map(|it| VerdictResult::new(snapshot, &name, &it.1)),
                findings: snapshot.locate(findings.iter().flatten().chain(&blamed.findings)),
                existing: snapshot.locate(&blamed.existing),
                failure: blamed.failure.map(|failure| failure.to_string()),
                notes: [blamed.story, blamed.notes].concat(),
                provisional: blamed.is_provisional,
            })
        })
        .await
    }
}
