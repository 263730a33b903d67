//! What is kept while one version is turned into terms, and what the two versions share.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use irlens_debuginfo::{Context, mask};
use irlens_ir::{
    AttributeSlot, AttributeValue, Attributes, Fragment, InstructionId, Keyword as K, Metadata,
    Name, Type,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::scalar::{Scalar, Scalars};
use crate::meaning::bits::Bits;
use crate::meaning::promise::Promise;
use crate::pair::Pair;
use crate::program::{Program, Which};
use crate::sameness::{Sameness, each_attribute};
use crate::solver::{Budget, Store, Term};
use crate::world::Plan;

pub const COUNT_BITS: u32 = 32;
/// The work of `whole` grows with the square of a function's size.
pub const MOST_INSTRUCTIONS: usize = 200;
/// No value has more.
const MOST_SCALARS: usize = 128;

/// Why there is no proof.
pub enum Failure {
    /// The prover does not cover this.
    Unsupported(&'static str),
    OutOfBudget,
    /// The versions may differ in this world.
    Doubt(Box<Plan>),
}

impl Failure {
    pub fn reason(&self) -> String {
        match self {
            Failure::Unsupported(what) => format!("the prover does not cover {what}"),
            Failure::OutOfBudget => "the prover ran out of its budget".to_owned(),
            Failure::Doubt(_) => {
                "the prover could not rule out a difference, but no run showed one".to_owned()
            }
        }
    }
}

pub type Attempt<T> = Result<T, Failure>;
pub const ODD_TYPE: Failure = Failure::Unsupported("one of its types");

/// The callees whose bodies stand for their calls in the first version.
pub type Inlined<'a> = FxHashMap<Name, Rc<Program<'a>>>;

pub struct Shared<'s, 'a> {
    pub pair: &'s Pair<'a>,
    pub inlined: &'s Inlined<'a>,
    pub store: &'s Store,
    pub budget: &'s Budget<'s>,
    pub same: Sameness<'a>,
    /// Memory is bytes. Otherwise a store is an event, and a load an unknown function.
    pub is_whole: bool,
    pub pointer_bits: u32,
    pub arguments: Vec<Scalars<'s>>,
    /// True of every run.
    pub facts: RefCell<Vec<Term<'s>>>,
    /// The choices of the second version that the first has yet to follow, by what they are about.
    pub leads: RefCell<FxHashMap<u32, Vec<Term<'s>>>>,
    /// The other choices of the first version. They are the prover's to make.
    pub choices: RefCell<Vec<Term<'s>>>,
    pub has_frozen: Cell<bool>,
    /// The attachments of the first version that claim something.
    pub claims: RefCell<Vec<&'s Metadata>>,
    pub claim_numbers: RefCell<FxHashMap<(Which, &'s Metadata), usize>>,
    pub memories: RefCell<Vec<Memory<'s>>>,
    pub bytes: RefCell<FxHashMap<(usize, Term<'s>), Scalar<'s>>>,
    pub memory_numbers: RefCell<FxHashMap<Memory<'s>, usize>>,
}

/// The contents of a region of memory. A number stands for an earlier one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Memory<'s> {
    /// As the caller or a callee left it, in this epoch.
    Given(Term<'s>),
    Uninitialised,
    Written {
        over: usize,
        address: Term<'s>,
        bytes: Rc<[Scalar<'s>]>,
        /// What was stored, if that was one scalar.
        only: Option<Scalar<'s>>,
    },
    Either(Term<'s>, usize, usize),
}

/// A part of a variable that the second version gives a location: the variable's identity, which
/// of those with that identity it is, and the part.
pub type Piece = (u64, usize, Fragment);

/// What a piece holds.
#[derive(Clone, Copy)]
pub struct Held<'s> {
    pub is_present: Term<'s>,
    /// There is no one true value.
    pub is_open: Term<'s>,
    pub value: Scalar<'s>,
    /// What another fair reading of its expression gives.
    pub alternative: Term<'s>,
}

/// Where a run is.
#[derive(Clone)]
pub struct State<'s> {
    /// The run comes here.
    pub guard: Term<'s>,
    /// Numbers the next event.
    pub count: Term<'s>,
    /// Names the time since the last event.
    pub epoch: Term<'s>,
    /// The shared memory, then that of each stack slot whose address nobody gets.
    pub memory: SmallVec<[usize; 2]>,
    /// The pieces that have been assigned since `start`, a block where `lockstep` knows only that
    /// the versions agree. The entry is 0.
    pub held: Rc<FxHashMap<Piece, Held<'s>>>,
    pub start: usize,
}

pub struct Event<'s> {
    pub id: InstructionId,
    /// Numbers all that must be the same in both versions.
    pub kind: u32,
    pub operands: Scalars<'s>,
    /// A `tail` call promises not to access the stack.
    pub is_tail: bool,
    /// A debugger's view is compared here.
    pub is_stop: bool,
    pub state: State<'s>,
}

/// A condition, with the number of the next event where it was met.
#[derive(Clone, Copy)]
pub struct Moment<'s> {
    pub when: Term<'s>,
    pub count: Term<'s>,
}

/// A call whose callee is being encoded.
pub struct Frame<'s> {
    /// The calls that lead here, which name the instances of the callee's variables.
    pub context: Context,
    /// Each of them is a `tail` call.
    pub is_tail: bool,
    pub returns: Vec<(State<'s>, Scalars<'s>)>,
}

pub struct Encoder<'e, 's, 'a> {
    pub shared: &'e Shared<'s, 'a>,
    pub store: &'s Store,
    /// The function under audit, or the callee of `frame`.
    pub program: &'s Program<'a>,
    pub frame: Option<Frame<'s>>,
    /// How many instructions the callees so far have.
    pub entered: usize,
    pub arguments: Vec<Scalars<'s>>,
    /// By instruction. Empty until it is encoded.
    pub values: Vec<Scalars<'s>>,
    pub state: State<'s>,
    pub undefined: Vec<Moment<'s>>,
    pub events: Vec<Event<'s>>,
    /// The values that records gave in the second version, and those that pieces had in the first.
    pub history: Vec<(Piece, Moment<'s>, Held<'s>)>,
    /// By instance, with the number of the piece in the second version.
    pub pieces: Vec<SmallVec<[(Piece, u32); 1]>>,
    /// The pieces of each instance of the second version, until one of this version takes them.
    pub unmatched: FxHashMap<(u64, usize), Option<Range<usize>>>,
    /// The addresses of the pieces that live in stack slots.
    pub homes: FxHashMap<Piece, Scalar<'s>>,
    /// The address and size of each private stack slot, and how many shared ones have each layout.
    pub private: Vec<(u128, u64)>,
    pub slots: FxHashMap<(u64, u64), u32>,
}

