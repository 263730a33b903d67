//! Running one child to its end, under limits on time, memory and output.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use crate::opt::failure::command_line;
use crate::opt::process_tree::ProcessTree;
use crate::opt::{Failure, FailureKind};

const MEBIBYTE: u64 = 1 << 20;
/// How soon a cancellation is seen.
const TICK: Duration = Duration::from_millis(5);
const MEMORY_TICK: Duration = Duration::from_millis(200);

/// What one child may use. A limit that is not given grows with the input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Limits {
    /// Default: 20 s, and 5 s for each MiB of input. In a trace it applies to each step.
    pub time: Option<Duration>,
    /// Resident bytes. Default: 4 GiB, and 40 times the input.
    pub memory: Option<u64>,
    /// Bytes printed. Default: 256 MiB, and 20 times the input. In a trace it applies to each step.
    pub output: Option<u64>,
}

pub(crate) struct Job<'a> {
    pub program: &'a Path,
    pub arguments: &'a [String],
    pub input: &'a [u8],
    pub limits: Limits,
    pub cancel: &'a AtomicBool,
    /// `None` for `opt`, which runs where this process does.
    pub surroundings: Option<Surroundings<'a>>,
}

/// Where a compiler runs.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub directory: &'a Path,
    /// A variable without a value is removed.
    pub environment: &'a [(String, Option<String>)],
}

pub(crate) struct Finished {
    pub status: ExitStatus,
    pub output: String,
    /// Standard error, less what the watcher took.
    pub messages: String,
}

/// Looks on while the child runs.
pub(crate) trait Watcher {
    /// May take from what the child has written to standard error. Returns whether a step was
    /// completed, which restarts the clock.
    fn poll(&mut self, messages: &mut Vec<u8>, has_ended: bool) -> Result<bool, Failure>;

    /// A folder that the child writes to.
    fn scratch(&self) -> Option<&Path> {
        None
    }
}

impl Watcher for () {
    fn poll(&mut self, _: &mut Vec<u8>, _: bool) -> Result<bool, Failure> {
        Ok(false)
    }
}

