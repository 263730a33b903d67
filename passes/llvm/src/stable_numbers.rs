//! Keeping `%N`, `!N` and `#N` the same from one version of a function to the next, for display.
//!
//! Lines are paired with their numbers masked, and a paired line hands its numbers on. A wrong
//! guess only makes the diff longer. The result has the lines of the text it was made from, but its
//! values are not numbered in order, so LLVM would not read it.

use std::hash::{Hash, Hasher};

use irlens_ir::tokens::{local_number, number, replace_spans};
use irlens_ir::{
    Module, PREDECESSORS, Span, Symbol, lists_same_blocks, predecessors_comment, renamed,
};
use irlens_syntax::{Lexer, SyntaxKind, Token};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::content_hashes::ContentHashes;
use crate::input::symbol_in_document;
use crate::matching::pairs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Namespace {
    Value,
    Metadata,
    Group,
}

#[derive(Clone, Copy, Debug)]
struct NumberToken {
    space: Namespace,
    number: u32,
    /// Of the digits, within the line.
    span: Span,
    /// A hash of the node or group that it names.
    content: u64,
    is_definition: bool,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// A hash of the line with its numbers masked.
    shape: u64,
    /// The opcode and the source location: what an instruction keeps when its operands change.
    origin: u64,
    /// Those in a `; preds =` comment come last, and are not counted in `in_code`.
    tokens: Vec<NumberToken>,
    in_code: usize,
}

/// Follows one function through a series of modules.
#[derive(Clone, Debug)]
pub struct StableNumbers {
    lines: Vec<Line>,
    /// The numbers that have been shown for each content.
    shown: FxHashMap<(Namespace, u64), Vec<u32>>,
    /// The first version has `; preds =` comments. Otherwise they are left out of the others.
    lists_predecessors: bool,
    /// By space.
    next_free: [u32; 3],
}

/// A function's text under other numbers. It has the same lines as the text that it was made from.
#[derive(Clone, Debug, Default)]
pub struct Renumbered {
    pub text: String,
    numbers: FxHashMap<(Namespace, u32), u32>,
}

impl Renumbered {
    /// `after` with the value numbers of `before`, where the two share their metadata.
    pub fn values(before: &str, after: &str) -> Renumbered {
        StableNumbers::start(before, None, [0; 3]).follow(after, None)
    }

    /// Renumbers the `%N` and `!N` in a message about the function.
    pub fn apply(&self, message: &str) -> String {
        let spans = message.match_indices(['%', '!']).filter_map(|(at, sigil)| {
            let length = message[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            let digits = Span::from(at + 1..at + 1 + length);
            let space = if sigil == "%" { Namespace::Value } else { Namespace::Metadata };
            Some((digits, self.numbers.get(&(space, message[digits].parse().ok()?))?.to_string()))
        });
        replace_spans(message, Span::from(0..message.len()), spans)
    }
}

/// The numbers from which a module has none of its own.
#[derive(Clone, Copy, Debug)]
pub struct FreeNumbers {
    pub(crate) node: u32,
    pub(crate) group: u32,
}

impl FreeNumbers {
    pub fn of(module: &Module) -> FreeNumbers {
        let groups = module.names().filter_map(|symbol| match symbol {
            Symbol::AttributeGroup(id) => Some(id.saturating_add(1)),
            _ => None,
        });
        let node = u32::try_from(module.metadata_limit()).unwrap_or(u32::MAX);
        FreeNumbers { node, group: groups.max().unwrap_or(0) }
    }
}

impl StableNumbers {
    /// Starts from `text`, a function of `module`, whose numbers are the ones to show.
    pub fn new(module: &Module, text: &str, free: FreeNumbers) -> StableNumbers {
        StableNumbers::start(
            text,
            Some(&mut ContentHashes::new(module)),
            [0, free.node, free.group],
        )
    }

    /// `text`, the next version of the function, with the numbers shown so far.
    pub fn renumber(&mut self, module: &Module, text: &str) -> Renumbered {
        let shown = self.follow(text, Some(&mut ContentHashes::new(module)));
        Renumbered { text: renamed(&shown.text, symbol_in_document), ..shown }
    }

