//! What must hold of any module once it has been given made-up words.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use irlens_harness::{Value, irlens};

use crate::made_up::{Kind, Sprinkled, sprinkled};

const PIPELINE: &str = "mem2reg,instcombine-casts,instcombine-sink,loop-rotate,loop-reduce,dce";

fn report(arguments: &[&str], text: &str) -> Value {
    irlens!().run(&[arguments, &["--format", "json"]].concat(), text).json()
}

pub fn errors(text: &str) -> Vec<String> {
    let report = report(&["check", "-", "--all"], text);
    let all = report["findings"].as_array().unwrap().iter();
    let errors = all.filter(|found| found["severity"] == "error");
    errors.map(|found| found["message"].as_str().unwrap().to_owned()).collect()
}

pub fn applied(pipeline: &str, text: &str) -> String {
    irlens!().run(&["apply", "-", "-p", pipeline], text).success()
}

/// Whether the audit finds the wrong value that the record of the `nth` local `i32` is given.
pub fn finds_planted(text: &str, nth: usize) -> bool {
    const RECORD: &str = "#dbg_value(i32 %";
    let Some((at, _)) = text.match_indices(RECORD).nth(nth) else { return false };
    let value = at + RECORD.len() - 1..at + text[at..].find(',').unwrap();
    let after = [&text[..value.start], "12345", &text[value.end..]].concat();
    let header = &text[text[..at].rfind("define ").unwrap()..];
    let name = header.split('@').nth(1).unwrap().split('(').next().unwrap().trim_matches('"');
    let before = tempfile::NamedTempFile::new().unwrap();
    fs::write(&before, text).unwrap();
    let report =
        report(&["audit", before.path().to_str().unwrap(), "-", "--function", name], &after);
    let mut all = report["findings"].as_array().unwrap().iter();
    all.any(|found| found["code"] == "dbg-wrong-value" || found["code"] == "dbg-order")
}

/// What the checks of a test got to see.
#[derive(Debug, Default)]
pub struct Seen {
    pub kinds: BTreeSet<Kind>,
    pub changed: usize,
    pub planted: usize,
}

pub fn check_with_words(name: &str, plain: &str, random: &mut Rng, rarity: usize, seen: &mut Seen) {
    let Sprinkled { text, words } = sprinkled(plain, random, rarity);
    let errors = errors(&text);
    assert!(
        errors.iter().all(|error| error.starts_with("unknown ") && error.contains("zqx")),
        "{name}: {errors:?}"
    );
    assert_eq!(errors.len(), words.len(), "{name}: {errors:?}");

    let unchecked = |text: &str| {
        let report = report(&["preview", "-", "-p", PIPELINE], text);
        let all = report["unchecked"].as_array().unwrap().iter();
        all.map(|it| (it["function"].to_string(), it["reason"].clone()))
            .collect::<BTreeMap<String, Value>>()
    };
    let (mut more, had) = (unchecked(&text), unchecked(plain));
    assert_eq!(more.values().find(|reason| reason.to_string().contains("error")), None, "{name}");
    more.retain(|function, _| !had.contains_key(function));
    assert!(more.is_empty(), "{name}: {more:?}");

    let result = applied(PIPELINE, &text);
    for (kind, word) in &words {
        // A copy of an instruction gets a copy of its location, in an atom of its own.
        let lines: Vec<&str> = result.lines().filter(|line| line.contains(word)).collect();
        let are_locations = lines.len() > 1 && lines.iter().all(|it| it.contains("!DILocation("));
        assert!(result.matches(word).count() == 1 || are_locations, "{name}: {word}: {lines:?}");
        seen.kinds.insert(*kind);
    }
    seen.changed += usize::from(result != text);

    for _ in 0..3 {
        let nth = random.usize(..plain.matches("#dbg_value(i32 %").count().max(1));
        if finds_planted(plain, nth) {
            assert!(finds_planted(&text, nth), "{name}: record {nth}");
            seen.planted += 1;
        }
    }
}
