//! Finding `opt` and surviving it, with scripts in its place. tests/llvm/opt has the real one.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use irlens_harness::{Client, Output, irlens, json, run};
use tempfile::TempDir;

const URI: &str = "file:///a.ll";
const MODULE: &str = "define i32 @f() {\n  %x = add i32 1, 2\n  ret i32 %x\n}\n";

/// A folder that is all of `PATH`, and one that is `TMPDIR`.
struct Machine {
    programs: TempDir,
    temporary: TempDir,
}

impl Machine {
    fn new() -> Machine {
        Machine { programs: TempDir::new().unwrap(), temporary: TempDir::new().unwrap() }
    }

    /// Installs an `opt` that runs `body` when it is given a pipeline, and else echoes its input.
    fn install(&self, name: &str, version: &str, body: &str) -> PathBuf {
        let path = self.programs.path().join(name);
        let script = format!(
            "#!/bin/sh\nPATH=/bin:/usr/bin\ncase \"$*\" in\n\
             --version) echo 'LLVM version {version}' ;;\n\
             *-print-passes*) printf 'Function passes:\\n  gvn\\n' ;;\n\
             *bisect*) ;;\n*-passes=*) {body} ;;\n*) echo '; ModuleID = x'; cat ;;\nesac\n"
        );
        // Written by a child: a file that this process holds open when another test forks cannot be run.
        run(Command::new("/bin/sh").args(["-c", "cat > \"$0\""]).arg(&path), script).success();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// An `opt` that never ends, and leaves the id of its own child in the returned file.
    fn install_sleeper(&self) -> PathBuf {
        let file = self.programs.path().join("sleeper");
        let body = format!("sleep 600 & echo $! > {0}.new; mv {0}.new {0}; wait", file.display());
        self.install("opt", "22.1.0", &body);
        file
    }

    fn command(&self) -> Command {
        let mut command = Command::new(irlens!().0);
        command.env("PATH", self.programs.path()).env("TMPDIR", self.temporary.path());
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        run(self.command().args(arguments), MODULE)
    }

    #[track_caller]
    fn failure(&self, options: &[&str]) -> String {
        let output = self.run(&[&["preview", "-", "-p", "gvn"], options].concat());
        assert_eq!(output.status, 2, "{output:?}");
        output.stderr
    }

    fn server(&self, text: &str) -> Client {
        let mut client = Client::start(self.command(), json!({"capabilities": {}}));
        client.open(URI, text);
        client
    }
}

#[track_caller]
fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the process whose id is in `file` runs. An orphan may stay a zombie in a container.
fn is_running(file: &Path) -> bool {
    let id = fs::read_to_string(file).unwrap();
    match fs::read_to_string(format!("/proc/{}/stat", id.trim())) {
        Ok(status) => !status.contains(") Z "),
        Err(_) => {
            run(Command::new("/bin/sh").args(["-c", &format!("kill -0 {id}")]), "").status == 0
        }
    }
}

fn gvn() -> irlens_harness::Value {
    json!({"textDocument": {"uri": URI}, "function": "f", "pipeline": "gvn"})
}

#[test]
fn without_llvm_the_built_in_passes_work_and_others_say_why_not() {
    let machine = Machine::new();
    assert!(machine.failure(&[]).contains("no `opt` or `opt-N` is on PATH"));
    assert!(machine.failure(&["--opt", "opt-99"]).contains("opt-99 is not on PATH"));
    assert!(machine.run(&["passes"]).success().contains("No LLVM: no `opt`"));
    assert!(machine.run(&["apply", "-", "-p", "dce"]).success().contains("define"));
    let bitcode = run(machine.command().args(["check", "-"]), b"BC\xC0\xDE");
    assert!(bitcode.stderr.contains("it is LLVM bitcode, but no `opt`"), "{bitcode:?}");
}

#[test]
fn the_newest_opt_is_chosen() {
    let machine = Machine::new();
    let chosen = || machine.run(&["passes", "--format", "json"]).json()["opt"]["version"].take();
    for (name, version) in [("opt-9", "9.0.1"), ("opt-19", "19.1.7"), ("opt", "14.0.6")] {
        machine.install(name, version, ":");
    }
    assert_eq!(chosen(), "19.1.7");
    machine.install("opt", "23.0.0git", ":");
    assert_eq!(chosen(), "23.0.0git");
    assert!(machine.failure(&["--opt", "opt-9"]).contains("needs LLVM 13 or later"));
}

#[test]
fn a_crash_gives_the_pass_its_words_and_a_command() {
    let machine = Machine::new();
    let path = machine.install("opt", "22.1.0", "echo 'Assertion `x` failed' >&2; kill -KILL $$");
    let message = machine.failure(&[]);
    assert!(message.contains("in the pass `gvn`, LLVM 22.1.0 crashed"), "{message}");
    assert!(message.contains("  | Assertion `x` failed"), "{message}");
    assert!(message.contains(&format!("to reproduce: {} -passes=gvn -S -", path.display())));
}

#[test]
fn endless_output_and_no_output_are_failures() {
    let machine = Machine::new();
    machine.install("opt", "22.1.0", "cat /dev/zero");
    assert!(machine.failure(&[]).contains("stopped after printing 256 MiB"));
    machine.install("opt", "22.1.0", "echo hello");
    assert!(machine.failure(&[]).contains("opt printed no module\n  | hello"));
}

#[test]
fn a_hang_is_ended_with_all_that_it_started() {
    let machine = Machine::new();
    let sleeper = machine.install_sleeper();
    assert!(machine.failure(&["--opt-timeout", "2"]).contains("timed out after 2 s"));
    eventually("the child ended", || !sleeper.exists() || !is_running(&sleeper));
}

#[test]
fn children_and_files_go_with_a_cancelled_request_and_with_a_killed_server() {
    for is_killed in [false, true] {
        let machine = Machine::new();
        let sleeper = machine.install_sleeper();
        let files = || machine.temporary.path().read_dir().unwrap().count();
        let mut client = machine.server(MODULE);
        let id = client.begin("irlens/blame", gvn());
        eventually("opt started", || sleeper.exists());
        assert!(is_running(&sleeper) && files() == 1);
        if is_killed {
            drop(client);
            eventually("all was cleared up", || !is_running(&sleeper) && files() == 0);
        } else {
            client.notify("$/cancelRequest", json!({"id": id}));
            assert_eq!(client.reply(id).unwrap_err()["code"], -32800);
            eventually("all was cleared up", || !is_running(&sleeper) && files() == 0);
            assert_eq!(client.shut_down(), Some(0));
        }
    }
}

#[test]
fn a_rebuilt_opt_refreshes_previews() {
    let machine = Machine::new();
    let folding = |value: &str| format!("echo '; ModuleID = x'; sed '/add/d; s/%x/{value}/'");
    machine.install("opt", "22.1.0", &folding("3"));
    let mut client = machine.server(MODULE);
    assert_eq!(
        client.request("irlens/preview", gvn())["after"],
        "define i32 @f() {\n  ret i32 3\n}"
    );
    machine.install("opt", "22.1.10", &folding("4"));
    client.wait_for("irlens/refresh", |_| true);
    let preview = client.request("irlens/preview", gvn());
    assert_eq!(preview["after"], "define i32 @f() {\n  ret i32 4\n}");
    assert_eq!(preview["engineName"], "LLVM 22.1.10");
}

#[test]
fn a_run_line_passes_on_only_its_pipeline_and_harmless_options() {
    let machine = Machine::new();
    let log = machine.programs.path().join("log");
    let body = format!("echo \"$*\" >> {}; echo '; ModuleID = x'; cat", log.display());
    machine.install("opt", "22.1.0", &body);
    let run_line =
        "; RUN: opt -load-pass-plugin=p.so -gvn -enable-pre=0 -o out %s; touch $TMPDIR/x";
    let mut client = machine.server(&format!("{run_line}\n{MODULE}"));
    let actions = client.actions(URI, "RUN");
    let title = "Preview gvn with opt -enable-pre=0 (without -load-pass-plugin -o)";
    assert_eq!(actions[0]["title"], title);
    let mut params = actions[0]["command"]["arguments"][0].clone();
    assert_eq!(client.request("irlens/preview", params.clone())["function"], "f");
    let log = fs::read_to_string(log).unwrap();
    assert!(log.lines().all(|line| line == "-enable-pre=0 -passes=gvn -S"), "{log}");
    assert_eq!(machine.temporary.path().read_dir().unwrap().count(), 0);

    params["options"] = json!(["-load-pass-plugin=p.so"]);
    let refusal = client.try_request("irlens/preview", params).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("only be given in `optArguments`"));
}

