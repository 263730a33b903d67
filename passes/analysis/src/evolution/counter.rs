//! Recognising a header phi that goes up or down by the same amount in every iteration.

use cranelift_entity::EntityRef;
use irlens_ir::{Function, InstructionId, Keyword, Opcode, Value};

use super::{BOTH, Factor, Forms, Polynomial, ScalarEvolution, Signedness, cannot_wrap, is_small};
use crate::{Cfg, LoopId};

/// So many increments may lie between a phi and its next value.
const LONGEST_CHAIN: usize = 16;

impl ScalarEvolution<'_> {
    pub(super) fn counter(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        id: LoopId,
        phi: InstructionId,
    ) -> Option<Forms> {
        let (preheader, latch) = (self.loops.preheader(cfg, id)?, self.loops.latch(cfg, id)?);
        let from = |block| function[phi].incoming().find(|edge| edge.1 == block).map(|edge| edge.0);
        let (first, next, header) = (from(preheader)?, from(latch)?, self.loops.header(id));
        if function[function.terminator(preheader)?].opcode != Opcode::Br {
            return None;
        }
        let start = self.value(function, first, header)?;
        let (step, mut exact_steps) = self.step(function, id, phi, next, start.bits())?;
        if step.as_number() == Some(1) && function[phi].ty.is_int() {
            for signedness in BOTH {
                if self.is_kept_from_wrapping(function, id, phi, (&start, next), signedness) {
                    exact_steps[signedness as usize] = Some(Polynomial::number(64, 1));
                }
            }
        }
        let recurrence = |start: Polynomial, step: &Polynomial| {
            let iteration = Polynomial::factor(step.bits(), Factor::Iteration(id));
            start.plus(&step.times(&iteration)?)
        };
        let exact = |signedness: Signedness| {
            let step = exact_steps[signedness as usize].as_ref()?;
            recurrence(self.extended(function, first, header, signedness)?, step)
        };
        let signed_step = exact_steps[Signedness::Signed as usize].as_ref();
        Some(Forms {
            wrapping: recurrence(start, &step)?,
            exact: BOTH.map(exact),
            is_nonnegative: signed_step.and_then(Polynomial::as_number) >= Some(0)
                && self.is_nonnegative(function, first, header),
        })
    }

    /// What is added on the way from `phi` to `next`: wrapping, and exactly.
    fn step(
        &self,
        function: &Function,
        id: LoopId,
        phi: InstructionId,
        mut next: Value,
        bits: u32,
    ) -> Option<(Polynomial, [Option<Polynomial>; 2])> {
        let header = self.loops.header(id);
        let is_inside = |value: Value| {
            let home = value.instruction().and_then(|value| function.block_of(value));
            home.is_some_and(|home| self.loops.contains(id, home))
        };
        let mut step = Polynomial::number(bits, 0);
        let mut exact = BOTH.map(|_| Some(Polynomial::number(64, 0)));
        for _ in 0..LONGEST_CHAIN {
            if next == phi.into() {
                return Some((step, exact));
            }
            let link = next.instruction().filter(|_| is_inside(next))?;
            let instruction = &function[link];
            let (sign, inner) = match instruction.opcode {
                Opcode::Add => (1, usize::from(is_inside(instruction.operand(1)))),
                Opcode::Sub => (-1, 0),
                Opcode::GetElementPtr if !instruction.values().skip(1).any(is_inside) => {
                    step = step.plus(&self.offset(function, link)?)?;
                    (next, exact) = (instruction.operand(0), [None, None]);
                    continue;
                }
                _ => return None,
            };
            let amount = Some(instruction.operand(1 - inner)).filter(|&it| !is_inside(it))?;
            step = step.plus(&self.value(function, amount, header)?.scaled(sign))?;
            for (signedness, total) in BOTH.into_iter().zip(&mut exact) {
                let amount = self.extended(function, amount, header, signedness).filter(is_small);
                let before = total.take().filter(|_| cannot_wrap(instruction, signedness));
                *total = before.zip(amount).and_then(|(sum, it)| sum.plus(&it.scaled(sign)));
            }
            next = instruction.operand(inner);
        }
        None
    }

    /// A counter that rises by one, and must be below something to go on, never passes the
    /// largest number.
    fn is_kept_from_wrapping(
        &mut self,
        function: &Function,
        id: LoopId,
        phi: InstructionId,
        (start, next): (&Polynomial, Value),
        signedness: Signedness,
    ) -> bool {
        let (below, largest) = match signedness {
            Signedness::Signed => (Keyword::Slt, i64::MAX >> (64 - start.bits())),
            Signedness::Unsigned => (Keyword::Ult, -1),
        };
        let is_tested = |value: Value| {
            let mut sides = self.tests[id.index()].iter().flat_map(|test| test.stays.both_ways());
            sides.any(|side| side.predicate == below && side.left == value)
        };
        if is_tested(phi.into()) {
            return true;
        }
        let is_kept = is_tested(next) && start.as_number().is_some_and(|start| start != largest);
        let increment = next.instruction().filter(|&increment| {
            function[increment].opcode == Opcode::Add
                && function[increment].values().any(|value| value == phi.into())
        });
        self.guarded.extend(increment.filter(|_| is_kept).map(|id| (id, signedness)));
        is_kept
    }
}
