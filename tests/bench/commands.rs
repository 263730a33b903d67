//! The command line.

use std::process::{Command, Stdio};

use crate::measure::{IRLENS, RUNS, command, cost_rows, time_row, timed};
use crate::subject::Subject;

/// Each built-in pass, with what comes nearest to it in LLVM.
const COUNTERPARTS: [(&str, &str); 11] = [
    ("mem2reg", "-passes=mem2reg"),
    ("instcombine-sink", "-passes=instcombine<no-verify-fixpoint>"),
    ("instcombine-casts", "-passes=instcombine<no-verify-fixpoint>"),
    ("loop-rotate", "-passes=loop-rotate"),
    ("loop-reduce", "-passes=loop-reduce"),
    ("loop-simplify", "-passes=loop-simplify"),
    ("lcssa", "-passes=lcssa"),
    ("dce", "-passes=dce"),
    ("redundant-dbg-inst-elim", "-passes=redundant-dbg-inst-elim"),
    ("debugify", "-passes=debugify"),
    ("strip-debug", "-strip-debug"),
];

pub fn check(subject: &Subject) {
    cost_rows(
        &subject.name,
        "`check`",
        command(IRLENS, &["check", &subject.path], RUNS),
        subject.verify(),
    );
}

pub fn apply(subject: &Subject) {
    for (pass, counterpart) in COUNTERPARTS {
        let ours = command(IRLENS, &["apply", &subject.path, "-p", pass], 3);
        let theirs = command("opt-22", &["-S", counterpart, &subject.path], 3);
        time_row(&subject.name, &format!("`apply -p {pass}`"), ours.time, theirs.time);
    }
}

pub fn blame(subject: &Subject) {
    let ours =
        command(IRLENS, &["blame", &subject.path, "-p", "default<O2>", "--opt", "opt-22"], 1);
    cost_rows(
        &subject.name,
        "`blame` under -O2",
        ours,
        command("opt-22", &["-O2", "-disable-output", &subject.path], 1),
    );
}

pub fn corpus() {
    let files: Vec<String> =
        irlens_harness::corpus().iter().map(|row| row.0.display().to_string()).collect();
    let assemble = |file: &String| {
        let status = Command::new("llvm-as-22")
            .args(["--disable-output", file])
            .stderr(Stdio::null())
            .status();
        status.expect("LLVM 22 is installed");
    };
    let (theirs, ()) = timed(|| files.iter().for_each(assemble));
    let arguments: Vec<&str> =
        std::iter::once("check").chain(files.iter().map(String::as_str)).collect();
    time_row(
        "corpus",
        &format!("`check` of {} files", files.len()),
        command(IRLENS, &arguments, RUNS).time,
        theirs,
    );
}
