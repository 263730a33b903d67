//! What a debugger shows for one piece of one variable at the top of each block, and if nothing, why.

use irlens_analysis::{Cfg, Given, join_locations};
use irlens_ir::{BlockId, Function, InstructionId};
use rustc_hash::FxHashMap;

/// Loops settle in a few rounds. A phi can undo an earlier round's verdict, so there is a limit.
const MOST_ROUNDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// Not assigned on every path.
    Unset,
    /// Ended by this record, or else by paths that disagree.
    Lost(Option<InstructionId>),
    Value(Given),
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
    if arriving().any(|other| matches!(other, Shown::Lost(_))) {
        return Shown::Lost(None);
    }
    let given = |from| if let Shown::Value(given) = leaving(from)? { Some(given) } else { None };
    join_locations(function, cfg, block, given, |_| false).0.map_or(Shown::Lost(None), Shown::Value)
}
