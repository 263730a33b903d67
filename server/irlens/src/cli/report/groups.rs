//! Findings grouped by code, pass and cause, so that thousands read as a short list.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use irlens_ir::{Code, Severity};
use serde::Serialize;

use super::data::Reported;

#[derive(Serialize)]
pub(super) struct Group<'a> {
    pub code: &'static str,
    pub severity: &'static str,
    pub pass: Option<&'a str>,
    pub cause: String,
    pub count: usize,
    /// In how many functions it was found.
    pub functions: usize,
    pub first: &'a Reported,
    #[serde(skip)]
    pub members: Vec<&'a Reported>,
}

/// The most severe first, those about lines after their like, and among equals the most frequent.
pub(super) fn ranked(findings: &[Reported]) -> Vec<Group<'_>> {
    let mut members: HashMap<_, Vec<&Reported>> = HashMap::new();
    for entry in findings {
        members.entry((entry.found.code, &entry.found.pass, &entry.cause)).or_default().push(entry);
    }
    let mut groups: Vec<Group<'_>> = members.into_values().map(group).collect();
    groups.sort_by_cached_key(|it| {
        (
            it.first.severity,
            it.first.is_of_lines,
            Reverse(it.count),
            it.pass,
            it.code,
            it.cause.clone(),
        )
    });
    groups
}

fn group(members: Vec<&Reported>) -> Group<'_> {
    let first = members[0];
    Group {
        code: first.found.code,
        severity: first.found.severity,
        pass: first.found.pass.as_deref(),
        cause: first.cause.to_string(),
        count: members.len(),
        functions: functions_of(members.iter().copied()),
        first,
        members,
    }
}

fn functions_of<'a>(entries: impl Iterator<Item = &'a Reported>) -> usize {
    let functions = entries.filter_map(|it| Some((&it.found.file, it.found.function.as_ref()?)));
    functions.collect::<HashSet<_>>().len()
}

/// How many findings of each weight. One of an earlier field outweighs any number of a later one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Harm {
    pub errors: usize,
    pub miscompiles: usize,
    pub warnings: usize,
    pub wrong_lines: usize,
    pub losses: usize,
    pub others: usize,
}

impl Harm {
    fn with(mut self, group: &Group<'_>) -> Harm {
        *match (group.first.severity, Code::from_text(group.code)) {
            (Severity::Error, _) => &mut self.errors,
            (_, Some(Code::BehaviourDiffers)) => &mut self.miscompiles,
            (_, Some(Code::DbgLineWrong)) => &mut self.wrong_lines,
            (Severity::Warning, _) => &mut self.warnings,
            (_, Some(Code::DbgLost)) => &mut self.losses,
            _ => &mut self.others,
        } += group.count;
        self
    }
}

/// The groups of one pass.
pub(super) struct Culprit<'a> {
    pub pass: Option<&'a str>,
    pub harm: Harm,
    pub functions: usize,
    pub groups: Vec<Group<'a>>,
}

/// The most harmful pass first, and within each the most harmful group.
pub(super) fn by_pass(findings: &[Reported]) -> Vec<Culprit<'_>> {
    let mut passes: HashMap<Option<&str>, Vec<Group<'_>>> = HashMap::new();
    for group in ranked(findings) {
        passes.entry(group.pass).or_default().push(group);
    }
    let mut culprits = Vec::new();
    for (pass, mut groups) in passes {
        groups.sort_by_key(|group| Reverse(Harm::default().with(group)));
        let harm = groups.iter().fold(Harm::default(), Harm::with);
        let functions = functions_of(groups.iter().flat_map(|it| it.members.iter().copied()));
        culprits.push(Culprit { pass, harm, functions, groups });
    }
    culprits.sort_by_key(|it| (Reverse(it.harm), it.pass));
    culprits
}
