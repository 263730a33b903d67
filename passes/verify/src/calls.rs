//! Calls: arguments against the signature and the callee, and attributes of the call site.

use irlens_ir::{
    AttributeSlot, Call, ConstantKind, Function, FunctionType, Global, GlobalKind, InstructionId,
    Keyword as K, Opcode, Type, Value,
};
use irlens_syntax::releases::{before, since};
use smallvec::SmallVec;

use crate::attributes::{self};
use crate::call_site::{Site, matches_declaration};
use crate::checker::Checker;
use crate::constants::{self, Role};
use crate::signature::Owner;
use crate::types::{is_first_class, shown};
use crate::{bundles, fields, inline_asm, intrinsic_calls, memory, tail_calls};

pub(crate) fn check(
    checker: &mut Checker<'_>,
    function: &Function,
    id: InstructionId,
    call: &Call,
) {
    let (instruction, name) = (&function[id], function.callee(id));
    let (target, span) = (instruction.operand(0), instruction.operands[0].span);
    let type_of = |argument: &irlens_ir::Operand| function.type_of(argument.value);
    let types: SmallVec<[Type; 8]> = instruction.arguments().iter().map(type_of).collect();
    let global = name.and_then(|name| checker.module.global(name));
    let site = Site {
        function,
        id,
        instruction,
        call,
        callee: global.filter(|it| it.kind == GlobalKind::Function && it.ty != Type::Unknown),
        intrinsic: name.filter(|name| constants::is_intrinsic_name(name)).and_then(|it| it.text()),
        types: &types,
        span,
    };
    let is_typed = instruction.ty != Type::Unknown && !types.contains(&Type::Unknown);
    if !is_typed || !matches_written_signature(checker, &site) {
        return;
    }
    let constant = function.as_constant(target);
    let mut owner = if site.intrinsic.is_some() { Owner::IntrinsicCall } else { Owner::Call };
    match constant.map(|constant| (constant, &constant.kind)) {
        Some((_, ConstantKind::InlineAsm(asm))) => {
            owner = Owner::AsmCall;
            inline_asm::check(checker, &site, &asm.constraints);
        }
        Some((constant, ConstantKind::Global(_))) => {
            global.inspect(|global| constants::global_use(checker, global, constant.ty, span));
        }
        Some((constant, _)) => fields::check_operand(checker, constant, span, Role::Reference),
        None => pointer(checker, &site, function.type_of(target)),
    }
    if !call.attributes.0.is_empty() {
        attributes::check(checker, &call.attributes, site.signature(), owner);
        site_attributes(checker, &site);
    }
    match site.intrinsic {
        Some(name) => intrinsic_calls::check(checker, &site, name, global.is_some()),
        None => ordinary(checker, &site, owner, name.is_some()),
    }
    if !call.bundles.is_empty() {
        bundles::check(checker, &site);
    }
    if instruction.flags.has(K::Musttail) || call.forwards_variadics {
        tail_calls::check(checker, &site, owner);
    }
}

fn matches_written_signature(checker: &mut Checker<'_>, site: &Site<'_>) -> bool {
    let (result, span) = (site.instruction.ty, site.span);
    let (is_result, ty) = (!matches!(result, Type::Label | Type::Metadata), shown(result));
    let are_values = site.types.iter().all(|&ty| is_first_class(ty) || ty == Type::Metadata);
    require!(checker, is_result, span, "a call cannot return {ty}")
        && require!(checker, are_values, span, "an argument cannot be `void` or a function")
        && site.written_signature().is_none_or(|written| matches(checker, site, written))
}

fn matches(checker: &mut Checker<'_>, site: &Site<'_>, signature: &FunctionType) -> bool {
    let (count, wanted) = (site.types.len(), signature.parameters.len());
    let least = if signature.variadic { "at least " } else { "" };
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    let fits = count == wanted || (signature.variadic && count > wanted);
    let span = site.argument_span(wanted);
    let mut holds = require!(checker, fits, span, "expected {least}{wanted} {noun}, not {count}");
    for (index, (&given, &wanted)) in site.types.iter().zip(&signature.parameters).enumerate() {
        let (agrees, span) = (given.agrees_with(wanted), site.argument_span(index));
        let (given, wanted) = (shown(given), shown(wanted));
        holds &= require!(checker, agrees, span, "expected {wanted} here, not {given}");
    }
    holds
}

