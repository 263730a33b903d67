//! What attributes and metadata promise. The optimiser relies on them, so a made-up world keeps
//! them, and a run of the first version that breaks one has undefined behaviour.

use irlens_debuginfo::mask;
use irlens_ir::{
    AllocKind, Attribute, AttributeSlot, AttributeValue, Attributes, Constant, Instruction,
    Keyword as K, Layout, Module,
};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default)]
pub struct Promise {
    pub not_null: bool,
    pub defined: bool,
    /// Half-open, and it may wrap.
    pub range: Option<(u64, u64)>,
    /// `nofpclass`, which is not modelled further than that 1.0 usually keeps it.
    pub ordinary_float: bool,
}

impl Promise {
    pub fn of_load(module: &Module, load: &Instruction) -> Promise {
        let mut promise = Promise::default();
        promise.add_attachments(module, load);
        promise
    }

    pub fn add_attachments(&mut self, module: &Module, instruction: &Instruction) {
        for attachment in &instruction.attachments {
            match attachment.name.as_str() {
                "nonnull" | "dereferenceable" => self.not_null = true,
                "noundef" => self.defined = true,
                // Of several ranges, the first is enough to keep the promise.
                "range" => {
                    self.range = module.node(&attachment.value).and_then(|node| {
                        let mut bounds = node.elements().map(|bound| bound.as_unsigned());
                        bounds.next()?.zip(bounds.next()?)
                    })
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, attribute: &Attribute) {
        match (attribute.keyword(), &attribute.value) {
            (K::Nonnull | K::Byval | K::Sret, _) => self.not_null = true,
            (K::Dereferenceable, _) => (self.not_null, self.defined) = (true, true),
            (K::Noundef, _) => self.defined = true,
            (K::Nofpclass, _) => self.ordinary_float = true,
            (K::Range, AttributeValue::Constants(bounds)) => {
                let bound = |index| u64::try_from(Constant::as_unsigned(bounds.get(index)?)?).ok();
                self.range = bound(0).zip(bound(1)).or(self.range);
            }
            _ => {}
        }
    }

    #[inline]
    pub fn allows(&self, value: u64, width: u32) -> bool {
        let is_inside = |(low, high): (u64, u64)| {
            value.wrapping_sub(low) & mask(width) < high.wrapping_sub(low) & mask(width)
        };
        (value != 0 || !self.not_null) && self.range.is_none_or(is_inside)
    }

    /// `wanted` if that is allowed, and else a value that is.
    pub fn nearest(&self, wanted: u64, width: u32, address: u64) -> u64 {
        let is_ordinary = || crate::shape::float_value(wanted, width).is_some_and(f64::is_normal);
        match self.range {
            _ if self.ordinary_float && !is_ordinary() => crate::shape::float_bits(1.0, width),
            _ if self.allows(wanted, width) => wanted,
            Some((low, high)) => {
                let length = high.wrapping_sub(low) & mask(width);
                low.wrapping_add(wanted % length.max(1)) & mask(width)
            }
            None => address & mask(width),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameter {
    pub promise: Promise,
    pub read_only: bool,
    pub exclusive: bool,
    /// Nobody reads the memory after the call.
    pub private: bool,
    pub returned: bool,
    /// The size of the copy that `byval` makes.
    pub copied: Option<u64>,
    /// So many bytes are written before they are read.
    pub overwritten: u64,
    /// So many bytes are known to be there.
    pub extent: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    Allocates { zeroed: bool },
    Frees,
}

/// What is known of a function or a call.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub spares_arguments: bool,
    pub spares_other_memory: bool,
    pub will_return: bool,
    pub never_returns: bool,
    pub never_throws: bool,
    pub allocation: Option<Allocation>,
    /// The arguments that give the size of an allocation, and the number of its elements.
    pub allocated: Option<(usize, Option<usize>)>,
    pub result: Parameter,
    pub parameters: SmallVec<[Parameter; 2]>,
}

impl Facts {
    /// Whether the optimiser may merge, move or drop such a call, so that it cannot be a stop.
    pub fn is_pure(&self) -> bool {
        self.spares_arguments && self.spares_other_memory && !self.never_returns
    }

    #[inline]
    pub fn parameter(&self, index: usize) -> Parameter {
        self.parameters.get(index).copied().unwrap_or_default()
    }

    pub fn add(&mut self, module: &Module, layout: &Layout<'_>, attributes: &Attributes) {
        self.add_effects(module, attributes);
        for attribute in &attributes.0 {
            let parameter = match attribute.slot {
                AttributeSlot::Result => &mut self.result,
                AttributeSlot::Parameter(index) => {
                    let length = self.parameters.len().max(index as usize + 1);
                    self.parameters.resize(length, Parameter::default());
                    &mut self.parameters[index as usize]
                }
                _ => continue,
            };
            parameter.add(layout, attribute);
        }
    }

    /// Adds only what is said of the function as a whole.
    pub fn add_effects(&mut self, module: &Module, attributes: &Attributes) {
        for attribute in attributes.of_function(module) {
            match (attribute.keyword(), &attribute.value) {
                (K::Readnone | K::Readonly, _) => {
                    (self.spares_arguments, self.spares_other_memory) = (true, true)
                }
                (K::Argmemonly, _) => self.spares_other_memory = true,
                (_, AttributeValue::Memory(effects)) => {
                    self.spares_arguments |= !effects.writes_arguments();
                    self.spares_other_memory |= !effects.writes_other_memory();
                }
                (K::Willreturn, _) => self.will_return = true,
                (K::Noreturn, _) => self.never_returns = true,
                (K::Nounwind, _) => self.never_throws = true,
                (_, AttributeValue::AllocKind(kind)) if kind.has(AllocKind::ALLOC) => {
                    let zeroed = kind.has(AllocKind::ZEROED);
                    self.allocation = Some(Allocation::Allocates { zeroed })
                }
                (_, AttributeValue::AllocKind(kind)) if kind.has(AllocKind::FREE) => {
                    self.allocation = Some(Allocation::Frees)
                }
                (K::Allocsize, AttributeValue::Numbers(indices)) => {
                    let index = |at: usize| indices.get(at).map(|&index| index as usize);
                    self.allocated = index(0).map(|size| (size, index(1)));
                }
                _ => {}
            }
        }
    }
}

impl Parameter {
    fn add(&mut self, layout: &Layout<'_>, attribute: &Attribute) {
        self.promise.add(attribute);
        match (attribute.keyword(), &attribute.value) {
            (K::Readonly | K::Readnone, _) => self.read_only = true,
            (K::Noalias, _) => self.exclusive = true,
            (K::DeadOnReturn, _) => self.private = true,
            (K::Returned, _) => self.returned = true,
            (K::Byval, &AttributeValue::Type(ty)) => {
                (self.copied, self.read_only, self.private) = (layout.size(ty), true, true);
                self.exclusive = true;
            }
            (K::Sret, &AttributeValue::Type(ty)) => {
                self.extent = layout.size(ty);
                self.overwritten = self.overwritten.max(self.extent.unwrap_or(0));
            }
            (K::Dereferenceable, &AttributeValue::Integer(bytes)) => self.extent = Some(bytes),
            (K::Initializes, AttributeValue::ByteRanges(ranges)) => {
                let end = ranges.last().and_then(|range| u64::try_from(range.end).ok());
                self.overwritten = self.overwritten.max(end.unwrap_or(0));
            }
            _ => {}
        }
    }
}
