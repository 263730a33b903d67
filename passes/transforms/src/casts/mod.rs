//! `instcombine-casts`: folds a cast of a cast into one cast, or into none.
//!
//! ```text
//! %mid = zext i8 %a to i32
//!   #dbg_value(i32 %mid, !x, …)    =>     #dbg_value(i8 %a, !x, … 255, DW_OP_and …)
//! %big = sext i32 %mid to i64           %big = zext i8 %a to i64
//! ```
//!
//! The middle value's records stay where they are and compute it from the first cast's operand.
//! The folded result would not do: it is defined further down, and may have lost high bits.

mod pairs;

use irlens_analysis::Cfg;
use irlens_ir::{DataLayout, Flags, Function, InstructionId, Module};

use self::pairs::{Folded, Pair};
use crate::editor::Editor;

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    let layout = module.data_layout();
    function.all_instructions().any(|id| foldable(layout, function, id).is_some())
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    // In this order the first cast of a pair is final, and unreachable cycles of casts are left out.
    let cfg = Cfg::new(editor);
    let all = cfg.reverse_postorder().iter().flat_map(|&block| editor.instructions(block));
    let casts: Vec<InstructionId> = all.filter(|&id| editor[id].opcode.is_cast()).collect();
    let mut count = 0;
    for second in casts {
        while editor.block_of(second).is_some()
            && let Some((first, folded)) = foldable(editor.layout.data, editor, second)
        {
            fold(editor, first, second, folded);
            count += 1;
        }
    }
    editor.note_count("folded", count, "cast pair");
}

/// The cast that feeds the cast `second`, and what the two come to.
fn foldable(
    layout: &DataLayout,
    function: &Function,
    second: InstructionId,
) -> Option<(InstructionId, Folded)> {
    let cast_operand =
        |id: InstructionId| function[id].values().next().filter(|_| function[id].opcode.is_cast());
    let first = cast_operand(second)?.instruction()?;
    let pair = Pair {
        source: function.type_of(cast_operand(first)?),
        first: function[first].opcode,
        first_flags: function[first].flags,
        middle: function[first].ty,
        second: function[second].opcode,
        result: function[second].ty,
    };
    Some((first, pair.fold(layout)?))
}

fn fold(editor: &mut Editor<'_>, first: InstructionId, second: InstructionId, folded: Folded) {
    let source = editor[first].operand(0);
    match folded {
        Folded::Source => editor.replace(second, source),
        Folded::Cast(opcode) => editor.modify(second, |cast| {
            (cast.opcode, cast.flags) = (opcode, Flags::NONE);
            cast.operands[0].set(source);
        }),
    }
    if !editor.is_used(first) {
        editor.erase_because(first, &|function| {
            let (first, second) = (function.display(first.into()), function.display(second.into()));
            match folded {
                Folded::Source => format!("`{first}` is erased, since `{second}` only undid it"),
                Folded::Cast(_) => {
                    format!("`{first}` folds into `{second}`, which is defined too late to stand in for it")
                }
            }
        });
    }
}
