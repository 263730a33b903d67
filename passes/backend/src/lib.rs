//! What becomes of a variable after IR.
//!
//! An [`Object`] says where gdb stops for a source line and what it can show there, from the DWARF
//! alone. [`Dumps`] of the machine passes say why a variable that the last IR still had is not shown.
//! Nothing here starts a program or reads a file.
//!
//! ```text
//! let object = Object::parse(&bytes)?;
//! let dumps = Dumps::new(log);                  // compiled with `Detail::Ends.options()`
//! for stop in object.stops(path, 22, Moment::Breakpoint) {
//!     let variable = stop.variable("idx")?;     // none: out of scope
//!     if !variable.state.is_shown() { dumps.explain(&stop, variable) }
//! }
//! ```

mod calls;
mod debugger;
mod dwarf;
mod error;
mod image;
mod machine;

mod stop;

pub use debugger::Object;
pub use error::Error;
pub use machine::{Cause, Detail, Dumps, Loss};
pub use stop::{Callers, Field, InlinedCall, Moment, Place, State, Stop, Variable};
