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

use std::cell::OnceCell;

use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{DataLayout, Flags, Function, InstructionId, Module, Value};

use self::pairs::{Folded, Pair};
use crate::editor::{Editor, Fault};

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    let layout = module.data_layout();
    function.all_instructions().any(|id| foldable(layout, function, id).is_some())
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    // In this order the first cast of a pair is final, and unreachable cycles of casts are left out.
    let cfg = Cfg::new(editor);
    let all = cfg.reverse_postorder().iter().flat_map(|&block| editor.instructions(block));
    let casts: Vec<InstructionId> = all.filter(|&id| editor[id].opcode.is_cast()).collect();
    // Only a hazard asks, and a fold moves nothing, so the answers stay true.
    let dominators: OnceCell<Dominators> = OnceCell::new();
    let is_available = |function: &Function, value: Value, record: InstructionId| {
        let dominators = dominators.get_or_init(|| Dominators::new(function, &cfg));
        dominators.is_available_at(function, &cfg, value, record)
    };
    let mut count = 0;
    for second in casts {
        while editor.block_of(second).is_some()
            && let Some(found) = foldable(editor.layout.data, editor, second)
        {
            fold(editor, second, found, &is_available);
            count += 1;
        }
    }
    editor.note_count("folded", count, "cast pair");
}

/// The cast that feeds another, and what the two come to.
struct Fold {
    first: InstructionId,
    pair: Pair,
    folded: Folded,
}

fn foldable(layout: &DataLayout, function: &Function, second: InstructionId) -> Option<Fold> {
    let cast_operand =
        |id: InstructionId| function[id].values().next().filter(|_| function[id].opcode.is_cast());
    let first = cast_operand(second)?.instruction()?;
    if [first, second].iter().any(|&id| !function.unknown_spans(id).is_empty()) {
        return None;
    }
    let pair = Pair {
        source: function.type_of(cast_operand(first)?),
        first: function[first].opcode,
        first_flags: function[first].flags,
        middle: function[first].ty,
        second: function[second].opcode,
        result: function[second].ty,
    };
    Some(Fold { first, folded: pair.fold(layout)?, pair })
}

fn fold(
    editor: &mut Editor<'_>,
    second: InstructionId,
    Fold { first, pair, folded }: Fold,
    is_available: &dyn Fn(&Function, Value, InstructionId) -> bool,
) {
    let source = editor[first].operand(0);
    match folded {
        Folded::Source => editor.replace(second, source),
        Folded::Cast(opcode) => editor.modify(second, |cast| {
            (cast.opcode, cast.flags) = (opcode, Flags::NONE);
            cast.operands[0].set(source);
        }),
    }
    if editor.is_used(first) {
        return;
    }
    let result = if folded == Folded::Source { source } else { second.into() };
    let shows_middle = pair.result_shows_middle(editor.layout.data);
    for record in editor.debug_users(first) {
        let why = |function: &Function| {
            let (fault, flaw) = match (is_available(function, result, record), shows_middle) {
                (false, _) => (Fault::Undominated, "comes too late for this record"),
                (true, false) => (Fault::WrongValue, "does not have the same bits"),
                (true, true) => return None,
            };
            let (first, result) = (function.display(first.into()), function.display(result));
            fault.because(format_args!("`{first}` is folded into `{result}`, which {flaw}"))
        };
        editor.fold_record(record, first.into(), result, &why);
    }
    editor.erase(first);
}
