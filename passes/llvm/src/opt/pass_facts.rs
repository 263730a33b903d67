//! What irlens knows of LLVM's passes, by their exact names in LLVM 13 to 22.
//!
//! A pass that is not listed, such as a plugin's, is taken to have none of these facts.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    /// It stands for a whole pipeline, as `default<O2>` does.
    IsAlias,
    /// The code that it emits is meant to depend on debug info.
    ReadsDebugInfo,
    /// It adds checks, counters or calls to a runtime that the input does not have.
    Instruments,
    /// It may promote, add or drop the parameters of a function.
    ChangesParameters,
    /// It inlines calls, and may leave an unused callee with an empty body.
    Inlines,
    /// From LLVM 19, it puts attributes such as `range` on its function's result.
    NotesResults,
    /// It runs only inside `loop-mssa(...)`.
    NeedsMemorySsa,
}

use Fact::*;

const TABLE: [(&[Fact], &str); 8] = [
    (
        &[IsAlias, ChangesParameters],
        "default lto thinlto lto-pre-link thinlto-pre-link fatlto-pre-link",
    ),
    (
        &[Instruments, ReadsDebugInfo],
        "asan asan-module dfsan hwasan insert-gcov-profiling kasan kasan-module khwasan kmsan \
         memprof memprof-module msan msan-module nsan pseudo-probe rtsan sancov-module \
         sanmd-module tsan tsan-module tysan",
    ),
    (
        &[Instruments],
        "alloc-token bounds-checking cfguard ctx-instr-gen ctx-instr-lower ee-instrument \
         instrorderfile instrprof jmc-instrumenter kcfi pgo-instr-gen poison-checking \
         post-inline-ee-instrument safe-stack stack-protector",
    ),
    (
        &[ReadsDebugInfo],
        "bpf-preserve-static-offset coro-annotation-elide coro-cleanup coro-early coro-elide \
         coro-split memprof-context-disambiguation memprof-use pseudo-probe-update sample-profile",
    ),
    (&[ChangesParameters], "argpromotion attributor attributor-cgscc deadargelim expand-variadics"),
    (
        &[Inlines],
        "always-inline inline inliner-ml-advisor-release inliner-wrapper \
         inliner-wrapper-no-mandatory-first module-inline partial-inliner scc-oz-module-inliner",
    ),
    (&[NotesResults], "correlated-propagation sccp"),
    (&[NeedsMemorySsa], "licm lnicm"),
];

pub fn passes_with(fact: Fact) -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(move |row| row.0.contains(&fact)).flat_map(|row| row.1.split(' '))
}

impl Fact {
    /// `name` is without parameters.
    pub fn holds_for(self, name: &str) -> bool {
        passes_with(self).any(|known| known == name)
    }
}
