//! `irlens reduce`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use irlens_driver::{Cancel, ReduceOptions, Wanted, reduce};
use irlens_ir::Code;

use super::input;
use super::options::{LlvmOptions, Selection};
use super::output::Destination;
use super::status::{Status, complain};

#[derive(Args)]
pub struct Reduce {
    /// The IR file, or `-` for standard input
    file: PathBuf,
    /// The passes that cause the finding [default: none, for a warning of `irlens check`]
    #[arg(short, long = "passes", visible_alias = "pipeline", value_name = "PIPELINE")]
    pipeline: Option<String>,
    #[command(flatten)]
    llvm: LlvmOptions,
    #[command(flatten)]
    selection: Selection,
    /// Reduce a finding with this code [default: the first warning]
    #[arg(long, value_parser = code_parser())]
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
}

fn code_parser() -> impl TypedValueParser<Value = Code> {
    let codes = Code::ALL.into_iter().filter(|code| code.severity() != irlens_ir::Severity::Error);
    PossibleValuesParser::new(codes.map(Code::text))
        .try_map(|text| Code::from_text(&text).ok_or("unknown code"))
}

impl Reduce {
    pub fn run(&self) -> Result<Status> {
        let engine = self.pipeline.as_deref().map(|it| self.llvm.engine(it)).transpose()?;
        let destination = Destination::for_input(self.output.as_deref(), &self.file);
        let input = input::read_for(&self.file, &self.llvm.settings())?;
        let (document, engine) = (&input.source.module, engine.map(|it| it.for_file(&input.name)));
        let wanted = Wanted {
            function: self.selection.function_in(document)?,
            variable: self.selection.variable.clone(),
            code: self.code,
            pass: self.guilty.clone(),
            line: self.line,
        };

        let spinner = ProgressBar::new_spinner().with_message("looking for the finding");
        spinner.enable_steady_tick(Duration::from_millis(200));
        let options = ReduceOptions {
            time_limit: Duration::from_secs(self.time_limit),
            cancel: &Cancel::default(),
            progress: &|size| spinner.set_message(format!("{size} instructions left")),
        };
        let reduction = reduce(document, engine.as_ref(), &wanted, &options);
        spinner.finish_and_clear();
        let reduction = reduction?;
        destination.write(|out| out.write_all(reduction.test.as_bytes()))?;
        if reduction.is_cut_short {
            complain("note", "the time limit was reached; reduce the test again to go on");
        }
        Ok(Status::Clean)
    }
}
