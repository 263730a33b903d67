//! What aliases and ifuncs point to.

use irlens_ir::{Constant, ConstantKind, Global, GlobalKind, Keyword as K, Name, Span, Type};
use irlens_syntax::MAX_NESTING;
use irlens_syntax::releases::since;

use crate::checker::Checker;
use crate::constants::stripped;

pub(crate) fn check(checker: &mut Checker<'_>, global: &Global, name: Span) {
    let Some((value, span)) = &global.value else { return };
    let is_pointer = value.ty.is_pointer() || value.ty == Type::Unknown;
    let is_address = matches!(
        value.kind,
        ConstantKind::Global(_) | ConstantKind::Expression(_) | ConstantKind::Invalid
    );
    if !require!(checker, is_pointer && is_address, *span, "expected the address of a global") {
        return;
    }
    if global.kind == GlobalKind::IFunc {
        let is_defined = global.linkage() != K::AvailableExternally;
        ensure!(checker, since(16), is_defined, name, "an ifunc cannot be `available_externally`");
        return resolver(checker, value, *span);
    }
    let mut steps = MAX_NESTING;
    if let Some(fault) = aliasee_fault(checker, global, value, &mut steps) {
        checker.error(*span, fault);
    }
}

fn target<'a>(checker: &Checker<'a>, name: &Name) -> Option<&'a Global> {
    checker.module.global(name).filter(|target| target.ty != Type::Unknown)
}

/// Follows `value` through other aliases, for at most `steps` of them.
fn aliasee_fault(
    checker: &Checker<'_>,
    alias: &Global,
    value: &Constant,
    steps: &mut u32,
) -> Option<&'static str> {
    *steps = steps.checked_sub(1)?;
    let ConstantKind::Global(name) = &value.kind else {
        return value.operands().iter().find_map(|it| aliasee_fault(checker, alias, it, steps));
    };
    let target = target(checker, name)?;
    match target.kind {
        _ if alias.linkage() == K::AvailableExternally => None,
        _ if target.is_external() => Some("an alias must lead to a definition"),
        GlobalKind::Alias if target.name == alias.name => Some("this alias leads back to itself"),
        GlobalKind::Alias if target.is_interposable() => {
            Some("an alias cannot lead to an alias that the linker may replace")
        }
        GlobalKind::Alias => aliasee_fault(checker, alias, &target.value.as_ref()?.0, steps),
        _ => None,
    }
}

fn resolver(checker: &mut Checker<'_>, value: &Constant, span: Span) {
    let named = |value: &Constant| match &stripped(value).kind {
        ConstantKind::Global(name) => target(checker, name),
        _ => None,
    };
    let chain = std::iter::successors(named(value), |alias| {
        named(&alias.value.as_ref().filter(|_| alias.kind == GlobalKind::Alias)?.0)
    });
    let last = chain.take(MAX_NESTING as usize).last();
    let Some(resolver) = last.filter(|last| last.kind != GlobalKind::Alias) else { return };
    let fits = resolver.kind == GlobalKind::Function
        && !resolver.is_external()
        && resolver.result().is_pointer();
    ensure!(
        checker,
        since(14),
        fits,
        span,
        "a resolver is a function, defined here, that returns a pointer"
    );
}
