//! What LLVM knows by name, beyond the reserved words of `irlens_syntax`, and in which releases.
//! Each kind of word has one table: `nodes.txt`, `intrinsics.txt` and [`field_words`].

pub mod field_words;
mod intrinsics;
mod names;
mod schema;

pub use field_words::FieldWords;
pub use intrinsics::{Intrinsic, Misfit};
pub use names::{FieldName, NodeKind};
pub use schema::{FieldKind, FieldSchema, NodeClass, NodeSchema};
