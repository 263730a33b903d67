//! Semantic highlighting.

use irlens_ir::{Encoding, GlobalKind, Keyword, KeywordClass, Module, Span, Symbol};
use irlens_syntax::ast::{self, AstNode};
use irlens_syntax::{ItemTree, SyntaxElement, SyntaxKind as S, SyntaxNode, SyntaxToken, items};

use super::highlight::{Highlight, HighlightKind};
use super::mention::{Mention, Target};
use super::{detailed, lit};
use crate::Document;

/// The tokens that overlap `span`, in text order. They do not overlap one another.
pub fn semantic_tokens(document: &Document, span: Span) -> Vec<Highlight> {
    let (module, span) = (document.module(), detailed(span));
    let mut walker = Walker { module, span, lit: lit::Highlighter::new(module), found: Vec::new() };
    for &id in module.segments_in(span) {
        let (segment, base) = (module.segment(id), module.start_of(id));
        if segment.entities.first().is_some_and(|entity| entity.body().is_some()) {
            // The kept tree spares parsing a whole function for one screen of it.
            document
                .item_at(base)
                .into_iter()
                .for_each(|(_, tree)| walker.node(&tree.syntax(), base));
            continue;
        }
        for item in items(&segment.text)
            .map(|item| item.span)
            .filter(|item| overlaps(item.shifted(base), span))
        {
            walker.node(&ItemTree::parse(&segment.text.as_str()[item]).syntax(), base + item.start);
        }
    }
    walker.found.retain(|token| overlaps(token.span, span));
    walker.found
}

fn overlaps(one: Span, other: Span) -> bool {
    one.start < other.end && other.start < one.end
}

struct Walker<'a> {
    module: &'a Module,
    span: Span,
    lit: lit::Highlighter<'a>,
    found: Vec<Highlight>,
}

impl Walker<'_> {
    fn node(&mut self, node: &SyntaxNode, base: u32) {
        let start = self.span.start.saturating_sub(base).max(node.text_range().start().into());
        let first = node.child_or_token_at_range(Span::new(start, start + 1).into());
        for child in std::iter::successors(first, SyntaxElement::next_sibling_or_token) {
            let span = Span::from(child.text_range()).shifted(base);
            match child {
                _ if span.start >= self.span.end => break,
                SyntaxElement::Node(inner) => self.node(&inner, base),
                SyntaxElement::Token(token) if token.kind() == S::Comment => {
                    self.lit.comment(token.text(), span.start, &mut self.found);
                }
                SyntaxElement::Token(token) => self.found.extend(self.token(&token, node, base)),
            }
        }
    }

    fn token(&self, token: &SyntaxToken, parent: &SyntaxNode, base: u32) -> Option<Highlight> {
        use HighlightKind as H;
        let kind = match token.kind() {
            S::Word => word(Keyword::from_text(token.text()), parent.kind())?,
            S::IntegerType | S::ByteType => H::Type,
            S::Integer | S::Float => H::Number,
            S::String | S::MetadataString => H::String,
            S::RecordName => H::Keyword,
            S::MetadataName if parent.kind() == S::SpecializedNode => H::Type,
            S::MetadataName if parent.kind() != S::NamedMetadata => H::Metadata,
            S::Label if parent.kind() != S::Block => H::Field,
            S::Whitespace | S::Invalid | S::Ellipsis => return None,
            kind if kind.is_punctuation() => return None,
            _ => return self.name(token, parent, base),
        };
        Some(Highlight { span: Span::from(token.text_range()).shifted(base), kind, modifiers: 0 })
    }

    fn name(&self, token: &SyntaxToken, parent: &SyntaxNode, base: u32) -> Option<Highlight> {
        use HighlightKind as H;
        let Mention { target, span, is_definition } = Mention::of(self.module, token, base)?;
        let (kind, modifiers) = match target {
            Target::Local { .. } if is_label(parent) => (H::Label, 0),
            Target::Local { function, name } => {
                let parameters = &self.module.definition_at(function)?.entity.global()?.parameters;
                let mut names = parameters.iter().filter_map(|parameter| parameter.name.as_ref());
                (if names.any(|own| own.0 == name) { H::Parameter } else { H::Variable }, 0)
            }
            Target::Symbol(Symbol::Global(name)) => {
                match self.module.global(&name).map(|global| global.kind) {
                    _ if token.text().starts_with("@llvm.") && parent.kind() != S::Global => {
                        (H::Function, Highlight::BUILT_IN)
                    }
                    Some(GlobalKind::Function | GlobalKind::IFunc) => (H::Function, 0),
                    Some(GlobalKind::Constant) => {
                        (H::Variable, Highlight::GLOBAL | Highlight::READ_ONLY)
                    }
                    _ => (H::Variable, Highlight::GLOBAL),
                }
            }
            Target::Symbol(Symbol::Type(_)) => (H::Struct, 0),
            Target::Symbol(Symbol::Metadata(_) | Symbol::NamedMetadata(_)) => (H::Metadata, 0),
            Target::Symbol(_) => (H::Group, 0),
        };
        Some(Highlight {
            span,
            kind,
            modifiers: modifiers | if is_definition { Highlight::DEFINITION } else { 0 },
        })
    }
}

