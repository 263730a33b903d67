//! What the records of a run give each variable, and the log of that.

mod debugger;
mod log;

pub use debugger::{Activation, Debugger, SliceState};
pub use log::{Event, Log, LoggedFrame, Shown, State};
