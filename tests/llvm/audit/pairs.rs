//! Pairs of modules that Alive2 has judged: `pairs.jsonl` in the folder that `IRLENS_PAIRS` names.

use std::path::PathBuf;

use irlens_driver::{CompareOptions, Comparison, Proving, Verdict, compare};
use irlens_ir::{Code, Module};
use rayon::prelude::*;
use serde_json::Value;

struct Judged {
    name: String,
    is_wrong: bool,
    warns: bool,
    is_checked: bool,
    is_proved: bool,
}

fn judge(line: &str) -> Judged {
    let pair: Value = serde_json::from_str(line).unwrap();
    let text = |key: &str| pair[key].as_str().unwrap().to_owned();
    let [before, after] = ["before", "after"].map(|key| Module::parse(text(key)));
    let options = CompareOptions { proving: Proving::Quick, ..CompareOptions::default() };
    let one =
        |definition| compare(&before, &after, before.lower(definition)?.name(), &options).ok();
    let all: Vec<Comparison> = before.functions().filter_map(one).collect();
    let mut findings = all.iter().flat_map(|it| &it.findings);
    Judged {
        name: format!("{} {}", text("set"), text("name")),
        is_proved: !all.is_empty() && all.iter().all(|it| it.judgement.verdict == Verdict::Proved),
        is_wrong: text("verdict") == "wrong",
        warns: findings.any(|found| found.code == Code::BehaviourDiffers),
        is_checked: !all.is_empty() && all.iter().all(|it| it.judgement.verdict.is_checked()),
    }
}

#[test]
fn wrong_pairs_are_found_and_right_ones_pass() {
    let folder = std::env::var_os("IRLENS_PAIRS").expect("IRLENS_PAIRS names the folder of pairs");
    let text = std::fs::read_to_string(PathBuf::from(folder).join("pairs.jsonl")).unwrap();
    let judged: Vec<Judged> = text.par_lines().map(judge).collect();
    let (wrong, right): (Vec<&Judged>, Vec<&Judged>) = judged.iter().partition(|it| it.is_wrong);
    let is_within = |what: &str, pairs: &[&Judged], test: fn(&Judged) -> bool, percent: f64| {
        let names: Vec<&str> = pairs.iter().filter(|it| test(it)).map(|it| &*it.name).collect();
        println!("{what}: {} of {}, of at most {percent}%: {names:?}", names.len(), pairs.len());
        !pairs.is_empty() && 100.0 * names.len() as f64 <= percent * pairs.len() as f64
    };
    let of_set = |set: &str, is_wrong: bool| -> Vec<&Judged> {
        judged
            .iter()
            .filter(|it| it.is_wrong == is_wrong && it.name.split(' ').next() == Some(set))
            .collect()
    };
    let bounds = [
        is_within("wrong, and proved", &wrong, |it| it.is_proved, 0.0),
        is_within(
            "instcombine, and not proved",
            &of_set("instcombine", false),
            |it| !it.is_proved,
            15.0,
        ),
        is_within("wrong mutants, with no warning", &of_set("mutants", true), |it| !it.warns, 2.0),
        is_within("wrong, with no warning", &wrong, |it| !it.warns, 10.0),
        is_within("wrong, and called checked", &wrong, |it| !it.warns && it.is_checked, 3.0),
        is_within("right, with a warning", &right, |it| it.warns, 0.5),
        is_within("right, and not checked", &right, |it| !it.warns && !it.is_checked, 6.0),
    ];
    assert_eq!(bounds, [true; 7]);
}
