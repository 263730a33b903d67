//! Constants: aggregates against their types, constant expressions, and uses of globals.

use irlens_ir::{
    AggregateKind, Attributes, Constant, ConstantExpression, ConstantKind, Global, GlobalKind,
    Keyword as K, Name, Span, Symbol, Type, excerpt,
};
use irlens_syntax::releases::since;
use smallvec::SmallVec;

use crate::checker::{Checker, may_be_integer};
use crate::operations::{self, Input, Operation, lanes};
use crate::types::shown;

/// What a constant is used as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Value,
    /// A callee, an operand of a bundle, or part of metadata: here an intrinsic may be named.
    Reference,
}

/// Whether a constant can break any rule that lowering has not already checked.
#[inline]
pub(crate) fn is_composite(constant: &Constant) -> bool {
    use ConstantKind::*;
    matches!(
        constant.kind,
        Global(_) | Bytes(_) | Aggregate(..) | Expression(_) | InlineAsm(_) | Metadata(_)
    )
}

/// Checks a constant that is written at `span`.
pub(crate) fn check(checker: &mut Checker<'_>, constant: &Constant, span: Span, role: Role) {
    Walk { checker, whole: span, role, reported: 0 }.constant(constant);
}

struct Walk<'w, 'a> {
    checker: &'w mut Checker<'a>,
    whole: Span,
    role: Role,
    reported: usize,
}

impl Walk<'_, '_> {
    fn constant(&mut self, constant: &Constant) {
        /// Placing an error searches the text, so a large initialiser gets only so many.
        const MOST_ERRORS: usize = 16;
        if !is_composite(constant) || self.reported >= MOST_ERRORS {
            return;
        }
        let (first, span, checker) = (self.checker.found.len(), self.whole, &mut *self.checker);
        match &constant.kind {
            ConstantKind::Global(name) => {
                if let Some(global) = checker.module.global(name) {
                    global_use(checker, global, constant.ty, span);
                    let is_intrinsic = self.role == Role::Value && is_intrinsic(global);
                    ensure!(checker, !is_intrinsic, span, "an intrinsic can only be called");
                }
            }
            // U+FFFD may stand for any bytes of a file that is not UTF-8.
            ConstantKind::Bytes(bytes)
                if bytes.windows(3).any(|it| it == "\u{fffd}".as_bytes()) => {}
            ConstantKind::Bytes(bytes) => {
                let is_raw = matches!(constant.ty, Type::Array(it) if it.element == Type::Byte(8));
                let element = if is_raw { Type::Byte(8) } else { Type::Int(8) };
                let ty = Type::array(bytes.len() as u64, element);
                has_type(checker, "this string", ty, constant.ty, span);
            }
            ConstantKind::Aggregate(kind, elements) => {
                aggregate(checker, *kind, elements, constant.ty, span)
            }
            ConstantKind::Expression(inner) => expression(checker, inner, constant.ty, span),
            _ => ensure!(checker, false, span, "inline assembly can only be called"),
        }
        if self.checker.found.len() > first {
            self.place(first, constant);
        }
        constant.operands().iter().for_each(|operand| self.constant(operand));
    }

    /// Narrows new findings to where `constant` is written, as constants have no spans inside.
    #[cold]
    fn place(&mut self, first: usize, constant: &Constant) {
        self.reported += 1;
        let (written, whole) = (constant.to_string(), &self.checker.text[self.whole]);
        let is_whole_name = |(start, _): &(usize, &str)| {
            let next = whole.as_bytes().get(start + written.len());
            next.is_none_or(|&byte| !irlens_syntax::is_name_byte(byte))
        };
        let mut places = whole.match_indices(&written).filter(is_whole_name);
        if let (Some((start, _)), None) = (places.next(), places.next()) {
            let span = Span::from(start..start + written.len()).shifted(self.whole.start);
            self.checker.found[first..].iter_mut().for_each(|found| found.span = span);
        }
    }
}

pub(crate) fn is_intrinsic(global: &Global) -> bool {
    global.kind == GlobalKind::Function && is_intrinsic_name(&global.name)
}

pub(crate) fn is_intrinsic_name(name: &Name) -> bool {
    name.text().is_some_and(|name| name.starts_with("llvm."))
}

