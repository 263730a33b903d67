//! What would go wrong with a record if a pass took no care, and how a `dbg-hazard` says so.
//!
//! A pass names a risk only where its `<naive>` form runs into it.

use std::fmt::Display;

use irlens_ir::Function;

/// The mistake that a pass makes on purpose under `<naive>`. Each also keeps the locations of what
/// it moves and copies as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naive {
    /// A declare's expression is copied to the stored value without being read.
    CopyExpression,
    /// Every record of a sunk instruction is cloned, newest first. Where that can undo no
    /// assignment, the mistake is the other one: the original goes on naming the instruction.
    CloneAll,
    /// The records of a folded value are given the result of the fold.
    UseResult,
    /// A record whose value goes is ended.
    NoSalvage,
    /// A record, and a copy of one, keeps naming a value that does not reach it. A copy that looks
    /// like an earlier record is dropped.
    LeaveInPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Undominated,
    /// A header's phi has given way to its value from the latch, which may come later.
    NextIteration,
    Stale,
    WrongValue,
    Lost,
}

pub struct Risk {
    pub fault: Fault,
    /// What the pass does to the code that leads to the fault, as a clause.
    pub cause: String,
}

/// Says what would go wrong with a record, if anything. It is called only for a preview.
pub type Why<'a> = &'a dyn Fn(&Function) -> Option<Risk>;

pub const HARMLESS: Why<'static> = &|_| None;

impl Fault {
    pub fn because(self, cause: impl Display) -> Option<Risk> {
        Some(Risk { fault: self, cause: cause.to_string() })
    }
}

impl Risk {
    /// What would have gone wrong, what `pass` did instead, and where to see the fault.
    pub(super) fn message(&self, variable: &str, fate: &str, pass: &str) -> String {
        let fault = match self.fault {
            Fault::Undominated => "would refer to a value that is not computed yet",
            Fault::NextIteration => "would refer to the next iteration's value",
            Fault::Stale => "could show an old value",
            Fault::WrongValue => "would show a wrong value",
            Fault::Lost => "would show as optimized out",
        };
        format!(
            "without care, `{variable}` {fault}: {}. Instead, its record was {fate}. \
             Preview `{pass}<naive>` to see the fault",
            self.cause
        )
    }
}

/// The same for code that moves to where its `line` need not run.
pub(super) fn line_message(line: u64, cause: &str, pass: &str) -> String {
    format!(
        "without care, a debugger could stop on line {line} when the program does not run it: \
         {cause}. Instead, the new code has the line of its neighbour. \
         Preview `{pass}<naive>` to see the fault"
    )
}
