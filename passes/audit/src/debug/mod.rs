//! What a debugger would show: variables, their scopes and locations, and their values in a run.

mod availability;
mod cells;
mod debugger;
mod evaluate;
mod scopes;
mod variables;

pub use cells::{Cell, CellKind, cells_of};
pub use debugger::{Debugger, Event, Log, LoggedFrame, Shown, State};
pub use scopes::{Context, subprogram_key};
pub use variables::{Instance, Slot, Variables};
