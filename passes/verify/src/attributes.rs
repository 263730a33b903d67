//! Where each attribute may stand, on which types, and beside which others.

use irlens_ir::{
    Attribute, AttributeKey, AttributeSlot, AttributeValue, Attributes, Keyword as K, Type,
};
use irlens_syntax::keyword_info::{FUNCTION, PARAMETER, RESULT, TypeClass};
use irlens_syntax::releases::{ALL, before};

use crate::attribute_arguments;
use crate::checker::Checker;
use crate::function_attributes::{self, exclusive};
use crate::signature::{Owner, Signature};
use crate::types::{holds_floats, shown};

/// The rules that hold wherever attributes are written, whether or not LLVM goes on to use them.
pub(crate) fn check_spelling(checker: &mut Checker<'_>, attributes: &Attributes) -> bool {
    let before = checker.found.len();
    for attribute in &attributes.0 {
        let (keyword, span) = (attribute.keyword(), attribute.span);
        let (place, what) = match attribute.slot {
            _ if keyword == K::Noundef && attribute.slot != AttributeSlot::Function => continue,
            AttributeSlot::Modifier => (None, ""),
            AttributeSlot::Function => (Some(FUNCTION), "a function"),
            AttributeSlot::Parameter(_) => (Some(PARAMETER), "a parameter"),
            AttributeSlot::Result => (Some(RESULT), "a result"),
        };
        let fits = place.is_none_or(|place| keyword.info().places & place != 0);
        let is_group = matches!(attribute.key, AttributeKey::Group(_));
        if require!(checker, fits, span, "`{keyword}` does not apply to {what}")
            && require!(
                checker,
                !is_group || place == Some(FUNCTION),
                span,
                "a group cannot stand on {what}"
            )
        {
            attribute_arguments::check(checker, attribute);
        }
    }
    checker.found[before..].iter().all(|found| found.is_unknown_word)
}

pub(crate) fn check(
    checker: &mut Checker<'_>,
    attributes: &Attributes,
    signature: Signature<'_>,
    owner: Owner,
) {
    if !check_spelling(checker, attributes) {
        return;
    }
    let mut seen: Vec<K> = Vec::new();
    for group in attributes.0.chunk_by(|left, right| left.slot == right.slot) {
        let (index, ty) = match group[0].slot {
            AttributeSlot::Result => (None, signature.result),
            AttributeSlot::Parameter(index) => {
                (Some(index as usize), signature.parameters[index as usize])
            }
            _ => continue,
        };
        if group.len() > 1 {
            together(checker, group, owner);
        }
        for attribute in group.iter().filter(|it| it.keyword() != K::Noundef || ty == Type::Void) {
            on_type(checker, attribute, ty);
            if let Some(index) = index {
                on_parameter(checker, attribute, index, signature, owner, &mut seen);
            }
        }
    }
    if attributes.of(AttributeSlot::Function).next().is_some() {
        function_attributes::check(checker, attributes, signature, owner);
    }
}

fn on_type(checker: &mut Checker<'_>, attribute: &Attribute, ty: Type) {
    let (keyword, span, found) = (attribute.keyword(), attribute.span, shown(ty));
    let (fits, wanted) = match (keyword.info().applies_to, &attribute.value) {
        (Some(TypeClass::Value), _) => (ty != Type::Void, "a value"),
        (Some(TypeClass::Integer), _) => (ty.is_int() || ty.is_byte(), "an integer"),
        (Some(TypeClass::Pointer), _) => (ty.is_pointer(), "a pointer"),
        (Some(TypeClass::Pointers), _) => (ty.scalar().is_pointer(), "a pointer"),
        (Some(TypeClass::Floats), _) => (holds_floats(ty, checker.is_at_least(20)), "floats"),
        (None, AttributeValue::Constants(bounds)) if keyword == K::Range => {
            (bounds.iter().all(|bound| bound.ty.agrees_with(ty.scalar())), "an integer of its type")
        }
        _ => return,
    };
    ensure!(checker, fits, span, "`{keyword}` applies to {wanted}, not to {found}");
    if let (K::Byval | K::Byref | K::Inalloca | K::Preallocated, &AttributeValue::Type(pointee)) =
        (keyword, &attribute.value)
    {
        ensure!(checker, checker.is_sized(pointee), span, "`{keyword}` needs a type with a size");
    }
}

