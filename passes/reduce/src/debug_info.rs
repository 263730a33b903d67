//! Cuts in the debug metadata.

use irlens_ir::{
    Edit, EntityKind, Field, FieldName, Metadata, Module, Node, NodeKind, Span, dwarf,
};
use rustc_hash::FxHashMap;

use crate::sites::Sites;
use crate::subject::Subject;

/// Offers a copy of each numbered node to `change`.
fn rewrite_nodes(subject: &Subject, mut change: impl FnMut(u32, &mut Node)) -> Vec<Edit> {
    let edit = |definition: irlens_ir::Definition<'_>| {
        let EntityKind::Metadata(id, node) = &definition.entity.kind else { return None };
        let mut changed = node.clone();
        change(*id, &mut changed);
        (changed != *node)
            .then(|| subject.module.replacement(definition, format!("!{id} = {changed}")))
    };
    subject.module.definitions().filter_map(edit).collect()
}

fn retain(node: &mut Node, mut keep: impl FnMut(FieldName) -> bool) {
    node.fields = node.fields.iter().filter(|field| keep(field.name)).cloned().collect();
}

/// Changes a field if the node has it.
fn set(node: &mut Node, name: FieldName, value: Metadata) {
    let field = node.fields.iter_mut().find(|field| field.name == name);
    field.into_iter().for_each(|field| *field = Field::new(name, value.clone(), Span::NONE));
}

/// Whether a node of `kind` is of use without the field.
fn is_optional(kind: NodeKind, name: FieldName) -> bool {
    use FieldName::*;
    let needed: &[FieldName] = match kind {
        NodeKind::CompileUnit => &[Language, SourceLanguageName, File, IsOptimized, EmissionKind],
        NodeKind::File => &[Filename, Directory],
        NodeKind::Subprogram => &[Name, File, Line, Type, SpFlags, IsDefinition, Unit],
        NodeKind::LocalVariable => &[Name, Scope, File, Line, Type],
        NodeKind::Location => &[Line, Column, Scope, InlinedAt],
        NodeKind::SubroutineType => &[Types],
        NodeKind::CompositeType => return matches!(name, Scope | Identifier | TemplateParams),
        _ => return false,
    };
    !needed.contains(&name)
}

/// Removes optional fields. A site is one field of all nodes of one kind.
pub(crate) fn fields(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut chosen: FxHashMap<(NodeKind, FieldName), bool> = FxHashMap::default();
    rewrite_nodes(subject, |_, node| {
        let kind = node.kind;
        retain(node, |name| {
            !is_optional(kind, name) || !*chosen.entry((kind, name)).or_insert_with(|| sites.take())
        });
    })
}

/// Puts every location and variable straight into the only function's own scope, as one site.
pub(crate) fn flatten(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let [body] = &subject.bodies[..] else { return Vec::new() };
    let subprogram = body.function.header.debug_attachment();
    if subprogram.is_null() || !sites.take() {
        return Vec::new();
    }
    rewrite_nodes(subject, |_, node| {
        if matches!(node.kind, NodeKind::Location | NodeKind::LocalVariable | NodeKind::Label) {
            set(node, FieldName::Scope, subprogram.clone());
            retain(node, |name| !matches!(name, FieldName::InlinedAt | FieldName::Arg));
        }
    })
}

/// Moves what is in a lexical block into the scope around it.
pub(crate) fn lexical_blocks(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut chosen: FxHashMap<Metadata, bool> = FxHashMap::default();
    rewrite_nodes(subject, |_, node| {
        let scope = node.get(FieldName::Scope).clone();
        let mut stays = |(scope, found): &(&Metadata, &Node)| {
            !matches!(found.kind, NodeKind::LexicalBlock | NodeKind::LexicalBlockFile)
                || !*chosen.entry((*scope).clone()).or_insert_with(|| sites.take())
        };
        if let Some((outer, _)) = subject.module.scope_chain(&scope).find(&mut stays) {
            set(node, FieldName::Scope, outer.clone());
        }
    })
}

/// Gives functions an empty signature, and variables the plainest type of their size and sign.
pub(crate) fn types(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let is_signature_cut = sites.take();
    let mut chosen: FxHashMap<Metadata, bool> = FxHashMap::default();
    rewrite_nodes(subject, |_, node| {
        let ty = node.get(FieldName::Type).clone();
        if node.kind == NodeKind::SubroutineType && is_signature_cut {
            set(node, FieldName::Types, Metadata::node(NodeKind::Tuple, []));
        } else if node.kind == NodeKind::LocalVariable
            && let Some(plain) = plain_type(&subject.module, &ty).filter(|plain| *plain != ty)
            && *chosen.entry(ty).or_insert_with(|| sites.take())
        {
            set(node, FieldName::Type, plain);
        }
    })
}

fn plain_type(module: &Module, ty: &Metadata) -> Option<Metadata> {
    use FieldName::{BaseType, Encoding, Name, Size, Tag};
    let bits = module.type_size(ty)?;
    let size = (Size, Metadata::Unsigned(bits));
    if let Some(encoding) = module.type_encoding(ty).and_then(dwarf::encoding_name) {
        let name = format!("{}{bits}", encoding.trim_start_matches("DW_ATE_"));
        let fields = [(Name, Metadata::text(name)), size, (Encoding, Metadata::word(encoding))];
        return Some(Metadata::node(NodeKind::BasicType, fields));
    }
    Some(match module.type_chain(ty).last()?.kind {
        NodeKind::DerivedType => {
            let fields =
                [(Tag, Metadata::word("DW_TAG_pointer_type")), (BaseType, Metadata::Null), size];
            Metadata::node(NodeKind::DerivedType, fields)
        }
        _ => Metadata::node(
            NodeKind::CompositeType,
            [(Tag, Metadata::word("DW_TAG_structure_type")), size],
        ),
    })
}

/// Replaces the names of files and functions, and numbers lines in order of use, as one site.
pub(crate) fn origins(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    if !sites.take() {
        return Vec::new();
    }
    let mut line = 1;
    rewrite_nodes(subject, |id, node| match node.kind {
        NodeKind::File => {
            set(node, FieldName::Filename, Metadata::text("test"));
            set(node, FieldName::Directory, Metadata::text(""));
        }
        // Line 0 has a meaning of its own.
        NodeKind::Location if node.get(FieldName::Line).as_unsigned() > Some(0) => {
            line += 1;
            set(node, FieldName::Line, Metadata::Unsigned(line));
            retain(node, |name| name != FieldName::Column);
        }
        NodeKind::Subprogram => {
            let mut functions = subject.bodies.iter().map(|body| &body.function);
            let owner = functions.find(|it| *it.header.debug_attachment() == Metadata::Id(id));
            let name = owner.map_or(format!("inlined{id}"), |owner| owner.name().plain());
            set(node, FieldName::Name, Metadata::text(irlens_ir::escape(name.as_bytes())));
            set(node, FieldName::Line, Metadata::Unsigned(1));
        }
        NodeKind::LocalVariable => set(node, FieldName::Line, Metadata::Unsigned(1)),
        _ => {}
    })
}
