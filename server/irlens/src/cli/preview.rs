//! `irlens preview`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::Args;
use irlens_driver::{
    Engine, EngineKind, Invocation, Proving, Settings, compare_engines, lit_pipelines,
    preview_each, step_tables,
};

use super::gate::GateOptions;
use super::input::{self, Input};
use super::options::{Format, FormatOption, LlvmOptions, ProveOption, Selection};
use super::report::Report;
use super::status::Status;

#[derive(Args)]
pub struct Preview {
    /// The IR file, or `-` for standard input
    file: PathBuf,
    /// The passes to run, as in `mem2reg,loop-rotate` or `default<O2>` [default: those of the file's RUN line]
    #[arg(short, long = "passes", visible_alias = "pipeline", value_name = "PIPELINE")]
    pipeline: Option<String>,
    #[command(flatten)]
    llvm: LlvmOptions,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    prove: ProveOption,
    /// Show how the result differs from that of another engine: `builtin`, or an `opt`
    #[arg(long, value_name = "ENGINE")]
    against: Option<String>,
    /// Leave debug records out of the diff
    #[arg(long)]
    hide_records: bool,
    /// For each wrong or lost line, show where a debugger stops beside what the program runs, with the source text
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Preview {
    pub fn run(&self) -> Result<Status> {
        let gate = self.gate.open()?;
        let given = self.pipeline.as_deref().map(|it| self.llvm.engine(it)).transpose()?;
        let input = input::read_for(&self.file, &self.llvm.settings())?.keep_until_exit();
        let (engine, run_options, notes) = match given {
            Some(engine) => (engine, Vec::new(), Vec::new()),
            None => self.of_run_line(input)?,
        };
        let engine = engine.with_options(&run_options)?.for_file(&input.name);
        let document = &input.source.module;
        let only = self.selection.function_in(document)?;
        let mut options =
            self.selection.compare_options(self.prove.or(Proving::usual(document, only.as_ref())));
        options.text.hide_records = self.hide_records;
        let keep = |preview: irlens_driver::Preview| {
            let mut report = Report::new(self.format.format);
            // On a terminal the eye is at the end, and the rest of a module can be very long.
            let diff = match preview.rest.as_ref().filter(|_| self.format.format == Format::Text) {
                Some(rest) => rest.diff.clone() + &preview.diff,
                None => preview.whole_diff(),
            };
            let mut notes = preview.notes;
            notes.extend(preview.rest.map(|rest| rest.summary.clone()));
            if self.steps {
                let folder = self.file.parent().unwrap_or(Path::new(""));
                let tables = step_tables(&preview.comparison.findings, folder);
                notes.extend(tables.iter().map(ToString::to_string));
            }
            report.add_comparison(input, &preview.comparison, diff, notes);
            report
        };
        let functions = match &self.against {
            Some(other_engine) => {
                let other_engine = self
                    .other_engine(other_engine, &engine)?
                    .with_options(&run_options)?
                    .for_file(&input.name);
                compare_engines(document, [&other_engine, &engine], only.as_ref(), &options, keep)?
            }
            None => preview_each(document, &engine, only.as_ref(), &options, keep)?,
        };
        let mut report = Report::comparing(self.format.format, Some(&engine));
        notes.into_iter().for_each(|note| report.add_note(note));
        functions.into_iter().for_each(|function| report.merge(function));
        report.needing_proofs(self.prove.prove).print(&gate)
    }

    /// The engine and the options of the first RUN line that can be previewed, and what to say of it.
    fn of_run_line(&self, input: &Input) -> Result<(Engine, Vec<String>, Vec<String>)> {
        let (document, settings) = (&input.source.module, self.llvm.settings());
        let runs = lit_pipelines(document, &settings);
        let Some(run) = runs.iter().find(|run| run.invocation.is_ok()).or(runs.first()) else {
            bail!("{} has no RUN line with `opt`; name the passes with -p", input.name);
        };
        let line = document.lines().line_of(run.span.start) + 1;
        let Invocation { pipeline, options, ignored } =
            run.invocation.clone().map_err(|reason| {
                anyhow!(
                    "{}:{line}: cannot preview this RUN line: {reason}; name the passes with -p",
                    input.name
                )
            })?;
        let engine = match settings.known_opt() {
            Some(_) => Engine::select(&settings, pipeline.as_str(), Some(EngineKind::Opt))?,
            None => self.llvm.engine(pipeline.as_str())?,
        };
        let mut notes =
            vec![format!("the passes are those of the RUN line on line {line}: {pipeline}")];
        notes.extend((!ignored.is_empty()).then(|| format!("left out: {}", ignored.join(" "))));
        notes.extend((runs.len() > 1).then(|| "`irlens test` audits every RUN line".to_owned()));
        Ok((engine, options, notes))
    }

    fn other_engine(&self, name: &str, first: &Engine) -> Result<Engine> {
        let kind = if name == "builtin" { EngineKind::Builtin } else { EngineKind::Opt };
        let settings = Settings { opt: Some(name.to_owned()), ..self.llvm.settings() };
        Ok(Engine::select(
            &settings,
            self.pipeline.as_deref().unwrap_or(first.pipeline().as_str()),
            Some(kind),
        )?)
    }
}
