//! `irlens preview`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use irlens_driver::{
    Engine, EngineKind, Proving, Settings, compare_engines, preview_each, step_tables,
};

use super::gate::GateOptions;
use super::input;
use super::options::{Format, FormatOption, PipelineOptions, ProveOption, Selection};
use super::report::Report;
use super::status::Status;

#[derive(Args)]
pub struct Preview {
    /// The IR file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    pipeline: PipelineOptions,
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
        let engine = self.pipeline.engine()?;
        let input = input::read_for(&self.file, &self.pipeline.llvm.settings())?.keep_until_exit();
        let engine = engine.for_file(&input.name);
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
                let other_engine = self.other_engine(other_engine)?.for_file(&input.name);
                compare_engines(document, [&other_engine, &engine], only.as_ref(), &options, keep)?
            }
            None => preview_each(document, &engine, only.as_ref(), &options, keep)?,
        };
        let mut report = Report::comparing(self.format.format, Some(&engine));
        functions.into_iter().for_each(|function| report.merge(function));
        report.needing_proofs(self.prove.prove).print(&gate)
    }

    fn other_engine(&self, name: &str) -> Result<Engine> {
        let kind = if name == "builtin" { EngineKind::Builtin } else { EngineKind::Opt };
        let settings = Settings { opt: Some(name.to_owned()), ..self.pipeline.llvm.settings() };
        Ok(Engine::select(&settings, &self.pipeline.pipeline, Some(kind))?)
    }
}
