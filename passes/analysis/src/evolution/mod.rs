//! Scalar evolution: each integer and pointer in a loop as a polynomial over loop iterations.
//!
//! A polynomial equals its instruction whenever that is not poison. `nsw` and `nuw` are therefore
//! facts about one instruction, and never leak to another that computes the same number.
//!
//! All is computed at once, from the instructions alone, and no query changes it. So asking on
//! behalf of a debug record cannot sway any later answer.

mod counter;
mod exit_test;
mod polynomial;
mod trip_count;

use irlens_ir::{
    BlockId, Detail, Function, Instruction, InstructionId, Keyword, Layout, Module, Opcode, Type,
    Value,
};
use rustc_hash::FxHashMap;

use crate::{Cfg, Dominators, LoopId, Loops};
pub use exit_test::{Comparison, ExitTest};
pub use polynomial::{Factor, Polynomial, Recurrence, Signedness, Term};
pub use trip_count::TripCount;

/// Exact forms hold no larger numbers, so the product of two cannot wrap in 64 bits.
const LARGEST_EXACT: u64 = 1 << 31;

/// What is known of one value.
#[derive(Clone, Debug)]
struct Forms {
    /// In the value's own width.
    wrapping: Polynomial,
    /// By [`Signedness`]: the value as a mathematical integer, in 64 bits.
    exact: [Option<Polynomial>; 2],
    is_nonnegative: bool,
}

pub struct ScalarEvolution<'a> {
    module: &'a Module,
    layout: Layout<'a>,
    loops: &'a Loops,
    forms: FxHashMap<InstructionId, Forms>,
    /// Increments that an exit test keeps from wrapping.
    guarded: FxHashMap<InstructionId, Signedness>,
    tests: Vec<Vec<ExitTest>>,
}

