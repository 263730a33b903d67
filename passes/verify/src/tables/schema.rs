//! The fields of every specialised metadata node.

use std::sync::LazyLock;

use irlens_ir::{FieldName, NodeKind};
use irlens_syntax::releases::OLDEST;

use super::vocabularies::*;

#[derive(Debug)]
pub struct NodeSchema {
    /// The first release that has the node.
    pub since: u32,
    /// In the order in which LLVM prints them.
    pub fields: Vec<FieldSchema>,
    /// By `FieldName`, the place in `fields`.
    places: Vec<u8>,
    /// A bit for the place of each required field.
    pub(crate) required: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct FieldSchema {
    pub name: FieldName,
    pub kind: FieldKind,
    pub required: bool,
    /// The first release that has the field.
    pub since: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum FieldKind {
    /// An integer of so many bits.
    Unsigned(u32),
    Signed(u32),
    /// An integer of any width.
    Integer,
    Bool,
    Text,
    Word(&'static Vocabulary),
    /// Words joined by `|`.
    Flags(&'static Vocabulary),
    /// A node or `null`.
    Node(NodeClass),
    NonNull(NodeClass),
    /// A tuple of nodes, or `null`.
    List(NodeClass),
    /// A signed integer, or a variable or an expression that computes it.
    Bound,
    /// A number of bits, or from LLVM 21 a variable or an expression that computes it.
    Size,
    /// `{…}`
    Operands,
}

/// The kinds of node that LLVM's verifier takes in a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeClass {
    Any,
    Only(NodeKind),
    Type,
    Scope,
    LocalScope,
    TemplateParameter,
    Macro,
    /// What a compile unit keeps although nothing uses it.
    RetainedType,
    /// What a subprogram keeps although nothing uses it.
    RetainedNode,
    /// Any node that has a DWARF tag.
    Tagged,
    /// What computes a bound or a size at run time.
    Computed,
}

impl NodeClass {
    pub fn admits(self, kind: NodeKind) -> bool {
        use NodeKind::*;
        match self {
            NodeClass::Any => true,
            NodeClass::Only(only) => kind == only,
            NodeClass::Type => {
                matches!(kind, BasicType | DerivedType | CompositeType | SubroutineType)
                    || matches!(kind, StringType | SubrangeType | FixedPointType)
            }
            NodeClass::Scope => {
                matches!(kind, File | CompileUnit | Namespace | Module | CommonBlock)
                    || NodeClass::LocalScope.admits(kind)
                    || NodeClass::Type.admits(kind)
            }
            NodeClass::LocalScope => matches!(kind, Subprogram | LexicalBlock | LexicalBlockFile),
            NodeClass::TemplateParameter => {
                matches!(kind, TemplateTypeParameter | TemplateValueParameter)
            }
            NodeClass::Macro => matches!(kind, Macro | MacroFile),
            NodeClass::RetainedType => kind == Subprogram || NodeClass::Type.admits(kind),
            NodeClass::RetainedNode => matches!(kind, LocalVariable | Label | ImportedEntity),
            NodeClass::Tagged => {
                !matches!(kind, Tuple | Location | Expression | ArgList | AssignId)
                    && !matches!(kind, GlobalVariableExpression | Macro | MacroFile)
            }
            NodeClass::Computed => matches!(kind, LocalVariable | GlobalVariable | Expression),
        }
    }

    pub(crate) fn description(self) -> String {
        match self {
            NodeClass::Only(kind) => return format!("a `!{}`", kind.text()),
            NodeClass::Any => "a node",
            NodeClass::Type => "a type",
            NodeClass::Scope => "a scope",
            NodeClass::LocalScope => "a subprogram or a lexical block",
            NodeClass::TemplateParameter => "a template parameter",
            NodeClass::Macro => "a macro or a macro file",
            NodeClass::RetainedType => "a type or a subprogram declaration",
            NodeClass::RetainedNode => "a local variable, a label or an imported entity",
            NodeClass::Tagged => "a debug-info entity",
            NodeClass::Computed => "an integer, a variable or an expression",
        }
        .to_owned()
    }
}

impl NodeSchema {
    /// Tuples, expressions and argument lists have no named fields.
    pub fn of(kind: NodeKind) -> &'static NodeSchema {
        static SCHEMAS: LazyLock<Vec<NodeSchema>> = LazyLock::new(|| {
            let kinds = [NodeKind::Tuple, NodeKind::Unknown].iter().chain(NodeKind::ALL);
            kinds.map(|&kind| NodeSchema::new(kind)).collect()
        });
        &SCHEMAS[kind as usize]
    }

    fn new(kind: NodeKind) -> NodeSchema {
        let since = match kind {
            NodeKind::AssignId => 16,
            NodeKind::SubrangeType | NodeKind::FixedPointType => 21,
            _ => OLDEST,
        };
        let (fields, mut required) = (fields(kind), 0);
        let mut places = vec![u8::MAX; FieldName::ALL.len() + 1];
        for (place, field) in fields.iter().enumerate() {
            places[field.name as usize] = place as u8;
            required |= u64::from(field.required) << place;
        }
        NodeSchema { since, fields, places, required }
    }

    /// The field called `name`, and its place among the fields.
    #[inline]
    pub fn field(&self, name: FieldName) -> Option<(usize, &FieldSchema)> {
        let place = usize::from(self.places[name as usize]);
        Some((place, self.fields.get(place)?))
    }
}

/// `name: kind`, with `required` before it and `[first release]` after the name where they apply.
macro_rules! fields {
    ($($(#$required:ident)? $name:ident $([$since:literal])?: $kind:expr),*) => {
        vec![$(FieldSchema {
            name: FieldName::$name,
            kind: $kind,
            required: !concat!($(stringify!($required))?).is_empty(),
            since: *[OLDEST $(, $since)?].last().unwrap_or(&OLDEST),
        }),*]
    };
}

fn fields(kind: NodeKind) -> Vec<FieldSchema> {
    use FieldKind::*;
    use NodeClass::{LocalScope, Only};
    use NodeKind as N;
    let (tag, flags, encoding) = (Word(&TAGS), Flags(&DI_FLAGS), Word(&ENCODINGS));
    let (number, any, file) = (Unsigned(32), Node(NodeClass::Any), Node(Only(N::File)));
    let (scope, ty) = (Node(NodeClass::Scope), Node(NodeClass::Type));
    let (parameters, macros) = (List(NodeClass::TemplateParameter), List(NodeClass::Macro));
    match kind {
        N::Tuple | N::Unknown | N::Expression | N::ArgList | N::AssignId => Vec::new(),
        N::Location => fields! {
            Line: number, Column: Unsigned(16), #required Scope: NonNull(LocalScope),
            InlinedAt: Node(Only(N::Location)), IsImplicitCode: Bool, AtomGroup[21]: Unsigned(64),
            AtomRank[21]: Unsigned(8)
        },
        N::GlobalVariableExpression => fields! {
            #required Var: Node(Only(N::GlobalVariable)), #required Expr: Node(Only(N::Expression))
        },
        N::Generic => fields! { #required Tag: tag, Header: Text, Operands: Operands },
        N::Subrange | N::GenericSubrange => fields! {
            Count: Bound, LowerBound: Bound, UpperBound: Bound, Stride: Bound
        },
        N::SubrangeType => fields! {
            Name: Text, Scope: any, File: any, Line: number, Size: Size, Align: number,
            Flags: flags, BaseType: ty, LowerBound: Bound, UpperBound: Bound, Stride: Bound,
            Bias: Bound
        },
        N::Enumerator => fields! {
            #required Name: Text, #required Value: Integer, IsUnsigned: Bool
        },
        N::BasicType => fields! {
            Tag: tag, Name: Text, Size: Size, Align: number, DataSize[22]: number,
            Encoding: encoding, NumExtraInhabitants[20]: number, Flags: flags
        },
        N::FixedPointType => fields! {
            Tag: tag, Name: Text, Size: Size, Align: number, Encoding: encoding, Flags: flags,
            Kind: Word(&FIXED_POINT_KINDS), Factor: Signed(32), Numerator: Integer,
            Denominator: Integer
        },
        N::StringType => fields! {
            Tag: tag, Name: Text, StringLength: any, StringLengthExpression: any,
            StringLocationExpression[14]: any, Size: Size, Align: number, Encoding: encoding
        },
        N::DerivedType => fields! {
            #required Tag: tag, Name: Text, Scope: scope, File: file, Line: number,
            #required BaseType: ty, Size: Size, Align: number, Offset: Size, Flags: flags,
            ExtraData: any, DwarfAddressSpace: number, Annotations[14]: any,
            PtrAuthKey[19]: Unsigned(3), PtrAuthIsAddressDiscriminated[19]: Bool,
            PtrAuthExtraDiscriminator[19]: Unsigned(16), PtrAuthIsaPointer[19]: Bool,
            PtrAuthAuthenticatesNullValues[19]: Bool
        },
        N::CompositeType => fields! {
            #required Tag: tag, Name: Text, Scope: scope, File: file, Line: number, BaseType: ty,
            Size: Size, Align: number, Offset: Size, NumExtraInhabitants[20]: number, Flags: flags,
            Elements: List(NodeClass::Any), RuntimeLang: Word(&LANGUAGES), VtableHolder: ty,
            TemplateParams: parameters, Identifier: Text, Discriminator: Node(Only(N::DerivedType)),
            DataLocation: any, Associated: any, Allocated: any, Rank: Bound, Annotations[14]: any,
            Specification[20]: any, EnumKind[21]: Word(&ENUM_KINDS), BitStride[21]: any
        },
        N::SubroutineType => fields! {
            Flags: flags, Cc: Word(&CONVENTIONS), #required Types: List(NodeClass::Type)
        },
        N::File => fields! {
            #required Filename: Text, #required Directory: Text,
            Checksumkind: Word(&CHECKSUM_KINDS), Checksum: Text, Source: Text
        },
        N::CompileUnit => fields! {
            Language: Word(&LANGUAGES), SourceLanguageName[22]: Word(&LANGUAGE_NAMES),
            SourceLanguageVersion[22]: number, #required File: NonNull(Only(N::File)),
            Producer: Text, IsOptimized: Bool, Flags: Text, RuntimeVersion: number,
            SplitDebugFilename: Text, EmissionKind: Word(&EMISSION_KINDS),
            Enums: List(Only(N::CompositeType)), RetainedTypes: List(NodeClass::RetainedType),
            Globals: List(Only(N::GlobalVariableExpression)),
            Imports: List(Only(N::ImportedEntity)), Macros: macros, DwoId: Unsigned(64),
            SplitDebugInlining: Bool, DebugInfoForProfiling: Bool,
            NameTableKind: Word(&NAME_TABLE_KINDS), RangesBaseAddress: Bool, Sysroot: Text,
            Sdk: Text
        },
        N::Subprogram => fields! {
            Name: Text, LinkageName: Text, Scope: scope, File: file, Line: number,
            Type: Node(Only(N::SubroutineType)), IsLocal: Bool, IsDefinition: Bool,
            ScopeLine: number, ContainingType: ty, Virtuality: Word(&VIRTUALITIES),
            VirtualIndex: number, ThisAdjustment: Signed(32), Flags: flags,
            SpFlags: Flags(&SUBPROGRAM_FLAGS), IsOptimized: Bool, Unit: Node(Only(N::CompileUnit)),
            TemplateParams: parameters, Declaration: Node(Only(N::Subprogram)),
            RetainedNodes: List(NodeClass::RetainedNode), ThrownTypes: List(NodeClass::Type),
            Annotations[14]: any, TargetFuncName[15]: Text, KeyInstructions[21]: Bool
        },
        N::LexicalBlock => fields! {
            #required Scope: NonNull(LocalScope), File: any, Line: number, Column: Unsigned(16)
        },
        N::LexicalBlockFile => fields! {
            #required Scope: NonNull(LocalScope), File: any, #required Discriminator: number
        },
        N::CommonBlock => fields! {
            #required Scope: scope, Declaration: Node(Only(N::GlobalVariable)), Name: Text,
            File: any, Line: number
        },
        N::Namespace => fields! { Name: Text, #required Scope: scope, ExportSymbols: Bool },
        N::Module => fields! {
            #required Scope: any, #required Name: Text, ConfigMacros: Text, IncludePath: Text,
            Apinotes: Text, File: any, Line: number, IsDecl: Bool
        },
        N::TemplateTypeParameter => fields! { Name: Text, #required Type: ty, Defaulted: Bool },
        N::TemplateValueParameter => fields! {
            Tag: tag, Name: Text, Type: ty, Defaulted: Bool, #required Value: any
        },
        N::GlobalVariable => fields! {
            Name: Text, LinkageName: Text, Scope: scope, File: file, Line: number, Type: ty,
            IsLocal: Bool, IsDefinition: Bool, Declaration: Node(Only(N::DerivedType)),
            TemplateParams: any, Align: number, Annotations[14]: any
        },
        N::LocalVariable => fields! {
            Name: Text, Arg: Unsigned(16), #required Scope: NonNull(LocalScope), File: file,
            Line: number, Type: ty, Flags: flags, Align: number, Annotations[14]: any
        },
        N::Label => fields! {
            #required Scope: NonNull(LocalScope), #required Name: Text, #required File: file,
            #required Line: number, Column[21]: Unsigned(16), IsArtificial[21]: Bool,
            CoroSuspendIdx[21]: Unsigned(64)
        },
        N::ObjCProperty => fields! {
            Name: Text, File: file, Line: number, Setter: Text, Getter: Text, Attributes: number,
            Type: ty
        },
        N::ImportedEntity => fields! {
            #required Tag: tag, Name: Text, #required Scope: scope,
            Entity: Node(NodeClass::Tagged), File: any, Line: number, Elements[14]: any
        },
        N::Macro => fields! {
            #required Type: Word(&MACRO_KINDS), Line: number, #required Name: Text, Value: Text
        },
        N::MacroFile => fields! {
            Type: Word(&MACRO_KINDS), Line: number, #required File: file, Nodes: macros
        },
    }
}