fn word(keyword: Keyword, parent: S) -> Option<HighlightKind> {
    use KeywordClass as C;
    Some(match keyword.class() {
        _ if parent == S::Attribute => HighlightKind::Modifier,
        C::Type => HighlightKind::Type,
        C::Constant => HighlightKind::Constant,
        C::Unknown if matches!(parent, S::MetadataField | S::SpecializedNode) => {
            HighlightKind::Constant
        }
        C::Unknown => return None,
        C::Flag | C::Linkage | C::Property | C::CallingConvention | C::Attribute => {
            HighlightKind::Modifier
        }
        _ => HighlightKind::Keyword,
    })
}

/// Whether a local name that is a child of `parent` names a block.
fn is_label(parent: &SyntaxNode) -> bool {
    let Some(operand) = ast::Operand::cast(parent.clone()) else {
        return matches!(parent.kind(), S::Block | S::ConstantExpression | S::UseListOrder);
    };
    match operand.ty() {
        Some(ty) => ty.syntax().text() == "label",
        None => operand.is_incoming_block(),
    }
}

/// Each token as LSP's five numbers. One that takes several lines is cut at their ends.
pub fn encode_highlights(
    document: &Document,
    tokens: &[Highlight],
    encoding: Encoding,
) -> Vec<[u32; 5]> {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Vec::new() };
    let width = |text: &str| match encoding {
        Encoding::Utf8 => text.len(),
        Encoding::Utf16 => text.encode_utf16().count(),
        Encoding::Utf32 => text.chars().count(),
    } as u32;
    let text = document.module().slice(Span::new(first.span.start, last.span.end));
    // From the start of the last token that was written to `position`.
    let start = document.lines().position(first.span.start, encoding);
    let (mut lines, mut columns, mut position) = (start.line, start.column, 0);
    let mut encoded = Vec::with_capacity(tokens.len());
    for token in tokens {
        let (start, end) = (token.span.start - first.span.start, token.span.end - first.span.start);
        for (span, is_token) in [(Span::new(position, start), false), (Span::new(start, end), true)]
        {
            for line in irlens_driver::diff::lines(&text.as_str()[span]) {
                let content = line.trim_end_matches(['\n', '\r']);
                if is_token && !content.is_empty() {
                    encoded.push([
                        lines,
                        columns,
                        width(content),
                        token.kind as u32,
                        token.modifiers,
                    ]);
                    (lines, columns) = (0, 0);
                }
                columns += width(content);
                if content.len() < line.len() {
                    (lines, columns) = (lines + 1, 0);
                }
            }
        }
        position = end;
    }
    encoded
}
