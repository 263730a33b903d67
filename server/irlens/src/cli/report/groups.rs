//! Findings grouped by code, pass and cause, so that thousands read as a short list.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Entry;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key(&'static str, Option<String>, String);

impl Key {
    pub fn of(entry: &Entry) -> Key {
        Key(entry.found.code, entry.found.pass.clone(), entry.cause.clone())
    }
}

#[derive(Serialize)]
pub(super) struct Group<'a> {
    pub code: &'static str,
    pub severity: &'static str,
    pub pass: Option<&'a str>,
    pub cause: &'a str,
    pub count: usize,
    /// In how many functions it was found.
    pub functions: usize,
    pub first: &'a Entry,
    #[serde(skip)]
    pub members: Vec<&'a Entry>,
}

/// The most severe first, and among those the most frequent.
pub(super) fn ranked(findings: &[Entry]) -> Vec<Group<'_>> {
    let mut members: HashMap<_, Vec<&Entry>> = HashMap::new();
    for entry in findings {
        members.entry((entry.found.code, &entry.found.pass, &entry.cause)).or_default().push(entry);
    }
    let mut groups: Vec<Group<'_>> = members.into_values().map(group).collect();
    groups.sort_by_key(|it| (it.first.severity, Reverse(it.count), it.pass, it.code, it.cause));
    groups
}

fn group(members: Vec<&Entry>) -> Group<'_> {
    let first = members[0];
    let functions =
        members.iter().filter_map(|it| Some((&it.found.file, it.found.function.as_ref()?)));
    Group {
        code: first.found.code,
        severity: first.found.severity,
        pass: first.found.pass.as_deref(),
        cause: &first.cause,
        count: members.len(),
        functions: functions.collect::<HashSet<_>>().len(),
        first,
        members,
    }
}
