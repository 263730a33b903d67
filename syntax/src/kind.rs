//! The kinds of tokens and nodes.

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum SyntaxKind {
            $($(#[$doc])* $name,)*
        }

        impl SyntaxKind {
            pub(crate) const ALL: &[SyntaxKind] = &[$(SyntaxKind::$name,)*];
        }
    };
}

kinds! {
    Whitespace,
    Comment,

    Equals,
    Comma,
    Star,
    Bar,
    Bang,
    Colon,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Less,
    Greater,

    Ellipsis,
    /// A reserved word, a DWARF constant or a misspelling.
    Word,
    /// `i32`
    IntegerType,
    /// `b8`
    ByteType,
    /// `entry:`, `3:`, `"a b":`, and also a metadata field's `line:`
    Label,
    /// `%x`, a value, a block or a type
    LocalName,
    /// `@x`
    GlobalName,
    /// `$x`
    ComdatName,
    /// `!dbg`, `!DILocation`
    MetadataName,
    /// `!12`
    MetadataId,
    /// `!"text"`
    MetadataString,
    /// `#0`
    AttributeGroupId,
    /// `#dbg_value`
    RecordName,
    /// `^0`
    SummaryId,
    Integer,
    Float,
    String,
    /// A stray character, or a quote or comment that is never closed.
    Invalid,
    EndOfText,

    /// The root: the entities of one item, usually just one.
    Item,
    /// Text that the parser skipped.
    Error,
    SourceFilename,
    /// `target triple = "…"` or `target datalayout = "…"`
    Target,
    ModuleAsm,
    TypeDefinition,
    ComdatDefinition,
    /// A global variable, an alias or an ifunc.
    Global,
    /// A declaration or a definition.
    Function,
    AttributeGroup,
    NamedMetadata,
    MetadataDefinition,
    SummaryEntry,
    UseListOrder,

    ParameterList,
    Parameter,
    Body,
    /// A label and all up to the next label. Lowering splits off unlabelled blocks.
    Block,
    Instruction,
    DebugRecord,
    ArgumentList,
    OperandBundle,
    /// `noundef`, `align 4`, `"key"="value"`, `#0`
    Attribute,
    /// Any other word with its arguments: `internal`, `section "a"`, `syncscope("a")`
    Modifier,
    /// `!dbg !12`
    Attachment,

    /// `i32`, `ptr addrspace(1)`, `%name`
    SimpleType,
    PointerType,
    FunctionType,
    ArrayType,
    VectorType,
    StructType,
    PackedStructType,
    TargetType,

    /// A value with its type and attributes, where the grammar has them. The value comes last.
    Operand,
    ArrayConstant,
    VectorConstant,
    StructConstant,
    PackedStructConstant,
    /// `c"text"`
    StringConstant,
    /// An operator on constants; also `blockaddress`, `splat`, `ptrauth` and the like.
    ConstantExpression,
    InlineAsm,

    /// `!{…}`
    MetadataTuple,
    /// `!DILocation(…)`, `!DIExpression(…)`, `!DIArgList(…)`
    SpecializedNode,
    /// `line: 3`
    MetadataField,
}

impl SyntaxKind {
    pub fn is_trivia(self) -> bool {
        self <= SyntaxKind::Comment
    }

    pub fn is_punctuation(self) -> bool {
        (SyntaxKind::Equals..=SyntaxKind::Greater).contains(&self)
    }

    pub fn is_node(self) -> bool {
        self >= SyntaxKind::Item
    }

    pub fn is_type(self) -> bool {
        (SyntaxKind::SimpleType..=SyntaxKind::TargetType).contains(&self)
    }

    /// How a message names a token of this kind.
    pub(crate) fn description(self) -> &'static str {
        use SyntaxKind::*;
        match self {
            Equals => "`=`",
            Comma => "`,`",
            Star => "`*`",
            Bang => "`!`",
            LeftParen => "`(`",
            RightParen => "`)`",
            LeftBracket => "`[`",
            RightBracket => "`]`",
            LeftBrace => "`{`",
            RightBrace => "`}`",
            Less => "`<`",
            Greater => "`>`",
            Label => "a field such as `name:`",
            LocalName => "a `%` name",
            GlobalName => "an `@` name",
            ComdatName => "a `$` name",
            AttributeGroupId => "an attribute group such as `#0`",
            Integer => "an integer",
            String => "a quoted string",
            _ => "something else",
        }
    }
}
