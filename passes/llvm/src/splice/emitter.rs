//! Giving new nodes their numbers, and adding to the document what the new text names.

use std::collections::VecDeque;

use irlens_ir::{Edit, EntityKind, GlobalKind, Keyword, Module, Name, SegmentId, Span, Symbol};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::common_names::{CommonNames, FIRST_PROVISIONAL, Side};
use crate::spelling::intrinsic_declaration;
use crate::stable_numbers::FreeNumbers;
use crate::tokens::{number, rewrite};

/// The parts of a module, in the order in which LLVM prints them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Preamble,
    Types,
    Comdats,
    Variables,
    Functions,
    Groups,
    NamedMetadata,
    Metadata,
    /// Numbered globals must follow all those with lower numbers.
    End,
}

impl Section {
    fn of(kind: &EntityKind) -> Section {
        match kind {
            EntityKind::Type(_) => Section::Types,
            EntityKind::Comdat(_) => Section::Comdats,
            EntityKind::Global(global) if global.kind == GlobalKind::Function => Section::Functions,
            EntityKind::Global(_) => Section::Variables,
            EntityKind::AttributeGroup(..) => Section::Groups,
            EntityKind::NamedMetadata(_) => Section::NamedMetadata,
            EntityKind::Metadata(..) => Section::Metadata,
            EntityKind::Summary(_) | EntityKind::UseListOrder => Section::End,
            _ => Section::Preamble,
        }
    }
}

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
                    self.next_node.get_or_insert_with(|| FreeNumbers::of(document).node())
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
                    added.extend(
                        intrinsic_declaration(name)
                            .map(|text| (Section::Functions, u32::MAX, text)),
                    );
                }
                (None, _) => {}
            }
        }
        if added.is_empty() {
            return Vec::new();
        }
        added.sort();

        let (places, newline) = (Places::of(self.document), self.document.newline());
        let edit = |section: &[(Section, u32, String)]| {
            let (at, extends_section) = places.for_section(section[0].0, self.document);
            let is_at_line_start =
                at == 0 || self.document.slice(Span::new(at - 1, at)).ends_with(['\n', '\r']);
            let mut text = if is_at_line_start { "" } else { "\n" }.to_owned();
            for (index, (section, _, addition)) in section.iter().enumerate() {
                let stands_apart =
                    *section == Section::Functions || (index == 0 && !extends_section);
                text.extend([if stands_apart { "\n" } else { "" }, addition, "\n"]);
            }
            Edit { span: Span::new(at, at), text: text.replace('\n', newline) }
        };
        added.chunk_by(|one, other| one.0 == other.0).map(edit).collect()
    }
}

/// Where each section of the document ends.
struct Places {
    ends: [Option<u32>; Section::End as usize + 1],
    /// The end of the last type, comdat or preamble line that comes before any global.
    head_end: u32,
}

impl Places {
    fn of(document: &Module) -> Places {
        let mut places = Places { ends: Default::default(), head_end: 0 };
        let mut last = [None; Section::End as usize + 1];
        let mut head = None;
        // Most of a large module is long runs of metadata, of which only the end matters.
        let ids = document.segment_ids();
        let is_in_run =
            |id: Option<&SegmentId>| id.is_some_and(|&id| document.segment(id).has_only_nodes());
        let notable =
            (0..ids.len()).filter(|&at| !is_in_run(ids.get(at)) || !is_in_run(ids.get(at + 1)));
        let notable = notable.flat_map(|at| document.definitions_in(ids[at]));
        for definition in notable {
            let section = Section::of(&definition.entity.kind);
            last[section as usize] = Some(definition);
            let has_global =
                last[Section::Variables as usize].or(last[Section::Functions as usize]).is_some();
            head = if has_global || section > Section::Comdats { head } else { Some(definition) };
        }
        // Past the comment at the end of the line, but not past another entity on it.
        let line_end = |definition: irlens_ir::Definition<'_>| {
            let rest = &definition.segment.text.as_str()[definition.entity.span.end as usize..];
            let line = rest.split_inclusive('\n').next().unwrap_or_default();
            let is_rest_idle = line.trim().is_empty() || line.trim_start().starts_with(';');
            document.span_of(definition).end + if is_rest_idle { line.len() as u32 } else { 0 }
        };
        places.ends = last.map(|definition| definition.map(line_end));
        let first = ids.iter().find_map(|&id| document.definitions_in(id).next());
        let first = first.map_or(0, |first| document.span_of(first).start);
        places.head_end = head.map_or(first, line_end);
        places
    }

    /// The offset, and whether entities of the same section come just before it.
    fn for_section(&self, section: Section, document: &Module) -> (u32, bool) {
        let own = self.ends[section as usize];
        match section {
            // LLVM must know a type's size where the type is first used.
            Section::Types => (self.head_end, own == Some(self.head_end)),
            Section::End => (document.len(), false),
            _ if own.is_some() => (own.unwrap_or_default(), true),
            Section::Comdats | Section::Variables => (self.head_end, false),
            _ => {
                let earlier = self.ends[..section as usize].iter().flatten().max();
                (earlier.copied().unwrap_or(document.len()), false)
            }
        }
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
    next.max(FreeNumbers::of(document).group())
}
