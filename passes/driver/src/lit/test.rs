//! Running a lit test for its verdict, and auditing what its `opt` commands do.

use std::path::Path;
use std::sync::Arc;

use irlens_ir::{Code, Module, Span};
use irlens_llvm::opt::{
    Expectation, Invocation, Mismatch, Opt, Outcome, RunLine, Script, Step, TestRun,
};
use serde::Serialize;

use crate::{
    Cancel, CompareOptions, Engine, EngineKind, Error, Finding, Preview, Settings, preview_each,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestStatus {
    Passed,
    Failed,
    /// It fails, as its `XFAIL` says.
    ExpectedFailure,
    /// Some of it was not run, and the rest did not fail.
    Skipped,
}

#[derive(Clone, Debug, Serialize)]
pub struct TestResult {
    pub status: TestStatus,
    /// Why it was skipped, or why it fails if no finding says so.
    pub reason: Option<String>,
    pub runs: Vec<RunResult>,
    /// A `check-fails` for each directive or command that makes the test fail.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    /// From 1.
    pub line: usize,
    pub status: TestStatus,
    pub reason: Option<String>,
    pub not_audited: Option<String>,
    #[serde(skip)]
    step: Step,
}

/// `path` names the test. The text is that of `document`, which may be unsaved.
pub fn run_test(
    document: &Module,
    path: &Path,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<TestResult, Error> {
    let text = document.text();
    let Script { steps, conditions } = Script::of(&text);
    let skipped = |reason: String| TestResult {
        status: TestStatus::Skipped,
        reason: Some(reason),
        runs: Vec::new(),
        findings: Vec::new(),
    };
    if steps.is_empty() {
        return Ok(skipped("it has no RUN line".to_owned()));
    }
    let opt = settings.find_opt()?;
    let is_expected_to_fail = match opt.expectation(&conditions)? {
        Expectation::Skipped(reason) => return Ok(skipped(reason)),
        expectation => expectation == Expectation::Fails,
    };

    let mut test = TestRun::new(&opt, path, &text, cancel.flag())?;
    let (mut runs, mut findings) = (Vec::new(), Vec::<Finding>::new());
    for step in steps {
        let (status, reason) = match test.run(&step)? {
            Outcome::Passed => (TestStatus::Passed, None),
            Outcome::Skipped(reason) => (TestStatus::Skipped, Some(reason)),
            Outcome::Failed(mismatches) => {
                for new in mismatches.iter().map(|it| finding(document, &step, it)) {
                    if !findings.iter().any(|it| (it.span, &it.message) == (new.span, &new.message))
                    {
                        findings.push(new);
                    }
                }
                (TestStatus::Failed, mismatches.first().map(ToString::to_string))
            }
        };
        runs.push(RunResult { line: step.lines.0 + 1, status, reason, not_audited: None, step });
    }

    let left_out = runs.iter().find(|run| run.status == TestStatus::Skipped);
    let (status, reason) = match (left_out, is_expected_to_fail) {
        (_, true) if !findings.is_empty() => (TestStatus::ExpectedFailure, None),
        _ if !findings.is_empty() => (TestStatus::Failed, None),
        (Some(RunResult { line, reason, .. }), _) => {
            (TestStatus::Skipped, reason.as_ref().map(|it| format!("line {line}: {it}")))
        }
        (None, true) => {
            (TestStatus::Failed, Some("it passes, but `XFAIL` says that it fails".into()))
        }
        (None, false) => (TestStatus::Passed, None),
    };
    findings.retain(|_| status == TestStatus::Failed);
    Ok(TestResult { status, reason, runs, findings })
}

fn finding(document: &Module, step: &Step, mismatch: &Mismatch) -> Finding {
    let comment = |line: usize| {
        let span = document.lines().line_span(line as u32);
        let text = document.slice(span);
        let start = text
            .find(';')
            .map_or(0, |at| text.len() - text[at..].trim_start_matches([';', ' ', '\t']).len());
        Span::new(span.start + start as u32, span.end)
    };
    let span = comment(mismatch.line.unwrap_or(step.lines.0));
    let related = mismatch.line.map(|_| (comment(step.lines.0), "in this run".to_owned()));
    Finding { related, ..Finding::new(Code::CheckFails, span, mismatch.to_string()) }
}

impl TestResult {
    /// Previews each pipeline that the test has run on its own text, once. A run that cannot be
    /// audited is given the reason.
    pub fn audit<T: Send>(
        &mut self,
        document: &Arc<Module>,
        file: &str,
        settings: &Settings,
        options: &CompareOptions,
        keep: impl Fn(Preview) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (mut kept, mut audited) = (Vec::new(), Vec::new());
        for run in self.runs.iter_mut().filter(|run| run.status != TestStatus::Skipped) {
            let previews = transform_of(&run.step, &*settings.find_opt()?).and_then(|found| {
                let Some(invocation) = found.filter(|it| !audited.contains(it)) else {
                    return Ok(Vec::new());
                };
                let engine =
                    Engine::select(settings, invocation.pipeline.as_str(), Some(EngineKind::Opt))?;
                let engine = engine.with_options(&invocation.options)?.for_file(file);
                let previews = preview_each(document, &engine, None, options, &keep)?;
                audited.push(invocation);
                Ok(previews)
            });
            match previews {
                Ok(previews) => kept.extend(previews),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => run.not_audited = error.to_string().lines().next().map(str::to_owned),
            }
        }
        Ok(kept)
    }
}

/// What the step does to the test's module, or nothing if it is not meant to change it.
fn transform_of(step: &Step, opt: &Opt) -> Result<Option<Invocation>, Error> {
    let passes = opt.passes()?;
    let refused = |reason: &str| Err(Error::Refused(reason.to_owned()));
    let mut transforms = Vec::new();
    let commands = step.commands.iter().filter(|command| command.runs("opt"));
    for (command, line) in commands.zip(RunLine::each_in(step)) {
        match line.invocation(passes) {
            _ if !command.negation().is_empty() => {}
            Ok(it) if it.pipeline.parts().all(|part| only_reads(part.as_str())) => {}
            Ok(invocation) => transforms.push((command, invocation)),
            Err(_) if command.values_of(&["passes", "p"]).is_empty() => {}
            Err(reason) => return refused(&reason),
        }
    }
    let Some((command, invocation)) = transforms.pop() else { return Ok(None) };
    let first = &step.commands[0];
    let reads_test =
        first.words.iter().chain(first.redirections.iter().map(|it| &it.1)).any(|it| it == "%s");
    let is_first = step.opt().is_some_and(|first| std::ptr::eq(first, command));
    let mut ignored = invocation.ignored.iter();
    if !(reads_test && is_first) {
        refused("its input is made by another command")
    } else if let Some(option) = ignored.find(|it| !it.starts_with("-load-pass-plugin")) {
        refused(&format!("a preview does not take `{option}`"))
    } else {
        Ok(Some(invocation))
    }
}

fn only_reads(pass: &str) -> bool {
    matches!(
        pass.split('<').next(),
        Some("print" | "verify" | "require" | "invalidate" | "aa-eval")
    )
}
