//! In the comments of a lit test: pass names in `RUN` lines, and FileCheck's variables.

use irlens_driver::{Passes, Settings};
use irlens_ir::Span;

use super::{CompletionKind, Completions, Offers};
use crate::Document;
use crate::features::lit::{Directive, variables_before};

/// `comment` is the text from the `;` up to the cursor, which is at `offset`.
pub(super) fn complete(
    document: &Document,
    comment: &str,
    offset: u32,
    settings: &Settings,
) -> Completions {
    let Some(directive) = Directive::parse(comment) else { return Completions::default() };
    let is_run = directive.prefix == "RUN";
    let is_inside = |letter: char| {
        letter.is_ascii_alphanumeric() || letter == '_' || letter == if is_run { '-' } else { '$' }
    };
    let before = comment.trim_end_matches(is_inside);
    let mut offers = Offers::new(&comment[before.len()..]);
    if is_run && is_in_pipeline(before) {
        for pass in Passes::list(settings).passes {
            if let Some(item) = offers.add(CompletionKind::Pass, &pass.name) {
                item.detail = pass.description;
            }
        }
    } else if !directive.is_for_lit() && before.trim_end_matches('#').ends_with("[[") {
        for name in variables_before(document.module(), offset - offers.typed.len() as u32) {
            offers.add(CompletionKind::Value, name);
        }
    }
    let span = Span::new(offset - offers.typed.len() as u32, offset);
    offers.finish(span)
}

/// Whether a pass name can follow `before`.
fn is_in_pipeline(before: &str) -> bool {
    let mut words = before.rsplit([' ', '\t']);
    let is_option = |word: &str| {
        matches!(word.trim_start_matches(['\'', '"']), "-passes" | "--passes" | "-p" | "--p")
    };
    let (current, previous) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    let is_in_parameters = current.matches('<').count() > current.matches('>').count();
    !is_in_parameters
        && (is_option(previous) || current.split_once('=').is_some_and(|parts| is_option(parts.0)))
}
