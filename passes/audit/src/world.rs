//! Everything outside the function: its arguments, the memory it is given, and what its calls do.
//!
//! The first run makes these up as it meets them, by the type it reads them with. Later runs of
//! either version find them here, so all see one world.

use std::rc::Rc;

use irlens_debuginfo::{mask, mix};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::address::AddressSpace;
use crate::datum::{Datum, Leaves};
use crate::facts::Promise;
use crate::memory::Word;
use crate::origin::{Origin, Term};
use crate::random::Dice;
use crate::shape::{Class, Leaf, float_bits};

/// Where an input enters the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Argument(u32),
    Memory(u64),
    /// What the function at this address returns, writes through an argument, or throws.
    Result(u64),
    Written(u64),
    Throws(u64),
    /// Anything else that is left to chance.
    Choice,
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// Names the input in every run that meets it.
    pub key: u64,
    pub value: u64,
    pub leaf: Leaf,
    pub promise: Promise,
    pub source: Source,
    origin: Origin,
}

/// Fixes a world: these inputs have these values, and the seed gives the rest.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub seed: u64,
    pub values: FxHashMap<u64, u64>,
}

/// What a call did, by the stop that it is.
#[derive(Debug, Default)]
pub struct Outcome {
    pub result: Leaves,
    /// The address of the thrown type's descriptor, or zero for a foreign exception.
    pub throws: Option<u64>,
    pub writes: SmallVec<[Write; 1]>,
}

/// A call's licence to write through one argument, and what was later read from there.
#[derive(Debug)]
pub struct Write {
    pub argument: usize,
    pub bytes: u64,
    /// Whether bytes that had a value are replaced too.
    pub replaces: bool,
    pub key: u64,
    pub callee: u64,
    /// The offset, the number of bytes and the value.
    pub stores: Vec<(u64, u32, u64)>,
}

pub struct World {
    pub space: AddressSpace,
    pub plan: Plan,
    /// The integers that the function mentions.
    constants: Rc<[u64]>,
    pub inputs: Vec<Input>,
    by_key: FxHashMap<u64, u32>,
    /// How often each place has asked for an input.
    visits: FxHashMap<u64, u32>,
    pub terms: Vec<Term>,
    /// Made-up memory as it was on entry, by address over eight.
    pub memory: FxHashMap<u64, Word>,
    pub outcomes: Vec<Outcome>,
    /// The objects that no other input may point into.
    pub exclusive: Vec<u64>,
    /// The objects whose contents nobody sees after the return.
    pub private: Vec<u64>,
}

impl World {
    pub fn new(space: AddressSpace, plan: Plan, constants: Rc<[u64]>) -> World {
        World {
            space,
            plan,
            constants,
            inputs: Vec::with_capacity(32),
            by_key: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            visits: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            terms: Vec::with_capacity(64),
            memory: FxHashMap::default(),
            outcomes: Vec::new(),
            exclusive: Vec::new(),
            private: Vec::new(),
        }
    }

    /// Counts a visit to `site`, and says how many came before.
    pub fn visit(&mut self, site: u64) -> u32 {
        let count = self.visits.entry(site).or_default();
        *count += 1;
        *count - 1
    }

    /// The input called `key`. `repeats` says how often its place has been visited: a pointer
    /// that is asked for again and again is probably a list, which should end.
    pub fn input(
        &mut self,
        key: u64,
        leaf: Leaf,
        promise: Promise,
        source: Source,
        repeats: u32,
    ) -> Datum {
        if let Some(&index) = self.by_key.get(&key) {
            let input = &self.inputs[index as usize];
            return Datum::known(input.value & mask(leaf.width)).from(input.origin);
        }
        let planned = self.plan.values.get(&key).copied();
        let wanted = planned.unwrap_or_else(|| self.ordinary(key, leaf, source, repeats));
        let value = promise.nearest(wanted & mask(leaf.width), leaf.width, self.space.made_up(key));
        let origin = self.term(Term::Input(self.inputs.len() as u32));
        self.by_key.insert(key, self.inputs.len() as u32);
        self.inputs.push(Input { key, value, leaf, promise, source, origin });
        Datum::known(value).from(origin)
    }

    /// A value that is likely to take the function down its usual paths, and out of its loops.
    fn ordinary(&self, key: u64, leaf: Leaf, source: Source, repeats: u32) -> u64 {
        let mut dice = Dice(mix(self.plan.seed, key));
        let ends = dice.below(8) < repeats.min(5) as usize;
        match leaf.class {
            _ if matches!(source, Source::Throws(_)) => 0,
            Class::Pointer | Class::Integer if ends => 0,
            Class::Pointer => self.space.made_up(key),
            Class::Untyped if leaf.width == self.space.pointer_bits && dice.below(3) > 0 => {
                self.space.made_up(key)
            }
            Class::Float => float_bits(dice.below(9) as f64 / 2.0, leaf.width),
            _ if matches!(source, Source::Argument(_)) && dice.below(4) > 0 => {
                1 + dice.below(7) as u64
            }
            _ => match dice.below(16) {
                0..5 => 0,
                5..8 => 1,
                8 => dice.pick(&self.constants).unwrap_or(2),
                _ => 2 + dice.below(6) as u64,
            },
        }
    }

    #[inline]
    pub fn term(&mut self, term: Term) -> Origin {
        self.terms.push(term);
        Origin(self.terms.len() as u32)
    }

    pub fn term_of(&self, origin: Origin) -> Option<Term> {
        self.terms.get((origin.0 as usize).checked_sub(1)?).copied()
    }
}

impl Input {
    /// A value at which arithmetic tends to go wrong.
    pub fn boundary(&self, constants: &[u64], dice: &mut Dice) -> u64 {
        let width = self.leaf.width;
        if self.leaf.class == Class::Float {
            let choices =
                [-1.0, -2.5, 0.0, -0.0, 0.1, 1e10, -1e10, 300.75, f64::INFINITY, f64::NAN];
            return float_bits(dice.pick(&choices).unwrap_or(0.0), width);
        }
        let near =
            |value: u64, dice: &mut Dice| value.wrapping_add(dice.roll() % 3).wrapping_sub(1);
        let value = match dice.below(12) {
            0 | 1 => (1 + dice.roll() % 9).wrapping_neg(),
            2 => (dice.roll() % 300).wrapping_neg(),
            3 | 4 => near(dice.pick(constants).unwrap_or(0), dice),
            5 => near(1 << (width - 1), dice),
            6 => near(1 << dice.pick(&[7, 8, 15, 16, 31, 32]).unwrap_or(0), dice),
            7 => dice.roll(),
            8 => dice.roll() >> dice.below(64),
            9 => dice.roll() % 3,
            _ => dice.roll() % 70,
        };
        value & mask(width)
    }
}

impl Plan {
    pub fn keeping(inputs: &[Input], seed: u64) -> Plan {
        Plan { seed, values: inputs.iter().map(|input| (input.key, input.value)).collect() }
    }
}
