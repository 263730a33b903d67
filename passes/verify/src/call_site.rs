//! One call, as the rules about calls, bundles, intrinsics and inline assembly see it.

use irlens_ir::{
    AttributeSlot, Attributes, Call, Function, FunctionType, Global, Instruction, InstructionId,
    Keyword as K, Span, Symbol, Type,
};

use crate::checker::Checker;
use crate::signature::Signature;
use crate::types::shown;

/// A call, with what the rules about it keep needing.
pub(crate) struct Site<'s> {
    pub function: &'s Function,
    pub id: InstructionId,
    pub instruction: &'s Instruction,
    pub call: &'s Call,
    /// The function that is called by name, if it is declared and its header has no error.
    pub callee: Option<&'s Global>,
    /// The name of the callee, if that starts with `llvm.`.
    pub intrinsic: Option<&'s str>,
    /// The types of the arguments.
    pub types: &'s [Type],
    /// Where the callee is written.
    pub span: Span,
}

impl<'s> Site<'s> {
    pub fn signature(&self) -> Signature<'s> {
        let written = self.written_signature();
        Signature {
            result: self.instruction.ty,
            parameters: self.types,
            fixed: written.map_or(self.types.len(), |written| written.parameters.len()),
        }
    }

    pub fn written_signature(&self) -> Option<&'static FunctionType> {
        match self.call.signature? {
            Type::Function(signature) => Some(signature.as_ref()),
            _ => None,
        }
    }

    pub fn is_variadic(&self) -> bool {
        self.written_signature().is_some_and(|written| written.variadic)
    }

    /// The function type that the call uses.
    pub fn function_type(&self) -> FunctionType {
        self.written_signature().cloned().unwrap_or_else(|| FunctionType {
            result: self.instruction.ty,
            parameters: self.types.to_vec(),
            variadic: false,
        })
    }

    pub fn argument_span(&self, index: usize) -> Span {
        self.instruction.arguments().get(index).map_or(self.span, |argument| argument.span)
    }

    /// Whether the call or its callee gives the argument at `index` an attribute.
    pub fn argument_has(&self, index: usize, keyword: K) -> bool {
        let slot = AttributeSlot::Parameter(index as u32);
        let has = |all: &Attributes| all.get(slot, keyword).is_some();
        has(&self.call.attributes) || self.callee.is_some_and(|callee| has(&callee.attributes))
    }
}

/// With opaque pointers a call may differ from what it calls, unless that is an intrinsic.
pub(crate) fn matches_declaration(
    checker: &mut Checker<'_>,
    site: &Site<'_>,
    callee: &Global,
    releases: irlens_syntax::releases::Releases,
) {
    let Type::Function(declared) = callee.ty else { return };
    let used = site.function_type();
    if *declared == used {
        return;
    }
    let used = Type::function(used.result, used.parameters, used.variadic);
    let (agrees, first) = (used.agrees_with(callee.ty), checker.found.len());
    let (used, declared) = (shown(used), shown(callee.ty));
    ensure!(checker, releases, agrees, site.span, "the callee has type {declared}, not {used}");
    checker.relate_to(first, Symbol::Global(callee.name.clone()));
}
