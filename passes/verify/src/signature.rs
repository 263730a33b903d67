//! What a list of attributes is written on: a function or a call, and its types.

use irlens_ir::Type;

/// What a list of attributes is written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Function,
    /// A function called `llvm.…` that LLVM does not know, and so leaves its attributes to.
    Intrinsic,
    Call,
    IntrinsicCall,
    AsmCall,
}

/// The types that attributes describe.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'s> {
    pub result: Type,
    /// For a call, all arguments.
    pub parameters: &'s [Type],
    /// How many of them come before `...`.
    pub fixed: usize,
}
