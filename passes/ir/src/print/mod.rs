//! Printing a function after a pass. What the pass left alone is copied from the source, byte for
//! byte, and comments stay where they were even when the line next to them moves or goes.

mod function;
mod instruction;
mod names;
mod predecessors;

use std::cell::Cell;
use std::fmt::{self, Display};

pub use self::function::print_function;
pub use self::instruction::{debug_intrinsic_declaration, missing_declarations, print_record};
pub use self::names::Numbering;
pub use self::predecessors::{
    PREDECESSORS, lists_same_blocks, predecessors_comment, predecessors_padding,
};

/// Displays `items`, once, with commas between them.
pub fn commas(items: impl IntoIterator<Item: Display>) -> impl Display {
    let items = Cell::new(Some(items));
    fmt::from_fn(move |out| {
        let mut all = items.take().into_iter().flatten().enumerate();
        all.try_for_each(|(index, item)| {
            write!(out, "{}{item}", if index == 0 { "" } else { ", " })
        })
    })
}
