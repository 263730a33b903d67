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

node!(Item, children functions: Function, children globals: Global);
node!(TypeDefinition, token name: LocalName, child ty: Type);
node!(ComdatDefinition, token name: ComdatName);
node!(Global, token name: GlobalName, child ty: Type, child value: Operand,
    children modifiers: Modifier, children attachments: Attachment);
node!(Function, token name: GlobalName, child result: Type, child parameter_list: ParameterList,
    child body: Body, children modifiers: Modifier, children attributes: Attribute,
    children attachments: Attachment);
node!(AttributeGroup, token id: AttributeGroupId, children attributes: Attribute);
node!(NamedMetadata, token name: MetadataName, child tuple: MetadataTuple);
node!(MetadataDefinition, token id: MetadataId, child tuple: MetadataTuple,
    child node: SpecializedNode);
node!(ParameterList, children parameters: Parameter);
node!(Parameter, token name: LocalName, child ty: Type, children attributes: Attribute);
node!(Body, children blocks: Block);
node!(Block, token label: Label, children instructions: Instruction, children records: DebugRecord);
node!(Instruction, token result: LocalName, child ty: Type, child argument_list: ArgumentList,
    children operands: Operand, children attachments: Attachment);
node!(DebugRecord, token name: RecordName);
node!(ArgumentList, children arguments: Operand);
node!(Attribute, token word: Word, child ty: Type);
node!(Modifier, token word: Word);
node!(Attachment, token name: MetadataName, token id: MetadataId);
node!(Operand, child ty: Type, children attributes: Attribute);
node!(MetadataTuple);
node!(SpecializedNode, token name: MetadataName, children fields: MetadataField);
node!(MetadataField, token name: Label);
node!(Type = SyntaxKind::SimpleType | SyntaxKind::PointerType | SyntaxKind::FunctionType
    | SyntaxKind::ArrayType | SyntaxKind::VectorType | SyntaxKind::StructType
    | SyntaxKind::PackedStructType | SyntaxKind::TargetType, token name: LocalName);

impl Instruction {
    pub fn opcode(&self) -> Option<Keyword> {
        let tokens = self.0.children_with_tokens().filter_map(rowan::NodeOrToken::into_token);
        tokens
            .map(|token| Keyword::from_text(token.text()))
            .find(|keyword| keyword.class() == KeywordClass::Opcode)
    }
}
