use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub cause: Cause,
    /// The few machine instructions that show it.
    pub evidence: Vec<String>,
}

/// Why a variable is not shown. It displays as a clause in which "it" is the variable, without the pass.
///
/// A `pass` is none if the dumps were only of [`Detail::Ends`](super::Detail::Ends).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It has no value here from the first machine code on.
    NotSelected,
    /// After this pass no record gave it a value here again.
    Dropped { pass: Option<String> },
    /// This pass deleted the instruction that computed it, and named no other.
    Deleted { pass: Option<String> },
    /// The line's code was put before the code that computes it.
    Late,
    /// Its value was in no register or stack slot any more when it was assigned.
    HeldNowhere { after: Option<u32> },
    /// Its register was put to another use.
    Overwritten { after: Option<u32>, by_call: bool },
    /// Paths meet that do not all keep it in one place.
    NotCarried { into: Option<u32> },
    /// Its register belongs to the running callee.
    CalleeOverwrites,
    /// The machine code has it, but the DWARF does not.
    NotWritten,
    /// Its DWARF expression mixes types, which the debugger rejects.
    Unreadable,
    /// The dumps do not hold the function or the line, so only the DWARF speaks.
    Untraced { after: Option<u32> },
}

impl Cause {
    /// The guilty pass, if there is one.
    pub fn pass(&self) -> Option<&str> {
        match self {
            Cause::Dropped { pass } | Cause::Deleted { pass } => pass.as_deref(),
            _ => None,
        }
    }

    /// Whether dumps of [`Detail::EveryPass`](super::Detail::EveryPass) would say more.
    pub fn wants_every_pass(&self) -> bool {
        matches!(self, Cause::Dropped { pass: None } | Cause::Deleted { pass: None })
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = |word, line: &Option<u32>| {
            line.map(|line| format!(" {word} line {line}")).unwrap_or_default()
        };
        match self {
            Cause::NotSelected => write!(f, "instruction selection dropped its value"),
            Cause::Dropped { .. } => write!(f, "no record gives it a value here any more"),
            Cause::Deleted { .. } => {
                write!(f, "the instruction that computed it was removed or replaced")
            }
            Cause::Late => write!(f, "the machine code computes it only after this point"),
            Cause::HeldNowhere { after } => {
                write!(f, "no register holds it{}", line("after", after))
            }
            Cause::Overwritten { after, by_call: true } => {
                write!(f, "no register holds it after the call{}", line("on", after))
            }
            Cause::Overwritten { after: None, .. } => {
                write!(f, "no register holds it: its own was reused")
            }
            Cause::Overwritten { after, .. } => {
                write!(f, "no register holds it{}, which reuses its own", line("after", after))
            }
            Cause::NotCarried { into } => {
                write!(f, "the paths that meet{} do not keep it in one place", line("at", into))
            }
            Cause::CalleeOverwrites => {
                write!(f, "it is in a register that the callee may overwrite")
            }
            Cause::NotWritten => {
                write!(f, "the machine code has its value, but LLVM wrote no DWARF for it")
            }
            Cause::Unreadable => write!(
                f,
                "LLVM wrote a DWARF expression for it that mixes types, which gdb rejects"
            ),
            Cause::Untraced { after } => {
                write!(f, "the object file gives it no location{}", line("after", after))
            }
        }
    }
}
