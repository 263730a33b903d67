//! Which loops can be rotated, and why the others cannot.

use irlens_analysis::LoopId;
use irlens_ir::{BlockId, Function, InstructionId, Module, Opcode, Value};
use rustc_hash::FxHashMap;

use crate::editor::Editor;
use crate::effects::{effects, has_unknown_word, intrinsic};
use crate::loops::lcssa::is_token_like;
use crate::loops::{ControlFlow, ends_in_jump, terminator};

/// A header is copied if it has at most so many instructions, not counting phis, casts and its branch.
const LARGEST_HEADER: usize = 24;

/// Families of intrinsics that may be convergent, or mark one place in the program, whatever
/// attributes their declaration was written with.
const UNIQUE_INTRINSICS: &[&str] = &[
    "amdgcn.",
    "coro.",
    "dx.",
    "experimental.convergence.",
    "experimental.noalias.",
    "loop.",
    "nvvm.",
    "seh.",
    "spv.",
];

/// What stands for each value of the header somewhere else.
pub(super) type Versions = FxHashMap<Value, Value>;

pub(super) fn version(versions: &Versions, value: Value) -> Value {
    versions.get(&value).copied().unwrap_or(value)
}

pub(super) struct Rotation {
    pub preheader: BlockId,
    pub header: BlockId,
    /// The header's successor in the loop, which becomes the new header.
    pub body: BlockId,
    pub latch: BlockId,
    /// The header's successor outside the loop.
    pub exit: BlockId,
}

pub(super) fn plan(
    editor: &Editor<'_>,
    flow: &ControlFlow,
    id: LoopId,
) -> Result<Rotation, &'static str> {
    let ControlFlow { cfg, loops, .. } = flow;
    let (body, exit) = check_header(editor.module, editor, flow, id)?;
    let is_plain = |&block: &BlockId| ends_in_jump(editor, block);
    let preheader = loops.preheader(cfg, id).filter(is_plain).ok_or("it has no preheader")?;
    let latch = loops.latch(cfg, id).filter(is_plain).ok_or("it has no single, plain latch")?;
    if loops.headed_by(body).or(loops.headed_by(exit)).is_some() {
        return Err("its header leads straight to that of another loop");
    }
    Ok(Rotation { preheader, header: loops.header(id), body, latch, exit })
}

/// What can be told before the loop is simplified. Returns the header's successors: inside, outside.
pub(super) fn check_header(
    module: &Module,
    function: &Function,
    flow: &ControlFlow,
    id: LoopId,
) -> Result<(BlockId, BlockId), &'static str> {
    let ControlFlow { cfg, loops, .. } = flow;
    let (header, is_outside) = (loops.header(id), |block: &BlockId| !loops.contains(id, *block));
    if loops.latch(cfg, id).is_some_and(|latch| cfg.successors(latch).iter().any(is_outside)) {
        return Err("it already tests at the bottom");
    }
    let successors = match (function[terminator(function, header)].opcode, cfg.successors(header)) {
        (Opcode::Br, &[body, exit]) if is_outside(&exit) => (body, exit),
        (Opcode::Br, &[exit, body]) if is_outside(&exit) => (body, exit),
        _ => return Err("its header does not end in a `br` that can leave it"),
    };
    if function[header].address_taken {
        return Err("the address of its header is taken");
    }
    if let Some(reason) = function.instructions(header).find_map(|id| pin(module, function, id)) {
        return Err(reason);
    }
    let is_free = |opcode: Opcode| opcode.is_cast() || matches!(opcode, Opcode::Phi | Opcode::Br);
    let mut costly = function.instructions(header).filter(|&id| !is_free(function[id].opcode));
    if costly.nth(LARGEST_HEADER).is_some() {
        return Err("its header is too large to copy");
    }
    Ok(successors)
}

/// Why an instruction cannot be copied.
fn pin(module: &Module, function: &Function, id: InstructionId) -> Option<&'static str> {
    let (instruction, effects) = (&function[id], effects(module, function, id));
    let is_unique = |name: &str| UNIQUE_INTRINSICS.iter().any(|family| name.starts_with(family));
    Some(if has_unknown_word(module, function, id) {
        "its header has an instruction with an unknown word"
    } else if effects.is_convergent {
        "its header makes a `convergent` call"
    } else if effects.no_duplicate {
        "its header makes a `noduplicate` call"
    } else if intrinsic(function, id).is_some_and(is_unique) {
        "its header calls an intrinsic that must not be copied"
    } else if instruction.opcode.is_exception_pad() {
        "its header is an exception pad"
    } else if is_token_like(instruction.ty) {
        "its header defines a token, which no phi can merge"
    } else if instruction.opcode == Opcode::Alloca {
        "its header has an `alloca`"
    } else {
        return None;
    })
}