impl<'s, 'a> Shared<'s, 'a> {
    pub fn new(
        pair: &'s Pair<'a>,
        store: &'s Store,
        budget: &'s Budget<'s>,
        is_whole: bool,
        inlined: &'s Inlined<'a>,
    ) -> Attempt<Shared<'s, 'a>> {
        let [old, new] = [&*pair.before.subject, &*pair.after.subject];
        let (
            arguments,
            facts,
            leads,
            choices,
            has_frozen,
            claims,
            claim_numbers,
            memories,
            bytes,
            memory_numbers,
        ) = Default::default();
        let (same, pointer_bits) =
            (Sameness::new(old.target.module, new.target.module), old.target.pointer_bits);
        let mut shared = Shared {
            pair,
            inlined,
            store,
            budget,
            same,
            is_whole,
            pointer_bits,
            arguments,
            facts,
            leads,
            choices,
            has_frozen,
            claims,
            claim_numbers,
            memories,
            bytes,
            memory_numbers,
        };
        let header = |program: &Program<'a>| {
            let header = &program.function.header;
            Ok((header.ty, shared.number_of_attributes(program, &header.attributes, None)?))
        };
        if !shared.same.of_targets() || header(old)? != header(new)? {
            return Err(Failure::Unsupported("a change of its type, attributes or target"));
        }
        for (index, argument) in old.function.arguments.iter().enumerate() {
            let value = shared.unknown(old, argument.ty, ("argument", index), &[])?;
            shared.arguments.push(value);
        }
        Ok(shared)
    }

    /// The same for the same attributes. Promises of values, which are encoded, are left out, and
    /// so is a word that is `implied`.
    pub fn number_of_attributes(
        &self,
        program: &Program<'a>,
        attributes: &Attributes,
        implied: Option<K>,
    ) -> Attempt<u32> {
        let mut numbers = Vec::new();
        for attribute in each_attribute(program.target.module, attributes) {
            let is_of_value =
                matches!(attribute.slot, AttributeSlot::Result | AttributeSlot::Parameter(_));
            match attribute.value {
                AttributeValue::Type(ty) if !self.same.of_type(ty) => return Err(ODD_TYPE),
                _ if attribute.keyword() == K::Strictfp => {
                    return Err(Failure::Unsupported("`strictfp`"));
                }
                // Of a copied argument, the alignment is part of the calling convention.
                _ if attribute.keyword() == K::Align
                    && attributes
                        .0
                        .iter()
                        .any(|it| it.slot == attribute.slot && it.keyword() == K::Byval) => {}
                _ if Some(attribute.keyword()) == implied => continue,
                _ if is_of_value && Promise::default().add(attribute) => continue,
                _ => {}
            }
            numbers.push(self.store.number_of((attribute.slot, &attribute.key, &attribute.value)));
        }
        numbers.sort_unstable();
        Ok(self.store.number_of(("attributes", numbers)))
    }

    /// The type and the width of each scalar of `ty`.
    pub fn scalars(&self, program: &Program<'a>, ty: Type) -> Attempt<SmallVec<[(Type, u32); 1]>> {
        let (mut scalars, mut pending): (SmallVec<_>, SmallVec<[Type; 2]>) =
            (smallvec![], smallvec![ty]);
        for _ in 0..4 * MOST_SCALARS {
            let Some(ty) = pending.pop() else { return Ok(scalars) };
            let (element, length) = match ty {
                Type::Void => continue,
                Type::Array(array) => (array.element, array.length),
                Type::Vector(vector) if program.target.layout.bits(ty).is_some() => {
                    (vector.element, vector.length)
                }
                Type::Struct(_) | Type::Named(_) if self.same.of_type(ty) => {
                    pending.extend(
                        program
                            .target
                            .module
                            .struct_body(ty)
                            .ok_or(ODD_TYPE)?
                            .fields
                            .iter()
                            .rev()
                            .copied(),
                    );
                    continue;
                }
                _ => {
                    scalars.push((
                        ty,
                        match ty {
                            Type::Int(width @ 1..=128) => width,
                            Type::Float(kind) => kind.bits(),
                            Type::Pointer { space: 0, .. } => self.pointer_bits,
                            _ => return Err(ODD_TYPE),
                        },
                    ));
                    continue;
                }
            };
            if length > MOST_SCALARS as u64 {
                break;
            }
            pending.extend(std::iter::repeat_n(element, length as usize));
        }
        Err(ODD_TYPE)
    }

    /// Any value of type `ty`, the same for the same `name` and `arguments`.
    pub fn unknown(
        &self,
        program: &Program<'a>,
        ty: Type,
        name: impl Hash + Copy,
        arguments: &[Term<'s>],
    ) -> Attempt<Scalars<'s>> {
        let scalars = self.scalars(program, ty)?.into_iter().enumerate();
        Ok(scalars
            .map(|(index, scalar)| Scalar::unknown(self.store, (name, index), arguments, scalar))
            .collect())
    }

    /// Whether `new` is one of the things that `old` may be.
    pub fn refines(&self, old: Scalar<'s>, new: Scalar<'s>) -> Term<'s> {
        let is_same = match (old.bits.has_undef(), new.bits.has_undef()) {
            _ if old.bits.size() != new.bits.size() => self.store.truth(false),
            (true, _) if matches!(old.bits.node(), crate::solver::Node::Variable(_)) => {
                self.store.truth(true)
            }
            // A frozen value stays what it is, so it may not follow an `undef`.
            (true, true) if self.has_frozen.get() => self.store.truth(false),
            (false, true) => old.equals(new) & old.equals(new.again()),
            _ => old.equals(new),
        };
        old.poison | !new.poison & is_same
    }

    pub fn address(&self, value: u64) -> Term<'s> {
        self.store.constant(self.pointer_bits, (value & mask(self.pointer_bits)).into())
    }
}

