//! `irlens test`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use irlens_driver::{Cancel, CompareOptions, Finding, Preview, Proving, Settings, run_test};
use irlens_ide::features::ignored_checks;
use irlens_ir::Code;

use super::batch;
use super::gate::{Gate, GateOptions};
use super::input::{self, Input};
use super::options::{Format, FormatOption, LlvmOptions};
use super::report::{Origin, Report};
use super::status::Status;

const BYTES_IN_WORK: u64 = 32 << 20;

#[derive(Args)]
pub struct Test {
    /// lit tests, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    llvm: LlvmOptions,
    /// Only run the tests, which is faster
    #[arg(long)]
    no_audit: bool,
    /// Also list the audit's findings that are no warnings
    #[arg(long, conflicts_with = "no_audit")]
    all: bool,
    /// Rewrite the CHECK lines from what opt prints, as LLVM's update_test_checks.py does
    #[arg(long, conflicts_with_all = ["all", "format", "baseline", "deny", "allow"])]
    update: bool,
    /// With --update, also replace checks that were written by hand
    #[arg(long, requires = "update")]
    force: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Test {
    pub fn run(&self) -> Result<Status> {
        let gate = Gate { is_lenient: true, ..self.gate.open()? };
        let settings = self.llvm.settings();
        let opt = settings.find_opt()?;
        if self.update {
            opt.passes()?;
            let mut files = input::expand(&self.paths).into_iter().collect::<Result<Vec<_>>>()?;
            files.retain(|path| self.is_test(path));
            return super::update::run(&files, &self.paths, self.force, &settings);
        }
        opt.beside("FileCheck")?;
        opt.passes()?;
        let mut report = Report::of_tests(self.format.format, opt.name()).about(&self.paths);
        batch::run(&self.paths, BYTES_IN_WORK, &mut report, |path, _| self.file(path, &settings));
        report.print(&gate)
    }

    fn file(&self, path: &Path, settings: &Settings) -> Result<Report> {
        let mut report = Report::new(self.format.format);
        if !self.is_test(path) {
            return Ok(report);
        }
        let input = input::read_for(path, settings)?;
        let document = &input.source.module;
        let mut result = run_test(document, path, settings, &Cancel::default())?;
        let ignored = ignored_checks(document).into_iter().map(|ignored| ignored.finding);
        for finding in result.findings.iter().cloned().chain(ignored) {
            report.add_finding(&input, &finding, Origin::default());
        }
        if !self.no_audit {
            let proving = Proving::usual(document, None);
            let options = CompareOptions { proving, ..CompareOptions::default() };
            let keep = |preview| self.audited(&input, preview);
            let functions = result.audit(document, &input.name, settings, &options, keep)?;
            functions.into_iter().for_each(|function| report.merge(function));
        }
        report.add_test(&input, result);
        Ok(report)
    }

    /// As in LLVM's suite, a folder named `Inputs` holds what tests read.
    fn is_test(&self, path: &Path) -> bool {
        let is_test_in = |rest: &Path| {
            !input::is_named_as_bitcode(rest) && rest.iter().all(|part| part != "Inputs")
        };
        self.paths.iter().filter_map(|given| path.strip_prefix(given).ok()).any(is_test_in)
    }

    fn audited(&self, input: &Input, mut preview: Preview) -> Report {
        let is_for_programs = matches!(self.format.format, Format::Json | Format::Sarif);
        let is_listed = |finding: &Finding| {
            (finding.is_problem() || self.all || self.gate.denies(finding.code))
                || (is_for_programs && finding.code != Code::DbgRedundant)
        };
        preview.comparison.findings.retain(is_listed);
        let mut report = Report::new(self.format.format);
        report.add_comparison(input, &preview.comparison, String::new(), Vec::new());
        report
    }
}
