//! Comparing a run of each version in one world.

mod behaviour;
mod footprint;
mod history;
mod library;
mod memory;
mod punning;
mod runs;
mod values;
mod view;
mod wording;

pub use behaviour::Ending;
pub use runs::{BEHAVIOUR, Mismatch, Runs, warning_for_loss};
pub use values::Scrutiny;
pub use view::View;
pub use wording::{Words, describe_halt, quote};
