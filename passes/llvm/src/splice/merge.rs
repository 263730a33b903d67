//! A three-way merge of one function, by instruction.
//!
//! The merged function has exactly the result's instructions. One that the pipeline left alone is
//! written as the user wrote it, but with the result's value numbers. Every comment stays.

use irlens_ir::tokens::{local_number, rewrite, significant};
use irlens_ir::{PREDECESSORS, Span, lists_same_blocks};
use irlens_syntax::{Bodies, FlatTree, Lexer, SyntaxKind};

use crate::matching::pairs;

/// The header, a label, an instruction, a record or the closing brace. Every byte of a
/// function belongs to one of these.
#[derive(Clone, Copy)]
struct Statement<'a> {
    kind: SyntaxKind,
    /// Whole lines before it, and its indentation.
    lead: &'a str,
    text: &'a str,
    /// The rest of its line, unless another statement follows on it.
    tail: &'a str,
}

/// `baseline` and `result` are in the names of the document that `original` is from.
pub(super) fn function(
    original: &str,
    baseline: &str,
    result: &str,
    is_optnone: bool,
    newline: &str,
) -> String {
    let lists_predecessors = original.contains(PREDECESSORS);
    let [original, baseline, result] = [original, baseline, result].map(statements);
    let baseline_shapes: Vec<String> = baseline.iter().map(Statement::shape).collect();
    let result_shapes: Vec<String> = result.iter().map(Statement::shape).collect();

    let mut sources = vec![None; baseline.len()];
    let is_in_step = original.len() == baseline.len()
        && original.iter().zip(&baseline).all(|(one, other)| one.may_print_as(other));
    if is_in_step {
        sources = (0..original.len()).map(Some).collect();
    } else {
        // LLVM wrote out implied labels, or upgraded an old intrinsic to several instructions.
        let shapes: Vec<String> = original.iter().map(Statement::shape).collect();
        for (source, index) in pairs(&shapes, &baseline_shapes) {
            sources[index] = Some(source);
        }
        sources[0] = Some(0);
    }
    let kept = pairs(&baseline_shapes, &result_shapes).into_iter();
    let kept = kept.filter_map(|(before, after)| Some((sources[before]?, after)));

    let first = original.iter().find(|statement| statement.kind == SyntaxKind::Instruction);
    let indent = first.map(|first| first.indentation()).filter(|indent| !indent.is_empty());
    let mut writer = Writer {
        out: String::new(),
        newline,
        indent: indent.unwrap_or("  "),
        lists_predecessors,
        is_optnone,
    };
    let (mut old, mut new) = (0, 0);
    for (source, index) in kept {
        writer.replace(&original[old..source], &result[new..index]);
        writer.in_place(&original[source], &result[index], true);
        (old, new) = (source + 1, index + 1);
    }
    writer.replace(&original[old..], &result[new..]);
    writer.out
}

/// The comments in `text` but for lists of predecessors.
pub(super) fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Lexer::new(text).filter(|token| token.kind == SyntaxKind::Comment);
    tokens.map(|token| &text[token.span]).filter(|comment| !comment.starts_with(PREDECESSORS))
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    use SyntaxKind::*;
    let mut tree = FlatTree::default();
    tree.parse(text, Span::from(0..text.len()), Bodies::Parse);
    let length = text.len() as u32;
    let body = tree.root().child(Function).and_then(|function| function.child(Body));
    let mut spans =
        vec![(Function, Span::new(0, body.map_or(length - 1, |it| it.span().start + 1)))];
    let inside = body.into_iter().flat_map(|body| body.children());
    for element in inside
        .flat_map(|it| std::iter::once(it).chain(it.children().filter(move |_| it.kind() == Block)))
    {
        if matches!(element.kind(), Label | Instruction | DebugRecord | UseListOrder | Error) {
            spans.push((element.kind(), element.span()));
        }
    }
    spans.push((RightBrace, Span::new(length - 1, length)));

    let mut position = 0;
    let statement = |(index, &(kind, span)): (usize, &(SyntaxKind, Span))| {
        let next = spans.get(index + 1).map_or(length, |next| next.1.start);
        let between = Span::new(span.end, next.max(span.end));
        // A block comment may run on past the line end, and has to stay in one piece.
        let mut blanks = Lexer::within(text, between).filter(|token| token.kind == Whitespace);
        let line_end = blanks
            .find_map(|blank| Some(blank.span.start + text[blank.span].find('\n')? as u32 + 1));
        let tail = Span::new(span.end, line_end.unwrap_or(span.end));
        let lead = Span::new(std::mem::replace(&mut position, tail.end), span.start);
        Statement { kind, lead: &text[lead], text: &text[span], tail: &text[tail] }
    };
    spans.iter().enumerate().map(statement).collect()
}

impl<'a> Statement<'a> {
    /// Its tokens, with the numbers of values masked.
    fn shape(&self) -> String {
        let mut shape = String::with_capacity(self.text.len() + 16);
        for token in significant(self.text) {
            let written = &self.text[token.span];
            let is_numbered = local_number(token.kind, written).is_some();
            shape.extend([if is_numbered { "%" } else { written }, " "]);
        }
        shape
    }

