//! The place in a source file that a debug node stands for.

use std::fmt::{self, Display};
use std::path::{Component, Path, PathBuf, Prefix};

use irlens_ir::tokens::{number, significant};
use irlens_ir::{FieldName, Function, Metadata, Module, Node, NodeKind, Span, unescape};
use serde::Serialize;

/// How many bytes each way of a span are searched for its debug location.
const REACH: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourcePlace {
    pub directory: String,
    /// Empty if the node names no file.
    pub file: String,
    /// From 1, or 0 for none.
    pub line: u32,
    pub column: u32,
}

/// A line of the user's program, with its file as the compiler was given it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl SourceLine {
    fn of(module: &Module, node: &Node) -> Option<SourceLine> {
        let SourcePlace { file, line, .. } = SourcePlace::of(module, node)?;
        (line > 0 && !file.is_empty()).then_some(SourceLine { file, line })
    }

    /// For the entry at `span` of the function's segment. A record without a line has that of its
    /// variable.
    pub(crate) fn of_entry(module: &Module, function: &Function, span: Span) -> Option<SourceLine> {
        let entry = &function[function.entry_at(span.start)?];
        let nodes = [Some(&entry.debug_location), entry.record().map(|it| &it.variable)];
        nodes.into_iter().flatten().find_map(|it| SourceLine::of(module, module.node(it)?))
    }

    pub(crate) fn of_function(module: &Module, function: &Function) -> Option<SourceLine> {
        SourceLine::of(module, module.node(function.header.debug_attachment())?)
    }

    /// For the line of the module's text that `span` starts on. This lowers no function.
    pub(crate) fn of_text(module: &Module, span: Span) -> Option<SourceLine> {
        let line = line_around(module, span)?;
        let ids = significant(line).filter_map(|token| {
            let word = Some(&line[token.span]).filter(|word| word.starts_with('!'))?;
            module.metadata(number(word)?)
        });
        let mut nodes: Vec<&Node> = ids.collect();
        // A node is about itself, and anything else has its location last.
        if line.starts_with('!') {
            nodes.truncate(1);
        }
        let found = nodes.into_iter().rev().find_map(|node| SourceLine::of(module, node));
        // Each dump of a log has numbers of its own.
        found.filter(|_| !crate::is_pass_log(module))
    }
}

fn line_around(module: &Module, span: Span) -> Option<&str> {
    let id = module.definition_at(span.start)?.segment_id;
    let text = module.segment(id).text.as_str();
    let (before, after) = text.split_at_checked((span.start - module.start_of(id)) as usize)?;
    let back = before.bytes().rev().chain([b'\n']).take(REACH).position(|it| it == b'\n')?;
    let on = after.bytes().chain([b'\n']).take(REACH).position(|it| it == b'\n')?;
    text.get(before.len() - back..before.len() + on)
}

impl Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// The text of a string field, with its escapes undone.
pub fn readable(field: &Metadata) -> String {
    String::from_utf8_lossy(&unescape(field.as_str().unwrap_or(""))).into_owned()
}

impl SourcePlace {
    /// For a file, or any node that has a line.
    pub fn of(module: &Module, node: &Node) -> Option<SourcePlace> {
        let file = if node.kind == NodeKind::File {
            Some(node)
        } else {
            node.field(FieldName::Line)
                .map(|_| ())
                .or((node.kind == NodeKind::Location).then_some(()))?;
            let scopes = module.scope_chain(node.get(FieldName::Scope)).map(|scope| scope.1);
            std::iter::once(node)
                .chain(scopes)
                .find_map(|node| module.node(node.get(FieldName::File)))
        };
        let text = |name: FieldName| file.map_or_else(String::new, |file| readable(file.get(name)));
        let number = |name: FieldName| {
            node.get(name).as_unsigned().and_then(|number| number.try_into().ok()).unwrap_or(0)
        };
        Some(SourcePlace {
            directory: text(FieldName::Directory),
            file: text(FieldName::Filename),
            line: number(FieldName::Line),
            column: number(FieldName::Column),
        })
    }

    fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or("")
    }

    /// Where the source is, for IR that lies in `folder`: where the compiler saw it, or else in
    /// `folder`. The second value tells whether it is there.
    pub fn path(&self, folder: &Path) -> Option<(PathBuf, bool)> {
        let stated = Path::new(&self.directory).join(&self.file);
        // Even to ask whether a file on another host exists would contact that host.
        let is_remote = matches!(stated.components().next(), Some(Component::Prefix(prefix)) if !matches!(prefix.kind(), Prefix::Disk(_)))
            || [&self.directory, &self.file]
                .iter()
                .any(|part| part.starts_with("//") || part.starts_with("\\\\"));
        if is_remote || self.file_name().is_empty() || self.file.starts_with('<') {
            return None;
        }
        let tidy = |path: &Path| folder.join(path).components().collect::<PathBuf>();
        let candidates = [&stated, Path::new(&self.file), Path::new(self.file_name())].map(tidy);
        let found = candidates.iter().find(|path| path.is_file());
        Some((found.unwrap_or(&candidates[0]).clone(), found.is_some()))
    }
}

impl Display for SourcePlace {
    /// `a.c:3:7`, as far as that is known.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file_name() {
            "" => write!(out, "line {}", self.line),
            name => write!(out, "{}:{}", irlens_ir::excerpt(name), self.line),
        }?;
        if self.column > 0 { write!(out, ":{}", self.column) } else { Ok(()) }
    }
}
