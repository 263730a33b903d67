//! What becomes of one source variable in one function, pass by pass.

use irlens_ir::{Code, Function, Module, Name};

use super::Step;
use crate::{Side, diff};

#[derive(Default)]
pub(super) struct Story {
    opening: Option<String>,
    events: Vec<String>,
    /// The first pass after which the variable shows a wrong value.
    corrupted_by: Option<String>,
    /// The first pass after which it lacks a value somewhere.
    lost_by: Option<String>,
    /// It has no value anywhere.
    is_gone: bool,
}

/// The records of a variable, counted by what they say.
#[derive(Default, PartialEq, Eq)]
struct RecordCounts {
    declares: usize,
    values: usize,
    kills: usize,
}

impl Story {
    pub fn begin(&mut self, module: &Module, function: &Function, variable: &str) {
        let counts = RecordCounts::of(module, function, variable);
        if self.opening.is_none() && counts != RecordCounts::default() {
            self.opening = Some(counts.to_string());
        }
    }

    /// Returns whether the step touches the variable.
    pub fn add(&mut self, step: &Step, variable: &str) -> bool {
        let Step { comparison, pass, .. } = step;
        let findings =
            comparison.findings.iter().filter(|it| it.variable.as_deref() == Some(variable));
        let findings: Vec<_> = findings.collect();
        let old = record_lines(&step.before, &comparison.before, variable);
        if findings.is_empty() && old == record_lines(&step.after, &comparison.after, variable) {
            return false;
        }

        let counts = RecordCounts::of(&step.after, &comparison.after.function, variable);
        let mut event = format!("`{}` leaves {counts}", pass.name);
        self.is_gone = counts.declares + counts.values == 0;
        if self.is_gone || findings.iter().any(|finding| finding.code == Code::DbgLost) {
            self.lost_by.get_or_insert_with(|| pass.name.clone());
        }
        if findings.iter().any(|finding| finding.is_problem()) {
            self.corrupted_by.get_or_insert_with(|| pass.name.clone());
        }
        if let Some(worst) = findings.first().filter(|finding| finding.code != Code::DbgRedundant) {
            event += &format!("; {}: {}", worst.code.text(), worst.message);
        }
        self.events.push(event);
        true
    }

    /// Nothing if the function never has the variable.
    pub fn tell(&self, variable: &str, function: &Name) -> Vec<String> {
        let opening = match &self.opening {
            Some(counts) => format!("in `@{function}`, `{variable}` starts with {counts}"),
            None if self.events.is_empty() => return Vec::new(),
            None => format!("in `@{function}`, `{variable}` starts with no record"),
        };
        let mut ending = Vec::new();
        ending.extend(
            self.corrupted_by.as_ref().map(|pass| format!("`{pass}` corrupted `{variable}`")),
        );
        ending.extend(self.lost_by.as_ref().map(|pass| match self.is_gone {
            true => {
                format!("`{pass}` was the first to lose `{variable}`, which ends with no value")
            }
            false => format!("`{pass}` lost `{variable}` in part of the function"),
        }));
        if ending.is_empty() {
            ending.push(format!("no pass was seen to lose or corrupt `{variable}`"));
        }
        [vec![opening], self.events.clone(), ending].concat()
    }
}

fn records<'a>(
    module: &'a Module,
    function: &'a Function,
    variable: &'a str,
) -> impl Iterator<Item = (irlens_ir::InstructionId, &'a irlens_ir::Record)> {
    let all = function.all_records();
    all.filter(move |(_, it)| module.variable(&it.variable).is_some_and(|it| it.name == variable))
}

/// The variable's records under the numbers shown, each with the name of its block.
fn record_lines(module: &Module, side: &Side, variable: &str) -> Vec<(Option<String>, String)> {
    let text = side.text(module, crate::TextOptions::default());
    let lines: Vec<&str> = diff::lines(&text.text).collect();
    let function = &side.function;
    let line = |(id, _)| {
        let block = function.block_of(id).and_then(|block| function[block].name.text());
        let shown = lines[text.line_of(function[id].span.start) as usize - 1];
        (block.map(str::to_owned), shown.trim().to_owned())
    };
    records(module, function, variable).map(line).collect()
}

impl RecordCounts {
    fn of(module: &Module, function: &Function, variable: &str) -> RecordCounts {
        let mut counts = RecordCounts::default();
        for (_, record) in records(module, function, variable) {
            match (function.is_kill(record), record.assigns()) {
                (true, _) => counts.kills += 1,
                (false, true) => counts.values += 1,
                (false, false) => counts.declares += 1,
            }
        }
        counts
    }
}

impl std::fmt::Display for RecordCounts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds =
            [(self.declares, "its address"), (self.values, "a value"), (self.kills, "no value")];
        let phrase = |&(count, what): &(usize, &str)| {
            format!("{count} record{} of {what}", if count == 1 { "" } else { "s" })
        };
        let phrases: Vec<String> = kinds.iter().filter(|kind| kind.0 > 0).map(phrase).collect();
        out.write_str(&if phrases.is_empty() { "no record".to_owned() } else { phrases.join(", ") })
    }
}
