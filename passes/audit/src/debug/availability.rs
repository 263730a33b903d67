//! Where each variable has a location, as the back end would find it: a location reaches a block
//! only if all its predecessors agree on it, or a phi merges theirs.
//!
//! Instructions are numbered in reverse postorder, and a set of them is a list of ranges.

use std::ops::Range;

use cranelift_entity::EntityRef;
use irlens_analysis::{Given, join_locations};
use irlens_ir::{BlockId, Fragment, Function, InstructionId, Record, RecordKind};

use super::variables::{Instance, Variables};

/// After so many visits to blocks and records, locations end with their block.
const MOST_VISITS: usize = 40_000_000;
const MOST_ROUNDS: usize = 12;

pub struct Availability {
    ranks: Vec<u32>,
    /// By piece.
    located: Vec<Vec<Range<u32>>>,
    /// By scope.
    scoped: Vec<Vec<Range<u32>>>,
    /// The function was too large to follow locations across blocks everywhere.
    pub is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Location {
    /// Behind a back edge that has not been followed yet.
    Unvisited,
    None,
    Given(Given),
}

fn extend(ranges: &mut Vec<Range<u32>>, new: Range<u32>) {
    match ranges.last_mut() {
        _ if new.is_empty() => {}
        Some(last) if last.end == new.start => last.end = new.end,
        _ => ranges.push(new),
    }
}

impl Availability {
    pub fn new(function: &Function, variables: &Variables) -> Availability {
        let order = variables.cfg.reverse_postorder();
        let mut ranks = vec![u32::MAX; function.instruction_capacity()];
        let mut places = vec![usize::MAX; function.block_capacity()];
        let (mut starts, mut rank) = (Vec::with_capacity(order.len() + 1), 0);
        let mut runs: Vec<(u32, Range<u32>)> = Vec::new();
        for (place, &block) in order.iter().enumerate() {
            places[block.index()] = place;
            starts.push(rank);
            for id in function.entries(block) {
                ranks[id.index()] = rank;
                if function[id].is_record() || function[id].opcode == irlens_ir::Opcode::Phi {
                    continue;
                }
                let scope = variables.scopes.site(id).scope;
                match runs.last_mut() {
                    Some(run) if run.0 == scope => run.1.end += 1,
                    _ => runs.push((scope, rank..rank + 1)),
                }
                rank += 1;
            }
        }
        starts.push(rank);
        let mut scoped = vec![Vec::new(); variables.scopes.all.len()];
        for (scope, run) in runs {
            variables
                .scopes
                .outwards(scope)
                .for_each(|outer| extend(&mut scoped[outer as usize], run.clone()));
        }
        let exits = vec![Location::None; order.len()];
        let mut flow =
            Flow { function, variables, ranks: &ranks, places, starts, exits, visits: 0 };
        let mut located = Vec::with_capacity(variables.pieces.len());
        for instance in &variables.instances {
            located.extend(
                variables.pieces[instance.pieces.clone()]
                    .iter()
                    .map(|&piece| flow.follow(instance, piece)),
            );
        }
        let is_partial = flow.visits > MOST_VISITS;
        Availability { ranks, located, scoped, is_partial }
    }

    /// Whether `piece` has a location when `id` is about to run.
    pub fn has(&self, piece: u32, id: InstructionId) -> bool {
        let (ranges, rank) = (&self.located[piece as usize], self.ranks[id.index()]);
        ranges
            .get(ranges.partition_point(|range| range.end <= rank))
            .is_some_and(|range| range.start <= rank)
    }

    /// The share of its scope over which a variable has a location, by bits and instructions.
    /// A variable without bits or without code has none.
    pub fn share(&self, variables: &Variables, instance: &Instance) -> Option<f64> {
        let scope = &self.scoped[instance.scope as usize];
        let length: u32 = scope.iter().map(|range| range.end - range.start).sum();
        let (mut covered, mut bits) = (0.0, 0.0);
        for piece in instance.pieces.clone() {
            let overlap = |range: &Range<u32>| -> u32 {
                let rest = &scope[scope.partition_point(|run| run.end <= range.start)..];
                let touched = rest.iter().take_while(|run| run.start < range.end);
                touched.map(|run| run.end.min(range.end) - run.start.max(range.start)).sum()
            };
            let size = variables.pieces[piece].size as f64;
            covered += size * f64::from(self.located[piece].iter().map(overlap).sum::<u32>());
            bits += size;
        }
        (length > 0 && bits > 0.0).then(|| covered / (bits * f64::from(length)))
    }

    pub fn has_code(&self, scope: usize) -> bool {
        !self.scoped[scope].is_empty()
    }
}

struct Flow<'a> {
    function: &'a Function,
    variables: &'a Variables,
    ranks: &'a [u32],
    /// Each block's place in reverse postorder, and by that place its first rank and the location
    /// at its end.
    places: Vec<usize>,
    starts: Vec<u32>,
    exits: Vec<Location>,
    visits: usize,
}

