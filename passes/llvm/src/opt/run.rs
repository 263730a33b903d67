//! One run of a pipeline, and the reading of whatever `opt` says when it goes wrong.

use std::sync::atomic::AtomicBool;

use crate::opt::child::{Finished, Job, Watcher};
use crate::opt::failure::excerpt;
use crate::opt::stages::announced_class;
use crate::opt::{Failure, FailureKind, Opt, Pipeline};

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// Textual IR. LLVM skips the functions in it that are `optnone`.
    pub module: &'a str,
    /// As [`Opt::resolve`] gave it.
    pub pipeline: &'a Pipeline,
    /// For this run only, as those of an [`Invocation`](crate::opt::Invocation).
    pub options: &'a [String],
    /// The file that messages and the reproducing command name. It is not read.
    pub file: &'a str,
    pub cancel: &'a AtomicBool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub module: String,
    /// Warnings and whatever the passes printed, shortened.
    pub messages: String,
}

pub fn is_bitcode(bytes: &[u8]) -> bool {
    const WRAPPER_MAGIC: [u8; 4] = 0x0B17_C0DE_u32.to_le_bytes();
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(&WRAPPER_MAGIC)
}

impl Opt {
    pub fn run(&self, request: &Request<'_>) -> Result<Output, Failure> {
        let passes = request.pipeline.for_opt();
        self.execute(request, &passes, request.module.as_bytes(), &[], &mut ()).map_err(
            |mut failure| {
                if failure.is_of_a_pass() {
                    failure.pass = self.failing_pass(request, &passes, &failure);
                }
                self.with_nearest_pass(failure)
            },
        )
    }

    /// Only reads and verifies the module.
    pub fn verify(&self, request: &Request<'_>) -> Result<(), Failure> {
        let quiet = ["-disable-output".to_owned()];
        self.execute(request, "", request.module.as_bytes(), &quiet, &mut ()).map(drop)
    }

    /// The text of a bitcode file, as this LLVM reads it.
    pub fn disassemble(&self, bitcode: &[u8], file: &str) -> Result<String, Failure> {
        let cancel = AtomicBool::new(false);
        let request =
            Request { module: "", pipeline: Pipeline::EMPTY, options: &[], file, cancel: &cancel };
        Ok(self.execute(&request, "", bitcode, &[], &mut ())?.module)
    }

    /// Asks `opt` about itself.
    pub(crate) fn ask(&self, question: &[String]) -> Result<Finished, Failure> {
        let arguments = [&self.arguments, question].concat();
        self.job(&arguments, b"", &AtomicBool::new(false))
            .run()
            .and_then(|finished| self.accept(finished))
            .map_err(|failure| failure.reproduced_by(&self.path, &arguments))
    }

    /// Runs `passes`, just as spelled, in place of the request's pipeline.
    /// The `instrumentation` options change no
    /// result, so the reproducing command leaves them out.
    pub(crate) fn execute(
        &self,
        request: &Request<'_>,
        passes: &str,
        input: &[u8],
        instrumentation: &[String],
        watcher: &mut dyn Watcher,
    ) -> Result<Output, Failure> {
        let mut shown = self.arguments_for(request, passes);
        let mut attempt = |shown: &[String]| {
            let arguments = [shown, instrumentation].concat();
            let job = self.job(&arguments, input, request.cancel);
            self.accept(job.run_watched(watcher)?)
        };
        let mut result = attempt(&shown);
        if let Err(failure) = &result
            && let Some(option) = self.opaque_pointer_option(failure)
        {
            shown.push(option.to_owned());
            result = attempt(&shown);
        }

        let result = result.and_then(|finished| {
            let has_module = finished.output.lines().any(|l| l.starts_with("source_filename"))
                || finished.output.starts_with("; ModuleID");
            if !has_module && !instrumentation.iter().any(|option| option == "-disable-output") {
                let failure = Failure::new(FailureKind::Other, "opt printed no module");
                return Err(failure.quoting(&(finished.messages + &finished.output)));
            }
            let messages = excerpt(&finished.messages.replace("<stdin>", request.file));
            Ok(Output { module: finished.output, messages })
        });
        result.map_err(|failure| {
            shown.push(request.file.to_owned());
            let words = failure.words.replace("<stdin>", request.file);
            failure.quoting(&words).reproduced_by(&self.path, &shown)
        })
    }

    /// Replaces the reproducing command by the one that runs `passes`.
    pub(crate) fn reproduced(
        &self,
        failure: Failure,
        request: &Request<'_>,
        passes: &str,
    ) -> Failure {
        let mut arguments = self.arguments_for(request, passes);
        arguments.push(request.file.to_owned());
        failure.reproduced_by(&self.path, &arguments)
    }

    /// All but the input.
    pub fn arguments_for(&self, request: &Request<'_>, passes: &str) -> Vec<String> {
        // LLVM refuses an option that is given twice. The user's own setting wins.
        let name =
            |option: &str| option.trim_start_matches('-').split('=').next().map(String::from);
        let is_set = |option: &str| self.arguments.iter().any(|own| name(own) == name(option));
        let mut arguments = self.arguments.clone();
        arguments.extend(request.options.iter().filter(|option| !is_set(option)).cloned());
        if !passes.is_empty() {
            arguments.push(format!("-passes={passes}"));
        }
        arguments.push("-S".to_owned());
        arguments
    }

