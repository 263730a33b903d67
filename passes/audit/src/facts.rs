//! What attributes and metadata promise. The optimiser relies on them, so a made-up world keeps
//! them, and a run that breaks one gets poison or has undefined behaviour.

use irlens_ir::{
    AllocKind, Attribute, AttributeSlot, AttributeValue, Attributes, DenormalModes, Keyword as K,
    Layout, Module,
};
use smallvec::SmallVec;

use crate::meaning::promise::Promise;

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameter {
    pub promise: Promise,
    pub read_only: bool,
    pub write_only: bool,
    /// No copy of the pointer outlives the call, but perhaps the result.
    pub is_not_kept: bool,
    /// Nor is it the result, and nothing is learnt of its address.
    pub is_not_captured: bool,
    pub exclusive: bool,
    /// Nobody reads the memory after the call.
    pub private: bool,
    pub returned: bool,
    /// The size of the copy that `byval` makes.
    pub copied: Option<u64>,
    /// It is said not to be written, which holds for that copy too.
    pub is_said_read_only: bool,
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
    /// It does not write through its arguments, or to other memory.
    pub spares_arguments: bool,
    pub spares_other_memory: bool,
    /// Nor read. Memory that the module cannot reach does not count for these two, or the next.
    pub ignores_arguments: bool,
    pub ignores_other_memory: bool,
    pub spares_visible_memory: bool,
    /// It reads nothing that it writes, so a second call just like the first changes nothing.
    pub is_idempotent: bool,
    pub never_frees: bool,
    pub is_speculatable: bool,
    pub denormals: DenormalModes,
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
        self.denormals = attributes.denormal_modes(module);
        for attribute in attributes.of_function(module) {
            match (attribute.keyword(), &attribute.value) {
                (K::Readnone, _) => self.limit_memory([false; 2], [false; 2], false),
                (K::Readonly, _) => self.limit_memory([true, false], [true, false], false),
                (K::Writeonly, _) => self.limit_memory([false, true], [false, true], true),
                (K::Argmemonly, _) => self.limit_memory([true; 2], [false; 2], false),
                (K::Inaccessiblememonly, _) => self.limit_memory([false; 2], [false; 2], true),
                (K::InaccessiblememOrArgmemonly, _) => {
                    self.limit_memory([true; 2], [false; 2], true)
                }
                (_, AttributeValue::Memory(effects)) => {
                    self.is_idempotent |= !effects.may_read_what_it_writes();
                    self.limit_memory(
                        effects.of_arguments(),
                        effects.of_the_rest(),
                        effects.writes_other_memory(),
                    )
                }
                (K::Nofree, _) => self.never_frees = true,
                (K::Speculatable, _) => self.is_speculatable = true,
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
                    // It gives that many bytes or null, so never poison.
                    self.result.promise.defined = true;
                }
                _ => {}
            }
        }
    }

    /// Each pair says whether it may read, and write.
    fn limit_memory(&mut self, arguments: [bool; 2], visible: [bool; 2], writes_other: bool) {
        self.ignores_arguments |= !arguments[0];
        self.spares_arguments |= !arguments[1];
        self.ignores_other_memory |= !visible[0];
        self.spares_visible_memory |= !visible[1];
        self.spares_other_memory |= !writes_other;
    }

    /// Whether some access of memory would break what it says.
    pub fn limits_accesses(&self) -> bool {
        self.spares_arguments
            || self.ignores_arguments
            || self.spares_visible_memory
            || self.ignores_other_memory
            || self.parameters.iter().any(|it| it.read_only || it.write_only)
    }

    /// A word for something that it says of a call, and `other` does not. Promises of values aside.
    pub fn claim_beyond(&self, other: &Facts) -> Option<&'static str> {
        let of_call = |facts: &Facts| {
            [
                (facts.spares_arguments, "memory"),
                (facts.spares_other_memory, "memory"),
                (facts.ignores_arguments, "memory"),
                (facts.ignores_other_memory, "memory"),
                (facts.will_return, "willreturn"),
                (facts.never_returns, "noreturn"),
                (facts.never_throws, "nounwind"),
                (facts.never_frees || facts.is_pure(), "nofree"),
                (facts.result.exclusive, "noalias"),
            ]
        };
        let of_parameter = |facts: &Facts, index: usize| {
            let parameter = facts.parameter(index);
            [
                (parameter.read_only || facts.spares_arguments, "readonly"),
                (parameter.write_only || facts.ignores_arguments, "writeonly"),
                (parameter.is_not_kept, "captures"),
                (parameter.exclusive, "noalias"),
                (parameter.returned, "returned"),
            ]
        };
        let parameters = (0..self.parameters.len()).flat_map(|index| {
            of_parameter(self, index).into_iter().zip(of_parameter(other, index))
        });
        let mut all = of_call(self).into_iter().zip(of_call(other)).chain(parameters);
        all.find(|(new, old)| new.0 && !old.0).map(|(new, _)| new.1)
    }
}

impl Parameter {
    fn add(&mut self, layout: &Layout<'_>, attribute: &Attribute) {
        self.promise.add(attribute);
        match (attribute.keyword(), &attribute.value) {
            (K::Readonly, _) => (self.read_only, self.is_said_read_only) = (true, true),
            (K::Writeonly, _) => self.write_only = true,
            (K::Readnone, _) => (self.read_only, self.write_only) = (true, true),
            (K::Nocapture, _) => (self.is_not_kept, self.is_not_captured) = (true, true),
            (_, AttributeValue::Captures(captures)) => {
                self.is_not_kept |= !captures.keeps_provenance();
                self.is_not_captured |= captures.by_result | captures.otherwise == 0;
            }
            (K::Noalias, _) => self.exclusive = true,
            (K::DeadOnReturn, _) => self.private = true,
            (K::Returned, _) => self.returned = true,
            (K::Byval, &AttributeValue::Type(ty)) => {
                (self.copied, self.read_only, self.private) = (layout.size(ty), true, true);
                (self.exclusive, self.is_not_kept) = (true, true);
                self.promise.cover(self.copied.unwrap_or(0), true);
            }
            (K::Sret, &AttributeValue::Type(ty)) => {
                self.extent = layout.size(ty);
                self.promise.cover(self.extent.unwrap_or(0), true);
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
