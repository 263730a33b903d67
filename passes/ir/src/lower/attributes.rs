//! Lowering attributes and modifiers.

use irlens_syntax::{Element, SyntaxKind as S};

use super::Lowerer;
use super::attribute_arguments::{inside, read};
use crate::{Attribute, AttributeKey, AttributeSlot, AttributeValue, Keyword as K, Symbol, Type};

impl Lowerer<'_> {
    /// An `Attribute` node, said of `slot`, or a `Modifier` node.
    pub(super) fn attribute(&mut self, node: Element<'_>, slot: AttributeSlot) -> Attribute {
        let slot = if node.kind() == S::Modifier { AttributeSlot::Modifier } else { slot };
        let mut children = node.children();
        let key = match children.next() {
            Some(first) if first.kind() == S::String => {
                AttributeKey::Text(self.unquoted(first).into())
            }
            Some(first) if first.kind() == S::AttributeGroupId => {
                AttributeKey::Group(self.id(first))
            }
            _ if node.keyword() == K::Unknown => {
                let key = AttributeKey::Unknown(self.text_of(node).into());
                return Attribute { slot, key, value: AttributeValue::None, span: node.span() };
            }
            _ => AttributeKey::Word(node.keyword()),
        };
        let kind = node.keyword().info().argument;
        if let Some(value) = kind.and_then(|kind| read(self.text, node, kind)) {
            return Attribute { slot, key, value, span: node.span() };
        }
        let value = match (children.next(), children.next().is_none()) {
            (None, _) => AttributeValue::None,
            (Some(symbol), _) if node.keyword() == K::Addrspace => {
                match self.address_space_of(node) {
                    Some(space) => AttributeValue::Integer(space.into()),
                    None => AttributeValue::Text(self.unquoted(symbol).into()),
                }
            }
            (Some(ty), _) if node.keyword() == K::Range => {
                let ty = self.ty(ty);
                AttributeValue::Constants(
                    node.children().skip(2).map(|bound| self.constant(bound, ty)).collect(),
                )
            }
            (Some(argument), is_alone) => match argument.kind() {
                S::Integer if is_alone => AttributeValue::Integer(self.unsigned(argument)),
                S::String if is_alone => AttributeValue::Text(self.unquoted(argument).into()),
                S::Operand => AttributeValue::Constants(
                    [self.constant_operand(argument, Type::Unknown)].into(),
                ),
                S::ComdatName => {
                    let name = self.name(argument);
                    self.refer(Symbol::Comdat(name.clone()), argument.span());
                    AttributeValue::Comdat(name)
                }
                kind if kind.is_type() => AttributeValue::Type(self.ty(argument)),
                _ => AttributeValue::Text(inside(self.text_of(node)).into()),
            },
        };
        Attribute { slot, key, value, span: node.span() }
    }

    /// Adds the attributes among the children of `node` to `list`.
    #[inline]
    pub(super) fn attributes_of(
        &mut self,
        node: Element<'_>,
        slot: AttributeSlot,
        list: &mut Vec<Attribute>,
    ) {
        for child in node.children().filter(|child| child.kind() == S::Attribute) {
            list.push(self.attribute(child, slot));
        }
    }
}
