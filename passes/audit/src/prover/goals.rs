//! The ways in which the second version could go wrong, and asking the solver for one.

use cranelift_entity::EntityRef;
use irlens_ir::{InstructionId, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, Encoder, Failure, Held, Moment, Piece, State};
use super::scalar::Scalar;
use crate::machine::argument_key;
use crate::meaning::bits::Bits;
use crate::solver::{Answer, Id, Node, Solver, Term};
use crate::world::{Plan, leaf_site};

/// How often the choices of the first version are made anew.
const MOST_ROUNDS: usize = 16;

/// The two versions, once the same part of both is encoded.
pub struct Both<'b, 'e, 's, 'a> {
    pub old: &'b Encoder<'e, 's, 'a>,
    pub new: &'b Encoder<'e, 's, 'a>,
}

impl<'s> Both<'_, '_, 's, '_> {
    /// Each is met if the second version does or shows something else. `ends` are where the encoded
    /// part is left without an event. Undefined behaviour is not included.
    pub fn goals(&self, ends: Option<&State<'s>>) -> Vec<Moment<'s>> {
        let (Both { old, new }, shared) = (self, self.old.shared);
        let (store, mut goals) = (old.store, Vec::new());
        let has_stack = !new.slots.is_empty()
            || new.program.is_variadic()
            || new.program.facts().parameters.iter().any(|it| it.copied.is_some());
        let mut by_count: FxHashMap<Option<u128>, Vec<_>> = FxHashMap::default();
        old.events
            .iter()
            .for_each(|it| by_count.entry(it.state.count.value()).or_default().push(it));
        let anywhere = store.variable(shared.pointer_bits);
        for second in &new.events {
            let count = second.state.count;
            let firsts: Vec<_> = match count.value() {
                Some(known) => [Some(known), None]
                    .iter()
                    .filter_map(|it| by_count.get(it))
                    .flatten()
                    .copied()
                    .collect(),
                None => old.events.iter().collect(),
            };
            for first in firsts {
                let meet =
                    first.state.guard & second.state.guard & first.state.count.equals(&count);
                let mut require =
                    |holds: Term<'s>| goals.push(Moment { when: meet & !holds, count });
                let claims_tail = second.is_tail && !first.is_tail && has_stack;
                if meet.is_false() || first.kind != second.kind || claims_tail {
                    require(store.truth(false));
                    continue;
                }
                first
                    .operands
                    .iter()
                    .zip(&second.operands)
                    .for_each(|(&one, &other)| require(shared.refines(one, other)));
                let memories = [first, second].map(|it| it.state.memory[0]);
                if memories[0] != memories[1] {
                    let [one, other] = memories
                        .map(|it| shared.byte(it, anywhere, Scalar::of(store.constant(8, 0))));
                    require(shared.refines(one, other));
                }
                if second.is_stop {
                    self.shown([&first.state, &second.state], second.id)
                        .into_iter()
                        .for_each(require);
                }
            }
        }
        // A record gives a value that its variable has at some time between the same two events.
        let mut history: FxHashMap<Piece, Vec<(Moment<'s>, Held<'s>)>> = FxHashMap::default();
        old.history.iter().for_each(|&(piece, moment, held)| {
            history.entry(piece).or_default().push((moment, held))
        });
        for &(piece, Moment { when, count }, shown) in &new.history {
            let was = history
                .get(&piece)
                .into_iter()
                .flatten()
                .map(|(at, held)| at.when & at.count.equals(&count) & held.has_value_of(shown));
            let states = old.events.iter().map(|it| &it.state).chain(ends);
            let states = states.filter(|it| !it.count.equals(&count).is_false());
            let is = states.map(|it| {
                it.guard & it.count.equals(&count) & shared.held(it, piece).allows(shown)
            });
            let is_true = was.chain(is).fold(!shown.is_present, |any, it| any | it);
            goals.push(Moment { when: when & !is_true, count });
        }
        goals.retain(|goal| !goal.when.is_false());
        goals
    }

    /// For each piece that has a location at `id` of the second version, whether it is true.
    pub fn shown(&self, states: [&State<'s>; 2], id: InstructionId) -> Vec<Term<'s>> {
        let mut pieces: Vec<Piece> = states.iter().flat_map(|it| it.held.keys()).copied().collect();
        pieces.sort_unstable();
        pieces.dedup();
        let is_true = |piece: Piece| {
            let [old, new] = states.map(|state| self.old.shared.held(state, piece));
            Some(old.allows(new)).filter(|it| !it.is_true()).filter(|_| {
                let mut all = self.new.pieces.iter().flatten();
                all.any(|it| it.0 == piece && self.new.program.availability().has(it.1, id))
            })
        };
        pieces.into_iter().filter_map(is_true).collect()
    }

    /// A piece in a stack slot that is not followed by its value must be in the same slot.
    pub fn check_homes(&self) -> Attempt<()> {
        let is_kept = |(piece, &pointer): (&Piece, &Scalar<'s>)| {
            self.new.reads(*piece)
                || self.new.region(pointer) == 0 && self.old.homes.get(piece) == Some(&pointer)
        };
        match self.new.homes.iter().all(is_kept) {
            true => Ok(()),
            false => Err(Failure::Unsupported("a variable that has moved to another stack slot")),
        }
    }

    /// Fails unless `goal` is impossible, for some choices of the first version. What is `known` is
    /// added only if it is needed.
    pub fn refute(&self, goal: Term<'s>, known: impl FnOnce() -> Term<'s>) -> Attempt<()> {
        let (store, shared) = (self.old.store, self.old.shared);
        let (mut solver, mut known) = (Solver::new(store, shared.budget), Some(known));
        let (mut goal, mut instance) = (goal, FxHashMap::default());
        let own: FxHashSet<Id> = shared.choices.borrow().iter().map(|it| it.id).collect();
        for _ in 0..MOST_ROUNDS {
            let parts = if own.is_empty() { Vec::new() } else { store.parts(&[goal.id], |_| true) };
            let choices: Vec<Term<'s>> =
                parts.iter().filter(|id| own.contains(id)).map(|&id| store.term(id)).collect();
            for choice in &choices {
                instance.entry(choice.id).or_insert(choice.like(0));
            }
            let chosen = goal.substitute(&instance);
            match if chosen.is_false() { Answer::Impossible } else { solver.solve(chosen) } {
                Answer::Impossible => return Ok(()),
                Answer::OutOfBudget => return Err(Failure::OutOfBudget),
                Answer::Possible => {}
            }
            if let Some(known) = known.take().map(|known| known()).filter(|it| !it.is_true()) {
                goal = goal & known;
                continue;
            }
            match self.better_choices(&mut solver, goal, &parts, &choices) {
                Some(better) => instance = better,
                None => break,
            }
        }
        Err(Failure::Doubt(Box::new(self.plan(&mut solver))))
    }

    /// Choices under which the first version agrees with the second on the input just found. A
    /// choice becomes a term of the second version that has its value, which may hold for all inputs.
    fn better_choices(
        &self,
        solver: &mut Solver<'s, '_>,
        goal: Term<'s>,
        parts: &[Id],
        choices: &[Term<'s>],
    ) -> Option<FxHashMap<Id, Term<'s>>> {
        let store = self.old.store;
        let (mut depends, mut fixed) =
            (choices.iter().map(|it| it.id).collect::<FxHashSet<Id>>(), FxHashMap::default());
        let mut candidates: Vec<(Term<'s>, u128)> = Vec::new();
        for term in parts.iter().filter(|_| !choices.is_empty()).map(|&id| store.term(id)) {
            let mut is_dependent = depends.contains(&term.id);
            term.node().visit_operands(|operand| is_dependent |= depends.contains(&operand));
            if is_dependent {
                depends.insert(term.id);
            } else if term.value().is_none() {
                let value = solver.value(term)?;
                fixed.insert(term.id, term.like(value));
                candidates.extend((term.size() > 1).then_some((term, value)));
            }
        }
        let mut inner = Solver::new(store, self.old.shared.budget);
        (!choices.is_empty() && inner.solve(!goal.substitute(&fixed)) == Answer::Possible)
            .then_some(())?;
        let mut choose = |choice: &Term<'s>| {
            let value = inner.value(*choice)?;
            let same = candidates.iter().filter(|it| it.0.size() == choice.size() && it.1 == value);
            let term = same
                .map(|it| it.0)
                .max_by_key(|it| (matches!(it.node(), Node::Variable(_)), it.id));
            Some((choice.id, term.unwrap_or(choice.like(value))))
        };
        choices.iter().map(&mut choose).collect()
    }

    /// The world of the solver's last answer, as far as the interpreter can be told it.
    fn plan(&self, solver: &mut Solver<'s, '_>) -> Plan {
        let (program, mut plan) = (self.old.program, Plan::default());
        let mut leaves = |scalars: &[Scalar<'s>]| -> Vec<(u64, bool)> {
            let limbs = |it: &Scalar<'s>| {
                let (bits, is_poison) = (
                    solver.known_value(it.bits).unwrap_or(1),
                    solver.known_value(it.poison) == Some(1),
                );
                (0..it.bits.size().div_ceil(64))
                    .map(move |limb| ((bits >> (64 * limb)) as u64, is_poison))
            };
            scalars.iter().flat_map(limbs).collect()
        };
        for (index, argument) in self.old.shared.arguments.iter().enumerate() {
            let is_pointer = program.function.arguments[index].ty.scalar().is_pointer();
            for (leaf, (value, is_poison)) in leaves(argument).into_iter().enumerate() {
                plan.values.extend(
                    (!is_pointer || value == 0).then_some((argument_key(index, leaf), value)),
                );
                plan.poison.extend(is_poison.then_some(argument_key(index, leaf)));
            }
        }
        let is_input = |id: &InstructionId| {
            matches!(program.function[*id].opcode, Opcode::Load | Opcode::Call)
        };
        for id in program.function.all_instructions().filter(is_input) {
            let value = &self.old.values[id.index()];
            let known = value.iter().map(|it| solver.known_value(it.bits)).enumerate();
            plan.by_site
                .extend(known.filter_map(|(leaf, it)| {
                    Some((leaf_site(program.site(id), leaf), it? as u64))
                }));
        }
        plan
    }
}
