//! Which location of a variable reaches each instruction, as the back end would find it: one
//! reaches a block only if all its predecessors agree on it, or a phi merges theirs.
//!
//! Instructions are numbered in reverse postorder. That number is an instruction's *rank*; a phi
//! or a record has the rank of the next other instruction.

use std::ops::Range;

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Fragment, Function, InstructionId, Opcode, Record, RecordKind};

use crate::joins::{Given, join_locations};
use crate::variables::{Instance, Variables};

/// After so many visits to blocks and records, locations end with their block.
const MOST_VISITS: usize = 40_000_000;
const MOST_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaching {
    /// Not assigned on every path.
    Unset,
    /// Ended by this record, or else by paths that disagree.
    Ended(Option<InstructionId>),
    Given(Given),
}

pub struct Flow<'a> {
    function: &'a Function,
    variables: &'a Variables,
    /// Without it an ended location counts as unset, and the blocks that it reaches are skipped.
    tells_ends: bool,
    /// By instruction. An unreachable one has `u32::MAX`.
    pub(crate) ranks: Vec<u32>,
    /// Each block's place in reverse postorder, and by that place its first rank and the location
    /// at its end.
    places: Vec<usize>,
    starts: Vec<u32>,
    exits: Vec<Reaching>,
    visits: usize,
}

impl<'a> Flow<'a> {
    pub fn new(function: &'a Function, variables: &'a Variables, tells_ends: bool) -> Flow<'a> {
        let order = variables.cfg.reverse_postorder();
        let mut ranks = vec![u32::MAX; function.instruction_capacity()];
        let mut places = vec![usize::MAX; function.block_capacity()];
        let (mut starts, mut rank) = (Vec::with_capacity(order.len() + 1), 0);
        for (place, &block) in order.iter().enumerate() {
            places[block.index()] = place;
            starts.push(rank);
            for id in function.entries(block) {
                ranks[id.index()] = rank;
                rank += u32::from(!matches!(function[id].opcode, Opcode::Record | Opcode::Phi));
            }
        }
        starts.push(rank);
        let exits = vec![Reaching::Unset; order.len()];
        Flow { function, variables, tells_ends, ranks, places, starts, exits, visits: 0 }
    }

    pub fn rank(&self, id: InstructionId) -> u32 {
        self.ranks[id.index()]
    }

    /// Whether the function was too large to follow locations across blocks everywhere.
    pub fn is_partial(&self) -> bool {
        self.visits > MOST_VISITS
    }

    /// Fills `runs` with the ranks at which `piece` is not unset, in order, and with what reaches
    /// them.
    pub fn follow(
        &mut self,
        instance: &Instance,
        piece: Fragment,
        runs: &mut Vec<(Range<u32>, Reaching)>,
    ) {
        let (variables, function) = (self.variables, self.function);
        runs.clear();
        let is_home = |&&id: &&InstructionId| {
            variables.described(id).is_some_and(|found| found.is_home)
                && self.record(id).fragment().covers(piece)
        };
        if let Some(&record) = instance.records.iter().find(is_home) {
            let everywhere = 0..self.starts[self.starts.len() - 1];
            return runs.push((everywhere, Reaching::Given(Given { record, phi: None })));
        }
        let place = |&id: &InstructionId| Some((self.places[function.block_of(id)?.index()], id));
        let records: Vec<(usize, InstructionId)> =
            instance.records.iter().filter_map(place).collect();
        let (Some(&(first, _)), order) = (records.first(), variables.cfg.reverse_postorder())
        else {
            return;
        };
        let mut end = first;
        for round in 0..=MOST_ROUNDS {
            let is_local = round == MOST_ROUNDS || self.visits > MOST_VISITS;
            let (mut at, mut reach, mut rest, mut is_settled) = (first, first, &records[..], true);
            runs.clear();
            while let Some(&block) =
                order.get(at).filter(|_| at <= reach.max(end) || !rest.is_empty())
            {
                let mut location = match is_local || at > reach {
                    true => Reaching::Unset,
                    false => self.join(block, round == 0, &mut is_settled),
                };
                let mut start = self.starts[at];
                while let Some((&(_, id), later)) =
                    rest.split_first().filter(|(next, _)| next.0 == at)
                {
                    if location != Reaching::Unset && start < self.ranks[id.index()] {
                        runs.push((start..self.ranks[id.index()], location));
                    }
                    (location, start, rest) =
                        (self.transfer(location, id, piece), self.ranks[id.index()], later);
                    self.visits += 1;
                }
                if location != Reaching::Unset {
                    runs.push((start..self.starts[at + 1], location));
                    let next = variables
                        .cfg
                        .successors(block)
                        .iter()
                        .map(|next| self.places[next.index()]);
                    reach = next.fold(reach, usize::max);
                }
                is_settled &= round == 0 || self.exits[at] == location;
                self.exits[at] = if is_local { Reaching::Unset } else { location };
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
        self.exits[first..=end].fill(Reaching::Unset);
    }

    fn record(&self, id: InstructionId) -> &Record {
        self.function[id].record().expect("an instance lists only records")
    }

    fn ended(&self, by: Option<InstructionId>) -> Reaching {
        if self.tells_ends { Reaching::Ended(by) } else { Reaching::Unset }
    }

    fn transfer(&self, held: Reaching, id: InstructionId, piece: Fragment) -> Reaching {
        let (record, Some(described)) = (self.record(id), self.variables.described(id)) else {
            return held;
        };
        let covers = record.fragment().covers(piece);
        match held {
            // A declare that has lost its stack slot ends no other location.
            Reaching::Given(_) if described.is_kill && !record.assigns() => held,
            _ if covers && described.is_kill && !described.is_linked => self.ended(Some(id)),
            _ if covers => Reaching::Given(Given { record: id, phi: None }),
            // A fragment ends all of any value that it overlaps, unless it is only padding.
            Reaching::Given(Given { record: earlier, .. })
                if !described.slices.is_empty()
                    && [record, self.record(earlier)]
                        .iter()
                        .all(|it| it.kind == RecordKind::Value)
                    && record.fragment().overlaps(self.record(earlier).fragment()) =>
            {
                self.ended(Some(id))
            }
            _ => held,
        }
    }

    fn join(&mut self, block: BlockId, is_first_round: bool, is_settled: &mut bool) -> Reaching {
        let predecessors = self.variables.cfg.predecessors(block);
        self.visits += predecessors.len();
        // Unreachable blocks are ignored, and in the first round so are back edges.
        let limit = if is_first_round { self.places[block.index()] } else { usize::MAX };
        let exit = |from: BlockId| {
            Some(self.places[from.index()]).filter(|&at| at < limit).map(|at| self.exits[at])
        };
        let arriving = || predecessors.iter().filter_map(|&from| exit(from));
        if predecessors.is_empty() || arriving().any(|it| it == Reaching::Unset) {
            return Reaching::Unset;
        }
        *is_settled &= predecessors
            .iter()
            .all(|from| !(limit..usize::MAX).contains(&self.places[from.index()]));
        if let Some(ended) = arriving().find(|it| matches!(it, Reaching::Ended(_))) {
            return if arriving().all(|it| it == ended) { ended } else { Reaching::Ended(None) };
        }
        let leaving = |from| if let Reaching::Given(it) = exit(from)? { Some(it) } else { None };
        let is_in_memory = |id| self.variables.described(id).is_some_and(|found| found.is_linked);
        let (joined, tried) =
            join_locations(self.function, &self.variables.cfg, block, leaving, is_in_memory);
        self.visits += tried;
        joined.map_or(self.ended(None), Reaching::Given)
    }
}
