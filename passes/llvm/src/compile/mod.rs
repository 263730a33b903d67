//! The user's own compile command, run for its IR, its dumps and its object file.
//!
//! A [`CompileCommand`] is the command as the user or the build gave it. A [`Compiler`] runs it with
//! dump options added and every output taken away, so the code is that of the real build. No shell
//! sees it, it never links, and it writes only to a temporary folder that goes with the run.

mod clang;
mod command;
mod compiler;
mod database;
mod rustc;
mod timeline;

pub use command::{CompileCommand, Origin, is_source};
pub use compiler::{Compiler, Family, LAST_PASS, USUAL_SUSPECTS};
pub use timeline::{PassRun, Timeline};
