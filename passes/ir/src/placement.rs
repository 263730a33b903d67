//! Where a new entity goes in a module's text.

use crate::edit::{after_newline, end_of_statement};
use crate::{Definition, Edit, EntityKind, GlobalKind, Module, SegmentId, Span};

/// The parts of a module, in the order in which LLVM prints them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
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
    pub fn of(kind: &EntityKind) -> Section {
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

impl Module {
    /// Adds each of `added`, which is sorted by section, at the end of its section.
    pub fn additions(&self, added: &[(Section, String)]) -> Vec<Edit> {
        if added.is_empty() {
            return Vec::new();
        }
        let ends = SectionEnds::of(self);
        let edit = |run: &[(Section, String)]| {
            let (at, extends_section) = ends.for_section(run[0].0, self);
            let is_at_line_start =
                at == 0 || self.slice(Span::new(at - 1, at)).ends_with(['\n', '\r']);
            let mut text = if is_at_line_start { "" } else { "\n" }.to_owned();
            for (index, (section, addition)) in run.iter().enumerate() {
                let stands_apart =
                    *section == Section::Functions || (index == 0 && !extends_section);
                text.extend([if stands_apart { "\n" } else { "" }, addition, "\n"]);
            }
            Edit::insertion(at, text.replace('\n', self.newline()))
        };
        added.chunk_by(|one, other| one.0 == other.0).map(edit).collect()
    }

    /// Adds `lines` below `function`, or above it if its body is still open.
    pub fn addition_beside(&self, function: Definition<'_>, lines: &str) -> Edit {
        let (gap, span) = (self.newline().repeat(2), function.entity.span);
        let (offset, text) = match function.text().ends_with('}') {
            true => (end_of_statement(&function.segment.text, span.end), format!("{gap}{lines}")),
            false => (span.start, format!("{lines}{gap}")),
        };
        Edit::insertion(self.start_of(function.segment_id) + offset, text)
    }
}

/// Where each section of the module ends.
struct SectionEnds {
    by_section: [Option<u32>; Section::End as usize + 1],
    /// The end of the last type, comdat or preamble line that comes before any global.
    head_end: u32,
}

impl SectionEnds {
    fn of(module: &Module) -> SectionEnds {
        let mut last = [None; Section::End as usize + 1];
        let mut head = None;
        // Most of a large module is long runs of metadata, of which only the end matters.
        let ids = module.segment_ids();
        let is_in_run =
            |id: Option<&SegmentId>| id.is_some_and(|&id| module.segment(id).has_only_nodes());
        let notable =
            (0..ids.len()).filter(|&at| !is_in_run(ids.get(at)) || !is_in_run(ids.get(at + 1)));
        let notable = notable.flat_map(|at| module.definitions_in(ids[at]));
        for definition in notable {
            let section = Section::of(&definition.entity.kind);
            last[section as usize] = Some(definition);
            let has_global =
                last[Section::Variables as usize].or(last[Section::Functions as usize]).is_some();
            head = if has_global || section > Section::Comdats { head } else { Some(definition) };
        }
        // Past the comment at the end of the line, but not past another entity on it. No place is
        // inside what `Module::removal` takes, since edits must not overlap.
        let line_end = |found: Definition<'_>| {
            let text = found.segment.text.as_str();
            let rest = &text[end_of_statement(text, found.entity.span.end) as usize..];
            let rest = after_newline(rest).unwrap_or(rest.trim_start_matches([' ', '\t']));
            module.start_of(found.segment_id) + (text.len() - rest.len()) as u32
        };
        let first = ids.iter().find_map(|&id| module.definitions_in(id).next());
        let first = first.map_or(0, |first| module.removal(first).span.start);
        let by_section = last.map(|found| found.map(line_end));
        SectionEnds { by_section, head_end: head.map_or(first, line_end) }
    }

    /// The offset, and whether entities of the same section come just before it.
    fn for_section(&self, section: Section, module: &Module) -> (u32, bool) {
        let own = self.by_section[section as usize];
        match section {
            // LLVM must know a type's size where the type is first used.
            Section::Types => (self.head_end, own == Some(self.head_end)),
            Section::End => (module.len(), false),
            _ if own.is_some() => (own.unwrap_or_default(), true),
            Section::Comdats | Section::Variables => (self.head_end, false),
            _ => {
                let earlier = self.by_section[..section as usize].iter().flatten().max();
                (earlier.copied().unwrap_or(module.len()), false)
            }
        }
    }
}