enum Chunk {
    Output(Vec<u8>),
    Messages(Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Printed {
    pub output: Vec<u8>,
    pub messages: Vec<u8>,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Finished, Failure> {
        self.run_watched(&mut ())
    }

    pub fn run_watched(&self, watcher: &mut dyn Watcher) -> Result<Finished, Failure> {
        let (status, Printed { output, messages }) = self.run_for_bytes(watcher, false)?;
        Ok(Finished { status, output: into_text(output), messages: into_text(messages) })
    }

    /// If it `merges`, both streams are one pipe, as with `2>&1`, so their order is kept.
    pub fn run_for_bytes(
        &self,
        watcher: &mut dyn Watcher,
        merges: bool,
    ) -> Result<(ExitStatus, Printed), Failure> {
        let line = || command_line(self.program, self.arguments);
        let _child = tracing::info_span!("child", command = %line()).entered();
        tracing::info!(input_bytes = self.input.len(), "started");
        let mut command = Command::new(self.program);
        command.args(self.arguments);
        let (stdout, writer) = io::pipe().map_err(|error| self.cannot_run(&error))?;
        let errors = if merges { writer.try_clone().map(Stdio::from) } else { Ok(Stdio::piped()) };
        let errors = errors.map_err(|error| self.cannot_run(&error))?;
        command.stdin(Stdio::piped()).stdout(writer).stderr(errors);
        // Symbolising a stack trace takes seconds, and the frames are not shown.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        if let Some(Surroundings { directory, environment }) = self.surroundings {
            command.current_dir(directory);
            for (name, value) in environment {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        }

        let mut printed = Printed::default();
        let ended = std::thread::scope(|scope| {
            // Dropped before the scope joins its threads, which closes the pipes they wait on.
            let mut tree = ProcessTree::spawn(&mut command, watcher.scratch())
                .map_err(|error| self.cannot_run(&error))?;
            // It holds the writing end, and so would keep the pipe open.
            drop(command);
            let (sender, receiver) = mpsc::sync_channel(64);
            let child = &mut tree.child;
            let mut stdin = child.stdin.take().expect("it is piped");
            // A child that stops reading says why in its exit status.
            scope.spawn(move || stdin.write_all(self.input).ok());
            let output_sender = sender.clone();
            scope.spawn(move || forward(stdout, Chunk::Output, &output_sender));
            match child.stderr.take() {
                Some(stderr) => {
                    drop(scope.spawn(move || forward(stderr, Chunk::Messages, &sender)))
                }
                None => drop(sender),
            }
            self.supervise(&mut tree, &receiver, &mut printed, watcher)
        });

        match &ended {
            Ok(status) => tracing::info!("{status}"),
            Err(failure) => tracing::info!(reason = failure.message, "stopped"),
        }
        let ended = match ended {
            Err(failure) if !failure.is_of_a_pass() => return Err(failure),
            ended => ended,
        };
        watcher.poll(&mut printed.messages, true)?;
        match ended {
            Ok(status) => Ok((status, printed)),
            Err(failure) => Err(failure.quoting(&into_text(printed.messages))),
        }
    }

    fn supervise(
        &self,
        tree: &mut ProcessTree,
        chunks: &Receiver<Chunk>,
        printed: &mut Printed,
        watcher: &mut dyn Watcher,
    ) -> Result<ExitStatus, Failure> {
        let size = self.input.len() as u64;
        let time = self.limits.time.unwrap_or(Duration::from_secs(20 + 5 * size / MEBIBYTE));
        let memory = self.limits.memory.unwrap_or(4096 * MEBIBYTE + 40 * size);
        let output = self.limits.output.unwrap_or(256 * MEBIBYTE + 20 * size);
        let name = if self.surroundings.is_some() { "the compiler" } else { "opt" };

        let mut step_started = Instant::now();
        let (mut polled, mut measured) = (step_started, step_started);
        let mut pause = Duration::from_micros(50);
        loop {
            match chunks.recv_timeout(TICK) {
                Ok(Chunk::Output(bytes)) => printed.output.extend(bytes),
                Ok(Chunk::Messages(bytes)) => printed.messages.extend(bytes),
                Err(reason) => {
                    let status = tree.child.try_wait().map_err(|error| self.cannot_run(&error))?;
                    match (status, reason) {
                        (Some(status), RecvTimeoutError::Disconnected) => return Ok(status),
                        // Something that the child started may hold the pipes open.
                        (Some(_), RecvTimeoutError::Timeout) => tree.kill(),
                        (None, RecvTimeoutError::Disconnected) => {
                            std::thread::sleep(pause);
                            pause = TICK.min(pause + pause / 4);
                        }
                        (None, RecvTimeoutError::Timeout) => {}
                    }
                }
            }
            if self.cancel.load(Ordering::Relaxed) {
                return Err(Failure::cancelled());
            }
            if polled.elapsed() >= TICK {
                if watcher.poll(&mut printed.messages, false)? {
                    step_started = Instant::now();
                }
                polled = Instant::now();
            }
            if (printed.output.len() + printed.messages.len()) as u64 > output {
                let message =
                    format!("{name} was stopped after printing {} MiB", output / MEBIBYTE);
                return Err(Failure::new(FailureKind::TooMuchOutput, message));
            }
            if step_started.elapsed() > time {
                let message = format!("{name} timed out after {} s", time.as_secs_f32());
                return Err(Failure::new(FailureKind::TimedOut, message));
            }
            if measured.elapsed() >= MEMORY_TICK {
                if tree.memory() > memory {
                    let limit = memory / MEBIBYTE;
                    let message =
                        format!("{name} was stopped for using over {limit} MiB of memory");
                    return Err(Failure::new(FailureKind::OutOfMemory, message));
                }
                measured = Instant::now();
            }
        }
    }

    fn cannot_run(&self, error: &io::Error) -> Failure {
        let message = format!("cannot run {}: {error}", self.program.display());
        Failure::new(FailureKind::NotFound, message)
    }
}

fn forward(mut pipe: impl Read, wrap: fn(Vec<u8>) -> Chunk, sender: &SyncSender<Chunk>) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(length) => {
                if sender.send(wrap(buffer[..length].to_vec())).is_err() {
                    return;
                }
                // LLVM writes to standard error a word at a time, and waking for each one would
                // cost more than the printing.
                if length < 64 {
                    std::thread::sleep(Duration::from_micros(200));
                }
            }
        }
    }
}

pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
