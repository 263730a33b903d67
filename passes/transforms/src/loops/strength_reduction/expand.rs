//! Turning polynomials into instructions and induction variables.
//!
//! Nothing made here has a flag or can trap, so it may run where the code it replaces did not.

use irlens_analysis::{Factor, LoopId, Polynomial, Recurrence, Signedness, Term};
use irlens_ir::{
    BlockId, Constant, Detail, Flags, Instruction, InstructionId, Opcode, Operand, Type, Value,
};

use super::{Induction, StrengthReducer};
use crate::editor::Position;
use crate::loops::terminator;

/// Past so many new induction variables in one loop, more would only be spilled.
const MOST_INDUCTIONS: usize = 12;

impl StrengthReducer<'_, '_> {
    pub(super) fn preheader(&self, id: LoopId) -> BlockId {
        self.flow.loops.preheader(&self.flow.cfg, id).expect("a loop that counts has a preheader")
    }

    pub(super) fn latch(&self, id: LoopId) -> BlockId {
        self.flow.loops.latch(&self.flow.cfg, id).expect("a loop that counts has one latch")
    }

    /// A new induction variable of the loop, and what to add to it to get `form`. The old ones
    /// are never used, since their flags may make them poison where `form` is not.
    pub(super) fn find_induction(
        &self,
        id: LoopId,
        form: &Polynomial,
    ) -> Option<(InstructionId, i64)> {
        self.inductions[id].iter().find_map(|it| Some((it.phi, form.distance_from(&it.form)?)))
    }

    pub(super) fn has_room_for(&self, id: LoopId, form: &Polynomial) -> bool {
        self.inductions[id].len() < MOST_INDUCTIONS || self.find_induction(id, form).is_some()
    }

    /// Like `find_induction`, but makes one if `form` is affine in the loop.
    pub(super) fn induction(
        &mut self,
        id: LoopId,
        form: &Polynomial,
    ) -> Option<(InstructionId, i64)> {
        if let Some(found) = self.find_induction(id, form) {
            return Some(found);
        }
        let Recurrence { start, step } = self.recurrence(form, id)?;
        let preheader = self.preheader(id);
        let (first, amount) = (self.expand(&start, preheader), self.expand(&step, preheader));
        let (phi, next) = self.add_induction(id, first, amount);
        let (name, shown) =
            (self.editor.display(phi.into()), form.display(self.editor, &self.flow.loops));
        self.editor.note(format_args!("`{name}` is the new induction variable {shown}"));
        self.inductions[id].push(Induction {
            phi,
            next,
            form: form.clone(),
            step,
            counts_down: false,
        });
        Some((phi, 0))
    }

    /// The phi and its increment.
    pub(super) fn add_induction(
        &mut self,
        id: LoopId,
        first: Value,
        step: Value,
    ) -> (InstructionId, InstructionId) {
        let (ty, latch) = (self.editor.type_of(first), self.latch(id));
        let mut phi = Instruction::new(Opcode::Phi, ty, []);
        phi.name = Some(self.editor.fresh_name("lsr.iv"));
        let phi = self.editor.insert(phi, Position::AfterPhis(self.flow.loops.header(id)));
        let mut increment = Instruction::new(Opcode::Add, ty, [phi.into(), step]);
        let anchor = self.increment_anchor(id);
        increment.name = Some(self.editor.fresh_name("lsr.iv.next"));
        let next = self.editor.insert_for(self.served, increment, Position::Before(anchor));
        self.editor.set_incoming(phi, &[(first, self.preheader(id)), (next.into(), latch)]);
        (phi, next)
    }

    /// What increments go before: the latch's branch, or its test if that comes last.
    fn increment_anchor(&self, id: LoopId) -> InstructionId {
        let (editor, latch) = (&*self.editor, self.latch(id));
        let branch = terminator(editor, latch);
        let last = editor.entries_reversed(latch).skip(1).find(|&id| !editor[id].is_record());
        let is_test = |&id: &InstructionId| {
            editor[id].opcode == Opcode::ICmp && editor[branch].values().next() == Some(id.into())
        };
        last.filter(is_test).unwrap_or(branch)
    }

    pub(super) fn follows_increments(&self, id: LoopId, compare: InstructionId) -> bool {
        let branch = &self.editor[terminator(self.editor, self.latch(id))];
        branch.values().next() == Some(compare.into()) && self.increment_anchor(id) == compare
    }

