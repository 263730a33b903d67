//! The types that each operator takes, be it in an instruction or in a constant expression.

use irlens_ir::{Constant, ConstantKind, Keyword as K, Span, Type};
use irlens_syntax::releases::since;

use crate::checker::Checker;
use crate::types::{is_first_class, shown};

/// No type in it is unknown.
pub(crate) struct Operation<'a> {
    pub operator: K,
    pub operands: &'a [Input<'a>],
    /// The result of a cast or a `bitextract`, or the source element type of a `getelementptr`.
    pub ty: Type,
    pub predicate: Option<K>,
    pub indices: &'a [u64],
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub ty: Type,
    pub constant: Option<&'a Constant>,
    pub span: Span,
}

/// The length of a vector and whether it is scalable.
pub(crate) fn lanes(ty: Type) -> Option<(u64, bool)> {
    if let Type::Vector(vector) = ty { Some((vector.length, vector.scalable)) } else { None }
}

#[inline]
pub(crate) fn check(checker: &mut Checker<'_>, operation: &Operation<'_>) {
    let operator = operation.operator;
    match (operator, operation.operands) {
        (K::GetElementPtr, [base, indices @ ..]) => address(checker, operation, base, indices),
        (K::ICmp | K::FCmp, [left, right]) => comparison(checker, operation, left, right),
        (_, [source]) if operator.is_cast() => cast(checker, operation, source.ty),
        (K::FNeg, [only]) => arithmetic(checker, operator, only, only),
        (_, [left, right]) if operator.is_binary_operator() => {
            arithmetic(checker, operator, left, right)
        }
        (K::Select, [condition, then, otherwise]) => select(checker, condition, then, otherwise),
        (K::ExtractElement, [vector, index]) => lane(checker, vector, None, index),
        (K::InsertElement, [vector, value, index]) => lane(checker, vector, Some(value), index),
        (K::ShuffleVector, [left, right, mask]) => shuffle(checker, left, right, mask),
        (K::BitExtract, [whole, offset]) => {
            bit_field(checker, whole, (operation.ty, operation.span), offset)
        }
        (K::BitInsert, [whole, part, offset]) => {
            bit_field(checker, whole, (part.ty, part.span), offset)
        }
        (K::ExtractValue, [aggregate]) => member(checker, operation, aggregate, None),
        (K::InsertValue, [aggregate, value]) => member(checker, operation, aggregate, Some(value)),
        _ => {
            let count = operation.operands.len();
            checker
                .error(operation.span, format_args!("`{operator}` cannot take {count} operands"));
        }
    }
}

fn bit_field(
    checker: &mut Checker<'_>,
    whole: &Input<'_>,
    (part, span): (Type, Span),
    offset: &Input<'_>,
) {
    let found = shown(whole.ty);
    ensure!(checker, whole.ty.is_byte(), whole.span, "expected a byte type, not {found}");
    let (scalar, found) = (part.scalar(), shown(part));
    let has_bits = scalar.is_int() || scalar.is_float() || scalar.is_pointer() || scalar.is_byte();
    ensure!(checker, has_bits, span, "a field of bits cannot be {found}");
    same_type(checker, Type::Int(32), offset);
}

fn same_type(checker: &mut Checker<'_>, wanted: Type, input: &Input<'_>) -> bool {
    let (expected, found) = (shown(wanted), shown(input.ty));
    require!(checker, wanted.agrees_with(input.ty), input.span, "expected {expected}, not {found}")
}

fn arithmetic(checker: &mut Checker<'_>, operator: K, left: &Input<'_>, right: &Input<'_>) {
    let (scalar, ty) = (left.ty.scalar(), shown(left.ty));
    if matches!(operator, K::FNeg | K::FAdd | K::FSub | K::FMul | K::FDiv | K::FRem) {
        ensure!(checker, scalar.is_float(), left.span, "`{operator}` takes floats, not {ty}");
    } else {
        ensure!(checker, scalar.is_int(), left.span, "`{operator}` takes integers, not {ty}");
    }
    same_type(checker, left.ty, right);
}

fn comparison(
    checker: &mut Checker<'_>,
    operation: &Operation<'_>,
    left: &Input<'_>,
    right: &Input<'_>,
) {
    let Operation { operator, predicate: Some(predicate), span, .. } = *operation else { return };
    let (scalar, ty) = (left.ty.scalar(), shown(left.ty));
    let is_predicate = if operator == K::ICmp {
        let is_comparable = scalar.is_int() || scalar.is_pointer();
        ensure!(checker, is_comparable, left.span, "`icmp` takes integers or pointers, not {ty}");
        (K::Eq..=K::Sle).contains(&predicate)
    } else {
        ensure!(checker, scalar.is_float(), left.span, "`fcmp` takes floats, not {ty}");
        !matches!(predicate, K::Eq | K::Ne | K::Sgt | K::Sge | K::Slt | K::Sle)
    };
    ensure!(checker, is_predicate, span, "`{predicate}` is not a predicate of `{operator}`");
    same_type(checker, left.ty, right);
}

