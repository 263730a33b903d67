//! Giving new nodes their numbers, and adding to the document what the new text names.

use std::collections::VecDeque;

use irlens_ir::tokens::{number, rewrite};
use irlens_ir::{Edit, Keyword, Module, Name, Section, Span, Symbol, debug_intrinsic_declaration};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::common_names::{CommonNames, FIRST_PROVISIONAL, Side};
use crate::stable_numbers::FreeNumbers;

pub(super) struct Emitter<'a> {
    document: &'a Module,
    names: &'a CommonNames<'a>,
    /// From provisional numbers to real ones.
    numbers: FxHashMap<u32, u32>,
    next_node: Option<u32>,
    next_group: Option<u32>,
    required: FxHashSet<Symbol>,
    pending: VecDeque<Symbol>,
}

impl<'a> Emitter<'a> {
    pub fn new(document: &'a Module, names: &'a CommonNames<'a>) -> Emitter<'a> {
        Emitter {
            document,
            names,
            numbers: FxHashMap::default(),
            next_node: None,
            next_group: None,
            required: FxHashSet::default(),
            pending: VecDeque::new(),
        }
    }

    /// `text` with real numbers. What it names and the document lacks joins the additions.
    pub fn finish(&mut self, text: &str) -> String {
        let mut own_name = None;
        rewrite(text, |token, written| {
            match token.kind {
                SyntaxKind::MetadataId | SyntaxKind::AttributeGroupId => {
                    let provisional = number(written).filter(|id| *id >= FIRST_PROVISIONAL)?;
                    self.require(Symbol::of_token(token.kind, written)?);
                    let real = self.real_number(token.kind, provisional);
                    return Some(format!("{}{real}", &written[..1]));
                }
                SyntaxKind::GlobalName => {
                    let name = Name::parse(&written[1..]);
                    own_name.get_or_insert_with(|| name.clone());
                    self.require(Symbol::Global(name));
                }
                SyntaxKind::LocalName | SyntaxKind::ComdatName => {
                    let symbol = Symbol::of_token(token.kind, written)?;
                    if self.names.module(Side::Result).defines(&symbol) {
                        self.require(symbol);
                    }
                }
                _ if token.keyword == Keyword::Comdat => {
                    self.require(Symbol::Comdat(own_name.clone()?))
                }
                _ => {}
            }
            None
        })
    }

    pub fn require(&mut self, symbol: Symbol) {
        if !self.document.defines(&symbol) && self.required.insert(symbol.clone()) {
            self.pending.push_back(symbol);
        }
    }

    fn real_number(&mut self, kind: SyntaxKind, provisional: u32) -> u32 {
        let document = self.document;
        *self.numbers.entry(provisional).or_insert_with(|| {
            let next = match kind {
                SyntaxKind::MetadataId => {
                    self.next_node.get_or_insert_with(|| FreeNumbers::of(document).node)
                }
                _ => self.next_group.get_or_insert_with(|| first_free_group(document)),
            };
            std::mem::replace(next, *next + 1)
        })
    }

    pub fn additions(mut self) -> Vec<Edit> {
        let result = self.names.module(Side::Result);
        let mut added: Vec<(Section, u32, String)> = Vec::new();
        while let Some(symbol) = self.pending.pop_front() {
            match (self.names.in_result(&symbol), &symbol) {
                (Some(definition), _) => {
                    let text = self.finish(&self.names.text(Side::Result, definition));
                    let section = Section::of(&definition.entity.kind);
                    added.push(match symbol {
                        Symbol::Global(Name::Number(number)) => (Section::End, number, text),
                        Symbol::Metadata(id) | Symbol::AttributeGroup(id) => {
                            (section, self.numbers[&id], text)
                        }
                        _ => (section, result.span_of(definition).start, text),
                    });
                }
                (None, Symbol::Global(Name::Text(name))) => {
                    let text = debug_intrinsic_declaration(name);
                    added.extend(text.map(|text| (Section::Functions, u32::MAX, text)));
                }
                (None, _) => {}
            }
        }
        added.sort();
        let added: Vec<_> = added.into_iter().map(|(section, _, text)| (section, text)).collect();
        self.document.additions(&added)
    }
}

/// A group that is used but not defined is an empty one, and must stay so. Hence the search.
fn first_free_group(document: &Module) -> u32 {
    let mut next = 0;
    for piece in document.pieces(Span::new(0, document.len())) {
        for at in memchr::memchr_iter(b'#', piece.as_bytes()) {
            let rest = &piece[at + 1..];
            let digits = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
            // A long number is that of a bug report in a comment.
            next = digits.parse::<u16>().map_or(next, |id| next.max(u32::from(id) + 1));
        }
    }
    next.max(FreeNumbers::of(document).group)
}
