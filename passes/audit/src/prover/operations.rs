//! Operands, promises, and the operations that only compute.

use cranelift_entity::EntityRef;
use irlens_ir::{Constant, ConstantKind, Flags, FloatKind, Keyword as K, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::encoder::{Attempt, Encoder, Failure, ODD_TYPE};
use super::scalar::{OBJECT_BITS, Scalar, Scalars, slice};
use crate::meaning::bits::Bits;
use crate::meaning::lanewise::{Lanewise, Typed};
use crate::meaning::operators::Operation;
use crate::meaning::promise::Promise;
use crate::solver::Term;

pub type Operands<'s> = SmallVec<[(Type, Scalars<'s>); 3]>;

pub const ODD_INSTRUCTION: Failure = Failure::Unsupported("one of its instructions");
const ODD_CONSTANT: Failure = Failure::Unsupported("one of its constants");

/// A scalar serves every lane.
pub fn lane<'s>(scalars: &[Scalar<'s>], index: usize) -> Scalar<'s> {
    scalars[if scalars.len() == 1 { 0 } else { index }]
}

impl<'s> Encoder<'_, 's, '_> {
    pub fn value(&mut self, value: Value) -> Attempt<Scalars<'s>> {
        let scalars = match value {
            Value::Instruction(id) => &self.values[id.index()],
            Value::Argument(index) => &self.arguments[index as usize],
            Value::Constant(id) => return self.constant(&self.program.function[id]),
            Value::Block(_) => return Err(ODD_INSTRUCTION),
        };
        match scalars.is_empty() {
            true => Err(ODD_TYPE),
            false if self.is_first() => Ok(scalars.clone()),
            false => Ok(scalars.iter().map(|scalar| scalar.again()).collect()),
        }
    }

    pub fn operands(&mut self, values: impl Iterator<Item = Value>) -> Attempt<Operands<'s>> {
        values.map(|value| Ok((self.program.function.type_of(value), self.value(value)?))).collect()
    }

    fn constant(&mut self, constant: &Constant) -> Attempt<Scalars<'s>> {
        let (store, shape) = (self.store, self.shared.scalars(self.program, constant.ty)?);
        let each = |make: &dyn Fn(u32) -> Scalar<'s>| shape.iter().map(|it| make(it.1)).collect();
        let number = |bits: u128, width: u32| Scalar::of(store.constant(width, bits));
        let scalars: Scalars<'s> = match &constant.kind {
            &ConstantKind::Int(bits) | &ConstantKind::Float(bits) => {
                each(&|width| number(bits, width))
            }
            ConstantKind::Null | ConstantKind::Zero => each(&|width| number(0, width)),
            ConstantKind::Poison => each(&|width| number(0, width).poison_if(store.truth(true))),
            ConstantKind::Undef => each(&|width| Scalar::of(self.undef(width))),
            ConstantKind::Bytes(bytes) => {
                bytes.iter().map(|&byte| number(byte.into(), 8)).collect()
            }
            ConstantKind::Global(name) => smallvec![self.global(constant, name)?],
            ConstantKind::InlineAsm(_) => {
                self.shared.unknown(self.program, constant.ty, constant, &[])?
            }
            ConstantKind::Aggregate(_, elements) => {
                let parts = elements.iter().map(|element| self.constant(element));
                parts.collect::<Attempt<Vec<Scalars<'s>>>>()?.into_iter().flatten().collect()
            }
            ConstantKind::Expression(expression) => {
                let operands = expression.operands.iter().map(|it| Ok((it.ty, self.constant(it)?)));
                let operands = operands.collect::<Attempt<Operands<'s>>>()?;
                match (Opcode::of(expression.operator), expression.ty) {
                    _ if expression.operator == K::Splat => {
                        smallvec![operands[0].1[0]; shape.len()]
                    }
                    (Some(Opcode::GetElementPtr), Some(element))
                        if !expression.text.contains("inrange") =>
                    {
                        self.element_pointer(element, expression.flags, &operands, shape.len())?
                    }
                    (Some(opcode), _) => {
                        let (flags, indices) = (expression.flags, &expression.indices[..]);
                        let predicate = expression.predicate.unwrap_or(K::Unknown);
                        self.compute(
                            Operation {
                                opcode,
                                flags,
                                predicate,
                                indices,
                                result: constant.ty,
                                flushes: false,
                            },
                            &operands,
                        )?
                    }
                    _ => return Err(ODD_CONSTANT),
                }
            }
            _ => return Err(ODD_CONSTANT),
        };
        if scalars.is_empty() { Err(ODD_TYPE) } else { Ok(scalars) }
    }

    /// `value`, with poison for each lane that breaks `promise`.
    pub fn keep(&mut self, promise: Promise, ty: Type, mut value: Scalars<'s>) -> Scalars<'s> {
        let kind = if let Type::Float(kind) = ty.scalar() { Some(kind) } else { None };
        for scalar in value.iter_mut().filter(|_| promise != Promise::default()) {
            *scalar = scalar.poison_if(!promise.allows(&scalar.bits, kind));
            if promise.defined {
                self.require_defined(*scalar);
                scalar.poison = self.store.truth(false);
            }
            if promise.bytes > 0 {
                let is_excused = scalar.bits.is(0) & self.store.truth(!promise.is_dereferenceable);
                self.undefined_if(
                    !is_excused & !self.is_dereferenceable(*scalar, promise.bytes.into()),
                );
            }
        }
        value
    }

    pub fn compute(
        &mut self,
        operation: Operation<'_>,
        operands: &[(Type, Scalars<'s>)],
    ) -> Attempt<Scalars<'s>> {
        use Opcode::*;
        let (store, shape) = (self.store, self.shared.scalars(self.program, operation.result)?);
        let poison = |like: Scalar<'s>| like.poison_if(store.truth(true));
        let is_lane =
            |index: Scalar<'s>, lane: usize| index.bits.resize(128, false).is(lane as u128);
        let is_outside = |index: Scalar<'s>, length: usize| {
            index.poison
                | !index.bits.resize(128, false).less(&store.constant(128, length as u128), false)
        };
        Ok(match (operation.opcode, operands) {
            (BitCast, [(ty, value)]) if ty.scalar().is_pointer() => value.clone(),
            (BitCast, [(_, value)]) => {
                let width = shape[0].1;
                if self.shared.pair.is_big_endian && value.len() != shape.len() {
                    return Err(Failure::Unsupported("a big-endian `bitcast`"));
                }
                (0..shape.len() as u32).map(|index| slice(value, index * width, width)).collect()
            }
            (ExtractValue, [(ty, value)]) => {
                value[self.scalars_before(*ty, operation.indices)?..][..shape.len()].into()
            }
            (InsertValue, [(ty, value), (_, part)]) => {
                let mut value = value.clone();
                value[self.scalars_before(*ty, operation.indices)?..][..part.len()]
                    .copy_from_slice(part);
                value
            }
            (ExtractElement, [(_, vector), (_, index)]) => {
                let pick = |rest, (at, &it): (usize, &Scalar<'s>)| {
                    Scalar::select(is_lane(index[0], at), it, rest)
                };
                smallvec![
                    vector
                        .iter()
                        .enumerate()
                        .fold(vector[0], pick)
                        .poison_if(is_outside(index[0], vector.len()))
                ]
            }
            (InsertElement, [(_, vector), (_, new), (_, index)]) => {
                let put = |(at, &old): (usize, &Scalar<'s>)| {
                    Scalar::select(is_lane(index[0], at), new[0], old)
                        .poison_if(is_outside(index[0], vector.len()))
                };
                vector.iter().enumerate().map(put).collect()
            }
            (ShuffleVector, [(_, first), (_, second), (_, order)]) => {
                let pick = |index: &Scalar<'s>| {
                    let at = index.bits.value().filter(|_| index.poison.is_false());
                    at.and_then(|at| first.iter().chain(second).nth(at as usize).copied())
                        .unwrap_or(poison(first[0]))
                };
                order.iter().map(pick).collect()
            }
            (Select, [(_, condition), (_, yes), (_, no)]) => {
                let pick = |at: usize| {
                    Scalar::select(lane(condition, at).bits, yes[at], no[at])
                        .poison_if(lane(condition, at).poison)
                };
                return self.passed_on(operation, (0..yes.len()).map(pick).collect());
            }
            (Freeze, [(_, value)]) => {
                self.shared.has_frozen.set(self.shared.has_frozen.get() || self.is_first());
                let freeze = |(&scalar, &(ty, width)): (&Scalar<'s>, &(Type, u32))| {
                    let fixed = scalar.with_undef(|width| self.choice("undef", width));
                    let chosen = Scalar::of(self.choice(fixed, width));
                    let object = if ty.is_pointer() {
                        self.choice((fixed, "object"), OBJECT_BITS)
                    } else {
                        chosen.object
                    };
                    Scalar {
                        poison: chosen.poison,
                        ..Scalar::select(fixed.poison, Scalar { object, ..chosen }, fixed)
                    }
                };
                value.iter().zip(&shape).map(freeze).collect()
            }
            (opcode, _)
                if opcode.is_binary_operator()
                    || matches!(
                        opcode,
                        ICmp | FCmp
                            | FNeg
                            | Trunc
                            | ZExt
                            | SExt
                            | FpTrunc
                            | FpExt
                            | FpToUi
                            | FpToSi
                            | UiToFp
                            | SiToFp
                            | PtrToInt
                            | IntToPtr
                    ) =>
            {
                return self.on_each_lane(operation, operation.lanewise(), operands);
            }
            _ => return Err(ODD_INSTRUCTION),
        })
    }

    /// What the fast-math flags of a `select` or a `phi` make of its value.
    pub fn passed_on(
        &mut self,
        operation: Operation<'_>,
        value: Scalars<'s>,
    ) -> Attempt<Scalars<'s>> {
        match operation.flags == Flags::NONE {
            true => Ok(value),
            false if !operation.result.scalar().is_float() => Err(ODD_INSTRUCTION),
            false => self.on_each_lane(
                operation,
                Lanewise::Instruction(Opcode::Select),
                &[(operation.result, value)],
            ),
        }
    }

    fn scalars_before(&self, mut ty: Type, indices: &[u64]) -> Attempt<usize> {
        let mut count = 0;
        for &index in indices {
            let member =
                |index: u64| self.program.target.module.member_type(ty, index).ok_or(ODD_TYPE);
            for earlier in 0..index {
                count += self.shared.scalars(self.program, member(earlier)?)?.len();
            }
            ty = member(index)?;
        }
        Ok(count)
    }

    pub fn on_each_lane(
        &mut self,
        operation: Operation<'_>,
        lanewise: Lanewise,
        operands: &[(Type, Scalars<'s>)],
    ) -> Attempt<Scalars<'s>> {
        let shape = self.shared.scalars(self.program, operation.result)?;
        let (Some((from, _)), Some(&(_, width))) = (operands.first(), shape.first()) else {
            return Err(ODD_INSTRUCTION);
        };
        let typed = operation.typed(lanewise, from.scalar(), width);
        let lanes = |at: usize| {
            operands.iter().map(|it| lane(&it.1, at)).collect::<SmallVec<[Scalar<'s>; 3]>>()
        };
        (0..shape.len()).map(|at| self.on_lane(typed, &lanes(at))).collect()
    }

    pub fn on_lane(&mut self, typed: Typed, operands: &[Scalar<'s>]) -> Attempt<Scalar<'s>> {
        let bits: SmallVec<[Term<'s>; 3]> = operands.iter().map(|it| it.bits).collect();
        let mut result = if typed.is_float() {
            self.on_floats(typed, &bits)?
        } else {
            let outcome = typed.on_integers(&bits).ok_or(ODD_INSTRUCTION)?;
            self.undefined_if(outcome.undefined);
            Scalar::of(outcome.value).poison_if(outcome.poison)
        };
        if typed.is_division() {
            let is_signed =
                matches!(typed.operation, Lanewise::Instruction(Opcode::SDiv | Opcode::SRem));
            self.undefined_if(operands[1].poison);
            self.undefined_if(
                self.store.truth(is_signed) & operands[0].poison & bits[1].equals(&bits[1].ones()),
            );
        } else if typed.to.is_pointer() {
            result.object =
                self.store.unknown(("object at", self.state.epoch), &[result.bits], OBJECT_BITS);
        }
        Ok(operands.iter().fold(result, |result, operand| result.poison_if(operand.poison)))
    }

    fn on_floats(&mut self, typed: Typed, bits: &[Term<'s>]) -> Attempt<Scalar<'s>> {
        let is_odd = |ty: Type| matches!(ty, Type::Float(FloatKind::X86Fp80 | FloatKind::PpcFp128));
        if is_odd(typed.from)
            || is_odd(typed.to)
            || self.program.facts().denormals != Default::default()
        {
            return Err(Failure::Unsupported("floats that are not IEEE's"));
        }
        let mut asked = 0;
        let mut choose = || {
            asked += 1;
            self.choice((typed, bits, asked), 1)
        };
        let outcome = typed.on_floats(bits, &mut choose).ok_or(ODD_INSTRUCTION)?;
        let exact = Scalar::of(outcome.value).poison_if(outcome.poison);
        let rounds = !matches!(
            typed.operation,
            Lanewise::Instruction(Opcode::FNeg)
                | Lanewise::Function(
                    "fabs" | "copysign" | "minnum" | "maxnum" | "minimum" | "maximum"
                )
        );
        if !(typed.is_relaxed() && rounds) {
            return Ok(exact);
        }
        // What fast-math flags allow is not defined, so only the same operation is known to match.
        let relaxed =
            Scalar::unknown(self.store, ("relaxed", typed), bits, (typed.to, typed.width));
        let may_be_poison =
            [K::Fast, K::Nnan, K::Ninf].into_iter().any(|flag| typed.flags.has(flag));
        let relaxed = Scalar {
            poison: relaxed.poison & self.store.truth(may_be_poison) | exact.poison,
            ..relaxed
        };
        Ok(Scalar::select(self.choice((typed, bits), 1), relaxed, exact))
    }
}
