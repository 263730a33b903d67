//! What a debugger shows for one piece of one variable at the top of each block: the location that
//! all paths agree on, or the phi that merges theirs.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Function, InstructionId, Record, Value};
use rustc_hash::FxHashMap;

/// Loops settle in a few rounds. A phi can undo an earlier round's verdict, so there is a limit.
const MOST_ROUNDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// Not assigned on every path.
    Unset,
    /// Ended by this record, or else by paths that disagree.
    Lost(Option<InstructionId>),
    /// What the record says, with `phi` for its operand where one has merged the paths since.
    Value { record: InstructionId, phi: Option<InstructionId> },
}

/// `last` is what each block that has a record of the piece leaves it showing.
/// Unreachable blocks get no entry.
pub fn at_block_starts(
    function: &Function,
    cfg: &Cfg,
    last: &FxHashMap<BlockId, Shown>,
) -> FxHashMap<BlockId, Shown> {
    let mut starts = FxHashMap::default();
    for _ in 0..MOST_ROUNDS {
        let mut is_settled = true;
        for &block in cfg.reverse_postorder() {
            let leaving = |from: BlockId| {
                let start = starts.get(&from)?;
                Some(*last.get(&from).unwrap_or(start))
            };
            let shown = join(function, cfg, block, leaving);
            is_settled &= starts.insert(block, shown) == Some(shown);
        }
        if is_settled {
            break;
        }
    }
    starts
}

fn join(
    function: &Function,
    cfg: &Cfg,
    block: BlockId,
    leaving: impl Fn(BlockId) -> Option<Shown>,
) -> Shown {
    let arriving = || cfg.predecessors(block).iter().filter_map(|&from| leaving(from));
    let first = arriving().next().unwrap_or(Shown::Unset);
    if arriving().all(|other| other == first) {
        return first;
    }
    if arriving().any(|other| other == Shown::Unset) {
        return Shown::Unset;
    }
    let Shown::Value { record, .. } = first else { return Shown::Lost(None) };
    let ours = location(function, first);
    if arriving().all(|other| location(function, other) == ours) {
        return first;
    }
    let merges = |&phi: &InstructionId| {
        function[phi].incoming().all(|(value, from)| {
            let merged = ours.as_ref().map(|ours| (Operands::One(value), ours.1));
            leaving(from).is_none_or(|other| location(function, other) == merged)
        })
    };
    let phi = function.phis(block).find(merges);
    phi.map_or(Shown::Lost(None), |phi| Shown::Value { record, phi: Some(phi) })
}

#[derive(PartialEq)]
enum Operands {
    One(Value),
    Many(Vec<Value>),
}

fn location(function: &Function, shown: Shown) -> Option<(Operands, &[u64])> {
    let Shown::Value { record, phi } = shown else { return None };
    let Record { locations, expression, .. } = function[record].record()?;
    let operands = match (phi, &locations[..]) {
        (Some(phi), _) => Operands::One(phi.into()),
        (None, [only]) => Operands::One(only.value),
        (None, many) => Operands::Many(many.iter().map(|operand| operand.value).collect()),
    };
    Some((operands, &expression.0))
}
