//! The lexer and the error-recovering parser for the textual IR of LLVM 13 to 23.
//!
//! A file is cut into [`items`] by looking at line starts alone, so a fault stays in its item.
//! One grammar parses an item into a [`FlatTree`], an array that is cheap to fill and reuse,
//! which is what lowering reads. [`ItemTree`] turns that into a lossless rowan tree for editor
//! features, with [`ast`] as its typed view, and keeps it current by reparsing one block.

pub mod ast;
mod extent;
mod flat;
mod grammar;
mod keyword;
pub mod keyword_info;
mod kind;
mod lexer;
mod parser;
pub mod releases;
mod span;
mod tree;
mod words;

pub use extent::{ItemExtent, items, lone_node};
pub use flat::{Children, Element, FlatTree, SyntaxError};
pub use keyword::{Keyword, KeywordClass};
pub use kind::SyntaxKind;
pub use lexer::{Lexer, Token, is_name_byte};
pub use parser::{Bodies, MAX_NESTING};
pub use rowan;
pub use span::Span;
pub use tree::{ItemTree, LlvmIr, SyntaxElement, SyntaxNode, SyntaxToken};
pub use words::{WordTable, did_you_mean, excerpt, nearest};