    pub(crate) fn job<'a>(
        &'a self,
        arguments: &'a [String],
        input: &'a [u8],
        cancel: &'a AtomicBool,
    ) -> Job<'a> {
        Job {
            program: &self.path,
            arguments,
            input,
            limits: self.limits,
            cancel,
            surroundings: None,
        }
    }

    /// LLVM 13 and 14 read `ptr` only when told to.
    fn opaque_pointer_option(&self, failure: &Failure) -> Option<&'static str> {
        let mut words = failure.words.split(|c: char| !c.is_ascii_alphanumeric() && c != '%');
        if failure.kind != FailureKind::Input || !words.any(|word| word == "ptr") {
            return None;
        }
        match self.version.major {
            13 => Some("-force-opaque-pointers"),
            14 => Some("-opaque-pointers"),
            _ => None,
        }
    }

    fn accept(&self, finished: Finished) -> Result<Finished, Failure> {
        match self.diagnose(&finished) {
            Some((kind, message)) => Err(Failure::new(kind, message).quoting(&finished.messages)),
            None => Ok(finished),
        }
    }

    fn diagnose(&self, finished: &Finished) -> Option<(FailureKind, String)> {
        let says = |phrase: &str| finished.messages.contains(phrase);
        let llvm = self.name();
        // In older releases, a plugin that fails to load is only a warning.
        if says("Failed to load passes from") || says("Could not load library") {
            return Some((FailureKind::Plugin, format!("{llvm} could not load a plugin")));
        }
        let cause = if says("ignoring invalid debug info") {
            Some("it is invalid")
        } else {
            let cause = "the module flag \"Debug Info Version\" is missing or is not 3";
            says("ignoring debug info with an invalid version").then_some(cause)
        };
        if let Some(cause) = cause {
            let message = format!("{llvm} stripped all debug info, because {cause}");
            return Some((FailureKind::DebugInfoStripped, message));
        } else if finished.status.success() {
            return None;
        }

        let first_line = finished.messages.lines().next().unwrap_or_default();
        let is_plain_error = finished.status.code() == Some(1) && !says("LLVM ERROR");
        let is_about_input = |line: &str| line.contains("<stdin>") || line.contains(": -: error");
        Some(if says("Broken module found") || says("Broken function found") {
            (
                FailureKind::LeftInvalidIr,
                format!("the pipeline left IR that {llvm}'s verifier rejects"),
            )
        } else if !is_plain_error {
            (FailureKind::Crashed, format!("{llvm} crashed ({})", finished.status))
        } else if says("input module is broken") {
            (FailureKind::Input, format!("{llvm}'s verifier rejects the input"))
        } else if finished.messages.lines().take(8).any(is_about_input) {
            let hint = "if the file is from another release, choose that release's opt";
            (FailureKind::Input, format!("{llvm} cannot read this IR; {hint}"))
        } else if let Some(name) = unknown_pass(first_line) {
            (FailureKind::Pipeline, format!("unknown pass `{name}` for {llvm}"))
        } else if first_line.contains(" pass") || first_line.contains("pipeline") {
            (FailureKind::Pipeline, format!("{llvm} rejects the pipeline"))
        } else {
            (FailureKind::Other, format!("{llvm} failed ({})", finished.status))
        })
    }

    pub(crate) fn with_nearest_pass(&self, mut failure: Failure) -> Failure {
        if failure.kind == FailureKind::Pipeline
            && let Some(name) = unknown_pass(&failure.words)
            && let Some(nearest) = self.passes().ok().and_then(|list| list.nearest(name))
        {
            failure.message += &format!("; did you mean `{nearest}`?");
        }
        failure
    }

    /// Finds the pass that was running. Only some releases say so, and only of a crash, so that
    /// one is run again with each pass announced. A hang is not sat through twice.
    fn failing_pass(
        &self,
        request: &Request<'_>,
        passes: &str,
        failure: &Failure,
    ) -> Option<String> {
        let named = self.named_stages(request).ok()?;
        if let [only] =
            named.stages.iter().filter(|stage| !stage.is_implied).collect::<Vec<_>>()[..]
        {
            return Some(only.name.clone());
        }
        if failure.kind != FailureKind::Crashed {
            return None;
        }
        let mut last = LastAnnounced(None);
        let announce = ["-debug-pass-manager".to_owned()];
        self.execute(request, passes, request.module.as_bytes(), &announce, &mut last).err()?;
        Some(named.pass(&last.0?).name)
    }
}

/// From `opt: unknown function pass 'x'` and its like.
fn unknown_pass(line: &str) -> Option<&str> {
    let (kind, rest) = line.split_once(": unknown ")?.1.split_once('\'')?;
    kind.contains("pass").then_some(rest.split('\'').next()?)
}

/// The class of the last pass that `-debug-pass-manager` announced.
struct LastAnnounced(Option<String>);

impl Watcher for LastAnnounced {
    fn poll(&mut self, messages: &mut Vec<u8>, _: bool) -> Result<bool, Failure> {
        let end = memchr::memrchr(b'\n', messages).map_or(0, |newline| newline + 1);
        let text = String::from_utf8_lossy(&messages[..end]);
        let class = text.lines().rev().find_map(announced_class).map(str::to_owned);
        // Errors that come before any pass are left for the caller to read.
        if class.is_some() {
            self.0 = class;
            messages.drain(..end);
        }
        Ok(false)
    }
}
