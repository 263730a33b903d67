//! A place where the debugger looks, and what it finds there.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// When the debugger looks at a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Stopped at a breakpoint on it.
    Breakpoint,
    /// During a call made on it, as in a backtrace.
    InCall,
}

/// A place in the source. A line or column of 0 is not known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The callee's name in the source.
    pub callee: String,
    pub at: Place,
}

/// One copy of a line in the machine code.
#[derive(Clone, Debug)]
pub struct Stop {
    pub moment: Moment,
    /// Bytes from the function's start to the breakpoint, or to the call's return address.
    pub offset: u64,
    /// The linkage name of the function that holds the code, which is its name in IR.
    pub function: String,
    /// The inlined calls from `function` down to the frame of the line, outermost first.
    pub inlined: Vec<InlinedCall>,
    /// The inlined calls from that frame further down to the instruction, outermost first. There are
    /// some when the line's call is made by an inlined callee, or a prologue ends in one.
    pub deeper: Vec<InlinedCall>,
    /// The instruction's own place. A breakpoint in a prologue moves to its end, and so to another line.
    pub place: Place,
    /// How many calls before this one in the function have the same place and inlined calls.
    pub(crate) twins_before: usize,
    /// All that the frame has in scope, innermost first, and only the innermost of each name.
    pub variables: Vec<Variable>,
}

impl Stop {
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// The line that declares it, or 0.
    pub line: u32,
    pub is_parameter: bool,
    pub state: State,
    /// The line of the frame after which its nearest earlier location, by address, ended.
    pub ended_after: Option<u32>,
    /// It is lost because the debugger rejects its location.
    pub(crate) is_unreadable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Shown,
    /// `<optimized out>`, or an error in place of a value.
    Lost,
    /// These fields are `<optimized out>`, and the others are shown.
    Partial(Vec<Field>),
    /// It is computed from what a register held when the function was entered, which the debugger
    /// knows only if the caller's DWARF says what it passed.
    EntryValue(Callers),
    /// It is read from a register that the running callee is free to overwrite, and the debugger
    /// shows whatever is there.
    Junk,
}

impl State {
    /// Whether the debugger shows all of it, as far as this object file tells.
    pub fn is_shown(&self) -> bool {
        match self {
            State::Shown => true,
            State::EntryValue(callers) => callers.known > 0 && callers.describing == callers.known,
            State::Lost | State::Partial(_) | State::Junk => false,
        }
    }
}

/// The calls of a function that its own object file describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callers {
    pub known: usize,
    /// Those that say what they pass in the registers needed.
    pub describing: usize,
}

/// A part of a variable that has no parts itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Such as `origin.x`. It is empty if the variable has no fields.
    pub path: String,
    pub bits: Range<u64>,
}
