//! The data behind the two pictures of a function. Drawing them is the client's job.

mod graph;
mod timeline;

use irlens_ir::{Function, Module};

pub use self::graph::{Graph, graph};
pub use self::timeline::{Timeline, timeline};

/// One version of a function, as the user has it in view.
pub struct Subject<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// The line, from 1, that shows an offset of the function's segment.
    pub line_of: &'a dyn Fn(u32) -> u32,
}