fn cast(checker: &mut Checker<'_>, operation: &Operation<'_>, source: Type) {
    let Operation { operator, ty: target, span, .. } = *operation;
    if let Some(rule) = broken_cast_rule(operator, source, target) {
        let (source, target) = (shown(source), shown(target));
        checker.error(span, format_args!("cannot `{operator}` {source} to {target}: it {rule}"));
    } else if let (K::PtrToAddr, Some(space)) = (operator, source.address_space()) {
        let bits = checker.module.data_layout().index_bits(space);
        let is_address = target.scalar() == Type::Int(bits);
        ensure!(checker, is_address, span, "an address is an `i{bits}` in this data layout");
    }
}

pub(crate) fn broken_cast_rule(operator: K, source: Type, target: Type) -> Option<&'static str> {
    use Type::{Float, Int, Pointer};
    let (from, to) = (source.scalar(), target.scalar());
    let (holds, rule) = match operator {
        K::BitCast => return broken_bitcast_rule(source, target),
        K::Trunc => (matches!((from, to), (Int(a), Int(b)) if a > b), "makes an integer narrower"),
        K::ZExt | K::SExt => {
            (matches!((from, to), (Int(a), Int(b)) if a < b), "makes an integer wider")
        }
        K::FpTrunc => (
            matches!((from, to), (Float(a), Float(b)) if a.bits() > b.bits()),
            "makes a float narrower",
        ),
        K::FpExt => (
            matches!((from, to), (Float(a), Float(b)) if a.bits() < b.bits()),
            "makes a float wider",
        ),
        K::FpToUi | K::FpToSi => (from.is_float() && to.is_int(), "turns a float into an integer"),
        K::UiToFp | K::SiToFp => (from.is_int() && to.is_float(), "turns an integer into a float"),
        K::IntToPtr => (from.is_int() && to.is_pointer(), "turns an integer into a pointer"),
        K::AddrSpaceCast => (
            matches!((from, to), (Pointer { space: a, .. }, Pointer { space: b, .. }) if a != b),
            "moves a pointer to another address space",
        ),
        _ => (from.is_pointer() && to.is_int(), "turns a pointer into an integer"),
    };
    match holds {
        true => (lanes(source) != lanes(target)).then_some("keeps the number of lanes"),
        false => Some(rule),
    }
}

fn broken_bitcast_rule(source: Type, target: Type) -> Option<&'static str> {
    let size = |ty: Type| {
        let (length, scalable) = lanes(ty).unwrap_or((1, false));
        let bits = match ty.scalar() {
            Type::Int(bits) | Type::Byte(bits) => bits,
            Type::Float(kind) => kind.bits(),
            Type::X86Mmx => 64,
            Type::X86Amx => 8192,
            _ => 0,
        };
        (length * u64::from(bits), scalable)
    };
    let count = |ty: Type| lanes(ty).unwrap_or((1, false));
    let is_castable = |ty: Type| is_first_class(ty) && !ty.is_aggregate();
    let (holds, rule) = match (source.address_space(), target.address_space()) {
        _ if !is_castable(source) || !is_castable(target) => (false, "takes scalars and vectors"),
        (None, None) => (size(source) == size(target), "keeps the number of bits"),
        (Some(from), Some(to)) if from != to => (false, "keeps the address space"),
        (Some(_), Some(_)) => (count(source) == count(target), "keeps the number of lanes"),
        _ if source.scalar().is_byte() || target.scalar().is_byte() => return None,
        _ => (false, "does not convert between pointers and other types"),
    };
    (!holds).then_some(rule)
}

fn select(checker: &mut Checker<'_>, condition: &Input<'_>, then: &Input<'_>, other: &Input<'_>) {
    same_type(checker, then.ty, other);
    ensure!(checker, then.ty != Type::Token, then.span, "a token cannot be selected");
    if condition.ty != Type::BOOL {
        let wanted = lanes(condition.ty).map_or(Type::BOOL, |_| then.ty.with_scalar(Type::BOOL));
        same_type(checker, wanted, condition);
    }
}

fn is_vector(checker: &mut Checker<'_>, input: &Input<'_>) -> bool {
    let ty = shown(input.ty);
    require!(checker, lanes(input.ty).is_some(), input.span, "expected a vector, not {ty}")
}

fn lane(checker: &mut Checker<'_>, vector: &Input<'_>, value: Option<&Input<'_>>, at: &Input<'_>) {
    if let (true, Some(value)) = (is_vector(checker, vector), value) {
        same_type(checker, vector.ty.scalar(), value);
    }
    let ty = shown(at.ty);
    ensure!(checker, at.ty.is_int(), at.span, "the index of a lane is an integer, not {ty}");
}

