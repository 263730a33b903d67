//! Which pairs of casts can be written as one.

use std::cmp::Ordering;

use irlens_ir::Opcode::{
    AddrSpaceCast, BitCast, FpExt, FpToSi, FpToUi, FpTrunc, IntToPtr, PtrToInt, SExt, SiToFp,
    Trunc, UiToFp, ZExt,
};
use irlens_ir::{DataLayout, Flags, FloatKind, Keyword, Opcode, Type};

pub(super) struct Pair {
    pub source: Type,
    pub first: Opcode,
    pub first_flags: Flags,
    pub middle: Type,
    pub second: Opcode,
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Folded {
    /// The two cancel out.
    Source,
    Cast(Opcode),
}

impl Pair {
    pub fn fold(&self, layout: &DataLayout) -> Option<Folded> {
        let Pair { source, first, first_flags, middle, second, result } = *self;
        let unless_same =
            |opcode| if source == result { Folded::Source } else { Folded::Cast(opcode) };
        match (first, second) {
            (BitCast, BitCast) => {
                let is_tile = [source, middle, result].contains(&Type::X86Amx);
                return (source == result || !is_tile).then(|| unless_same(BitCast));
            }
            (BitCast, _) => return only_retypes(source, middle).then_some(Folded::Cast(second)),
            (_, BitCast) => return only_retypes(middle, result).then_some(Folded::Cast(first)),
            (AddrSpaceCast, AddrSpaceCast) if source.address_space() == result.address_space() => {
                return Some(unless_same(BitCast));
            }
            (AddrSpaceCast, AddrSpaceCast) => return Some(Folded::Cast(AddrSpaceCast)),
            _ => {}
        }
        let (from, through, to) =
            (bits(layout, source)?, bits(layout, middle)?, bits(layout, result)?);
        let resize = |wider, narrower| match from.cmp(&to) {
            Ordering::Less => Some(Folded::Cast(wider)),
            Ordering::Equal => (source == result).then_some(Folded::Source),
            Ordering::Greater => Some(Folded::Cast(narrower)),
        };
        let is_exact = || from - u32::from(first == SiToFp) <= precision(middle);
        let opcode = match (first, second) {
            (Trunc, Trunc) | (ZExt, ZExt | SExt) | (SExt, SExt) | (FpExt, FpExt) => first,
            (ZExt | SExt, Trunc) => return resize(first, Trunc),
            (Trunc, ZExt) if first_flags.has(Keyword::Nuw) => return resize(ZExt, Trunc),
            (Trunc, SExt) if first_flags.has(Keyword::Nsw) => return resize(SExt, Trunc),
            (ZExt, SiToFp | UiToFp) => UiToFp,
            (SExt, SiToFp) | (FpExt, FpToSi | FpToUi) | (ZExt, IntToPtr) => second,
            (FpExt, FpTrunc) => return resize(FpExt, FpTrunc),
            (SiToFp | UiToFp, FpExt | FpTrunc) if is_exact() => first,
            // A result out of range is poison, so only the first cast's sign matters.
            (SiToFp, FpToSi | FpToUi) if is_exact() => return resize(SExt, Trunc),
            (UiToFp, FpToSi | FpToUi) if is_exact() => return resize(ZExt, Trunc),
            (Trunc, IntToPtr) if through >= to => IntToPtr,
            (SExt, IntToPtr) if from >= to => IntToPtr,
            (PtrToInt, Trunc) => PtrToInt,
            (PtrToInt, ZExt) if through >= from => PtrToInt,
            (PtrToInt, IntToPtr)
                if through >= from && source.address_space() == result.address_space() =>
            {
                return Some(unless_same(BitCast));
            }
            (IntToPtr, PtrToInt) if from.min(to) <= through => return resize(ZExt, Trunc),
            _ => return None,
        };
        Some(Folded::Cast(opcode))
    }

    /// Whether a debugger could read the middle value off the result, by cutting or extending it.
    pub fn result_shows_middle(&self, layout: &DataLayout) -> bool {
        let Pair { source, middle, second, result, .. } = *self;
        let is_float = |ty: Type| matches!(ty.scalar(), Type::Float(_));
        let (Some(through), Some(to)) = (bits(layout, middle), bits(layout, result)) else {
            return true;
        };
        let from = bits(layout, source).filter(|_| !is_float(source)).unwrap_or(through);
        let keeps_bits =
            if middle == middle.scalar() { to >= from.min(through) } else { to == through };
        second == BitCast || (keeps_bits && !is_float(middle) && !is_float(result))
    }
}

/// Whether a bitcast changes nothing, or only what a typed pointer points to.
fn only_retypes(from: Type, to: Type) -> bool {
    from.opaque() == to.opaque()
}

/// The width of a scalar or of a vector's elements, unless its bits follow rules of their own.
fn bits(layout: &DataLayout, ty: Type) -> Option<u32> {
    match ty.scalar() {
        Type::Int(bits) => Some(bits),
        Type::Float(kind) if kind != FloatKind::PpcFp128 => Some(kind.bits()),
        Type::Pointer { space, .. } if !layout.non_integral_spaces.contains(&space) => {
            Some(layout.pointer_bits(space))
        }
        _ => None,
    }
}

/// A float holds every integer of so many bits.
fn precision(ty: Type) -> u32 {
    match ty.scalar() {
        Type::Float(FloatKind::BFloat) => 8,
        Type::Float(FloatKind::Half) => 11,
        Type::Float(FloatKind::Float) => 24,
        Type::Float(FloatKind::Double) => 53,
        Type::Float(FloatKind::X86Fp80) => 64,
        Type::Float(FloatKind::Fp128) => 113,
        _ => 0,
    }
}
