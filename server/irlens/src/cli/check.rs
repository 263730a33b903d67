//! `irlens check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use irlens_driver::{Cancel, Judgement, Settings, opt_accepts, survey};

use super::gate::GateOptions;
use super::options::{FormatOption, Selection};
use super::report::{Origin, Report};
use super::status::Status;
use super::{batch, input};

const BYTES_IN_WORK: u64 = 32 << 20;

#[derive(Args)]
pub struct Check {
    /// Files, folders to search for `.ll` and `.bc` files, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Accept only what this LLVM release accepts (24 is the main branch) [default: any from 13 to 24]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(13..=24))]
    llvm_version: Option<u32>,
    /// Check for this LLVM, and ask it about unknown words: a program, or the folder of a build
    #[arg(long, value_name = "PATH")]
    opt: Option<String>,
    /// List every finding, where a long list would be grouped by cause
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Check {
    pub fn run(&self) -> Result<Status> {
        let gate = self.gate.open()?;
        let mut report = self.empty_report().about(&self.paths);
        batch::run(&self.paths, BYTES_IN_WORK, &mut report, |path, _| self.file(path));
        report.print(&gate)
    }

    fn empty_report(&self) -> Report {
        Report::new(self.format.format).ranked(!self.all)
    }

    fn file(&self, path: &Path) -> Result<Report> {
        let input = input::read(path)?;
        let document = &input.source.module;
        let only = self
            .selection
            .function
            .as_deref()
            .map(|name| irlens_driver::function_named(document, name))
            .transpose()?;
        let settings = Settings {
            llvm_version: self.llvm_version,
            opt: self.opt.clone(),
            ..Settings::default()
        };
        let opt = settings.names_opt().then(|| settings.find_opt()).transpose()?;
        let mut found = survey(document, only, settings.check_options());
        if let Some(opt) = opt
            && found.findings.iter().any(|found| found.is_unknown_word)
            && opt_accepts(document, &opt, &Cancel::default())?
        {
            found.findings.retain(|found| !found.is_unknown_word);
        }
        let mut report = self.empty_report();
        report.checked = found.checked;
        for function in found.unchecked {
            report.add_verdict(&input, function, &Judgement::unchecked("it has errors"));
        }
        let variable = &self.selection.variable;
        for finding in found.findings.iter().filter(|found| {
            variable.is_none() || found.variable.is_none() || found.variable == *variable
        }) {
            report.add_finding(&input, finding, Origin::default());
        }
        if self.paths == [path] {
            input.keep_until_exit();
        }
        Ok(report)
    }
}