    fn start(
        text: &str,
        contents: Option<&mut ContentHashes<'_>>,
        next_free: [u32; 3],
    ) -> StableNumbers {
        let lists_predecessors = text.contains(PREDECESSORS);
        let mut numbers = StableNumbers {
            lines: Vec::new(),
            shown: FxHashMap::default(),
            lists_predecessors,
            next_free,
        };
        numbers.remember(read(text, contents));
        numbers
    }

    fn remember(&mut self, lines: Vec<Line>) {
        let mut seen = FxHashSet::default();
        for token in lines.iter().flat_map(|line| &line.tokens) {
            let next = &mut self.next_free[token.space as usize];
            *next = token.number.saturating_add(1).max(*next);
            if token.space != Namespace::Value && seen.insert((token.space, token.number)) {
                self.shown.entry((token.space, token.content)).or_default().push(token.number);
            }
        }
        for numbers in self.shown.values_mut() {
            numbers.sort_unstable();
            numbers.dedup();
        }
        self.lines = lines;
    }

    fn follow(&mut self, text: &str, contents: Option<&mut ContentHashes<'_>>) -> Renumbered {
        let mut lines = read(text, contents);
        let shapes = |lines: &[Line]| lines.iter().map(|line| line.shape).collect::<Vec<_>>();
        let paired = pairs(&shapes(&self.lines), &shapes(&lines));
        let mut mapping = self.inherit(&lines, &paired);

        let mut labels: FxHashMap<&str, &str> = FxHashMap::default();
        for line in &self.lines {
            labels.extend(
                line.text.split_once(PREDECESSORS).map(|(label, _)| (label.trim(), &*line.text)),
            );
        }
        let mut tried: FxHashMap<(Namespace, u64), usize> = FxHashMap::default();
        for line in &mut lines {
            for token in &mut line.tokens {
                let key = (token.space, token.content);
                let earlier = self.shown.get(&key).map_or(&[][..], Vec::as_slice);
                while !mapping.shown.contains_key(&(token.space, token.number)) {
                    let index = tried.entry(key).or_default();
                    let candidate = earlier.get(*index).copied().unwrap_or_else(|| {
                        let next = &mut self.next_free[token.space as usize];
                        std::mem::replace(next, next.wrapping_add(1))
                    });
                    *index += 1;
                    mapping.offer(token, candidate);
                }
                token.number = mapping.shown[&(token.space, token.number)];
            }
            let numbers = line.tokens.iter().map(|token| (token.span, token.number.to_string()));
            line.text = replace_spans(&line.text, Span::from(0..line.text.len()), numbers);
            if let Some((label, list)) = line.text.split_once(PREDECESSORS) {
                let label = label.trim();
                let line_end = &list[list.trim_end().len()..];
                line.text = match labels.get(label) {
                    _ if !self.lists_predecessors && label.ends_with(':') => {
                        [label, line_end].concat()
                    }
                    Some(earlier) if lists_same_blocks(earlier, &line.text) => {
                        earlier.trim_end().to_owned() + line_end
                    }
                    _ if label.ends_with(':') => {
                        label.to_owned() + &predecessors_comment(label.len(), list)
                    }
                    _ => continue,
                };
            }
        }
        let text = lines.iter().map(|line| line.text.as_str()).collect();
        self.remember(lines);
        Renumbered { text, numbers: mapping.shown }
    }

