//! The control-flow graph.

use cranelift_entity::EntityRef;
use irlens_ir::{BlockId, Function};

/// A list of blocks for each block, in one allocation.
#[derive(Clone, Debug)]
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<BlockId>,
}

impl Adjacency {
    /// Keeps the order of `edges` within each list.
    pub fn new(
        blocks: usize,
        edges: impl DoubleEndedIterator<Item = (BlockId, BlockId)> + Clone,
    ) -> Adjacency {
        let mut starts = vec![0u32; blocks + 1];
        edges.clone().for_each(|(from, _)| starts[from.index()] += 1);
        (1..=blocks).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = vec![BlockId::new(0); starts[blocks] as usize];
        for (from, to) in edges.rev() {
            starts[from.index()] -= 1;
            targets[starts[from.index()] as usize] = to;
        }
        Adjacency { starts, targets }
    }

    #[inline]
    pub fn of(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Adjacency,
    predecessors: Adjacency,
    reverse_postorder: Vec<BlockId>,
    /// The reachable blocks in depth-first preorder, each with its parent's place in that order.
    pub(crate) preorder: Vec<(BlockId, u32)>,
    /// Each block's place in `preorder`, or `u32::MAX`.
    pub(crate) preorder_index: Vec<u32>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let count = function.block_capacity();
        let mut edges: Vec<(BlockId, BlockId)> = Vec::with_capacity(2 * count);
        for from in function.blocks() {
            edges.extend(function.successors(from).map(|to| (from, to)));
        }
        let mut cfg = Cfg {
            successors: Adjacency::new(count, edges.iter().copied()),
            predecessors: Adjacency::new(count, edges.iter().map(|&(from, to)| (to, from))),
            reverse_postorder: Vec::with_capacity(count),
            preorder: Vec::with_capacity(count),
            preorder_index: vec![u32::MAX; count],
        };
        cfg.preorder_index[function.entry().index()] = 0;
        cfg.preorder.push((function.entry(), 0));
        let mut stack = vec![(function.entry(), cfg.successors.of(function.entry()).iter())];
        while let Some((block, rest)) = stack.last_mut() {
            match rest.find(|next| cfg.preorder_index[next.index()] == u32::MAX) {
                Some(&next) => {
                    cfg.preorder_index[next.index()] = cfg.preorder.len() as u32;
                    cfg.preorder.push((next, cfg.preorder_index[block.index()]));
                    stack.push((next, cfg.successors.of(next).iter()));
                }
                None => cfg.reverse_postorder.extend(stack.pop().map(|done| done.0)),
            }
        }
        cfg.reverse_postorder.reverse();
        cfg
    }

    /// Once for each edge, in operand order.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// Once for each edge, in text order. Unreachable blocks count.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.preorder_index[block.index()] != u32::MAX
    }
}
