//! What the pieces of variables hold.

use std::ops::Range;
use std::rc::Rc;

use irlens_debuginfo::stack::is_direct;
use irlens_debuginfo::{
    Argument, Arithmetic, Context, Evaluated, Operator, Reading, Variables, evaluate,
};
use irlens_ir::{InstructionId, Keyword as K, Opcode, Record, RecordKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::encoder::{Attempt, Encoder, Failure, Held, Piece, Shared, State};
use super::operations::Operands;
use super::scalar::{Scalar, joined, slice};
use crate::meaning::bits::Bits;
use crate::meaning::integer;
use crate::solver::Term;

/// The arithmetic of a DWARF expression on terms. `is_defined` gathers what it requires.
struct Words<'s> {
    is_defined: Term<'s>,
}

impl<'s> Arithmetic for Words<'s> {
    type Word = Term<'s>;

    fn constant(&mut self, bits: u64) -> Term<'s> {
        self.is_defined.constant(64, bits.into())
    }

    fn apply(&mut self, operator: Operator, a: Term<'s>, b: Term<'s>) -> Term<'s> {
        use Operator::*;
        let holds = |predicate: K| integer::holds(predicate, &a, &b).extend(64, false);
        let opcode = match operator {
            Add => Opcode::Add,
            Sub => Opcode::Sub,
            Mul => Opcode::Mul,
            SDiv => Opcode::SDiv,
            UDiv => Opcode::UDiv,
            SRem => Opcode::SRem,
            URem => Opcode::URem,
            And => Opcode::And,
            Or => Opcode::Or,
            Xor => Opcode::Xor,
            Shl => Opcode::Shl,
            LShr => Opcode::LShr,
            AShr => Opcode::AShr,
            Eq => return holds(K::Eq),
            Ne => return holds(K::Ne),
            Slt => return holds(K::Slt),
            Sle => return holds(K::Sle),
            Ult => return holds(K::Ult),
            Ule => return holds(K::Ule),
        };
        a.apply(opcode, &b)
    }

    fn extend(&mut self, word: Term<'s>, width: u32, is_signed: bool) -> Term<'s> {
        word.extract(0, width).extend(64, is_signed)
    }

    fn require(&mut self, condition: Term<'s>) -> bool {
        self.is_defined = self.is_defined & !condition.is(0);
        true
    }

    fn load(&mut self, _: Term<'s>, _: Option<u32>) -> Result<Term<'s>, Evaluated<Term<'s>>> {
        Err(Evaluated::Unknown)
    }
}

fn width(piece: Piece) -> u32 {
    piece.2.size.clamp(1, 128) as u32
}

/// For each instance, its identity and how many before it have the same.
fn names(variables: &Variables, frame: Context) -> Vec<(u64, usize)> {
    let mut counts: FxHashMap<u64, usize> = FxHashMap::default();
    let name = |instance| {
        let identity = variables.identity(instance, frame);
        let count = counts.entry(identity).or_default();
        *count += 1;
        (identity, *count)
    };
    variables.instances.iter().map(name).collect()
}

pub fn pieces_by_name(variables: &Variables) -> FxHashMap<(u64, usize), Option<Range<usize>>> {
    let pieces = variables.instances.iter().map(|it| Some(it.pieces.clone()));
    names(variables, Context::OUTERMOST).into_iter().zip(pieces).collect()
}

