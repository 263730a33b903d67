//! Rewriting the blanks between two tokens, around any comments that stand there.

use irlens_ir::{Span, predecessors_padding};
use irlens_syntax::SyntaxKind as S;

use super::spacing::{Blank, Piece, Spacing};

const CONTINUATION: usize = 4;

pub(super) struct Gap<'a> {
    pub text: &'a str,
    pub span: Span,
    pub previous: &'a Piece,
    pub newline: &'static str,
    /// It opens the file.
    pub is_first: bool,
}

type Replace<'a> = dyn FnMut(Span, String) + 'a;

impl Gap<'_> {
    pub fn format(&self, spacing: Spacing, replace: &mut Replace<'_>) {
        let old = &self.text[self.span];
        let is_plain = !old.contains(';');
        match spacing {
            Spacing::Untouched => {}
            _ if old
                .split(['\n', '\r'])
                .any(|line| line.split(';').next().is_some_and(|code| code.contains("/*"))) => {}
            Spacing::Line { indent, blank } => self.lines(indent, blank, replace),
            Spacing::NothingOrBreak | Spacing::SpaceOrBreak if old.contains(['\n', '\r']) => {}
            Spacing::Nothing | Spacing::NothingOrBreak if is_plain => {
                self.set(self.span, 0, 0, replace)
            }
            Spacing::Space | Spacing::SpaceOrBreak if is_plain => {
                self.set(self.span, 0, 1, replace)
            }
            _ => self.lines(CONTINUATION, Blank::Never, replace),
        }
    }

    /// Puts what follows on a line of its own. A comment keeps its line, and column 0 if it has it.
    fn lines(&self, indent: usize, blank: Blank, replace: &mut Replace<'_>) {
        let starts_line = self.previous.kind == S::Item;
        let old = &self.text[self.span];
        let mut position =
            self.span.start as usize + old.len() - old.trim_start_matches('\u{feff}').len();
        let end = self.span.end as usize;
        // A comment on its own line separates as well as a blank line does.
        let (mut needs_blank, mut is_first) = (blank == Blank::Always, true);
        loop {
            let comment = self.text[position..end].find(';').map(|skip| position + skip);
            let blanks = Span::from(position..comment.unwrap_or(end));
            let run = &self.text[blanks];
            let breaks =
                run.matches('\n').count() + run.matches('\r').count() - run.matches("\r\n").count();
            let is_at_start = starts_line && is_first;
            let kept = match is_at_start {
                true if self.is_first => 0,
                true => breaks.min(1),
                false => breaks.clamp(1, 2),
            };
            let Some(comment) = comment else {
                let breaks = match blank {
                    _ if is_at_start => kept,
                    _ if needs_blank && !starts_line => 2,
                    Blank::Never => 1,
                    _ => kept,
                };
                return self.set(blanks, breaks, indent, replace);
            };
            position =
                self.text[comment..end].find(['\n', '\r']).map_or(end, |length| comment + length);
            if breaks > 0 || is_at_start {
                let is_flush = is_at_start || run.ends_with(['\n', '\r']);
                let is_inside = indent == 0 && self.previous.is_in_body;
                self.set(
                    blanks,
                    kept,
                    if is_flush {
                        0
                    } else if is_inside {
                        2
                    } else {
                        indent
                    },
                    replace,
                );
                needs_blank = false;
            } else if self.previous.kind == S::Label && self.text[comment..].starts_with("; preds")
            {
                let width = self.text[self.previous.span].chars().count();
                self.set(blanks, 0, predecessors_padding(width), replace);
            } else if run.is_empty() {
                self.set(blanks, 0, 1, replace);
            }
            is_first = false;
        }
    }

    /// Makes `span` so many line breaks and then so many spaces.
    fn set(&self, span: Span, breaks: usize, spaces: usize, replace: &mut Replace<'_>) {
        let old = &self.text[span];
        let indent = (0..breaks).try_fold(old, |rest, _| rest.strip_prefix(self.newline));
        if indent
            .is_some_and(|indent| indent.len() == spaces && indent.bytes().all(|byte| byte == b' '))
        {
            return;
        }
        // Each line's part is an edit of its own, so that a range of lines can take just that.
        let (old_breaks, _) = old.split_at(old.rfind(['\n', '\r']).map_or(0, |last| last + 1));
        let (new_breaks, new_indent) = (self.newline.repeat(breaks), " ".repeat(spaces));
        if old_breaks.is_empty() || breaks == 0 {
            return replace(span, new_breaks + &new_indent);
        }
        let middle = span.start + old_breaks.len() as u32;
        for (part, new) in
            [(Span::new(span.start, middle), new_breaks), (Span::new(middle, span.end), new_indent)]
        {
            if self.text[part] != new {
                replace(part, new);
            }
        }
    }
}
