//! The fields of every specialised metadata node. They are listed in `nodes.txt`.

use std::sync::LazyLock;

use irlens_syntax::releases::OLDEST;

use super::field_words::*;
use crate::{FieldName, NodeKind};

#[derive(Debug)]
pub struct NodeSchema {
    /// The first release that has the node.
    pub since: u32,
    /// Markdown. It may be empty.
    pub help: &'static str,
    /// In the order in which LLVM prints them.
    pub fields: Vec<FieldSchema>,
    /// By `FieldName`, the place in `fields`.
    places: Vec<u8>,
    /// A bit for the place of each required field.
    pub required: u64,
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
    Word(&'static FieldWords),
    /// Words joined by `|`.
    Flags(&'static FieldWords),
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

    pub fn description(self) -> String {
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
            use FieldKind::*;
            use NodeClass::*;
            use NodeKind as N;
            let unnamed = [N::Tuple, N::Unknown].map(|_| NodeSchema::new("", Vec::new()));
            unnamed.into_iter().chain(include!(concat!(env!("OUT_DIR"), "/schemas.rs"))).collect()
        });
        &SCHEMAS[kind as usize]
    }

    fn since(self, since: u32) -> NodeSchema {
        NodeSchema { since, ..self }
    }

    fn new(help: &'static str, fields: Vec<FieldSchema>) -> NodeSchema {
        let mut required = 0;
        let mut places = vec![u8::MAX; FieldName::COUNT];
        for (place, field) in fields.iter().enumerate() {
            places[field.name as usize] = place as u8;
            required |= u64::from(field.required) << place;
        }
        NodeSchema { since: OLDEST, help, fields, places, required }
    }

    /// The field called `name`, and its place among the fields.
    #[inline]
    pub fn field(&self, name: FieldName) -> Option<(usize, &FieldSchema)> {
        let place = usize::from(self.places[name as usize]);
        Some((place, self.fields.get(place)?))
    }
}

impl FieldSchema {
    fn new(name: FieldName, kind: FieldKind) -> FieldSchema {
        FieldSchema { name, kind, required: false, since: OLDEST }
    }

    fn required(self) -> FieldSchema {
        FieldSchema { required: true, ..self }
    }

    fn since(self, since: u32) -> FieldSchema {
        FieldSchema { since, ..self }
    }
}
