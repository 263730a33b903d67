//! The control-flow graph, with loops, dominators, and the path behind each `dbg-dominance` finding.

use std::collections::VecDeque;

use irlens_analysis::{Cfg, Dominators, Loops};
use irlens_ir::{BlockId, Function, InstructionId, Opcode, excerpt};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Subject;

/// Each costs a walk of the graph, and nobody pages through more.
const MOST_ESCAPES: usize = 100;

#[derive(Debug, Serialize)]
pub struct Graph {
    function: String,
    /// In text order. All else refers to a block by its index here.
    blocks: Vec<Block>,
    escapes: Vec<Escape>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    name: String,
    line: u32,
    end_line: u32,
    instructions: usize,
    records: usize,
    successors: Vec<Edge>,
    dominator: Option<usize>,
    loop_header: Option<usize>,
    loop_depth: u32,
    reachable: bool,
}

#[derive(Debug, Serialize)]
struct Edge {
    block: usize,
    label: String,
}

/// A way from the entry to a record on which the value that it names is never defined.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Escape {
    variable: String,
    value: String,
    line: u32,
    definition_line: u32,
    definition: usize,
    path: Vec<usize>,
}

pub fn graph(&Subject { module, function, line_of }: &Subject<'_>) -> Graph {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let loops = Loops::new(function, &cfg, &dominators);
    let indices: FxHashMap<BlockId, usize> = function.blocks().zip(0..).collect();
    let block = |id: BlockId| {
        let (start, innermost) = (function[id].span.start, loops.loop_of(id));
        let last = function.entries_reversed(id).next();
        let edge = |(to, label)| Edge { block: indices[&to], label };
        Block {
            name: function[id].name.plain(),
            line: line_of(start),
            end_line: line_of(last.map_or(start, |last| function[last].span.end)),
            instructions: function.instructions(id).count(),
            records: function.records(id).count(),
            successors: labelled_edges(function, id).map(edge).collect(),
            dominator: dominators.parent(id).map(|parent| indices[&parent]),
            loop_header: innermost.map(|innermost| indices[&loops.header(innermost)]),
            loop_depth: innermost.map_or(0, |innermost| loops.depth(innermost)),
            reachable: cfg.is_reachable(id),
        }
    };
    let escapes = function.all_records().filter_map(|(id, record)| {
        let mut values = record.operands().map(|operand| operand.value);
        let value = values.find(|&value| !dominators.is_available_at(function, &cfg, value, id))?;
        let definition = value.instruction()?;
        let path = path_without(function, &cfg, definition, function.block_of(id)?)?;
        Some(Escape {
            variable: excerpt(module.variable(&record.variable).map_or("", |found| found.name)),
            value: excerpt(&function.display(value).to_string()),
            line: line_of(function[id].span.start),
            definition_line: line_of(function[definition].span.start),
            definition: indices[&function.block_of(definition)?],
            path: path.iter().map(|block| indices[block]).collect(),
        })
    });
    Graph {
        function: function.name().plain(),
        blocks: function.blocks().map(block).collect(),
        escapes: escapes.take(MOST_ESCAPES).collect(),
    }
}

fn labelled_edges(function: &Function, block: BlockId) -> impl Iterator<Item = (BlockId, String)> {
    function.terminator(block).into_iter().flat_map(move |id| {
        let terminator = &function[id];
        terminator.targets().enumerate().map(move |(index, target)| {
            let label = match (terminator.opcode, index) {
                (Opcode::Br, _) if terminator.operands.len() == 1 => String::new(),
                (Opcode::Br, 0) => "T".to_owned(),
                (Opcode::Br, _) => "F".to_owned(),
                (Opcode::Switch, 0) => "default".to_owned(),
                (Opcode::Switch, _) => function.display(terminator.operand(2 * index)).to_string(),
                (Opcode::Invoke, 1) => "unwind".to_owned(),
                _ => String::new(),
            };
            (target, label)
        })
    })
}

/// A shortest path from the entry to the top of `goal` on which `definition` gives no value.
fn path_without(
    function: &Function,
    cfg: &Cfg,
    definition: InstructionId,
    goal: BlockId,
) -> Option<Vec<BlockId>> {
    let (entry, home) = (function.entry(), function.block_of(definition)?);
    let mut came_from = FxHashMap::from_iter([(entry, None)]);
    let mut queue = VecDeque::from([entry]);
    while !came_from.contains_key(&goal) {
        let block = queue.pop_front()?;
        let onward: Vec<BlockId> = match block == home {
            // An invoke defines its result only along its first edge.
            true => function[definition].targets().skip(1).collect(),
            false => cfg.successors(block).to_vec(),
        };
        for next in onward {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(block)
            });
        }
    }
    let mut path: Vec<_> = std::iter::successors(Some(goal), |block| came_from[block]).collect();
    path.reverse();
    Some(path)
}
