//! Instructions.
//!
//! Operands are in source order, and blocks are operands too:
//!
//! | Opcode | Operands |
//! | --- | --- |
//! | `br` | target, or condition, then, else |
//! | `switch` | value, default, then a constant and a target for each case |
//! | `phi` | a value and a block for each incoming edge |
//! | `store` | value, pointer |
//! | `alloca` | the count, if written |
//! | `call`, `invoke`, `callbr` | callee, arguments, bundle operands, targets |
//! | pads, `catchswitch` | parent, then arguments or targets |

use std::fmt::{self, Display};
use std::ops::Range;

use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::{
    Attachment, Attributes, BlockId, Flags, Keyword, Metadata, Name, Operand, Record, Span, Type,
    Value,
};

macro_rules! opcodes {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Opcode {
            $($name,)*
            /// A debug record in either spelling. It has no operands: see [`Record`].
            Record,
            /// A line with a syntax error. It may do anything. Its operands are the local names
            /// on it that could be resolved.
            Unknown,
        }

        impl Opcode {
            pub fn of(keyword: Keyword) -> Option<Opcode> {
                match keyword {
                    $(Keyword::$name => Some(Opcode::$name),)*
                    _ => None,
                }
            }

            pub fn keyword(self) -> Keyword {
                match self {
                    $(Opcode::$name => Keyword::$name,)*
                    Opcode::Record | Opcode::Unknown => Keyword::Unknown,
                }
            }
        }
    };
}

opcodes! {
    Ret Br Switch IndirectBr Invoke CallBr Resume CatchSwitch CatchRet CleanupRet Unreachable
    FNeg Add FAdd Sub FSub Mul FMul UDiv SDiv FDiv URem SRem FRem Shl LShr AShr And Or Xor
    Trunc ZExt SExt FpTrunc FpExt FpToUi FpToSi UiToFp SiToFp PtrToInt PtrToAddr IntToPtr BitCast
    AddrSpaceCast ExtractElement InsertElement ShuffleVector ExtractValue InsertValue
    Alloca Load Store Fence CmpXchg AtomicRmw GetElementPtr ICmp FCmp Phi Select Freeze Call VaArg
    LandingPad CatchPad CleanupPad BitInsert BitExtract
}

impl Opcode {
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.keyword().is_terminator()
    }

    pub fn is_binary_operator(self) -> bool {
        self.keyword().is_binary_operator()
    }

    pub fn is_cast(self) -> bool {
        self.keyword().is_cast()
    }

    pub fn is_exception_pad(self) -> bool {
        matches!(
            self,
            Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch
        )
    }
}

impl Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.keyword().fmt(out)
    }
}

/// What an instruction has besides its flags and operands.
#[derive(Clone, Debug, Default)]
pub enum Detail {
    #[default]
    None,
    /// Of `icmp` and `fcmp`.
    Predicate(Keyword),
    /// Of `alloca`, `load`, `store`, `fence`, `cmpxchg` and `atomicrmw`.
    Memory(Memory),
    /// The source element type of `getelementptr`.
    Element(Type),
    /// Of `extractvalue` and `insertvalue`.
    Indices(Box<[u64]>),
    /// `catch` or `filter` for each operand of a `landingpad`.
    Clauses(Box<[Keyword]>),
    Call(Box<Call>),
    Record(Box<Record>),
    /// The opcode that a line with a syntax error has, if it got that far.
    Broken(Keyword),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The type that is allocated, loaded or stored.
    pub ty: Type,
    pub align: Option<u64>,
    pub ordering: Option<Keyword>,
    pub failure_ordering: Option<Keyword>,
    /// Of `atomicrmw`.
    pub operation: Option<Keyword>,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The function type, where it is written out as in `call i32 (ptr, ...) @printf`.
    pub signature: Option<Type>,
    pub argument_count: usize,
    /// The arguments end in `...`.
    pub forwards_variadics: bool,
    pub attributes: Attributes,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub tag: SmolStr,
    /// Indices into the instruction's operands.
    pub operands: Range<usize>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the result, `Void` if there is none.
    pub ty: Type,
    /// Every result has a name, be it an unwritten number.
    pub name: Option<Name>,
    pub operands: SmallVec<[Operand; 3]>,
    pub detail: Detail,
    /// The `!dbg` attachment, or `Null`.
    pub debug_location: Metadata,
    /// The other attachments.
    pub attachments: Vec<Attachment>,
    /// The source text. A clone has its original's; a new instruction has `Span::NONE`.
    pub span: Span,
    /// Empty where the name is not written.
    pub name_span: Span,
    /// Where the source text stops before its attachments.
    pub(crate) attachments_start: u32,
}

impl Instruction {
    pub fn new(opcode: Opcode, ty: Type, operands: impl IntoIterator<Item = Value>) -> Instruction {
        Instruction {
            opcode,
            flags: Flags::NONE,
            ty,
            name: None,
            operands: operands.into_iter().map(Operand::from).collect(),
            detail: Detail::None,
            debug_location: Metadata::Null,
            attachments: Vec::new(),
            span: Span::NONE,
            name_span: Span::NONE,
            attachments_start: 0,
        }
    }

    pub fn from_record(record: Record, debug_location: Metadata) -> Instruction {
        let detail = Detail::Record(Box::new(record));
        Instruction { detail, debug_location, ..Instruction::new(Opcode::Record, Type::Void, []) }
    }

    #[inline]
    pub fn operand(&self, index: usize) -> Value {
        self.operands[index].value
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        self.operands.iter().map(|operand| operand.value)
    }

    #[inline]
    pub fn is_record(&self) -> bool {
        self.opcode == Opcode::Record
    }

    #[inline]
    pub fn record(&self) -> Option<&Record> {
        if let Detail::Record(record) = &self.detail { Some(record) } else { None }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Detail::Call(call) = &self.detail { Some(call) } else { None }
    }

    pub fn memory(&self) -> Option<&Memory> {
        if let Detail::Memory(memory) = &self.detail { Some(memory) } else { None }
    }

    pub fn predicate(&self) -> Option<Keyword> {
        if let Detail::Predicate(predicate) = self.detail { Some(predicate) } else { None }
    }

    /// The arguments of a call.
    pub fn arguments(&self) -> &[Operand] {
        self.call().map_or(&[], |call| &self.operands[1..=call.argument_count])
    }

    /// The incoming edges of a phi.
    pub fn incoming(&self) -> impl Iterator<Item = (Value, BlockId)> {
        self.operands
            .chunks_exact(2)
            .filter_map(|pair| Some((pair[0].value, pair[1].value.block()?)))
    }

    /// The blocks that a terminator can go to, once for each edge.
    pub fn targets(&self) -> impl Iterator<Item = BlockId> {
        let skipped = self.call().map_or(0, |call| 1 + call.argument_count);
        self.operands[skipped..].iter().filter_map(|operand| operand.value.block())
    }

    /// Whether the line ends its block, even if it has a syntax error.
    #[inline]
    pub fn ends_block(&self) -> bool {
        self.opcode.is_terminator()
            || matches!(self.detail, Detail::Broken(word) if word.is_terminator())
    }

    pub fn attachment(&self, name: &str) -> Option<&Metadata> {
        self.attachments.iter().find(|found| found.name == name).map(|found| &found.value)
    }
}
