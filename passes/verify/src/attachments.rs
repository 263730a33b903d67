//! Metadata attachments other than debug info: where each may stand, and what it holds.

use irlens_ir::{
    Attachment, ConstantKind, FloatKind, Function, Global, GlobalKind, Instruction, InstructionId,
    Metadata, Node, NodeKind, Opcode, Span, Type,
};
use irlens_syntax::releases::{ALL, Releases, since};
use rustc_hash::FxHashSet;

use crate::checker::{Checker, holds_integer, is_string};
use crate::{aliasing, fields};

/// The `!tbaa` tags and scope lists that a function has already had found sound.
pub(crate) type Sound = FxHashSet<(u32, bool)>;

pub(crate) fn check(
    checker: &mut Checker<'_>,
    function: &Function,
    id: InstructionId,
    sound: &mut Sound,
) {
    let instruction = &function[id];
    for (index, attachment) in instruction.attachments.iter().enumerate() {
        let (name, span) = (attachment.name.as_str(), attachment.span);
        fields::check_use(checker, &attachment.value, span);
        // Of two attachments of one kind, the later counts.
        if instruction.attachments[index + 1..].iter().take(8).any(|later| later.name == name) {
            continue;
        }
        if let Some((releases, fits, wanted)) = place(name, instruction) {
            ensure!(checker, releases, fits, span, "`!{name}` applies only to {wanted}");
        }
        let is_shared = matches!(name, "tbaa" | "alias.scope" | "noalias");
        let key = match attachment.value {
            Metadata::Id(id) if is_shared => Some((id, name == "tbaa")),
            _ => None,
        };
        if name == "DIAssignID" || key.is_some_and(|key| sound.contains(&key)) {
            continue;
        }
        let (Some(node), first) = (checker.node(&attachment.value), checker.found.len()) else {
            continue;
        };
        contents(checker, instruction, attachment, node);
        checker.relate(first, &attachment.value);
        sound.extend(key.filter(|_| checker.found.len() == first));
    }
}

/// Since when an attachment is limited to some instructions, whether this is one, and which.
fn place(name: &str, instruction: &Instruction) -> Option<(Releases, bool, &'static str)> {
    use Opcode::*;
    let (opcode, ty) = (instruction.opcode, instruction.ty);
    let is_pointer = ty.is_pointer() || ty == Type::Unknown;
    let is_access = matches!(opcode, Load | Store | Call | AtomicRmw | CmpXchg);
    Some(match name {
        "tbaa" => (ALL, is_access || opcode == VaArg, "an access to memory"),
        "range" => (ALL, matches!(opcode, Load | Call | Invoke), "a load or a call"),
        "nonnull" | "align" => (ALL, opcode == Load && is_pointer, "a load of a pointer"),
        "dereferenceable" | "dereferenceable_or_null" => (
            ALL,
            matches!(opcode, Load | IntToPtr) && is_pointer,
            "a pointer that is loaded or made",
        ),
        "fpmath" => (ALL, crate::types::holds_floats(ty, true), "a floating-point result"),
        "invariant.group" => (ALL, matches!(opcode, Load | Store), "a load or a store"),
        "noalias.addrspace" => (since(20), is_access, "an access to memory"),
        "memprof" | "callsite" => (since(15), instruction.call().is_some(), "a call"),
        _ => return None,
    })
}

fn contents(
    checker: &mut Checker<'_>,
    instruction: &Instruction,
    attachment: &Attachment,
    node: &Node,
) {
    let (name, span) = (attachment.name.as_str(), attachment.span);
    let only = match &*node.fields {
        [only] => {
            if let Metadata::Value(only) = &only.value {
                Some(&**only)
            } else {
                None
            }
        }
        _ => None,
    };
    let is_i64 =
        only.is_some_and(|only| only.ty == Type::Int(64) && crate::checker::may_be_integer(only));
    let (releases, fits, wanted) = match name {
        "tbaa" => return aliasing::access_tag(checker, node, span),
        "alias.scope" | "noalias" => return aliasing::scope_list(checker, node, span),
        "range" => return ranges(checker, node, instruction.ty.scalar(), span),
        "prof" => return weights(checker, instruction, node, span),
        "dereferenceable" | "dereferenceable_or_null" => (ALL, is_i64, "one `i64`"),
        "align" => {
            let bytes = only.and_then(|only| only.as_unsigned());
            let fits = is_i64 && bytes.is_none_or(|it| it.is_power_of_two() && it <= 1 << 32);
            (ALL, fits, "one `i64` that is a power of two")
        }
        "nonnull" => (since(16), node.fields.is_empty(), "nothing"),
        "fpmath" => {
            let fits = only.is_some_and(|only| match only.kind {
                ConstantKind::Float(bits) => {
                    only.ty == Type::Float(FloatKind::Float) && (1..0x7F80_0000).contains(&bits)
                }
                _ => crate::constants::is_unsettled(only),
            });
            (ALL, fits, "one positive `float`")
        }
        "annotation" => {
            let is_note =
                |it| is_string(it) || checker.may_be(it, |it| it.elements().all(is_string));
            (ALL, !node.fields.is_empty() && node.elements().all(is_note), "one or more strings")
        }
        "llvm.access.group" => {
            let is_group = |it: &Node| it.distinct && it.fields.is_empty();
            let fits = node.elements().all(|element| checker.may_be(element, is_group));
            (since(15), fits, "nothing, or a list of `distinct !{}`")
        }
        "callsite" => {
            (since(15), !node.fields.is_empty() && node.elements().all(holds_integer), "integers")
        }
        "memprof" => {
            let fits = node.elements().all(|it| checker.may_be(it, |it| it.fields.len() >= 2));
            (since(15), fits && !node.fields.is_empty(), "nodes with a call stack and a tag")
        }
        _ => return,
    };
    ensure!(checker, releases, fits, span, "`!{name}` holds {wanted}");
}