fn on_parameter(
    checker: &mut Checker<'_>,
    attribute: &Attribute,
    index: usize,
    signature: Signature<'_>,
    owner: Owner,
    seen: &mut Vec<K>,
) {
    let (keyword, span) = (attribute.keyword(), attribute.span);
    let is_fixed = index < signature.fixed;
    let (fits, rule) = match keyword {
        K::Immarg => (
            !is_fixed || matches!(owner, Owner::Intrinsic | Owner::IntrinsicCall),
            "is only for intrinsics",
        ),
        K::Elementtype => (
            !is_fixed || matches!(owner, Owner::IntrinsicCall | Owner::AsmCall),
            "is only for calls of intrinsics and inline assembly",
        ),
        K::Inalloca => {
            let last = if is_fixed { signature.fixed } else { signature.parameters.len() };
            (index + 1 == last, "must be on the last parameter")
        }
        K::Sret if !is_fixed => (owner == Owner::IntrinsicCall, "cannot be passed through `...`"),
        K::Sret if owner == Owner::Function && signature.result != Type::Void => {
            (false, "needs a function that returns `void`")
        }
        K::Sret => (index < 2, "must be on the first or second parameter"),
        K::Returned => {
            let (ty, result) = (signature.parameters[index], signature.result);
            let converts = |ty: Type| matches!(ty, Type::Vector(_) | Type::X86Mmx | Type::X86Amx);
            (
                ty.agrees_with(result) || (converts(ty) && converts(result)),
                "needs the result's type",
            )
        }
        K::Nest | K::Swiftself | K::Swiftasync | K::Swifterror => (true, ""),
        _ => return,
    };
    if require!(checker, fits, span, "`{keyword}` {rule}")
        && is_fixed
        && !matches!(keyword, K::Immarg | K::Elementtype)
    {
        let is_first = !seen.contains(&keyword);
        ensure!(checker, is_first, span, "only one parameter can be `{keyword}`");
        seen.extend(is_first.then_some(keyword));
    }
}

/// The attributes of one parameter or result, against each other.
fn together(checker: &mut Checker<'_>, group: &[Attribute], owner: Owner) {
    use K::*;
    const EXCLUSIVE: [&[K]; 8] = [
        &[Byval, Inalloca, Preallocated, Sret, Nest, Byref],
        &[Byval, Inalloca, Preallocated, Inreg, Nest, Byref],
        &[Readnone, Readonly, Writeonly],
        &[Zeroext, Signext],
        &[Inalloca, Readonly],
        &[Sret, Returned],
        &[Writable, Readnone],
        &[Writable, Readonly],
    ];
    let known = group.iter().filter(|attribute| !matches!(attribute.key, AttributeKey::Unknown(_)));
    let members = known.map(|attribute| (attribute.keyword(), attribute.span));
    let is_plain =
        |keyword| matches!(keyword, Noundef | Nonnull | Align | Dereferenceable | Captures);
    if members.clone().filter(|member| !is_plain(member.0)).count() > 1 {
        EXCLUSIVE.iter().all(|set| exclusive(checker, members.clone(), set));
    }
    if owner == Owner::Intrinsic && members.clone().any(|member| member.0 == Immarg) {
        for (other, span) in members.filter(|member| member.0 != Immarg) {
            let releases = if other == Range { before(21) } else { ALL };
            ensure!(checker, releases, false, span, "`immarg` goes with no other attribute");
        }
    }
}
