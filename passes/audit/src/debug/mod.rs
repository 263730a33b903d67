//! What a debugger would show: variables, their scopes and locations, and their values in a run.

mod availability;
mod cells;
mod debugger;
mod evaluate;
mod log;
mod scopes;
mod variables;

pub use cells::{Cell, CellKind, cells_of};
pub use debugger::{Activation, Debugger, SlotState};
pub use evaluate::{Argument, Evaluated, Reading, evaluate, is_direct};
pub use log::{Event, Log, LoggedFrame, Shown, State};
pub use scopes::{Context, subprogram_key};
pub use variables::{Instance, Slot, Variables, assignment_id};
