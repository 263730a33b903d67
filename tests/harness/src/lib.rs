//! Drives the real `irlens` binary, as an editor or a shell would.
//!
//! A test target of the `irlens` package gets the binary with [`irlens!`].

mod client;
mod command;
mod patch;
mod paths;
mod text;

pub use client::{Client, Reply};
pub use command::{Irlens, Output, run, tool};
pub use patch::{numbering_aside, patched};
pub use paths::{corpus, input, inputs, root};
pub use serde_json::{Value, json};
pub use text::{Encoding, Text};

#[macro_export]
macro_rules! irlens {
    () => {
        $crate::Irlens(env!("CARGO_BIN_EXE_irlens").into())
    };
}
