//! Where a variable's location ended, in the code that `livedebugvalues` leaves.
//!
//! There each block starts with a `DBG_VALUE` for every variable that is carried into it, each
//! `DBG_INSTR_REF` is followed by the place of its value, and a location ends unsaid when its register
//! is overwritten. So the end is found by walking back from the stop.

use std::collections::VecDeque;

use super::cause::{Cause, Loss};
use super::code::{Code, Instruction};
use super::question::{Point, Question};

pub(super) struct Ending {
    pub loss: Loss,
    /// The numbers of the instructions whose values were wanted and not found.
    pub unresolved: Vec<u32>,
}

enum Held {
    Yes(String),
    Ended(Ending),
    /// The block has no record of it.
    Unsaid,
}

pub(super) fn ending(code: &Code, point: Point, question: &Question) -> Ending {
    match held(code, point, question) {
        Held::Yes(record) => return plain(Cause::NotWritten, vec![record]),
        Held::Ended(ending) => return ending,
        Held::Unsaid => {}
    }
    let mut not_carried = None;
    let mut seen = vec![false; code.blocks.len()];
    let mut pending = VecDeque::from([point.block]);
    while let Some(successor) = pending.pop_front() {
        for &block in &code.blocks[successor].predecessors {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            match held(
                code,
                Point { block, index: code.blocks[block].instructions.len() },
                question,
            ) {
                Held::Ended(ending) => return ending,
                Held::Unsaid => pending.push_back(block),
                Held::Yes(record) => {
                    let into = code.blocks[successor]
                        .instructions
                        .iter()
                        .find_map(|it| question.line_of(it));
                    not_carried
                        .get_or_insert_with(|| plain(Cause::NotCarried { into }, vec![record]));
                }
            }
        }
    }
    not_carried.unwrap_or_else(|| plain(Cause::HeldNowhere { after: None }, Vec::new()))
}

fn held(code: &Code, point: Point, question: &Question) -> Held {
    let (before, rest) = code.blocks[point.block].instructions.split_at(point.index);
    // An entry value stands in once the location has ended, and says nothing of why.
    let mut records = before
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(index, it)| Some((index, question.record(it)?)));
    let Some((index, record)) = records.find(|(_, record)| !record.is_entry_value) else {
        return Held::Unsaid;
    };
    let line_up_to =
        |index: usize| line_before(code, Point { index: index + 1, ..point }, question);
    if record.has_value() && !record.is_reference {
        let overwrites =
            |it: &Instruction| record.registers().any(|register| it.overwrites(register));
        let Some(end) = (index..before.len()).find(|&end| overwrites(&before[end])) else {
            return Held::Yes(before[index].brief());
        };
        let cause = Cause::Overwritten { after: line_up_to(end), by_call: before[end].is_call() };
        return Held::Ended(plain(cause, vec![before[index].brief(), before[end].brief()]));
    }
    let just_before = records
        .next()
        .filter(|(earlier, _)| !before[*earlier..index].iter().any(Instruction::is_real));
    let reference =
        [(index, record)].into_iter().chain(just_before).find(|(_, record)| record.is_reference);
    let unresolved: Vec<u32> =
        reference.iter().flat_map(|(_, record)| record.references()).collect();
    let mut evidence: Vec<_> = reference.iter().map(|(index, _)| before[*index].brief()).collect();
    if let Some(late) =
        rest.iter().find(|it| it.number().is_some_and(|number| unresolved.contains(&number)))
    {
        evidence.push(late.brief());
        return Held::Ended(plain(Cause::Late, evidence));
    }
    evidence.extend((!record.is_reference).then(|| before[index].brief()));
    let cause = Cause::HeldNowhere { after: line_up_to(index) };
    Held::Ended(Ending { loss: Loss { cause, evidence }, unresolved })
}

/// The last line of the variable's frame that surely ran before a point.
fn line_before(code: &Code, point: Point, question: &Question) -> Option<u32> {
    let only_way_in = |point: &Point| match code.blocks[point.block].predecessors[..] {
        [block] => Some(Point { block, index: code.blocks[block].instructions.len() }),
        _ => None,
    };
    let way = std::iter::successors(Some(point), only_way_in).take(code.blocks.len());
    let mut before =
        way.flat_map(|point| code.blocks[point.block].instructions[..point.index].iter().rev());
    before.find_map(|instruction| question.line_of(instruction))
}

fn plain(cause: Cause, evidence: Vec<String>) -> Ending {
    Ending { loss: Loss { cause, evidence }, unresolved: Vec::new() }
}
