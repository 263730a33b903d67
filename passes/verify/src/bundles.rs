//! Operand bundles.

use irlens_ir::{Bundle, ConstantKind, Keyword as K, KeywordClass, Opcode, Operand, Type, excerpt};
use irlens_syntax::releases::{ALL, Releases, since};

use crate::call_site::Site;
use crate::checker::{Checker, may_be_integer};

pub(crate) fn check(checker: &mut Checker<'_>, site: &Site<'_>) {
    if let (Some("llvm.assume"), [condition]) = (site.intrinsic, site.instruction.arguments()) {
        let is_true = site
            .function
            .as_constant(condition.value)
            .is_some_and(|it| it.kind != ConstantKind::Int(0));
        ensure!(
            checker,
            since(22),
            is_true,
            condition.span,
            "with bundles, the condition is `true`"
        );
    }
    let mut seen: Vec<&str> = Vec::new();
    for bundle in &site.call.bundles {
        let operands = &site.instruction.operands[bundle.operands.clone()];
        let is_faulty = |operand: &Operand| {
            let constant = site.function.as_constant(operand.value);
            site.function.type_of(operand.value) == Type::Unknown
                || constant.is_some_and(|constant| constant.kind == ConstantKind::Invalid)
        };
        if operands.iter().any(is_faulty) {
            continue;
        }
        if site.intrinsic == Some("llvm.assume") {
            assumption(checker, site, bundle, operands);
            // Some releases look no further than these.
            if matches!(&*bundle.tag, "align" | "separate_storage" | "ignore") {
                return;
            }
        } else if let Some((releases, fits, wanted)) = shape(site, &bundle.tag, operands) {
            let (tag, span) = (bundle.tag.as_str(), bundle.span);
            ensure!(checker, releases, fits, span, "the bundle `\"{tag}\"` takes {wanted}");
            if require!(checker, releases, !seen.contains(&tag), span, "this bundle is repeated") {
                seen.retain(|&other| other != tag);
                seen.push(tag);
            }
        }
    }
}

/// For a tag that LLVM knows: since when, whether the operands fit, and what they should be.
fn shape(
    site: &Site<'_>,
    tag: &str,
    operands: &[Operand],
) -> Option<(Releases, bool, &'static str)> {
    let function = site.function;
    let is_key = |operand: &Operand| {
        function
            .as_constant(operand.value)
            .is_some_and(|it| it.ty == Type::Int(32) && may_be_integer(it))
    };
    let only = if let [only] = operands { Some(only) } else { None };
    let source = only.and_then(|only| only.value.instruction());
    Some(match tag {
        "deopt" | "gc-transition" | "gc-live" => (ALL, true, ""),
        "cfguardtarget" => (ALL, only.is_some(), "one value"),
        "funclet" => {
            let is_pad = |opcode| matches!(opcode, Opcode::CatchPad | Opcode::CleanupPad);
            (ALL, source.is_some_and(|id| is_pad(function[id].opcode)), "the token of a pad")
        }
        "preallocated" => {
            let callee = source.and_then(|id| function.callee(id)?.text());
            (ALL, callee == Some("llvm.call.preallocated.setup"), "the token of its setup")
        }
        "kcfi" => (since(16), only.is_some_and(is_key), "one `i32` constant"),
        "ptrauth" => {
            let fits = matches!(operands, [key, discriminator]
                if is_key(key) && function.type_of(discriminator.value) == Type::Int(64));
            let wanted = "an `i32` constant and an `i64`, on an indirect call";
            (since(15), fits && site.callee.is_none(), wanted)
        }
        "clang.arc.attachedcall" => {
            let is_function = |only: &Operand| {
                function.as_constant(only.value).is_some_and(|it| it.ty.is_pointer())
            };
            (since(14), only.is_some_and(is_function), "one function")
        }
        _ => return None,
    })
}

fn assumption(checker: &mut Checker<'_>, site: &Site<'_>, bundle: &Bundle, operands: &[Operand]) {
    let types: Vec<Type> = operands.iter().map(|it| site.function.type_of(it.value)).collect();
    let (tag, span) = (excerpt(&bundle.tag), bundle.span);
    let is_attribute = K::from_text(&tag).class() == KeywordClass::Attribute;
    let (fits, wanted) = match (tag.as_str(), &types[..]) {
        ("ignore", _) => return,
        ("separate_storage", _) => {
            (types.len() == 2 && types.iter().all(|ty| ty.is_pointer()), "two pointers")
        }
        ("align", [pointer, rest @ ..]) if (1..=2).contains(&rest.len()) => {
            (pointer.is_pointer() && rest.iter().all(|ty| ty.is_int()), "a pointer, then integers")
        }
        ("align", _) => (false, "a pointer, an alignment and perhaps an offset"),
        ("dereferenceable" | "dereferenceable_or_null", _) => (types.len() == 2, "two operands"),
        ("nonnull" | "noundef", _) => (types.len() == 1, "one operand"),
        _ if is_attribute => (types.len() <= 2, "at most two operands"),

        _ => return ensure!(checker, false, span, "`{tag}` is no attribute that can be assumed"),
    };
    ensure!(checker, fits, span, "the assumption `\"{tag}\"` takes {wanted}");
}