#[test]
fn blame_works_with_the_built_in_engine() {
    let text = "define i32 @f(i32 %a) {\n  %s = alloca i32\n  store i32 %a, ptr %s\n  \
                %v = load i32, ptr %s\n  %dead = add i32 %v, 1\n  ret i32 %v\n}\n";
    let mut client = Machine::new().server(text);
    let mut params = gvn();
    params["pipeline"] = json!("mem2reg,lcssa,dce");
    let blame = client.request("irlens/blame", params);
    let steps = blame["steps"].as_array().unwrap();
    assert_eq!(Vec::from_iter(steps.iter().map(|step| &step["pass"])), ["mem2reg", "dce"]);
    assert_eq!(steps[0]["after"], steps[1]["before"]);
    assert_eq!(steps[1]["after"], "define i32 @f(i32 %a) {\n  ret i32 %a\n}");
}

#[test]
fn the_log_has_each_child_and_stage_and_is_off_by_default() {
    let machine = Machine::new();
    let opt = machine.install("opt", "22.1.0", "echo '; ModuleID = x'; cat");
    let preview = |log: &str| {
        let arguments = ["preview", "-", "-p", "gvn", "--function", "f"];
        run(machine.command().env("IRLENS_LOG", log).args(arguments), MODULE)
    };
    let (logged, quiet) = (preview("1"), preview("0"));
    assert_eq!((logged.status, &logged.stdout), (0, &quiet.stdout));
    assert!(!quiet.stderr.contains("INFO"), "{}", quiet.stderr);
    let child = format!("{} -passes=gvn -S}}: exit status: 0", opt.display());
    for part in [&child, "version=22.1.0", "slice{", "splice: close", "parse{", "diff: close"] {
        assert!(logged.stderr.contains(part), "no `{part}` in:\n{}", logged.stderr);
    }
}

