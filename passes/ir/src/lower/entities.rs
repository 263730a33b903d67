//! Lowering a segment: every top-level entity, but no function body.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use irlens_syntax::{Bodies, Element, FlatTree, Lexer, SyntaxKind as S, lone_node};
use memchr::memmem::Finder;

use super::types::function_type_problem;
use super::{Lowerer, TypeAliases};
use crate::{
    AttributeSlot, AttributeValue, Attributes, BlockAddress, Contents, DataLayout, Entity,
    EntityKind, Global, GlobalKind, Keyword as K, Name, Node, NodeKind, Parameter, SharedText,
    Span, Symbol, Type,
};

thread_local! {
    /// The parser's buffer. Bodies have another, since lowering one can call for a segment.
    static TREE: RefCell<FlatTree> = RefCell::default();
}

/// Lowers the `items` that make up `text`.
pub(crate) fn contents(
    text: &SharedText,
    items: impl Iterator<Item = Span>,
    aliases: &TypeAliases,
) -> Contents {
    let mut lowerer = Lowerer::new(text, aliases, None);
    let mut entities = Vec::with_capacity(items.size_hint().0);
    let mut block_addresses = Vec::new();
    static BLOCK_ADDRESS: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("blockaddress"));
    let takes_addresses = BLOCK_ADDRESS.find(text.as_bytes()).is_some();
    TREE.with_borrow_mut(|tree| {
        for span in items {
            tree.parse(text, span, Bodies::Skip);
            tree.errors().iter().for_each(|error| lowerer.syntax_error(error));
            let first = entities.len();
            entities.extend(tree.root().children().filter_map(|node| lowerer.entity(node)));
            // Whatever follows such a node defines nothing, or is too broken to count.
            if entities.len() > first + 1 && lone_node(&text.as_str()[span]).is_some() {
                entities.truncate(first + 1);
            }
            if takes_addresses {
                find_block_addresses(text, span, &mut block_addresses);
            }
        }
    });
    let Lowerer { diagnostics, references, .. } = lowerer;
    Contents { entities, diagnostics, references, block_addresses }
}

fn find_block_addresses(text: &str, span: Span, found: &mut Vec<BlockAddress>) {
    let mut tokens = Lexer::within(text, span);
    while let Some(token) = tokens.next() {
        if token.keyword == K::Blockaddress {
            let [_, function, _, block] = [(); 4].map(|()| tokens.significant());
            if (function.kind, block.kind) == (S::GlobalName, S::LocalName) {
                let [function, name] =
                    [function, block].map(|name| Name::parse(&text[name.span][1..]));
                found.push(BlockAddress { function, block: name, span: block.span });
            }
        }
    }
}

