//! A pass log as a series of steps: each is one function in two dumps, and the passes between.
//!
//! Only the text is looked at, and only spans are kept, so a log costs little more than its size.

mod context;
mod detection;
mod reading;
mod steps;

pub(crate) use context::{Rebuilt, is_complete, rebuild};
pub use detection::is_pass_log;
pub use steps::{LogDump, LogStep, PassLog, Printed};
