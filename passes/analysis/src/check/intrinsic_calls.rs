//! Calls of intrinsics against their signatures.

use irlens_ir::{Constant, ConstantKind, Opcode, did_you_mean, excerpt};

use super::calls::{self, Site};
use super::checker::Checker;
use super::intrinsic_rules;
use super::release::{ALL, NEWEST, before};
use super::tables::{Intrinsic, Misfit};

pub(super) fn check(checker: &mut Checker<'_>, site: &Site<'_>, name: &str, is_declared: bool) {
    let (forms, span) = (Intrinsic::forms(name), site.span);
    if name.starts_with("llvm.dbg.") {
        return;
    }
    if !is_declared {
        let shown = excerpt(name);
        if forms.is_empty() && !Intrinsic::may_be_unlisted(name) {
            checker.error(span, format_args!("unknown intrinsic `@{shown}`{}", suggestion(name)));
            return;
        }
        ensure!(checker, before(19), false, span, "undefined global `@{shown}`");
    }
    // A release takes an intrinsic that it does not have yet for an ordinary function.
    let release = checker.release.unwrap_or(NEWEST);
    let known = forms.iter().filter(|form| form.first <= release);
    let Some(newest) = known.clone().next() else { return };
    let used = site.function_type();
    if known.clone().any(|form| form.upgrades(&used)) {
        return;
    }
    let Some(form) = known.clone().find(|form| form.fit(&used, checker.module).is_ok()) else {
        let misfits = known.filter_map(|form| Some((form.fit(&used, checker.module).err()?, form)));
        let nearest = misfits.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let (misfit, form) = nearest.unwrap_or((Misfit::Count, newest));
        return report(checker, site, form, misfit);
    };
    if let Some(callee) = site.callee {
        calls::matches_declaration(checker, site, callee, ALL);
    }
    let name = &form.name;
    let is_literal = |constant: &Constant| {
        use ConstantKind::*;
        matches!(constant.kind, Int(_) | WideInt(_) | Float(_) | Invalid | Expression(_))
    };
    for (index, argument) in site.instruction.arguments().iter().enumerate() {
        let fits = !form.is_immediate(index)
            || site.function.as_constant(argument.value).is_some_and(is_literal);
        ensure!(checker, fits, argument.span, "`{name}` takes a literal here");
    }
    if site.instruction.opcode == Opcode::Invoke {
        let may_throw = ["donothing", "fake.use", "seh.", "coro.", "experimental."];
        let fits = may_throw.iter().any(|start| name["llvm.".len()..].starts_with(start));
        ensure!(checker, fits, span, "`{name}` cannot be invoked; use `call`");
    }
    intrinsic_rules::check(checker, site, &name["llvm.".len()..]);
}

#[cold]
fn report(checker: &mut Checker<'_>, site: &Site<'_>, form: &Intrinsic, misfit: Misfit) {
    let (name, signature) = (&form.name, form.signature);
    let (span, message) = match misfit {
        Misfit::Count => (site.span, format!("the arguments do not fit `{name}`: {signature}")),
        Misfit::Result => (site.span, format!("the result does not fit `{name}`: {signature}")),
        Misfit::Argument(index, wanted) => {
            (site.argument_span(index), format!("`{name}` takes {wanted} here"))
        }
    };
    // Who calls an intrinsic means a release that has it.
    checker.error(span, message);
}

#[cold]
fn suggestion(name: &str) -> String {
    let stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    let mut hints = stems.take(4).filter(|stem| stem.contains('.')).map(|stem| {
        let rest = &name[stem.len()..];
        let near = irlens_ir::nearest(stem, Intrinsic::all(None).map(|form| &form.name))?;
        Some(format!("@{near}{rest}"))
    });
    hints
        .find_map(|hint| hint)
        .map_or_else(String::new, |hint| did_you_mean(&format!("@{name}"), [hint]))
}
