//! Named metadata: module flags, and the lists that LLVM reads.

use irlens_ir::{Code, ConstantKind, Field, GlobalKind, Metadata, Node, Span, Symbol, excerpt};
use irlens_syntax::releases::before;
use rustc_hash::FxHashSet;

use crate::checker::{Checker, holds_integer, is_string};
use crate::constants::{is_unsettled, stripped};
use crate::{dbg_units, fields};

pub(crate) fn check(checker: &mut Checker<'_>, name: &str, list: &Node, span: Span) {
    let mut flags: FxHashSet<&str> = FxHashSet::default();
    for field in &list.fields {
        let (value, span) = (&field.value, field.span());
        fields::check_use(checker, value, span);
        let (Some(node), first) = (checker.node(value), checker.found.len()) else { continue };
        match name {
            "llvm.module.flags" => flag(checker, node, span, &mut flags),
            "llvm.ident" | "llvm.commandline" => {
                let fits = matches!(&*node.fields, [only] if is_string(&only.value));
                ensure!(checker, fits, span, "each node of `!{name}` holds one string");
            }
            _ => {}
        }
        checker.relate(first, value);
    }
    if name.starts_with("llvm.dbg.") {
        dbg_units::check_list(checker, name, list, span);
    } else if name != "llvm.gcov" {
        surviving_debug_info(checker, list);
    }
}

/// LLVM drops malformed debug info, but not what other named metadata holds on to. It then
/// rejects the file.
fn surviving_debug_info(checker: &mut Checker<'_>, list: &Node) {
    /// A whole compile unit may hang from one operand, so only so many nodes are followed.
    const MOST_NODES: usize = 512;
    let (module, mut seen) = (checker.module, FxHashSet::default());
    let budget = MOST_NODES + list.fields.len();
    for operand in &list.fields {
        let mut pending = vec![&operand.value];
        while let Some(metadata) = pending.pop().filter(|_| seen.len() < budget) {
            let is_new = !matches!(metadata, Metadata::Id(id) if !seen.insert(*id));
            let Some(node) = module.node(metadata).filter(|_| is_new) else { continue };
            pending.extend(
                node.elements()
                    .take(MOST_NODES)
                    .filter(|it| matches!(it, Metadata::Id(_) | Metadata::Node(_))),
            );
            let first = checker.found.len();
            fields::check_alone(checker, node, metadata, Span::NONE);
            let fault = checker.found.drain(first..).find(|it| it.code == Code::DbgMalformed);
            if let Some(fault) = fault {
                let message = fault.message;
                checker.error(
                    operand.span(),
                    format_args!("this keeps malformed debug info: {message}"),
                );
                checker.relate(first, metadata);
                break;
            }
        }
    }
}

fn flag<'n>(checker: &mut Checker<'_>, flag: &'n Node, span: Span, seen: &mut FxHashSet<&'n str>) {
    const REQUIRE: u64 = 3;
    let [behaviour, Field { value: Metadata::String(name), .. }, Field { value, .. }] =
        &*flag.fields
    else {
        checker.error(span, "a module flag holds a behaviour, a name and a value");
        return;
    };
    let Some(behaviour @ 1..=8) = behaviour.value.as_unsigned() else {
        let is_unsettled = matches!(&behaviour.value, Metadata::Value(it) if is_unsettled(it));
        return ensure!(
            checker,
            is_unsettled,
            span,
            "the behaviour of a flag is an integer, 1 to 8"
        );
    };
    ensure!(checker, before(15), behaviour < 8, span, "the behaviour of a flag is 1 to 7");
    let (fits, wanted) = match (behaviour, name.as_str()) {
        (REQUIRE, _) => return requirement(checker, value, span),
        (_, "CG Profile") => {
            let is_edge =
                |edge: &Metadata| checker.may_be(edge, |edge| is_call_edge(checker, edge));
            (
                checker.may_be(value, |all| all.elements().all(is_edge)),
                "lists of two functions and a count",
            )
        }
        (_, "Linker Options") => {
            let is_upgraded =
                checker.module.defines(&Symbol::NamedMetadata("llvm.linker.options".into()));
            (is_upgraded, "nothing any more: use `!llvm.linker.options`")
        }
        (5 | 6, _) => (checker.may_be(value, |_| true), "a node, to be appended to"),
        (7 | 8, _) | (_, "wchar_size" | "SemanticInterposition") => {
            (holds_integer(value), "an integer")
        }
        _ => (true, ""),
    };
    let (is_first, name) = (seen.insert(name), excerpt(name));
    ensure!(checker, fits, span, "the flag \"{name}\" takes {wanted}");
    ensure!(checker, is_first, span, "the flag \"{name}\" is set twice");
}

fn requirement(checker: &mut Checker<'_>, value: &Metadata, span: Span) {
    let is_pair = |pair: &Node| matches!(&*pair.fields, [name, _] if is_string(&name.value));
    if require!(
        checker,
        checker.may_be(value, is_pair),
        span,
        "a requirement is a name and a value"
    ) && let Some([name, wanted]) = checker.node(value).map(|pair| &*pair.fields)
    {
        let flags = checker.module.named_metadata("llvm.module.flags");
        let is_met = flags.into_iter().any(|flag| {
            checker.may_be(flag, |flag| match &*flag.fields {
                // Two numbers may name equal nodes.
                [_, key, set] => {
                    key.value == name.value
                        && (set.value == wanted.value || checker.may_be(&set.value, |_| true))
                }
                _ => false,
            })
        });
        let name = excerpt(name.value.as_str().unwrap_or_default());
        ensure!(checker, is_met, span, "the flag \"{name}\" does not have the required value");
    }
}

fn is_call_edge(checker: &Checker<'_>, edge: &Node) -> bool {
    let is_function = |end: &Field| match &end.value {
        Metadata::Value(constant) => match &stripped(constant).kind {
            ConstantKind::Global(name) => {
                checker.module.global(name).is_none_or(|it| it.kind == GlobalKind::Function)
            }
            kind => *kind == ConstantKind::Invalid,
        },
        other => other.is_null(),
    };
    matches!(&*edge.fields, [from, to, count] if is_function(from) && is_function(to) && holds_integer(&count.value))
}
