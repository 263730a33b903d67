//! Where the leaves of a type lie.

use irlens_debuginfo::mask;
use irlens_ir::{Layout, Module, Type};
use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use crate::datum::Datum;

/// No register holds more, and it bounds the depth of a type.
const MOST_LEAVES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Integer,
    Float,
    Pointer,
    /// Bytes that are copied before anything says what they are.
    Untyped,
}

#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// In bits, from the start of the value in memory.
    pub offset: u64,
    pub width: u32,
    pub class: Class,
}

impl Leaf {
    /// The only leaf of `ty`, if it is a scalar of at most 64 bits.
    #[inline]
    pub fn of_scalar(ty: Type, pointer_bits: u32) -> Option<Leaf> {
        let (width, class) = scalar(ty, pointer_bits)?;
        (width <= 64).then_some(Leaf { offset: 0, width, class })
    }
}

#[inline]
pub fn scalar(ty: Type, pointer_bits: u32) -> Option<(u32, Class)> {
    match ty {
        Type::Int(width @ 1..) | Type::Byte(width @ 1..) => Some((width, Class::Integer)),
        Type::Pointer { .. } => Some((pointer_bits, Class::Pointer)),
        Type::Float(kind) => Some((kind.bits(), Class::Float)),
        _ => None,
    }
}

/// The leaves of `ty` in order, unless it has no size or is too large.
pub fn leaves_of(module: &Module, layout: &Layout<'_>, ty: Type) -> Option<Vec<Leaf>> {
    let (mut leaves, mut visited) = (Vec::new(), 0);
    let mut pending = vec![(ty, 0u64)];
    let pointer_bits = layout.data.pointer_bits(0);
    while let Some((ty, offset)) = pending.pop() {
        visited += 1;
        if visited + leaves.len() > 4 * MOST_LEAVES {
            return None;
        }
        let mut repeat = |element: Type, length: u64, stride: u64| {
            layout.bits(ty).filter(|_| length as usize <= MOST_LEAVES)?;
            pending.extend((0..length).rev().map(|index| (element, offset + index * stride)));
            Some(())
        };
        match ty {
            Type::Void | Type::Token | Type::Metadata => {}
            Type::Array(array) => {
                repeat(array.element, array.length, layout.size(array.element)?.checked_mul(8)?)?
            }
            Type::Vector(vector) => {
                repeat(vector.element, layout.length(&vector)?, layout.bits(vector.element)?)?
            }
            Type::Struct(_) | Type::Named(_) => {
                layout.bits(ty)?;
                let (fields, places) = (&module.struct_body(ty)?.fields, layout.of_struct(ty)?);
                let placed = fields.iter().zip(&places.offsets).rev();
                pending.extend(placed.map(|(&field, bytes)| (field, offset + 8 * bytes)));
            }
            _ => {
                let (width, class) = scalar(ty, pointer_bits)?;
                layout.bits(ty).filter(|&bits| bits == u64::from(width))?;
                leaves.extend((0..width).step_by(64).map(|low| Leaf {
                    offset: offset + u64::from(low),
                    width: (width - low).min(64),
                    class: if width > 64 { Class::Integer } else { class },
                }));
            }
        }
    }
    (leaves.len() <= MOST_LEAVES).then_some(leaves)
}

/// `width` bits at `offset` of the value whose leaves are `data`. Gaps are unknown, and a part
/// of poison is poison.
pub fn extract(shape: &[Leaf], data: &[Datum], offset: u64, width: u32) -> Datum {
    let (mut bits, mut known) = (0, 0);
    let first = shape.partition_point(|leaf| leaf.offset + u64::from(leaf.width) <= offset);
    let touched = shape.iter().zip(data).skip(first);
    for (leaf, datum) in touched.take_while(|(leaf, _)| leaf.offset < offset + u64::from(width)) {
        if (leaf.offset, leaf.width) == (offset, width) || datum.is_poison() {
            return *datum;
        }
        let place = |bits: u64| match leaf.offset.checked_sub(offset) {
            Some(up) => bits << up,
            None => bits >> (offset - leaf.offset),
        };
        bits |= place(datum.bits);
        known |= place(!datum.unknown & mask(leaf.width));
    }
    Datum::partial(bits & mask(width), !known & mask(width))
}

/// On a big-endian target the first lane of a vector is the most significant.
pub fn reverse_lanes(ty: Type, leaves: &mut [Datum]) {
    if let Type::Vector(vector) = ty {
        let each = scalar(vector.element, 64).map_or(1, |(width, _)| width.div_ceil(64) as usize);
        leaves.reverse();
        leaves.chunks_mut(each.max(1)).for_each(<[Datum]>::reverse);
    }
}

pub fn float_bits(value: f64, width: u32) -> u64 {
    match width {
        64 => value.to_bits(),
        32 => (value as f32).to_bits().into(),
        _ => {
            let half: Half = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
            half.to_bits() as u64
        }
    }
}

pub fn float_value(bits: u64, width: u32) -> Option<f64> {
    match width {
        64 => Some(f64::from_bits(bits)),
        32 => Some(f32::from_bits(bits as u32).into()),
        _ => None,
    }
}