/// The address space that `addrspace(…)` among `attributes` names.
pub(crate) fn written_space(checker: &Checker<'_>, attributes: &Attributes) -> Option<u32> {
    let written = attributes.modifier(K::Addrspace)?;
    match written.text() {
        Some(symbol) => checker.module.data_layout().named_space(symbol),
        None => Some(written.integer()? as u32),
    }
}

fn address_space(checker: &Checker<'_>, global: &Global) -> Option<u32> {
    match global.kind {
        _ if global.ty == Type::Unknown => None,
        GlobalKind::Alias | GlobalKind::IFunc => global.value.as_ref()?.0.ty.address_space(),
        GlobalKind::Function => {
            Some(written_space(checker, &global.attributes).unwrap_or(checker.program_space()))
        }
        _ => Some(written_space(checker, &global.attributes).unwrap_or(0)),
    }
}

/// Checks that `global` is named with a pointer `ty` of its own address space.
pub(crate) fn global_use(checker: &mut Checker<'_>, global: &Global, ty: Type, span: Span) {
    let (Some(used), Some(own)) = (ty.address_space(), address_space(checker, global)) else {
        return;
    };
    if used != own {
        let (name, first) = (excerpt(&global.name.to_string()), checker.found.len());
        checker.error(span, format_args!("`@{name}` is in address space {own}, not {used}"));
        checker.relate_to(first, Symbol::Global(global.name.clone()));
    }
}

fn has_type(checker: &mut Checker<'_>, what: &str, own: Type, wanted: Type, span: Span) -> bool {
    let (found, expected) = (shown(own), shown(wanted));
    require!(checker, own.agrees_with(wanted), span, "{what} has type {found}, not {expected}")
}

fn aggregate(
    checker: &mut Checker<'_>,
    kind: AggregateKind,
    elements: &[Constant],
    ty: Type,
    span: Span,
) {
    let body = checker.module.struct_body(ty);
    let packed = kind == AggregateKind::PackedStruct;
    let (length, element) = match (kind, ty, body) {
        (AggregateKind::Array, Type::Array(array), _) => (array.length, array.element),
        (AggregateKind::Vector, Type::Vector(all), _) if !all.scalable => (all.length, all.element),
        (AggregateKind::Struct | AggregateKind::PackedStruct, _, Some(body))
            if body.packed == packed =>
        {
            (body.fields.len() as u64, Type::Unknown)
        }
        _ => {
            let (is_unknown, ty) = (checker.is_unknown(ty), shown(ty));
            return ensure!(checker, is_unknown, span, "a constant of type {ty} is not written so");
        }
    };
    let (count, ty) = (elements.len(), shown(ty));
    if !require!(checker, count as u64 == length, span, "{ty} has {length} elements, not {count}") {
        return;
    }
    for (index, constant) in elements.iter().enumerate() {
        let wanted = body.map_or(element, |body| body.fields[index]);
        if !constant.ty.agrees_with(wanted) {
            has_type(checker, &format!("element {index}"), constant.ty, wanted, span);
            return;
        }
    }
}

