//! Which ways each decision has gone, and the worlds that might take it the other ways.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::steer::{Change, join_objects, repair, solve};
use crate::halt::Halt;
use crate::machine::{case_value, choice_count};
use crate::pair::Pair;
use crate::random::Dice;
use crate::trace::{Decision, Run};
use crate::world::{Input, Plan, World};

/// How often to aim at one way, and how often to try to get a run past it to a stop.
const MOST_ATTEMPTS: u8 = 5;
const MOST_REPAIRS: u8 = 12;

#[derive(Clone, Copy, Default)]
struct Way {
    /// A run has gone this way and then reached a stop.
    is_covered: bool,
    attempts: u8,
    repairs: u8,
}

#[derive(Default)]
struct Site {
    ways: SmallVec<[Way; 2]>,
    /// The last run that met the site, and how often it did.
    run: u32,
    visits: u32,
}

struct Candidate {
    inputs: Rc<[Input]>,
    /// So many of the inputs stay as they are, but for the change.
    kept: usize,
    change: Option<Change>,
    /// The site and the way that it is meant to cover.
    goal: Option<(u64, usize)>,
}

#[derive(Default)]
pub struct Frontier {
    sites: FxHashMap<u64, Site>,
    queue: VecDeque<Candidate>,
    runs: u32,
    /// How many worlds have been mended with no way in mind since a new one was covered.
    mended: u8,
}

impl Frontier {
    pub fn next(&mut self, dice: &mut Dice) -> Option<Plan> {
        let is_open = |candidate: &Candidate| {
            candidate.goal.is_none_or(|(site, way)| !self.sites[&site].ways[way].is_covered)
        };
        let Candidate { inputs, kept, change, .. } =
            std::iter::from_fn(|| self.queue.pop_front()).find(is_open)?;
        let mut plan = Plan::keeping(&inputs[..kept], dice.roll());
        plan.values.extend(change.map(|(index, value)| (inputs[index].key, value)));
        Some(plan)
    }

    /// Learns from a run, and says whether it covers a new way.
    pub fn absorb(
        &mut self,
        pair: &Pair<'_>,
        world: &World,
        inputs: &Rc<[Input]>,
        run: &Run<'_>,
        dice: &mut Dice,
    ) -> bool {
        self.runs += 1;
        let (binding, mut is_new, mut stranded) = (run.binding_stops(), false, None);
        for decision in &run.decisions {
            let site = self.sites.entry(decision.program.site(decision.id)).or_default();
            if site.ways.is_empty() {
                site.ways
                    .resize(choice_count(&decision.program.function[decision.id]), Way::default());
            }
            let way = &mut site.ways[decision.choice];
            if decision.stops < binding {
                is_new |= !std::mem::replace(&mut way.is_covered, true);
            } else if !way.is_covered && way.repairs < MOST_REPAIRS && stranded.is_none() {
                way.repairs += 1;
                stranded = Some(decision);
            }
        }
        for decision in run.decisions.iter().filter(|decision| decision.condition.1.is_some()) {
            self.branch_out(pair, world, inputs, decision, dice);
        }
        if let Some(stranded) = stranded.filter(|_| !run.is_complete()) {
            let (kept, change) = rescue(pair, world, run, stranded, dice);
            let goal = Some((stranded.program.site(stranded.id), stranded.choice));
            self.queue.push_front(Candidate { inputs: inputs.clone(), kept, change, goal });
        }
        self.mended = if is_new { 0 } else { self.mended };
        // A run can end badly before it has decided anything.
        let mend = |dice: &mut Dice| match run.halt {
            Some(Halt::Undefined(_, culprit) | Halt::Open(culprit))
                if binding == 0 && stranded.is_none() =>
            {
                repair(world, run, culprit, dice)
            }
            _ => None,
        };
        if self.mended < MOST_REPAIRS
            && (is_new || stranded.is_some() || binding == 0)
            && let Some(change) = join_objects(world, dice).or_else(|| mend(dice))
        {
            self.mended += 1;
            let (inputs, kept) = (inputs.clone(), inputs.len());
            self.queue.push_front(Candidate { inputs, kept, change: Some(change), goal: None });
        }
        is_new
    }

    fn branch_out(
        &mut self,
        pair: &Pair<'_>,
        world: &World,
        inputs: &Rc<[Input]>,
        decision: &Decision<'_>,
        dice: &mut Dice,
    ) {
        let key = decision.program.site(decision.id);
        let Some(site) = self.sites.get_mut(&key) else { return };
        site.visits = if site.run == self.runs { site.visits + 1 } else { 1 };
        site.run = self.runs;
        // A loop meets the same site again and again, mostly to no new effect.
        if site.visits > 2 {
            return;
        }
        for (choice, way) in site.ways.iter_mut().enumerate() {
            if way.is_covered || way.attempts >= MOST_ATTEMPTS || choice == decision.choice {
                continue;
            }
            if let Some(change) = turn(pair, world, decision, choice, dice) {
                way.attempts += 1;
                let (inputs, kept) = (inputs.clone(), decision.inputs);
                self.queue.push_back(Candidate {
                    inputs,
                    kept,
                    change: Some(change),
                    goal: Some((key, choice)),
                });
            }
        }
    }
}

/// A change that might make `decision` go the way `choice`.
pub(super) fn turn(
    pair: &Pair<'_>,
    world: &World,
    decision: &Decision<'_>,
    choice: usize,
    dice: &mut Dice,
) -> Option<Change> {
    let (function, (value, origin)) = (&*decision.program.function, decision.condition);
    let wanted = case_value(pair, function, &function[decision.id], choice);
    let wanted =
        wanted.map_or_else(|| value.wrapping_add(1 + dice.roll() % 120), |wanted| wanted as u64);
    solve(world, origin, value, wanted, dice)
}

/// How to get a run that ended badly after `stranded` to a stop: the inputs to keep, and a change.
fn rescue(
    pair: &Pair<'_>,
    world: &World,
    run: &Run<'_>,
    stranded: &Decision<'_>,
    dice: &mut Dice,
) -> (usize, Option<Change>) {
    if let Some(Halt::Undefined(_, culprit) | Halt::Open(culprit)) = run.halt
        && let Some(change) = repair(world, run, culprit, dice).filter(|_| dice.below(5) > 0)
    {
        return (world.inputs.len(), Some(change));
    }
    let later =
        run.decisions.iter().skip_while(|decision| !std::ptr::eq(*decision, stranded)).skip(1);
    let mut later: Vec<&Decision<'_>> =
        later.filter(|decision| decision.condition.1.is_some()).collect();
    // A loop is best left early, and undefined behaviour avoided late.
    match run.halt {
        Some(Halt::OutOfFuel) => later.truncate(12),
        _ => drop(later.drain(..later.len().saturating_sub(3))),
    }
    let turned = dice.pick(&later).and_then(|decision| {
        let ways = choice_count(&decision.program.function[decision.id]);
        let choice = (decision.choice + 1 + dice.below(ways - 1)) % ways;
        Some((decision.inputs, Some(turn(pair, world, decision, choice, dice)?)))
    });
    turned.unwrap_or((stranded.inputs, None))
}
