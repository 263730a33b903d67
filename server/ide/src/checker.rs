//! The diagnostics of a whole module: once, or kept current through edits.

use std::cmp::Reverse;

use irlens_ir::{Change, Definition, Diagnostic, Module, SegmentId, SymbolSet};
use irlens_verify::{CheckOptions, check_segment, check_segment_with};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Cancel, Document, Error, Finding, foreign_format};

/// Less text than this is checked on the calling thread, which is quicker than waking others.
const PARALLEL_BYTES: usize = 64 << 10;

/// The result of checking a module once.
#[derive(Debug, Default)]
pub struct Survey {
    /// In text order.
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
                finding.severity() == irlens_ir::Severity::Error && span.covers(finding.span)
            };
            match function.entity.global().filter(|_| findings.iter().any(is_inside)) {
                Some(broken) => survey.unchecked.push(broken.name.plain()),
                None => survey.checked += 1,
            }
        }
        survey.findings.append(&mut findings);
    }
    survey
}

/// Runs `work` on each segment, on all cores if there is enough of it.
fn each_segment<T: Send>(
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

/// Keeps each segment's diagnostics until that segment, or a symbol that its check read, changes.
#[derive(Debug, Default)]
pub struct Checker {
    /// What the kept results were made with. Absent before the first update.
    options: Option<CheckOptions>,
    reads: FxHashMap<SegmentId, SymbolSet>,
    /// Only the segments that have any: the serial number of the first, and all by severity.
    diagnostics: FxHashMap<SegmentId, (u64, Vec<Diagnostic>)>,
    next_serial: u64,
    stale: FxHashSet<SegmentId>,
}

/// A diagnostic that a [`Checker`] holds.
#[derive(Clone, Copy, Debug)]
pub struct Kept<'a> {
    /// The same for as long as the diagnostic and the text of its segment are.
    pub serial: u64,
    pub segment: SegmentId,
    pub diagnostic: &'a Diagnostic,
}

impl Checker {
    /// Takes note of an edit. Every edit of the module must be noted, in order.
    pub fn note(&mut self, change: &Change) {
        for id in &change.removed {
            self.reads.remove(id);
            self.diagnostics.remove(id);
            self.stale.remove(id);
        }
        self.stale.extend(&change.added);
        if !change.symbols.is_empty() {
            let readers = self.reads.iter().filter(|(_, reads)| reads.intersects(&change.symbols));
            self.stale.extend(readers.map(|(&id, _)| id));
        }
    }

    /// Checks what is out of date, and returns how many segments that was. If it is cancelled,
    /// what it got done is kept.
    pub fn update(
        &mut self,
        document: &Document,
        options: CheckOptions,
        cancel: &Cancel,
    ) -> Result<usize, Error> {
        let module = document.module();
        if self.options.replace(options) != Some(options) {
            self.stale = module.segment_ids().iter().copied().collect();
            // Or else the threads would wait for each other to lower what both name.
            module.lower_metadata();
        }
        let mut ids: Vec<SegmentId> = std::mem::take(&mut self.stale).into_iter().collect();
        ids.sort_unstable();
        let results = each_segment(module, &ids, |id| {
            // An editor goes on to ask about the function that a keystroke was in.
            let keep = |function| {
                if ids.len() <= 2 {
                    document.keep(id, function)
                }
            };
            cancel
                .check()
                .ok()
                .map(|()| SymbolSet::read_by(|| check_segment_with(module, id, options, &keep)))
        });
        for (&id, result) in ids.iter().zip(results) {
            let Some((mut diagnostics, reads)) = result else {
                self.stale.insert(id);
                continue;
            };
            self.reads.insert(id, reads);
            diagnostics.sort_by_key(|diagnostic| diagnostic.code.severity());
            let serial = self.next_serial;
            self.next_serial += diagnostics.len() as u64;
            match diagnostics.is_empty() {
                true => self.diagnostics.remove(&id),
                false => self.diagnostics.insert(id, (serial, diagnostics)),
            };
        }
        if self.stale.is_empty() { Ok(ids.len()) } else { Err(Error::Cancelled) }
    }

    /// As of the last update: the most severe first, then in text order. In a file of another
    /// format, [`foreign_format`] takes the place of them all.
    pub fn ranked<'a>(&'a self, module: &Module) -> impl Iterator<Item = Kept<'a>> + use<'a> {
        let mut runs = Vec::new();
        for (&segment, (first_serial, all)) in &self.diagnostics {
            let (mut serial, mut rest) = (*first_serial, &all[..]);
            while let Some(severity) = rest.first().map(|first| first.code.severity()) {
                let run;
                (run, rest) =
                    rest.split_at(rest.partition_point(|it| it.code.severity() == severity));
                runs.push(((severity, module.start_of(segment)), segment, serial, run));
                serial += run.len() as u64;
            }
        }
        runs.sort_unstable_by_key(|run| run.0);
        runs.into_iter().flat_map(|(_, segment, first, run)| {
            (first..).zip(run).map(move |(serial, diagnostic)| Kept { serial, segment, diagnostic })
        })
    }

    /// What [`survey`] finds, in the order of [`Self::ranked`].
    pub fn findings(&self, module: &Module) -> Vec<Finding> {
        let placed = |kept: Kept<'_>| Finding::of_diagnostic(module, kept.segment, kept.diagnostic);
        match foreign_format(module) {
            Some(finding) => vec![finding],
            None => self.ranked(module).map(placed).collect(),
        }
    }
}
