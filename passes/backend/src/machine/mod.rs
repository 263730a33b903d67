//! Why a variable was lost after IR, from what the machine passes print.

mod cause;
mod code;
mod dumps;
mod holding;
mod question;
mod reaching;
mod registers;

pub use cause::{Cause, Loss};
pub use dumps::{Detail, Dumps};
