//! `loop-reduce`: replaces multiplications by a counter with new counters, and removes the old.
//!
//! ```text
//! %i = phi i32 [ 0, … ], [ %next, … ]           %lsr.iv = phi i64 [ 0, … ], [ %lsr.iv.next, … ]
//!   #dbg_value(i32 %i, …)                         #dbg_value(i64 %lsr.iv, …, DW_OP_constu, 12, DW_OP_div)
//! %at = getelementptr [3 x i32], %p, %i    =>   %at = getelementptr i8, %p, %lsr.iv
//! %next = add nsw i32 %i, 1                     %lsr.iv.next = add i64 %lsr.iv, 12
//! %more = icmp slt i32 %next, 100               %more = icmp slt i64 %lsr.iv.next, 1200
//! ```
//!
//! A new induction variable is, where it can be, a plain multiple of the old counter: a base address
//! or another invariant is added in the loop. Arrays of one stride then share it, the exit test
//! scales with it, and a debugger needs nothing else to work the old counter out.
//!
//! Only `records` looks at debug info, after the loop's code is settled, and it only reads the
//! scalar evolution. So records cannot change the code.

mod counters;
mod exit_tests;
mod expand;
mod records;

use cranelift_entity::SecondaryMap;
use irlens_analysis::{Factor, LoopId, Polynomial, Recurrence, ScalarEvolution, Signedness};
use irlens_ir::{
    BlockId, Detail, Flags, Function, Instruction, InstructionId, Keyword, Module, Opcode, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::simplify::simplify_headers;
use super::{ControlFlow, drop_redundant};
use crate::editor::{Editor, HARMLESS, Position};

/// So many of a loop's counters are searched for one that fits.
const MOST_COUNTERS: usize = 8;

/// A value of 32 bits times a scale, plus a distance, stays far from wrapping in 64.
const LARGEST_SCALE: u64 = 1 << 28;
const LARGEST_DISTANCE: u64 = 1 << 60;

/// The factors that an addressing mode applies for nothing.
const FREE_SCALES: [i64; 3] = [2, 4, 8];

struct StrengthReducer<'r, 'a> {
    editor: &'r mut Editor<'a>,
    flow: &'r ControlFlow,
    evolution: &'r ScalarEvolution<'r>,
    inductions: SecondaryMap<LoopId, Vec<Induction>>,
    /// The extensions made at the end of each block, by what they extend and how.
    emitted: FxHashMap<(BlockId, Value, Opcode, u32), InstructionId>,
    /// The records of removed counters. With the increments gone, some may follow each other.
    rebuilt: FxHashSet<InstructionId>,
    /// The instruction whose work the code that is being made takes over.
    served: Option<InstructionId>,
}

/// An induction variable that the pass has made.
#[derive(Clone)]
struct Induction {
    phi: InstructionId,
    next: InstructionId,
    form: Polynomial,
    step: Polynomial,
    /// It ends its loop before it can take any value twice.
    counts_down: bool,
}

/// An integer, or the offset of an address, that is affine in a loop.
#[derive(Clone)]
struct Candidate {
    id: InstructionId,
    form: Polynomial,
}

pub fn may_apply(_: &Module, function: &Function) -> bool {
    ControlFlow::if_looping(function)
        .is_some_and(|flow| flow.loops.all().any(|id| may_count(function, flow.loops.header(id))))
}

fn may_count(function: &Function, header: BlockId) -> bool {
    let is_step = |value: Value| {
        let opcode = value.instruction().map(|id| function[id].opcode);
        matches!(opcode, Some(Opcode::Add | Opcode::Sub | Opcode::GetElementPtr))
    };
    function.phis(header).any(|phi| function[phi].values().any(is_step))
}

pub fn run(editor: &mut Editor<'_>) {
    let Some(flow) = ControlFlow::if_looping(editor) else { return };
    let flow = simplify_headers(editor, flow, may_count);
    let ControlFlow { cfg, dominators, loops } = &flow;
    let evolution = ScalarEvolution::new(editor.module, editor, cfg, dominators, loops);
    let (inductions, emitted, rebuilt) = Default::default();
    let mut reducer = StrengthReducer {
        editor,
        flow: &flow,
        evolution: &evolution,
        inductions,
        emitted,
        rebuilt,
        served: None,
    };
    let candidates = reducer.candidates();
    // Inner and later loops go first: their new code may use values that an outer or earlier one
    // then replaces, and never the other way round.
    let unknown = nests_with_unknown_flags(reducer.editor, &flow);
    for id in loops.all().rev() {
        if unknown.iter().any(|&nest| loops.contains(nest, loops.header(id))) {
            let header = reducer.editor.display(loops.header(id).into());
            reducer
                .editor
                .note(format_args!("loop `{header}` stays: its nest has an unknown flag"));
            continue;
        }
        let counters = reducer.counters(id);
        let keeps_index = counters.iter().any(|&phi| reducer.is_needed_as_index(id, phi));
        for root in reducer.roots(&candidates[id], keeps_index) {
            let multiple = reducer.multiple_of_counter(id, &counters, &root.form, keeps_index);
            reducer.served = Some(root.id);
            reducer.reduce(id, root, multiple.as_ref().unwrap_or(&root.form));
        }
        reducer.served = None;
        reducer.retire_counters(id, &counters);
    }
    drop_redundant(reducer.editor, &reducer.rebuilt);
}

/// The outermost loops in which an unknown flag may change what scalar evolution relies on.
fn nests_with_unknown_flags(function: &Function, flow: &ControlFlow) -> Vec<LoopId> {
    let is_read =
        |id: InstructionId| function[id].call().is_none() && function[id].memory().is_none();
    let has_one = |&block: &BlockId| {
        function.instructions(block).any(|id| !function.unknown_spans(id).is_empty() && is_read(id))
    };
    let nest = |block: BlockId| {
        std::iter::successors(flow.loops.loop_of(block), |&id| flow.loops.parent(id)).last()
    };
    let mut nests: Vec<LoopId> = function.blocks().filter(has_one).filter_map(nest).collect();
    nests.dedup();
    nests
}

impl StrengthReducer<'_, '_> {
    /// Each loop's candidates, every one after its operands.
    fn candidates(&self) -> SecondaryMap<LoopId, Vec<Candidate>> {
        let mut candidates: SecondaryMap<LoopId, Vec<Candidate>> = SecondaryMap::new();
        let blocks = self.flow.cfg.reverse_postorder().iter();
        let in_loops = blocks.filter(|&&block| self.flow.loops.loop_of(block).is_some());
        for id in in_loops.flat_map(|&block| self.editor.instructions(block)) {
            if let Some(form) = self.form(id)
                && let Some(around) = form.innermost_loop()
                && self.recurrence(&form, around).is_some()
            {
                candidates[around].push(Candidate { id, form });
            }
        }
        candidates
    }

    fn form(&self, id: InstructionId) -> Option<Polynomial> {
        match self.editor[id].opcode {
            Opcode::Phi => None,
            Opcode::GetElementPtr => self.evolution.offset(self.editor, id),
            _ => self.evolution.of(id).cloned(),
        }
    }

    fn recurrence(&self, form: &Polynomial, id: LoopId) -> Option<Recurrence> {
        form.recurrence(self.editor, &self.flow.loops, id)
    }

    /// The candidates worth an induction variable: each ends a computation that multiplies or
    /// widens, and is used by something that stays. Constants are still added after them.
    fn roots<'c>(&self, candidates: &'c [Candidate], keeps_index: bool) -> Vec<&'c Candidate> {
        let editor = &*self.editor;
        let alive = candidates.iter().filter(|it| editor.block_of(it.id).is_some());
        let mut costly: FxHashSet<Value> = FxHashSet::default();
        for Candidate { id, .. } in alive.clone() {
            let opcode = editor[*id].opcode;
            if matches!(opcode, Opcode::Mul | Opcode::Shl | Opcode::SExt | Opcode::ZExt)
                || editor[*id].values().any(|value| costly.contains(&value))
            {
                costly.insert((*id).into());
            }
        }
        let (mut roots, mut gone) = (Vec::new(), FxHashSet::<InstructionId>::default());
        for candidate @ Candidate { id, form } in alive.rev() {
            let (is_needed, is_worthwhile) = match editor[*id].opcode {
                Opcode::GetElementPtr => {
                    (editor.is_used(*id), self.multiplies(*id, form, keeps_index))
                }
                _ => (
                    editor.uses(*id).any(|at| !gone.contains(&at.user)),
                    costly.contains(&(*id).into()) && !self.only_shifts(*id, form),
                ),
            };
            roots.extend((is_needed && is_worthwhile).then_some(candidate));
            gone.extend((!is_needed || is_worthwhile).then_some(*id));
        }
        roots.reverse();
        roots
    }

    /// Whether an address does more than add an index to its base. Where the index is needed
    /// anyway, scaling it for nothing is better than a second induction variable.
    fn multiplies(&self, id: InstructionId, offset: &Polynomial, keeps_index: bool) -> bool {
        let (editor, block) = (&*self.editor, self.editor.home(id));
        let scales = [1].into_iter().chain(FREE_SCALES.into_iter().filter(|_| keeps_index));
        let indices = editor[id].values().skip(1);
        !indices.filter_map(|index| self.evolution.value(editor, index, block)).any(|index| {
            scales.clone().any(|scale| offset.distance_from(&index.scaled(scale)).is_some())
        })
    }

    /// Whether an integer is one of its operands, truncated or with a constant added.
    fn only_shifts(&self, id: InstructionId, form: &Polynomial) -> bool {
        let mut operands =
            self.editor[id].values().filter_map(|it| self.evolution.of(it.instruction()?));
        operands.any(|operand| shift_from(operand, form).is_some())
    }

    /// The multiple of a counter that differs from `form` by an invariant. It is 64 bits wide if
    /// it can be, so that it loses none of the counter's bits. A counter that stays anyway needs no such stand-in.
    fn multiple_of_counter(
        &self,
        id: LoopId,
        counters: &[InstructionId],
        form: &Polynomial,
        keeps_index: bool,
    ) -> Option<Polynomial> {
        let (editor, step) = (&*self.editor, self.recurrence(form, id)?.step.as_number()?);
        let may_widen =
            form.bits() == 64 || (!keeps_index && editor.layout.data.pointer_bits(0) == 64);
        let multiple = |&phi: &InstructionId| {
            let own = self.evolution.of(phi)?;
            let lifted = || {
                let Recurrence { start, step } = self.recurrence(own, id)?;
                let iteration = Polynomial::factor(64, Factor::Iteration(id));
                Some(iteration.scaled(step.as_number()?).offset(start.as_number()?))
            };
            let wide = may_widen.then(|| self.exact_forms(id, phi).next().or_else(lifted));
            let counter = wide.flatten().unwrap_or_else(|| own.clone());
            let scale = step.checked_div(self.recurrence(&counter, id)?.step.as_number()?)?;
            // A value that `form` does not depend on might be poison.
            let is_shared = |own: Value| form.factors().any(|it| it.value() == Some(own));
            let is_usable = counter.bits() >= form.bits()
                && (scale == 1 || !keeps_index)
                && counter.factors().filter_map(Factor::value).all(is_shared);
            let multiple = is_usable.then(|| counter.scaled(scale))?;
            let rest = form.minus(&multiple.truncated(form.bits()))?;
            rest.is_invariant(editor, &self.flow.loops, id)
                .then_some((rest.terms().len(), multiple))
        };
        let integers = counters.iter().filter(|&&phi| editor[phi].ty.is_int()).take(MOST_COUNTERS);
        integers.filter_map(multiple).min_by_key(|found| found.0).map(|found| found.1)
    }

    /// A counter in 64 bits, signed or unsigned, where it does not wrap.
    fn exact_forms(&self, id: LoopId, phi: InstructionId) -> impl Iterator<Item = Polynomial> {
        let header = self.flow.loops.header(id);
        let extended =
            move |signedness| self.evolution.extended(self.editor, phi.into(), header, signedness);
        let both = [Signedness::Signed, Signedness::Unsigned].into_iter().filter_map(extended);
        both.filter(move |form| self.recurrence(form, id).is_some())
    }

    /// Computes a candidate from the induction variable `core`, which it follows at a fixed distance.
    fn reduce(
        &mut self,
        id: LoopId,
        &Candidate { id: root, ref form }: &Candidate,
        core: &Polynomial,
    ) {
        let name = self.editor.display(root.into()).to_string();
        if !self.has_room_for(id, core) {
            let header = self.header_name(id);
            return self.editor.note(format_args!(
                "`{name}` stays: loop `{header}` has enough induction variables"
            ));
        }
        let Some(rest) = form.minus(&core.truncated(form.bits())) else { return };
        let Some((phi, offset)) = self.induction(id, core) else { return };
        self.editor
            .note(format_args!("`{name}` is computed from `{}`", self.editor.display(phi.into())));
        let operands = self.editor[root].values().filter_map(Value::instruction).collect();
        let distance = self.expand(&rest.offset(offset), self.preheader(id));
        if self.editor[root].opcode == Opcode::GetElementPtr {
            let offset = self.shifted(phi, distance, Position::Before(root));
            self.address_by_bytes(root, offset);
        } else {
            self.redefine(root, phi, distance);
        }
        self.editor.erase_dead(operands);
    }

    /// Makes the integer `id` the low bits of `phi`, plus `distance`.
    fn redefine(&mut self, id: InstructionId, phi: InstructionId, distance: Value) {
        let ty = self.editor[id].ty;
        match (self.editor[phi].ty == ty, self.as_number(distance) == Some(0)) {
            (true, true) => {
                for record in self.editor.debug_users(id) {
                    self.editor.rename_record(record, id.into(), phi.into(), HARMLESS);
                }
                self.editor.replace(id, phi.into());
            }
            (true, false) => {
                self.recompute(id, Opcode::Add, &self.addends(phi.into(), distance), Detail::None)
            }
            (false, true) => self.recompute(id, Opcode::Trunc, &[phi.into()], Detail::None),
            (false, false) => {
                let low = self
                    .emit(Instruction::new(Opcode::Trunc, ty, [phi.into()]), Position::Before(id));
                self.recompute(id, Opcode::Add, &self.addends(low, distance), Detail::None);
            }
        }
    }

    /// The first operand's register is the one that an unoptimised back end overwrites, and a
    /// debugger needs that of the induction variable.
    fn addends(&self, induction: Value, distance: Value) -> [Value; 2] {
        if self.as_number(distance).is_some() {
            [induction, distance]
        } else {
            [distance, induction]
        }
    }

    fn as_number(&self, value: Value) -> Option<i64> {
        self.editor.as_constant(value)?.as_signed().map(|number| number as i64)
    }

    fn address_by_bytes(&mut self, id: InstructionId, offset: Value) {
        let (base, byte) = (self.editor[id].operand(0), Detail::Element(Type::Int(8)));
        let flags = self.editor[id].flags.intersection(Flags::NONE.with(Keyword::Inbounds));
        let Type::Pointer { space, pointee: Some(_) } = self.editor[id].ty else {
            self.recompute(id, Opcode::GetElementPtr, &[base, offset], byte);
            return self.editor.modify(id, |address| address.flags = flags);
        };
        let (bytes, here) =
            (Type::Pointer { space, pointee: Some(Type::Int(8).into()) }, Position::Before(id));
        let base = self.emit(Instruction::new(Opcode::BitCast, bytes, [base]), here);
        let mut address = Instruction::new(Opcode::GetElementPtr, bytes, [base, offset]);
        (address.flags, address.detail) = (flags, byte);
        let address = self.emit(address, here);
        self.recompute(id, Opcode::BitCast, &[address], Detail::None);
    }

    /// The scale and the distance with which `exact`, which fits in 32 bits, gives an induction
    /// variable without wrapping.
    fn scaling(
        &self,
        id: LoopId,
        exact: &Polynomial,
        induction: &Polynomial,
    ) -> Option<(i64, i64)> {
        let step = |form: &Polynomial| self.recurrence(form, id)?.step.as_number();
        let scale = step(induction)?.checked_div(step(exact)?)?;
        let distance = induction.distance_from(&exact.scaled(scale))?;
        (scale.unsigned_abs() < LARGEST_SCALE && distance.unsigned_abs() < LARGEST_DISTANCE)
            .then_some((scale, distance))
    }

    fn header_name(&self, id: LoopId) -> impl std::fmt::Display {
        self.editor.display(self.flow.loops.header(id).into())
    }
}

/// The number to add to `wide` so that its low bits are `narrow`. No term may vanish on the way,
/// since it could be poison.
fn shift_from(wide: &Polynomial, narrow: &Polynomial) -> Option<i64> {
    let is_comparable = wide.bits() >= narrow.bits() && wide.terms().len() == narrow.terms().len();
    is_comparable.then(|| narrow.distance_from(&wide.truncated(narrow.bits())))?
}
