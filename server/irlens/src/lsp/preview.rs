//! `irlens/preview`, and the parameters that it shares with the commands.

use std::sync::Arc;

use irlens_driver::{
    Cancel, CompareOptions, Comparison, Coverage, Engine, EngineKind, Error, Judgement,
    LineCoverage, LocatedFinding, Preview, Proving, Purpose, Settings, Shortfall, TextOptions,
    Verdict, compare_engines, lit_pipelines,
};
use irlens_ir::{Definition, Name};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc;
use tower_lsp::ls_types::{Position, TextDocumentIdentifier, WorkspaceEdit};

use super::server::{Server, Snapshot};

/// One function of a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub text_document: TextDocumentIdentifier,
    pub position: Option<Position>,
    /// Wins over `position`.
    pub function: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewParams {
    #[serde(flatten)]
    pub target: Target,
    pub pipeline: String,
    pub engine: Option<EngineKind>,
    /// From a RUN line. Only those on its allow-list are accepted.
    #[serde(default)]
    pub options: Vec<String>,
    /// Put this engine's result on the before side.
    pub against: Option<EngineKind>,
    /// A provisional result is welcome.
    #[serde(default)]
    pub quick: bool,
    /// Ask the prover too, which the result then waits for.
    #[serde(default)]
    pub prove: bool,
    #[serde(default)]
    pub hide_records: bool,
    #[serde(default)]
    pub name_variables: bool,
    /// The document's version when an action was offered. An edit for another is refused.
    pub version: Option<i32>,
}

#[derive(Serialize)]
pub struct ComparisonResult {
    before: String,
    after: String,
    findings: Vec<LocatedFinding>,
    existing: Vec<LocatedFinding>,
    #[serde(flatten)]
    verdict: VerdictResult,
    coverage: Option<Coverage>,
    #[serde(rename = "lineCoverage")]
    line_coverage: Option<LineCoverage>,
}

/// The verdict on one function, under the keys that `--format json` has for many.
#[derive(Serialize)]
pub struct VerdictResult {
    verdict: &'static str,
    checked: u32,
    proved: u32,
    partial: Vec<Shortfall>,
    unchecked: Vec<Shortfall>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PreviewResult {
    engine: EngineKind,
    engine_name: String,
    function: String,
    version: i32,
    #[serde(flatten)]
    comparison: ComparisonResult,
    diff: String,
    rest: Option<RestResult>,
    notes: Vec<String>,
    provisional: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RestResult {
    summary: String,
    before: String,
    after: String,
    whole_module: bool,
}

impl Target {
    pub fn definition<'a>(&self, snapshot: &'a Snapshot) -> Result<Definition<'a>, Error> {
        match (&self.function, self.position) {
            (Some(name), _) => irlens_driver::function_named(snapshot.document.module(), name),
            (None, Some(position)) => {
                irlens_driver::function_at(snapshot.document.module(), snapshot.offset(position))
            }
            (None, None) => Err(Error::Refused("give a `position` or a `function`".to_owned())),
        }
    }

    pub fn name(&self, snapshot: &Snapshot) -> Result<Name, Error> {
        let definition = self.definition(snapshot)?;
        definition.entity.global().map(|function| function.name.clone()).ok_or(Error::NotInFunction)
    }
}

impl PreviewParams {
    /// For an action on `function` in this version of the document.
    pub fn new(snapshot: &Snapshot, function: &Name, pipeline: &str) -> PreviewParams {
        let text_document = TextDocumentIdentifier::new(snapshot.uri.clone());
        PreviewParams {
            target: Target { text_document, position: None, function: Some(function.plain()) },
            pipeline: pipeline.to_owned(),
            engine: None,
            options: Vec::new(),
            against: None,
            quick: false,
            prove: false,
            hide_records: false,
            name_variables: false,
            version: Some(snapshot.document.version),
        }
    }

    pub fn engine(&self, snapshot: &Snapshot) -> Result<Engine, Error> {
        self.engine_of(snapshot, &snapshot.settings, self.engine)
    }

    fn engine_of(
        &self,
        snapshot: &Snapshot,
        settings: &Settings,
        kind: Option<EngineKind>,
    ) -> Result<Engine, Error> {
        let path = snapshot.uri.to_file_path();
        let file = path.as_deref().map_or("input.ll".into(), std::path::Path::to_string_lossy);
        let engine = Engine::select(settings, &self.pipeline, kind)?;
        engine.for_file(&file).quick(self.quick).with_options(&self.options)
    }

    pub fn compare_options(&self, cancel: &Cancel) -> CompareOptions {
        let text =
            TextOptions { hide_records: self.hide_records, name_variables: self.name_variables };
        CompareOptions {
            text,
            cancel: cancel.clone(),
            may_defer: self.quick,
            proving: if self.prove { Proving::Quick } else { Proving::Off },
            ..CompareOptions::default()
        }
    }

