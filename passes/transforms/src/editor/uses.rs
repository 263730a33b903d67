//! Use lists: for each local value, a doubly linked list of the operands that name it.

use cranelift_entity::{EntityRef, SecondaryMap};
use irlens_ir::{BlockId, InstructionId, Value};
use smallvec::SmallVec;

/// Operand `index` of `user`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: InstructionId,
    pub index: usize,
}

/// Node 0 is never used, so that a zeroed list is empty.
const NONE: u32 = 0;

#[derive(Clone, Copy)]
struct Node {
    value: Option<Value>,
    user: InstructionId,
    index: u32,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct List {
    first: u32,
    last: u32,
}

pub(super) struct UseLists {
    nodes: Vec<Node>,
    operands: SecondaryMap<InstructionId, SmallVec<[u32; 4]>>,
    instructions: SecondaryMap<InstructionId, List>,
    blocks: SecondaryMap<BlockId, List>,
    arguments: Vec<List>,
}

impl UseLists {
    pub fn new(instructions: usize, arguments: usize) -> UseLists {
        let mut nodes = Vec::with_capacity(2 * instructions);
        let user = InstructionId::new(0);
        nodes.push(Node { value: None, user, index: 0, previous: NONE, next: NONE });
        let mut lists = UseLists {
            nodes,
            operands: SecondaryMap::new(),
            instructions: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
            arguments: vec![List::default(); arguments],
        };
        lists.operands.resize(instructions);
        lists.instructions.resize(instructions);
        lists
    }

    /// The uses of `value`, oldest first. A constant has none.
    pub fn of(&self, value: Value) -> impl Iterator<Item = Use> + Clone {
        let first = match value {
            Value::Instruction(id) => self.instructions[id].first,
            Value::Block(id) => self.blocks[id].first,
            Value::Argument(index) => self.arguments[index as usize].first,
            Value::Constant(_) => NONE,
        };
        let node = |index: u32| (index != NONE).then(|| &self.nodes[index as usize]);
        std::iter::successors(node(first), move |current| node(current.next))
            .map(|node| Use { user: node.user, index: node.index as usize })
    }

    /// Gives `user` one more operand. `None` takes a place without being listed.
    pub fn push(&mut self, user: InstructionId, value: Option<Value>) {
        let (node, index) = (self.nodes.len() as u32, self.operands[user].len() as u32);
        self.nodes.push(Node { value: None, user, index, previous: NONE, next: NONE });
        self.operands[user].push(node);
        self.link(node, value);
    }

    pub fn set(&mut self, at: Use, value: Option<Value>) {
        let node = self.operands[at.user][at.index];
        self.unlink(node);
        self.link(node, value);
    }

    /// Forgets all operands of `user`.
    pub fn clear(&mut self, user: InstructionId) {
        std::mem::take(&mut self.operands[user]).into_iter().for_each(|node| self.unlink(node));
    }

    fn list(&mut self, value: Option<Value>) -> Option<&mut List> {
        match value? {
            Value::Instruction(id) => Some(&mut self.instructions[id]),
            Value::Block(id) => Some(&mut self.blocks[id]),
            Value::Argument(index) => Some(&mut self.arguments[index as usize]),
            Value::Constant(_) => None,
        }
    }

    fn link(&mut self, node: u32, value: Option<Value>) {
        let Some(list) = self.list(value) else { return };
        let previous = std::mem::replace(&mut list.last, node);
        match previous {
            NONE => list.first = node,
            _ => self.nodes[previous as usize].next = node,
        }
        let linked = &mut self.nodes[node as usize];
        (linked.value, linked.previous, linked.next) = (value, previous, NONE);
    }

    fn unlink(&mut self, node: u32) {
        let Node { previous, next, .. } = self.nodes[node as usize];
        let value = self.nodes[node as usize].value.take();
        let Some(list) = self.list(value) else { return };
        if previous == NONE {
            list.first = next;
        }
        if next == NONE {
            list.last = previous;
        }
        self.nodes[previous as usize].next = next;
        self.nodes[next as usize].previous = previous;
    }
}
