//! Polynomials over values and loop iterations, modulo a power of two.

use std::fmt::{self, Display};

use cranelift_entity::EntityRef;
use irlens_ir::{Function, Value};
use smallvec::{SmallVec, smallvec};

use crate::{LoopId, Loops};

/// Anything larger is left opaque, which bounds the cost of each instruction.
const MOST_TERMS: usize = 8;
const MOST_FACTORS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signedness {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    /// The low bits of a value that is at least as wide as the polynomial. A pointer is its address.
    Value(Value),
    /// A value of so many bits, which are fewer than the polynomial has.
    Extended(Value, u32, Signedness),
    /// How often the loop's back edge has been taken since the loop was entered.
    Iteration(LoopId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub coefficient: i64,
    pub factors: SmallVec<[Factor; 2]>,
}

/// Numbers are kept sign-extended. Terms are in order of appearance, never in that of constant
/// ids, which debug records sway. So compare with [`Polynomial::distance_from`].
#[derive(Clone, Debug)]
pub struct Polynomial {
    bits: u32,
    constant: i64,
    terms: Vec<Term>,
}

/// `start + step * iteration`, where neither part changes while the loop runs.
#[derive(Clone, Debug)]
pub struct Recurrence {
    pub start: Polynomial,
    pub step: Polynomial,
}

impl Factor {
    pub fn value(self) -> Option<Value> {
        match self {
            Factor::Value(value) | Factor::Extended(value, ..) => Some(value),
            Factor::Iteration(_) => None,
        }
    }

    pub fn iteration(self) -> Option<LoopId> {
        if let Factor::Iteration(id) = self { Some(id) } else { None }
    }

    /// Whether it is known on entry to the loop, given that something in the loop depends on it.
    pub fn is_invariant(self, function: &Function, loops: &Loops, id: LoopId) -> bool {
        match (self.iteration(), self.value().and_then(Value::instruction)) {
            (Some(other), _) => other != id && loops.encloses(other, id),
            (_, Some(value)) => function.block_of(value).is_some_and(|at| !loops.contains(id, at)),
            _ => true,
        }
    }

    fn rank(self) -> (u8, usize) {
        match (self.iteration(), self.value()) {
            (Some(id), _) => (3, id.index()),
            (_, Some(Value::Instruction(id))) => (2, id.index()),
            (_, Some(Value::Argument(index))) => (1, index as usize),
            _ => (0, 0),
        }
    }
}

fn wrap(number: i64, bits: u32) -> i64 {
    number << (64 - bits) >> (64 - bits)
}

impl Polynomial {
    pub fn number(bits: u32, number: i64) -> Polynomial {
        Polynomial { bits, constant: wrap(number, bits), terms: Vec::new() }
    }

    pub fn factor(bits: u32, factor: Factor) -> Polynomial {
        let term = Term { coefficient: wrap(1, bits), factors: smallvec![factor] };
        Polynomial { bits, constant: 0, terms: vec![term] }
    }

    /// From 1 to 64.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn factors(&self) -> impl Iterator<Item = Factor> {
        self.terms.iter().flat_map(|term| term.factors.iter().copied())
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The innermost loop whose iteration counts. The others all enclose it.
    pub fn innermost_loop(&self) -> Option<LoopId> {
        self.factors().filter_map(Factor::iteration).max()
    }

    pub fn is_invariant(&self, function: &Function, loops: &Loops, id: LoopId) -> bool {
        self.factors().all(|factor| factor.is_invariant(function, loops, id))
    }

    pub fn offset(&self, number: i64) -> Polynomial {
        Polynomial { constant: wrap(self.constant.wrapping_add(number), self.bits), ..self.clone() }
    }

    pub fn scaled(&self, scale: i64) -> Polynomial {
        let mut result = Polynomial::number(self.bits, self.constant.wrapping_mul(scale));
        for term in &self.terms {
            result.add_term(term.coefficient.wrapping_mul(scale), &term.factors);
        }
        result
    }

    pub fn plus(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut result = self.offset(other.constant);
        other.terms.iter().for_each(|term| result.add_term(term.coefficient, &term.factors));
        (self.bits == other.bits && result.terms.len() <= MOST_TERMS).then_some(result)
    }

    pub fn minus(&self, other: &Polynomial) -> Option<Polynomial> {
        self.plus(&other.scaled(-1))
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut result = self.scaled(other.constant);
        for right in &other.terms {
            result.add_term(self.constant.wrapping_mul(right.coefficient), &right.factors);
            for left in &self.terms {
                if left.factors.len() + right.factors.len() > MOST_FACTORS {
                    return None;
                }
                let mut factors = left.factors.clone();
                factors.extend_from_slice(&right.factors);
                factors.sort_by_key(|factor| factor.rank());
                result.add_term(left.coefficient.wrapping_mul(right.coefficient), &factors);
            }
        }
        (self.bits == other.bits && result.terms.len() <= MOST_TERMS).then_some(result)
    }

    /// `bits` is at most its own width.
    pub fn truncated(&self, bits: u32) -> Polynomial {
        let narrowed = |&factor: &Factor| match factor {
            Factor::Extended(value, from, _) if from >= bits => Factor::Value(value),
            _ => factor,
        };
        let mut result = Polynomial::number(bits, self.constant);
        for term in &self.terms {
            let factors: SmallVec<[Factor; 3]> = term.factors.iter().map(narrowed).collect();
            result.add_term(term.coefficient, &factors);
        }
        result
    }

    /// `self - other`, if that is a number.
    pub fn distance_from(&self, other: &Polynomial) -> Option<i64> {
        let is_parallel = (self.bits, self.terms.len()) == (other.bits, other.terms.len())
            && self.terms.iter().all(|term| other.terms.contains(term));
        is_parallel.then(|| wrap(self.constant.wrapping_sub(other.constant), self.bits))
    }

    /// The terms that `is_chosen` holds for, with the constant; and the other terms.
    pub fn partition(&self, is_chosen: impl Fn(&Term) -> bool) -> (Polynomial, Polynomial) {
        let (chosen, others) = self.terms.iter().cloned().partition(is_chosen);
        (Polynomial { terms: chosen, ..*self }, Polynomial { terms: others, constant: 0, ..*self })
    }

    /// Its start and step, if it is affine in the loop and does change there.
    pub fn recurrence(&self, function: &Function, loops: &Loops, id: LoopId) -> Option<Recurrence> {
        let iteration = Factor::Iteration(id);
        let (start, changing) = self.partition(|term| !term.factors.contains(&iteration));
        let mut step = Polynomial::number(self.bits, 0);
        for Term { coefficient, mut factors } in changing.terms {
            factors.remove(factors.iter().position(|&factor| factor == iteration)?);
            step.add_term(coefficient, &factors);
        }
        let is_affine = step.as_number() != Some(0)
            && [&start, &step].iter().all(|part| part.is_invariant(function, loops, id));
        is_affine.then_some(Recurrence { start, step })
    }

    /// Displays it as LLVM would: `{%base,+,4}<%loop>`.
    pub fn display<'a>(&'a self, function: &'a Function, loops: &'a Loops) -> impl Display + 'a {
        fmt::from_fn(move |out| self.write(out, function, loops))
    }

    fn write(&self, out: &mut fmt::Formatter, function: &Function, loops: &Loops) -> fmt::Result {
        let header = |id: LoopId| function.display(loops.header(id).into());
        if let Some(id) = self.innermost_loop()
            && let Some(Recurrence { start, step }) = self.recurrence(function, loops, id)
        {
            let (start, step) = (start.display(function, loops), step.display(function, loops));
            return write!(out, "{{{start},+,{step}}}<{}>", header(id));
        }
        let factor = |factor: &Factor| match *factor {
            Factor::Value(value) => function.display(value).to_string(),
            Factor::Extended(value, _, Signedness::Signed) => {
                format!("sext({})", function.display(value))
            }
            Factor::Extended(value, ..) => format!("zext({})", function.display(value)),
            Factor::Iteration(id) => format!("{{0,+,1}}<{}>", header(id)),
        };
        let term = |term: &Term| {
            let coefficient = (term.coefficient != 1).then(|| term.coefficient.to_string());
            let parts = coefficient.into_iter().chain(term.factors.iter().map(factor));
            parts.collect::<Vec<String>>().join(" * ")
        };
        let constant = (self.constant != 0 || self.terms.is_empty()).then_some(self.constant);
        let parts = self.terms.iter().map(term).chain(constant.map(|number| number.to_string()));
        out.write_str(&parts.collect::<Vec<String>>().join(" + "))
    }

    fn add_term(&mut self, coefficient: i64, factors: &[Factor]) {
        let found = self.terms.iter().position(|term| *term.factors == *factors);
        let before = match found {
            Some(index) => self.terms[index].coefficient,
            None if factors.is_empty() => self.constant,
            None => 0,
        };
        match (found, wrap(before.wrapping_add(coefficient), self.bits)) {
            (None, sum) if factors.is_empty() => self.constant = sum,
            (None, 0) => {}
            (None, coefficient) => self.terms.push(Term { coefficient, factors: factors.into() }),
            (Some(index), 0) => drop(self.terms.remove(index)),
            (Some(index), sum) => self.terms[index].coefficient = sum,
        }
    }
}
