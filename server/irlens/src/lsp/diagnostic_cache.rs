//! The diagnostics of a document in LSP's form, kept from one version to the next.
//!
//! LSP has no way to send only what changed, and optimised code has hints by the hundred. So a
//! diagnostic is converted once, and after that only moved up or down.

use std::sync::Arc;

use irlens_driver::{Cancel, Error, Finding, Settings, foreign_format, is_pass_log};
use irlens_ide::{Checker, Document, Kept};
use irlens_ir::{Change, Place};
use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::ls_types::Diagnostic;

/// Editors slow down on more, and nobody reads them.
const MAX_DIAGNOSTICS: usize = 1000;

#[derive(Default)]
pub struct DiagnosticCache {
    checker: Checker,
    entries: Vec<CachedDiagnostic>,
    /// The messages about unknown words that are not to be shown.
    pub accepted_words: Arc<FxHashSet<String>>,
    /// The version last checked, and the messages about unknown words that it shows.
    pub unknown_words: (i32, Vec<String>),
}

struct CachedDiagnostic {
    /// Absent if it cannot be used again.
    serial: Option<u64>,
    /// Where its segment started when it was last used.
    first_line: u32,
    diagnostic: Diagnostic,
}

impl DiagnosticCache {
    /// Catches up with `changes`, which led to `document`. `extra` is shown besides.
    pub fn update(
        &mut self,
        document: &Document,
        settings: &Settings,
        changes: &[Change],
        extra: Vec<Finding>,
        convert: impl Fn(Finding) -> Diagnostic,
        cancel: &Cancel,
    ) -> Result<Vec<&Diagnostic>, Error> {
        let module = document.module();
        changes.iter().for_each(|change| self.checker.note(change));
        self.checker.update(document, settings.check_options(), cancel)?;

        let new = |finding: Finding, serial: Option<u64>, first_line: u32| CachedDiagnostic {
            serial,
            first_line,
            diagnostic: convert(finding),
        };
        let mut old: FxHashMap<Option<u64>, CachedDiagnostic> =
            self.entries.drain(..).map(|entry| (entry.serial, entry)).collect();
        self.unknown_words = (document.version, Vec::new());
        let entry = |Kept { serial, segment, diagnostic }: Kept<'_>| {
            if diagnostic.is_unknown_word {
                self.unknown_words.1.push(diagnostic.message.clone());
            }
            let first_line = module.first_line_of(segment);
            if let Some(mut entry) = old.remove(&Some(serial)) {
                entry.move_to(first_line);
                return entry;
            }
            let place = diagnostic.related.as_ref().map(|related| &related.place);
            let moves_as_one = !matches!(place, Some(Place::DefinitionOf(_)));
            let finding = Finding::of_diagnostic(module, segment, diagnostic);
            new(finding, moves_as_one.then_some(serial), first_line)
        };
        match foreign_format(module) {
            // The editor has features of its own for a log.
            Some(_) if is_pass_log(module) => {}
            Some(finding) => self.entries.push(new(finding, None, 0)),
            None => {
                let is_shown = |Kept { diagnostic, .. }: &Kept<'_>| {
                    !(diagnostic.is_unknown_word
                        && self.accepted_words.contains(&diagnostic.message))
                };
                self.entries.extend(
                    self.checker.ranked(module).filter(is_shown).take(MAX_DIAGNOSTICS).map(entry),
                )
            }
        }
        self.entries.extend(extra.into_iter().map(|finding| new(finding, None, 0)));
        self.entries.sort_by_key(|entry| entry.diagnostic.severity);
        self.entries.truncate(MAX_DIAGNOSTICS);
        Ok(self.entries.iter().map(|entry| &entry.diagnostic).collect())
    }
}

impl CachedDiagnostic {
    fn move_to(&mut self, first_line: u32) {
        let from = std::mem::replace(&mut self.first_line, first_line);
        let Diagnostic { range, related_information, .. } = &mut self.diagnostic;
        let related = related_information.iter_mut().flatten();
        for range in related.map(|related| &mut related.location.range).chain([range]) {
            range.start.line = range.start.line - from + first_line;
            range.end.line = range.end.line - from + first_line;
        }
    }
}