impl Flow<'_> {
    fn record(&self, id: InstructionId) -> &Record {
        self.function[id].record().expect("an instance lists only records")
    }

    fn follow(&mut self, instance: &Instance, piece: Fragment) -> Vec<Range<u32>> {
        let (variables, function) = (self.variables, self.function);
        let is_home = |&id: &InstructionId| {
            variables.described(id).is_some_and(|found| found.is_home)
                && self.record(id).fragment().covers(piece)
        };
        if instance.records.iter().any(is_home) {
            return Vec::from_iter(std::iter::once(0..self.starts[self.starts.len() - 1]));
        }
        let place = |&id: &InstructionId| Some((self.places[function.block_of(id)?.index()], id));
        let records: Vec<(usize, InstructionId)> =
            instance.records.iter().filter_map(place).collect();
        let (Some(&(first, _)), order) = (records.first(), variables.cfg.reverse_postorder())
        else {
            return Vec::new();
        };
        let (mut ranges, mut end) = (Vec::new(), first);
        for round in 0..=MOST_ROUNDS {
            let is_local = round == MOST_ROUNDS || self.visits > MOST_VISITS;
            let (mut at, mut reach, mut rest, mut is_settled) = (first, first, &records[..], true);
            ranges.clear();
            while let Some(&block) =
                order.get(at).filter(|_| at <= reach.max(end) || !rest.is_empty())
            {
                let mut location = match is_local || at > reach {
                    true => Location::None,
                    false => self.join(block, round == 0, &mut is_settled),
                };
                let mut start = self.starts[at];
                while let Some((&(_, id), later)) =
                    rest.split_first().filter(|(next, _)| next.0 == at)
                {
                    if location != Location::None {
                        extend(&mut ranges, start..self.ranks[id.index()]);
                    }
                    (location, start, rest) =
                        (self.transfer(location, id, piece), self.ranks[id.index()], later);
                    self.visits += 1;
                }
                if location != Location::None {
                    extend(&mut ranges, start..self.starts[at + 1]);
                    let next = variables
                        .cfg
                        .successors(block)
                        .iter()
                        .map(|next| self.places[next.index()]);
                    reach = next.fold(reach, usize::max);
                }
                is_settled &= round == 0 || self.exits[at] == location;
                self.exits[at] = if is_local { Location::None } else { location };
                self.visits += 1;
                at = match rest.first() {
                    Some(next) if is_local || at >= reach.max(end) => next.0,
                    None if is_local => break,
                    _ => at + 1,
                };
            }
            end = end.max(at.min(order.len()).saturating_sub(1));
            if is_settled || is_local {
                break;
            }
        }
        self.exits[first..=end].fill(Location::None);
        ranges
    }

    fn transfer(&self, held: Location, id: InstructionId, piece: Fragment) -> Location {
        let (record, described) = (self.record(id), self.variables.described(id));
        match (held, described) {
            (_, Some(described)) if described.slots.is_empty() => held,
            (_, Some(described)) if record.fragment().covers(piece) => {
                match described.is_kill && !described.is_linked {
                    true => Location::None,
                    false => Location::Given(Given { record: id, phi: None }),
                }
            }
            // A fragment ends all of any value that it overlaps.
            (Location::Given(Given { record: earlier, .. }), _)
                if [record, self.record(earlier)]
                    .iter()
                    .all(|record| record.kind == RecordKind::Value)
                    && record.fragment().overlaps(self.record(earlier).fragment()) =>
            {
                Location::None
            }
            _ => held,
        }
    }

    fn join(&mut self, block: BlockId, is_first_round: bool, is_settled: &mut bool) -> Location {
        let predecessors = self.variables.cfg.predecessors(block);
        self.visits += predecessors.len();
        let exit = |from: BlockId| match self.places[from.index()] {
            usize::MAX => Location::Unvisited,
            place if is_first_round && place >= self.places[block.index()] => Location::Unvisited,
            place => self.exits[place],
        };
        let mut is_guess = false;
        for &from in predecessors {
            match exit(from) {
                Location::None => return Location::None,
                Location::Unvisited => is_guess |= self.places[from.index()] != usize::MAX,
                Location::Given(_) => {}
            }
        }
        *is_settled &= !is_guess;
        let leaving = |from| if let Location::Given(it) = exit(from) { Some(it) } else { None };
        let is_in_memory = |id| self.variables.described(id).is_some_and(|found| found.is_linked);
        let (joined, tried) =
            join_locations(self.function, &self.variables.cfg, block, leaving, is_in_memory);
        self.visits += tried;
        joined.map_or(Location::None, Location::Given)
    }
}
