//! `musttail` calls.

use irlens_ir::{
    AttributeSlot, AttributeValue, Attributes, InstructionId, Keyword as K, Opcode, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::call_site::Site;
use crate::checker::Checker;
use crate::signature::Owner;

pub(crate) fn check(checker: &mut Checker<'_>, site: &Site<'_>, owner: Owner) {
    let (header, span) = (&site.function.header, site.instruction.span);
    let Type::Function(caller) = header.ty else { return };
    let (is_tail, forwards) =
        (site.instruction.flags.has(K::Musttail), site.call.forwards_variadics);
    if forwards != (is_tail && caller.variadic) {
        let rule = "`...` ends the arguments of a `musttail` call in a variadic function";
        checker.error(span, format_args!("{rule}, and of no other call"));
        return;
    }
    followed_by_return(checker, site);
    ensure!(checker, owner != Owner::AsmCall, span, "inline assembly cannot be `musttail`");
    let (own, used) = (header.attributes.convention(), site.call.attributes.convention());
    // A convention has a number as well as a name.
    let is_numbered = (own.0 == K::Cc) != (used.0 == K::Cc);
    let callee = site.function_type();
    let mut same = |holds: bool, what: &str| {
        ensure!(checker, holds, span, "`musttail` needs the same {what} in caller and callee")
    };
    same(own == used || is_numbered, "calling convention");
    same(caller.variadic == callee.variadic, "use of `...`");
    same(caller.result.agrees_with(callee.result), "result type");
    if matches!(used, (K::Tailcc | K::Swifttailcc, _) | (K::Cc, Some(18 | 20))) {
        return guaranteed(checker, site);
    }
    let mut pairs = caller.parameters.iter().zip(&callee.parameters);
    let agree = caller.parameters.len() == callee.parameters.len()
        && pairs.all(|(own, used)| own.agrees_with(*used));
    same(agree || site.intrinsic.is_some(), "parameter types");
    let count = caller.parameters.len() as u32;
    let agree = passing(&header.attributes, count) == passing(&site.call.attributes, count);
    same(agree, "attributes for passing parameters");
}

/// The attributes that change how the first `count` parameters are passed.
fn passing(attributes: &Attributes, count: u32) -> FxHashSet<(u32, K, Option<Type>)> {
    let abi = attributes.0.iter().filter_map(|attribute| {
        let AttributeSlot::Parameter(index) = attribute.slot else { return None };
        let keyword = attribute.keyword();
        let ty =
            if let AttributeValue::Type(ty) = attribute.value { Some(ty.opaque()) } else { None };
        let matters = matches!(keyword, K::Sret | K::Byval | K::Byref | K::Inalloca | K::Inreg)
            || matches!(keyword, K::Swiftself | K::Swiftasync | K::Swifterror | K::Preallocated);
        (matters && index < count).then_some((index, keyword, ty))
    });
    abi.collect()
}

/// The conventions that always make tail calls let the prototypes differ, within limits.
fn guaranteed(checker: &mut Checker<'_>, site: &Site<'_>) {
    let span = site.instruction.span;
    let all = site.function.header.attributes.0.iter().chain(&site.call.attributes.0);
    let of_parameters = all.filter(|it| matches!(it.slot, AttributeSlot::Parameter(_)));
    let forbidden = [K::Inalloca, K::Inreg, K::Swifterror, K::Preallocated, K::Byref];
    if let Some(keyword) = of_parameters.map(|it| it.keyword()).find(|it| forbidden.contains(it)) {
        checker.error(span, format_args!("`musttail` in this convention rules out `{keyword}`"));
    }
    ensure!(checker, !site.is_variadic(), span, "`musttail` in this convention rules out `...`");
}

fn followed_by_return(checker: &mut Checker<'_>, site: &Site<'_>) {
    let function = site.function;
    let after = std::iter::successors(function.next_entry(site.id), |&id| function.next_entry(id));
    let mut after = after.filter(|&id| !function[id].is_record()).peekable();
    let mut result = Value::from(site.id);
    let is_cast = |&id: &InstructionId| {
        function[id].opcode == Opcode::BitCast && function[id].operand(0) == result
    };
    if let Some(cast) = after.next_if(is_cast) {
        result = cast.into();
    }
    let Some(next) = after.next().map(|id| &function[id]) else { return };
    let is_result = |value: Value| {
        value == result
            || function.as_constant(value).is_some_and(|constant| {
                constant.is_undef_or_poison() || constant.kind == irlens_ir::ConstantKind::Invalid
            })
    };
    let returns = next.opcode == Opcode::Ret && next.values().all(is_result);
    let (fits, span) = (returns || next.opcode == Opcode::Unknown, site.instruction.span);
    ensure!(checker, fits, span, "a `musttail` call must be followed by a `ret` of its result");
}
