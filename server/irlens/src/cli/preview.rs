//! `irlens preview`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use irlens_ide::preview_each;

use super::options::{FormatOption, PipelineOptions, Selection};
use super::report::Report;
use super::{Status, input};

#[derive(Args)]
pub struct Preview {
    /// The IR file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    pipeline: PipelineOptions,
    #[command(flatten)]
    selection: Selection,
    /// Leave debug records out of the diff
    #[arg(long)]
    hide_records: bool,
    #[command(flatten)]
    format: FormatOption,
}

impl Preview {
    pub fn run(&self) -> Result<Status> {
        let engine = self.pipeline.engine()?;
        let input = input::read(&self.file)?;
        let document = &input.source.document;
        let only = self.selection.function_in(document)?;
        let mut options = self.selection.compare_options();
        options.text.hide_records = self.hide_records;
        let functions = preview_each(document, &engine, only.as_ref(), &options, |preview| {
            let mut report = Report::new(self.format.format);
            report.add_comparison(&input, &preview.comparison, preview.diff, preview.notes);
            report
        })?;
        let mut report = Report::comparing(self.format.format, Some(&engine));
        functions.into_iter().for_each(|function| report.merge(function));
        report.print()
    }
}
