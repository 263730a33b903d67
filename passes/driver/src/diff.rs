//! Differences between two texts or two modules, by lines.

use std::fmt::Write;
use std::hash::Hash;
use std::ops::Range;

pub use imara_diff::Hunk;
use imara_diff::{Algorithm, Diff, InternedInput};
use irlens_ir::{Edit, Module, Span};
use rayon::prelude::*;

const CONTEXT: u32 = 3;
/// Histogram diffs read best, but take quadratic time when every other line has changed.
const LONGEST_HISTOGRAM: usize = 4096;

/// The lines of `text`, each with its line end, which may be LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = rest.bytes().position(|byte| byte == b'\n' || byte == b'\r');
        let length =
            end.map_or(rest.len(), |end| end + if rest[end..].starts_with("\r\n") { 2 } else { 1 });
        let line;
        (line, rest) = rest.split_at(length);
        (!line.is_empty()).then_some(line)
    })
}

/// The runs in which two sequences differ.
pub fn hunks<T: Eq + Hash + Default>(
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    let is_short = input.before.len().max(input.after.len()) <= LONGEST_HISTOGRAM;
    let mut diff =
        Diff::compute(if is_short { Algorithm::Histogram } else { Algorithm::Myers }, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().collect()
}

/// The line of the before side that an after line is, or stands in place of. All count from 0.
pub fn line_before(hunks: &[Hunk], after: u32) -> u32 {
    match hunks[..hunks.partition_point(|hunk| hunk.after.start <= after)].last() {
        None => after,
        Some(hunk) if after < hunk.after.end => hunk.before.start,
        Some(hunk) => hunk.before.end + (after - hunk.after.end),
    }
}

/// The `@@` parts of a unified diff. Both sides are numbered from `first_line`.
pub fn unified(before: &[&str], after: &[&str], hunks: &[Hunk], first_line: u32) -> String {
    unified_from(before, after, hunks, [first_line; 2])
}

/// Like [`unified`], with a first line for each side.
pub fn unified_from(before: &[&str], after: &[&str], hunks: &[Hunk], firsts: [u32; 2]) -> String {
    let mut out = String::new();
    let write = |out: &mut String, mark: &str, lines: &[&str], range: Range<u32>| {
        for line in &lines[range.start as usize..range.end as usize] {
            out.extend([mark, line.trim_end_matches(['\r', '\n']), "\n"]);
        }
    };
    for group in hunks.chunk_by(|left, right| right.before.start - left.before.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (lead, trail) =
            (first.before.start.min(CONTEXT), (before.len() as u32 - last.before.end).min(CONTEXT));
        // A side with no lines goes by the line before it.
        let extent = |first: u32, start: u32, end: u32| {
            let count = end - start + lead + trail;
            format!("{},{count}", first + start - lead - u32::from(count == 0))
        };
        let (old, new) = (
            extent(firsts[0], first.before.start, last.before.end),
            extent(firsts[1], first.after.start, last.after.end),
        );
        writeln!(out, "@@ -{old} +{new} @@").expect("a string takes any text");
        let mut line = first.before.start - lead;
        for hunk in group {
            write(&mut out, " ", before, line..hunk.before.start);
            write(&mut out, "-", before, hunk.before.clone());
            write(&mut out, "+", after, hunk.after.clone());
            line = hunk.before.end;
        }
        write(&mut out, " ", before, line..line + trail);
    }
    out
}

/// Edits of whole lines that turn `before` into `after`. `before` starts at the offset `start`.
pub fn text_edits(before: &str, after: &str, start: u32) -> Vec<Edit> {
    let offsets = |text: &str| -> Vec<u32> {
        let ends = lines(text)
            .scan(0, |end, line| Some(*end + line.len() as u32).inspect(|&next| *end = next));
        std::iter::once(0).chain(ends).collect()
    };
    let (old, new) = (offsets(before), offsets(after));
    let span = |offsets: &[u32], lines: Range<u32>| {
        Span::new(offsets[lines.start as usize], offsets[lines.end as usize])
    };
    let edit = |hunk: Hunk| Edit {
        span: span(&old, hunk.before).shifted(start),
        text: after[span(&new, hunk.after)].to_owned(),
    };
    hunks(lines(before), lines(after)).into_iter().map(edit).collect()
}

/// The [`Edit::regions`] of the edits that lead from `before` to `after`, widened to whole lines with
/// their line ends. Those that then touch are joined.
pub fn whole_line_regions(before: &Module, after: &Module, edits: &[Edit]) -> Vec<(Span, Span)> {
    let line_start = |module: &Module, offset: u32, lines_down: u32| {
        let lines = module.lines();
        lines.line_span(lines.line_of(offset) + lines_down).start
    };
    let mut joined: Vec<(Span, Span)> = Vec::new();
    for (old, new) in Edit::regions(edits) {
        let is_whole =
            line_start(before, old.end, 0) == old.end && line_start(after, new.end, 0) == new.end;
        let widen = |module: &Module, span: Span| {
            let end = if is_whole { span.end } else { line_start(module, span.end, 1) };
            Span::new(line_start(module, span.start, 0), end)
        };
        let (old, new) = (widen(before, old), widen(after, new));
        match joined.last_mut() {
            Some(last) if old.start <= last.0.end => (last.0.end, last.1.end) = (old.end, new.end),
            _ => joined.push((old, new)),
        }
    }
    joined
}

/// Edits of whole lines that turn the text of `before` into that of `after`.
pub fn module_edits(before: &Module, after: &Module) -> Vec<Edit> {
    let by_lines = |edit: Edit| text_edits(&before.slice(edit.span), &edit.text, edit.span.start);
    segment_edits(before, after).into_par_iter().flat_map_iter(by_lines).collect()
}

/// Edits of whole segments that turn `before` into `after`. Those that the two share are not read.
pub fn segment_edits(before: &Module, after: &Module) -> Vec<Edit> {
    fn identities(module: &Module) -> impl Iterator<Item = usize> {
        module.segment_ids().iter().map(|&id| std::ptr::from_ref(module.segment(id)).addr())
    }
    let span = |module: &Module, segments: Range<u32>| {
        let start = |index: u32| {
            module.segment_ids().get(index as usize).map_or(module.len(), |&id| module.start_of(id))
        };
        Span::new(start(segments.start), start(segments.end))
    };
    let edit = |hunk: Hunk| Edit {
        span: span(before, hunk.before),
        text: after.slice(span(after, hunk.after)),
    };
    hunks(identities(before), identities(after)).into_iter().map(edit).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_text_in_which_every_other_line_changes() {
        let after = (0..200_000i64).map(|line| if line % 2 == 0 { line } else { -line });
        let hunks = super::hunks(0..200_000i64, after);
        assert_eq!(hunks.len(), 100_000);
        assert!(hunks.iter().all(|hunk| hunk.before == hunk.after && hunk.after.len() == 1));
    }
}
