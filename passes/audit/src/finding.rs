//! What the audit finds, as data. Values and instructions are text, as IR or a debugger writes them.

use std::fmt::{self, Display};

use irlens_ir::{Code, Opcode, Span, dwarf};

/// A message names no more made-up values than this.
const MOST_ASSUMPTIONS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub cause: Cause,
    pub variable: Option<String>,
    pub evidence: Evidence,
    /// The guilty record or instruction, in the segment of the function after.
    pub span: Span,
    /// What it came from, in the segment of the function before.
    pub before_span: Option<Span>,
    /// The record that gives the true value, in the same segment.
    pub truth_span: Option<Span>,
}

/// An input, and how the versions differ on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub counterexample: Counterexample,
    pub difference: Difference,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterexample {
    pub function: String,
    pub arguments: Vec<String>,
    pub assumptions: Vec<Assumption>,
}

/// Something outside the function that the counterexample made up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assumption {
    Holds { place: String, value: String },
    Returns { callee: String, value: String },
    Stores { callee: String, value: String },
    Throws { callee: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    /// `name` includes the field. There is no `truth` if the first version never read it.
    Variable {
        at: String,
        name: String,
        shown: Shown,
        truth: Option<String>,
    },
    Stop {
        before: String,
        after: String,
    },
    /// The second version does `what` in place of reaching the stop `before`.
    Undefined {
        what: &'static str,
        before: String,
    },
    /// As a callee finds it `at` a call, or else at the end. Memory without a value was not written.
    Memory {
        at: Option<String>,
        place: String,
        before: Option<String>,
        after: Option<String>,
    },
    /// The call `at` has the attribute `word`, with nothing to go by.
    Claim {
        at: String,
        word: &'static str,
    },
}

/// What a debugger prints for a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    Value(String),
    OptimizedOut(Option<Remedy>),
    NeverWritten,
    Unreadable { address: u64 },
}

/// What could still describe a lost variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    Value(String),
    ExpressionFor(String),
}

/// The same wherever one mistake of a pass shows. Reports group by it, and a reduction keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    NewInvalidAccess,
    NewUndefinedBehaviour,
    NewPoison,
    DifferentCall,
    DifferentArgument,
    DifferentResult,
    DifferentMemory,
    DifferentVolatileAccess,
    WeakerOrdering,
    DifferentEnding,
    UnfoundedClaim,
    Killed(Described),
    LocationsDisagree,
    DroppedRecord,
    UnreadableLocation,
    MemoryNeverWritten,
    StaleMemory,
    WrongMemory,
    /// The expression gained the DWARF operation with this code.
    Expression(u64),
    StaleAssignment,
    EarlyAssignment,
    AssignmentFromAnotherPath,
    Replaced {
        before: Described,
        after: Described,
    },
}

/// What a record names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Described {
    Nothing,
    Address,
    Instruction(Opcode),
    Argument,
    Constant,
}

impl Evidence {
    /// Rewrites the text that names values of the function, as when a preview renumbers them.
    pub fn rename_values(&mut self, rename: impl Fn(&str) -> String) {
        match &mut self.difference {
            Difference::Variable { at, shown, .. } => {
                *at = rename(at);
                if let Shown::OptimizedOut(Some(
                    Remedy::Value(text) | Remedy::ExpressionFor(text),
                )) = shown
                {
                    *text = rename(text);
                }
            }
            Difference::Stop { after, .. } => *after = rename(after),
            Difference::Undefined { .. } | Difference::Memory { .. } | Difference::Claim { .. } => {
            }
        }
    }
}

impl Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { function, arguments, assumptions } = &self.counterexample;
        write!(out, "with {function}({})", arguments.join(", "))?;
        if !assumptions.is_empty() {
            let (named, more) = assumptions.split_at(assumptions.len().min(MOST_ASSUMPTIONS));
            let mut named: Vec<String> = named.iter().map(Assumption::to_string).collect();
            named.extend((!more.is_empty()).then(|| format!("and {} more", more.len())));
            write!(out, " (where {})", named.join(", "))?;
        }
        write!(out, ", {}", self.difference)
    }
}

