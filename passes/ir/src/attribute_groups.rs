//! Attributes with the groups that they name, such as `#0`, looked up in the module.

use crate::{Attribute, AttributeKey, AttributeSlot, Attributes, Keyword, Module};

impl Attributes {
    /// The function attributes, with each group replaced by its members.
    pub fn of_function<'a>(&'a self, module: &'a Module) -> impl Iterator<Item = &'a Attribute> {
        self.of(AttributeSlot::Function).flat_map(move |attribute| {
            let group = if let AttributeKey::Group(id) = attribute.key { Some(id) } else { None };
            let members = group.into_iter().flat_map(move |id| module.attribute_group(id));
            members.chain(group.is_none().then_some(attribute))
        })
    }

    pub fn function_has(&self, module: &Module, keyword: Keyword) -> bool {
        self.of_function(module).any(|attribute| attribute.keyword() == keyword)
    }
}
