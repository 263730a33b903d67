//! Values as terms.

use irlens_ir::Type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::meaning::bits::Bits;
use crate::solver::{Node, Store, Term};

pub const OBJECT_BITS: u32 = 16;

/// An integer, a float, a pointer or a byte of memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scalar<'s> {
    pub bits: Term<'s>,
    pub poison: Term<'s>,
    /// The object that a pointer may access, or else 0.
    pub object: Term<'s>,
}

/// The scalars of a value of any type, in order.
pub type Scalars<'s> = SmallVec<[Scalar<'s>; 1]>;

impl<'s> Scalar<'s> {
    pub fn of(bits: Term<'s>) -> Scalar<'s> {
        Scalar { bits, poison: bits.truth(false), object: bits.constant(OBJECT_BITS, 0) }
    }

    /// Any value of the scalar type `ty`, the same for the same `name` and `arguments`.
    pub fn unknown(
        store: &'s Store,
        name: impl std::hash::Hash + Copy,
        arguments: &[Term<'s>],
        (ty, width): (Type, u32),
    ) -> Scalar<'s> {
        let part = |part: u8, width: u32| store.unknown((name, part), arguments, width);
        let object =
            if ty.is_pointer() { part(2, OBJECT_BITS) } else { store.constant(OBJECT_BITS, 0) };
        Scalar { bits: part(0, width), poison: part(1, 1), object }
    }

    pub fn poison_if(self, condition: Term<'s>) -> Scalar<'s> {
        Scalar { poison: self.poison | condition, ..self }
    }

    pub fn select(condition: Term<'s>, yes: Scalar<'s>, no: Scalar<'s>) -> Scalar<'s> {
        Scalar {
            bits: condition.choose(yes.bits, no.bits),
            poison: condition.choose(yes.poison, no.poison),
            object: condition.choose(yes.object, no.object),
        }
    }

    /// With `fresh(width)` in place of each `undef` that it is made of.
    pub fn with_undef(self, mut fresh: impl FnMut(u32) -> Term<'s>) -> Scalar<'s> {
        let (store, terms) = (self.bits.store, [self.bits, self.poison, self.object]);
        if !terms.iter().any(|term| term.has_undef()) {
            return self;
        }
        let parts = store.parts(&terms.map(|term| term.id), |id| store.term(id).has_undef());
        let variables =
            parts.into_iter().filter(|&id| matches!(store.term(id).node(), Node::Variable(_)));
        let replacements: FxHashMap<_, _> =
            variables.map(|id| (id, fresh(store.term(id).size()))).collect();
        let [bits, poison, object] = terms.map(|term| term.substitute(&replacements));
        Scalar { bits, poison, object }
    }

    /// What another use may see, since each use of `undef` may differ.
    pub fn again(self) -> Scalar<'s> {
        self.with_undef(|width| self.bits.store.undef(width))
    }

    pub fn equals(self, other: Scalar<'s>) -> Term<'s> {
        self.bits.equals(&other.bits) & self.object.equals(&other.object)
    }
}

/// The bits of all `scalars`, the first lowest, if there are 1 to 128.
pub fn joined<'s>(scalars: &[Scalar<'s>]) -> Option<Term<'s>> {
    let fits = scalars.iter().map(|it| it.bits.size()).sum::<u32>() <= 128;
    scalars.iter().filter(|_| fits).map(|it| it.bits).reduce(|low, high| high.concat(low))
}

/// `width` bits at `offset` of `scalars`, which are equally wide. A part of poison is poison.
pub fn slice<'s>(scalars: &[Scalar<'s>], offset: u32, width: u32) -> Scalar<'s> {
    let each = scalars[0].bits.size();
    let part = |index: u32| {
        let (low, high) = (offset.max(index * each), (offset + width).min((index + 1) * each));
        let scalar = scalars[index as usize];
        Scalar::of(scalar.bits.extract(low - index * each, high - low)).poison_if(scalar.poison)
    };
    (offset / each + 1..(offset + width).div_ceil(each)).map(part).fold(
        part(offset / each),
        |low, high| Scalar { bits: high.bits.concat(low.bits), ..low.poison_if(high.poison) },
    )
}
