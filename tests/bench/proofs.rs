//! `irlens audit` of each `instcombine` and `mutants` pair in the folder that `IRLENS_PAIRS` names.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::measure::{IRLENS, time_row, timed};

pub fn run() {
    let folder = std::env::var_os("IRLENS_PAIRS").expect("IRLENS_PAIRS names the folder of pairs");
    let text =
        std::fs::read_to_string(PathBuf::from(folder).join("pairs.jsonl")).expect("it has pairs");
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let time = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&scratch).stdout(Stdio::null()).stderr(Stdio::null());
        timed(|| command.status().expect("the program starts")).0
    };
    let (mut ours, mut theirs) = (Duration::ZERO, Duration::ZERO);
    let pairs = text.lines().map(|line| line.parse::<Value>().expect("a pair is JSON"));
    for pair in pairs.filter(|pair| pair["set"] != "alive2") {
        for side in ["before", "after"] {
            let text = pair[side].as_str().expect("a pair has both sides");
            std::fs::write(scratch.path().join(side), text).expect("the folder can be written");
        }
        ours += time(IRLENS, &["audit", "before", "after"]);
        theirs += time("opt-22", &["-passes=verify", "-disable-output", "before"]);
    }
    time_row("pairs", "audit, with proofs", ours, theirs);
}
