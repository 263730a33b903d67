//! What LLVM prints between two tokens.

use irlens_ir::{Keyword as K, Span};
use irlens_syntax::{Element, SyntaxKind as S};

const INSTRUCTION: usize = 2;
const RECORD: usize = 4;
const CASE: usize = 4;
const CLAUSE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    Nothing,
    Space,
    /// Like `Nothing` and `Space`, but a line break that is there stays.
    NothingOrBreak,
    SpaceOrBreak,
    Line {
        indent: usize,
        blank: Blank,
    },
    Untouched,
}

/// Whether an empty line comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blank {
    Never,
    Kept,
    Always,
}

/// A token, or a whole statement that has an error.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub kind: S,
    pub keyword: K,
    pub span: Span,
    pub parent: S,
    /// The word that the parent starts with.
    parent_word: K,
    statement: S,
    starts_statement: bool,
    /// What follows it is inside a function body.
    pub is_in_body: bool,
    /// Only for the parts of an instruction itself.
    opcode: K,
}

impl Piece {
    /// Stands before the first token of an item.
    pub fn boundary(span: Span) -> Piece {
        let (kind, word) = (S::Item, K::Unknown);
        Piece {
            kind,
            keyword: word,
            span,
            parent: kind,
            parent_word: word,
            statement: kind,
            starts_statement: false,
            is_in_body: false,
            opcode: word,
        }
    }

    #[inline]
    pub fn new(kind: S, span: Span, parent: Element<'_>, statement: Element<'_>) -> Piece {
        let has_layout = parent.kind() == S::Instruction
            && matches!(kind, S::LeftBracket | S::RightBracket | S::Comma);
        let opcode = || {
            parent
                .children()
                .map(Element::keyword)
                .find(|word| word.class() == irlens_ir::KeywordClass::Opcode)
        };
        Piece {
            kind,
            keyword: K::Unknown,
            span,
            parent: parent.kind(),
            parent_word: parent.keyword(),
            statement: statement.kind(),
            starts_statement: statement.span().start == span.start,
            is_in_body: false,
            opcode: has_layout.then(opcode).flatten().unwrap_or(K::Unknown),
        }
    }
}

#[inline]
pub(super) fn between(previous: &Piece, next: &Piece) -> Spacing {
    line_break(previous, next).unwrap_or_else(|| {
        let keeps_breaks = !matches!(next.statement, S::Instruction | S::DebugRecord | S::Function);
        match (has_space(previous, next), keeps_breaks) {
            // Without a blank, a word and a colon would be one token.
            _ if next.kind == S::Colon || previous.keyword == K::Cc => Spacing::Untouched,
            (true, true) => Spacing::SpaceOrBreak,
            (true, false) => Spacing::Space,
            (false, true) => Spacing::NothingOrBreak,
            (false, false) => Spacing::Nothing,
        }
    })
}

#[inline]
fn line_break(previous: &Piece, next: &Piece) -> Option<Spacing> {
    let line = |indent: usize, blank: Blank| Some(Spacing::Line { indent, blank });
    let follows_opening =
        previous.parent == S::Body || (previous.kind, previous.parent) == (S::Label, S::Block);
    let inner_blank = if follows_opening { Blank::Never } else { Blank::Kept };
    if next.starts_statement {
        let is_broken = |piece: &Piece| matches!(piece.kind, S::Error | S::Invalid);
        return match next.statement {
            // Where such a statement starts and ends depends on the line breaks around it.
            _ if is_broken(previous) || is_broken(next) => Some(Spacing::Untouched),
            S::Label => {
                line(0, if previous.parent == S::Body { Blank::Never } else { Blank::Always })
            }
            S::Instruction => line(INSTRUCTION, inner_blank),
            S::DebugRecord => line(RECORD, inner_blank),
            S::UseListOrder if previous.is_in_body => line(INSTRUCTION, inner_blank),
            _ => line(0, Blank::Kept),
        };
    }
    match (next.parent, next.kind, next.keyword) {
        (S::Body, S::RightBrace, _) => line(0, Blank::Never),
        (S::Instruction, S::RightBracket, _) if next.opcode == K::Switch => {
            line(INSTRUCTION, Blank::Never)
        }
        (S::Instruction, _, K::Cleanup | K::Catch | K::Filter) => line(CLAUSE, Blank::Never),
        // Of all that may be followed by `to`, only a cast has an operand before it.
        (S::Instruction, _, K::To)
            if matches!(previous.parent, S::ArgumentList | S::Attribute)
                || previous.opcode != K::Unknown =>
        {
            line(CLAUSE, Blank::Never)
        }
        _ if previous.kind == S::LeftBracket && previous.opcode == K::Switch => {
            line(CASE, Blank::Never)
        }
        // Only between the cases of a switch does a type follow an operand with no comma.
        (S::SimpleType, S::IntegerType, _)
            if (previous.kind, previous.parent) == (S::LocalName, S::Operand) =>
        {
            line(CASE, Blank::Kept)
        }
        _ => None,
    }
}

#[inline]
fn has_space(previous: &Piece, next: &Piece) -> bool {
    match (previous.kind, next.kind) {
        (_, S::Comma | S::RightParen | S::Star | S::Greater)
        | (S::LeftParen | S::Bang | S::Less, _) => false,
        (S::LeftBrace, S::RightBrace) => previous.parent == S::AttributeGroup,
        (S::LeftBrace, _) => previous.parent != S::MetadataTuple,
        (_, S::RightBrace) => next.parent != S::MetadataTuple,
        (S::LeftBracket, _) => previous.opcode == K::Phi || next.parent == S::OperandBundle,
        (_, S::RightBracket) => next.opcode == K::Phi || previous.parent == S::OperandBundle,
        (S::Comma, _) => !matches!(previous.parent_word, K::Allocsize | K::VscaleRange),
        (S::Label | S::Colon, _) => true,
        (S::Bar, _) | (_, S::Bar) => next.parent != S::Attribute,
        (_, S::LeftParen) => match next.parent {
            S::FunctionType | S::SummaryEntry => true,
            S::ConstantExpression => next.parent_word != K::Blockaddress,
            _ => false,
        },
        (S::Equals, _) => previous.parent != S::Attribute,
        (_, S::Equals) => next.parent != S::Attribute,
        (_, S::String) => next.parent != S::StringConstant,
        _ => true,
    }
}