impl Lowerer<'_> {
    fn entity(&mut self, node: Element<'_>) -> Option<Entity> {
        let name = match node.kind() {
            S::Function => node.child(S::GlobalName).or(node.children().next()),
            S::AttributeGroup => node.child(S::AttributeGroupId),
            _ => node.children().next(),
        }?;
        let before = (self.diagnostics.len(), self.references.len());
        let kind = self.entity_kind(node, name);
        if node.has_error() {
            // The syntax error says it all.
            self.diagnostics.truncate(before.0);
            self.references.truncate(before.1);
        }
        Some(Entity {
            kind: kind?,
            span: node.span(),
            name_span: name.span(),
            broken: node.has_error(),
        })
    }

    fn entity_kind(&mut self, node: Element<'_>, name: Element<'_>) -> Option<EntityKind> {
        let last = node.children().last()?;
        Some(match node.kind() {
            S::MetadataDefinition => {
                let distinct =
                    node.children().nth(1).is_some_and(|word| word.keyword() == K::Distinct);
                EntityKind::Metadata(self.id(name), self.defined_node(node, last, distinct))
            }
            S::NamedMetadata => {
                let tuple = self.defined_node(node, last, false);
                EntityKind::NamedMetadata(Box::new((self.text_of(name)[1..].into(), tuple)))
            }
            S::Global | S::Function => EntityKind::Global(Arc::new(self.global(node))),
            S::TypeDefinition => {
                let body = match last.kind().is_type() {
                    _ if node.has_error() => Some(Type::Unknown),
                    is_type => is_type.then(|| self.ty(last)),
                };
                EntityKind::Type(Box::new((self.name(name), body)))
            }
            S::ComdatDefinition => EntityKind::Comdat(Box::new((self.name(name), last.keyword()))),
            S::AttributeGroup => {
                let mut members = Vec::new();
                self.attributes_of(node, AttributeSlot::Function, &mut members);
                EntityKind::AttributeGroup(self.id(name), Box::new(Attributes(members)))
            }
            S::SummaryEntry => EntityKind::Summary(self.id(name)),
            S::Target => {
                let value = self.unquoted(node.child(S::String)?);
                match node.children().nth(1)?.keyword() {
                    K::Triple => EntityKind::Triple(value.into()),
                    _ => EntityKind::DataLayout(Box::new(DataLayout::parse(value))),
                }
            }
            S::SourceFilename => EntityKind::SourceFilename,
            S::ModuleAsm => EntityKind::ModuleAsm,
            S::UseListOrder => {
                node.child(S::Operand).map(|operand| self.constant_operand(operand, Type::Unknown));
                EntityKind::UseListOrder
            }
            _ => return None,
        })
    }

    fn defined_node(&mut self, definition: Element<'_>, node: Element<'_>, distinct: bool) -> Node {
        if definition.has_error() {
            return Node { kind: NodeKind::Unknown, distinct, fields: Box::default() };
        }
        self.node(node, distinct)
    }

    fn global(&mut self, node: Element<'_>) -> Global {
        let mut global = Global {
            name: Name::from(""),
            kind: GlobalKind::Function,
            ty: Type::Unknown,
            value: None,
            parameters: Vec::new(),
            attributes: Attributes::default(),
            attachments: Vec::new(),
            body: None,
        };
        let mut slot = if node.kind() == S::Function {
            AttributeSlot::Result
        } else {
            AttributeSlot::Function
        };
        for child in node.children() {
            match (child.kind(), child.keyword()) {
                (S::GlobalName, _) => {
                    global.name = self.name(child);
                    slot = AttributeSlot::Function;
                }
                (S::Word, K::Global) => global.kind = GlobalKind::Variable,
                (S::Word, K::Constant) => global.kind = GlobalKind::Constant,
                (S::Word, K::Alias) => global.kind = GlobalKind::Alias,
                (S::Word, K::Ifunc) => global.kind = GlobalKind::IFunc,
                (S::Attribute | S::Modifier, keyword) => {
                    let mut attribute = self.attribute(child, slot);
                    if keyword == K::Comdat && attribute.value == AttributeValue::None {
                        self.refer(Symbol::Comdat(global.name.clone()), child.span());
                        attribute.value = AttributeValue::Comdat(global.name.clone());
                    }
                    global.attributes.0.push(attribute);
                }
                (S::Attachment, _) => global.attachments.push(self.attachment(child)),
                (S::Operand, _) => {
                    let is_variable =
                        matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant);
                    let implied = if is_variable { global.ty } else { Type::Unknown };
                    global.value = Some((self.constant_operand(child, implied), child.span()));
                }
                (S::ParameterList, _) => self.parameters(child, &mut global),
                (S::Body, _) => global.body = Some(child.span()),
                (kind, _) if kind.is_type() => global.ty = self.ty(child),
                _ => {}
            }
        }
        if node.has_error() {
            global.ty = Type::Unknown;
        }
        global
    }

    fn parameters(&mut self, list: Element<'_>, function: &mut Global) {
        for (index, node) in
            list.children().filter(|child| child.kind() == S::Parameter).enumerate()
        {
            let ty = node.children().next().map_or(Type::Unknown, |ty| self.ty(ty));
            let name = node.child(S::LocalName).map(|name| (self.name(name), name.span()));
            self.attributes_of(
                node,
                AttributeSlot::Parameter(index as u32),
                &mut function.attributes.0,
            );
            function.parameters.push(Parameter { ty, name, span: node.span() });
        }
        let types: Vec<Type> = function.parameters.iter().map(|parameter| parameter.ty).collect();
        function.ty = match function_type_problem(function.ty, &types) {
            Some(problem) => {
                self.invalid(list.span(), problem);
                Type::Unknown
            }
            None if function.ty == Type::Unknown || types.contains(&Type::Unknown) => Type::Unknown,
            None => Type::function(function.ty, types, list.child(S::Ellipsis).is_some()),
        };
    }
}
