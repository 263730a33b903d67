//! The names of specialised metadata nodes and of their fields, in LLVM 13 to 22.

use std::sync::LazyLock;

use irlens_syntax::WordTable;

macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident [$($(#[$wordless_doc:meta])* $wordless:ident),*]
        $($name:ident $text:literal),*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $type {
            $($(#[$wordless_doc])* $wordless,)*
            $($name,)*
        }

        impl $type {
            /// All that have a spelling.
            pub const ALL: &[$type] = &[$($type::$name,)*];

            pub fn text(self) -> &'static str {
                match self {
                    $($type::$wordless => "",)*
                    $($type::$name => $text,)*
                }
            }

            pub fn from_text(text: &str) -> Option<$type> {
                static TABLE: LazyLock<WordTable<$type>> = LazyLock::new(|| {
                    WordTable::new($type::ALL.iter().map(|&word| (word.text(), word)))
                });
                TABLE.get(text.as_bytes())
            }
        }
    };
}

vocabulary! {
    /// What a metadata node is. `text` is its spelling without the `!`.
    NodeKind [
        /// `!{…}`
        Tuple,
        /// A node with a syntax error or an unknown name, about which nothing should be claimed.
        Unknown
    ]
    Location "DILocation", Expression "DIExpression", ArgList "DIArgList",
    GlobalVariableExpression "DIGlobalVariableExpression", Generic "GenericDINode",
    Subrange "DISubrange", Enumerator "DIEnumerator", BasicType "DIBasicType",
    DerivedType "DIDerivedType", CompositeType "DICompositeType", SubroutineType "DISubroutineType",
    File "DIFile", CompileUnit "DICompileUnit", Subprogram "DISubprogram",
    LexicalBlock "DILexicalBlock", LexicalBlockFile "DILexicalBlockFile", Namespace "DINamespace",
    Module "DIModule", TemplateTypeParameter "DITemplateTypeParameter",
    TemplateValueParameter "DITemplateValueParameter", GlobalVariable "DIGlobalVariable",
    LocalVariable "DILocalVariable", Label "DILabel", ObjCProperty "DIObjCProperty",
    ImportedEntity "DIImportedEntity", AssignId "DIAssignID", Macro "DIMacro",
    MacroFile "DIMacroFile", CommonBlock "DICommonBlock", StringType "DIStringType",
    GenericSubrange "DIGenericSubrange", SubrangeType "DISubrangeType",
    FixedPointType "DIFixedPointType"
}

vocabulary! {
    /// The name of a field of a specialised node.
    FieldName [
        /// An element of a tuple, an expression or an argument list.
        Positional
    ]
    Align "align", Allocated "allocated", Annotations "annotations", Apinotes "apinotes", Arg "arg",
    Associated "associated", AtomGroup "atomGroup", AtomRank "atomRank", Attributes "attributes",
    BaseType "baseType", Bias "bias", BitStride "bitStride", Cc "cc", Checksum "checksum",
    Checksumkind "checksumkind", Column "column", ConfigMacros "configMacros",
    ContainingType "containingType", CoroSuspendIdx "coroSuspendIdx", Count "count",
    DataLocation "dataLocation", DataSize "dataSize", DebugInfoForProfiling "debugInfoForProfiling",
    Declaration "declaration", Defaulted "defaulted", Denominator "denominator",
    Directory "directory", Discriminator "discriminator", DwarfAddressSpace "dwarfAddressSpace",
    DwoId "dwoId", Elements "elements", EmissionKind "emissionKind", Encoding "encoding",
    Entity "entity", EnumKind "enumKind", Enums "enums", ExportSymbols "exportSymbols", Expr "expr",
    ExtraData "extraData", Factor "factor", File "file", Filename "filename", Flags "flags",
    Getter "getter", Globals "globals", Header "header", Identifier "identifier", Imports "imports",
    IncludePath "includePath", InlinedAt "inlinedAt", IsArtificial "isArtificial", IsDecl "isDecl",
    IsDefinition "isDefinition", IsImplicitCode "isImplicitCode", IsLocal "isLocal",
    IsOptimized "isOptimized", IsUnsigned "isUnsigned", KeyInstructions "keyInstructions",
    Kind "kind", Language "language", Line "line", LinkageName "linkageName",
    LowerBound "lowerBound", Macros "macros", Name "name", NameTableKind "nameTableKind",
    Nodes "nodes", NumExtraInhabitants "num_extra_inhabitants", Numerator "numerator",
    Offset "offset", Operands "operands", Producer "producer",
    PtrAuthAuthenticatesNullValues "ptrAuthAuthenticatesNullValues",
    PtrAuthExtraDiscriminator "ptrAuthExtraDiscriminator",
    PtrAuthIsAddressDiscriminated "ptrAuthIsAddressDiscriminated",
    PtrAuthIsaPointer "ptrAuthIsaPointer", PtrAuthKey "ptrAuthKey",
    RangesBaseAddress "rangesBaseAddress", Rank "rank", RetainedNodes "retainedNodes",
    RetainedTypes "retainedTypes", RuntimeLang "runtimeLang", RuntimeVersion "runtimeVersion",
    Scope "scope", ScopeLine "scopeLine", Sdk "sdk", Setter "setter", Size "size", Source "source",
    SourceLanguageName "sourceLanguageName", SourceLanguageVersion "sourceLanguageVersion",
    SpFlags "spFlags", Specification "specification", SplitDebugFilename "splitDebugFilename",
    SplitDebugInlining "splitDebugInlining", Stride "stride", StringLength "stringLength",
    StringLengthExpression "stringLengthExpression",
    StringLocationExpression "stringLocationExpression", Sysroot "sysroot", Tag "tag",
    TargetFuncName "targetFuncName", TemplateParams "templateParams",
    ThisAdjustment "thisAdjustment", ThrownTypes "thrownTypes", Type "type", Types "types",
    Unit "unit", UpperBound "upperBound", Value "value", Var "var", VirtualIndex "virtualIndex",
    Virtuality "virtuality", VtableHolder "vtableHolder"
}
