//! `irlens blame`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use irlens_driver::why::{compiler_for, notes_on};
use irlens_driver::{
    BlameOptions, Cancel, Compiled, Engine, Error, Finding, Proving, Step, TextOptions, blame,
    blame_log, blame_with_inlined, is_pass_log, is_source, own_files,
};
use irlens_ir::Code;

use super::batch::{self, Progress};
use super::gate::GateOptions;
use super::input::{self, Input};
use super::options::{Format, FormatOption, LlvmOptions, ProveOption, Selection};
use super::output::Destination;
use super::report::{Origin, Report};
use super::status::Status;

/// Blame holds several versions of a module at once, and so does `opt`.
const BYTES_IN_WORK: u64 = 16 << 20;

const NO_PASSES: &str =
    "say which passes to run, as in -p 'default<O2>', or give a compile command after `--`";
const ONE_DUMP: &str = "it has fewer than two dumps, so there is no step to audit; \
                        `-print-changed -print-module-scope` shows both sides of each pass";
const LOG: &str = "the log";

#[derive(Args)]
pub struct Blame {
    /// Files, folders to search for `.ll` and `.bc` files, `-` for standard input, source files, or pass logs
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The passes to run on IR, as in `mem2reg,loop-rotate` or `default<O2>`
    #[arg(short, long = "passes", visible_alias = "pipeline", value_name = "PIPELINE")]
    pipeline: Option<String>,
    #[command(flatten)]
    llvm: LlvmOptions,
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
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption,
    /// Follow this clang or rustc command, into code generation [default for a source file: that in
    /// compile_commands.json, or else `-g -O2`]
    #[arg(last = true, value_name = "COMPILE COMMAND", conflicts_with = "pipeline")]
    command: Vec<String>,
}

