//! The forest of natural loops.
//!
//! A loop is a header with every block that reaches one of its back edges without leaving what
//! the header dominates. A cycle with several entrances is no loop, and unreachable blocks are in
//! none. Inner loops are found first and then skipped as a whole, so depth costs nothing.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use irlens_ir::{BlockId, Function};

use crate::{Cfg, Dominators};

/// Loops are numbered in a preorder of the forest, siblings by the reverse postorder of headers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
struct Loop {
    parent: Option<LoopId>,
    depth: u32,
    /// The first loop after this one that is not inside it.
    end: u32,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: Vec<PackedOption<LoopId>>,
    /// The blocks of loops, sorted by innermost loop and then in reverse postorder.
    blocks: Vec<BlockId>,
    /// Where each loop's own blocks start in `blocks`, and lastly where all end.
    starts: Vec<u32>,
}

impl Loops {
    pub fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Loops {
        let (found_in, parents) = discover(function, cfg, dominators);
        let mut sizes = vec![1u32; parents.len()];
        for (found, parent) in parents.iter().enumerate() {
            parent.iter().for_each(|&parent| sizes[parent] += sizes[found]);
        }
        // A parent is found after its children, and hands each the next part of its own range.
        let mut loops = vec![Loop { parent: None, depth: 0, end: 0 }; parents.len()];
        let (mut numbers, mut next) = (vec![0u32; parents.len()], vec![0u32; parents.len()]);
        let mut next_outermost = 0;
        for (found, parent) in parents.iter().enumerate().rev() {
            let free = parent.map_or(&mut next_outermost, |parent| &mut next[parent]);
            let (number, end) = (*free, *free + sizes[found]);
            *free = end;
            (numbers[found], next[found]) = (number, number + 1);
            let parent = parent.map(|parent| LoopId(numbers[parent]));
            let depth = parent.map_or(0, |parent| loops[parent.index()].depth) + 1;
            loops[number as usize] = Loop { parent, depth, end };
        }
        let number = |found: &Option<usize>| found.map(|found| LoopId(numbers[found])).into();
        let innermost: Vec<PackedOption<LoopId>> = found_in.iter().map(number).collect();
        let mut blocks = cfg.reverse_postorder().to_vec();
        blocks.retain(|block| innermost[block.index()].is_some());
        let key = |block: &BlockId| innermost[block.index()].expand();
        blocks.sort_by_key(key);
        let starts = (0..=loops.len())
            .map(|id| blocks.partition_point(|block| key(block) < Some(LoopId::new(id))) as u32)
            .collect();
        Loops { loops: loops.into_iter().collect(), innermost, blocks, starts }
    }

    /// Every loop, each before those inside it.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        self.loops.keys()
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.own_blocks(id)[0]
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// One for an outermost loop.
    pub fn depth(&self, id: LoopId) -> u32 {
        self.loops[id].depth
    }

    /// The innermost loop around `block`. A block made after this analysis is in none.
    #[inline]
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block.index())?.expand()
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of(block).filter(|&id| self.header(id) == block)
    }

    /// Every loop encloses itself.
    #[inline]
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        (outer.0..self.loops[outer].end).contains(&inner.0)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loop_of(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// The header first. The blocks of inner loops count, and come last.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        let end = self.starts[self.loops[id].end as usize];
        &self.blocks[self.starts[id.index()] as usize..end as usize]
    }

    /// The blocks that are in no inner loop, in reverse postorder.
    pub fn own_blocks(&self, id: LoopId) -> &[BlockId] {
        &self.blocks[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }

    /// The source of each back edge.
    pub fn latches(&self, cfg: &Cfg, id: LoopId) -> impl Iterator<Item = BlockId> {
        let sources = cfg.predecessors(self.header(id)).iter().copied();
        sources.filter(move |&from| self.contains(id, from))
    }

    /// The source of the only back edge.
    pub fn latch(&self, cfg: &Cfg, id: LoopId) -> Option<BlockId> {
        only(self.latches(cfg, id))
    }

    /// The source of the only edge into the loop, if it leads nowhere else.
    pub fn preheader(&self, cfg: &Cfg, id: LoopId) -> Option<BlockId> {
        let sources = cfg.predecessors(self.header(id)).iter().copied();
        only(sources.filter(|&from| !self.contains(id, from)))
            .filter(|&from| cfg.successors(from).len() == 1)
    }
}

fn only(mut blocks: impl Iterator<Item = BlockId>) -> Option<BlockId> {
    blocks.next().filter(|_| blocks.next().is_none())
}

/// The innermost loop of each block and the parent of each loop, by order of discovery.
fn discover(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
) -> (Vec<Option<usize>>, Vec<Option<usize>>) {
    let mut found_in: Vec<Option<usize>> = vec![None; function.block_capacity()];
    let (mut headers, mut parents): (Vec<BlockId>, Vec<Option<usize>>) = (Vec::new(), Vec::new());
    // A union-find forest, whose roots are the loops that have no parent yet.
    let mut outermost: Vec<usize> = Vec::new();
    let mut work: Vec<BlockId> = Vec::new();
    let sources = |block| cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
    for &header in cfg.reverse_postorder().iter().rev() {
        work.extend(sources(header).filter(|&&from| dominators.dominates(header, from)));
        if work.is_empty() {
            continue;
        }
        let this = headers.len();
        headers.push(header);
        parents.push(None);
        outermost.push(this);
        found_in[header.index()] = Some(this);
        while let Some(block) = work.pop() {
            let Some(mut inner) = found_in[block.index()] else {
                found_in[block.index()] = Some(this);
                work.extend(sources(block));
                continue;
            };
            while outermost[inner] != inner {
                outermost[inner] = outermost[outermost[inner]];
                inner = outermost[inner];
            }
            if inner != this {
                (parents[inner], outermost[inner]) = (Some(this), this);
                work.extend(sources(headers[inner]));
            }
        }
    }
    (found_in, parents)
}
