//! The diagnostics of a whole module, kept current through edits.

use irlens_driver::{Cancel, Error, Finding, each_segment, foreign_format, is_pass_log};
use irlens_ir::{Change, Diagnostic, Module, SegmentId, SymbolSet};
use irlens_verify::{CheckOptions, check_segment_with};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Document;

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
        if is_pass_log(module) {
            *self = Checker { next_serial: self.next_serial, ..Checker::default() };
            return Ok(0);
        }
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

    /// As of the last update: the most severe first, then in text order, and each unknown word
    /// once. In a file of another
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
        let all = runs.into_iter().flat_map(|(_, segment, first, run)| {
            (first..).zip(run).map(move |(serial, diagnostic)| Kept { serial, segment, diagnostic })
        });
        let mut words: FxHashSet<&str> = FxHashSet::default();
        all.filter(move |Kept { diagnostic, .. }| {
            !diagnostic.is_unknown_word || words.insert(&diagnostic.message)
        })
    }

    /// What [`irlens_driver::survey`] finds, in the order of [`Self::ranked`].
    pub fn findings(&self, module: &Module) -> Vec<Finding> {
        let placed = |kept: Kept<'_>| Finding::of_diagnostic(module, kept.segment, kept.diagnostic);
        match foreign_format(module) {
            Some(finding) => vec![finding],
            None => self.ranked(module).map(placed).collect(),
        }
    }
}
