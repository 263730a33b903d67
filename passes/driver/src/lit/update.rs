//! Rewriting the CHECK lines of a lit test from what its RUN lines print. Nothing is audited.

use std::path::Path;

use irlens_checks::{Refusal, Request, Run};
use irlens_ir::{Edit, Module};
use irlens_llvm::opt::{Expectation, Outcome, Script, Step, TestRun};

use crate::{Cancel, Error, Settings};

#[derive(Clone, Copy, Debug, Default)]
pub struct UpdateOptions {
    /// Replace checks that were written by hand.
    pub force: bool,
    /// Name each variable after its value, as is wanted after a rename.
    pub follow_names: bool,
}

#[derive(Debug)]
pub enum Update {
    /// The text may be what it was. The warning names functions that are left without checks.
    Written { text: String, warning: Option<String> },
    /// Only `force` would replace its checks.
    NotGenerated(String),
    /// For this reason, which is no fault of `opt`.
    Skipped(String),
}

/// Who wrote the CHECK lines of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckAuthor {
    Generator,
    /// A person, or a script with another form.
    Other,
    Nobody,
}

/// Nothing if no RUN line ends in FileCheck.
pub fn check_author(document: &Module) -> Option<CheckAuthor> {
    let script = super::lit_script(document);
    let prefixes: Vec<&str> = script.steps.iter().flat_map(Step::prefixes).collect();
    let text = (!prefixes.is_empty()).then(|| document.text())?;
    Some(if irlens_checks::is_generated(&text) {
        CheckAuthor::Generator
    } else if irlens_checks::refusal(&text, &prefixes, Request::default()).is_some() {
        CheckAuthor::Other
    } else {
        CheckAuthor::Nobody
    })
}

/// `path` names the test, and is neither read nor written. Fails if a RUN line does.
pub fn update_checks(
    text: &str,
    path: &Path,
    options: UpdateOptions,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<Update, Error> {
    let Script { steps, mut conditions } = Script::of(text);
    let prefixes: Vec<&str> = steps.iter().flat_map(Step::prefixes).collect();
    if prefixes.is_empty() {
        return Ok(Update::Skipped("none of its RUN lines ends in FileCheck".to_owned()));
    }
    let opt = settings.find_opt()?;
    let UpdateOptions { force, follow_names } = options;
    let request = Request { force, follow_names, release: Some(opt.version().major) };
    if let Some(refusal) = irlens_checks::refusal(text, &prefixes, request) {
        return Ok(refused(&refusal));
    }
    // Assertions change no IR, and an option that needs them makes `opt` fail.
    conditions.retain(|it| (it.keyword, it.expression.as_str()) != ("REQUIRES", "asserts"));
    match opt.expectation(&conditions)? {
        Expectation::Skipped(reason) => return Ok(Update::Skipped(reason)),
        Expectation::Fails if !force => {
            return Ok(Update::NotGenerated(
                "`XFAIL` says that its checks are meant to fail".into(),
            ));
        }
        _ => {}
    }

    let mut test = TestRun::new(&opt, path, text, cancel.flag())?;
    let (mut outputs, mut left_out) = (Vec::new(), Vec::new());
    for step in steps.iter().filter(|step| step.file_check().is_some() || uses_temporary(step)) {
        let line = step.lines.0 + 1;
        let prefixes: Vec<String> = step.prefixes().into_iter().map(str::to_owned).collect();
        match test.output(step)? {
            Ok(output) if !prefixes.is_empty() => outputs.push((prefixes, output)),
            Ok(_) | Err(Outcome::Passed) => {}
            Err(Outcome::Skipped(reason)) => {
                left_out.push((prefixes, format!("line {line}: {reason}")))
            }
            Err(Outcome::Failed(mismatches)) => {
                let reason = mismatches.first().map(ToString::to_string).unwrap_or_default();
                return Err(Error::Refused(format!("line {line}: {reason}")));
            }
        }
    }
    // A run that is left out keeps its checks, unless they are another run's too.
    let is_shared =
        |prefix: &String| outputs.is_empty() || outputs.iter().any(|run| run.0.contains(prefix));
    if let Some((_, reason)) = left_out.iter().find(|(prefixes, _)| prefixes.iter().any(is_shared))
    {
        return Ok(Update::Skipped(reason.clone()));
    }

    let runs: Vec<Run> =
        outputs.iter().map(|(prefixes, output)| Run { prefixes, output }).collect();
    let updated = match irlens_checks::update(text, &runs, request) {
        Ok(updated) => updated,
        Err(refusal) => return Ok(refused(&refusal)),
    };
    let conflict = (!updated.conflicts.is_empty()).then(|| {
        let functions = updated.conflicts.join(", @");
        format!("runs that share a prefix differ in @{functions}; give each run a prefix of its own to check them")
    });
    let stale = left_out.iter().filter(|(prefixes, _)| !prefixes.is_empty());
    let stale =
        stale.map(|(prefixes, reason)| format!("{} is not updated: {reason}", prefixes.join(",")));
    let warning = conflict.into_iter().chain(stale).reduce(|all, next| all + "; " + &next);
    Ok(Update::Written { text: updated.text, warning })
}

impl Update {
    /// The edits of `before`, which was updated, and the warning.
    pub fn edits(self, before: &str) -> Result<(Vec<Edit>, Option<String>), Error> {
        match self {
            Update::Written { text, warning } => {
                Ok((crate::diff::text_edits(before, &text, 0), warning))
            }
            Update::NotGenerated(reason) | Update::Skipped(reason) => {
                Err(Error::Refused(format!("the CHECK lines are not updated: {reason}")))
            }
        }
    }
}

fn refused(refusal: &Refusal) -> Update {
    match refusal {
        Refusal::HandWritten | Refusal::OtherScript(_) => Update::NotGenerated(refusal.to_string()),
        _ => Update::Skipped(refusal.to_string()),
    }
}

/// A later step may read what it writes.
fn uses_temporary(step: &Step) -> bool {
    step.commands.iter().any(|command| {
        let targets = command.redirections.iter().map(|(_, target)| target);
        command.words.iter().chain(targets).any(|word| word.contains("%t"))
    })
}
