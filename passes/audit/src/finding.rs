//! What the audit finds, as data. Values and instructions are text, as IR or a debugger writes them.

use std::fmt::{self, Display};

use irlens_ir::{Code, Opcode, Span, dwarf, excerpt};

use crate::stepping::Stepping;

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
    pub visit: Visit,
}

/// Where and when in the run a difference shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Visit {
    /// The instruction, in the segment of the function after.
    pub span: Option<Span>,
    /// Which time the run comes to it, from 1, if that is known.
    pub time: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counterexample {
    pub function: String,
    pub arguments: Vec<String>,
    pub assumptions: Vec<Assumption>,
    /// The last value of each scalar instruction that ran, where the versions are two functions of
    /// one file, as `@src` and `@tgt` are.
    pub values: [Vec<(Span, String)>; 2],
}

/// Something outside the function that the counterexample made up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    pub act: Act,
    /// The memory or the callee.
    pub subject: String,
    /// Which call of the callee, from 1. One without side effects goes by its arguments instead.
    pub call: Option<u32>,
    pub value: Option<String>,
    /// The width of the value.
    pub bits: Option<u32>,
    pub destination: Option<Destination>,
    /// The value is a pointer to an object of its own, which a message takes for granted.
    pub is_new_object: bool,
}

/// Where a callee stores: so many bytes behind one of its arguments, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    pub argument: usize,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Holds,
    Returns,
    Stores,
    Throws,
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
    /// The instruction `at` has a line that the program does not run, or lacks the one it should have.
    Line {
        at: String,
        stepping: Box<Stepping>,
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
    ChangedType,
    /// The expression gained the DWARF operation with this code.
    Expression(u64),
    StaleAssignment,
    EarlyAssignment,
    AssignmentFromAnotherPath,
    Replaced {
        before: Described,
        after: Described,
    },
    /// An instruction runs where it did not before, under the line that it had.
    SpeculatedLine,
    /// It also does the work of a like instruction on another line.
    LineOfOneArm,
    /// No like instruction had that line.
    BorrowedLine,
    NoLocation,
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
            Difference::Line { at, .. } => *at = rename(at),
            Difference::Stop { after, .. } => *after = rename(after),
            Difference::Undefined { .. } | Difference::Memory { .. } | Difference::Claim { .. } => {
            }
        }
    }
}

impl Counterexample {
    fn notable(&self) -> impl Iterator<Item = &Assumption> {
        self.assumptions.iter().filter(|it| !it.is_new_object)
    }

    /// Whether its message leaves out assumptions that do not go without saying.
    pub fn is_abridged(&self) -> bool {
        self.notable().nth(MOST_ASSUMPTIONS).is_some()
    }
}

impl Act {
    pub fn word(self) -> &'static str {
        match self {
            Act::Holds => "holds",
            Act::Returns => "returns",
            Act::Stores => "stores",
            Act::Throws => "throws",
        }
    }
}

fn ordinal(number: u32) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

impl Evidence {
    /// The input, and which time round the difference shows.
    pub fn circumstances(&self) -> String {
        let inputs = &self.counterexample;
        let mut words =
            format!("with {}({})", excerpt(&inputs.function), inputs.arguments.join(", "));
        let mut named: Vec<String> =
            inputs.notable().take(MOST_ASSUMPTIONS).map(Assumption::to_string).collect();
        named.extend(inputs.is_abridged().then(|| "…".to_owned()));
        if !named.is_empty() {
            words += &format!(" (where {})", named.join(", "));
        }
        if let Some(time) = self.visit.time.filter(|&time| time > 1) {
            words += &format!(", the {} time round", ordinal(time));
        }
        words
    }
}

impl Shown {
    /// What follows the variable's name.
    pub fn against(&self, truth: Option<&str>) -> String {
        let shown = match self {
            Shown::Value(value) => format!("shows {value}"),
            Shown::OptimizedOut(_) => "is optimized out".to_owned(),
            Shown::NeverWritten => "shows memory that was never written".to_owned(),
            Shown::Unreadable { address } => format!("cannot be read (from address {address:#x})"),
        };
        match (self, truth) {
            (_, None) => format!("{shown} but could before"),
            (Shown::OptimizedOut(None), Some(truth)) => format!("{shown} but was {truth}"),
            (Shown::OptimizedOut(Some(remedy)), Some(truth)) => {
                format!("{shown} but was {truth}; {remedy} could still describe it")
            }
            (_, Some(truth)) => format!("{shown} but is {truth}"),
        }
    }
}

impl Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.circumstances(), self.difference)
    }
}

impl Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(call) = self.call.filter(|&call| call > 1) {
            write!(out, "the {} call of ", ordinal(call))?;
        }
        write!(out, "{} {}", excerpt(&self.subject), self.act.word())?;
        self.value.iter().try_for_each(|value| write!(out, " {value}"))
    }
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Difference::Variable { at, name, shown, truth } => {
                write!(out, "at `{at}`, `{name}` {}", shown.against(truth.as_deref()))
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
            Difference::Line { stepping, .. } => stepping.fmt(out),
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
            Cause::NewInvalidAccess => "the new version makes an invalid access",
            Cause::NewUndefinedBehaviour => "the new version has undefined behaviour",
            Cause::NewPoison => "a value becomes poison",
            Cause::DifferentCall => "the calls differ",
            Cause::DifferentArgument => "an argument differs",
            Cause::DifferentResult => "the result differs",
            Cause::DifferentMemory => "the contents of memory differ",
            Cause::DifferentVolatileAccess => "a volatile access differs",
            Cause::WeakerOrdering => "an atomic ordering is weakened",
            Cause::DifferentEnding => "only one version ends",
            Cause::UnfoundedClaim => "a new attribute is unfounded",
            Cause::Killed(described) => {
                return write!(out, "a record that named {described} is killed");
            }
            Cause::LocationsDisagree => "locations disagree at a join",
            Cause::DroppedRecord => "a record is dropped",
            Cause::UnreadableLocation => "the location cannot be read",
            Cause::MemoryNeverWritten => "the variable's memory is never written",
            Cause::StaleMemory => "the variable's memory is out of date",
            Cause::ChangedType => "the variable has another type",
            Cause::WrongMemory => "the variable's memory holds another value",
            Cause::Expression(code) => {
                return write!(
                    out,
                    "the expression gains {}",
                    dwarf::operation_name(*code).unwrap_or_default()
                );
            }
            Cause::SpeculatedLine => "an instruction keeps its line where that line need not run",
            Cause::LineOfOneArm => "merged instructions keep the line of one of them",
            Cause::BorrowedLine => "an instruction takes a line that need not run",
            Cause::NoLocation => "a replacement has no location",
            Cause::StaleAssignment => "an earlier assignment still shows",
            Cause::EarlyAssignment => "a later assignment shows too soon",
            Cause::AssignmentFromAnotherPath => "an assignment from another path shows",
            Cause::Replaced { before, after } if before == after => {
                return write!(out, "the record still names {before}, but its value has changed");
            }
            Cause::Replaced { before, after } => {
                return write!(out, "the record names {after} where it named {before}");
            }
        })
    }
}

impl Display for Described {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Described::Nothing => "nothing",
            Described::Address => "an address",
            Described::Instruction(opcode) => return write!(out, "the result of `{opcode}`"),
            Described::Argument => "an argument",
            Described::Constant => "a constant",
        })
    }
}
