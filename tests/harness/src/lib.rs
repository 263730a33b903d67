//! Drives the real `irlens` binary, as an editor or a shell would.
//!
//! A test target of the `irlens` package gets the binary with [`irlens!`].

mod client;
mod command;
mod held_opt;
mod patch;
mod paths;
mod text;
mod waiting;

pub use client::{Client, Reply};
pub use command::{Irlens, Output, llvm_23, run, tool};
pub use held_opt::HeldOpt;
pub use patch::{numbering_aside, patched};
pub use paths::{corpus, input, inputs, root};
pub use serde_json::{Value, json};
pub use text::{Encoding, Text};
pub use waiting::eventually;

#[macro_export]
macro_rules! irlens {
    () => {
        $crate::Irlens(env!("CARGO_BIN_EXE_irlens").into())
    };
}