const NEW_WORD: &str = "define i32 @f() {\n  %x = add zqflag i32 1, 2\n  ret i32 %x\n}\n";

#[test]
fn a_word_that_opt_reads_is_no_error_on_the_command_line() {
    let machine = Machine::new();
    let status = |arguments: &[&str]| run(machine.command().args(arguments), NEW_WORD).status;
    let opt = machine.install("opt", "22.1.0", "echo '; ModuleID = x'; cat");
    let opt = opt.to_str().unwrap();
    assert_eq!(status(&["check", "-"]), 1);
    assert_eq!(status(&["check", "-", "--opt", opt]), 0);
    let before = machine.temporary.path().join("before.ll");
    fs::write(&before, MODULE).unwrap();
    let audit = ["audit", before.to_str().unwrap(), "-", "--opt", opt];
    assert_eq!((status(&audit[..3]), status(&audit)), (1, 0));

    let script = fs::read_to_string(opt).unwrap().replace("echo '; ModuleID = x'; cat", REJECT);
    run(Command::new("/bin/sh").args(["-c", "cat > \"$0\"", opt]), script).success();
    assert_eq!(status(&["check", "-", "--opt", opt]), 1);
}

const REJECT: &str = "echo 'opt: <stdin>:2:12: error: expected type' >&2; exit 1";

#[test]
fn a_word_that_opt_reads_is_no_error_in_the_editor() {
    let machine = Machine::new();
    let opt = machine.install("opt", "22.1.0", "echo '; ModuleID = x'; cat");
    let mut client = machine.server(NEW_WORD);
    assert_eq!(client.diagnostics(URI).len(), 1);
    let choose = |client: &mut Client, opt: &str, errors: usize| {
        let settings = json!({"settings": {"irlens": {"opt": opt}}});
        client.notify("workspace/didChangeConfiguration", settings);
        client.wait_for("textDocument/publishDiagnostics", |sent| {
            sent["diagnostics"].as_array().unwrap().len() == errors
        });
    };
    choose(&mut client, opt.to_str().unwrap(), 0);

    client.replace(URI, "1, 2", "1, 3\n  %y = add zqother i32 1, 2");
    let found = client.diagnostics(URI);
    assert!(matches!(&found[..], [one] if one["message"] == "unknown word `zqother`"), "{found:?}");
    choose(&mut client, "", 2);
}

#[test]
fn a_newer_opt_applies_only_what_the_chosen_release_reads() {
    let machine = Machine::new();
    machine.install(
        "opt",
        "23.1.0",
        "echo '; ModuleID = x'; sed 's/add i32 1, 2/bitcast b32 3 to i32/'",
    );
    let apply = |release: u32| {
        let mut client = machine.server(MODULE);
        let settings = json!({"irlens": {"llvmVersion": release}});
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        let command = json!({"command": "irlens.apply", "arguments": [gvn()]});
        let reply = client.try_request("workspace/executeCommand", command);
        (format!("{reply:?}"), client.text(URI).text.clone())
    };
    assert!(apply(23).1.contains("bitcast b32"));
    let (reply, text) = apply(22);
    assert!(reply.contains("`b32` needs LLVM 23, not 22"), "{reply}");
    assert_eq!(text, MODULE);
}
