//! The grammar, as recursive descent. It accepts the union of what LLVM 13 to 23 accept.
//!
//! Rules that need types or other entities, such as which attribute may stand where, belong to
//! the verifier.

mod attributes;
mod entities;
mod instructions;
mod metadata;
mod types;
mod unknown_words;
mod values;
