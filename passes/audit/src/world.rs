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
use crate::meaning::promise::Promise;
use crate::memory::{Word, WordKey};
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
    pub is_poison: bool,
    origin: Origin,
}

/// Fixes a world: these inputs have these values, and the seed gives the rest.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub seed: u64,
    pub values: FxHashMap<u64, u64>,
    /// The inputs that are poison.
    pub poison: Vec<u64>,
    /// For inputs whose keys are not known beforehand: by the instruction that asks for them.
    pub by_site: FxHashMap<u64, u64>,
    /// Two pointers that are given point into one object.
    pub has_aliases: bool,
    /// Callees rewrite the memory that they can reach.
    pub callees_write: bool,
}

/// What the first version needs of a made-up object. A world may give it no more than that.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The lowest offset, and one past the highest.
    pub low: i64,
    pub high: i64,
    /// How many zero bits an address in it was said to end with.
    pub alignment: u8,
}

/// What a call did, by the stop that it is.
#[derive(Debug, Default)]
pub struct Outcome {
    pub result: Leaves,
    /// The address of the thrown type's descriptor, or zero for a foreign exception.
    pub throws: Option<u64>,
    pub writes: SmallVec<[Write; 1]>,
    /// The shared objects that it rewrites.
    pub rewrites: Vec<u64>,
}

/// A call's licence to write through one argument, and what was later read from there.
#[derive(Debug)]
pub struct Write {
    /// The stop that was passed the pointer. An earlier one than this call's has kept it.
    pub stop: usize,
    pub argument: usize,
    pub bytes: u64,
    /// Whether bytes that had a value are replaced too.
    pub replaces: bool,
    pub key: u64,
    pub callee: u64,
    /// The offset, the number of bytes and the value.
    pub stores: Vec<(u64, u32, u64)>,
}

/// Bytes behind a pointer that was passed at this or an earlier stop.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    pub stop: usize,
    pub operand: u32,
    pub bytes: u64,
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
    /// Made-up memory as it was on entry, or as a callee left it.
    pub memory: FxHashMap<WordKey, Word>,
    /// By object. One that is not listed is not needed at all.
    pub needs: FxHashMap<u64, Needs>,
    /// The first version ran to its end, so `needs` and `called` have all that it needs and calls.
    pub is_complete: bool,
    /// The first version has claimed more alignment than a stack slot or a global has.
    pub is_lucky: bool,
    /// The functions without side effects that the first version called.
    pub called: Vec<u64>,
    /// By stop: what a callee could read of the stack and the heap.
    pub exposed: Vec<SmallVec<[Exposure; 1]>>,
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
            needs: FxHashMap::default(),
            is_complete: false,
            is_lucky: false,
            called: Vec::new(),
            exposed: Vec::new(),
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
        site: Option<u64>,
        leaf: Leaf,
        promise: Promise,
        source: Source,
        repeats: u32,
    ) -> Datum {
        if let Some(&index) = self.by_key.get(&key) {
            return self.inputs[index as usize].datum(leaf.width);
        }
        let address = self.space.made_up(key);
        let hinted = || {
            let value = *self.plan.by_site.get(&site?)?;
            Some(if leaf.class == Class::Pointer && value != 0 { address } else { value })
        };
        let planned = self.plan.values.get(&key).copied().or_else(hinted);
        let wanted = planned.unwrap_or_else(|| self.ordinary(key, leaf, source, repeats));
        let others = || match leaf.class {
            Class::Float => FLOATS.iter().map(|&value| float_bits(value, leaf.width)).collect(),
            _ => vec![address, 1],
        };
        let value = promise.nearest(wanted & mask(leaf.width), leaf.width, others);
        let origin = self.term(Term::Input(self.inputs.len() as u32));
        let is_poison = self.plan.poison.contains(&key);
        self.by_key.insert(key, self.inputs.len() as u32);
        self.inputs.push(Input { key, value, leaf, promise, source, is_poison, origin });
        self.inputs[self.inputs.len() - 1].datum(leaf.width)
    }

    /// Notes that the first version needs `bytes` at `address`, which is in a made-up object.
    #[inline]
    pub fn need(&mut self, address: u64, bytes: u64, alignment: u8) {
        let low = self.space.offset(address);
        let high = low.saturating_add_unsigned(bytes);
        let needs =
            self.needs.entry(self.space.base(address)).or_insert(Needs { low, high, alignment });
        *needs = Needs {
            low: needs.low.min(low),
            high: needs.high.max(high),
            alignment: needs.alignment.max(alignment),
        };
    }

    /// The plan that gives this world again, whatever the seed would make up.
    pub fn replan(&self) -> Plan {
        let Plan { seed, has_aliases, callees_write, .. } = self.plan;
        Plan { has_aliases, callees_write, ..Plan::keeping(&self.inputs, seed) }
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

/// Where float arithmetic tends to go wrong.
const FLOATS: [f64; 12] = [
    1.0,
    -1.0,
    -2.5,
    0.0,
    -0.0,
    0.1,
    1e10,
    -1e10,
    300.75,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

impl Input {
    fn datum(&self, width: u32) -> Datum {
        if self.is_poison { Datum::POISON } else { Datum::known(self.value & mask(width)) }
            .from(self.origin)
    }

    /// A value at which arithmetic tends to go wrong.
    pub fn boundary(&self, constants: &[u64], dice: &mut Dice) -> u64 {
        let width = self.leaf.width;
        if self.leaf.class == Class::Float {
            let (sign, infinity) = (dice.roll() << (width - 1), float_bits(f64::INFINITY, width));
            // The least subnormal, the greatest number, and a signalling NaN.
            let extreme =
                dice.pick(&[1, infinity.wrapping_sub(1), infinity + 1]).unwrap_or(0) | sign;
            let plain = float_bits(dice.pick(&FLOATS).unwrap_or(0.0), width);
            return if dice.below(5) == 0 { extreme & mask(width) } else { plain };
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
        let values = inputs.iter().map(|input| (input.key, input.value)).collect();
        let poison = inputs.iter().filter(|input| input.is_poison).map(|input| input.key).collect();
        Plan { seed, values, poison, ..Plan::default() }
    }
}

/// Names one leaf of what the instruction `site` reads or gets from a call.
pub fn leaf_site(site: u64, leaf: usize) -> u64 {
    if leaf == 0 { site } else { mix(site, leaf as u64) }
}