    /// The name that it defines, unless that is a number.
    fn name(&self) -> Option<irlens_ir::Name> {
        let first = significant(self.text).next()?;
        let written = &self.text[first.span];
        let name = match first.kind {
            SyntaxKind::LocalName => &written[1..],
            SyntaxKind::Label => &written[..written.len() - 1],
            _ => return None,
        };
        Some(irlens_ir::Name::parse(name)).filter(|name| name.text().is_some())
    }

    fn may_print_as(&self, printed: &Statement<'_>) -> bool {
        self.kind == printed.kind && self.name() == printed.name()
    }

    fn indentation(&self) -> &'a str {
        &self.lead[self.lead.trim_end_matches([' ', '\t']).len()..]
    }

    /// Its text with the value numbers of `other`, if it spells out the same ones.
    fn numbered_like(&self, other: &Statement<'_>) -> Option<String> {
        let tokens = significant(other.text).map(|token| (token.kind, &other.text[token.span]));
        let mut numbers = tokens.filter(|(kind, text)| local_number(*kind, text).is_some());
        let (mut count, mut is_short) = (0, false);
        let text = rewrite(self.text, |token, written| {
            local_number(token.kind, written)?;
            let next = numbers.next();
            (count, is_short) = (count + 1, is_short || next.is_none());
            Some(next?.1.to_owned())
        });
        let has_unnamed_parameters = self.kind == SyntaxKind::Function && count == 0;
        (!is_short && (numbers.next().is_none() || has_unnamed_parameters)).then_some(text)
    }
}

struct Writer<'a> {
    out: String,
    newline: &'a str,
    indent: &'a str,
    lists_predecessors: bool,
    is_optnone: bool,
}

impl Writer<'_> {
    fn replace(&mut self, mut old: &[Statement<'_>], mut new: &[Statement<'_>]) {
        let is_like = |(one, other): (&Statement<'_>, &Statement<'_>)| one.may_print_as(other);
        let head = old.iter().zip(new).take_while(|pair| is_like(*pair)).count();
        old.iter().zip(new).take(head).for_each(|(old, new)| self.in_place(old, new, false));
        (old, new) = (&old[head..], &new[head..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|pair| is_like(*pair)).count();
        let ((old, old_tail), (new, new_tail)) =
            (old.split_at(old.len() - tail), new.split_at(new.len() - tail));
        old.iter().for_each(|statement| self.keep_comments(statement));
        new.iter().for_each(|statement| self.insert(statement));
        old_tail.iter().zip(new_tail).for_each(|(old, new)| self.in_place(old, new, false));
    }

    /// Writes `new` amid the layout and comments of `old`.
    fn in_place(&mut self, old: &Statement<'_>, new: &Statement<'_>, is_unchanged: bool) {
        let kept = is_unchanged.then(|| old.numbered_like(new)).flatten();
        if kept.is_none() {
            comments(old.text).for_each(|comment| self.line(self.indent, comment));
        }
        let text = kept.unwrap_or_else(|| self.printed(new));
        if old.lead.is_empty()
            && old.kind != SyntaxKind::Function
            && old.kind != SyntaxKind::RightBrace
        {
            self.start_line();
        }
        self.out.extend([old.lead, &text]);
        let is_current = text.len() == old.text.len() && lists_same_blocks(old.tail, new.tail);
        if old.tail.trim_start().starts_with(PREDECESSORS) && !is_current {
            self.out.extend([new.tail.trim_end(), self.newline]);
        } else {
            self.out.push_str(old.tail);
        }
    }

    fn printed(&self, statement: &Statement<'_>) -> String {
        // The input had `noinline` in place of `optnone`, so the header has a group to follow.
        let needs_optnone = self.is_optnone && statement.kind == SyntaxKind::Function;
        let text = rewrite(statement.text, |token, written| {
            (needs_optnone && token.kind == SyntaxKind::AttributeGroupId)
                .then(|| format!("{written} optnone"))
        });
        text.replace('\n', self.newline)
    }

    fn keep_comments(&mut self, statement: &Statement<'_>) {
        if !statement.lead.trim().is_empty() {
            self.start_line();
            self.out.push_str(statement.lead.trim_end_matches([' ', '\t']));
        }
        comments(statement.text)
            .chain(comments(statement.tail))
            .for_each(|it| self.line(self.indent, it));
    }

    fn insert(&mut self, statement: &Statement<'_>) {
        let text = self.printed(statement);
        match statement.kind {
            SyntaxKind::Label => {
                // LLVM leaves a blank line before every label but the first.
                if !statement.lead.is_empty() {
                    self.line("", "");
                }
                let tail = if self.lists_predecessors { statement.tail.trim_end() } else { "" };
                self.line("", &(text + tail));
            }
            SyntaxKind::DebugRecord => self.line(&self.indent.repeat(2), &text),
            _ => self.line(self.indent, &text),
        }
    }

    fn line(&mut self, indent: &str, text: &str) {
        self.start_line();
        self.out.extend([indent, text, self.newline]);
    }

    fn start_line(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with(['\n', '\r']) {
            self.out.push_str(self.newline);
        }
    }
}
