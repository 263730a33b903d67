//! `redundant-dbg-inst-elim`: erases the records that change nothing a debugger shows.
//!
//! ```text
//! #dbg_value(i32 0, !x, …)
//! #dbg_value(i32 1, !x, …)     =>    #dbg_value(i32 1, !x, …)
//! ```

use irlens_debuginfo::{Redundancy, redundant_records};
use irlens_ir::{Function, Module};

use crate::editor::{Editor, HARMLESS};

pub(crate) fn may_apply(module: &Module, function: &Function) -> bool {
    !redundant_records(module, function).is_empty()
}

pub(crate) fn run(editor: &mut Editor<'_>) {
    // Once an overwritten record has gone, the one that overwrote it may be a repeat.
    while let found = redundant_records(editor.module, editor)
        && !found.is_empty()
    {
        for (record, redundancy) in found {
            let fate = match redundancy {
                Redundancy::OverwrittenBy(_) => "dropped, it is overwritten before any instruction",
                Redundancy::Repeats(_) => "dropped, it repeats what already holds",
            };
            editor.explain(record, HARMLESS, fate);
            editor.erase_record(record);
        }
    }
}