fn pointer(checker: &mut Checker<'_>, site: &Site<'_>, ty: Type) {
    let written = constants::written_space(checker, &site.call.attributes);
    let wanted = Type::pointer(written.unwrap_or(checker.program_space()));
    let (agrees, found, wanted) = (ty.agrees_with(wanted), shown(ty), shown(wanted));
    ensure!(checker, agrees, site.span, "the callee has type {found}, not {wanted}");
}

/// The rules for whatever is not an intrinsic.
fn ordinary(checker: &mut Checker<'_>, site: &Site<'_>, owner: Owner, is_named: bool) {
    let (result, span) = (site.instruction.ty, site.span);
    let fixed = &site.types[..site.signature().fixed];
    let is_hidden =
        site.function.as_constant(site.instruction.operand(0)).is_some_and(constants::is_unsettled);
    if let Some(index) = fixed.iter().position(|ty| matches!(ty, Type::Token | Type::Metadata)) {
        let (span, ty) = (site.argument_span(index), shown(fixed[index]));
        ensure!(checker, is_hidden, span, "only an intrinsic takes {ty}");
    }
    if !is_named && matches!(result, Type::Token | Type::X86Amx) {
        ensure!(checker, is_hidden, span, "only an intrinsic returns `{result}`");
    }
    let is_callable = site.instruction.opcode != Opcode::CallBr || owner == Owner::AsmCall;
    ensure!(checker, is_callable, span, "`callbr` calls inline assembly");
    if let Some(callee) = site.callee.filter(|_| !checker.is_at_least(15)) {
        matches_declaration(checker, site, callee, before(15));
    }
}

fn site_attributes(checker: &mut Checker<'_>, site: &Site<'_>) {
    let (function, module) = (site.function, checker.module);
    for attribute in &site.call.attributes.0 {
        let (keyword, span) = (attribute.keyword(), attribute.span);
        let argument = match attribute.slot {
            AttributeSlot::Parameter(index) => site.instruction.operand(1 + index as usize),
            AttributeSlot::Modifier => {
                let is_entry = matches!(keyword, K::AmdgpuKernel | K::SpirKernel)
                    || (K::AmdgpuVs..=K::AmdgpuCsChainPreserve).contains(&keyword)
                    || keyword == K::AmdgpuGfxWholeWave;
                ensure!(
                    checker,
                    since(21),
                    !is_entry,
                    span,
                    "a `{keyword}` function is never called"
                );
                continue;
            }
            _ => continue,
        };
        let slot = argument.instruction().map(|id| &function[id]);
        match keyword {
            K::Inalloca => {
                let fits =
                    slot.is_none_or(|it| it.opcode != Opcode::Alloca || it.flags.has(keyword));
                ensure!(checker, fits, span, "this argument needs an `alloca inalloca`");
            }
            K::Swifterror => {
                let is_plain = slot.map_or(matches!(argument, Value::Argument(_)), |it| {
                    it.opcode == Opcode::Alloca
                });
                let fits = !is_plain || memory::is_swift_error(function, argument);
                ensure!(checker, fits, span, "this argument must be a `swifterror` slot");
            }
            K::Preallocated => {
                let is_bundled = site.call.bundles.iter().any(|it| it.tag == "preallocated");
                let fits = is_bundled != site.instruction.flags.has(K::Musttail);
                ensure!(checker, fits, span, "`preallocated` needs its bundle or else `musttail`");
            }
            _ => {}
        }
    }
    for attribute in site.call.attributes.of_function(module) {
        match attribute.keyword() {
            K::Speculatable if site.intrinsic.is_none() => {
                let is_indirect = function.as_constant(site.instruction.operand(0)).is_none();
                let has = |callee: &Global| callee.attributes.function_has(module, K::Speculatable);
                let fits = site.callee.map_or(!is_indirect, has);
                ensure!(checker, fits, site.span, "a call is `speculatable` only if its callee is");
            }
            K::Preallocated => {
                let fits = site.intrinsic == Some("llvm.call.preallocated.arg");
                ensure!(checker, fits, site.span, "this call cannot be `preallocated` as a whole");
            }
            _ => {}
        }
    }
}
