//! Two versions of a whole module that no engine links: two files, or a document and its saved text.

use std::sync::Arc;

use irlens_audit::Options;
use irlens_ir::{Code, Definition, Function, Module, Name};
use irlens_llvm::{ContentHashes, FreeNumbers, StableNumbers};
use rayon::prelude::*;

use crate::{Cancel, CompareOptions, Comparison, Error, Finding, SourceLine, compare};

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

/// The wrong values that show in functions whose records, and nothing else, have been edited since
/// `saved`. The findings are placed in `current`.
pub fn audit_edits(
    saved: &Module,
    current: &Module,
    cancel: &Cancel,
) -> Result<Vec<Finding>, Error> {
    let mut findings = Vec::new();
    for (old, new, function) in edited_functions(saved, current) {
        if !code_of(&old).eq(code_of(&function)) {
            continue;
        }
        let audit = irlens_audit::audit(
            irlens_audit::Side { module: saved, function: &old },
            irlens_audit::Side { module: current, function: &function },
            &Options { cancel: Some(cancel.flag()), ..Options::default() },
        );
        cancel.check()?;
        let is_wrong = |found: &irlens_audit::Finding| {
            matches!(found.code, Code::DbgOrder | Code::DbgWrongValue)
        };
        findings.extend(audit.findings.into_iter().filter(is_wrong).map(|found| {
            let span = found.span.shifted(current.start_of(new.segment_id));
            let source = SourceLine::of_entry(current, &function, found.span);
            let mut finding = Finding::of_audit(found, span, current, &function);
            finding.message.context = Some("since the last save".to_owned());
            Finding { function: Some(function.name().plain()), source, ..finding }
        }));
    }
    Ok(findings)
}

/// Each function whose text has changed since `saved`: as it was, where it is, and as it is.
pub(crate) fn edited_functions<'a>(
    saved: &'a Module,
    current: &'a Module,
) -> impl Iterator<Item = (Function, Definition<'a>, Function)> {
    let edited = current.segment_ids().iter().filter(|&&id| !current.shares_segment(saved, id));
    edited.flat_map(|&id| current.definitions_in(id)).filter_map(|new| {
        let name = &new.entity.body().and(new.entity.global())?.name;
        let old = saved.function_definition(name).filter(|old| old.text() != new.text())?;
        Some((saved.lower(old)?, new, current.lower(new)?))
    })
}

/// The text of each instruction that is no record.
fn code_of(function: &Function) -> impl Iterator<Item = &str> {
    function.all_instructions().map(|id| &function.source.as_str()[function[id].span])
}
