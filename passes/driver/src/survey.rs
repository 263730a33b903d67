//! Checking a whole module once.

use std::cmp::Reverse;

use irlens_ir::{Definition, Module, SegmentId};
use irlens_verify::{CheckOptions, check_segment};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{Finding, foreign_format};

/// Less text than this is checked on the calling thread, which is quicker than waking others.
const PARALLEL_BYTES: usize = 64 << 10;

/// The result of checking a module once.
#[derive(Debug, Default)]
pub struct Survey {
    /// In text order. An unknown word is here once, where it first stands.
    pub findings: Vec<Finding>,
    pub checked: usize,
    /// The functions whose errors kept some checks from running.
    pub unchecked: Vec<String>,
}

/// Checks the whole module, or `only` one function.
pub fn survey(module: &Module, only: Option<Definition<'_>>, options: CheckOptions) -> Survey {
    if let Some(finding) = foreign_format(module) {
        return Survey { findings: vec![finding], ..Survey::default() };
    }
    let one = only.map(|function| [function.segment_id]);
    let ids = one.as_ref().map_or(module.segment_ids(), |one| one);
    let results = each_segment(module, ids, |id| {
        let found = check_segment(module, id, options);
        found
            .iter()
            .map(|diagnostic| Finding::of_diagnostic(module, id, diagnostic))
            .collect::<Vec<_>>()
    });
    let mut survey = Survey::default();
    for (&id, mut findings) in ids.iter().zip(results) {
        findings
            .retain(|finding| only.is_none_or(|only| module.span_of(only).covers(finding.span)));
        let selected =
            module.definitions_in(id).filter(|found| only.is_none_or(|only| only.is(found.entity)));
        for function in selected.filter(|found| found.entity.body().is_some()) {
            let span = module.span_of(function);
            let is_inside = |finding: &Finding| {
                finding.severity() == irlens_ir::Severity::Error
                    && !finding.is_unknown_word
                    && span.covers(finding.span)
            };
            match function.entity.global().filter(|_| findings.iter().any(is_inside)) {
                Some(broken) => survey.unchecked.push(broken.name.plain()),
                None => survey.checked += 1,
            }
        }
        survey.findings.append(&mut findings);
    }
    let mut words: FxHashSet<String> = FxHashSet::default();
    survey
        .findings
        .retain(|found| !found.is_unknown_word || words.insert(found.message.to_string()));
    survey
}

/// Runs `work` on each segment, on all cores if there is enough of it.
pub fn each_segment<T: Send>(
    module: &Module,
    ids: &[SegmentId],
    work: impl Fn(SegmentId) -> T + Sync,
) -> Vec<T> {
    let bytes: usize = ids.iter().map(|&id| module.segment(id).text.len()).sum();
    if ids.len() < 2 || bytes < PARALLEL_BYTES {
        return ids.iter().map(|&id| work(id)).collect();
    }
    // Functions differ a thousandfold in size, so the large ones go first, and each thread takes one
    // segment at a time.
    let mut queue: Vec<(usize, SegmentId)> = ids.iter().copied().enumerate().collect();
    queue.sort_by_cached_key(|&(_, id)| Reverse(module.segment(id).text.len() / PARALLEL_BYTES));
    let mut results: Vec<(usize, T)> =
        queue.into_iter().par_bridge().map(|(at, id)| (at, work(id))).collect();
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}
