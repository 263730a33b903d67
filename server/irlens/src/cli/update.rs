//! `irlens test --update`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use irlens_driver::{Cancel, Settings, Update, UpdateOptions, update_checks};
use rayon::prelude::*;

use super::output::{self, Destination};
use super::status::{Status, complain, printable};
use super::{batch, input};

enum Outcome {
    Updated,
    Unchanged,
    NotGenerated(String),
    Skipped(String),
}

/// A file of `named` must be updated. One that is only found in a folder may be passed over.
pub fn run(
    files: &[PathBuf],
    named: &[PathBuf],
    force: bool,
    settings: &Settings,
) -> Result<Status> {
    let options = UpdateOptions { force, ..UpdateOptions::default() };
    let outcomes: Vec<_> =
        files.par_iter().with_max_len(1).map(|path| update(path, options, settings)).collect();
    let (mut status, mut lines) = (Status::Clean, Vec::new());
    let mut counts =
        [(0, "updated"), (0, "up to date"), (0, "left to --force"), (0, "skipped"), (0, "failed")];
    for (path, outcome) in files.iter().zip(outcomes) {
        let name = input::name_of(path);
        let outcome = outcome.and_then(|(outcome, warning)| match outcome {
            Outcome::NotGenerated(reason) if named.contains(path) => {
                bail!("{reason}; --force replaces them")
            }
            Outcome::Skipped(reason) if named.contains(path) => bail!(reason),
            outcome => {
                warning.inspect(|warning| complain("warning", &format!("{name}: {warning}")));
                Ok(outcome)
            }
        });
        let (kind, line) = match outcome {
            Ok(Outcome::Updated) => (0, Some(format!("updated {name}"))),
            Ok(Outcome::Unchanged) => (1, None),
            Ok(Outcome::NotGenerated(_)) => (2, None),
            Ok(Outcome::Skipped(reason)) => (3, Some(format!("skipped {name}: {reason}"))),
            Err(error) => {
                complain("error", &batch::naming(&name, format!("{error:#}")));
                status = Status::Failed;
                (4, None)
            }
        };
        counts[kind].0 += 1;
        lines.extend(line);
    }
    let counts = counts.iter().enumerate().filter(|&(kind, &(count, _))| kind == 0 || count > 0);
    lines.push(
        counts.map(|(_, (count, words))| format!("{count} {words}")).collect::<Vec<_>>().join(", "),
    );
    output::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
    Ok(status)
}

fn update(
    path: &Path,
    options: UpdateOptions,
    settings: &Settings,
) -> Result<(Outcome, Option<String>)> {
    if path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file()) {
        bail!("--update rewrites files, and this is none");
    }
    let destination = Destination::for_input(Some(path), path);
    let input = input::read_for(path, settings)?;
    let before = input.source.module.text();
    Ok(match update_checks(&before, path, options, settings, &Cancel::default())? {
        Update::Written { text, warning } if text == before => (Outcome::Unchanged, warning),
        Update::Written { text, warning } => {
            input.source.check_writable()?;
            destination.write(|out: &mut dyn Write| {
                input.source.encode([text.as_str()].into_iter(), out)
            })?;
            (Outcome::Updated, warning)
        }
        Update::NotGenerated(reason) => (Outcome::NotGenerated(reason), None),
        Update::Skipped(reason) => (Outcome::Skipped(reason), None),
    })
}
