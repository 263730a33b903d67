//! The constraints of inline assembly against the call that uses them.

use irlens_ir::{Keyword as K, Opcode, Type, excerpt, unescape};
use irlens_syntax::releases::since;

use crate::call_site::Site;
use crate::checker::Checker;

/// In the order in which constraints must come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint {
    kind: Kind,
    /// The operand is the address of the value.
    is_indirect: bool,
}

pub(crate) fn check(checker: &mut Checker<'_>, site: &Site<'_>, written: &str) {
    let (span, text) = (site.span, String::from_utf8_lossy(&unescape(written)).into_owned());
    let mut constraints: Vec<Constraint> = Vec::new();
    for part in text.split(',').filter(|_| !text.is_empty()) {
        let Some(constraint) = read(part, &constraints) else {
            checker.error(span, format_args!("`{}` is not a constraint", excerpt(part)));
            return;
        };
        constraints.push(constraint);
    }
    let is_operand =
        |it: &&Constraint| it.kind == Kind::Input || (it.kind == Kind::Output && it.is_indirect);
    let count =
        |kind: Kind| constraints.iter().filter(|it| it.kind == kind && !is_operand(it)).count();
    let (outputs, labels) = (count(Kind::Output), count(Kind::Label));
    let ranks =
        constraints.iter().map(|it| if it.kind == Kind::Label { Kind::Input } else { it.kind });
    ensure!(checker, ranks.is_sorted(), span, "constraints go: outputs, inputs, then clobbers");
    ensure!(checker, !site.is_variadic(), span, "inline assembly cannot be variadic");

    let result = site.instruction.ty;
    let members = checker.module.struct_body(result).map(|body| body.fields.len());
    let fits = match outputs {
        0 => result == Type::Void,
        1 => members.is_none(),
        _ => members == Some(outputs),
    };
    let fits = fits || checker.is_unknown(result);
    ensure!(checker, fits, span, "the result does not match the number of outputs, {outputs}");
    let (wanted, given) = (constraints.iter().filter(is_operand).count(), site.types.len());
    if !require!(
        checker,
        wanted == given,
        span,
        "the constraints take {wanted} arguments, not {given}"
    ) {
        return;
    }
    for (index, constraint) in constraints.iter().filter(is_operand).enumerate() {
        let (span, is_typed) =
            (site.argument_span(index), site.argument_has(index, K::Elementtype));
        if constraint.is_indirect {
            let fits = is_typed && site.types[index].is_pointer();
            ensure!(checker, since(14), fits, span, "`*` takes a pointer with an `elementtype`");
        } else {
            ensure!(checker, !is_typed, span, "`elementtype` needs a constraint with `*`");
        }
    }
    let is_branch = site.instruction.opcode == Opcode::CallBr;
    let targets = if is_branch { site.instruction.targets().count().saturating_sub(1) } else { 0 };
    let fits = labels == targets || !site.function.has_sound_cfg;
    // Label constraints are themselves new in 15.
    let releases = since(if labels > 0 { 13 } else { 15 });
    ensure!(
        checker,
        releases,
        fits,
        span,
        "{labels} `!` constraints for {targets} indirect labels"
    );
}

fn read(text: &str, earlier: &[Constraint]) -> Option<Constraint> {
    let (kind, rest) = match text.split_at_checked(1) {
        Some(("=", rest)) => (Kind::Output, rest),
        Some(("!", rest)) => (Kind::Label, rest),
        Some(("~", rest)) => (Kind::Clobber, Some(rest).filter(|rest| rest.starts_with('{'))?),
        _ => (Kind::Input, text),
    };
    let codes = rest.trim_start_matches(['*', '&', '%']);
    let marks = &rest[..rest.len() - codes.len()];
    let is_closed = codes.rfind('{').is_none_or(|open| codes[open..].contains('}'));
    // A number ties an input to an earlier output.
    let tie = codes.parse::<usize>().ok().map(|output| earlier.get(output).map(|it| it.kind));
    let is_sound = !codes.is_empty()
        && is_closed
        && (kind == Kind::Output || !marks.contains('&'))
        && tie.is_none_or(|tied| kind == Kind::Input && tied == Some(Kind::Output));
    is_sound.then_some(Constraint { kind, is_indirect: marks.starts_with('*') })
}
