//! Where each variable has a location, and how much of its scope that covers. A set of
//! instructions is a list of ranges of their ranks, which `reaching` defines.

use std::ops::Range;

use cranelift_entity::EntityRef;
use irlens_ir::{Function, InstructionId, Module, Opcode};

use crate::cells::CellCache;
use crate::reaching::{Flow, Reaching};
use crate::variables::{Instance, Variables};

pub struct Availability {
    ranks: Vec<u32>,
    /// By piece.
    located: Vec<Vec<Range<u32>>>,
    /// By piece: where its location is a phi that no record names.
    merged: Vec<Vec<Range<u32>>>,
    /// By scope.
    scoped: Vec<Vec<Range<u32>>>,
    is_partial: bool,
}

/// The mean share of its scope for which a variable has a location, unless there are no variables.
/// The function must have no errors.
pub fn coverage(module: &Module, function: &Function) -> Option<f64> {
    let variables = Variables::new(module, function, &CellCache::default());
    Availability::new(function, &variables)
        .coverage(&variables, variables.count_without_records(module))
}

fn extend(ranges: &mut Vec<Range<u32>>, new: Range<u32>) {
    match ranges.last_mut() {
        Some(last) if last.end == new.start => last.end = new.end,
        _ => ranges.push(new),
    }
}

impl Availability {
    pub fn new(function: &Function, variables: &Variables) -> Availability {
        let mut flow = Flow::new(function, variables, false);
        let blocks = variables.cfg.reverse_postorder().iter();
        let code = blocks
            .flat_map(|&block| function.instructions(block))
            .filter(|&id| function[id].opcode != Opcode::Phi);
        let scopes: Vec<u32> = code.map(|id| variables.scopes.site(id).scope).collect();
        let (mut scoped, mut start) = (vec![Vec::new(); variables.scopes.all.len()], 0);
        for run in scopes.chunk_by(u32::eq) {
            let end = start + run.len() as u32;
            variables
                .scopes
                .outwards(run[0])
                .for_each(|outer| extend(&mut scoped[outer as usize], start..end));
            start = end;
        }
        let (mut located, mut runs) = (vec![Vec::new(); variables.pieces.len()], Vec::new());
        let mut merged = located.clone();
        for instance in &variables.instances {
            for piece in instance.pieces.clone() {
                flow.follow(instance, variables.pieces[piece], &mut runs);
                for (ranks, reaching) in runs.drain(..) {
                    if matches!(reaching, Reaching::Given(given) if given.phi.is_some()) {
                        extend(&mut merged[piece], ranks.clone());
                    }
                    extend(&mut located[piece], ranks);
                }
            }
        }
        Availability { is_partial: flow.is_partial(), ranks: flow.ranks, located, merged, scoped }
    }

    /// Whether `piece` has a location when `id` is about to run.
    pub fn has(&self, piece: u32, id: InstructionId) -> bool {
        self.holds(&self.located[piece as usize], id)
    }

    /// Whether it has one that a record names.
    pub fn is_recorded(&self, piece: u32, id: InstructionId) -> bool {
        self.has(piece, id) && !self.holds(&self.merged[piece as usize], id)
    }

    fn holds(&self, ranges: &[Range<u32>], id: InstructionId) -> bool {
        let rank = self.ranks[id.index()];
        ranges
            .get(ranges.partition_point(|range| range.end <= rank))
            .is_some_and(|range| range.start <= rank)
    }

    /// The mean share, from 0 to 1, over all variables and `absent` more that have no location.
    pub fn coverage(&self, variables: &Variables, absent: usize) -> Option<f64> {
        let shares = variables.instances.iter().filter_map(|it| self.share(variables, it));
        let (sum, count) =
            shares.fold((0.0, absent), |(sum, count), share| (sum + share, count + 1));
        (count > 0 && !self.is_partial).then(|| sum / count as f64)
    }

    /// The share of its scope over which a variable has a location, by bits and instructions.
    /// A variable without bits or without code has none.
    fn share(&self, variables: &Variables, instance: &Instance) -> Option<f64> {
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
