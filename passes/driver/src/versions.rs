//! Two versions of a whole module that no engine links, such as two files.

use std::sync::Arc;

use irlens_ir::{Definition, Module, Name};
use irlens_llvm::{ContentHashes, FreeNumbers, StableNumbers};
use rayon::prelude::*;

use crate::{CompareOptions, Comparison, Error, compare};

/// One function of the first version.
pub enum Counterpart {
    /// With the unified diff, which is empty if only numbers differ.
    Compared(Box<Comparison>, String),
    /// The second version does not define it.
    Missing(Name),
}

/// Compares every function of `before`, or `only` one, in text order. A comparison is large, so
/// each is handed to `keep` as soon as it is made.
pub fn compare_versions<T: Send>(
    before: &Module,
    after: &Module,
    only: Option<&Name>,
    options: &CompareOptions,
    keep: impl Fn(Counterpart) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let free = FreeNumbers::of(before);
    let named = before.functions().filter_map(|old| Some((&old.entity.global()?.name, old)));
    let functions: Vec<_> =
        named.filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    let one = |contents: &mut [ContentHashes<'_>; 2], (name, old): (&Name, Definition<'_>)| {
        let Some(new) = after.function_definition(name) else {
            return Ok(keep(Counterpart::Missing(name.clone())));
        };
        let is_changed = contents[0].fingerprint(old) != contents[1].fingerprint(new);
        let mut options = options.clone();
        if is_changed {
            let renumbered =
                StableNumbers::new(before, old.text(), free).renumber(after, new.text());
            options.renumbered[1] = Some(Arc::new(renumbered));
        }
        let comparison = compare(before, after, name, &options)?;
        let mut diff = String::new();
        if is_changed && !comparison.hunks.is_empty() {
            let first_line = before.lines().line_of(before.span_of(old).start) + 1;
            let hunks = comparison.unified(before, after, options.text, first_line);
            diff = format!("--- @{name} before\n+++ @{name} after\n{hunks}");
        }
        Ok(keep(Counterpart::Compared(Box::new(comparison), diff)))
    };
    let contents = || [before, after].map(ContentHashes::new);
    functions.into_par_iter().with_max_len(8).map_init(contents, one).collect()
}
