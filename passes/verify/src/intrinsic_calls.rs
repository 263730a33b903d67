//! Calls of intrinsics against their signatures.

use irlens_ir::{
    AttributeSlot, Code, Constant, ConstantKind, Intrinsic, Keyword as K, Misfit, Opcode,
    did_you_mean, excerpt,
};
use irlens_syntax::releases::{ALL, NEWEST, before, since};

use crate::call_site::{self, Site};
use crate::checker::Checker;
use crate::intrinsic_rules;

pub(crate) fn check(checker: &mut Checker<'_>, site: &Site<'_>, name: &str, is_declared: bool) {
    let (forms, span) = (Intrinsic::forms(name), site.span);
    if name.starts_with("llvm.dbg.") {
        return;
    }
    if !is_declared {
        let shown = excerpt(name);
        if forms.is_empty() && !Intrinsic::may_be_unlisted(name) {
            let message = format!("unknown intrinsic `@{shown}`{}", suggestion(name));
            return checker.unknown_word(Code::InvalidIr, span, message);
        }
        ensure!(checker, before(18), false, span, "undefined global `@{shown}`");
    }
    // A release takes an intrinsic that it does not have yet for an ordinary function.
    let release = checker.release.unwrap_or(NEWEST);
    let known = forms.iter().filter(|form| form.first <= release);
    let Some(newest) = known.clone().next() else { return unlisted(checker, site, name) };
    let used = site.function_type();
    if known.clone().any(|form| form.upgrades(&used)) {
        return;
    }
    let Some(form) = known.clone().find(|form| form.fit(&used, checker.module).is_ok()) else {
        let misfits = known.filter_map(|form| Some((form.fit(&used, checker.module).err()?, form)));
        let nearest = misfits.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let (misfit, form) = nearest.unwrap_or((Misfit::Count, newest));
        // LLVM rebuilds a call of an earlier form from its arguments alone.
        if misfit == Misfit::Result && form.last < release && form.signature.starts_with("void") {
            return;
        }
        return report(checker, site, form, misfit);
    };
    if let Some(callee) = site.callee {
        call_site::matches_declaration(checker, site, callee, ALL);
    }
    let name = &form.name;
    immediates(checker, site, name, |index| form.is_immediate(index));
    // The one older form that LLVM does not upgrade.
    let is_outdated = name.starts_with("llvm.coro.end") && form.last < 22;
    ensure!(checker, since(22), !is_outdated, span, "`{name}` returns `void`");
    if site.instruction.opcode == Opcode::Invoke {
        let may_throw = ["donothing", "fake.use", "seh.", "coro.", "experimental."];
        let fits = may_throw.iter().any(|start| name["llvm.".len()..].starts_with(start));
        ensure!(checker, fits, span, "`{name}` cannot be invoked; use `call`");
    }
    intrinsic_rules::check(checker, site, &name["llvm.".len()..]);
}

/// Of an intrinsic that is not listed, only its declaration tells anything.
fn unlisted(checker: &mut Checker<'_>, site: &Site<'_>, name: &str) {
    // LLVM ignores what is declared of an intrinsic that it knows, and other targets have since
    // relaxed or replaced some of theirs.
    const STABLE: [&str; 6] = ["arm", "hexagon", "loongarch", "mips", "ppc", "s390"];
    let is_stable = name.split('.').nth(1).is_some_and(|target| STABLE.contains(&target));
    if let Some(callee) = site.callee.filter(|_| is_stable || !Intrinsic::may_be_unlisted(name)) {
        let is_marked = |index: usize| {
            callee.attributes.get(AttributeSlot::Parameter(index as u32), K::Immarg).is_some()
        };
        immediates(checker, site, name, is_marked);
    }
}

fn immediates(
    checker: &mut Checker<'_>,
    site: &Site<'_>,
    name: &str,
    is_immediate: impl Fn(usize) -> bool,
) {
    let is_literal = |constant: &Constant| {
        use ConstantKind::*;
        matches!(constant.kind, Int(_) | WideInt(_) | Float(_) | Invalid | Expression(_))
    };
    for (index, argument) in site.instruction.arguments().iter().enumerate() {
        let constant = site.function.as_constant(argument.value);
        if is_immediate(index) && !constant.is_some_and(is_literal) {
            checker.error(argument.span, format_args!("`{}` takes a literal here", excerpt(name)));
        }
    }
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

    checker.error(span, message);
}

/// The types at the end of `name` are kept, so each way to cut them off is tried.
#[cold]
fn suggestion(name: &str) -> String {
    let stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    let hints = stems.take(4).filter(|stem| stem.contains('.')).filter_map(|stem| {
        let near = irlens_ir::nearest(stem, Intrinsic::all(None).map(|form| &form.name))?;
        Some(format!("@{near}{}", &name[stem.len()..]))
    });
    did_you_mean(&format!("@{name}"), hints)
}
