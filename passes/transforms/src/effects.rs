//! What an instruction may do besides yielding its result. What is not known is taken to happen.

use irlens_ir::{
    Attribute, AttributeValue, ConstantKind, Function, InstructionId, Intrinsic, Keyword, Module,
    Opcode,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub reads: bool,
    /// Writes memory, or is volatile or ordered.
    pub writes: bool,
    /// May unwind, trap by design or run for ever.
    pub may_not_return: bool,
    /// Must stay under the same conditions: no sinking, no copying.
    pub is_convergent: bool,
    pub no_duplicate: bool,
}

pub fn effects(module: &Module, function: &Function, id: InstructionId) -> Effects {
    let (instruction, none) = (&function[id], Effects::default());
    if has_unknown_word(module, function, id) {
        return Effects {
            reads: true,
            writes: true,
            may_not_return: true,
            is_convergent: true,
            no_duplicate: true,
        };
    }
    match instruction.opcode {
        Opcode::Load => {
            let ordering = instruction.memory().and_then(|memory| memory.ordering);
            let is_ordered = ordering.is_some_and(|ordering| ordering != Keyword::Unordered);
            let writes = is_ordered || instruction.flags.has(Keyword::Volatile);
            Effects { reads: true, writes, ..none }
        }
        Opcode::Store => Effects { writes: true, ..none },
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => call_effects(module, function, id),
        Opcode::Fence | Opcode::CmpXchg | Opcode::AtomicRmw | Opcode::VaArg | Opcode::Unknown => {
            Effects { reads: true, writes: true, ..none }
        }
        opcode if opcode.is_exception_pad() => Effects { reads: true, writes: true, ..none },
        _ => none,
    }
}

/// Such an instruction may do anything, so no pass moves, copies, rewrites or erases it.
pub fn has_unknown_word(module: &Module, function: &Function, id: InstructionId) -> bool {
    !function.unknown_words(module, id).is_empty()
}

/// The name of the intrinsic that `id` calls, without `llvm.`.
pub fn intrinsic(function: &Function, id: InstructionId) -> Option<&str> {
    function.callee(id)?.text()?.strip_prefix("llvm.")
}

/// Whether `id` is `llvm.lifetime.start` or `llvm.lifetime.end`.
pub fn is_lifetime_marker(function: &Function, id: InstructionId) -> bool {
    function[id].opcode == Opcode::Call
        && intrinsic(function, id).is_some_and(|name| name.starts_with("lifetime."))
}

fn is_pure_intrinsic(function: &Function, id: InstructionId) -> bool {
    let name = function.callee(id).and_then(|name| name.text());
    name.is_some_and(|name| {
        name.starts_with("llvm.") && Intrinsic::forms(name).iter().any(|form| form.is_pure)
    })
}

fn call_attributes<'a>(
    module: &'a Module,
    function: &'a Function,
    id: InstructionId,
) -> impl Iterator<Item = &'a Attribute> {
    let own = function[id].call().map(|call| &call.attributes);
    let callee = function.callee(id).and_then(|name| module.global(name));
    let both = own.into_iter().chain(callee.map(|callee| &callee.attributes));
    both.flat_map(|attributes| attributes.of_function(module))
}

fn call_effects(module: &Module, function: &Function, id: InstructionId) -> Effects {
    let is_pure = is_pure_intrinsic(function, id);
    let mut effects = Effects { reads: !is_pure, writes: !is_pure, ..Effects::default() };
    let (mut unwinds, mut returns) = (!is_pure, is_pure);
    for attribute in call_attributes(module, function, id) {
        if let AttributeValue::Memory(memory) = attribute.value {
            effects.reads &= memory.reads();
            effects.writes &= memory.writes_arguments() || memory.writes_other_memory();
        }
        match attribute.keyword() {
            Keyword::Readnone => (effects.reads, effects.writes) = (false, false),
            Keyword::Readonly => effects.writes = false,
            Keyword::Nounwind => unwinds = false,
            Keyword::Willreturn => returns = true,
            Keyword::Convergent => effects.is_convergent = true,
            Keyword::Noduplicate => effects.no_duplicate = true,
            _ => {}
        }
    }
    let callee = function.as_constant(function[id].operand(0)).map(|callee| &callee.kind);
    let is_opaque = function[id].call().is_some_and(|call| !call.bundles.is_empty())
        || matches!(callee, Some(ConstantKind::InlineAsm(asm)) if asm.has_side_effects);
    effects.reads |= is_opaque;
    effects.writes |= is_opaque;
    Effects { may_not_return: unwinds || !returns, ..effects }
}

/// Whether an instruction can go once its result is unused.
pub fn is_removable(module: &Module, function: &Function, id: InstructionId) -> bool {
    if function[id].is_record() || function[id].ends_block() {
        return false;
    }
    let effects = effects(module, function, id);
    !effects.writes && !effects.may_not_return
}