fn expression(checker: &mut Checker<'_>, expression: &ConstantExpression, ty: Type, span: Span) {
    let ConstantExpression { operator, predicate, ref operands, ref indices, .. } = *expression;
    let removed = match operator {
        K::ExtractValue | K::InsertValue | K::UDiv | K::SDiv | K::URem | K::SRem => Some(15),
        K::FAdd | K::FSub | K::FMul | K::FDiv | K::FRem => Some(15),
        K::FNeg => Some(16),
        K::Select => Some(17),
        K::And | K::Or | K::LShr | K::AShr | K::ZExt | K::SExt | K::FpTrunc | K::FpExt => Some(18),
        K::FpToUi | K::FpToSi | K::UiToFp | K::SiToFp => Some(18),
        K::ICmp | K::FCmp | K::Shl => Some(19),
        K::Mul => Some(21),
        _ => None,
    };
    if let Some(release) = removed {
        ensure!(checker, since(release), false, span, "`{operator}` is no constant expression");
    }
    let written = expression.ty.unwrap_or(Type::Void);
    if written == Type::Unknown || operands.iter().any(|operand| operand.ty == Type::Unknown) {
        return;
    }
    let first = checker.found.len();
    let operand = |index: usize| operands.get(index).map_or(Type::Unknown, |operand| operand.ty);
    match operator {
        K::Blockaddress | K::DsoLocalEquivalent | K::NoCfi => {
            return operands
                .iter()
                .for_each(|operand| function_use(checker, operator, operand, span));
        }
        K::Ptrauth => signed_pointer(checker, operands, span),
        K::Splat => {
            let is_vector = ty == Type::Unknown || (lanes(ty).is_some() && operands.len() == 1);
            ensure!(checker, is_vector, span, "`splat` makes a vector of one constant");
        }
        _ => {
            let input = |constant| Input { constant: Some(constant), ty: constant.ty, span };
            let operands: SmallVec<[Input<'_>; 4]> = operands.iter().map(input).collect();
            let operands = &operands;
            let operation = Operation { operator, operands, ty: written, predicate, indices, span };
            operations::check(checker, &operation);
        }
    }
    if checker.found.len() > first {
        return;
    }
    let result = match operator {
        _ if operator.is_cast() => written,
        K::GetElementPtr => {
            let shape = operands.iter().find(|operand| lanes(operand.ty).is_some());
            shape.map_or(operand(0), |shape| shape.ty.with_scalar(operand(0).scalar()))
        }
        K::ICmp | K::FCmp => operand(0).with_scalar(Type::BOOL),
        K::Select => operand(1),
        K::ExtractElement => operand(0).scalar(),
        K::ShuffleVector => operand(2).with_scalar(operand(0).scalar()),
        K::Splat => ty.with_scalar(operand(0)),
        K::ExtractValue => Type::Unknown,
        _ => operand(0),
    };
    has_type(checker, "this expression", result, ty, span);
}

fn function_use(checker: &mut Checker<'_>, operator: K, operand: &Constant, span: Span) {
    let ConstantKind::Global(name) = &operand.kind else { return };
    let Some(global) = checker.module.global(name).filter(|global| global.ty != Type::Unknown)
    else {
        return;
    };
    match operator {
        K::Blockaddress => {
            ensure!(checker, global.body.is_some(), span, "only a function definition has blocks")
        }
        K::DsoLocalEquivalent => {
            let is_function = matches!(global.ty, Type::Function(_));
            ensure!(checker, is_function, span, "`dso_local_equivalent` takes a function")
        }
        _ => {}
    }
}

fn signed_pointer(checker: &mut Checker<'_>, operands: &[Constant], span: Span) {
    let is_literal = |operand: &Constant| may_be_integer(operand) && !names_global(operand);
    let fits = |(index, operand): (usize, &Constant)| match index {
        1 => operand.ty == Type::Int(32) && is_literal(operand),
        2 => operand.ty == Type::Int(64) && is_literal(operand),
        _ => operand.ty.is_pointer(),
    };
    ensure!(
        checker,
        (2..=5).contains(&operands.len()) && operands.iter().enumerate().all(fits),
        span,
        "`ptrauth` takes a pointer and an `i32` key, then perhaps an `i64` and a pointer"
    );
}

fn names_global(constant: &Constant) -> bool {
    matches!(constant.kind, ConstantKind::Global(_)) || constant.operands().iter().any(names_global)
}

/// What a constant is once casts and offsets of zero are taken away.
pub(crate) fn stripped(mut constant: &Constant) -> &Constant {
    while let ConstantKind::Expression(inner) = &constant.kind {
        let is_transparent = match inner.operator {
            K::BitCast | K::AddrSpaceCast => true,
            K::GetElementPtr => inner.operands.iter().skip(1).all(is_zero),
            _ => false,
        };
        match inner.operands.first() {
            Some(operand) if is_transparent => constant = operand,
            _ => break,
        }
    }
    constant
}

/// Whether every bit is known to be zero.
pub(crate) fn is_zero(constant: &Constant) -> bool {
    match &constant.kind {
        ConstantKind::Int(bits) | ConstantKind::Float(bits) => *bits == 0,
        ConstantKind::WideInt(value) => value.bits() == 0,
        ConstantKind::Null | ConstantKind::Zero | ConstantKind::None => true,
        ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        ConstantKind::Aggregate(_, elements) => elements.iter().all(is_zero),
        _ => false,
    }
}

/// Whether the value of a constant is not plain to see, as it has an error or may be folded.
pub(crate) fn is_unsettled(constant: &Constant) -> bool {
    matches!(constant.kind, ConstantKind::Invalid | ConstantKind::Expression(_))
        || constant.operands().iter().any(is_unsettled)
}