/// What runs the passes.
#[derive(Clone, Copy)]
enum Runner<'a> {
    Engine(&'a Engine),
    Compiler(&'a Compiled),
    /// They have run, and the input is their log.
    Log,
}

impl Blame {
    pub fn run(&self) -> Result<Status> {
        let gate = self.gate.open()?;
        let is_folder = self.command.is_empty() && self.paths.iter().any(|path| path.is_dir());
        ensure!(self.pipeline.is_some() || !is_folder, NO_PASSES);
        let engine = self.pipeline.as_deref().map(|it| self.llvm.engine(it)).transpose()?;
        if let Some(folder) = &self.save {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        let mut report = Report::comparing(self.format.format, engine.as_ref())
            .ranked(!self.all)
            .summarised()
            .about(&self.paths);
        batch::run(&self.paths, BYTES_IN_WORK, &mut report, |path, progress| match &engine {
            Some(engine) => {
                let input = input::read_for(path, &self.llvm.settings())?;
                let engine = engine.clone().for_file(&input.name);
                self.module(&input, self.paths == [path], Runner::Engine(&engine), progress)
            }
            None if is_source(path) || !self.command.is_empty() => self.compiled(path, progress),
            None => self.logged(path, progress),
        });
        if let Some(name) = self.selection.function.as_ref().filter(|_| report.is_blank()) {
            report.add_failure(format!("no file defines a function `{name}`"));
        }
        report.needing_proofs(self.prove.prove).print(&gate)
    }

    fn logged(&self, path: &Path, progress: &Progress<'_>) -> Result<Report> {
        let input = input::read_for(path, &self.llvm.settings())?;
        if !is_pass_log(&input.source.module) {
            ensure!(!input.source.module.text().contains("*** IR Dump "), ONE_DUMP);
            bail!(NO_PASSES);
        }
        ensure!(
            self.save.is_none(),
            "--save needs the IR and `-p`: a log does not say how to run a pass"
        );
        let mut report = self.module(&input, self.paths == [path], Runner::Log, progress)?;
        report.engine_name = Some(LOG.to_owned());
        Ok(report)
    }

    fn compiled(&self, path: &Path, progress: &Progress<'_>) -> Result<Report> {
        let cancel = Cancel::default();
        let compiled =
            Compiled::new(compiler_for(path, &self.command)?, &self.llvm.settings(), &cancel)?;
        ensure!(
            self.save.is_none() || compiled.engine.is_some(),
            "--save needs clang and the `opt` of its release; `irlens why` gives the command that reduces one finding"
        );
        let mut documents = compiled.documents(&cancel)?;
        if let Some(variable) = self.selection.variable.as_ref().filter(|_| documents.len() > 1) {
            documents.retain(|it| it.module.text().contains(&format!("name: \"{variable}\"")));
        }
        let is_alone = self.paths == [path] && documents.len() == 1;
        let mut report = Report::new(self.format.format).ranked(!self.all);
        report.engine_name = Some(compiled.name());
        for source in documents {
            let input =
                Input { name: format!("{} (IR)", path.display()), source, is_bitcode: false };
            report.merge(self.module(&input, is_alone, Runner::Compiler(&compiled), progress)?);
        }
        notes_on(&compiled.compiler).into_iter().for_each(|note| report.add_note(note));
        Ok(report)
    }

    fn module(
        &self,
        input: &Input,
        is_alone: bool,
        runner: Runner<'_>,
        progress: &Progress<'_>,
    ) -> Result<Report> {
        let document = &input.source.module;
        let only = match self.selection.function_in(document) {
            Err(error)
                if !is_alone
                    && matches!(error.downcast_ref(), Some(Error::NoSuchFunction { .. })) =>
            {
                return Ok(Report::new(self.format.format));
            }
            only => only?,
        };
        let mut names = document.functions().map(|function| function.entity.symbol());
        let is_one_function =
            is_alone && names.next().is_none_or(|first| names.all(|it| it == first));
        let shows_steps = is_one_function || only.is_some() || self.selection.variable.is_some();
        let is_ranked = !self.all && (!shows_steps || self.format.format == Format::Text);
        let empty_report = || Report::new(self.format.format).ranked(is_ranked);
        let is_wanted = |finding: &Finding| {
            self.all || finding.code != Code::DbgRedundant || self.gate.denies(finding.code)
        };

        let compare = self.selection.compare_options(self.prove.or(Proving::Off));
        let options = BlameOptions { compare: &compare, progress: &|share| progress.reach(share) };
        // Most steps of a large module have nothing to say, and are held until its end.
        let keep = |mut step: Step| {
            step.comparison.findings.retain(is_wanted);
            let has_findings = !step.comparison.findings.is_empty();
            let is_of_callee = only.as_ref().is_some_and(|only| *only != step.function);
            let is_shown = shows_steps && (has_findings || !is_of_callee);
            let report = (is_shown || has_findings).then(empty_report);
            report.map(|report| Box::new(self.step(report, input, runner, &step, is_shown)))
        };
        let mut outcome = match (runner, &only) {
            (Runner::Engine(engine), Some(only)) => {
                blame_with_inlined(document, engine, only, options, keep)?
            }
            (Runner::Engine(engine), None) => blame(document, engine, None, options, keep)?,
            (Runner::Log, only) => blame_log(document, only.as_ref(), options, keep)?,
            (Runner::Compiler(compiled), only) => {
                compiled.blame(document, only.as_ref(), options, keep)?
            }
        };
        outcome.existing.retain(is_wanted);

        let mut report = empty_report();
        if !matches!(runner, Runner::Log) {
            report.own_files.extend(own_files(document));
        }
        outcome.steps.into_iter().flatten().for_each(|step| report.merge(*step));
        outcome.findings.iter().for_each(|it| report.add_finding(input, it, Origin::default()));
        report.add_existing(input, &outcome.existing);
        for (function, judgement) in &outcome.functions {
            report.add_verdict(input, function.plain(), judgement);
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
        runner: Runner<'_>,
        step: &Step,
        is_shown: bool,
    ) -> Report {
        let (name, engine) = match runner {
            Runner::Engine(engine) => (engine.name(), Some(engine)),
            Runner::Compiler(compiled) => (compiled.name(), compiled.engine.as_ref()),
            Runner::Log => (LOG.to_owned(), None),
        };
        if is_shown {
            let diff = step.diff_by(&name, TextOptions::default());
            report.add_step(&step.pass.name, &step.comparison, diff);
        }
        for finding in &step.comparison.findings {
            let folder = self.save.as_deref().filter(|_| finding.is_problem());
            let saved = folder
                .zip(engine)
                .map(|(folder, engine)| save(folder, engine, step, finding))
                .transpose();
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
