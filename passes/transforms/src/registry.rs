//! The list of built-in passes.

use irlens_ir::{Function, Module};

use crate::editor::{Editor, Naive};
use crate::{loops, mem2reg};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    pub has_naive: bool,
    pub(crate) naive: Option<Naive>,
    /// Why the pass may leave a function as it is.
    pub(crate) idle: &'static str,
    applies: fn(&Module, &Function) -> bool,
    pub(crate) run: fn(&mut Editor<'_>),
}

pub static PASSES: &[Pass] = &[
    Pass::new("mem2reg", "Promote stack slots to SSA values", mem2reg::may_apply, mem2reg::run)
        .idle("no alloca of the entry block is only loaded and stored")
        .naive(Naive::CopyExpression),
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
        loops::reduce::may_apply,
        loops::reduce::run,
    )
    .idle("no loop has a counter that is multiplied, widened or only counted")
    .naive(Naive::NoSalvage),
    Pass::new(
        "loop-simplify",
        "Give loops a preheader, one latch and their own exits",
        loops::may_apply,
        loops::simplify::run,
    )
    .idle("no loop lacks a preheader, a single latch or exits of its own"),
    Pass::new(
        "lcssa",
        "Make values leave their loops through phis",
        loops::may_apply,
        loops::lcssa::run,
    )
    .idle("no value is used outside its loop without a phi"),
];

impl Pass {
    const fn new(
        name: &'static str,
        description: &'static str,
        applies: fn(&Module, &Function) -> bool,
        run: fn(&mut Editor<'_>),
    ) -> Pass {
        Pass { name, description, has_naive: false, naive: None, idle: "", applies, run }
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
