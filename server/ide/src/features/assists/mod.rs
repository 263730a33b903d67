//! Quick fixes and refactors.
//!
//! They look at the text itself and not at the diagnostics that a client sends along, which may be
//! out of date or missing.

mod declare;
mod names;
mod offers;
mod phis;
mod records;
mod respell;
mod spelling;

use irlens_ir::Span;

use self::offers::Assists;
pub use self::offers::{Assist, AssistKind};
use super::lit::{IgnoredCheck, ignored_checks};
use super::locals::Body;
use crate::Document;

/// Of a long selection, so many instructions are looked at.
const MOST_ENTRIES: usize = 256;

/// The assists for the lines that `span` touches. `is_built` picks, by title, the slow ones whose
/// edits are wanted.
pub fn assists(document: &Document, span: Span, is_built: &dyn Fn(&str) -> bool) -> Vec<Assist> {
    let (module, span) = (document.module(), document.lines().whole_lines(span));
    let body = irlens_driver::function_at(document.module(), span.start)
        .ok()
        .and_then(|found| Body::of(document, found));
    let mut assists = Assists { module, span, is_built, found: Vec::new() };
    spelling::offer(&mut assists, body.as_ref());
    if module.slice(span).contains(';') {
        for IgnoredCheck { finding, fixes } in ignored_checks(module) {
            if assists.touches(finding.span) {
                for (title, edits) in fixes {
                    assists.fix(title, finding.code, finding.span, edits);
                }
            }
        }
    }
    if let Some(body) = &body {
        let entries: Vec<_> =
            body.entries_in(span).map(|entry| entry.0).take(MOST_ENTRIES).collect();
        declare::offer(&mut assists, body, &entries);
        phis::offer(&mut assists, body, &entries);
        records::offer(&mut assists, body, &entries);
        names::offer(&mut assists, body);
        respell::offer(&mut assists, body, &entries);
    }
    assists.found
}
