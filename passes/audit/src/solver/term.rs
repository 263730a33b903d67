//! Terms over vectors of at most 128 bits. A store holds each term once, so two terms that are
//! built alike are the same term, and much is proved by that alone.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use irlens_ir::Opcode;
use rustc_hash::FxHashMap;

/// A term's operands have lower ids than the term.
pub type Id = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u128),
    Variable(u32),
    /// Of which nothing is known but that equal arguments give equal results.
    Unknown {
        function: u32,
        arguments: Rc<[Id]>,
    },
    /// `and`, `or`, `xor`, `udiv`, `urem`, and shifts by amounts that are not constant.
    Binary(Opcode, Id, Id),
    /// A constant, and terms in rising order, each with its coefficient.
    Sum(u128, Rc<[(Id, u128)]>),
    /// Two factors or more, in rising order.
    Product(Rc<[Id]>),
    Equal(Id, Id),
    Less {
        is_signed: bool,
        left: Id,
        right: Id,
    },
    ProductOverflows {
        is_signed: bool,
        left: Id,
        right: Id,
    },
    Extract {
        of: Id,
        low: u32,
    },
    Concat {
        high: Id,
        low: Id,
    },
    SignExtend(Id),
    Select(Id, Id, Id),
}

impl Node {
    pub fn visit_operands(&self, mut visit: impl FnMut(Id)) {
        match *self {
            Node::Constant(_) | Node::Variable(_) => {}
            Node::Unknown { ref arguments, .. } | Node::Product(ref arguments) => {
                arguments.iter().copied().for_each(visit)
            }
            Node::Sum(_, ref terms) => terms.iter().for_each(|term| visit(term.0)),
            Node::Extract { of, .. } | Node::SignExtend(of) => visit(of),
            Node::Binary(_, left, right)
            | Node::Equal(left, right)
            | Node::Less { left, right, .. }
            | Node::ProductOverflows { left, right, .. }
            | Node::Concat { high: left, low: right } => [left, right].into_iter().for_each(visit),
            Node::Select(condition, yes, no) => [condition, yes, no].into_iter().for_each(visit),
        }
    }
}

#[derive(Default)]
pub struct Store {
    terms: RefCell<Vec<Stored>>,
    ids: RefCell<FxHashMap<(Node, u32), Id>>,
    /// By the bytes that their names hash, all of them, so that no two names are taken for one.
    functions: RefCell<FxHashMap<Vec<u8>, u32>>,
}

struct Stored {
    node: Node,
    width: u32,
    has_undef: bool,
}

#[derive(Clone, Copy)]
pub struct Term<'s> {
    pub store: &'s Store,
    pub id: Id,
}

/// A hasher that forgets nothing.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn finish(&self) -> u64 {
        self.0.len() as u64
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }
}

impl Store {
    pub fn len(&self) -> usize {
        self.terms.borrow().len()
    }

    pub fn term(&self, id: Id) -> Term<'_> {
        Term { store: self, id }
    }

    /// The term for `node` as it stands, unsimplified.
    pub(super) fn intern(&self, node: Node, width: u32) -> Term<'_> {
        let mut terms = self.terms.borrow_mut();
        let mut ids = self.ids.borrow_mut();
        self.term(*ids.entry((node, width)).or_insert_with_key(|(node, _)| {
            let mut has_undef = false;
            node.visit_operands(|operand| has_undef |= terms[operand as usize].has_undef);
            terms.push(Stored { node: node.clone(), width, has_undef });
            terms.len() as Id - 1
        }))
    }

    pub fn constant(&self, width: u32, value: u128) -> Term<'_> {
        self.intern(Node::Constant(value & u128::MAX >> (128 - width)), width)
    }

    pub fn truth(&self, value: bool) -> Term<'_> {
        self.constant(1, value.into())
    }

    pub fn variable(&self, width: u32) -> Term<'_> {
        self.intern(Node::Variable(self.len() as u32), width)
    }

    /// A variable that [`Term::has_undef`] tells of, in every term that it is part of.
    pub fn undef(&self, width: u32) -> Term<'_> {
        let variable = self.variable(width);
        self.terms.borrow_mut()[variable.id as usize].has_undef = true;
        variable
    }

    /// A small number that is the same for equal names, and differs for all others.
    pub fn number_of(&self, name: impl Hash) -> u32 {
        let mut transcript = Transcript(Vec::with_capacity(64));
        name.hash(&mut transcript);
        let mut functions = self.functions.borrow_mut();
        let next = functions.len() as u32;
        *functions.entry(transcript.0).or_insert(next)
    }

    /// The unknown function called `name`, applied to `arguments`.
    pub fn unknown<'s>(&'s self, name: impl Hash, arguments: &[Term<'s>], width: u32) -> Term<'s> {
        let widths: Vec<u32> = arguments.iter().map(|argument| argument.size()).collect();
        let function = self.number_of((name, widths, width));
        let arguments = arguments.iter().map(|argument| argument.id).collect();
        self.intern(Node::Unknown { function, arguments }, width)
    }

    /// The terms that `roots` are made of, operands first. It does not look into a term unless
    /// that `is_wanted`.
    pub fn parts(&self, roots: &[Id], is_wanted: impl Fn(Id) -> bool) -> Vec<Id> {
        let (mut seen, mut pending) = (rustc_hash::FxHashSet::default(), roots.to_vec());
        while let Some(id) = pending.pop() {
            if is_wanted(id) && seen.insert(id) {
                self.term(id).node().visit_operands(|operand| pending.push(operand));
            }
        }
        let mut parts: Vec<Id> = seen.into_iter().collect();
        parts.sort_unstable();
        parts
    }
}

impl<'s> Term<'s> {
    pub fn node(self) -> Node {
        self.store.terms.borrow()[self.id as usize].node.clone()
    }

    pub fn size(self) -> u32 {
        self.store.terms.borrow()[self.id as usize].width
    }

    pub fn has_undef(self) -> bool {
        self.store.terms.borrow()[self.id as usize].has_undef
    }

    pub fn value(self) -> Option<u128> {
        match self.store.terms.borrow()[self.id as usize].node {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_false(self) -> bool {
        self.value() == Some(0)
    }

    pub fn is_true(self) -> bool {
        self.value() == Some(1)
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}
