//! Asking the SAT library for values that make terms true.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use irlens_ir::Opcode;
use rustc_hash::FxHashMap;

use super::gates::{Gate, Gates, Wire};
use super::term::{Id, Node, Store, Term};

/// So many gates cost as much as one conflict.
const GATES_PER_CONFLICT: u64 = 20;
/// A conflict counts once more for so many gates of its circuit.
const GATES_PER_WEIGHT: u64 = 5000;

/// The work that is left, counted in conflicts so that an answer is repeatable.
pub struct Budget<'a> {
    conflicts: Cell<u64>,
    /// What a conflict counts as. It takes longer to come to one in a large circuit.
    weight: Cell<u64>,
    cancel: Option<&'a AtomicBool>,
}

impl<'a> Budget<'a> {
    pub fn new(conflicts: u64, cancel: Option<&'a AtomicBool>) -> Budget<'a> {
        Budget { conflicts: Cell::new(conflicts), weight: Cell::new(1), cancel }
    }

    pub fn spend(&self, conflicts: u64) {
        self.conflicts.set(self.conflicts.get().saturating_sub(conflicts));
    }

    pub fn is_spent(&self) -> bool {
        self.conflicts.get() == 0 || self.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

impl Callbacks for &Budget<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.spend(if matches!(kind, ClauseKind::Learnt) { self.weight.get() } else { 0 });
    }

    fn stop(&self) -> bool {
        self.is_spent()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    /// [`Solver::value`] gives the values.
    Possible,
    OutOfBudget,
}

pub struct Solver<'s, 'b> {
    store: &'s Store,
    budget: &'b Budget<'b>,
    gates: Gates,
    bits: FxHashMap<Id, Vec<Wire>>,
    /// The applications of unknown functions that have bits.
    unknowns: Vec<Id>,
    library: batsat::Solver<&'b Budget<'b>>,
    /// By gate, for those that the library has been told of.
    literals: Vec<Option<Lit>>,
    /// By gate, as far as they have been worked out from the last answer.
    values: Vec<bool>,
}

impl<'s, 'b> Solver<'s, 'b> {
    pub fn new(store: &'s Store, budget: &'b Budget<'b>) -> Solver<'s, 'b> {
        let library = batsat::Solver::new(SolverOpts::default(), budget);
        let (gates, bits, unknowns, literals, values) = Default::default();
        Solver { store, budget, gates, bits, unknowns, library, literals, values }
    }

    /// Whether `term` can be true together with all that was asked before.
    pub fn solve(&mut self, term: Term<'s>) -> Answer {
        let Some(wire) = self.wires(term).map(|bits| bits[0]) else { return Answer::OutOfBudget };
        self.require(wire);
        self.budget.weight.set(1 + self.gates.all.len() as u64 / GATES_PER_WEIGHT);
        loop {
            let answer = self.library.solve_limited(&[]);
            self.values.clear();
            if answer == lbool::FALSE {
                return Answer::Impossible;
            } else if answer != lbool::TRUE || self.budget.is_spent() {
                return Answer::OutOfBudget;
            } else if !self.mend_unknown_functions() {
                return Answer::Possible;
            }
        }
    }

    /// What `term` is under the last answer. A variable that played no part in it is 0.
    pub fn value(&mut self, term: Term<'s>) -> Option<u128> {
        let wires = self.wires(term)?.to_vec();
        Some(
            wires
                .into_iter()
                .rev()
                .fold(0, |value, wire| value << 1 | u128::from(self.holds(wire))),
        )
    }

    /// The same, if `term` played a part in the answer.
    pub fn known_value(&mut self, term: Term<'s>) -> Option<u128> {
        if self.bits.contains_key(&term.id) { self.value(term) } else { None }
    }

    fn holds(&mut self, wire: Wire) -> bool {
        for index in self.values.len()..=wire.gate() {
            let of = |wire: Wire| self.values[wire.gate()] != wire.is_negated();
            let literal = self.literals.get(index).copied().flatten();
            self.values.push(match self.gates.all[index] {
                Gate::False => false,
                Gate::Input => literal.is_some_and(|it| self.library.value_lit(it) == lbool::TRUE),
                Gate::And(a, b) => of(a) && of(b),
                Gate::Xor(a, b) => of(a) != of(b),
                Gate::Select(condition, yes, no) => of(if of(condition) { yes } else { no }),
            });
        }
        self.values[wire.gate()] != wire.is_negated()
    }

    /// The result of an unknown function starts out as free bits. Where an answer gives two results
    /// for the same arguments, this rules that out, and says so.
    fn mend_unknown_functions(&mut self) -> bool {
        let mut seen: FxHashMap<(u32, Vec<bool>), (Id, Vec<Wire>)> = FxHashMap::default();
        let mut clashes = Vec::new();
        for id in self.unknowns.clone() {
            let Node::Unknown { function, arguments } = self.store.term(id).node() else {
                continue;
            };
            let wires: Vec<Wire> =
                arguments.iter().flat_map(|it| &self.bits[it]).copied().collect();
            let values = wires.iter().map(|&wire| self.holds(wire)).collect();
            let first = seen.entry((function, values)).or_insert((id, wires.clone())).clone();
            if self.value(self.store.term(first.0)) != self.value(self.store.term(id)) {
                clashes.push((first, id, wires));
            }
        }
        for ((first, its_arguments), id, arguments) in &clashes {
            let same_arguments = self.gates.equal(its_arguments, arguments);
            let same_results = self.gates.equal(&self.bits[first], &self.bits[id]);
            let agrees = self.gates.or(!same_arguments, same_results);
            self.require(agrees);
        }
        self.budget.spend(clashes.len() as u64 + self.gates.all.len() as u64 / 200);
        !clashes.is_empty()
    }

    fn require(&mut self, wire: Wire) {
        self.literals.resize(self.gates.all.len(), None);
        let (mut new, mut pending) = (Vec::new(), vec![wire]);
        while let Some(gate) = pending.pop().map(Wire::gate) {
            if self.literals[gate].is_none() {
                self.literals[gate] = Some(Lit::new(self.library.new_var_default(), true));
                new.push(gate);
                match self.gates.all[gate] {
                    Gate::False | Gate::Input => {}
                    Gate::And(a, b) | Gate::Xor(a, b) => pending.extend([a, b]),
                    Gate::Select(condition, yes, no) => pending.extend([condition, yes, no]),
                }
            }
        }
        let Solver { literals, library, gates, .. } = self;
        let own = |gate: usize| literals[gate].expect("a gate's inputs are added with it");
        let of = |wire: Wire| if wire.is_negated() { !own(wire.gate()) } else { own(wire.gate()) };
        let mut buffer = Vec::new();
        let mut add = |clauses: &[&[Lit]]| {
            for clause in clauses {
                buffer.clear();
                buffer.extend_from_slice(clause);
                library.add_clause_reuse(&mut buffer);
            }
        };
        for gate in new {
            let out = own(gate);
            match gates.all[gate] {
                Gate::False => add(&[&[!out]]),
                Gate::Input => {}
                Gate::And(a, b) => add(&[&[!out, of(a)], &[!out, of(b)], &[out, !of(a), !of(b)]]),
                Gate::Xor(a, b) => {
                    let (a, b) = (of(a), of(b));
                    add(&[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]);
                }
                Gate::Select(condition, yes, no) => {
                    let (c, a, b) = (of(condition), of(yes), of(no));
                    add(&[&[!c, !a, out], &[!c, a, !out], &[c, !b, out], &[c, b, !out]]);
                    add(&[&[!a, !b, out], &[a, b, !out]]);
                }
            }
        }
        add(&[&[of(wire)]]);
    }

    /// The bits of `term`, unless the budget ends first.
    fn wires(&mut self, term: Term<'s>) -> Option<&[Wire]> {
        for id in self.store.parts(&[term.id], |id| !self.bits.contains_key(&id)) {
            let paid = self.gates.all.len() as u64 / GATES_PER_CONFLICT;
            let bits = self.spell_out(self.store.term(id));
            self.bits.insert(id, bits);
            self.budget.spend(self.gates.all.len() as u64 / GATES_PER_CONFLICT - paid);
            if self.budget.is_spent() {
                return None;
            }
        }
        Some(&self.bits[&term.id])
    }

    fn spell_out(&mut self, term: Term<'s>) -> Vec<Wire> {
        let Solver { gates, bits, unknowns, .. } = self;
        let (width, of) = (term.size() as usize, |id: Id| &bits[&id][..]);
        let constant = |value: u128| {
            let bit = |index: usize| if value >> index & 1 == 1 { Wire::TRUE } else { Wire::FALSE };
            (0..width).map(bit).collect::<Vec<Wire>>()
        };
        match term.node() {
            Node::Constant(value) => constant(value),
            node @ (Node::Variable(_) | Node::Unknown { .. }) => {
                unknowns.extend(matches!(node, Node::Unknown { .. }).then_some(term.id));
                (0..width).map(|_| gates.input()).collect()
            }
            Node::Binary(opcode, left, right) => binary(gates, opcode, of(left), of(right)),
            Node::Sum(offset, terms) => {
                let mut sum = constant(0);
                // What is added comes before what is taken away, so that `b - a` needs one adder.
                let (added, taken): (Vec<_>, Vec<_>) =
                    terms.iter().partition(|&&(_, factor)| factor >> (width - 1) == 0);
                added
                    .iter()
                    .for_each(|it: &&(Id, u128)| gates.add_multiple(&mut sum, of(it.0), it.1));
                gates.add_to(&mut sum, &constant(offset), false);
                taken.iter().for_each(|it| gates.add_multiple(&mut sum, of(it.0), it.1));
                sum
            }
            Node::Product(factors) => {
                let rest = factors[1..].iter();
                rest.fold(of(factors[0]).to_vec(), |product, &id| gates.multiply(&product, of(id)))
            }
            Node::Equal(left, right) => vec![gates.equal(of(left), of(right))],
            Node::Less { is_signed, left, right } => {
                vec![gates.less(of(left), of(right), is_signed)]
            }
            Node::ProductOverflows { is_signed, left, right } => {
                vec![gates.product_overflows(of(left), of(right), is_signed)]
            }
            Node::Extract { of: whole, low } => of(whole)[low as usize..][..width].to_vec(),
            Node::Concat { high, low } => [of(low), of(high)].concat(),
            Node::SignExtend(narrow) => {
                (0..width).map(|index| of(narrow)[index.min(of(narrow).len() - 1)]).collect()
            }
            Node::Select(condition, yes, no) => gates.choose(of(condition)[0], of(yes), of(no)),
        }
    }
}

fn binary(gates: &mut Gates, opcode: Opcode, a: &[Wire], b: &[Wire]) -> Vec<Wire> {
    let reversed = |bits: &[Wire]| bits.iter().rev().copied().collect::<Vec<Wire>>();
    let pairs = a.iter().copied().zip(b.iter().copied());
    match opcode {
        Opcode::And => pairs.map(|(a, b)| gates.and(a, b)).collect(),
        Opcode::Or => pairs.map(|(a, b)| gates.or(a, b)).collect(),
        Opcode::Xor => pairs.map(|(a, b)| gates.xor(a, b)).collect(),
        Opcode::Shl => reversed(&gates.shift_down(&reversed(a), b, Wire::FALSE)),
        Opcode::LShr => gates.shift_down(a, b, Wire::FALSE),
        Opcode::AShr => gates.shift_down(a, b, a[a.len() - 1]),
        Opcode::UDiv => gates.divide(a, b).0,
        _ => gates.divide(a, b).1,
    }
}
