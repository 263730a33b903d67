//! Lowering constants.

use std::sync::Arc;

use irlens_syntax::{Element, SyntaxKind as S};
use num_bigint::BigInt;

use super::Lowerer;
use crate::{
    AggregateKind, Constant, ConstantExpression, ConstantKind, Flags, FloatLiteral, InlineAsm,
    Keyword as K, KeywordClass, Symbol, Type, excerpt, unescape,
};

/// Reading a decimal number takes quadratic time.
const LONGEST_INTEGER: usize = 100_000;

/// The type node of an operand, if it has one, and its value.
#[inline]
pub(super) fn parts(operand: Element<'_>) -> (Option<Element<'_>>, Option<Element<'_>>) {
    let mut children = operand.children();
    match children.next() {
        Some(first) if first.kind().is_type() => {
            (Some(first), children.find(|child| child.kind() != S::Attribute))
        }
        first => (None, first),
    }
}

impl Lowerer<'_> {
    /// An operand that must be constant. It has type `implied` unless it states one.
    pub(super) fn constant_operand(&mut self, operand: Element<'_>, implied: Type) -> Constant {
        let (ty, value) = parts(operand);
        let ty = ty.map_or(implied, |ty| self.ty(ty));
        value.map_or(Constant::new(ty, ConstantKind::Invalid), |value| self.constant(value, ty))
    }

    pub(super) fn constant(&mut self, value: Element<'_>, ty: Type) -> Constant {
        let kind = self.constant_kind(value, ty).unwrap_or_else(|| {
            if value.kind() == S::Integer && self.text_of(value).len() > LONGEST_INTEGER {
                let message = format!(
                    "this integer has more than {LONGEST_INTEGER} digits, which is the limit"
                );
                self.invalid(value.span(), message);
            } else if ty != Type::Unknown {
                let text = excerpt(self.text_of(value));
                self.invalid(value.span(), format!("`{text}` is not a constant of type `{ty}`"));
            }
            ConstantKind::Invalid
        });
        Constant::new(ty, kind)
    }

    fn constant_kind(&mut self, value: Element<'_>, ty: Type) -> Option<ConstantKind> {
        let text = self.text_of(value);
        let has_values =
            !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Function(_));
        match (value.kind(), value.keyword()) {
            (S::Integer, _) => integer(text, ty.literal_bits()?),
            (S::Float, _) => {
                let Type::Float(kind) = ty else { return None };
                Some(ConstantKind::Float(FloatLiteral::read(text, kind)?.bits))
            }
            (S::GlobalName, _) => {
                let name = self.name(value);
                self.refer(Symbol::Global(name.clone()), value.span());
                (ty.is_pointer() || ty == Type::Unknown).then_some(ConstantKind::Global(name))
            }
            (S::Word, K::True | K::False) => {
                (ty == Type::BOOL).then_some(ConstantKind::Int((value.keyword() == K::True).into()))
            }
            (S::Word, K::Null) => ty.is_pointer().then_some(ConstantKind::Null),
            (S::Word, K::None) => (ty == Type::Token).then_some(ConstantKind::None),
            (S::Word, K::Undef) => has_values.then_some(ConstantKind::Undef),
            (S::Word, K::Poison) => has_values.then_some(ConstantKind::Poison),
            (S::Word, K::Zeroinitializer) => match ty {
                Type::Int(bits) | Type::Byte(bits) => integer("0", bits),
                Type::Float(_) => Some(ConstantKind::Float(0)),
                Type::Pointer { .. } => Some(ConstantKind::Null),
                _ => has_values.then_some(ConstantKind::Zero),
            },
            (S::StringConstant, _) => {
                let bytes = value.child(S::String).map(|string| unescape(self.unquoted(string)));
                Some(bytes.map_or(ConstantKind::Invalid, |bytes| ConstantKind::Bytes(bytes.into())))
            }
            (S::ArrayConstant, _) => Some(self.aggregate(value, AggregateKind::Array)),
            (S::VectorConstant, _) => Some(self.aggregate(value, AggregateKind::Vector)),
            (S::StructConstant, _) => Some(self.aggregate(value, AggregateKind::Struct)),
            (S::PackedStructConstant, _) => {
                Some(self.aggregate(value, AggregateKind::PackedStruct))
            }
            (S::ConstantExpression, _) => Some(self.expression(value, ty)),
            (S::InlineAsm, _) => Some(ConstantKind::InlineAsm(Arc::new(InlineAsm {
                has_side_effects: value.children().any(|child| child.keyword() == K::Sideeffect),
                constraints: self.unquoted(value.children().last()?).into(),
                text: text.into(),
            }))),
            _ => None,
        }
    }

    fn aggregate(&mut self, node: Element<'_>, kind: AggregateKind) -> ConstantKind {
        let elements = node.children().map(|child| self.constant_operand(child, Type::Unknown));
        ConstantKind::Aggregate(kind, elements.collect())
    }

    fn expression(&mut self, node: Element<'_>, ty: Type) -> ConstantKind {
        let mut expression = ConstantExpression {
            operator: node.keyword(),
            flags: Flags::NONE,
            predicate: None,
            ty: None,
            operands: Vec::new(),
            indices: Vec::new(),
            block: None,
            text: self.text_of(node).into(),
        };
        for child in node.children().skip(1) {
            match child.kind() {
                S::Operand => expression.operands.push(self.constant_operand(child, Type::Unknown)),
                S::GlobalName => expression.operands.push(self.constant(child, ty)),
                S::LocalName => expression.block = Some(self.name(child)),
                S::Integer => expression.indices.push(self.unsigned(child)),
                S::Word if is_predicate(child.keyword()) => {
                    expression.predicate = Some(child.keyword())
                }
                S::Word => expression.flags = expression.flags.with(child.keyword()),
                kind if kind.is_type() => expression.ty = Some(self.ty(child)),
                _ => {}
            }
        }
        ConstantKind::Expression(Arc::new(expression))
    }
}

pub(super) fn is_predicate(keyword: K) -> bool {
    keyword.class() == KeywordClass::Predicate || matches!(keyword, K::True | K::False)
}

/// As in LLVM, a literal that does not fit is wrapped.
#[inline]
fn integer(text: &str, bits: u32) -> Option<ConstantKind> {
    if let Ok(small) = text.parse::<i64>() {
        return Some(Constant::int(bits, small.into()).kind);
    }
    let value = match text.as_bytes() {
        _ if text.len() > LONGEST_INTEGER => return None,
        [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16)?,
        // The highest set bit is the sign, unless that takes all four bits of every digit.
        [b's', b'0', b'x', digits @ ..] => {
            let magnitude = BigInt::parse_bytes(digits, 16)?;
            let sign = if magnitude.bits() == 0 {
                BigInt::ZERO
            } else {
                BigInt::from(1) << magnitude.bits()
            };
            magnitude - sign
        }
        digits => BigInt::parse_bytes(digits, 10)?,
    };
    Some(Constant::big_int(bits, &value).kind)
}
