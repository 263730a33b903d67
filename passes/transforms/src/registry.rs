//! The list of built-in passes.

use irlens_ir::{Function, Module};

use crate::editor::{Editor, Naive};
use crate::{casts, dce, debugify, loops, mem2reg, redundant_records, sink, strip_debug};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    pub has_naive: bool,
    pub(crate) naive: Option<Naive>,
    /// Why the pass may leave a function as it is.
    pub(crate) idle: &'static str,
    applies: fn(&Module, &Function) -> bool,
    pub(crate) action: Action,
}

/// What a pass does. The last two also change text outside the function.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Edit(fn(&mut Editor<'_>)),
    Debugify,
    StripDebug,
}

pub static PASSES: &[Pass] = &[
    Pass::new("mem2reg", "Promote stack slots to SSA values", mem2reg::may_apply, mem2reg::run)
        .idle("no alloca of the entry block is only loaded and stored")
        .naive(Naive::CopyExpression),
    Pass::new(
        "instcombine-sink",
        "Sink instructions to the block that uses them",
        sink::may_apply,
        sink::run,
    )
    .idle("nothing that can move is used only in one later block that runs no more often")
    .naive(Naive::CloneAll),
    Pass::new("instcombine-casts", "Fold pairs of casts", casts::may_apply, casts::run)
        .idle("no cast of a cast can be written as one")
        .naive(Naive::UseResult),
    Pass::new(
        "loop-rotate",
        "Move a loop's test to its bottom",
        loops::rotate::may_apply,
        loops::rotate::run,
    )
    .idle("no loop tests at its top in a header that can be copied")
    .naive(Naive::LeaveInPlace),
    Pass::new(
        "loop-reduce",
        "Replace multiples of a loop counter with new counters",
        loops::strength_reduction::may_apply,
        loops::strength_reduction::run,
    )
    .idle("no loop has a counter that is multiplied, widened or only counted")
    .naive(Naive::NoSalvage),
    Pass::new(
        "loop-simplify",
        "Give loops a preheader, one latch and their own exits",
        loops::simplify::may_apply,
        loops::simplify::run,
    )
    .idle("no loop lacks a preheader, a single latch or exits of its own"),
    Pass::new(
        "lcssa",
        "Make values leave their loops through phis",
        loops::lcssa::may_apply,
        loops::lcssa::run,
    )
    .idle("no value is used outside its loop without a phi"),
    Pass::new("dce", "Erase unused instructions", dce::may_apply, dce::run)
        .idle("every instruction is used or has an effect"),
    Pass::new(
        "redundant-dbg-inst-elim",
        "Erase debug records that change nothing",
        redundant_records::may_apply,
        redundant_records::run,
    )
    .idle("no record is redundant"),
    Pass::with_action(
        "debugify",
        "Add synthetic debug info",
        debugify::may_apply,
        Action::Debugify,
    )
    .idle("the function has debug info already, or one that has calls it without a `!dbg`"),
    Pass::with_action(
        "strip-debug",
        "Remove debug info",
        strip_debug::may_apply,
        Action::StripDebug,
    )
    .idle("the function has no debug info"),
];

impl Pass {
    const fn new(
        name: &'static str,
        description: &'static str,
        applies: fn(&Module, &Function) -> bool,
        run: fn(&mut Editor<'_>),
    ) -> Pass {
        Pass::with_action(name, description, applies, Action::Edit(run))
    }

    const fn with_action(
        name: &'static str,
        description: &'static str,
        applies: fn(&Module, &Function) -> bool,
        action: Action,
    ) -> Pass {
        Pass { name, description, has_naive: false, naive: None, idle: "", applies, action }
    }

    const fn idle(self, idle: &'static str) -> Pass {
        Pass { idle, ..self }
    }

    const fn naive(self, naive: Naive) -> Pass {
        Pass { has_naive: true, naive: Some(naive), ..self }
    }

    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }

    /// A quick look at whether the pass could change `function`. It errs towards yes.
    pub fn may_apply(&self, module: &Module, function: &Function) -> bool {
        (self.applies)(module, function)
    }
}
