//! Running a program to its end.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::Client;

/// The binary under test.
#[derive(Clone, Debug)]
pub struct Irlens(pub PathBuf);

#[derive(Debug)]
pub struct Output {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Irlens {
    /// Runs in the top of the checkout, with `stdin` as standard input.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Output {
        run(Command::new(&self.0).current_dir(crate::root()).args(arguments), stdin)
    }

    /// A server that is initialised for a client with only the capabilities that most editors have.
    pub fn server(&self) -> Client {
        Client::start(Command::new(&self.0), json!({"capabilities": {}}))
    }

    /// A server that is initialised with `params` besides.
    pub fn server_with(&self, params: Value) -> Client {
        Client::start(Command::new(&self.0), params)
    }

    /// A server that is initialised with `params` and nothing else.
    pub fn server_with_only(&self, params: Value) -> Client {
        Client::start_with_only(Command::new(&self.0), params)
    }
}

/// Runs another program, such as `opt-22`.
pub fn tool(program: &str, arguments: &[impl AsRef<OsStr>], stdin: impl AsRef<[u8]>) -> Output {
    run(Command::new(program).args(arguments), stdin)
}

/// What LLVM 23 prints of a module that it has read and verified. See `tests/llvm/llvm23/install`.
pub fn llvm_23(text: impl AsRef<[u8]>) -> Output {
    run(&mut Command::new(crate::root().join("tests/tools/llvm-23/bin/oracle")), text)
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Output {
    let started =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (mut pipe, bytes) = (child.stdin.take().expect("it is piped"), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // The program may well stop before it has read everything.
        scope.spawn(move || pipe.write_all(bytes).ok());
        child.wait_with_output().expect("the program can be waited for")
    });
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Output {
        status: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Output {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// Standard output, of a run that must have exited with 0.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}{:.4000}", self.stderr, self.stdout);
        self.stdout
    }
}
