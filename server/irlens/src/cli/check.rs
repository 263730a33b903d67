//! `irlens check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use irlens_ide::{Settings, survey};
use rayon::prelude::*;

use super::options::{FormatOption, Selection};
use super::report::Report;
use super::{Status, input};

#[derive(Args)]
pub struct Check {
    /// Files, folders to search for `.ll` files, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Accept only what this LLVM release accepts [default: any from 13 to 22]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(13..=22))]
    llvm_version: Option<u32>,
    #[command(flatten)]
    format: FormatOption,
}

impl Check {
    pub fn run(&self) -> Result<Status> {
        let format = self.format.format;
        let one = |path: Result<PathBuf>| {
            path.and_then(|path| self.file(&path))
                .unwrap_or_else(|error| Report::failed(format, &error))
        };
        let files: Vec<Report> =
            input::expand(&self.paths).into_par_iter().with_max_len(1).map(one).collect();
        let mut report = Report::new(format);
        files.into_iter().for_each(|file| report.merge(file));
        report.print()
    }

    fn file(&self, path: &Path) -> Result<Report> {
        let input = input::read(path)?;
        let document = &input.source.document;
        let only = self
            .selection
            .function
            .as_deref()
            .map(|name| document.function_named(name))
            .transpose()?;
        let settings = Settings { llvm_version: self.llvm_version, ..Settings::default() };
        let found = survey(document.module(), only, settings.check_options());
        let mut report = Report::new(self.format.format);
        report.checked = found.checked;
        for function in found.unchecked {
            report.add_unchecked(&input, function, "it has errors".to_owned());
        }
        let variable = &self.selection.variable;
        for finding in found.findings.iter().filter(|found| {
            variable.is_none() || found.variable.is_none() || found.variable == *variable
        }) {
            report.add_finding(&input, finding);
        }
        Ok(report)
    }
}
