//! `irlens audit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use irlens_driver::{
    CompareOptions, Counterpart, Judgement, Proving, Rewrite, Settings, compare_versions,
    opt_accepts, rewrites, with_hashes_of,
};
use irlens_ir::Module;
use rayon::prelude::*;

use super::gate::GateOptions;
use super::input;
use super::options::{FormatOption, ProveOption, Selection};
use super::report::Report;
use super::status::Status;

#[derive(Args)]
pub struct Audit {
    /// The module before the change, or `-` for standard input. Alone, a file with `@src` and `@tgt`
    before: PathBuf,
    /// The module after it, or `-` for standard input
    after: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    prove: ProveOption,
    /// Ask this LLVM about unknown words: a program, or the folder of a build
    #[arg(long, value_name = "PATH")]
    opt: Option<String>,
    /// Show the diff of every function that has changed
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    format: FormatOption,
}

impl Audit {
    pub fn run(&self) -> Result<Status> {
        let gate = self.gate.open()?;
        let mut report = Report::comparing(self.format.format, None)
            .about([&self.before].into_iter().chain(&self.after));
        let functions = match &self.after {
            Some(after) => self.of_versions(after)?,
            None => self.of_rewrites()?,
        };
        functions.into_iter().for_each(|function| report.merge(function));
        report.needing_proofs(self.prove.prove).print(&gate)
    }

    fn options(&self, modules: &[&Module], usually: Proving) -> Result<CompareOptions> {
        let mut options = self.selection.compare_options(self.prove.or(usually));
        let settings = Settings { opt: self.opt.clone(), ..Settings::default() };
        if settings.names_opt() {
            let opt = settings.find_opt()?;
            options.is_read_by_opt = true;
            for module in modules {
                options.is_read_by_opt &= opt_accepts(module, &opt, &options.cancel)?;
            }
        }
        Ok(options)
    }

    fn of_rewrites(&self) -> Result<Vec<Report>> {
        let input = input::read(&self.before)?;
        let module = &input.source.module;
        let (only, options) =
            (self.selection.function_in(module)?, self.options(&[module], Proving::Quick)?);
        let mut all = rewrites(module);
        all.retain(|it| only.as_ref().is_none_or(|only| [&it.source, &it.target].contains(&only)));
        if all.is_empty() {
            bail!(
                "{} has no `@src` or `@src_NAME` to compare; to compare two files, name both",
                input.name
            );
        }
        let one = |rewrite: Rewrite| {
            let mut report = Report::new(self.format.format);
            if module.function_definition(&rewrite.target).is_none() {
                let reason = format!("`@{}` is not defined", rewrite.target);
                report.add_verdict(&input, rewrite.source.plain(), &Judgement::unchecked(reason));
            } else {
                let comparison = rewrite.compare(module, &options)?;
                let Rewrite { source, target } = rewrite;
                let diff = || {
                    format!(
                        "--- @{source}\n+++ @{target}\n{}",
                        comparison.unified(module, module, options.text, 1)
                    )
                };
                report.add_comparison(
                    &input,
                    &comparison,
                    if self.diff { diff() } else { String::new() },
                    Vec::new(),
                );
            }
            Ok(report)
        };
        all.into_par_iter().map(one).collect()
    }

    fn of_versions(&self, after: &Path) -> Result<Vec<Report>> {
        if [&self.before, after].iter().all(|path| *path == Path::new("-")) {
            bail!("only one of the two versions can come from standard input");
        }
        let (before, after) = rayon::join(|| input::read(&self.before), || input::read(after));
        let (before, after) = (before?, after?);
        let (old, new) = (&before.source.module, &after.source.module);
        let rehashed = with_hashes_of(old, new);
        let new = rehashed.as_ref().map_or(&**new, |it| &it.0);
        let only = self.selection.function_in(old)?;
        let options = self.options(&[old, new], Proving::usual(old, only.as_ref()))?;
        let keep = |counterpart: Counterpart| {
            let mut report = Report::new(self.format.format);
            match counterpart {
                Counterpart::Compared(comparison, diff) => {
                    let diff = if self.diff { diff } else { String::new() };
                    report.add_comparison(&before, &comparison, diff, Vec::new());
                }
                Counterpart::Missing(name) => {
                    let reason = format!("{} does not define it", after.name);
                    report.add_verdict(&before, name.plain(), &Judgement::unchecked(reason));
                }
            }
            report
        };
        let mut reports = compare_versions(old, new, only.as_ref(), &options, keep)?;
        if let Some(((_, count), first)) = rehashed.as_ref().zip(reports.first_mut()) {
            first.add_note(format!(
                "Rust symbols that differ only in their hash were taken for the same: {count}"
            ));
        }
        Ok(reports)
    }
}
