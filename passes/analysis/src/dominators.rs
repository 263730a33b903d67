//! The dominator tree, by the Lengauer-Tarjan algorithm with path compression. The tree is
//! numbered so that a query takes constant time.

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Function, InstructionId, Opcode, Value};

use crate::Cfg;
use crate::cfg::Adjacency;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
struct TreeNode {
    parent: Option<BlockId>,
    depth: u32,
    /// The subtree is `first..first + size` in a preorder of the tree. Empty if unreachable.
    first: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<TreeNode>,
    children: Adjacency,
    /// The place of each instruction and record in the text order.
    positions: Vec<u32>,
}

impl Dominators {
    pub fn new(function: &Function, cfg: &Cfg) -> Dominators {
        let parents = immediate_dominators(cfg);
        let edges = (1..parents.len())
            .map(|index| (cfg.preorder[parents[index] as usize].0, cfg.preorder[index].0));
        let mut nodes = vec![TreeNode::default(); function.block_capacity()];
        cfg.preorder.iter().for_each(|(block, _)| nodes[block.index()].size = 1);
        for (parent, child) in edges.clone().rev() {
            nodes[parent.index()].size += nodes[child.index()].size;
        }
        // A parent comes before its children, and hands each the next part of its own range.
        let mut used = vec![1u32; nodes.len()];
        for (parent, child) in edges.clone() {
            let TreeNode { first, depth, .. } = nodes[parent.index()];
            let (first, size) = (first + used[parent.index()], nodes[child.index()].size);
            nodes[child.index()] = TreeNode { parent: Some(parent), depth: depth + 1, first, size };
            used[parent.index()] += size;
        }
        let mut positions = vec![NONE; function.instruction_capacity()];
        function.all_entries().zip(0..).for_each(|(id, position)| positions[id.index()] = position);
        Dominators { children: Adjacency::new(nodes.len(), edges), nodes, positions }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].parent
    }

    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.of(block)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The numbers, in a preorder of the tree, of `block` and all that it dominates.
    pub fn subtree(&self, block: BlockId) -> std::ops::Range<u32> {
        let node = self.nodes[block.index()];
        node.first..node.first + node.size
    }

    /// Every block dominates itself, and every unreachable block.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let node = self.nodes[block.index()];
        node.size == 0 || self.subtree(dominator).contains(&node.first)
    }

    /// Whether `first` stands before `second` in the text.
    #[inline]
    pub fn comes_before(&self, first: InstructionId, second: InstructionId) -> bool {
        self.positions[first.index()] < self.positions[second.index()]
    }

    /// Compares two entries by their place in the text.
    pub fn text_order(&self, first: InstructionId, second: InstructionId) -> std::cmp::Ordering {
        self.positions[first.index()].cmp(&self.positions[second.index()])
    }

    /// Whether `value` is defined on every path to the instruction or record `user`.
    #[inline]
    pub fn is_available_at(
        &self,
        function: &Function,
        cfg: &Cfg,
        value: Value,
        user: InstructionId,
    ) -> bool {
        let (Some(id), Some(block)) = (value.instruction(), function.block_of(user)) else {
            return true;
        };
        match function.block_of(id) {
            Some(home) if home == block => self.comes_before(id, user) || !cfg.is_reachable(block),
            _ => self.is_available_in(function, cfg, id, block),
        }
    }

    /// Whether `value` is defined on every path along the edge, as a phi needs it to be.
    pub fn is_available_on_edge(
        &self,
        function: &Function,
        cfg: &Cfg,
        value: Value,
        edge: (BlockId, BlockId),
    ) -> bool {
        let Some(id) = value.instruction() else { return true };
        match function.block_of(id) {
            Some(home) if home == edge.0 => {
                function[id].opcode != Opcode::Invoke
                    || function[id].targets().next() == Some(edge.1)
                    || !cfg.is_reachable(home)
            }
            _ => self.is_available_in(function, cfg, id, edge.0),
        }
    }

    /// For a block other than the one that holds `id`.
    #[inline]
    fn is_available_in(
        &self,
        function: &Function,
        cfg: &Cfg,
        id: InstructionId,
        block: BlockId,
    ) -> bool {
        let Some(home) = function.block_of(id) else { return false };
        // An invoke has its result only along its normal edge.
        let normal = (function[id].opcode == Opcode::Invoke)
            .then(|| function[id].targets().next())
            .flatten();
        match normal.filter(|_| cfg.is_reachable(block)) {
            None => self.dominates(home, block),
            Some(normal) => {
                let mut entrances =
                    cfg.predecessors(normal).iter().filter(|&&from| !self.dominates(normal, from));
                self.dominates(normal, block)
                    && entrances.next() == Some(&home)
                    && entrances.next().is_none()
            }
        }
    }
}

/// The immediate dominator of each reachable block, all by depth-first preorder number.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let count = cfg.preorder.len();
    let identity = || (0..count as u32).collect::<Vec<u32>>();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: identity(),
        semi: identity(),
        path: Vec::new(),
    };
    let mut dominators = vec![0u32; count];
    // The blocks whose semidominator is a given block, as linked lists.
    let (mut bucket, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    for index in (1..count).rev() {
        let (block, parent) = cfg.preorder[index];
        let reachable = cfg.predecessors(block).iter().map(|from| cfg.preorder_index[from.index()]);
        for from in reachable.filter(|&from| from != NONE) {
            let best = forest.evaluate(from);
            forest.semi[index] = forest.semi[index].min(forest.semi[best as usize]);
        }
        next_in_bucket[index] =
            std::mem::replace(&mut bucket[forest.semi[index] as usize], index as u32);
        forest.ancestor[index] = parent;
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.evaluate(waiting);
            let is_deferred = forest.semi[best as usize] < forest.semi[waiting as usize];
            dominators[waiting as usize] = if is_deferred { best } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    }
    for index in 1..count {
        if dominators[index] != forest.semi[index] {
            dominators[index] = dominators[dominators[index] as usize];
        }
    }
    dominators
}

struct Forest {
    ancestor: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The block with the least semidominator on the path from `start` up to, not including, its root.
    fn evaluate(&mut self, start: u32) -> u32 {
        let mut node = start as usize;
        while self.ancestor[node] != NONE && self.ancestor[self.ancestor[node] as usize] != NONE {
            self.path.push(node);
            node = self.ancestor[node] as usize;
        }
        while let Some(node) = self.path.pop() {
            let above = self.ancestor[node] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[node] as usize] {
                self.best[node] = self.best[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.best[start as usize]
    }
}
