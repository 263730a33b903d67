//! Reducing a plugin's crash on SQLite, beside `llvm-reduce`.

#[path = "../llvm/opt/plugin_build.rs"]
mod plugin_build;

use irlens_harness::{input, tool};

use self::plugin_build::PLUGIN;
use crate::measure::{IRLENS, command, time_row, timed};

/// `llvm-reduce` is stopped after so many times irlens's time.
const MOST: u32 = 10;

pub fn run() {
    let module = input("sqlite.O2-unoptimised").display().to_string();
    let arguments = ["reduce", &module, "-p", "default<O2>", "--opt=opt-22", "--plugin", &PLUGIN];
    let ours = command(IRLENS, &arguments, 1).time;

    let limit = (ours * MOST).as_secs().to_string();
    let script = "opt-22 -load-pass-plugin \"$0\" -O2 -disable-output -disable-symbolication \"$1\" \
                  2>&1 | grep -q 'cannot divide a phi'";
    let [script, plugin] = [script, PLUGIN.as_str()].map(|it| format!("--test-arg={it}"));
    let test = ["--test=/bin/sh", "--test-arg=-c", &script, &plugin];
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let result = scratch.path().join("reduced.ll").display().to_string();
    let arguments =
        [&[limit.as_str(), "llvm-reduce-22", &module, "-o", &result], &test[..]].concat();
    let (theirs, output) = timed(|| tool("timeout", &arguments, ""));
    assert!(matches!(output.status, 0 | 124), "{}", output.stderr);
    let work = if output.status == 0 { "`reduce`" } else { "`reduce`; LLVM's was stopped" };
    time_row("sqlite.O2-unoptimised", work, ours, theirs);
}
