//! Finding where a name is written: a search for its bytes, and then a look at each hit.

use std::cell::OnceCell;

use irlens_ir::{Definition, Diagnostic, Keyword, Module, Name, Segment, SegmentId, Span, Symbol};
use irlens_syntax::{ItemTree, Lexer, SyntaxKind as S, Token, is_name_byte};
use memchr::memmem::{self, Finder};
use rayon::prelude::*;

use super::cursor::token_holding;
use super::mention::{Mention, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub span: Span,
    pub is_definition: bool,
}

/// The ways in which the tokens that are looked for can start.
pub(super) struct Needles(Vec<Finder<'static>>);

impl Needles {
    pub fn new(starts: impl IntoIterator<Item = impl AsRef<str>>) -> Needles {
        let finder = |start: &str| Finder::new(start).into_owned();
        Needles(starts.into_iter().map(|start| finder(start.as_ref())).collect())
    }

    /// Any name may be written in quotes and with escapes, and a metadata number after blanks.
    pub fn of(symbol: &Symbol) -> Needles {
        let usual = symbol.to_string();
        match symbol {
            Symbol::Global(Name::Text(name))
            | Symbol::Type(Name::Text(name))
            | Symbol::Comdat(Name::Text(name)) => {
                Needles::new([format!("{}{name}", &usual[..1]), format!("{}\"", &usual[..1])])
            }
            Symbol::Metadata(_) => Needles::new([&usual, "! "]),
            _ => Needles::new([usual]),
        }
    }

    /// The `wanted` tokens of a segment that start with a needle, in text order.
    pub fn tokens(&self, segment: &Segment, wanted: impl Fn(Token, &str) -> bool) -> Vec<Token> {
        let text = segment.text.as_str();
        let bytes = text.as_bytes();
        let token_at =
            |start: usize, end: u32| Lexer::within(text, Span::new(start as u32, end)).next();
        // Of all sigils, only `$` may also stand inside a name.
        let is_inside_name = |hit: usize| {
            is_name_byte(bytes[hit])
                && bytes[..hit]
                    .last()
                    .is_some_and(|&byte| is_name_byte(byte) || b"%@!".contains(&byte))
        };
        let hits = self.0.iter().flat_map(|finder| finder.find_iter(bytes));
        let mut tokens: Vec<Token> = hits
            .filter(|&hit| !is_inside_name(hit))
            .filter_map(|hit| token_at(hit, text.len() as u32))
            .filter(|&token| wanted(token, &text[token.span]))
            .collect();
        tokens.sort_unstable_by_key(|token| token.span);
        tokens.dedup();
        // Invariant: `position` is in `entity`, and outside any string or comment.
        let (mut entity, mut position) = (Span::NONE, 0);
        tokens.retain(|token| {
            let hit = token.span.start as usize;
            if token.span.start >= entity.end {
                let Some(index) = segment.entity_at(token.span.start) else { return false };
                entity = segment.entities[index].span;
                position = entity.start as usize;
            }
            while position <= hit {
                let Some(skip) = memchr::memchr3(b'"', b';', b'/', &bytes[position..hit]) else {
                    position = hit;
                    return true;
                };
                position = token_at(position + skip, entity.end)
                    .map_or(entity.end, |found| found.span.end) as usize;
            }
            false
        });
        tokens
    }
}

/// Runs `work` on each segment that overlaps `within`, on all cores if they are many.
pub(super) fn in_segments<T: Send>(
    module: &Module,
    within: Span,
    work: impl Fn(SegmentId) -> Vec<T> + Sync,
) -> Vec<T> {
    const SHARE: usize = 64;
    let ids = module.segments_in(within);
    if ids.len() <= SHARE {
        return ids.iter().flat_map(|&id| work(id)).collect();
    }
    ids.par_iter().with_max_len(SHARE).flat_map_iter(|&id| work(id)).collect()
}

pub(super) fn everywhere(module: &Module) -> Span {
    Span::new(0, module.len())
}

/// Where `symbol` is written in the segments that overlap `within`, in text order.
pub(super) fn symbol_occurrences(
    module: &Module,
    symbol: &Symbol,
    within: Span,
) -> Vec<Occurrence> {
    let (needles, definitions) = (Needles::of(symbol), module.lookup_all(symbol));
    let names: Vec<Span> = definitions.iter().map(|&found| module.name_span_of(found)).collect();
    // Outside function bodies and broken entities, the references are already listed.
    let may_mention = |id: SegmentId| {
        let segment = module.segment(id);
        !matches!(symbol, Symbol::Global(_) | Symbol::Type(_))
            || segment.references.iter().any(|reference| reference.0 == *symbol)
            || segment.diagnostics.iter().any(Diagnostic::is_error)
            || segment.entities.first().is_some_and(|entity| entity.body().is_some())
            || definitions.iter().any(|found| found.segment_id == id)
    };
    let mut spans = in_segments(module, within, |id| {
        if !may_mention(id) {
            return Vec::new();
        }
        let is_symbol =
            |token: Token, text: &str| Symbol::of_token(token.kind, text).as_ref() == Some(symbol);
        let mut tokens = needles.tokens(module.segment(id), is_symbol);
        match symbol {
            Symbol::Type(name) => keep_types(module, id, name, &mut tokens),
            Symbol::NamedMetadata(_) => {
                tokens.retain(|token| names.contains(&token.span.shifted(module.start_of(id))))
            }
            _ => {}
        }
        tokens.iter().map(|token| token.span.shifted(module.start_of(id))).collect()
    });
    if let Symbol::Comdat(name) = symbol {
        spans.extend(implied_comdat(module, name));
        spans.sort_unstable();
    }
    spans
        .into_iter()
        .map(|span| Occurrence { span, is_definition: names.contains(&span) })
        .collect()
}

/// The bare word `comdat` by which the global called `name` names the comdat called `name`.
pub(super) fn implied_comdat(module: &Module, name: &Name) -> Option<Span> {
    let found = module.lookup(&Symbol::Global(name.clone()))?;
    let span = found.entity.global()?.attributes.modifier(Keyword::Comdat)?.span;
    (&found.segment.text.as_str()[span] == "comdat")
        .then(|| span.shifted(module.start_of(found.segment_id)))
}

/// Drops the `tokens` that name a value or a block, and not the type of the same name.
fn keep_types(module: &Module, id: SegmentId, name: &Name, tokens: &mut Vec<Token>) {
    if tokens.is_empty() {
        return;
    }
    let segment = module.segment(id);
    let text = segment.text.as_str();
    let is_assigned = |token: &Token| {
        Lexer::within(text, Span::new(token.span.end, text.len() as u32)).significant().kind
            == S::Equals
    };
    let is_parameter = |found: Definition<'_>| {
        let mut parameters =
            found.entity.global().into_iter().flat_map(|global| &global.parameters);
        parameters.any(|parameter| parameter.name.as_ref().is_some_and(|own| own.0 == *name))
    };
    let is_label = |name: &str| {
        [format!("{name}:").as_str(), "\":"]
            .iter()
            .any(|label| memmem::find(text.as_bytes(), label.as_bytes()).is_some())
    };
    let has_body = segment.entities.iter().any(|entity| entity.body().is_some());
    let is_ambiguous = !segment.block_addresses.is_empty()
        || module.definitions_in(id).any(is_parameter)
        || (has_body && (name.text().is_none_or(is_label) || tokens.iter().any(is_assigned)));
    if is_ambiguous {
        let trees = EntityTrees::new(module, id);
        tokens.retain(|token| matches!(trees.target(token.span), Some(Target::Symbol(_))));
    }
}

