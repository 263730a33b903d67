//! Documents, diagnostics, previews and editor features, free of LSP types.
//!
//! A [`Document`] is a snapshot: cloning it is cheap, and an edit never changes a clone. Spans in
//! this crate's results are offsets into the whole text.

mod apply;
mod blame;
mod cancel;
mod cause;
mod checker;
mod compare;
pub mod diff;
mod document;
mod engine;
mod error;
pub mod features;
mod finding;
mod foreign;
mod formula;
mod function_text;
mod lit;
mod llvm;
mod lookup;
mod novelty;
pub mod pictures;
mod preview;
mod reduce;
mod relocate;
mod rest;
mod rivals;
mod settings;
mod source;
mod trees;
mod versions;

pub use apply::{Applied, apply};
pub use blame::{Blame, BlameOptions, Step, blame};
pub use cancel::Cancel;
pub use checker::{Checker, Kept, Survey, survey};
pub use compare::{CompareOptions, Comparison, Coverage, Side, Verdict, compare};
pub use document::Document;
pub use engine::{Engine, EngineKind, Purpose, Transformed, builtin_passes};
pub use error::Error;
pub use finding::{Finding, LocatedFinding};
pub use foreign::foreign_format;
pub use function_text::{FunctionText, TextOptions};
pub use irlens_ir::{Encoding, Lines, Position};
pub use irlens_llvm::opt::{Invocation, is_bitcode};
pub use lit::{LitPipeline, lit_pipelines};
pub use llvm::{PassEntry, Passes, verify_with_opt};
pub use lookup::{Lookup, LookupTarget, describe_node, entity_named, look_up, node_at};
pub use preview::{Preview, preview, preview_each};
pub use reduce::{ReduceOptions, Reduction, Wanted, reduce};
pub use rest::Rest;
pub use rivals::compare_engines;
pub use settings::{InlayHints, Settings};
pub use source::{MAX_FILE_BYTES, Source};
pub use versions::{Counterpart, audit_edits, compare_versions};
