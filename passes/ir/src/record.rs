//! Debug records: one model for `#dbg_*` records and `llvm.dbg.*` calls.

use smallvec::SmallVec;

use crate::{Expression, Fragment, Metadata, Operand, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    /// Also `llvm.dbg.addr`, with a `DW_OP_deref` appended.
    Value,
    Declare,
    DeclareValue,
    Assign,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    Record,
    Intrinsic,
}

/// A record's own location is the `debug_location` of the instruction that holds it.
#[derive(Clone, Debug)]
pub struct Record {
    pub kind: RecordKind,
    pub spelling: Spelling,
    /// Empty for a label and for `!{}`.
    pub locations: SmallVec<[Operand; 1]>,
    /// The locations are written as a `!DIArgList`.
    pub is_list: bool,
    /// The `DILocalVariable`, or the `DILabel`.
    pub variable: Metadata,
    pub expression: Expression,
    pub assignment: Option<Box<Assignment>>,
    /// An operand that is of the wrong kind to be held above, and what it should have been.
    pub defect: Option<(Span, &'static str)>,
}

/// The second half of a `#dbg_assign`.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub id: Metadata,
    /// Absent for `!{}`.
    pub address: Option<Operand>,
    pub expression: Expression,
}

impl RecordKind {
    /// What follows `#dbg_` or `llvm.dbg.`.
    pub fn text(self) -> &'static str {
        match self {
            RecordKind::Value => "value",
            RecordKind::Declare => "declare",
            RecordKind::DeclareValue => "declare_value",
            RecordKind::Assign => "assign",
            RecordKind::Label => "label",
        }
    }
}

impl Record {
    /// Whether both put their variable in the same place, in the same way.
    pub fn has_location_of(&self, other: &Record) -> bool {
        let same = |(own, other): (&Operand, &Operand)| own.value == other.value;
        self.assigns() == other.assigns()
            && self.expression == other.expression
            && self.locations.len() == other.locations.len()
            && self.locations.iter().zip(&other.locations).all(same)
    }

    pub fn describes_variable(&self) -> bool {
        self.kind != RecordKind::Label
    }

    /// Whether the record gives its variable a value from here on, as a declare does not.
    pub fn assigns(&self) -> bool {
        matches!(self.kind, RecordKind::Value | RecordKind::Assign)
    }

    /// The bits that the record describes.
    pub fn fragment(&self) -> Fragment {
        self.expression.fragment().unwrap_or(Fragment::WHOLE)
    }

    /// The locations, and then the address of an assign.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let address = self.assignment.as_ref().and_then(|assignment| assignment.address.as_ref());
        self.locations.iter().chain(address)
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let address = self.assignment.as_mut().and_then(|assignment| assignment.address.as_mut());
        self.locations.iter_mut().chain(address)
    }
}
