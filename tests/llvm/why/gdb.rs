//! What gdb shows of a program's variables, and whether it is true.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use irlens_harness::{root, run};
use serde_json::{Value, json};

/// How often a breakpoint is looked at. No line of the small programs runs more often.
const HITS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Asked {
    pub in_call: bool,
    pub line: u32,
    pub variable: String,
}

/// All that was seen of a variable on a line, over a whole run.
pub struct Seen {
    pub was_lost: bool,
    pub was_shown: bool,
    /// The values of each field.
    fields: BTreeMap<String, BTreeSet<String>>,
}

pub type Observations = BTreeMap<Asked, Seen>;

/// Stops where `break` does, the first `hits` times.
pub fn observe(program: &Path, file: &str, lines: &[u32], hits: Option<usize>) -> Observations {
    ask(
        program,
        json!({"file": file, "lines": lines, "hits": hits.unwrap_or(HITS), "throughout": false}),
    )
}

/// Stops all along each line of an unoptimised build.
pub fn true_values(program: &Path, file: &str, lines: &[u32]) -> Observations {
    ask(program, json!({"file": file, "lines": lines, "hits": HITS, "throughout": true}))
}

fn ask(program: &Path, job: Value) -> Observations {
    let mut gdb = Command::new("gdb");
    gdb.args([
        "-nx",
        "-batch",
        "-iex",
        "set auto-load off",
        "-iex",
        "set debuginfod enabled off",
        "-x",
    ]);
    gdb.arg(root().join("tests/llvm/why/observe.py")).arg(program).env("JOB", job.to_string());
    let output = run(&mut gdb, "");
    let rows = output.stdout.lines().filter_map(|line| line.strip_prefix("SEEN ")).map(|row| {
        let row: Value = serde_json::from_str(row).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut fields = BTreeMap::<_, BTreeSet<_>>::new();
        for pair in row["values"].as_array().unwrap() {
            fields.entry(text(&pair[0])).or_default().insert(text(&pair[1]));
        }
        let line = row["line"].as_u64().unwrap().try_into().unwrap();
        let asked = Asked { in_call: row["moment"] == "call", line, variable: text(&row["name"]) };
        (asked, Seen { was_lost: row["lost"] == true, was_shown: row["shown"] == true, fields })
    });
    let observations: Observations = rows.collect();
    assert!(
        output.stdout.ends_with("DONE\n") && !output.stderr.contains("Python Exception"),
        "{output:?}"
    );
    observations
}

impl Seen {
    /// A value that was shown, and that the variable never has on this line.
    pub fn untrue_value(&self, truth: &Seen) -> Option<String> {
        self.fields.iter().find_map(|(field, shown)| {
            let real = truth.fields.get(field).filter(|real| !real.contains("unset"))?;
            shown
                .difference(real)
                .next()
                .map(|value| format!("{field} = {value}, not one of {real:?}"))
        })
    }
}
