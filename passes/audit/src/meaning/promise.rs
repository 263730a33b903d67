//! What attributes and metadata promise of one value. A value that breaks a promise is poison.

use internment::Intern;
use irlens_debuginfo::mask;
use irlens_ir::{
    Attribute, AttributeValue, Constant, FloatKind, Instruction, Keyword as K, Metadata, Module,
    Opcode, Type,
};

use super::bits::Bits;
use super::number::Number;
use super::{float, integer};

/// Half-open ranges, which may wrap. A value is in one of them.
type Ranges = Vec<(u128, u128)>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Promise {
    /// The value is neither poison nor undef, or else the behaviour is undefined.
    pub defined: bool,
    pub not_null: bool,
    /// So many of the lowest bits are zero.
    pub alignment: u8,
    /// The classes that a float is not in.
    pub excluded: u16,
    /// So many bytes can be read there, unless the pointer is null.
    pub bytes: u32,
    /// `dereferenceable` also rules null out, and breaking it is undefined behaviour at once.
    pub is_dereferenceable: bool,
    /// Each of these holds.
    ranges: Option<Intern<Vec<Ranges>>>,
}

impl Promise {
    /// Whether every value that is neither poison nor undef keeps it.
    #[inline]
    pub fn is_at_most_defined(&self) -> bool {
        Promise { defined: false, ..*self } == Promise::default()
    }

    pub fn add_attachments(&mut self, module: &Module, instruction: &Instruction) {
        for attachment in &instruction.attachments {
            let elements = module.node(&attachment.value).into_iter().flat_map(|it| it.elements());
            let number = |element: &Metadata| match element {
                Metadata::Value(constant) => constant.as_unsigned(),
                _ => None,
            };
            let numbers: Vec<u128> = elements.map_while(number).collect();
            let first = numbers.first().map_or(0, |&number| number as u64);
            match attachment.name.as_str() {
                "nonnull" => self.not_null = true,
                "noundef" => self.defined = true,
                "align" => self.align(first),
                "nofpclass" => self.excluded |= first as u16,
                "dereferenceable" => self.cover(first, true),
                "dereferenceable_or_null" => self.cover(first, false),
                "range" => {
                    self.restrict(numbers.chunks_exact(2).map(|it| (it[0], it[1])).collect())
                }
                _ => {}
            }
        }
    }

    /// Says whether the attribute is a promise of a value, and nothing else.
    pub fn add(&mut self, attribute: &Attribute) -> bool {
        match (attribute.keyword(), &attribute.value) {
            (K::Nonnull, _) => self.not_null = true,
            (K::Noundef, _) => self.defined = true,
            (K::Align, &AttributeValue::Integer(bytes)) => self.align(bytes),
            (K::Dereferenceable, &AttributeValue::Integer(bytes)) => self.cover(bytes, true),
            (K::DereferenceableOrNull, &AttributeValue::Integer(bytes)) => self.cover(bytes, false),
            (_, &AttributeValue::FloatClasses(classes)) => self.excluded |= classes,
            (K::Range, AttributeValue::Constants(bounds)) => {
                let bound = |index: usize| bounds.get(index).and_then(Constant::as_unsigned);
                let Some(range) = bound(0).zip(bound(1)) else { return false };
                self.restrict(vec![range]);
            }
            _ => return false,
        }
        true
    }

    pub fn align(&mut self, bytes: u64) {
        self.alignment = self.alignment.max(bytes.max(1).trailing_zeros() as u8);
    }

    pub fn cover(&mut self, bytes: u64, is_never_null: bool) {
        self.bytes = self.bytes.max(u32::try_from(bytes).unwrap_or(u32::MAX));
        self.defined = true;
        self.is_dereferenceable |= is_never_null;
    }

    fn restrict(&mut self, ranges: Ranges) {
        let earlier = self.ranges.iter().flat_map(|all| all.iter().cloned());
        if !ranges.is_empty() {
            self.ranges = Some(Intern::new(earlier.chain([ranges]).collect()));
        }
    }

    /// Whether one lane keeps the promise, but for what `defined` and `bytes` say.
    #[inline]
    pub fn allows<B: Bits>(&self, value: &B, kind: Option<FloatKind>) -> B::Truth {
        let mut allows = if self.not_null { !value.is(0) } else { value.truth(true) };
        if self.alignment > 0 {
            allows = allows & value.with(Opcode::And, (1 << self.alignment) - 1).is(0);
        }
        if let Some(kind) = kind.filter(|_| self.excluded != 0) {
            allows = allows & !float::is_in_class(kind, value, self.excluded);
        }
        let is_within = |&(low, high): &(u128, u128)| {
            integer::is_within(value, &value.like(low), &value.like(high))
        };
        for ranges in self.ranges.iter().flat_map(|all| all.iter()) {
            allows = allows & ranges.iter().map(is_within).fold(value.truth(false), |a, b| a | b);
        }
        allows
    }

    /// Whether a world may give an input of `width` bits this value.
    #[inline]
    pub fn admits(&self, value: u64, width: u32) -> bool {
        let kind = [FloatKind::Half, FloatKind::Float, FloatKind::Double];
        let kind = kind.into_iter().find(|kind| self.excluded != 0 && kind.bits() == width);
        (value != 0 || !self.is_dereferenceable)
            && self.allows(&Number::new(value.into(), width), kind)
    }

    /// The first of `wanted`, a value within the ranges, and `others` that it admits.
    pub fn nearest(&self, wanted: u64, width: u32, others: impl FnOnce() -> Vec<u64>) -> u64 {
        if self.admits(wanted, width) {
            return wanted;
        }
        let within = self.ranges.iter().flat_map(|all| all.iter().flatten()).map(|&(low, high)| {
            let length = high.wrapping_sub(low) as u64 & mask(width);
            (low as u64).wrapping_add(wanted % length.max(1))
        });
        let mut candidates = within.chain(others()).map(|value| value & mask(width));
        candidates.find(|&value| self.admits(value, width)).unwrap_or(wanted)
    }

    /// What it says of leaf `index` of a value of type `ty`, which may be a limb of a wide integer.
    pub fn of_leaf(self, ty: Type, index: usize) -> Promise {
        let Some(bits @ 65..) = ty.scalar().int_bits() else { return self };
        let index = index % bits.div_ceil(64) as usize;
        let is_low = |&&(low, high): &&(u128, u128)| low < high && high <= u64::MAX.into();
        let first = self.ranges.and_then(|all| all[0].iter().find(is_low).copied());
        let mut promise = Promise { ranges: None, ..self };
        promise
            .restrict(Vec::from_iter(first.map(|range| if index == 0 { range } else { (0, 1) })));
        promise
    }
}
