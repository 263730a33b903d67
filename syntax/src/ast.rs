//! A typed view of the rowan tree. Every part is optional, since the text may be half typed.

pub use rowan::ast::AstNode;
use rowan::ast::{AstChildren, support};

use crate::{Keyword, KeywordClass, LlvmIr, SyntaxKind, SyntaxNode, SyntaxToken};

/// Declares a node with accessors for its tokens, single children and repeated children.
macro_rules! node {
    ($name:ident $(= $kinds:pat)? $(, token $token:ident: $token_kind:ident)*
        $(, child $child:ident: $child_type:ident)* $(, children $many:ident: $many_type:ident)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name(SyntaxNode);

        impl AstNode for $name {
            type Language = LlvmIr;

            fn can_cast(kind: SyntaxKind) -> bool {
                node!(@matches kind, $name $(, $kinds)?)
            }

            fn cast(node: SyntaxNode) -> Option<$name> {
                Self::can_cast(node.kind()).then_some($name(node))
            }

            fn syntax(&self) -> &SyntaxNode {
                &self.0
            }
        }

        impl $name {
            $(pub fn $token(&self) -> Option<SyntaxToken> {
                support::token(&self.0, SyntaxKind::$token_kind)
            })*
            $(pub fn $child(&self) -> Option<$child_type> {
                support::child(&self.0)
            })*
            $(pub fn $many(&self) -> AstChildren<$many_type> {
                support::children(&self.0)
            })*
        }
    };
    (@matches $kind:ident, $name:ident) => { $kind == SyntaxKind::$name };
    (@matches $kind:ident, $name:ident, $kinds:pat) => { matches!($kind, $kinds) };
}

node!(Global, child ty: Type);
node!(Instruction, child ty: Type, children operands: Operand);
node!(Attachment, token id: MetadataId);
node!(Operand, child ty: Type);
node!(
    Type = SyntaxKind::SimpleType
        | SyntaxKind::PointerType
        | SyntaxKind::FunctionType
        | SyntaxKind::ArrayType
        | SyntaxKind::VectorType
        | SyntaxKind::StructType
        | SyntaxKind::PackedStructType
        | SyntaxKind::TargetType
);

impl Instruction {
    pub fn opcode(&self) -> Option<Keyword> {
        let tokens = self.0.children_with_tokens().filter_map(rowan::NodeOrToken::into_token);
        tokens
            .map(|token| Keyword::from_text(token.text()))
            .find(|keyword| keyword.class() == KeywordClass::Opcode)
    }
}

impl Operand {
    /// Whether this is the block in a `[ value, block ]` of a phi.
    pub fn is_incoming_block(&self) -> bool {
        let is_phi = |parent: Instruction| parent.opcode() == Some(Keyword::Phi);
        let mut before = self.0.siblings_with_tokens(rowan::Direction::Prev).skip(1);
        before
            .find(|element| !element.kind().is_trivia())
            .is_some_and(|element| element.kind() == SyntaxKind::Comma)
            && self.0.parent().and_then(Instruction::cast).is_some_and(is_phi)
    }
}