impl<'s> Held<'s> {
    fn of(value: Scalar<'s>) -> Held<'s> {
        let truth = |it: bool| value.bits.truth(it);
        Held { is_present: truth(true), is_open: truth(false), value, alternative: value.bits }
    }

    pub fn select(condition: Term<'s>, yes: Held<'s>, no: Held<'s>) -> Held<'s> {
        Held {
            is_present: condition.choose(yes.is_present, no.is_present),
            is_open: condition.choose(yes.is_open, no.is_open),
            value: Scalar::select(condition, yes.value, no.value),
            alternative: condition.choose(yes.alternative, no.alternative),
        }
    }

    /// Whether `shown` has the value that this has, if this has one.
    pub fn has_value_of(self, shown: Held<'s>) -> Term<'s> {
        let is_equal =
            self.value.bits.equals(&shown.value.bits) | self.value.bits.equals(&shown.alternative);
        self.is_present & (self.value.poison | !shown.value.poison & is_equal)
    }

    /// Whether a debugger that shows `shown` tells the truth.
    pub fn allows(self, shown: Held<'s>) -> Term<'s> {
        shown.is_present.implies(self.has_value_of(shown)) | self.is_present & self.is_open
    }
}

impl<'s> Shared<'s, '_> {
    pub fn held(&self, state: &State<'s>, piece: Piece) -> Held<'s> {
        state.held.get(&piece).copied().unwrap_or_else(|| match state.start {
            0 => self.absent(piece),
            start => {
                Held::of(Scalar::of(self.store.unknown(("held", start, piece), &[], width(piece))))
            }
        })
    }

    fn absent(&self, piece: Piece) -> Held<'s> {
        Held {
            is_present: self.store.truth(false),
            ..Held::of(Scalar::of(self.store.constant(width(piece), 0)))
        }
    }
}

impl<'s> Encoder<'_, 's, '_> {
    pub fn find_pieces(&mut self) -> Attempt<()> {
        let (own, new) = (self.program.variables(), self.shared.pair.after.subject.variables());
        if own.has_assigns && !new.instances.is_empty() {
            return Err(Failure::Unsupported("assignment tracking"));
        }
        let twins = || Failure::Unsupported("two inlined calls with the same location");
        let context = self.frame.as_ref().map(|it| it.context);
        for name in names(own, context.unwrap_or(Context::OUTERMOST)) {
            if context.is_some() && self.unmatched.contains_key(&(name.0, 2)) {
                return Err(twins());
            }
            let numbers = self.unmatched.get_mut(&name).map_or(Some(0..0), Option::take);
            let piece = |at: usize| ((name.0, name.1, new.pieces[at]), at as u32);
            self.pieces.push(numbers.ok_or_else(twins)?.map(piece).collect());
        }
        Ok(())
    }

    /// Every variable of the second version must be one of this.
    pub fn check_matched(&self) -> Attempt<()> {
        match self.unmatched.values().all(Option::is_none) {
            true => Ok(()),
            false => Err(Failure::Unsupported("a variable that is new")),
        }
    }

    /// The pieces that the record `id` says something of.
    fn described(&self, id: InstructionId) -> Option<(&'s Record, SmallVec<[Piece; 1]>)> {
        let (record, described) =
            self.program.function[id].record().zip(self.program.variables().described(id))?;
        let pieces = self.pieces[described.instance as usize].iter().map(|it| it.0);
        Some((record, pieces.filter(|piece| record.fragment().overlaps(piece.2)).collect()))
    }

    pub fn add_homes(&mut self, slot: InstructionId, pointer: Scalar<'s>) -> Attempt<()> {
        for &id in self.program.variables().homes.get(&slot).into_iter().flatten() {
            let Some((record, pieces)) = self.described(id) else { continue };
            for piece in pieces {
                let offset = piece.2.offset.wrapping_sub(record.fragment().offset);
                if !record.expression.without_fragment().is_empty()
                    || !record.fragment().covers(piece.2)
                    || offset % 8 != 0
                {
                    return Err(Failure::Unsupported("a variable at a computed address"));
                }
                let bits = pointer.bits.with(Opcode::Add, (offset / 8).into());
                self.homes.insert(piece, Scalar { bits, ..pointer });
            }
        }
        Ok(())
    }

    /// Whether a piece that lives in a stack slot is followed by its value. Otherwise both versions
    /// must keep it at one shared address.
    pub fn reads(&self, piece: Piece) -> bool {
        self.shared.is_whole && piece.2.size <= 128 && !self.shared.pair.is_big_endian
    }

    pub fn read_homes(&mut self) {
        let homes = self.homes.iter().filter(|it| self.shared.is_whole && self.reads(*it.0));
        let mut homes: Vec<(Piece, Scalar<'s>)> = homes.map(|(&piece, &at)| (piece, at)).collect();
        homes.sort_unstable_by_key(|it| it.0);
        for (piece, pointer) in homes {
            if let Some(scalar) =
                self.written(pointer, piece.2.size / 8).filter(|it| it.bits.size() == width(piece))
            {
                self.assign(
                    piece,
                    Held::of(Scalar::of(scalar.bits).poison_if(scalar.poison)),
                    self.is_first(),
                );
                continue;
            }
            // An object marks the bytes that were never written, since no byte of a slot has its own.
            let unset = Scalar { object: pointer.object, ..Scalar::of(self.store.constant(8, 0)) };
            let bytes = self.bytes(pointer, piece.2.size.div_ceil(8).max(1), || unset);
            let is_private = self.store.truth(self.region(pointer) > 0);
            let is_open =
                bytes.iter().fold(is_private, |all, it| all & it.object.equals(&pointer.object));
            let held = Held::of(slice(&bytes, 0, width(piece)));
            self.assign(
                piece,
                Held {
                    is_open,
                    value: held.value.poison_if(is_open & self.store.truth(!self.is_first())),
                    ..held
                },
                self.is_first(),
            );
        }
    }

    fn assign(&mut self, piece: Piece, held: Held<'s>, is_history: bool) {
        let moment = self.moment(self.store.truth(true));
        if self.is_first() {
            self.history.push((piece, moment, self.shared.held(&self.state, piece)));
        }
        self.history.extend(is_history.then_some((piece, moment, held)));
        Rc::make_mut(&mut self.state.held).insert(piece, held);
    }

    pub fn record(&mut self, id: InstructionId) -> Attempt<()> {
        let (Some((record, pieces)), Some(described)) =
            (self.described(id), self.program.variables().described(id))
        else {
            return Ok(());
        };
        if described.is_home || pieces.is_empty() || described.is_kill && !record.assigns() {
            return Ok(());
        } else if !described.is_dominated {
            return Err(Failure::Unsupported("a record that its operand does not dominate"));
        }
        let values = record.locations.iter().filter(|_| !described.is_kill).map(|it| it.value);
        let operands = self.operands(values)?;
        for piece in pieces {
            let held = match () {
                _ if self.homes.contains_key(&piece) => {
                    return Err(Failure::Unsupported("a variable with two kinds of record"));
                }
                _ if described.is_kill => self.shared.absent(piece),
                _ if record.fragment().covers(piece.2) => self.located(record, piece, &operands),
                _ => Held::of(Scalar::of(self.store.variable(width(piece)))),
            };
            self.assign(piece, held, true);
        }
        Ok(())
    }

    fn located(&self, record: &Record, piece: Piece, operands: &Operands<'s>) -> Held<'s> {
        let scalars = || operands.iter().flat_map(|it| &it.1);
        let poison = scalars().fold(self.store.truth(false), |any, it| any | it.poison);
        let held = |bits: Term<'s>| Held::of(Scalar::of(bits).poison_if(poison));
        let (offset, size) = (piece.2.offset - record.fragment().offset, piece.2.size);
        let part = |bits: Term<'s>| {
            (size > 0 && offset + size <= bits.size().into())
                .then(|| bits.extract(offset as u32, size as u32))
        };
        let is_declare = record.kind == RecordKind::Declare;
        let computed = if !is_declare && is_direct(&record.expression) {
            operands.first().and_then(|it| joined(&it.1)).and_then(|bits| match part(bits) {
                Some(part) => Some(held(part)),
                // A debugger fills the rest of a narrow value with zeros or with its sign.
                None if offset == 0
                    && bits.size() < width(piece)
                    && size <= 64
                    && (bits.size() == 1 || !self.is_first()) =>
                {
                    Some(Held {
                        alternative: bits.extend(width(piece), true),
                        ..held(bits.extend(width(piece), false))
                    })
                }
                None => None,
            })
        } else {
            let argument =
                |((_, value), operand): (&(_, super::scalar::Scalars<'s>), &irlens_ir::Operand)| {
                    let bits =
                        Some(value[0].bits).filter(|bits| value.len() == 1 && bits.size() <= 64)?;
                    let is_constant = self.program.function.as_constant(operand.value).is_some()
                        && bits.value().is_some();
                    Some(Argument { bits: bits.extend(64, false), width: bits.size(), is_constant })
                };
            let arguments: Option<Vec<Argument<Term<'s>>>> =
                operands.iter().zip(&record.locations).map(argument).collect();
            let mut words = Words { is_defined: self.store.truth(true) };
            let mut read = |reading: Reading| match evaluate(
                &record.expression,
                is_declare,
                arguments.as_ref()?,
                reading,
                &mut words,
            ) {
                Evaluated::Value(word) => part(word),
                _ => None,
            };
            match [Reading::Plain, Reading::Typed, Reading::SignExtended].map(&mut read) {
                [Some(plain), Some(typed), Some(extended)] => {
                    let held = held(plain);
                    let is_open = !plain.equals(&typed) | !plain.equals(&extended);
                    Some(Held {
                        is_open,
                        alternative: typed,
                        value: held.value.poison_if(!words.is_defined),
                        ..held
                    })
                }
                _ => None,
            }
        };
        // What is not worked out here, such as a value in memory, matches only the same location.
        computed.unwrap_or_else(|| {
            let bits: Vec<Term<'s>> = scalars().map(|it| it.bits).collect();
            held(self.store.unknown((&record.expression, is_declare, piece), &bits, width(piece)))
        })
    }
}
