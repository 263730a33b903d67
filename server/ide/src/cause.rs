//! What a finding has in common with the others of its kind: the key by which reports group
//! findings, and which a reduction must preserve.
//!
//! For a change, the cause is read off what became of the variable's records. It describes the
//! edit, and knows nothing of the pass's reasons.

use irlens_ir::{Code, Function, InstructionId, Module, Operand, Record, Value, dwarf};
use rustc_hash::FxHashMap;

use crate::{Comparison, Finding, Side};

impl Finding {
    /// A phrase without the names and numbers of this one finding.
    pub fn cause(&self) -> String {
        match (&self.known_cause, self.code) {
            (Some(cause), _) => cause.clone(),
            (None, Code::Syntax | Code::InvalidIr | Code::DbgMalformed) => shape(&self.message),
            (None, code) => code.summary().to_owned(),
        }
    }
}

/// The first clause of a message, with `…` for what it quotes and `N` for numbers.
fn shape(message: &str) -> String {
    let outside = message.split('`').enumerate().map(|(at, it)| if at % 2 == 0 { it } else { "…" });
    let outside: String = outside.collect();
    let words = outside.split(';').next().unwrap_or_default().split(' ');
    let words = words.map(|word| if word.parse::<i128>().is_ok() { "N" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// Gives each finding of `comparison` its cause, where the records tell it.
pub(crate) fn explain(comparison: &mut Comparison, before: &Module, after: &Module) {
    let (old, new) = (&comparison.before, &comparison.after);
    let mut censuses = None;
    for finding in &mut comparison.findings {
        let truth = record_on(old, finding.before_line);
        finding.known_cause = match finding.code {
            Code::DbgLost => truth.map(|record| loss(&old.function, record)),
            Code::DbgOrder | Code::DbgWrongValue | Code::DbgDominance => {
                let (had, has) =
                    censuses.get_or_insert_with(|| (census(before, old), census(after, new)));
                let variable = finding.variable.as_deref().unwrap_or_default();
                let counted = |side: &Side, record| {
                    let wording = wording(side, record);
                    let count = |all: &Census<'_>| {
                        all.get(&(variable, wording.clone())).map_or(0, |it| *it)
                    };
                    Counted { record, before: count(had), after: count(has), wording }
                };
                record_on(new, finding.after_line).map(|shown| {
                    let (truth, shown) = (truth.map(|it| counted(old, it)), counted(new, shown));
                    match finding.code {
                        Code::DbgDominance => escape(&shown).to_owned(),
                        _ => corruption(&old.function, truth, &shown),
                    }
                })
            }
            _ => None,
        };
    }
}

/// What a record says, in the names under which its side is shown.
type Wording = (bool, Vec<String>, irlens_ir::Expression);
type Census<'a> = FxHashMap<(&'a str, Wording), usize>;

/// A record, and how often each version has the like of it.
struct Counted<'a> {
    record: &'a Record,
    wording: Wording,
    before: usize,
    after: usize,
}

fn wording(side: &Side, record: &Record) -> Wording {
    let name = |operand: &Operand| {
        let own = side.function.display(operand.value).to_string();
        side.renumbered.as_ref().map_or(own.clone(), |renumbered| renumbered.apply(&own))
    };
    (record.assigns(), record.locations.iter().map(name).collect(), record.expression.clone())
}

fn census<'a>(module: &'a Module, side: &'a Side) -> Census<'a> {
    let mut census = Census::default();
    for (_, record) in side.function.all_records() {
        let name = module.variable(&record.variable).map_or("", |variable| variable.name);
        *census.entry((name, wording(side, record))).or_default() += 1;
    }
    census
}

fn record_on(side: &Side, line: Option<u32>) -> Option<&Record> {
    let start = side.shown.start_of(line?)?;
    let rest = &side.function.source[start as usize..];
    let id = side.function.entry_at(start + (rest.len() - rest.trim_start().len()) as u32)?;
    side.function[id].record()
}

fn definition(record: &Record) -> Option<InstructionId> {
    record.locations.iter().find_map(|operand| operand.value.instruction())
}

fn loss(function: &Function, record: &Record) -> String {
    match definition(record) {
        _ if !record.assigns() => "the variable's memory is no longer described".to_owned(),
        Some(id) => format!("a value from `{}` is no longer described", function[id].opcode),
        None => "a constant or an argument is no longer described".to_owned(),
    }
}

fn escape(shown: &Counted<'_>) -> &'static str {
    match shown.before {
        0 => "a record was given an operand that does not dominate it",
        before if before < shown.after => "a record was copied to where its operand does not reach",
        _ => "a record was left where its operand no longer reaches",
    }
}

fn corruption(function: &Function, truth: Option<Counted<'_>>, shown: &Counted<'_>) -> String {
    let reads_memory =
        |record: &Record| !record.assigns() || record.expression.has(dwarf::OP_DEREF);
    let is_same = truth.as_ref().is_none_or(|truth| truth.wording == shown.wording);
    let cause = match truth {
        Some(truth) if !truth.record.assigns() && shown.record.assigns() => {
            "the records that replace a declare do not follow the variable"
        }
        _ if is_same && reads_memory(shown.record) => {
            "the memory that a record names holds something else"
        }
        Some(truth) if is_same => match definition(truth.record) {
            Some(id) => {
                return format!(
                    "the `{}` that a record names now gives another value",
                    function[id].opcode
                );
            }
            None => "a record runs at another time",
        },
        Some(truth) if shown.before == 0 && truth.after < truth.before => {
            return rewriting(truth.record, shown.record);
        }
        _ if shown.before == 0 => "a new record gives the wrong value",
        _ if shown.after > shown.before => "a record was copied past another",
        Some(truth) if truth.after < truth.before => "a record was dropped, so another one shows",
        _ => "records and code run in another order",
    };
    cause.to_owned()
}

fn rewriting(old: &Record, new: &Record) -> String {
    use dwarf::*;
    // Those that are most often at fault come first.
    const TELLING: &[(&[u64], &str)] = &[
        (&[OP_NOT], "a negation"),
        (&[OP_EQ, OP_NE, OP_LT, OP_LE, OP_GT, OP_GE], "a comparison"),
        (&[OP_DIV, OP_MOD], "a division"),
        (&[OP_SHR, OP_SHRA], "a right shift"),
        (&[OP_LLVM_CONVERT], "a conversion"),
        (&[OP_DEREF, OP_DEREF_SIZE], "a load"),
        (&[OP_PLUS, OP_PLUS_UCONST, OP_MINUS, OP_MUL, OP_SHL, OP_AND, OP_OR, OP_XOR], "arithmetic"),
    ];
    let count = |record: &Record, codes: &[u64]| {
        record.expression.operations().filter(|it| codes.contains(&it.code)).count()
    };
    let is_constant = |operand: &Operand| matches!(operand.value, Value::Constant(_));
    match TELLING.iter().find(|(codes, _)| count(new, codes) > count(old, codes)) {
        Some((_, what)) => format!("a record was rewritten with {what}"),
        None if old.fragment() != new.fragment() => "a record was split into fragments".to_owned(),
        None if new.locations.iter().all(is_constant) => {
            "a record's operand became a constant".to_owned()
        }
        None => "a record's operand became another value".to_owned(),
    }
}
