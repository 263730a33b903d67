//! What LLVM knows by name. The verifier checks against these tables, and completion offers them.

mod intrinsic_list;
mod intrinsics;
mod schema;
mod vocabularies;

pub use intrinsics::Intrinsic;
pub(super) use intrinsics::Misfit;
pub use schema::{FieldKind, FieldSchema, NodeClass, NodeSchema};
pub use vocabularies::Vocabulary;
pub(super) use vocabularies::{DI_FLAGS, ENCODINGS, MACRO_KINDS, SUBPROGRAM_FLAGS, TAGS};