    pub fn preview(
        &self,
        snapshot: &Snapshot,
        cancel: &Cancel,
    ) -> Result<(Engine, Preview), Error> {
        let (document, engine) = (&snapshot.document, self.engine(snapshot)?);
        let (name, options) =
            (function_of(self, snapshot, &engine, cancel)?, self.compare_options(cancel));
        let preview = match self.against {
            None => irlens_driver::preview(document.module(), &engine, &name, &options)?,
            Some(kind) => {
                let mut settings = Settings::clone(&snapshot.settings);
                settings.opt = settings.other_opt.take().or(settings.opt);
                let engines = [&self.engine_of(snapshot, &settings, Some(kind))?, &engine];
                let mut previews =
                    compare_engines(document.module(), engines, Some(&name), &options, |it| it)?;
                previews.pop().ok_or(Error::NotInFunction)?
            }
        };
        Ok((engine, preview))
    }

    /// The edit that applies the pipeline.
    pub fn edit(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<WorkspaceEdit, Error> {
        if self.version.is_some_and(|version| version != snapshot.document.version) {
            return Err(Error::Stale);
        }
        let (module, name) = (snapshot.document.module(), self.target.name(snapshot)?);
        let applied = irlens_driver::apply(module, &self.engine(snapshot)?, Some(&name), cancel)?;
        Ok(snapshot.workspace_edit(applied.edits(module)))
    }

    /// What follows the pipeline in the title of Apply. A failure shows when the action is chosen.
    pub fn scope_in_title(&self, snapshot: &Snapshot) -> &'static str {
        let is_whole = self.engine(snapshot).is_ok_and(|engine| engine.needs_whole_module());
        if is_whole { " to the whole module" } else { "" }
    }
}

impl VerdictResult {
    pub fn new(snapshot: &Snapshot, function: &Name, judgement: &Judgement) -> VerdictResult {
        let (document, verdict) = (snapshot.document.module(), &judgement.verdict);
        let mut partial = judgement.shortfall(document, snapshot.uri.as_str(), function.plain());
        let unchecked = partial.take_if(|_| matches!(verdict, Verdict::Unchecked(_)));
        VerdictResult {
            verdict: verdict.word(),
            checked: verdict.is_checked().into(),
            proved: (*verdict == Verdict::Proved).into(),
            partial: Vec::from_iter(partial),
            unchecked: Vec::from_iter(unchecked),
        }
    }
}

impl ComparisonResult {
    pub fn new(snapshot: &Snapshot, comparison: Comparison) -> ComparisonResult {
        let function = comparison.before.function.name();
        ComparisonResult {
            findings: snapshot.locate(&comparison.findings),
            existing: snapshot.locate(&comparison.existing),
            verdict: VerdictResult::new(snapshot, function, &comparison.judgement),
            before: comparison.before.shown.text,
            after: comparison.after.shown.text,
            coverage: comparison.coverage,
            line_coverage: comparison.line_coverage,
        }
    }
}

impl Server {
    pub async fn preview(&self, params: PreviewParams) -> jsonrpc::Result<PreviewResult> {
        let uri = params.target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let (engine, preview) = params.preview(snapshot, cancel)?;
            let diff = preview.whole_diff();
            let rest = preview.rest.map(Arc::unwrap_or_clone).map(|rest| RestResult {
                summary: rest.summary,
                before: rest.before,
                after: rest.after,
                whole_module: rest.is_whole_module,
            });
            Ok(PreviewResult {
                engine: engine.kind(),
                engine_name: engine.name(),
                function: preview.comparison.before.function.name().plain(),
                version: snapshot.document.version,
                comparison: ComparisonResult::new(snapshot, preview.comparison),
                diff,
                rest,
                notes: preview.notes,
                provisional: preview.is_provisional,
            })
        })
        .await
    }
}

/// The function to preview. From a RUN line, that is the first which the pipeline changes.
fn function_of(
    params: &PreviewParams,
    snapshot: &Snapshot,
    engine: &Engine,
    cancel: &Cancel,
) -> Result<Name, Error> {
    let (document, module) = (&snapshot.document, snapshot.document.module());
    let is_on_run_line = |position| {
        let offset = snapshot.offset(position);
        lit_pipelines(document.module(), &snapshot.settings)
            .iter()
            .any(|run| run.span.touches(offset))
    };
    match params.target.name(snapshot) {
        Err(Error::NotInFunction) if params.target.position.is_some_and(is_on_run_line) => {
            let pipeline =
                engine.pipeline().after_debugify().unwrap_or_else(|| engine.pipeline().clone());
            let changed =
                engine.with_pipeline(pipeline)?.transform(module, None, Purpose::Apply, cancel)?;
            let edits = changed.edits.iter().filter(|edit| !edit.span.is_empty());
            let mut candidates = edits
                .filter_map(|edit| changed.base.definition_at(edit.span.start))
                .filter(|found| found.entity.body().is_some())
                .chain(module.functions());
            let first = candidates.next().and_then(|found| found.entity.global());
            let none = || Error::Refused("the file defines no function".to_owned());
            first.map(|function| function.name.clone()).ok_or_else(none)
        }
        result => result,
    }
}