/// The trees of the entities of one segment, each built when it is first needed.
struct EntityTrees<'a> {
    module: &'a Module,
    id: SegmentId,
    trees: Vec<OnceCell<irlens_syntax::SyntaxNode>>,
}

impl<'a> EntityTrees<'a> {
    fn new(module: &'a Module, id: SegmentId) -> EntityTrees<'a> {
        EntityTrees { module, id, trees: vec![OnceCell::new(); module.segment(id).entities.len()] }
    }

    fn target(&self, token: Span) -> Option<Target> {
        let segment = self.module.segment(self.id);
        let index = segment.entity_at(token.start)?;
        let entity = segment.entities[index].span;
        let root = self.trees[index]
            .get_or_init(|| ItemTree::parse(&segment.text.as_str()[entity]).syntax());
        let token = token_holding(root, token.start - entity.start)?;
        Some(Mention::of(self.module, &token, self.module.start_of(self.id) + entity.start)?.target)
    }
}

/// Each `%name` anywhere in the document that is a `wanted` value or block of `function`, in text
/// order. A label is not written so. Within the function, only `needles` are looked at.
pub(super) fn local_mentions(
    module: &Module,
    function: Definition<'_>,
    needles: &Needles,
    wanted: impl Fn(&Name) -> bool,
) -> Vec<(Span, Name)> {
    let own = module.span_of(function).start;
    let mut ids = vec![function.segment_id];
    if let Some(header) = function.entity.global() {
        let outside = [Symbol::BlockAddress(header.name.clone()), Symbol::UseListOrder];
        ids.extend(
            outside
                .iter()
                .flat_map(|symbol| module.lookup_all(symbol))
                .map(|found| found.segment_id),
        );
    }
    ids.sort_unstable_by_key(|&id| module.start_of(id));
    ids.dedup();
    let mut found = Vec::new();
    for id in ids {
        let (segment, trees) = (module.segment(id), EntityTrees::new(module, id));
        let is_wanted = |token: Token, text: &str| {
            token.kind == S::LocalName && wanted(&Name::parse(&text[1..]))
        };
        for Token { span, .. } in needles.tokens(segment, is_wanted) {
            let name = Name::parse(&segment.text.as_str()[span][1..]);
            let is_plain = id == function.segment_id
                && function.entity.body().is_some()
                && function.entity.span.covers(span)
                && segment
                    .block_addresses
                    .binary_search_by_key(&span, |address| address.span)
                    .is_err()
                && !module.defines(&Symbol::Type(name.clone()));
            if is_plain
                || matches!(trees.target(span), Some(Target::Local { function, .. }) if function == own)
            {
                found.push((span.shifted(module.start_of(id)), name));
            }
        }
    }
    found
}
