//! The names that the checks being replaced gave to values.
//!
//! One new instruction renumbers every value after it. Lines that are otherwise the same keep their
//! variables, so that a reviewer sees only what changed.

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pattern::{Pattern, Value};

/// `old` is the text of the directives that matched the same function.
pub fn old_names<'a>(
    old: &[&str],
    new: &[Pattern<'a>],
    wanted: impl Fn(Value) -> bool,
) -> FxHashMap<Value<'a>, String> {
    let mut names = FxHashMap::default();
    if old.is_empty() {
        return names;
    }
    let old: Vec<_> = old.iter().map(|line| split(line)).collect();
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(|(shape, _)| shape.clone()));
    input.update_after(
        new.iter().map(|line| shape(line.values.iter().map(|(text, _)| *text), line.tail)),
    );
    let diff = Diff::compute(Algorithm::Myers, &input);
    let old = (0..).zip(&old).filter(|&(at, _)| !diff.is_removed(at));
    let new = (0..).zip(new).filter(|&(at, _)| !diff.is_added(at));
    let mut taken = FxHashSet::default();
    for ((_, (_, variables)), (_, line)) in old.zip(new) {
        for (&variable, &(_, value)) in variables.iter().zip(&line.values) {
            if wanted(value) && !names.contains_key(&value) && taken.insert(variable) {
                names.insert(value, variable.to_owned());
            }
        }
    }
    names
}

/// The shape of a directive, and its variables.
fn split(mut line: &str) -> (String, Vec<&str>) {
    let (mut texts, mut variables) = (Vec::new(), Vec::new());
    while let Some((text, rest)) = line.split_once("[[")
        && let Some((variable, rest)) = rest.split_once("]]")
    {
        let name = variable.split(':').next().unwrap_or_default();
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            break;
        }
        texts.push(text);
        variables.push(name);
        line = rest;
    }
    (shape(texts.into_iter(), line), variables)
}

/// A line with its values left out. The colon of a label may be inside its variable.
fn shape<'a>(texts: impl Iterator<Item = &'a str>, tail: &'a str) -> String {
    texts
        .chain([tail.trim_end_matches(':')])
        .collect::<Vec<_>>()
        .join("\n")
        .trim_matches(' ')
        .to_owned()
}
