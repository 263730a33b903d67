//! The attributes of a function or a call as a whole, those from groups included.

use irlens_ir::{
    AllocKind, Attribute, AttributeKey, AttributeSlot, AttributeValue, Attributes, Keyword as K,
    Span, Symbol, excerpt,
};
use irlens_syntax::releases::{ALL, Releases, since};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::signature::{Owner, Signature};

/// An attribute, and where it or its group is written in the segment being checked.
type Member<'a> = (&'a Attribute, Span);

pub(crate) fn check(
    checker: &mut Checker<'_>,
    attributes: &Attributes,
    signature: Signature<'_>,
    owner: Owner,
) {
    let (module, first) = (checker.module, checker.found.len());
    let mut members: SmallVec<[Member<'_>; 24]> = SmallVec::new();
    let mut group = None;
    for written in attributes.of(AttributeSlot::Function) {
        let AttributeKey::Group(id) = written.key else {
            members.push((written, written.span));
            continue;
        };
        // What a group with a syntax error lacks would be reported at each use.
        if module.lookup(&Symbol::AttributeGroup(id)).is_some_and(|found| found.entity.broken) {
            return;
        }
        group = Some((id, written.span));
        members.extend(module.attribute_group(id).map(|member| (member, written.span)));
    }
    let is_call = !matches!(owner, Owner::Function | Owner::Intrinsic);
    let words = members.iter().map(|member| (member.0.keyword(), member.1));
    let has = |keyword: K| words.clone().any(|word| word.0 == keyword);
    for (index, &(attribute, span)) in members.iter().enumerate() {
        let mut rule = |holds: bool, rule: &str| {
            let keyword = attribute.keyword();
            ensure!(checker, holds, span, "`{keyword}` {rule}");
        };
        match (attribute.keyword(), &attribute.value) {
            (K::Align, _) => rule(!is_call, "does not apply to a call"),
            (K::DenormalFpenv, _) => rule(!is_call, "is said of a function, not of a call"),
            (K::Builtin, _) => rule(is_call, "applies only to a call"),
            (K::Optnone, _) => rule(has(K::Noinline), "needs `noinline` too"),
            (K::Jumptable, _) => rule(
                is_call || attributes.modifier(K::UnnamedAddr).is_some(),
                "needs `unnamed_addr`",
            ),
            (K::Allocsize, AttributeValue::Numbers(indices)) => {
                let fixed = &signature.parameters[..signature.fixed];
                let is_integer =
                    |&index: &u32| fixed.get(index as usize).is_some_and(|ty| ty.is_int());
                rule(indices.iter().all(is_integer), "names integer parameters");
            }
            (K::VscaleRange, AttributeValue::Numbers(bounds)) => scale_range(checker, bounds, span),
            (_, &AttributeValue::AllocKind(kind)) => allocation_kind(kind, rule),
            (_, AttributeValue::Memory(effects)) if !effects.writes_arguments() => {
                let is_writable = |it: &Attribute| it.keyword() == K::Writable;
                rule(!attributes.0.iter().any(is_writable), "contradicts `writable`");
            }
            (K::Unknown, _) => text(checker, attribute, span, &members[index + 1..]),
            _ => {}
        }
    }
    const EXCLUSIVE: [&[K]; 4] = [
        &[K::Noinline, K::Alwaysinline],
        &[K::Optnone, K::Optsize, K::Optdebug],
        &[K::Optnone, K::Minsize, K::Optdebug],
        &[K::SanitizeRealtime, K::SanitizeRealtimeBlocking],
    ];
    EXCLUSIVE.iter().all(|set| exclusive(checker, words.clone(), set));
    if let Some((id, span)) = group
        && checker.found[first..].iter().all(|found| found.span == span)
    {
        checker.relate_to(first, Symbol::AttributeGroup(id));
    }
}

fn allocation_kind(kind: AllocKind, mut rule: impl FnMut(bool, &str)) {
    let jobs = AllocKind::ALLOC | AllocKind::REALLOC | AllocKind::FREE;
    let contents = AllocKind::ZEROED | AllocKind::UNINITIALIZED;
    rule(kind.count(jobs) == 1, "needs one of alloc, realloc and free");
    rule(kind.count(contents) < 2, "cannot be both zeroed and uninitialized");
    let is_qualified = kind.has(contents | AllocKind::ALIGNED);
    rule(!kind.has(AllocKind::FREE) || !is_qualified, "says nothing more of what it frees");
}

fn scale_range(checker: &mut Checker<'_>, bounds: &[u32], span: Span) {
    let (Some(&least), Some(&most)) = (bounds.first(), bounds.last()) else { return };
    let are_powers = bounds.iter().all(|bound| bound.count_ones() <= 1);
    // `vscale_range(0, 0)` is read as no attribute at all.
    let is_absent = (least, most) == (0, 0);
    ensure!(checker, most == 0 || least <= most, span, "the bounds of `vscale_range` must rise");
    ensure!(checker, since(14), least > 0 || is_absent, span, "`vscale_range` starts at 1 or more");
    ensure!(checker, since(17), are_powers, span, "`vscale_range` takes powers of two");
}

/// The values that a string attribute may have, if LLVM limits them, and since when it does.
fn choices(key: &str) -> Option<(Releases, &'static [&'static str])> {
    Some(match key {
        "frame-pointer" => (ALL, &["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"]),
        "less-precise-fpmad"
        | "no-infs-fp-math"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "no-jump-tables"
        | "no-inline-line-tables"
        | "profile-sample-accurate"
        | "use-sample-profile" => (ALL, &["true", "false", ""]),
        "sign-return-address" => (since(18), &["none", "all", "non-leaf"]),
        "sign-return-address-key" => (since(18), &["a_key", "b_key"]),
        "branch-target-enforcement" => (since(18), &["true", "false", ""]),
        _ => return None,
    })
}

