//! `dce`: erases instructions that have no effect and whose result nothing uses.
//!
//! ```text
//! %t = mul i32 %a, 3                    #dbg_value(i32 %a, !x,
//!   #dbg_value(i32 %t, !x, …)     =>      !DIExpression(DW_OP_constu, 3, DW_OP_mul, …))
//! ```
//!
//! A record keeps nothing alive. It is salvaged, or else ended, so that no older value shows.

use cranelift_entity::EntitySet;
use irlens_ir::{Function, InstructionId, Module, Value};

use crate::editor::Editor;
use crate::effects;

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    let mut used: EntitySet<InstructionId> = EntitySet::new();
    for user in function.all_instructions() {
        used.extend(
            function[user].values().filter_map(Value::instruction).filter(|&id| id != user),
        );
    }
    let mut unused = function.all_instructions().filter(|&id| !used.contains(id));
    unused.any(|id| effects::is_removable(module, function, id))
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    let count = editor.erase_dead(editor.all_instructions().collect());
    editor.note_count("erased", count, "instruction");
}
