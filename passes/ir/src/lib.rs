//! The module index, the SSA form of one function, and its printer.
//!
//! A [`Module`] is a sequence of immutable [`Segment`]s with an index of what they define. It is
//! cheap to clone, and an edit rebuilds only the segments it touches. All but function bodies is
//! kept lowered. A body is lowered on demand into a [`Function`], which a pass may change and
//! [`print_function`] turns back into text.
//!
//! Every [`Span`] is relative to the text of its segment; [`Module::start_of`] places it in the file.

mod attribute;
mod attribute_groups;
mod attribute_values;
mod constant;
mod contents;
mod data_layout;
mod debug_info;
mod denormals;
mod diagnostic;
pub mod dwarf;
mod edit;
mod entity;
mod expression;
mod flags;
mod float_literal;
mod function;
mod index;
mod instruction;
mod layout;
mod lines;
mod lower;
mod metadata;
mod module;
mod name;
mod placement;
mod print;
mod reads;
mod record;
mod renumber;
mod segment;
mod shared_text;
pub mod tokens;
mod types;
mod unknown_words;
mod value;
mod vocabulary;

pub use attribute::{Attribute, AttributeKey, AttributeSlot, AttributeValue, Attributes};
pub use attribute_values::{AllocKind, Captures, MemoryEffects};
pub use constant::{AggregateKind, Constant, ConstantExpression, ConstantKind, InlineAsm};
pub use contents::{BlockAddress, Contents};
pub use data_layout::DataLayout;
pub use debug_info::{Location, Variable};
pub use denormals::{DenormalHandling, DenormalMode, DenormalModes};
pub use diagnostic::{Code, Diagnostic, Place, Related, Severity};
pub use edit::{Edit, end_of_statement, indentation};
pub use entity::{Entity, EntityKind, Global, GlobalKind, Parameter};
pub use expression::{Expression, Fragment, Operation};
pub use flags::Flags;
pub use float_literal::{FloatLiteral, FloatScanner};
pub use function::{Argument, Block, Function};
pub use instruction::{Bundle, Call, Detail, Instruction, Memory, Opcode};
pub use irlens_syntax::{Keyword, KeywordClass, Span, did_you_mean, excerpt, nearest};
pub use layout::{Layout, StructLayout};
pub use lines::{Encoding, Lines, Position};
pub use metadata::{Attachment, Field, Metadata, Node};
pub use module::{Change, Definition, Module};
pub use name::{Name, Symbol, escape, unescape};
pub use placement::Section;
pub use print::{
    Numbering, PREDECESSORS, commas, debug_intrinsic_declaration, lists_same_blocks,
    missing_declarations, predecessors_comment, predecessors_padding, print_function, print_record,
};
pub use reads::SymbolSet;
pub use record::{Assignment, Record, RecordKind, Spelling};
pub use renumber::{consecutive, renamed};
pub use segment::{Lowering, Segment, SegmentId};
pub use shared_text::SharedText;
pub use types::{ArrayType, FloatKind, FunctionType, StructType, TargetType, Type, VectorType};
pub use unknown_words::UnknownWord;
pub use value::{BlockId, ConstantId, InstructionId, Operand, Value};
pub use vocabulary::{
    FieldKind, FieldName, FieldSchema, FieldWords, Intrinsic, Misfit, NodeClass, NodeKind,
    NodeSchema, field_words,
};
