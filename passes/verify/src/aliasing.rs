//! The metadata of alias analysis: `!tbaa` tags and lists of scopes.

use irlens_ir::{Field, Metadata, Node, Span};
use irlens_syntax::MAX_NESTING;
use irlens_syntax::releases::since;

use crate::checker::{Checker, holds_integer, is_string};

pub(crate) fn access_tag(checker: &mut Checker<'_>, tag: &Node, span: Span) {
    // LLVM upgrades a tag of the oldest format, which starts with a name.
    let [
        Field { value: base @ (Metadata::Id(_) | Metadata::Node(_)), .. },
        access,
        offset,
        rest @ ..,
    ] = &*tag.fields
    else {
        return;
    };
    let is_node = checker.may_be(&access.value, |_| true);
    if !require!(
        checker,
        is_node && holds_integer(&offset.value),
        span,
        "a `!tbaa` tag holds a base type, an access type and an offset"
    ) {
        return;
    }
    let Some(ty) = checker.node(&access.value) else { return };
    // In the newer format a type starts with its parent and has a size.
    if ty.fields.len() >= 3 && !is_string(&ty.fields[0].value) {
        return;
    }
    let is_flag = |flag: &Field| {
        holds_integer(&flag.value) && flag.value.as_unsigned().is_none_or(|it| it < 2)
    };
    let fits = rest.len() <= 1 && rest.iter().all(is_flag);
    ensure!(checker, fits, span, "a `!tbaa` tag ends with its offset, or a flag that is 0 or 1");
    ensure!(checker, is_scalar(checker, ty), span, "the access type of a `!tbaa` tag is a scalar");
    let is_whole = *base != access.value || offset.value.as_unsigned().is_none_or(|it| it == 0);
    ensure!(checker, is_whole, span, "a scalar is accessed at offset 0");
}

/// Whether `ty` is a name and a parent, and so on up to a root.
fn is_scalar<'a>(checker: &Checker<'a>, mut ty: &'a Node) -> bool {
    for _ in 0..MAX_NESTING {
        let [name, parent, offset @ ..] = &*ty.fields else { return false };
        let is_link = match offset {
            [] => true,
            [offset] => is_string(&name.value) && offset.value.as_unsigned() == Some(0),
            _ => false,
        };
        match checker.node(&parent.value) {
            Some(parent) if is_link && parent.fields.len() >= 2 => ty = parent,
            _ => return is_link && checker.may_be(&parent.value, |_| true),
        }
    }
    false
}

pub(crate) fn scope_list(checker: &mut Checker<'_>, list: &Node, span: Span) {
    // A scope or a domain starts with a string or with itself, and may end with a name.
    let is_named = |node: &Node, length: usize| {
        (length..=length + 1).contains(&node.fields.len())
            && matches!(node.fields[0].value, Metadata::String(_) | Metadata::Id(_))
            && node.elements().skip(length).all(is_string)
    };
    let is_scope = |scope: &Node| {
        is_named(scope, 2) && checker.may_be(&scope.fields[1].value, |domain| is_named(domain, 1))
    };
    let fits = list.elements().all(|scope| checker.may_be(scope, is_scope));
    ensure!(checker, since(14), fits, span, "expected a list of scopes, each with a domain");
}
