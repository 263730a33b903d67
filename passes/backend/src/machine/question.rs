//! Finding a stop and a variable of the object file again in machine code.

use super::code::{Code, Instruction, Position, Record};
use crate::stop::{Moment, Place, Stop, Variable};

/// Just before an instruction.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub block: usize,
    pub index: usize,
}

pub(super) struct Question<'a> {
    stop: &'a Stop,
    variable: &'a Variable,
    /// The instruction's, as in [`Instruction::positions`].
    positions: Vec<Position>,
    /// A variable in fragments is followed one bit at a time.
    pub bit: u64,
}

impl<'a> Question<'a> {
    pub fn new(stop: &'a Stop, variable: &'a Variable) -> Self {
        let places =
            stop.inlined.iter().chain(&stop.deeper).map(|call| &call.at).chain([&stop.place]);
        Question {
            stop,
            variable,
            positions: places.map(|it: &Place| (it.line, it.column)).collect(),
            bit: 0,
        }
    }

    /// The record, if the instruction is one of this variable in this inlined copy.
    pub fn record_of_variable<'i, 't>(
        &self,
        instruction: &'i Instruction<'t>,
    ) -> Option<&'i Record<'t>> {
        let record = instruction.record.as_ref()?;
        let calls = instruction.positions.split_last().map_or(&[][..], |(_, calls)| calls);
        let is_ours = record.name == self.variable.name && record.line == self.variable.line;
        (is_ours && calls == self.frame()).then_some(record)
    }

    /// The same, if it also speaks of the bit.
    pub fn record<'i, 't>(&self, instruction: &'i Instruction<'t>) -> Option<&'i Record<'t>> {
        self.record_of_variable(instruction).filter(|record| record.bits.contains(&self.bit))
    }

    fn frame(&self) -> &[Position] {
        &self.positions[..self.stop.inlined.len()]
    }

    /// The line that the variable's frame is on during an instruction, if the instruction is in that frame.
    pub fn line_of(&self, instruction: &Instruction) -> Option<u32> {
        let (line, _) = instruction.positions.strip_prefix(self.frame())?.first()?;
        (*line != 0 && instruction.is_real()).then_some(*line)
    }

    /// What the stop may be in the code as it was laid out in the end, the likeliest first.
    pub fn final_points(&self, code: &Code) -> Vec<Point> {
        let mut points = self.points(code);
        if self.stop.twins_before < points.len() {
            points.rotate_left(self.stop.twins_before);
        }
        points
    }

    /// The stop in earlier code, where blocks had another order but came from the same IR block.
    pub fn earlier_point(&self, code: &Code, origin: Option<&str>) -> Option<Point> {
        let points = self.points(code);
        points
            .iter()
            .find(|point| code.blocks[point.block].origin == origin)
            .or(points.first())
            .copied()
    }

    fn points(&self, code: &Code) -> Vec<Point> {
        let is_stop = |it: &Instruction| {
            it.positions == self.positions
                && it.is_real()
                && (self.stop.moment == Moment::Breakpoint || it.is_call())
        };
        let mut points = Vec::new();
        for (block, contents) in code.blocks.iter().enumerate() {
            let found = contents
                .instructions
                .iter()
                .enumerate()
                .filter(|(_, instruction)| is_stop(instruction));
            points.extend(found.map(|(index, _)| Point { block, index }));
        }
        points
    }
}