fn text(checker: &mut Checker<'_>, attribute: &Attribute, span: Span, later: &[Member<'_>]) {
    let AttributeKey::Text(key) = &attribute.key else { return };
    let value =
        if let AttributeValue::Text(value) = &attribute.value { value.as_str() } else { "" };
    let (releases, fits, wanted) = match (key.as_str(), choices(key)) {
        (_, Some((_, choices))) if choices.contains(&value) => return,
        (_, Some((releases, choices))) => (releases, false, format!("one of {choices:?}")),
        ("patchable-function-entry" | "patchable-function-prefix" | "warn-stack-size", _) => {
            (ALL, value.parse::<u32>().is_ok(), "an unsigned number".to_owned())
        }
        ("aarch64_pstate_sm_enabled" | "aarch64_pstate_sm_compatible", _) => {
            let is_other = |member: &Member<'_>| matches!(&member.0.key, AttributeKey::Text(other) if other != key && other.starts_with("aarch64_pstate_sm_") && !other.ends_with("body"));
            let is_alone = !later.iter().any(is_other);
            return ensure!(
                checker,
                since(16),
                is_alone,
                span,
                "the streaming modes exclude each other"
            );
        }
        ("denormal-fp-math" | "denormal-fp-math-f32", _) => {
            let modes = ["", "ieee", "preserve-sign", "positive-zero", "dynamic"];
            let fits = value.splitn(2, ',').all(|mode| modes.contains(&mode));
            (since(20), fits, "modes such as `ieee,preserve-sign`".to_owned())
        }
        _ => return,
    };
    let is_replaced = later.iter().any(|member| member.0.key == attribute.key);
    let value = excerpt(value);
    ensure!(
        checker,
        releases,
        fits || is_replaced,
        span,
        "`\"{key}\"` takes {wanted}, not \"{value}\""
    );
}

/// At most one word of `set` is among `members`.
pub(crate) fn exclusive(
    checker: &mut Checker<'_>,
    members: impl Iterator<Item = (K, Span)>,
    set: &[K],
) -> bool {
    let mut members = members.filter(|member| set.contains(&member.0));
    let Some((first, _)) = members.next() else { return true };
    let Some((second, span)) = members.find(|member| member.0 != first) else { return true };
    checker.error(span, format_args!("`{first}` and `{second}` exclude each other"))
}
