//! What a debugger shows where paths meet: the location that they agree on, or the phi that merges
//! theirs, or else nothing.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Function, InstructionId, Record, Value};

/// The location that a record gives. Past a join, `phi` takes the place of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Given {
    pub record: InstructionId,
    pub phi: Option<InstructionId>,
}

impl Given {
    fn said(self, function: &Function) -> &Record {
        function[self.record].record().expect("a location is given by a record")
    }

    fn operand(self, function: &Function) -> Option<Value> {
        match (self.phi, &self.said(function).locations[..]) {
            (Some(phi), _) => Some(phi.into()),
            (None, [only]) => Some(only.value),
            (None, _) => None,
        }
    }

    fn computes_like(self, other: Given, function: &Function) -> bool {
        self.said(function).expression == other.said(function).expression
    }

    fn is_same(self, other: Given, function: &Function) -> bool {
        match (self.phi, other.phi) {
            _ if self == other => true,
            (None, None) => self.said(function).has_location_of(other.said(function)),
            _ => {
                self.operand(function) == other.operand(function)
                    && self.computes_like(other, function)
            }
        }
    }
}

/// The location at the top of `block`, and how many phis were tried. `leaving` has the location at
/// the end of each predecessor, or nothing for one that is to be ignored. Records for which
/// `is_in_memory` holds agree with each other.
pub fn join_locations(
    function: &Function,
    cfg: &Cfg,
    block: BlockId,
    leaving: impl Fn(BlockId) -> Option<Given>,
    is_in_memory: impl Fn(InstructionId) -> bool,
) -> (Option<Given>, usize) {
    let mut arriving = cfg.predecessors(block).iter().filter_map(|&from| leaving(from));
    let Some(first) = arriving.next() else { return (None, 0) };
    let in_memory = |given: Given| given.phi.is_none() && is_in_memory(given.record);
    if arriving.all(|other| first.is_same(other, function) || in_memory(first) && in_memory(other))
    {
        return (Some(first), 0);
    }
    let merges = |&phi: &InstructionId| {
        function[phi].incoming().all(|(value, from)| {
            leaving(from).is_none_or(|given| {
                given.operand(function) == Some(value) && given.computes_like(first, function)
            })
        })
    };
    let mut tried = 0;
    let phi = function.phis(block).inspect(|_| tried += 1).find(merges);
    (phi.map(|phi| Given { phi: Some(phi), ..first }), tried)
}
