//! Handles to the parts of a function, and the values and operands that are made of them.

use cranelift_entity::entity_impl;

use crate::Span;

/// An instruction or a record. As lowered, they are numbered in source order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstructionId(u32);
entity_impl!(InstructionId, "instruction");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

/// Equal constants of one function have equal ids. The order of ids depends on debug records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ConstantId(u32);
entity_impl!(ConstantId, "constant");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Instruction(InstructionId),
    Argument(u32),
    Block(BlockId),
    /// Globals are constants too.
    Constant(ConstantId),
}

impl Value {
    #[inline]
    pub fn instruction(self) -> Option<InstructionId> {
        if let Value::Instruction(id) = self { Some(id) } else { None }
    }

    #[inline]
    pub fn block(self) -> Option<BlockId> {
        if let Value::Block(id) = self { Some(id) } else { None }
    }
}

impl From<InstructionId> for Value {
    fn from(id: InstructionId) -> Value {
        Value::Instruction(id)
    }
}

impl From<BlockId> for Value {
    fn from(id: BlockId) -> Value {
        Value::Block(id)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    /// Where the value is written, without its type.
    pub span: Span,
    /// The value is no longer the one written at `span`.
    pub(crate) replaced: bool,
}

impl Operand {
    pub fn set(&mut self, value: Value) {
        self.replaced |= self.value != value;
        self.value = value;
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand { value, span: Span::NONE, replaced: true }
    }
}
