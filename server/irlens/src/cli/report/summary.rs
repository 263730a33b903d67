//! The head of blame's text: which passes did harm, and to which variables.

use std::collections::HashMap;

use irlens_driver::source_name;
use irlens_ir::{Code, Name, Severity};

use super::data::{Report, Reported, counted};
use super::groups::{self, Harm};

/// So many passes, and so many variables, have a line.
pub(super) const ROWS: usize = 10;
/// A longer name of a function loses its middle.
const NAME_WIDTH: usize = 48;

/// A line for each pass, the most harmful first.
pub(super) fn passes(report: &Report) -> Vec<String> {
    let culprits = groups::by_pass(&report.findings);
    let name = |pass: Option<&str>| pass.unwrap_or("(unknown)").to_owned();
    let width = culprits.iter().take(ROWS).map(|it| name(it.pass).len()).max().unwrap_or(0);
    culprits.iter().map(|it| format!("{:width$}  {}", name(it.pass), harm(it.harm))).collect()
}

fn harm(harm: Harm) -> String {
    let kinds = [
        (harm.errors, "error"),
        (harm.miscompiles, "miscompile"),
        (harm.warnings, "warning"),
        (harm.wrong_lines, "wrong line"),
        (harm.losses, "lost value"),
        (harm.others, "minor finding"),
    ];
    let kinds = kinds.into_iter().filter(|kind| kind.0 > 0);
    kinds.map(|(count, what)| counted(count, what)).collect::<Vec<_>>().join(", ")
}

/// What the passes did to one variable of one function.
struct Fate<'a> {
    first: &'a Reported,
    wrong_by: Vec<&'a str>,
    lost_by: Vec<&'a str>,
}

/// A line for each variable: wrong before lost, and the user's own before a library's.
pub(super) fn variables(report: &Report) -> Vec<String> {
    let (mut fates, mut places) = (Vec::new(), HashMap::new());
    for entry in &report.findings {
        let found = &entry.found;
        let is_wrong = entry.severity == Severity::Warning;
        if found.variable.is_none() || !(is_wrong || found.code == Code::DbgLost.text()) {
            continue;
        }
        let file = found.source.as_ref().map(|source| &source.file);
        let place = *places
            .entry((&found.file, &found.function, &found.variable, file))
            .or_insert_with(|| {
                fates.push(Fate { first: entry, wrong_by: Vec::new(), lost_by: Vec::new() });
                fates.len() - 1
            });
        let fate = &mut fates[place];
        if is_wrong && fate.wrong_by.is_empty() {
            fate.first = entry;
        }
        let passes = if is_wrong { &mut fate.wrong_by } else { &mut fate.lost_by };
        let pass = found.pass.as_deref().unwrap_or("(unknown)");
        if !passes.contains(&pass) {
            passes.push(pass);
        }
    }
    fates.sort_by_key(|fate| {
        let source = fate.first.found.source.as_ref();
        let is_own = source.is_some_and(|source| report.own_files.contains(&source.file));
        (fate.wrong_by.is_empty(), !is_own, source.map(|source| (&source.file, source.line)))
    });
    fates.iter().map(row).collect()
}

fn row(fate: &Fate<'_>) -> String {
    let found = &fate.first.found;
    let variable = found.variable.as_deref().unwrap_or_default();
    let function = shortened(source_name(&Name::from(found.function.as_deref().unwrap_or("?"))));
    let source = found.source.as_ref().map_or_else(String::new, |source| {
        format!(" ({}:{})", source.file.rsplit(['/', '\\']).next().unwrap_or(""), source.line)
    });
    let (wrong, lost) = (fate.wrong_by.join(", "), fate.lost_by.join(", "));
    let (state, passes) = match (wrong.is_empty(), lost.is_empty()) {
        (true, _) => ("lost ", lost),
        (false, true) => ("wrong", wrong),
        (false, false) => ("wrong", format!("{wrong}; lost by {lost}")),
    };
    format!("{state}  `{variable}` in {function}{source}: {passes}")
}

fn shortened(name: String) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= NAME_WIDTH {
        return name;
    }
    let (head, tail) =
        (&characters[..NAME_WIDTH / 2], &characters[characters.len() - NAME_WIDTH / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
