//! `irlens reduce`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use indicatif::ProgressBar;
use irlens_driver::why::WhyOptions;
use irlens_driver::{Cancel, ReduceOptions, Reduction, Wanted, reduce};
use irlens_ir::{Code, Severity};

use super::gate::code_parser;
use super::input;
use super::options::{LlvmOptions, Selection};
use super::output::Destination;
use super::status::{Status, complain};
use super::why::{CompileOptions, Place};

#[derive(Args)]
pub struct Reduce {
    /// The IR file, `-` for standard input, or FILE:LINE for what `irlens why` finds there
    file: PathBuf,
    /// The passes that cause the finding, or on which `opt` crashes, hangs or leaves invalid IR [default: none, for a warning of `irlens check`]
    #[arg(short, long = "passes", visible_alias = "pipeline", value_name = "PIPELINE")]
    pipeline: Option<String>,
    #[command(flatten)]
    llvm: LlvmOptions,
    #[command(flatten)]
    selection: Selection,
    /// Reduce a finding with this code [default: the first warning]
    #[arg(long, value_parser = code_parser(is_reducible))]
    code: Option<Code>,
    /// Reduce a finding of this pass of the pipeline
    #[arg(long, value_name = "NAME", requires = "pipeline")]
    guilty: Option<String>,
    /// Reduce a finding on this line of the file
    #[arg(long, value_name = "N")]
    line: Option<u32>,
    /// Stop shrinking after this long, and write the smallest test so far
    #[arg(long, value_name = "SECONDS", default_value_t = ReduceOptions::TIME_LIMIT.as_secs())]
    time_limit: u64,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compile: CompileOptions,
}

fn is_reducible(code: &Code) -> bool {
    code.severity() != Severity::Error && !matches!(code, Code::CheckFails | Code::CheckIgnored)
}

impl Reduce {
    pub fn run(&self) -> Result<Status> {
        let place = Place::parse(&self.file.to_string_lossy()).ok().filter(|_| !self.file.exists());
        let input = place.as_ref().map_or(&self.file, |place| &place.file);
        let destination = Destination::for_input(self.output.as_deref(), input);
        let spinner = ProgressBar::new_spinner().with_message("looking for the fault");
        spinner.enable_steady_tick(Duration::from_millis(200));
        let options = ReduceOptions {
            time_limit: Duration::from_secs(self.time_limit),
            cancel: &Cancel::default(),
            progress: &|size| spinner.set_message(format!("{size} instructions left")),
        };
        let reduction = match &place {
            Some(_) if destination.is_the_input() => {
                Err(anyhow!("the test would replace the source"))
            }
            Some(place) => self.of_answer(place, &options),
            None => self.of_finding(&options),
        };
        spinner.finish_and_clear();
        let reduction = reduction?;
        destination.write(|out| out.write_all(reduction.test.as_bytes()))?;
        if reduction.is_cut_short {
            complain("note", "the time limit was reached; reduce the test again to go on");
        }
        Ok(Status::Clean)
    }

    fn of_finding(&self, options: &ReduceOptions<'_>) -> Result<Reduction> {
        ensure!(
            self.compile.is_empty(),
            "to reduce from source, give FILE:LINE and --variable, as for `irlens why`"
        );
        let engine = self.pipeline.as_deref().map(|it| self.llvm.engine(it)).transpose()?;
        let input = input::read_for(&self.file, &self.llvm.settings())?;
        let (document, engine) = (&input.source.module, engine.map(|it| it.for_file(&input.name)));
        let wanted = Wanted {
            function: self.selection.function_in(document)?,
            variable: self.selection.variable.clone(),
            code: self.code,
            pass: self.guilty.clone(),
            line: self.line,
        };
        Ok(reduce(document, engine.as_ref(), &wanted, options)?)
    }

    fn of_answer(&self, place: &Place, options: &ReduceOptions<'_>) -> Result<Reduction> {
        let is_plain = self.pipeline.is_none()
            && self.selection.function.is_none()
            && self.code.is_none()
            && self.line.is_none();
        ensure!(
            is_plain,
            "FILE:LINE takes no --passes, --function, --code or --line: the compile command and the line say all that"
        );
        let variable =
            self.selection.variable.as_deref().context("say which variable, with --variable")?;
        let asking = WhyOptions { cancel: options.cancel, progress: &|_| {} };
        let (inquiry, found) = self.compile.ask(place, Some(variable), asking)?;
        let answer = found.answers.first().context("there is no answer to reduce")?;
        Ok(answer.reduce(inquiry.compiler(), &self.llvm.settings(), options)?)
    }
}
