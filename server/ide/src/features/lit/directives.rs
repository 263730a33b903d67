//! The syntax of `RUN:` lines and of FileCheck's directives. Spans are relative to the comment.

use irlens_ir::{Module, Span};
use irlens_llvm::opt::{Script, Step};
use memchr::memmem::Finder;

use crate::features::search::{everywhere, in_segments};

pub(super) const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY"];
const LIT_KEYWORDS: [&str; 8] =
    ["RUN", "REQUIRES", "UNSUPPORTED", "XFAIL", "DEFINE", "REDEFINE", "ALLOW_RETRIES", "COM"];

/// A comment whose first word ends in a colon.
pub(in crate::features) struct Directive<'a> {
    pub prefix: &'a str,
    /// The first word, with its colon.
    pub head: Span,
    comment: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Definition,
    Use,
    Pattern,
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_word(letter)).unwrap_or(text.len())
}

impl<'a> Directive<'a> {
    pub fn parse(comment: &'a str) -> Option<Directive<'a>> {
        let rest = comment.strip_prefix(';')?.trim_start_matches([';', ' ', '\t']);
        let word = &rest[..rest.find(|letter| !is_word(letter) && letter != '-')?];
        let after = &rest[word.len()..];
        let after = after.strip_prefix("{LITERAL}").unwrap_or(after).strip_prefix(':')?;
        let counted = word.rsplit_once("-COUNT-").map(|parts| parts.0);
        let prefix = counted
            .or_else(|| SUFFIXES.iter().find_map(|suffix| word.strip_suffix(suffix)))
            .unwrap_or(word);
        let head = Span::from(comment.len() - rest.len()..comment.len() - after.len());
        (!prefix.is_empty()).then_some(Directive { prefix, head, comment })
    }

    /// It is for lit, or a remark, and so is no pattern.
    pub fn is_for_lit(&self) -> bool {
        LIT_KEYWORDS.contains(&self.prefix)
    }

    /// The variables and regular expressions, in text order.
    pub(super) fn pieces(&self) -> Vec<(Piece, Span)> {
        let (text, mut pieces) = (self.comment, Vec::new());
        if self.prefix == "RUN" {
            let definitions =
                text.match_indices(" -D").filter(|(start, _)| text[..*start].contains("FileCheck"));
            pieces.extend(definitions.filter_map(|(start, _)| {
                let start = start + 3 + usize::from(text[start + 3..].starts_with('#'));
                Some((
                    Piece::Definition,
                    self.variable(start)
                        .filter(|name| text[name.end as usize..].starts_with('='))?,
                ))
            }));
        }
        if self.is_for_lit() || text[self.head].contains('{') {
            return pieces;
        }
        let mut position = self.head.end as usize;
        while let Some(skip) = text[position..].find(['[', '{']) {
            let rest = &text[position + skip..];
            position += skip;
            position += if rest.starts_with("{{") {
                let Some(length) = rest.find("}}") else { break };
                pieces.push((Piece::Pattern, Span::from(position..position + length + 2)));
                length + 2
            } else if rest.starts_with("[[") && !rest.starts_with("[[[") {
                let Some(length) = substitution_length(&rest[2..]) else { break };
                self.substitution(position + 2, position + 2 + length, &mut pieces);
                length + 4
            } else {
                1
            };
        }
        pieces
    }

    /// The name that starts at `start`, with the `$` that makes it global.
    fn variable(&self, start: usize) -> Option<Span> {
        let name = start + usize::from(self.comment[start..].starts_with('$'));
        let rest = &self.comment[name..];
        let is_name = rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        is_name.then(|| Span::from(start..name + word_length(rest)))
    }

    /// What stands between `[[` and `]]`.
    fn substitution(&self, start: usize, end: usize, pieces: &mut Vec<(Piece, Span)>) {
        let text = &self.comment[..end];
        if !text[start..].starts_with('#') {
            let Some(name) = self.variable(start) else { return };
            match text[name.end as usize..].strip_prefix(':') {
                Some(pattern) => {
                    pieces.push((Piece::Definition, name));
                    pieces.extend(
                        (!pattern.is_empty())
                            .then(|| (Piece::Pattern, Span::from(end - pattern.len()..end))),
                    );
                }
                None => pieces.push((Piece::Use, name)),
            }
            return;
        }
        // `#%x,NAME:expression`, where each part may be missing.
        let mut position = match text[start + 1..].trim_start().starts_with('%') {
            true => text[start..].find(',').map_or(end, |comma| start + comma),
            false => start,
        };
        while let Some(skip) =
            text[position..].find(|letter| is_word(letter) || letter == '$' || letter == '@')
        {
            position += skip;
            let Some(name) = self.variable(position) else {
                position += 1 + word_length(&text[position + 1..]);
                continue;
            };
            position = name.end as usize;
            match text[position..].trim_start().bytes().next() {
                Some(b'(') => {}
                Some(b':') => pieces.push((Piece::Definition, name)),
                _ => pieces.push((Piece::Use, name)),
            }
        }
    }
}

/// The length up to the closing `]]`. A regular expression before it may have brackets of its own.
fn substitution_length(text: &str) -> Option<usize> {
    let (bytes, mut position, mut depth) = (text.as_bytes(), 0, 0_u32);
    while depth > 0 || !bytes.get(position..)?.starts_with(b"]]") {
        match bytes.get(position)? {
            b'\\' => position += 1,
            b'[' => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        position += 1;
    }
    Some(position)
}

/// The comments that hold `needle`, each with its offset in the document.
pub(super) fn comments_with<'a>(module: &'a Module, needle: &str) -> Vec<(u32, &'a str)> {
    let finder = Finder::new(needle);
    in_segments(module, everywhere(module), |id| {
        let (text, mut found, mut position) = (module.segment(id).text.as_str(), Vec::new(), 0);
        while let Some(skip) = finder.find(&text.as_bytes()[position..]) {
            let hit = position + skip;
            let start = text[..hit].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            position = text[hit..].find(['\n', '\r']).map_or(text.len(), |length| hit + length);
            let mut tokens = irlens_syntax::Lexer::within(text, Span::from(start..position));
            let comment = tokens.find(|token| token.kind == irlens_syntax::SyntaxKind::Comment);
            found.extend(
                comment.map(|token| (module.start_of(id) + token.span.start, &text[token.span])),
            );
        }
        found
    })
}

/// The prefixes of each FileCheck command in the RUN lines.
pub(super) fn check_runs(module: &Module) -> Vec<Vec<String>> {
    let comments = comments_with(module, "RUN:").into_iter().map(|(_, comment)| comment);
    let script = Script::read(comments.enumerate());
    let prefixes = |step: &Step| step.prefixes().into_iter().map(str::to_owned).collect();
    let mut runs: Vec<Vec<String>> = script.steps.iter().map(prefixes).collect();
    runs.retain(|run| !run.is_empty());
    runs.sort_unstable();
    runs.dedup();
    runs
}