fn ranges(checker: &mut Checker<'_>, node: &Node, ty: Type, span: Span) {
    let bound = |element: &Metadata| match element {
        Metadata::Value(bound) if holds_integer(element) && bound.ty.agrees_with(ty) => {
            Some(bound.as_signed())
        }
        _ => None,
    };
    let bounds: Option<Vec<Option<i128>>> = node.elements().map(bound).collect();
    let Some(bounds) = bounds.filter(|bounds| !bounds.is_empty() && bounds.len() % 2 == 0) else {
        checker.error(span, "`!range` holds pairs of integers of the result's type");
        return;
    };
    let Some(bounds) = bounds.into_iter().collect::<Option<Vec<i128>>>() else { return };
    let pairs: Vec<&[i128]> = bounds.chunks_exact(2).collect();
    let is_proper = pairs.iter().all(|pair| pair[0] != pair[1]);
    ensure!(checker, since(17), is_proper, span, "the bounds of a range must differ");
    // Only the last range can wrap around, as the ranges rise and none may touch another.
    let is_ordered = bounds[..bounds.len() - 1].is_sorted_by(|low, high| low < high);
    ensure!(checker, !is_proper || is_ordered, span, "ranges must rise and not touch");
}

fn weights(checker: &mut Checker<'_>, instruction: &Instruction, node: &Node, span: Span) {
    use Opcode::*;
    let Some(kind) = node.elements().next().and_then(Metadata::as_str) else {
        checker.error(span, "`!prof` starts with a string that names its kind");
        return;
    };
    if kind != "branch_weights" {
        return;
    }
    let weights = node.elements().skip_while(|element| is_string(element));
    let (count, are_integers) =
        weights.fold((0, true), |(count, all), it| (count + 1, all && holds_integer(it)));
    let wanted = match instruction.opcode {
        Invoke if count == 1 => 1,
        Br if instruction.operands.len() == 1 => 1,
        Br | Select | Invoke => 2,
        Switch => instruction.operands.len() / 2,
        IndirectBr => instruction.operands.len() - 1,
        CallBr => instruction.targets().count(),
        Call => 1,
        opcode => return ensure!(checker, false, span, "`{opcode}` has no branch weights"),
    };
    ensure!(checker, count == wanted, span, "expected {wanted} branch weights, not {count}");
    ensure!(checker, are_integers, span, "a branch weight is an integer");
}

pub(crate) fn check_global(checker: &mut Checker<'_>, global: &Global) {
    let is_function = global.kind == GlobalKind::Function;
    let mut seen: Vec<&str> = Vec::new();
    for attachment in &global.attachments {
        let (name, span) = (attachment.name.as_str(), attachment.span);
        fields::check_use(checker, &attachment.value, span);
        let (Some(node), first) = (checker.node(&attachment.value), checker.found.len()) else {
            continue;
        };
        let elements: Vec<&Metadata> =
            node.elements().take(2).filter(|_| node.kind == NodeKind::Tuple).collect();
        let (releases, fits, wanted) = match (name, &elements[..]) {
            ("prof", _) if is_function && global.is_declaration() => {
                checker.error(span, "a declaration has no `!prof`");
                continue;
            }
            ("prof", [kind, count]) if is_function => {
                let fits = match kind.as_str() {
                    Some("function_entry_count" | "synthetic_function_entry_count") => {
                        matches!(count, Metadata::Value(_))
                    }
                    kind => kind == Some("unknown"),
                };
                (ALL, fits, "`!\"function_entry_count\"` and a count")
            }
            ("prof", _) if is_function => (ALL, false, "`!\"function_entry_count\"` and a count"),
            ("kcfi_type", _) if is_function => {
                let fits =
                    matches!(elements[..], [Metadata::Value(only)] if only.ty == Type::Int(32));
                (since(16), fits, "one `i32`")
            }
            ("associated", _) if global.kind != GlobalKind::IFunc => {
                let fits = matches!(elements[..], [Metadata::Value(only)]
                    if only.ty.is_pointer() && only.kind != ConstantKind::Global(global.name.clone()));
                (since(17), fits, "the address of one other global")
            }
            _ => continue,
        };
        ensure!(checker, releases, fits, span, "`!{name}` holds {wanted}");
        checker.relate(first, &attachment.value);
        if global.body.is_some() && name != "associated" {
            let is_first = !seen.contains(&name);
            ensure!(checker, releases, is_first, span, "a function has only one `!{name}`");
            seen.extend(is_first.then_some(name));
        }
    }
}
