//! `irlens blame`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use irlens_driver::{
    BlameOptions, Engine, Error, Finding, Proving, Step, TextOptions, blame, blame_with_inlined,
    own_files,
};
use irlens_ir::Code;

use super::batch::{self, Progress};
use super::input::{self, Input};
use super::options::{Format, FormatOption, PipelineOptions, ProveOption, Selection};
use super::output::Destination;
use super::report::{Origin, Report};
use super::status::Status;

/// Blame holds several versions of a module at once, and so does `opt`.
const BYTES_IN_WORK: u64 = 16 << 20;

#[derive(Args)]
pub struct Blame {
    /// Files, folders to search for `.ll` and `.bc` files, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineOptions,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    prove: ProveOption,
    /// List every finding and diff, and `dbg-redundant` too
    #[arg(long)]
    all: bool,
    /// Save a test for each warning in this folder, for `irlens reduce` to shrink
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    #[command(flatten)]
    format: FormatOption,
}

impl Blame {
    pub fn run(&self) -> Result<Status> {
        let engine = self.pipeline.engine()?;
        if let Some(folder) = &self.save {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        let mut report = Report::comparing(self.format.format, Some(&engine))
            .ranked(!self.all)
            .summarised()
            .about(&self.paths);
        batch::run(&self.paths, BYTES_IN_WORK, &mut report, |path, progress| {
            self.file(path, &engine, progress)
        });
        if let Some(name) = self.selection.function.as_ref().filter(|_| report.is_blank()) {
            report.add_failure(format!("no file defines a function `{name}`"));
        }
        report.needing_proofs(self.prove.prove).print()
    }

    fn file(&self, path: &Path, engine: &Engine, progress: &Progress<'_>) -> Result<Report> {
        let input = input::read_for(path, &self.pipeline.llvm.settings())?;
        let (document, engine) = (&input.source.module, engine.clone().for_file(&input.name));
        let only = match self.selection.function_in(document) {
            Err(error)
                if self.paths != [path]
                    && matches!(error.downcast_ref(), Some(Error::NoSuchFunction { .. })) =>
            {
                return Ok(Report::new(self.format.format));
            }
            only => only?,
        };
        let is_one_function = self.paths == [path] && document.functions().nth(1).is_none();
        let shows_steps = is_one_function || only.is_some() || self.selection.variable.is_some();
        let is_ranked = !self.all && (!shows_steps || self.format.format == Format::Text);
        let empty_report = || Report::new(self.format.format).ranked(is_ranked);
        let is_wanted = |finding: &Finding| self.all || finding.code != Code::DbgRedundant;

        let compare = self.selection.compare_options(self.prove.or(Proving::Off));
        let options = BlameOptions { compare: &compare, progress: &|share| progress.reach(share) };
        // Most steps of a large module have nothing to say, and are held until its end.
        let keep = |mut step: Step| {
            step.comparison.findings.retain(is_wanted);
            let has_findings = !step.comparison.findings.is_empty();
            let is_of_callee = only.as_ref().is_some_and(|only| *only != step.function);
            let is_shown = shows_steps && (has_findings || !is_of_callee);
            let report = (is_shown || has_findings).then(empty_report);
            report.map(|report| Box::new(self.step(report, &input, &engine, &step, is_shown)))
        };
        let mut outcome = match &only {
            Some(only) => blame_with_inlined(document, &engine, only, options, keep)?,
            None => blame(document, &engine, None, options, keep)?,
        };
        outcome.existing.retain(is_wanted);

        let mut report = empty_report();
        report.own_files.extend(own_files(document));
        outcome.steps.into_iter().flatten().for_each(|step| report.merge(*step));
        outcome.findings.iter().for_each(|it| report.add_finding(&input, it, Origin::default()));
        report.add_existing(&input, &outcome.existing);
        for (function, judgement) in &outcome.functions {
            report.add_verdict(&input, function.plain(), judgement);
        }
        report.story = outcome.story;
        outcome.notes.into_iter().for_each(|note| report.add_note(note));
        if let Some(failure) = outcome.failure {
            report.add_failure(batch::naming(&input.name, failure.to_string()));
        }
        Ok(report)
    }

    fn step(
        &self,
        mut report: Report,
        input: &Input,
        engine: &Engine,
        step: &Step,
        is_shown: bool,
    ) -> Report {
        if is_shown {
            let diff = step.diff(engine, TextOptions::default());
            report.add_step(&step.pass.name, &step.comparison, diff);
        }
        for finding in &step.comparison.findings {
            let folder = self.save.as_deref().filter(|_| finding.is_problem());
            let saved = folder.map(|folder| save(folder, engine, step, finding)).transpose();
            let test =
                saved.map_err(|error| report.add_failure(format!("{error:#}"))).ok().flatten();
            report.add_finding(input, finding, Origin { comparison: Some(&step.comparison), test });
        }
        report
    }
}

/// A test is named by its content, so shards may share a folder, and no name comes from the input.
fn save(folder: &Path, engine: &Engine, step: &Step, finding: &Finding) -> Result<String> {
    let test = step.test(engine, finding)?;
    let mut hasher = DefaultHasher::new();
    test.hash(&mut hasher);
    let pass = step.pass.name.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let path = folder.join(format!("{pass}.{}.{:016x}.ll", finding.code.text(), hasher.finish()));
    Destination::file(&path).write(|out| out.write_all(test.as_bytes()))?;
    Ok(path.display().to_string())
}
