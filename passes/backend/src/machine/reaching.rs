//! Which records reach a stop, before LLVM works out where their values are kept.

use super::code::{Code, Instruction};
use super::question::{Point, Question};

pub(super) struct Reaching<'c, 'a> {
    /// The last record on each path that has one.
    pub records: Vec<&'c Instruction<'a>>,
    /// Whether every path has one, and each gives a value.
    pub has_value: bool,
}

pub(super) fn reaching<'c, 'a>(
    code: &'c Code<'a>,
    point: Point,
    question: &Question,
) -> Reaching<'c, 'a> {
    let mut found = Reaching { records: Vec::new(), has_value: true };
    let mut seen = vec![false; code.blocks.len()];
    let mut pending = vec![point];
    while let Some(Point { block, index }) = pending.pop() {
        let before = &code.blocks[block].instructions[..index];
        if let Some((instruction, record)) =
            before.iter().rev().find_map(|it| Some((it, question.record(it)?)))
        {
            found.records.push(instruction);
            found.has_value &= record.has_value();
            continue;
        }
        found.has_value &= block != 0;
        for &block in &code.blocks[block].predecessors {
            if !std::mem::replace(&mut seen[block], true) {
                pending.push(Point { block, index: code.blocks[block].instructions.len() });
            }
        }
    }
    found
}

/// The record that gives the variable a value further down the stop's block.
pub(super) fn coming<'c, 'a>(
    code: &'c Code<'a>,
    point: Point,
    question: &Question,
) -> Option<&'c Instruction<'a>> {
    let rest = &code.blocks[point.block].instructions[point.index..];
    rest.iter().find(|it| question.record(it).is_some_and(|record| record.has_value()))
}
