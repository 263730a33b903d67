//! Rebuilding a removed counter, for its records, from an induction variable that survives.

use irlens_analysis::{Factor, LoopId, Polynomial, Signedness};
use irlens_ir::dwarf::{OP_DIV, OP_MINUS, OP_MUL, OP_PLUS, OP_SHR};
use irlens_ir::{Function, InstructionId, Value};

use super::{MOST_COUNTERS, StrengthReducer};
use crate::editor::Fault;
use crate::loops::incoming_from;
use crate::salvage::Formula;

/// No loop is entered once and then runs for 2 to this power iterations: that takes weeks.
const ITERATION_BITS: u32 = 50;

struct Counter {
    phi: InstructionId,
    first: Value,
    form: Polynomial,
    step: Polynomial,
    counts_down: bool,
}

impl StrengthReducer<'_, '_> {
    /// Rebuilds what records of `phi` it can. `kept` are the loop's old counters that stay.
    pub(super) fn rebuild_records(
        &mut self,
        id: LoopId,
        phi: InstructionId,
        kept: &[InstructionId],
    ) {
        let records = self.editor.debug_users(phi);
        if records.is_empty() {
            return;
        }
        let counter =
            |phi: InstructionId, form: &Polynomial, step: Polynomial, counts_down: bool| {
                let first = incoming_from(self.editor, phi, self.preheader(id));
                Counter { phi, first, form: form.clone(), step, counts_down }
            };
        let old_counter = |&phi: &InstructionId| {
            let form = self.evolution.of(phi).filter(|_| self.editor.block_of(phi).is_some())?;
            Some(counter(phi, form, self.recurrence(form, id)?.step, false))
        };
        let Some(old) = old_counter(&phi) else { return };
        let new = self.inductions[id]
            .iter()
            .map(|it| counter(it.phi, &it.form, it.step.clone(), it.counts_down));
        let fits = |it: &Counter| {
            old.step.bits().max(it.step.bits()) <= self.editor.salvager().stack_bits()
        };
        let mut survivors: Vec<Counter> = new
            .chain(kept.iter().take(MOST_COUNTERS).filter_map(old_counter))
            .filter(fits)
            .collect();
        // A start that is no constant is often in no register any more, so it is the last resort.
        survivors
            .sort_by_key(|it| (self.as_number(it.first).is_none(), multiple(&old, it).is_none()));
        let direct = survivors.iter().find_map(|new| self.by_scale(id, &old, new));
        let Some(formula) =
            direct.or_else(|| survivors.iter().find_map(|new| self.by_progress(&old, new)))
        else {
            return;
        };
        let why = |function: &Function| {
            let counter = function.display(phi.into());
            Fault::Lost.because(format_args!("the counter `{counter}` is removed"))
        };
        for record in records {
            if self.editor.rebuild_record(record, phi.into(), &formula, &why) {
                self.rebuilt.insert(record);
            }
        }
    }

    /// `old` from `new` alone, where one is a multiple of the other but for a constant.
    fn by_scale(&self, id: LoopId, old: &Counter, new: &Counter) -> Option<Formula> {
        let phi = Formula::value(new.phi.into());
        if let Some(scale) = multiple(old, new) {
            let scaled = new.form.truncated(old.form.bits()).scaled(scale);
            return Some(phi.times(scale).plus(old.form.distance_from(&scaled)?));
        }
        let mut exact = self.exact_forms(id, old.phi).filter(|_| old.form.bits() <= 32);
        let (scale, distance) = exact.find_map(|exact| self.scaling(id, &exact, &new.form))?;
        Some(phi.plus(-distance).with(OP_DIV, scale.cast_unsigned()))
    }

    /// `old` from its start and from how far `new` has come.
    fn by_progress(&self, old: &Counter, new: &Counter) -> Option<Formula> {
        let salvager = self.editor.salvager();
        let (phi, start) = (Formula::value(new.phi.into()), self.as_number(new.first));
        let travelled = match start {
            Some(start) => phi.clone().plus(start.wrapping_neg()),
            None => phi.clone().binary(OP_MINUS, salvager.operand(new.first)),
        };
        let (progress, constant) = match (multiple(old, new), start) {
            (Some(scale), Some(start)) => {
                (phi.times(scale), start.wrapping_mul(scale).wrapping_neg())
            }
            (Some(-1), None) => (salvager.operand(new.first).binary(OP_MINUS, phi), 0),
            (Some(scale), None) => (travelled.times(scale), 0),
            (None, _) => (self.times(iteration(travelled, old, new)?, &old.step)?, 0),
        };
        Some(match self.as_number(old.first) {
            Some(first) => progress.plus(first.wrapping_add(constant)),
            None => progress.plus(constant).binary(OP_PLUS, salvager.operand(old.first)),
        })
    }

    /// `formula * step`, if the step is a number or a single term of values.
    fn times(&self, formula: Formula, step: &Polynomial) -> Option<Formula> {
        let term = match (step.terms(), step.constant()) {
            ([], number) => return Some(formula.times(number)),
            ([term], 0) => term,
            _ => return None,
        };
        let salvager = self.editor.salvager();
        term.factors.iter().try_fold(formula.times(term.coefficient), |product, &factor| {
            let value = salvager.operand(factor.value()?);
            let bits = self.editor.type_of(factor.value()?).int_bits()?;
            let extended = match factor {
                _ if bits > salvager.stack_bits() => return None,
                Factor::Extended(.., Signedness::Signed) => {
                    value.sign_extended(bits, salvager.stack_bits())
                }
                Factor::Extended(..) => value.zero_extended(bits),
                _ => value,
            };
            Some(product.binary(OP_MUL, extended))
        })
    }
}

/// How many steps of `new` make one of `old`, if that is whole. Wrapping then does no harm.
fn multiple(old: &Counter, new: &Counter) -> Option<i64> {
    let step = (new.step.bits() >= old.step.bits()).then(|| new.step.truncated(old.step.bits()))?;
    let scale = match (old.step.as_number(), step.as_number()) {
        (Some(old), Some(new)) => old.checked_div(new)?,
        _ => 1,
    };
    (step.scaled(scale).distance_from(&old.step) == Some(0)).then_some(scale)
}

/// The loop's iteration, from how far `new` has come, in as many bits as `old` needs.
fn iteration(travelled: Formula, old: &Counter, new: &Counter) -> Option<Formula> {
    let (bits, step) = (new.step.bits(), new.step.as_number()?);
    let (shift, odd) = (step.trailing_zeros(), step >> step.trailing_zeros());
    if bits == 64 && odd != 1 && step.unsigned_abs() < 1 << (63 - ITERATION_BITS) {
        return Some(travelled.with(OP_DIV, step.cast_unsigned()));
    }
    // A narrow variable may have wrapped, so a division would be wrong. Multiplying by the inverse
    // of the step's odd part undoes that part exactly; each factor of two costs a bit.
    let spared = old.step.as_number().map_or(0, i64::trailing_zeros);
    let needed = (old.step.bits() - spared).min(ITERATION_BITS);
    let inverse =
        (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))));
    let inverse = (inverse.cast_unsigned() & u64::MAX >> (64 - bits)).cast_signed();
    let scaled = travelled.times(inverse).zero_extended(bits);
    let iteration = if shift == 0 { scaled } else { scaled.with(OP_SHR, shift.into()) };
    (new.counts_down || bits - shift >= needed).then_some(iteration)
}