impl Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Assumption::Holds { place, value } => write!(out, "{place} holds {value}"),
            Assumption::Returns { callee, value } => write!(out, "{callee} returns {value}"),
            Assumption::Stores { callee, value } => write!(out, "{callee} stores {value}"),
            Assumption::Throws { callee } => write!(out, "{callee} throws"),
        }
    }
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Difference::Variable { at, name, shown, truth } => {
                write!(out, "at `{at}`, `{name}` ")?;
                match shown {
                    Shown::Value(value) => write!(out, "shows {value}"),
                    Shown::OptimizedOut(_) => write!(out, "is optimized out"),
                    Shown::NeverWritten => write!(out, "shows memory that was never written"),
                    Shown::Unreadable { address } => {
                        write!(out, "cannot be read (from address {address:#x})")
                    }
                }?;
                match (shown, truth) {
                    (_, None) => write!(out, " but could before"),
                    (Shown::OptimizedOut(None), Some(truth)) => write!(out, " but was {truth}"),
                    (Shown::OptimizedOut(Some(remedy)), Some(truth)) => {
                        write!(out, " but was {truth}; {remedy} could still describe it")
                    }
                    (_, Some(truth)) => write!(out, " but is {truth}"),
                }
            }
            Difference::Stop { before, after } => write!(out, "`{before}` becomes `{after}`"),
            Difference::Undefined { what, before } => {
                write!(out, "the new version {what} where the old one reaches `{before}`")
            }
            Difference::Memory { at, place, before, after } => {
                let [before, after] =
                    [before, after].map(|it| it.as_deref().unwrap_or("what was there"));
                match at {
                    Some(at) => {
                        write!(out, "`{at}` finds {after} at `{place}`, where it found {before}")
                    }
                    None => write!(
                        out,
                        "the function leaves {after} at `{place}`, where it left {before}"
                    ),
                }
            }
            Difference::Claim { at, word } => {
                write!(out, "`{at}` now says `{word}` of a callee that need not keep to it")
            }
        }
    }
}

impl Display for Remedy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Remedy::Value(value) => write!(out, "`{value}`"),
            Remedy::ExpressionFor(instruction) => write!(out, "an expression for `{instruction}`"),
        }
    }
}

impl Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Cause::NewInvalidAccess => "new invalid access",
            Cause::NewUndefinedBehaviour => "new undefined behaviour",
            Cause::NewPoison => "new poison",
            Cause::DifferentCall => "different call",
            Cause::DifferentArgument => "different argument",
            Cause::DifferentResult => "different result",
            Cause::DifferentMemory => "different memory",
            Cause::DifferentVolatileAccess => "different volatile access",
            Cause::WeakerOrdering => "weaker atomic ordering",
            Cause::DifferentEnding => "only one version ends",
            Cause::UnfoundedClaim => "unfounded attribute",
            Cause::Killed(described) => return write!(out, "killed record of {described}"),
            Cause::LocationsDisagree => "locations disagree at a join",
            Cause::DroppedRecord => "dropped record",
            Cause::UnreadableLocation => "unreadable location",
            Cause::MemoryNeverWritten => "memory never written",
            Cause::StaleMemory => "stale memory",
            Cause::WrongMemory => "wrong memory",
            Cause::Expression(code) => {
                return write!(
                    out,
                    "expression with {}",
                    dwarf::operation_name(*code).unwrap_or_default()
                );
            }
            Cause::StaleAssignment => "stale assignment",
            Cause::EarlyAssignment => "early assignment",
            Cause::AssignmentFromAnotherPath => "assignment from another path",
            Cause::Replaced { before, after } => {
                return write!(out, "{after} in place of {before}");
            }
        })
    }
}

impl Display for Described {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Described::Nothing => "nothing",
            Described::Address => "a declare",
            Described::Instruction(opcode) => return write!(out, "`{opcode}`"),
            Described::Argument => "an argument",
            Described::Constant => "a constant",
        })
    }
}
