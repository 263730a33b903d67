//! Shrinking a module while something stays true of it, by delta debugging.
//!
//! A *cut* is one kind of simplification, which could be made at many *sites*. Each cut is tried at
//! all its sites at once, then at halves of them, and so on down to single sites. A cut only edits
//! text: `tidy` then drops what it left unreachable, and a candidate that the verifier rejects is
//! never shown to the judge. Nothing here knows of passes or findings.

mod body;
mod code;
mod debug_info;
mod entities;
mod flow;
mod names;
mod sites;
mod subject;
mod tidy;

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use irlens_ir::{Edit, Module, Name};
use rustc_hash::{FxBuildHasher, FxHashSet};

use sites::Sites;
pub use subject::Subject;

/// Says whether a candidate still shows what is wanted, or breaks to end the search.
pub type Judge<'a> = dyn FnMut(&Subject) -> ControlFlow<(), bool> + 'a;

type Cut = fn(&Subject, &mut Sites) -> Vec<Edit>;

/// Repeated until none helps. Those that make later attempts cheaper come first.
const SHRINKING: &[Cut] = &[
    entities::definitions,
    entities::bodies,
    code::other_records,
    debug_info::fields,
    debug_info::flatten,
    debug_info::types,
    code::result,
    flow::returns,
    flow::first_targets,
    flow::last_targets,
    flow::cases,
    code::instructions,
    flow::merges,
    flow::bypasses,
    code::records,
    code::forwards,
    code::calls,
    code::parameters,
];

/// Run once the code is small, as they seldom let more of it go.
const POLISHING: &[Cut] = &[
    entities::attributes,
    code::flags,
    entities::module_settings,
    debug_info::lexical_blocks,
    code::result,
    entities::names,
    debug_info::origins,
];

/// The smallest module found that `judge` accepts, or `None` if it does not accept `module` itself.
/// The records of variables other than `variable` are the first to go.
pub fn shrink(
    module: &Module,
    function: &Name,
    variable: Option<&str>,
    judge: &mut Judge<'_>,
) -> Option<Subject> {
    let original = Subject::new(tidy::tidy(module), function.clone(), variable.map(str::to_owned))?;
    let mut starts = [entities::with_plain_function_name(&original), Some(original)].into_iter();
    let best = starts.find_map(|it| it.filter(|it| judge(it) == ControlFlow::Continue(true)))?;
    let mut search = Search { best, judge, tried: FxHashSet::default() };
    // A search that is cut short still has its best so far.
    let _: ControlFlow<()> = search.run();
    Some(search.best)
}

struct Search<'a, 'b> {
    best: Subject,
    judge: &'a mut Judge<'b>,
    /// No text is tried twice, so the search ends even if two cuts undo each other.
    tried: FxHashSet<u64>,
}

impl Search<'_, '_> {
    fn run(&mut self) -> ControlFlow<()> {
        while self.round(SHRINKING)? {}
        self.round(POLISHING)?;
        // In a large function, the search for the finding may have been lost with its name.
        if let Some(renamed) = entities::with_plain_function_name(&self.best)
            && renamed.text != self.best.text
            && (self.judge)(&renamed)?
        {
            self.best = renamed;
        }
        ControlFlow::Continue(())
    }

    fn round(&mut self, cuts: &[Cut]) -> ControlFlow<(), bool> {
        let mut has_shrunk = false;
        for &cut in cuts {
            has_shrunk |= self.bisect(cut)?;
        }
        ControlFlow::Continue(has_shrunk)
    }

    fn bisect(&mut self, cut: Cut) -> ControlFlow<(), bool> {
        let count = |subject: &Subject| {
            let mut sites = Sites { chosen: 0..0, count: 0 };
            cut(subject, &mut sites);
            sites.count
        };
        let (mut size, mut has_shrunk) = (count(&self.best), false);
        while size > 0 {
            // From the end, so that a success leaves the numbers of the sites to come alone.
            let mut end = count(&self.best);
            while end > 0 {
                let start = end.saturating_sub(size);
                let edits = cut(&self.best, &mut Sites { chosen: start..end, count: 0 });
                has_shrunk |= self.attempt(edits)?;
                end = start;
            }
            size = if size == 1 { 0 } else { size.min(count(&self.best)).div_ceil(2) };
        }
        ControlFlow::Continue(has_shrunk)
    }

    /// An edit inside what another replaces is left out.
    fn attempt(&mut self, mut edits: Vec<Edit>) -> ControlFlow<(), bool> {
        edits.sort_by_key(|edit| (edit.span.start, std::cmp::Reverse(edit.span.end)));
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        if edits.is_empty() {
            return ControlFlow::Continue(false);
        }
        let text = self.best.text_with(&edits);
        let is_new = text != self.best.text && self.tried.insert(FxBuildHasher.hash_one(&text));
        match is_new.then(|| self.best.successor(text)).flatten() {
            Some(candidate) if (self.judge)(&candidate)? => {
                self.best = candidate;
                ControlFlow::Continue(true)
            }
            _ => ControlFlow::Continue(false),
        }
    }
}
