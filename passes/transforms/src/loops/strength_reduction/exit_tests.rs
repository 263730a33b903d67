//! Rewriting a comparison of an old counter so that it no longer needs that counter.

use irlens_analysis::{Comparison, ExitTest, Factor, LoopId, Polynomial, Signedness, TripCount};
use irlens_ir::{Constant, Detail, Instruction, InstructionId, Keyword, Opcode, Type, Value};

use super::expand::extension;
use super::{Induction, LARGEST_SCALE, StrengthReducer};
use crate::editor::Position;

pub(super) enum Rewrite {
    /// `scale * counter + distance` is an induction variable, so do the same to the bound.
    Scale {
        comparison: Comparison,
        signedness: Signedness,
        induction: Value,
        distance: i64,
        /// The scaled bound, if it is known before the loop. If not, the scale is one.
        bound: Option<Polynomial>,
    },
    /// Leave when so many iterations have passed.
    Count(ExitTest, TripCount),
}

impl StrengthReducer<'_, '_> {
    /// A way to make `compare`, of which `counter` is one side, with an induction variable.
    pub(super) fn scaled_test(
        &self,
        id: LoopId,
        compare: InstructionId,
        counter: Value,
    ) -> Option<Rewrite> {
        let (editor, block) = (&*self.editor, self.editor.home(compare));
        let sides = Comparison::of(editor, compare)?.both_ways();
        let comparison = sides.into_iter().find(|side| side.left == counter)?;
        editor.type_of(counter).int_bits().filter(|&bits| bits <= 32)?;
        let follows_increment = self.follows_increments(id, compare);
        let attempt = |signedness: Signedness, induction: &Induction| {
            let exact = self.evolution.extended(editor, counter, block, signedness)?;
            let step = induction.step.as_number()?;
            let (scale, distance) = self.scaling(id, &exact, &induction.form)?;
            let bound = self.evolution.extended(editor, comparison.right, block, signedness);
            let bound = bound.filter(|bound| bound.is_invariant(editor, &self.flow.loops, id));
            let is_sound = scale == 1 || bound.is_some();
            // A negative scale turns the order round.
            let predicate = comparison.both_ways()[usize::from(scale < 0)].predicate;
            let comparison = Comparison { predicate, ..comparison };
            let (induction, distance) = match follows_increment {
                true => (induction.next.into(), distance.wrapping_add(step)),
                false => (induction.phi.into(), distance),
            };
            let bound = bound.map(|bound| bound.scaled(scale));
            is_sound.then_some(Rewrite::Scale {
                comparison,
                signedness,
                induction,
                distance,
                bound,
            })
        };
        let readings = [Signedness::Signed, Signedness::Unsigned].into_iter();
        let mut allowed =
            readings.filter(|&it| comparison.signedness().is_none_or(|own| own == it));
        allowed.find_map(|signedness| {
            self.inductions[id].iter().find_map(|it| attempt(signedness, it))
        })
    }

    /// A way to make `compare` by its trip count, unless it compares with zero already.
    pub(super) fn counted_test(&self, id: LoopId, compare: InstructionId) -> Option<Rewrite> {
        let editor = &*self.editor;
        let test = self.evolution.exit_tests(id).iter().find(|test| test.compare == compare)?;
        let is_zero =
            |value: Value| editor.as_constant(value).and_then(|it| it.as_signed()) == Some(0);
        if editor[compare].values().any(is_zero) || !editor.type_of(test.stays.left).is_int() {
            return None;
        }
        Some(Rewrite::Count(*test, self.evolution.trip_count(editor, &self.flow.cfg, test)?))
    }

    pub(super) fn rewrite_test(&mut self, id: LoopId, compare: InstructionId, rewrite: Rewrite) {
        self.served = Some(compare);
        let (predicate, left, right) = match rewrite {
            Rewrite::Scale { comparison, signedness, induction, distance, bound } => {
                let here = Position::Before(compare);
                let bound = match bound {
                    Some(bound) => self.expand(&bound.offset(distance), self.preheader(id)),
                    None => {
                        let wide = Instruction::new(
                            extension(signedness),
                            Type::Int(64),
                            [comparison.right],
                        );
                        let wide = self.emit(wide, here);
                        self.add_number(wide, distance, here)
                    }
                };
                (signed(comparison.predicate), induction, bound)
            }
            Rewrite::Count(test, count) => {
                let is_late = self.follows_increments(id, compare);
                let (induction, last) = match self.iteration_counter(id, &count) {
                    Some((induction, step)) => {
                        let last = self.last_value(id, &induction, step, &count, is_late);
                        (induction, last)
                    }
                    None => {
                        let zero = self.number(Type::Int(count.distance.bits()), 0);
                        (self.add_count_down(id, &count, is_late), zero)
                    }
                };
                let tested = if is_late { induction.next } else { induction.phi };
                (if test.exits_if_true { Keyword::Eq } else { Keyword::Ne }, tested.into(), last)
            }
        };
        self.served = None;
        self.recompute(compare, Opcode::ICmp, &[left, right], Detail::Predicate(predicate));
        let (compare, left) = (self.editor.display(compare.into()), self.editor.display(left));
        self.editor.note(format_args!("`{compare}` now tests `{left}`"));
    }