impl<'s> Encoder<'_, 's, '_> {
    pub fn is_first(&self) -> bool {
        self.program.which == Which::Before
    }

    pub fn moment(&self, condition: Term<'s>) -> Moment<'s> {
        Moment { when: self.state.guard & condition, count: self.state.count }
    }

    pub fn undefined_if(&mut self, condition: Term<'s>) {
        if !condition.is_false() {
            self.undefined.push(self.moment(condition));
        }
    }

    /// It is undefined behaviour if `value` is poison, or not one value.
    pub fn require_defined(&mut self, value: Scalar<'s>) {
        self.undefined_if(value.poison);
        if value.bits.has_undef() {
            let other = value.with_undef(|width| self.undef(width));
            self.undefined_if(!value.bits.equals(&other.bits));
        }
    }

    pub fn undef(&self, width: u32) -> Term<'s> {
        let undef = self.store.undef(width);
        self.shared.choices.borrow_mut().extend(self.is_first().then_some(undef));
        undef
    }

    /// Something that is left to the optimiser. The second version may take any value. The first
    /// takes the same where it can, since a proof needs only one of its behaviours.
    pub fn choice(&self, about: impl Hash, width: u32) -> Term<'s> {
        let mut leads = self.shared.leads.borrow_mut();
        let leads = leads.entry(self.store.number_of((about, width))).or_default();
        if !self.is_first() {
            leads.push(self.store.variable(width));
            leads[leads.len() - 1]
        } else if !leads.is_empty() {
            if leads.len() > 1 { leads.remove(0) } else { leads[0] }
        } else if self.shared.is_whole {
            let choice = self.store.variable(width);
            self.shared.choices.borrow_mut().push(choice);
            choice
        } else {
            self.store.constant(width, 0)
        }
    }
}
