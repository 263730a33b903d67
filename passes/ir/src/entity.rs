//! Top-level entities, lowered but for function bodies.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{
    Attachment, Attributes, Constant, DataLayout, Keyword, KeywordClass, Metadata, Name, Node,
    Span, Symbol, Type,
};

#[derive(Clone, Debug)]
pub struct Entity {
    pub kind: EntityKind,
    pub span: Span,
    pub name_span: Span,
    /// It has a syntax error (in a function, before the body), so parts of it may be missing.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub enum EntityKind {
    Global(Arc<Global>),
    /// The body is absent for `opaque`. Any but a struct makes the name an alias.
    Type(Box<(Name, Option<Type>)>),
    /// The name and the selection kind.
    Comdat(Box<(Name, Keyword)>),
    AttributeGroup(u32, Box<Attributes>),
    NamedMetadata(Box<(SmolStr, Node)>),
    Metadata(u32, Node),
    Summary(u32),
    DataLayout(Box<DataLayout>),
    Triple(Box<str>),
    SourceFilename,
    ModuleAsm,
    UseListOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Variable,
    /// A variable declared `constant`.
    Constant,
    Alias,
    IFunc,
    Function,
}

/// A global variable, an alias, an ifunc, or the header of a function.
#[derive(Clone, Debug)]
pub struct Global {
    /// Empty text if a broken header has none.
    pub name: Name,
    pub kind: GlobalKind,
    /// The type of the contents; for a function, its function type.
    pub ty: Type,
    /// The initialiser, aliasee or resolver.
    pub value: Option<(Constant, Span)>,
    pub parameters: Vec<Parameter>,
    pub attributes: Attributes,
    pub attachments: Vec<Attachment>,
    /// From `{` to `}` of a function definition.
    pub body: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub ty: Type,
    pub name: Option<(Name, Span)>,
    pub span: Span,
}

impl Entity {
    /// The symbol that this entity defines.
    pub fn symbol(&self) -> Option<Symbol> {
        Some(match &self.kind {
            EntityKind::Global(global) if self.broken && global.name.text() == Some("") => {
                return None;
            }
            EntityKind::Global(global) => Symbol::Global(global.name.clone()),
            EntityKind::Type(definition) => Symbol::Type(definition.0.clone()),
            EntityKind::Comdat(comdat) => Symbol::Comdat(comdat.0.clone()),
            EntityKind::AttributeGroup(id, _) => Symbol::AttributeGroup(*id),
            EntityKind::NamedMetadata(named) => Symbol::NamedMetadata(named.0.clone()),
            EntityKind::Metadata(id, _) => Symbol::Metadata(*id),
            EntityKind::Summary(id) => Symbol::Summary(*id),
            EntityKind::DataLayout(_) => Symbol::DataLayout,
            EntityKind::Triple(_) => Symbol::Triple,
            EntityKind::UseListOrder => Symbol::UseListOrder,
            EntityKind::SourceFilename | EntityKind::ModuleAsm => return None,
        })
    }

    pub fn global(&self) -> Option<&Arc<Global>> {
        if let EntityKind::Global(global) = &self.kind { Some(global) } else { None }
    }

    /// The span of the body, if this is a function definition.
    pub fn body(&self) -> Option<Span> {
        self.global()?.body
    }

    /// All of the entity that another entity's meaning can depend on.
    pub fn interface(&self) -> Span {
        Span::new(self.span.start, self.body().map_or(self.span.end, |body| body.start + 1))
    }

    pub(crate) fn type_alias(&self) -> Option<(&Name, Type)> {
        match &self.kind {
            EntityKind::Type(definition) => match **definition {
                (_, None | Some(Type::Struct(_) | Type::Unknown)) => None,
                (ref name, Some(ty)) => Some((name, ty)),
            },
            _ => None,
        }
    }
}

impl Global {
    /// Whether the linker sees no definition of it here.
    pub fn is_external(&self) -> bool {
        self.is_declaration() || self.linkage() == Keyword::AvailableExternally
    }

    /// Whether the linker may put another definition in its place.
    pub fn is_interposable(&self) -> bool {
        use Keyword::{Common, ExternWeak, Linkonce, Weak};
        matches!(self.linkage(), Weak | Linkonce | Common | ExternWeak)
    }

    /// The linkage as written, or `external`.
    pub fn linkage(&self) -> Keyword {
        let written = self.attributes.modifier_of_class(KeywordClass::Linkage);
        written.map_or(Keyword::External, |linkage| linkage.keyword())
    }

    pub fn is_declaration(&self) -> bool {
        self.value.is_none() && self.body.is_none()
    }

    /// What a function returns.
    pub fn result(&self) -> Type {
        if let Type::Function(function) = self.ty { function.result } else { Type::Unknown }
    }

    /// The `!dbg` attachment, or `Null`.
    pub fn debug_attachment(&self) -> &Metadata {
        let attachment = self.attachments.iter().find(|attachment| attachment.name == "dbg");
        attachment.map_or(Metadata::NULL, |attachment| &attachment.value)
    }
}
