//! `irlens audit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use irlens_driver::{Counterpart, Judgement, Settings, compare_versions, opt_accepts};

use super::input;
use super::options::{FormatOption, Selection};
use super::report::Report;
use super::status::Status;

#[derive(Args)]
pub struct Audit {
    /// The module before the change, or `-` for standard input
    before: PathBuf,
    /// The module after it, or `-` for standard input
    after: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Ask this LLVM about unknown words: a program, or the folder of a build
    #[arg(long, value_name = "PATH")]
    opt: Option<String>,
    /// Show the diff of every function that has changed
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    format: FormatOption,
}

impl Audit {
    pub fn run(&self) -> Result<Status> {
        if [&self.before, &self.after].iter().all(|path| *path == Path::new("-")) {
            bail!("only one of the two versions can come from standard input");
        }
        let (before, after) =
            rayon::join(|| input::read(&self.before), || input::read(&self.after));
        let (before, after) = (before?, after?);
        let (old, new) = (&before.source.module, &after.source.module);
        let only = self.selection.function_in(old)?;
        let mut options = self.selection.compare_options();
        let settings = Settings { opt: self.opt.clone(), ..Settings::default() };
        if settings.names_opt() {
            let (opt, cancel) = (settings.find_opt()?, &options.cancel);
            options.is_read_by_opt =
                opt_accepts(old, &opt, cancel)? && opt_accepts(new, &opt, cancel)?;
        }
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
        let mut report =
            Report::comparing(self.format.format, None).about([&self.before, &self.after]);
        for function in compare_versions(old, new, only.as_ref(), &options, keep)? {
            report.merge(function);
        }
        report.print()
    }
}
