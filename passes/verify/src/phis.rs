//! Phis against the predecessors of their block, and the entry block, which has none.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Function, Instruction, Opcode, Operand, Value, excerpt};

use crate::checker::Checker;
use crate::constants::is_unsettled;

pub(crate) fn check(checker: &mut Checker<'_>, function: &Function, cfg: &Cfg) {
    entry(checker, function, cfg);
    let (mut predecessors, mut incoming) = (Vec::new(), Vec::new());
    for block in function.blocks() {
        let mut is_at_top = true;
        predecessors.clear();
        for instruction in function.instructions(block).map(|id| &function[id]) {
            if instruction.opcode != Opcode::Phi {
                is_at_top &= instruction.opcode == Opcode::Unknown;
                continue;
            }
            ensure!(checker, is_at_top, instruction.span, "phis must come first in their block");
            if predecessors.is_empty() {
                predecessors.extend(cfg.predecessors(block));
                predecessors.sort_unstable();
            }
            let pairs = instruction.operands.chunks_exact(2);
            incoming.clear();
            incoming.extend(pairs.filter_map(|pair| Some((pair[1].value.block()?, pair))));
            if incoming.len() * 2 == instruction.operands.len() {
                incoming.sort_by_key(|entry| entry.0);
                entries(checker, function, instruction, &predecessors, &incoming);
            }
        }
    }
}

fn entry(checker: &mut Checker<'_>, function: &Function, cfg: &Cfg) {
    let entry = function.entry();
    let sources = cfg.predecessors(entry).chunk_by(|left, right| left == right);
    let branches = sources.filter_map(|edges| function.terminator(edges[0]));
    for target in branches.flat_map(|id| &function[id].operands) {
        ensure!(
            checker,
            target.value != entry.into(),
            target.span,
            "no branch may go to the entry"
        );
    }
    let (is_taken, span) = (function[entry].address_taken, function.name_span);
    ensure!(checker, !is_taken, span, "a `blockaddress` cannot name the entry block");
}

/// Both lists are sorted by block.
fn entries(
    checker: &mut Checker<'_>,
    function: &Function,
    phi: &Instruction,
    predecessors: &[BlockId],
    incoming: &[(BlockId, &[Operand])],
) {
    let name = |block: BlockId| excerpt(&function.display(block.into()).to_string());
    let is_plain = |value: Value| {
        !function.as_constant(value).is_some_and(|constant| {
            is_unsettled(constant)
                || !constant.operands().is_empty()
                || constant.ty != constant.ty.opaque()
        })
    };
    for pair in incoming.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let (first, second) = (pair[0].1[0], pair[1].1[0]);
        if first.value != second.value && is_plain(first.value) && is_plain(second.value) {
            let block = name(pair[0].0);
            checker.error(second.span, format_args!("the entries for `{block}` must be equal"));
        }
    }
    if predecessors.iter().eq(incoming.iter().map(|entry| &entry.0)) {
        return;
    }
    for group in incoming.chunk_by(|left, right| left.0 == right.0) {
        let (block, span) = (group[0].0, group[group.len() - 1].1[1].span);
        let start = predecessors.partition_point(|&other| other < block);
        let (edges, count) =
            (predecessors[start..].partition_point(|&it| it == block), group.len());
        if edges == 0 {
            checker.error(span, format_args!("`{}` does not branch to this block", name(block)));
        } else if edges != count {
            let block = name(block);
            let message = format!("`{block}` needs an entry for each edge: {edges}, not {count}");
            checker.error(span, message);
        }
    }
    let blocks = predecessors.chunk_by(|left, right| left == right).map(|edges| edges[0]);
    let mut missing =
        blocks.filter(|block| incoming.binary_search_by_key(block, |it| it.0).is_err());
    if let Some(block) = missing.next() {
        let others = match missing.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        checker
            .error(phi.span, format_args!("this phi has no entry for `{}`{others}", name(block)));
    }
}