impl<'a> ScalarEvolution<'a> {
    /// Only a loop with a preheader and one latch has counters.
    pub fn new(
        module: &'a Module,
        function: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
        loops: &'a Loops,
    ) -> ScalarEvolution<'a> {
        let tests = |id| exit_test::exit_tests(function, cfg, dominators, loops, id);
        let mut evolution = ScalarEvolution {
            module,
            layout: Layout::new(module),
            loops,
            forms: FxHashMap::default(),
            guarded: FxHashMap::default(),
            tests: loops.all().map(tests).collect(),
        };
        for &block in cfg.reverse_postorder() {
            let Some(around) = loops.loop_of(block) else { continue };
            for id in function.instructions(block) {
                let forms = match function[id].opcode {
                    Opcode::Phi if loops.header(around) == block => {
                        evolution.counter(function, cfg, around, id)
                    }
                    _ => evolution.evaluate(function, id, block),
                };
                if let Some(mut forms) = forms {
                    forms.exact = forms.exact.map(|exact| exact.filter(is_small));
                    evolution.forms.insert(id, forms);
                }
            }
        }
        evolution
    }

    /// An instruction in a loop, unless it is opaque.
    pub fn of(&self, id: InstructionId) -> Option<&Polynomial> {
        self.forms.get(&id).map(|forms| &forms.wrapping)
    }

    /// An integer or pointer of at most 64 bits, as used in `block`.
    pub fn value(&self, function: &Function, value: Value, block: BlockId) -> Option<Polynomial> {
        let bits = self.width(function.type_of(value))?;
        Some(match (self.visible(function, value, block), function.as_constant(value)) {
            (Some(forms), _) => forms.wrapping.clone(),
            // Each use of undef may see another number, which no algebra survives.
            (_, Some(constant)) if constant.is_undef_or_poison() => return None,
            (_, constant) => match constant.and_then(|constant| constant.as_signed()) {
                Some(number) => Polynomial::number(bits, number as i64),
                None => Polynomial::factor(bits, Factor::Value(value)),
            },
        })
    }

    /// An integer as used in `block`, extended to 64 bits. If this is a recurrence with a
    /// constant step, the value does not wrap.
    pub fn extended(
        &self,
        function: &Function,
        value: Value,
        block: BlockId,
        signedness: Signedness,
    ) -> Option<Polynomial> {
        let bits = function.type_of(value).int_bits().filter(|&bits| bits <= 64)?;
        let constant = function.as_constant(value);
        let number = constant.and_then(|constant| match signedness {
            Signedness::Signed => constant.as_signed(),
            Signedness::Unsigned => constant.as_unsigned().map(|number| number as i128),
        });
        let known = match number {
            Some(number) => i64::try_from(number).ok().map(|number| Polynomial::number(64, number)),
            None if constant.is_some_and(|constant| constant.is_undef_or_poison()) => return None,
            None => self.visible(function, value, block).and_then(|forms| {
                let either = forms.exact.iter().flatten().filter(|_| forms.is_nonnegative);
                let all = forms.exact[signedness as usize].iter().chain(either);
                all.min_by_key(|form| form.innermost_loop().is_none()).cloned()
            }),
        };
        let opaque = Polynomial::factor(64, Factor::Extended(value, bits, signedness));
        Some(known.unwrap_or_else(|| opaque.truncated(64)))
    }

    /// The bytes that a `getelementptr` adds to its base.
    pub fn offset(&self, function: &Function, id: InstructionId) -> Option<Polynomial> {
        let (instruction, block) = (&function[id], function.block_of(id)?);
        let Detail::Element(mut ty) = instruction.detail else { return None };
        let bits = self.width(instruction.ty)?;
        let mut offset = Polynomial::number(bits, 0);
        for (position, index) in instruction.values().skip(1).enumerate() {
            if position > 0 && self.module.struct_body(ty).is_some() {
                let field = function.as_constant(index)?.as_unsigned()? as usize;
                offset = offset.offset(*self.layout.of_struct(ty)?.offsets.get(field)? as i64);
                ty = self.module.member_type(ty, field as u64)?;
                continue;
            }
            if position > 0 {
                let Type::Array(array) = ty else { return None };
                ty = array.element;
            }
            let index = match function.type_of(index).int_bits()? < bits {
                true => self.extended(function, index, block, Signedness::Signed)?,
                false => self.value(function, index, block)?,
            };
            offset = offset.plus(&index.truncated(bits).scaled(self.layout.size(ty)? as i64))?;
        }
        Some(offset)
    }

    fn width(&self, ty: Type) -> Option<u32> {
        let data = self.layout.data;
        let bits = match ty {
            Type::Int(bits) => bits,
            Type::Pointer { space, .. }
                if data.index_bits(space) == data.pointer_bits(space)
                    && !data.non_integral_spaces.contains(&space) =>
            {
                data.pointer_bits(space)
            }
            _ => return None,
        };
        (2..=64).contains(&bits).then_some(bits)
    }

    /// A value is opaque once its loop is left, since that loop's iteration means nothing there.
    fn visible(&self, function: &Function, value: Value, block: BlockId) -> Option<&Forms> {
        let id = value.instruction()?;
        let home: LoopId = self.loops.loop_of(function.block_of(id)?)?;
        self.forms.get(&id).filter(|_| self.loops.contains(home, block))
    }

    fn is_nonnegative(&self, function: &Function, value: Value, block: BlockId) -> bool {
        match function.as_constant(value) {
            Some(constant) => constant.as_signed().is_some_and(|number| number >= 0),
            None => self.visible(function, value, block).is_some_and(|forms| forms.is_nonnegative),
        }
    }

    fn evaluate(&self, function: &Function, id: InstructionId, block: BlockId) -> Option<Forms> {
        let instruction = &function[id];
        let bits = self.width(instruction.ty)?;
        let wrapping = |index: usize| self.value(function, instruction.operand(index), block);
        let exact = |index: usize, signedness| {
            self.extended(function, instruction.operand(index), block, signedness).filter(is_small)
        };
        let holds = |signedness| {
            cannot_wrap(instruction, signedness) || self.guarded.get(&id) == Some(&signedness)
        };
        let are_nonnegative =
            || instruction.values().all(|value| self.is_nonnegative(function, value, block));
        let combine = match instruction.opcode {
            Opcode::Add => Polynomial::plus,
            Opcode::Or if instruction.flags.has(Keyword::Disjoint) => Polynomial::plus,
            Opcode::Sub => Polynomial::minus,
            Opcode::Mul => Polynomial::times,
            Opcode::Shl => |left: &Polynomial, right: &Polynomial| {
                let count = right.as_number().filter(|count| (0..31).contains(count))?;
                Some(left.scaled(1 << count))
            },
            Opcode::GetElementPtr => {
                let wrapping = wrapping(0)?.plus(&self.offset(function, id)?)?;
                return Some(Forms { wrapping, exact: [None, None], is_nonnegative: false });
            }
            Opcode::Trunc => {
                return Some(Forms {
                    wrapping: wrapping(0)?.truncated(bits),
                    exact: BOTH
                        .map(|signedness| exact(0, signedness).filter(|_| holds(signedness))),
                    is_nonnegative: false,
                });
            }
            Opcode::SExt | Opcode::ZExt => {
                let is_zero = instruction.opcode == Opcode::ZExt;
                let signed = exact(0, Signedness::Signed).filter(|signed| {
                    !is_zero
                        || (instruction.flags.has(Keyword::Nneg)
                            && signed.innermost_loop().is_some())
                });
                let form = signed.or_else(|| exact(0, Signedness::Unsigned).filter(|_| is_zero))?;
                return Some(Forms {
                    wrapping: form.truncated(bits),
                    exact: [Some(form), None],
                    is_nonnegative: is_zero || are_nonnegative(),
                });
            }
            _ => return None,
        };
        let exact = |signedness| {
            holds(signedness).then(|| combine(&exact(0, signedness)?, &exact(1, signedness)?))?
        };
        Some(Forms {
            wrapping: combine(&wrapping(0)?, &wrapping(1)?)?,
            exact: BOTH.map(exact),
            is_nonnegative: instruction.opcode != Opcode::Sub
                && holds(Signedness::Signed)
                && are_nonnegative(),
        })
    }
}

const BOTH: [Signedness; 2] = [Signedness::Signed, Signedness::Unsigned];

/// Whether the instruction gives poison rather than wrap.
fn cannot_wrap(instruction: &Instruction, signedness: Signedness) -> bool {
    let flag = if signedness == Signedness::Signed { Keyword::Nsw } else { Keyword::Nuw };
    instruction.flags.has(flag) || instruction.flags.has(Keyword::Disjoint)
}

fn is_small(form: &Polynomial) -> bool {
    let coefficients = form.terms().iter().map(|term| term.coefficient);
    coefficients.chain([form.constant()]).all(|number| number.unsigned_abs() <= LARGEST_EXACT)
}
