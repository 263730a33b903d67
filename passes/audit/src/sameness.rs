//! Whether what a function names means the same in both modules: attributes, metadata, types and
//! globals.

use std::cell::RefCell;

use irlens_ir::{
    Attribute, AttributeKey, AttributeSlot, AttributeValue, Attributes, Constant, ConstantKind,
    GlobalKind, Keyword as K, Metadata, Module, Name, NodeKind, Type,
};
use rustc_hash::FxHashSet;

/// Deeper metadata, and longer chains of globals, count as different.
const DEEPEST: usize = 64;

/// An attribute without its place in the text.
pub type Said<'a> = (AttributeSlot, &'a AttributeKey, &'a AttributeValue);

/// Each of `attributes`, with groups replaced by their members.
pub fn each_attribute<'a>(
    module: &'a Module,
    attributes: &'a Attributes,
) -> impl Iterator<Item = &'a Attribute> {
    let others = attributes.0.iter().filter(|it| it.slot != AttributeSlot::Function);
    others.chain(attributes.of_function(module))
}

pub fn said<'a>(module: &'a Module, attributes: &'a Attributes) -> FxHashSet<Said<'a>> {
    // Whether an address is significant changes what other code may do with it, not this code.
    let matters = |it: &&Attribute| {
        !matches!(it.keyword(), K::LocalUnnamedAddr | K::UnnamedAddr | K::DsoLocal)
    };
    each_attribute(module, attributes)
        .filter(matters)
        .map(|it| (it.slot, &it.key, &it.value))
        .collect()
}

/// What is being compared is taken to be the same, which ends cycles. So once an answer is no, later
/// answers mean nothing.
pub struct Sameness<'a> {
    modules: [&'a Module; 2],
    nodes: RefCell<FxHashSet<(u32, u32)>>,
    globals: RefCell<FxHashSet<Name>>,
    types: RefCell<FxHashSet<Type>>,
}

impl<'a> Sameness<'a> {
    pub fn new(before: &'a Module, after: &'a Module) -> Sameness<'a> {
        let (nodes, globals, types) = Default::default();
        Sameness { modules: [before, after], nodes, globals, types }
    }

    pub fn of_targets(&self) -> bool {
        let [old, new] = self.modules;
        old.data_layout().text == new.data_layout().text
    }

    pub fn of_attributes(&self, old: &Attributes, new: &Attributes) -> bool {
        let types = old
            .0
            .iter()
            .filter_map(|it| if let AttributeValue::Type(ty) = it.value { Some(ty) } else { None });
        said(self.modules[0], old) == said(self.modules[1], new)
            && types.into_iter().all(|ty| self.of_type(ty))
    }

    /// Debug info inside a tuple, such as the locations of a loop, is not looked into.
    pub fn of_metadata(&self, old: &Metadata, new: &Metadata) -> bool {
        self.of_metadata_within(old, new, DEEPEST)
    }

    fn of_metadata_within(&self, old: &Metadata, new: &Metadata, depth: usize) -> bool {
        if let (Metadata::Id(old), Metadata::Id(new)) = (old, new)
            && !self.nodes.borrow_mut().insert((*old, *new))
        {
            return true;
        }
        let (Some(old), Some(new)) = (self.modules[0].node(old), self.modules[1].node(new)) else {
            return old == new;
        };
        let is_same = |(old, new)| self.of_metadata_within(old, new, depth - 1);
        old.kind == new.kind
            && (old.kind != NodeKind::Tuple
                || depth > 0
                    && old.elements().len() == new.elements().len()
                    && old.elements().zip(new.elements()).all(is_same))
    }

    pub fn of_type(&self, ty: Type) -> bool {
        match ty {
            Type::Array(array) => self.of_type(array.element),
            Type::Struct(_) | Type::Named(_) if self.types.borrow_mut().insert(ty) => {
                let [old, new] = self.modules.map(|module| module.struct_body(ty));
                old == new
                    && old.into_iter().flat_map(|body| &body.fields).all(|&it| self.of_type(it))
            }
            _ => true,
        }
    }

    /// Whether all the globals and types that `constant` names are the same.
    pub fn of_constant(&self, constant: &Constant) -> bool {
        self.of_constant_within(constant, DEEPEST)
    }

    fn of_constant_within(&self, constant: &Constant, depth: usize) -> bool {
        let all =
            |parts: &[Constant]| parts.iter().all(|part| self.of_constant_within(part, depth));
        match &constant.kind {
            ConstantKind::Global(name) => depth > 0 && self.of_global(name, depth - 1),
            ConstantKind::Aggregate(_, elements) => self.of_type(constant.ty) && all(elements),
            ConstantKind::Expression(expression) => {
                expression.ty.is_none_or(|ty| self.of_type(ty)) && all(&expression.operands)
            }
            _ => true,
        }
    }

    /// The body of a function has its own verdict, and a variable may have been written since it
    /// began, so what its initialiser names does not count.
    fn of_global(&self, name: &Name, depth: usize) -> bool {
        if !self.globals.borrow_mut().insert(name.clone()) {
            return true;
        }
        let [Some(old), Some(new)] = self.modules.map(|module| module.global(name)) else {
            return false;
        };
        let [old_value, new_value] = [old, new].map(|global| global.value.as_ref().map(|it| &it.0));
        let is_intrinsic = name.text().is_some_and(|text| text.starts_with("llvm."));
        (old.kind, old.ty, old_value) == (new.kind, new.ty, new_value)
            && self.of_type(old.ty)
            && (is_intrinsic || self.of_attributes(&old.attributes, &new.attributes))
            && (old.kind == GlobalKind::Variable
                || old_value.is_none_or(|it| self.of_constant_within(it, depth)))
    }
}
