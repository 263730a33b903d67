//! What a token names.

use irlens_ir::{Module, Name, Span, Symbol};
use irlens_syntax::rowan::ast::support;
use irlens_syntax::{SyntaxKind as S, SyntaxToken};

use super::cursor::Cursor;
use crate::Document;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Symbol(Symbol),
    /// A value or a block of the function that starts at the offset `function`.
    Local {
        function: u32,
        name: Name,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub target: Target,
    /// With the sigil, but without a label's colon.
    pub span: Span,
    pub is_definition: bool,
}

/// A mention, and the definition that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    /// The name under the cursor.
    pub origin: Span,
    /// The name at its definition. It is empty where the name is left out, as an entry label may be.
    pub name: Span,
    /// All of the definition.
    pub whole: Span,
}

impl Mention {
    pub fn at(document: &Document, offset: u32) -> Option<Mention> {
        let cursor = Cursor::at(document, offset)?;
        Mention::of(document.module(), &cursor.token, cursor.base)
    }

    /// `base` is where the token's tree starts in the document.
    pub fn of(module: &Module, token: &SyntaxToken, base: u32) -> Option<Mention> {
        let (parent, text) = (token.parent()?, token.text());
        let span = Span::from(token.text_range()).shifted(base);
        let owner = module.definition_at(span.start)?;
        let is_name = module.name_span_of(owner) == span;
        let function = module.span_of(owner).start;
        let local = |written: &str| Target::Local { function, name: Name::parse(written) };
        let (target, is_definition) = match (token.kind(), parent.kind()) {
            (S::Label, S::Block) => {
                let target = local(&text[..text.len() - 1]);
                let span = Span::new(span.start, span.end - 1);
                return Some(Mention { target, span, is_definition: true });
            }
            (S::LocalName, S::Parameter | S::Instruction) => (local(&text[1..]), true),
            (S::LocalName, S::Operand) => (local(&text[1..]), false),
            (S::LocalName, S::ConstantExpression | S::UseListOrder) => {
                let function = support::token(&parent, S::GlobalName)?;
                let function = module.lookup(&Symbol::of_token(S::GlobalName, function.text())?)?;
                let (function, name) = (module.span_of(function).start, Name::parse(&text[1..]));
                (Target::Local { function, name }, false)
            }
            (S::LocalName, _) => {
                // In a half-typed line a value often stands where a type should.
                let ty = Symbol::of_token(S::LocalName, text)?;
                match owner.entity.body().is_none() || module.defines(&ty) {
                    true => (Target::Symbol(ty), is_name),
                    false => (local(&text[1..]), false),
                }
            }
            (S::Word, S::Modifier)
                if text == "comdat" && support::token(&parent, S::ComdatName).is_none() =>
            {
                (Target::Symbol(Symbol::Comdat(owner.entity.global()?.name.clone())), false)
            }
            (S::MetadataName, kind) if kind != S::NamedMetadata => return None,
            (kind, _) => (Target::Symbol(Symbol::of_token(kind, text)?), is_name),
        };
        Some(Mention { target, span, is_definition })
    }
}