    /// An induction variable that cannot be poison, nor repeat within the trip count, and its step.
    fn iteration_counter(&self, id: LoopId, count: &TripCount) -> Option<(Induction, i64)> {
        self.inductions[id].iter().find_map(|induction| {
            let step =
                induction.step.as_number().filter(|step| step.unsigned_abs() < LARGEST_SCALE)?;
            let is_fit = induction.form.bits() == 64
                && count.distance.bits() <= 32
                && induction.form.factors().eq([Factor::Iteration(id)]);
            is_fit.then(|| (induction.clone(), step))
        })
    }

    /// The value of an `iteration_counter` when the loop is left, after its increment if `is_late`.
    fn last_value(
        &mut self,
        id: LoopId,
        induction: &Induction,
        step: i64,
        count: &TripCount,
        is_late: bool,
    ) -> Value {
        let (wide, end) = (Type::Int(64), Position::End(self.preheader(id)));
        let start = induction.form.constant().wrapping_add(if is_late { step } else { 0 });
        let count = self.expand_count(id, count, 0);
        if let Some(count) = self.editor.as_constant(count).and_then(Constant::as_unsigned) {
            return self.number(wide, start.wrapping_add(step * count as i64));
        }
        let mut distance = self.emit(Instruction::new(Opcode::ZExt, wide, [count]), end);
        if step != 1 {
            let step = self.number(wide, step);
            distance = self.binary(Opcode::Mul, distance, step, end);
        }
        self.add_number(distance, start, end)
    }

    /// Computes the trip count plus `least` in the preheader.
    fn expand_count(&mut self, id: LoopId, count: &TripCount, least: i64) -> Value {
        let (bits, preheader) = (count.distance.bits(), self.preheader(id));
        let (ty, end) = (Type::Int(bits), Position::End(preheader));
        let mut first = match (count.stride, count.distance.as_number()) {
            (1, _) => self.expand(&count.distance.offset(1 + least), preheader),
            (stride, Some(distance)) => {
                let quotient = (distance.cast_unsigned() & u64::MAX >> (64 - bits)) / stride;
                self.number(ty, quotient.cast_signed().wrapping_add(1 + least))
            }
            (stride, None) => {
                let distance = self.expand(&count.distance, preheader);
                let stride = self.number(ty, stride.cast_signed());
                let quotient = self.binary(Opcode::UDiv, distance, stride, end);
                self.add_number(quotient, 1 + least, end)
            }
        };
        if let Some(Comparison { predicate, left, right }) = &count.condition {
            let sides = [left, right].map(|side| self.expand(side, preheader));
            let mut enters = Instruction::new(Opcode::ICmp, Type::BOOL, sides);
            enters.detail = Detail::Predicate(*predicate);
            let operands = [self.emit(enters, end), first, self.number(ty, least)];
            first = self.emit(Instruction::new(Opcode::Select, ty, operands), end);
        }
        first
    }

    /// Adds a counter that is zero when the loop is left, after its increment if `is_late`.
    fn add_count_down(&mut self, id: LoopId, count: &TripCount, is_late: bool) -> Induction {
        let (bits, first) = (count.distance.bits(), self.expand_count(id, count, is_late.into()));
        let minus_one = self.number(Type::Int(bits), -1);
        let (phi, next) = self.add_induction(id, first, minus_one);
        let header = self.header_name(id).to_string();
        self.editor.note(format_args!(
            "`{}` counts down the iterations of loop `{header}`",
            self.editor.display(phi.into())
        ));
        // No polynomial of the source mentions this phi, so nothing else will share it.
        let (form, step) =
            (Polynomial::factor(bits, Factor::Value(phi.into())), Polynomial::number(bits, -1));
        let induction = Induction { phi, next, form, step, counts_down: true };
        self.inductions[id].push(induction.clone());
        induction
    }
}

/// Extended and scaled, both sides are small enough to compare as signed numbers.
fn signed(predicate: Keyword) -> Keyword {
    match predicate {
        Keyword::Ult => Keyword::Slt,
        Keyword::Ule => Keyword::Sle,
        Keyword::Ugt => Keyword::Sgt,
        Keyword::Uge => Keyword::Sge,
        _ => predicate,
    }
}