    /// Computes `form`, whose factors are integers known there, at the end of `block`.
    pub(super) fn expand(&mut self, form: &Polynomial, block: BlockId) -> Value {
        let (ty, end) = (Type::Int(form.bits()), Position::End(block));
        let (mut sum, mut rest) = (None, form.clone());
        if let Some(id) = form.innermost_loop() {
            let (editor, loops) = (&*self.editor, &self.flow.loops);
            let (affine, others) = form.partition(|term| {
                let mut varying =
                    term.factors.iter().filter(|it| !it.is_invariant(editor, loops, id));
                varying.next().is_none_or(|&it| it == Factor::Iteration(id))
                    && varying.next().is_none()
            });
            if self.has_room_for(id, &affine)
                && let Some((phi, offset)) = self.induction(id, &affine)
            {
                (sum, rest) = (Some(phi.into()), others.offset(offset));
            }
        }
        let mut terms: Vec<&Term> = rest.terms().iter().collect();
        terms.sort_by_key(|term| term.coefficient < 0);
        for term in terms {
            let is_subtracted = term.coefficient < 0 && sum.is_some();
            let scale =
                if is_subtracted { term.coefficient.wrapping_neg() } else { term.coefficient };
            let has_step = term.factors.iter().any(|it| it.iteration().is_some());
            let mut factors: Vec<Value> = Vec::new();
            for &factor in &term.factors {
                let value = self.expand_factor(factor, form.bits(), block);
                // A counter is not poison in its first iteration just because its step is.
                factors.push(match has_step && factor.iteration().is_none() {
                    true => self.emit(Instruction::new(Opcode::Freeze, ty, [value]), end),
                    false => value,
                });
            }
            factors.extend((scale != 1).then(|| self.number(ty, scale)));
            let product = factors
                .into_iter()
                .reduce(|left, right| self.binary(Opcode::Mul, left, right, end));
            let opcode = if is_subtracted { Opcode::Sub } else { Opcode::Add };
            sum = sum
                .into_iter()
                .chain(product)
                .reduce(|left, right| self.binary(opcode, left, right, end));
        }
        match sum {
            Some(sum) => self.add_number(sum, rest.constant(), end),
            None => self.number(ty, rest.constant()),
        }
    }

    fn expand_factor(&mut self, factor: Factor, bits: u32, block: BlockId) -> Value {
        let (value, opcode) = match factor {
            Factor::Iteration(id) => {
                let counted = self.induction(id, &Polynomial::factor(bits, factor));
                let (phi, offset) = counted.expect("an iteration is affine in its loop");
                return self.add_number(phi.into(), offset, Position::End(block));
            }
            Factor::Value(value) if self.editor.type_of(value) == Type::Int(bits) => return value,
            Factor::Value(value) => (value, Opcode::Trunc),
            Factor::Extended(value, _, signedness) => (value, extension(signedness)),
        };
        let key = (block, value, opcode, bits);
        if let Some(&made) =
            self.emitted.get(&key).filter(|&&it| self.editor.block_of(it).is_some())
        {
            return made.into();
        }
        let cast =
            self.emit(Instruction::new(opcode, Type::Int(bits), [value]), Position::End(block));
        self.emitted.extend(cast.instruction().map(|cast| (key, cast)));
        cast
    }

    pub(super) fn number(&mut self, ty: Type, number: i64) -> Value {
        self.editor.constant(Constant::int(ty.int_bits().expect("it is an integer"), number.into()))
    }

    pub(super) fn add_number(&mut self, value: Value, number: i64, position: Position) -> Value {
        if number == 0 {
            return value;
        }
        let number = self.number(self.editor.type_of(value), number);
        self.binary(Opcode::Add, value, number, position)
    }

    /// The low bits of `phi`, plus `distance`.
    pub(super) fn shifted(
        &mut self,
        phi: InstructionId,
        distance: Value,
        mut position: Position,
    ) -> Value {
        let (ty, mut value) = (self.editor.type_of(distance), phi.into());
        if self.editor[phi].ty != ty {
            value = self.emit(Instruction::new(Opcode::Trunc, ty, [value]), position);
            position = value.instruction().map_or(position, Position::After);
        }
        match self.as_number(distance) {
            Some(0) => value,
            _ => self
                .emit(Instruction::new(Opcode::Add, ty, self.addends(value, distance)), position),
        }
    }

    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        left: Value,
        right: Value,
        position: Position,
    ) -> Value {
        self.emit(Instruction::new(opcode, self.editor.type_of(left), [left, right]), position)
    }

    pub(super) fn emit(&mut self, mut instruction: Instruction, position: Position) -> Value {
        instruction.name = Some(self.editor.fresh_name("lsr"));
        self.editor.insert_for(self.served, instruction, position).into()
    }

    /// Makes `id` compute the same value another way. So it keeps its name and its records.
    pub(super) fn recompute(
        &mut self,
        id: InstructionId,
        opcode: Opcode,
        operands: &[Value],
        detail: Detail,
    ) {
        self.editor.modify(id, |instruction| {
            instruction.operands = operands.iter().copied().map(Operand::from).collect();
            (instruction.opcode, instruction.flags, instruction.detail) =
                (opcode, Flags::NONE, detail);
        });
    }
}

pub(super) fn extension(signedness: Signedness) -> Opcode {
    if signedness == Signedness::Signed { Opcode::SExt } else { Opcode::ZExt }
}
