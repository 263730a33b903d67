//! Documents, their diagnostics and editor features, free of LSP types.
//!
//! A [`Document`] is a snapshot: cloning it is cheap, and an edit never changes a clone. Spans in
//! this crate's results are offsets into the whole text.

mod checker;
mod document;
pub mod features;
mod lookup;
pub mod pictures;
mod trees;

pub use checker::{Checker, Kept};
pub use document::Document;
pub use lookup::{Lookup, LookupTarget, describe_node, entity_named, look_up, node_at};
