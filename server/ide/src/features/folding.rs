//! Folding ranges.

use irlens_driver::PassLog;
use irlens_ir::{Definition, EntityKind, Keyword, Module, Section, Span};
use irlens_syntax::{Bodies, FlatTree, SyntaxKind as S};

use super::DETAIL_BYTES;
use crate::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FoldKind {
    /// One dump of a pass log.
    Dump,
    /// A function body, or another entity that takes several lines.
    Entity,
    /// Adjacent types, globals, attribute groups or metadata.
    Section,
    Comment,
    Block,
    Switch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub kind: FoldKind,
}

/// At most `limit` folds in text order, the outer ones preferred. Each takes more than one line.
/// Only a file within [`DETAIL_BYTES`] has folds for comments and inside functions.
pub fn folds(document: &Document, limit: usize) -> Vec<Fold> {
    let mut folds = match document.pass_log() {
        Some(log) => of_log(&log),
        None => of_module(document.module()),
    };
    let line = |offset: u32| document.lines().line_of(offset);
    folds.retain(|fold| line(fold.span.start) < line(fold.span.end));
    // Editors keep one fold for each first line.
    folds.sort_by_key(|fold| (fold.span.start, fold.kind));
    folds.dedup_by_key(|fold| line(fold.span.start));
    folds.sort_by_key(|fold| fold.kind);
    folds.truncate(limit);
    folds.sort_by_key(|fold| fold.span.start);
    folds
}

fn of_log(log: &PassLog) -> Vec<Fold> {
    let mut folds = Vec::new();
    for dump in &log.dumps {
        let span = Span::new(dump.banner.start, dump.text.end - 1);
        folds.push(Fold { span, kind: FoldKind::Dump });
        folds.extend(dump.functions.iter().map(|it| Fold { span: it.1, kind: FoldKind::Entity }));
    }
    folds
}

fn of_module(module: &Module) -> Vec<Fold> {
    let mut folds = Vec::new();
    let mut section: Option<(Section, Span)> = None;
    for found in module.definitions() {
        let (span, group) = (module.span_of(found), section_of(found));
        match (&mut section, group) {
            (Some((open, extent)), Some(group)) if *open == group => extent.end = span.end,
            _ => {
                let closed = std::mem::replace(&mut section, group.map(|group| (group, span)));
                folds.extend(closed.map(|(_, span)| Fold { span, kind: FoldKind::Section }));
            }
        }
        if found.entity.body().is_some()
            || (module.len() <= DETAIL_BYTES && found.text().contains(['\n', '\r']))
        {
            folds.push(Fold { span, kind: FoldKind::Entity });
        }
    }
    folds.extend(section.map(|(_, span)| Fold { span, kind: FoldKind::Section }));
    if module.len() <= DETAIL_BYTES {
        inside_functions(module, &mut folds);
        comments(&module.text(), &mut folds);
    }
    folds
}

fn section_of(found: Definition<'_>) -> Option<Section> {
    match Section::of(&found.entity.kind) {
        Section::Preamble | Section::Functions => None,
        Section::End if !matches!(found.entity.kind, EntityKind::Summary(_)) => None,
        Section::NamedMetadata => Some(Section::Metadata),
        section => Some(section),
    }
}

fn inside_functions(module: &Module, folds: &mut Vec<Fold>) {
    let mut tree = FlatTree::default();
    for function in module.functions() {
        tree.parse(&function.segment.text, function.entity.span, Bodies::Parse);
        folds.extend(tree.root().descendants().filter_map(|node| {
            let kind = match node.kind() {
                S::Block if node.children().next()?.kind() == S::Label => FoldKind::Block,
                S::Instruction if node.keyword() == Keyword::Switch => FoldKind::Switch,
                _ => return None,
            };
            Some(Fold { span: node.span().shifted(module.start_of(function.segment_id)), kind })
        }));
    }
}

fn comments(text: &str, folds: &mut Vec<Fold>) {
    let (mut start, mut continues) = (0, false);
    for line in irlens_driver::diff::lines(text) {
        let content = line.trim_start_matches([' ', '\t', '\u{feff}']);
        let span = Span::from(
            start + line.len() - content.len()..start + line.trim_end_matches(['\n', '\r']).len(),
        );
        let is_comment = content.starts_with(';');
        match folds.last_mut() {
            Some(open) if is_comment && continues => open.span.end = span.end,
            _ if is_comment => folds.push(Fold { span, kind: FoldKind::Comment }),
            _ => {}
        }
        (start, continues) = (start + line.len(), is_comment);
    }
}
