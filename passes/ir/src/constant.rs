//! Constants. `Display` gives the value without its type.

use std::fmt::{self, Display};
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use crate::float_literal::write_float;
use crate::print::commas;
use crate::{Flags, FloatKind, Keyword, Metadata, Name, Type, escape};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// Stands in for a value that has an error.
    Invalid,
    /// An integer or byte of at most 128 bits, zero-extended. `zeroinitializer` of one is this too.
    Int(u128),
    /// An integer of more than 128 bits, zero-extended.
    WideInt(Arc<BigUint>),
    /// The bits of a float in its own format.
    Float(u128),
    Null,
    /// The token `none`.
    None,
    Undef,
    Poison,
    Zero,
    Global(Name),
    /// `c"…"`
    Bytes(Arc<[u8]>),
    Aggregate(AggregateKind, Arc<[Constant]>),
    Expression(Arc<ConstantExpression>),
    InlineAsm(Arc<InlineAsm>),
    /// A `metadata` argument of a call.
    Metadata(Metadata),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AggregateKind {
    Array,
    Vector,
    Struct,
    PackedStruct,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpression {
    /// An opcode, or `blockaddress`, `dso_local_equivalent`, `no_cfi`, `ptrauth` or `splat`.
    pub operator: Keyword,
    pub flags: Flags,
    pub predicate: Option<Keyword>,
    /// The source element type of a `getelementptr`, or the target type of a cast.
    pub ty: Option<Type>,
    pub operands: Vec<Constant>,
    pub indices: Vec<u64>,
    /// The block of a `blockaddress`, whose function is the operand.
    pub block: Option<Name>,
    pub text: Box<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub has_side_effects: bool,
    pub constraints: Box<str>,
    pub text: Box<str>,
}

impl Constant {
    pub fn new(ty: Type, kind: ConstantKind) -> Constant {
        Constant { ty, kind }
    }

    /// `value`, wrapped or sign-extended to `bits` bits.
    pub fn int(bits: u32, value: i128) -> Constant {
        if bits > 128 {
            return Constant::big_int(bits, &BigInt::from(value));
        }
        let mask = u128::MAX.checked_shr(128 - bits).unwrap_or(0);
        Constant::new(Type::Int(bits), ConstantKind::Int(value as u128 & mask))
    }

    pub fn big_int(bits: u32, value: &BigInt) -> Constant {
        let wrapped = (value & ((BigInt::from(1) << bits) - 1u8)).into_parts().1;
        let kind = match u128::try_from(&wrapped) {
            Ok(small) if bits <= 128 => ConstantKind::Int(small),
            _ => ConstantKind::WideInt(Arc::new(wrapped)),
        };
        Constant::new(Type::Int(bits), kind)
    }

    pub fn as_unsigned(&self) -> Option<u128> {
        if let ConstantKind::Int(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_signed(&self) -> Option<i128> {
        let unused = 128u32.checked_sub(self.ty.literal_bits()?.max(1))?;
        Some((self.as_unsigned()? << unused) as i128 >> unused)
    }

    pub fn is_undef_or_poison(&self) -> bool {
        matches!(self.kind, ConstantKind::Undef | ConstantKind::Poison)
    }

    /// The constants directly inside this one.
    pub fn operands(&self) -> &[Constant] {
        match &self.kind {
            ConstantKind::Aggregate(_, elements) => elements,
            ConstantKind::Expression(expression) => &expression.operands,
            _ => &[],
        }
    }

    /// Displays the constant with its type.
    pub fn typed(&self) -> impl Display {
        fmt::from_fn(move |out| write!(out, "{} {self}", self.ty))
    }
}

impl Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ConstantKind::Invalid => out.write_str("<invalid>"),
            ConstantKind::Int(value) if self.ty == Type::BOOL => (*value != 0).fmt(out),
            ConstantKind::Int(_) => self.as_signed().unwrap_or_default().fmt(out),
            ConstantKind::WideInt(value) => match self.ty.literal_bits() {
                Some(bits) if value.bit(u64::from(bits) - 1) => {
                    (BigInt::from((**value).clone()) - (BigInt::from(1) << bits)).fmt(out)
                }
                _ => value.fmt(out),
            },
            ConstantKind::Float(bits) => match self.ty {
                Type::Float(kind) => write_float(out, kind, *bits),
                _ => write_float(out, FloatKind::Double, *bits),
            },
            ConstantKind::Null => out.write_str("null"),
            ConstantKind::None => out.write_str("none"),
            ConstantKind::Undef => out.write_str("undef"),
            ConstantKind::Poison => out.write_str("poison"),
            ConstantKind::Zero => out.write_str("zeroinitializer"),
            ConstantKind::Global(name) => write!(out, "@{name}"),
            ConstantKind::Bytes(bytes) => write!(out, "c\"{}\"", escape(bytes)),
            ConstantKind::Aggregate(kind, elements) => {
                let (open, close) = match kind {
                    AggregateKind::Array => ("[", "]"),
                    AggregateKind::Vector => ("<", ">"),
                    AggregateKind::Struct => ("{ ", " }"),
                    AggregateKind::PackedStruct => ("<{ ", " }>"),
                };
                write!(out, "{open}{}{close}", commas(elements.iter().map(Constant::typed)))
            }
            ConstantKind::Expression(expression) => out.write_str(&expression.text),
            ConstantKind::InlineAsm(asm) => out.write_str(&asm.text),
            ConstantKind::Metadata(metadata) => metadata.fmt(out),
        }
    }
}
