//! Input past each stated limit, and output that cannot be written, under caps on memory and time.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use irlens_harness::{Output, irlens, run};

const COUNT: &str = include_str!("../../examples/count.ll");
const MEBIBYTE: usize = 1 << 20;

/// The kernel ends a run that takes more than `mebibytes` of memory, or 20 s of CPU.
fn capped(mebibytes: usize, arguments: &[&str]) -> Command {
    let mut command = Command::new("prlimit");
    command.args([format!("--data={}", mebibytes * MEBIBYTE), "--cpu=20".to_owned()]);
    // The cap counts what is reserved, and each thread reserves a stack.
    command.env("RAYON_NUM_THREADS", "2").env("MIMALLOC_ARENA_RESERVE", "32MiB");
    command.arg(irlens!().0).args(arguments);
    command
}

#[track_caller]
fn assert_says(output: &Output, status: i32, words: &str) {
    let printed = format!("{}{}", output.stdout, output.stderr);
    assert!(
        output.status == status && printed.contains(words),
        "{}: {printed:.600}",
        output.status
    );
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    assert_says(&run(&mut capped(256, &["check", file.path().to_str().unwrap()]), ""), 2, "1 GiB");
}

#[test]
fn an_endless_stream_is_refused() {
    assert_says(&run(&mut capped(8192, &["check", "/dev/zero"]), ""), 2, "1 GiB");
}

#[test]
fn a_message_over_the_limit_is_refused_unread() {
    let output = run(&mut capped(256, &["lsp"]), "Content-Length: 99999999999\r\n\r\n{");
    assert_says(&output, 1, "over the limit");
}

#[test]
fn each_kind_of_nesting_is_refused() {
    let deep = |open: &str, core: &str, close: &str| {
        [&open.repeat(1_000_000), core, &close.repeat(1_000_000)].concat()
    };
    let texts = [
        format!("%t = type {}", deep("{", "i8", "}")),
        format!("@g = external global {}", deep("[1 x ", "i8", "]")),
        format!("@g = external global {}", deep("", "i8", "*")),
        format!("@g = external global {}", deep("i8 (", "i8", ")")),
        format!("@g = global ptr {}", deep("bitcast (ptr ", "null", " to ptr)")),
        format!("!0 = {}", deep("!{", "", "}")),
        format!("!0 = {}", deep("!DILocation(scope: ", "!0", ")")),
    ];
    for text in texts {
        assert_says(&run(&mut capped(512, &["check", "-"]), text), 1, "more than 256 levels");
    }
}

#[test]
fn an_integer_of_too_many_digits_is_refused() {
    let text = format!("@g = global i8 {}", "9".repeat(20 * MEBIBYTE));
    assert_says(&run(&mut capped(512, &["check", "-"]), text), 1, "digits");
}

#[test]
fn an_audit_that_runs_out_of_steps_or_memory_says_so() {
    let bodies = [
        (
            "br label %spin\nspin:\n  %n = phi i64 [0, %0], [%m, %spin]\n  %m = add i64 %n, 1\n  br label %spin\nrest:",
            "runs too long",
        ),
        ("%huge = alloca [4000000000 x i64]\n  call void @use(ptr %huge)", "too large"),
    ];
    for (body, words) in bodies {
        let text = format!(
            "declare void @use(ptr)\ndefine i8 @f(i8 %x) {{\n  %slot = alloca i8\n  store i8 %x, ptr %slot\n  {body}\n  %y = load i8, ptr %slot\n  ret i8 %y\n}}"
        );
        assert_says(&run(&mut capped(256, &["preview", "-", "-p", "mem2reg"]), text), 2, words);
    }
}

#[test]
fn an_opt_over_its_memory_or_time_is_stopped() {
    let cases = [("--opt-memory=1", "over 1 MiB of memory"), ("--opt-timeout=1", "timed out")];
    for (limit, words) in cases {
        let arguments =
            ["apply", "-", "-p", "repeat<1000000000>(instnamer)", "--opt=opt-16", limit];
        assert_says(
            &run(&mut capped(1024, &arguments), "define void @f() {\n  ret void\n}"),
            2,
            words,
        );
    }
}

const WRITERS: [&[&str]; 7] = [
    &["check", "tests/examples/dominance.ll"],
    &["check", "tests/examples/dominance.ll", "--format=sarif"],
    &["preview", "tests/examples/count.ll", "-p", "mem2reg"],
    &["apply", "tests/examples/count.ll", "-p", "mem2reg"],
    &["blame", "tests/examples/count.ll", "-p", "mem2reg", "--format=html"],
    &["passes"],
    &["completions", "bash"],
];

fn writing_to(out: impl Into<Stdio>, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = capped(1024, arguments);
    let output = command.current_dir(irlens_harness::root()).stdout(out).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for arguments in WRITERS {
        let (status, messages) = writing_to(std::io::pipe().unwrap().1, arguments);
        assert!(matches!(status, Some(0..=2)), "{arguments:?}: {status:?}");
        assert_eq!(messages, "", "{arguments:?}");
    }
}

#[test]
fn a_full_disk_is_named() {
    for arguments in WRITERS {
        let (status, messages) = writing_to(File::create("/dev/full").unwrap(), arguments);
        assert!(
            status == Some(2) && messages.contains("No space left"),
            "{arguments:?}: {messages}"
        );
    }
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("count.ll");
    fs::write(&path, COUNT).unwrap();
    let name = path.to_str().unwrap();
    let mut command = Command::new("env");
    command.args(["--ignore-signal=XFSZ", "prlimit", "--fsize=500"]).arg(irlens!().0);
    let output = run(command.args(["apply", name, "-p", "mem2reg", "-o", name]), "");
    assert_says(&output, 2, "cannot write");
    assert_eq!(fs::read_to_string(&path).unwrap(), COUNT);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