fn shuffle(checker: &mut Checker<'_>, left: &Input<'_>, right: &Input<'_>, mask: &Input<'_>) {
    if !is_vector(checker, left) || !same_type(checker, left.ty, right) {
        return;
    }
    let (length, scalable) = lanes(left.ty).unwrap_or_default();
    let is_mask = mask.ty.scalar() == Type::Int(32)
        && lanes(mask.ty).is_some_and(|lanes| lanes.1 == scalable);
    let span = mask.span;
    let Some(constant) = mask.constant.filter(|_| is_mask) else {
        let scale = if scalable { "scalable " } else { "" };
        checker.error(span, format_args!("the mask must be a constant {scale}vector of `i32`"));
        return;
    };
    let mut picked = constant.operands().iter().filter_map(Constant::as_unsigned);
    let count = 2 * u128::from(length);
    if let Some(lane) = picked.find(|&lane| lane >= count) {
        checker.error(span, format_args!("the mask picks lane {lane}, but there are only {count}"));
    }
}

fn member(
    checker: &mut Checker<'_>,
    operation: &Operation<'_>,
    aggregate: &Input<'_>,
    value: Option<&Input<'_>>,
) {
    let mut ty = aggregate.ty;
    for &index in operation.indices {
        let inner = match ty {
            Type::Array(array) if index >= array.length => None,
            _ if checker.is_unknown(ty) => return,
            _ => checker.module.member_type(ty, index).filter(|_| ty.is_aggregate()),
        };
        let Some(inner) = inner else {
            checker.error(operation.span, format_args!("{} has no member {index}", shown(ty)));
            return;
        };
        ty = inner;
    }
    value.map(|value| same_type(checker, ty, value));
}

fn address(
    checker: &mut Checker<'_>,
    operation: &Operation<'_>,
    base: &Input<'_>,
    indices: &[Input<'_>],
) {
    let found = shown(base.ty);
    ensure!(checker, base.ty.scalar().is_pointer(), base.span, "expected a pointer, not {found}");
    let (mut shape, mut ty) = (lanes(base.ty), operation.ty);
    for (position, index) in indices.iter().enumerate() {
        let (span, found) = (index.span, shown(index.ty));
        if !require!(checker, index.ty.scalar().is_int(), span, "an index cannot be {found}") {
            return;
        }
        if let Some(own) = lanes(index.ty) {
            let agrees = *shape.get_or_insert(own) == own;
            ensure!(checker, agrees, span, "the vectors of a `getelementptr` differ in length");
        }
        if position > 0 {
            let Some(inner) = step(checker, ty, index) else { return };
            ty = inner;
        }
    }
    let (span, element) = (operation.span, shown(operation.ty));
    let contents = checker.contents(operation.ty);
    if !indices.is_empty() && contents.is_unsized {
        checker.error(span, format_args!("cannot index over {element}, which has no size"));
    } else if contents.is_scalable && checker.module.struct_body(operation.ty).is_some() {
        checker.error_in(since(17), span, "cannot index into a struct of scalable vectors");
    }
}

/// The type that `index` picks inside `ty`.
fn step(checker: &mut Checker<'_>, ty: Type, index: &Input<'_>) -> Option<Type> {
    let (span, outer) = (index.span, shown(ty));
    if matches!(ty, Type::Array(_) | Type::Vector(_)) {
        let is_packed =
            lanes(ty).is_some() && ty.scalar().literal_bits().is_some_and(|bits| bits % 8 != 0);
        ensure!(checker, since(23), !is_packed, span, "the lanes of {outer} have no addresses");
        return checker.module.member_type(ty, 0);
    }
    let Some(body) = checker.module.struct_body(ty) else {
        ensure!(checker, checker.is_unknown(ty), span, "cannot index into {outer}");
        return None;
    };
    let is_fixed = index.ty.scalar() == Type::Int(32) && lanes(index.ty).is_none_or(|all| !all.1);
    let field = match index.constant.filter(|_| is_fixed).map(|constant| &constant.kind) {
        Some(ConstantKind::Int(field)) => Some(*field),
        Some(ConstantKind::Zero) => Some(0),
        Some(ConstantKind::Aggregate(_, all)) if all.iter().all(|lane| *lane == all[0]) => {
            Some(all.first()?.as_unsigned()?)
        }
        Some(ConstantKind::Expression(splat)) if splat.operator == K::Splat => {
            Some(splat.operands.first()?.as_unsigned()?)
        }
        Some(ConstantKind::Expression(_) | ConstantKind::Invalid) => return None,
        _ => None,
    };
    let Some(field) = field else {
        checker.error(span, "the index of a struct field must be one `i32` constant");
        return None;
    };
    let inner = body.fields.get(field as usize).copied();
    ensure!(checker, inner.is_some(), span, "{outer} has no field {field}");
    inner
}
