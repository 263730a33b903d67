//! Everything that can be said of a segment without running it.
//!
//! A check reads the rest of the module only through lookups, which are noted, so its result holds
//! until its own segment or a symbol that it read changes.

mod dbg_dominance;
mod dbg_redundant;
mod names;
mod ssa_dominance;

use irlens_ir::{Diagnostic, Function, Module, SegmentId};

use crate::{Cfg, Dominators};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckOptions {
    /// The release of LLVM that must accept the text. With none, any from 13 to 22 will do.
    pub llvm_version: Option<u32>,
}

/// The diagnostics of one segment, in text order.
pub fn check_segment(module: &Module, id: SegmentId, options: CheckOptions) -> Vec<Diagnostic> {
    let mut found = module.segment(id).diagnostics.clone();
    names::check(module, id, &mut found);
    for definition in module.definitions_in(id) {
        if let Some(function) = module.lower(definition) {
            found.extend(check_function(module, &function, options));
        }
    }
    found.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    found
}

/// The diagnostics of a function body, those of lowering included.
pub fn check_function(module: &Module, function: &Function, _: CheckOptions) -> Vec<Diagnostic> {
    let mut found = function.diagnostics.clone();
    if function.has_sound_cfg {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        ssa_dominance::check(function, &cfg, &dominators, &mut found);
        dbg_dominance::check(module, function, &cfg, &dominators, &mut found);
    }
    dbg_redundant::check(module, function, &mut found);
    found
}

/// The first error of a function body. Cheaper than `check_function`: debug info is not checked.
pub fn first_error(_: &Module, function: &Function) -> Option<Diagnostic> {
    let mut found = function.diagnostics.clone();
    if function.has_sound_cfg {
        let cfg = Cfg::new(function);
        ssa_dominance::check(function, &cfg, &Dominators::new(function, &cfg), &mut found);
    }
    found.into_iter().filter(Diagnostic::is_error).min_by_key(|error| error.span)
}