    fn inherit(&self, lines: &[Line], paired: &[(usize, usize)]) -> Mapping {
        let mut mapping = Mapping::default();
        // A number with no written definition, as of an unlabelled entry block or a type, stays.
        let tokens =
            || lines.iter().flat_map(|line| &line.tokens).filter(|s| s.space == Namespace::Value);
        let defined: FxHashSet<u32> =
            tokens().filter(|token| token.is_definition).map(|token| token.number).collect();
        for token in tokens().filter(|token| !defined.contains(&token.number)) {
            mapping.offer(token, token.number);
        }
        for &(old, new) in paired {
            let (old, new) = (&self.lines[old], &lines[new]);
            for (was, token) in old.tokens[..old.in_code].iter().zip(&new.tokens) {
                if token.is_definition || token.space != Namespace::Value {
                    mapping.offer(token, was.number);
                }
            }
        }
        // Then what has moved, and last what has changed.
        let keys: [fn(&Line) -> u64; 2] = [|line| line.shape, |line| line.origin];
        for key in keys {
            let definitions = |lines: &'_ [Line]| -> Vec<(u64, NumberToken)> {
                let all =
                    lines.iter().flat_map(|line| line.tokens.iter().map(move |s| (key(line), *s)));
                all.filter(|(_, token)| token.is_definition).collect()
            };
            let mut free: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
            for (key, token) in definitions(&self.lines).into_iter().rev() {
                if !mapping.taken.contains(&(Namespace::Value, token.number)) {
                    free.entry(key).or_default().push(token.number);
                }
            }
            for (key, token) in definitions(lines) {
                if !mapping.shown.contains_key(&(Namespace::Value, token.number))
                    && let Some(number) = free.get_mut(&key).and_then(Vec::pop)
                {
                    mapping.offer(&token, number);
                }
            }
        }
        mapping
    }
}

/// One to one, from a version's own numbers to those shown.
#[derive(Default)]
struct Mapping {
    shown: FxHashMap<(Namespace, u32), u32>,
    taken: FxHashSet<(Namespace, u32)>,
}

impl Mapping {
    fn offer(&mut self, token: &NumberToken, number: u32) {
        let own = (token.space, token.number);
        if !self.shown.contains_key(&own) && self.taken.insert((token.space, number)) {
            self.shown.insert(own, number);
        }
    }
}

/// Without `contents`, `!N` and `#N` are words like any other.
fn read(text: &str, mut contents: Option<&mut ContentHashes<'_>>) -> Vec<Line> {
    text.split_inclusive('\n').map(|line| read_line(line, contents.as_deref_mut())).collect()
}

fn read_line(text: &str, mut contents: Option<&mut ContentHashes<'_>>) -> Line {
    let (mut shape, mut origin) = (FxHasher::default(), FxHasher::default());
    let mut tokens = Vec::new();
    let value = |token: Token| {
        let (number, Span { start, end }) =
            (local_number(token.kind, &text[token.span])?, token.span);
        let is_label = token.kind == SyntaxKind::Label;
        let span = if is_label { Span::new(start, end - 1) } else { Span::new(start + 1, end) };
        Some(NumberToken {
            space: Namespace::Value,
            number,
            span,
            content: 0,
            is_definition: false,
        })
    };
    let is_header = text.trim_start().starts_with("define");
    let mut comment = None;
    let mut previous = "";
    let mut index = 0;
    for token in Lexer::new(text) {
        let written = &text[token.span];
        if token.kind.is_trivia() {
            comment = comment.or(written.starts_with(PREDECESSORS).then_some(token.span));
            continue;
        }
        let content = contents.as_deref_mut().and_then(|it| it.of_token(token.kind, written));
        if let Some(value) = value(token) {
            let is_assigned = text[token.span.end as usize..].trim_start().starts_with('=');
            let is_definition = is_header || token.kind == SyntaxKind::Label || is_assigned;
            tokens.push(NumberToken { is_definition, ..value });
            token.kind.hash(&mut shape);
        } else if let (Some(content), Some(number)) = (content, number(written)) {
            let is_node = token.kind == SyntaxKind::MetadataId;
            let space = if is_node { Namespace::Metadata } else { Namespace::Group };
            let span = Span::new(token.span.start + 1, token.span.end);
            tokens.push(NumberToken { space, number, span, content, is_definition: false });
            content.hash(&mut shape);
        } else {
            written.hash(&mut shape);
        }
        if previous == "!dbg" && !is_header {
            content.map_or(written, |_| "").hash(&mut origin);
            content.hash(&mut origin);
        } else if index == 2 && previous == "=" {
            written.replace("tail", "call").hash(&mut origin);
        } else if index == 0 {
            token.kind.hash(&mut origin);
        }
        (previous, index) = (written, index + 1);
    }
    let in_code = tokens.len();
    let listed =
        comment.into_iter().flat_map(|it| Lexer::within(text, Span::new(it.start + 1, it.end)));
    tokens.extend(listed.filter_map(value));
    Line { text: text.to_owned(), shape: shape.finish(), origin: origin.finish(), tokens, in_code }
}
