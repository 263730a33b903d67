//! Running the steps of a lit test, without lit and without a shell.
//!
//! The programs are the user's `opt` and the tools beside it. They read a copy of the text, which
//! may be unsaved. Pipes and the files named `%t` exist only in memory.

mod conditions;
mod mismatch;
mod stage;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::AtomicBool;

use tempfile::TempDir;

pub use self::conditions::Expectation;
pub use self::mismatch::Mismatch;
use self::stage::{Expected, Origin, Sink, Stage, Subject, Tool};
use crate::opt::child::{Job, Printed, into_text};
use crate::opt::failure::excerpt;
use crate::opt::{Failure, FailureKind, Opt, Step, Watchdog};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// There is at least one.
    Failed(Vec<Mismatch>),
    /// It was not run, for this reason.
    Skipped(String),
}

/// One test, whose steps are run in order.
pub struct TestRun<'a> {
    opt: &'a Opt,
    path: &'a Path,
    text: &'a str,
    cancel: &'a AtomicBool,
    /// The text on disk, under the test's own file name.
    copy: PathBuf,
    _folder: TempDir,
    _watchdog: Watchdog,
    temporaries: HashMap<String, Vec<u8>>,
}

impl<'a> TestRun<'a> {
    /// `path` is not read. It names the test, and its folder is `%S`.
    pub fn new(
        opt: &'a Opt,
        path: &'a Path,
        text: &'a str,
        cancel: &'a AtomicBool,
    ) -> Result<Self, Failure> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let copied = tempfile::Builder::new().prefix("irlens-").tempdir().and_then(|folder| {
            let copy = folder.path().join(path.file_name().unwrap_or("test.ll".as_ref()));
            std::fs::write(&copy, text).map(|()| (copy, folder))
        });
        let (copy, _folder) = copied.map_err(|error| {
            Failure::new(FailureKind::Other, format!("cannot write a temporary file: {error}"))
        })?;
        let _watchdog = Watchdog::of_folder(_folder.path());
        Ok(Self { opt, path, text, cancel, copy, _folder, _watchdog, temporaries: HashMap::new() })
    }

    /// Fails only if there can be no verdict, as when a tool is missing.
    pub fn run(&mut self, step: &Step) -> Result<Outcome, Failure> {
        Ok(self.pipe(step, step.commands.len())?.err().unwrap_or(Outcome::Passed))
    }

    /// What the step's FileCheck would read, or else how the commands before it went.
    pub fn output(&mut self, step: &Step) -> Result<Result<String, Outcome>, Failure> {
        let check = step.commands.iter().rposition(|command| command.runs("FileCheck"));
        Ok(self.pipe(step, check.unwrap_or(step.commands.len()))?.map(into_text))
    }

    /// Runs the first `count` commands, and gives what the next one reads. As under lit, any
    /// command that fails makes the step fail.
    fn pipe(&mut self, step: &Step, count: usize) -> Result<Result<Vec<u8>, Outcome>, Failure> {
        let subject = Subject {
            copy: &self.copy.to_string_lossy(),
            folder: self.path.parent().unwrap_or(Path::new("")),
            passes: self.opt.passes()?,
            own_arguments: self.opt.arguments(),
        };
        let stages = step.commands.iter().map(|command| Stage::of(command, &subject));
        let stages =
            match step.flaw.clone().map_or_else(|| stages.collect::<Result<Vec<_>, _>>(), Err) {
                Ok(stages) => stages,
                Err(reason) => return Ok(Err(self.skip(reason))),
            };
        let mut piped = Vec::new();
        for (index, stage) in stages.iter().enumerate() {
            let input = match &stage.input {
                Origin::Pipe => std::mem::take(&mut piped),
                Origin::Test => self.text.as_bytes().to_vec(),
                Origin::Temporary(name) => match self.temporaries.get(name) {
                    Some(bytes) => bytes.clone(),
                    None => {
                        let reason =
                            format!("it reads `{name}`, which no line that ran has written");
                        return Ok(Err(self.skip(reason)));
                    }
                },
            };
            if index == count {
                return Ok(Ok(input));
            }
            let printed = match self.execute(stage, input)? {
                Ok(printed) => printed,
                Err(mismatches) => return Ok(Err(Outcome::Failed(mismatches))),
            };
            piped.clear();
            // Where both go to one place, the output has it all, and so comes last.
            for (sink, bytes) in
                [(&stage.errors, printed.messages), (&stage.output, printed.output)]
            {
                match sink {
                    Sink::Pipe => piped.extend(bytes),
                    Sink::Temporary(name) => drop(self.temporaries.insert(name.clone(), bytes)),
                    Sink::Nowhere => {}
                }
            }
        }
        Ok(Ok(piped))
    }

    fn skip(&mut self, reason: String) -> Outcome {
        // The step might have written any of them.
        self.temporaries.clear();
        Outcome::Skipped(reason)
    }

    fn execute(
        &self,
        stage: &Stage,
        input: Vec<u8>,
    ) -> Result<Result<Printed, Vec<Mismatch>>, Failure> {
        let program = match stage.tool {
            Tool::Cat => return Ok(Ok(Printed { output: input, messages: Vec::new() })),
            Tool::Opt => self.opt.path().to_owned(),
            tool => self.opt.beside(tool.name())?,
        };
        let job = Job { program: &program, ..self.opt.job(&stage.arguments, &input, self.cancel) };
        let merges = stage.output == stage.errors && stage.output != Sink::Nowhere;
        let (status, printed) = match job.run_for_bytes(&mut (), merges) {
            Ok(ended) => ended,
            Err(failure) if failure.is_of_a_pass() => {
                return Ok(Err(vec![Mismatch::of_step(failure.message)]));
            }
            Err(failure) => return Err(failure),
        };
        let Some(complaint) = complaint(stage, status) else { return Ok(Ok(printed)) };
        // What a tool prints when it succeeds is its result, which may be bitcode.
        let is_in_output = merges && !status.success();
        let words = into_text(if is_in_output { printed.output } else { printed.messages });
        let copy = self.copy.to_string_lossy();
        let mut mismatches = match stage.tool {
            Tool::FileCheck => Mismatch::each_in(&words, &copy),
            _ => Vec::new(),
        };
        if mismatches.is_empty() {
            let words = excerpt(&words.replace(&*copy, &self.path.to_string_lossy()));
            let message = [complaint, words].join("\n");
            mismatches.push(Mismatch::of_step(message.trim_end().to_owned()));
        }
        Ok(Err(mismatches))
    }
}

fn complaint(stage: &Stage, status: ExitStatus) -> Option<String> {
    let tool = stage.tool.name();
    match (stage.expected, status.code()) {
        (Expected::Success, Some(0)) | (Expected::Failure, Some(1..)) | (Expected::Crash, None) => {
            None
        }
        (Expected::Crash, _) => Some(format!("{tool} did not crash, as `not --crash` asks")),
        (_, Some(0)) => Some(format!("{tool} did not fail, as `not` asks")),
        (_, Some(1..)) => Some(format!("{tool} failed ({status})")),
        _ => Some(format!("{tool} crashed ({status})")),
    }
}
