//! What the second version newly says that no run can check.

use irlens_ir::{
    AttributeKey, AttributeSlot, Function, InstructionId, Keyword as K, Opcode, excerpt,
};
use rustc_hash::FxHashSet;

use crate::pair::{Pair, is_internal};
use crate::program::Program;
use crate::sameness::{each_attribute, said};
use crate::verdict::Gap;

/// Attachments that say something of more than one value or one access.
const UNCHECKED_ATTACHMENTS: [&str; 8] = [
    "tbaa",
    "noalias",
    "alias.scope",
    "invariant.load",
    "invariant.group",
    "callees",
    "fpmath",
    "noalias.addrspace",
];

pub fn gaps(pair: &Pair<'_>) -> Vec<Gap> {
    let (before, after) = (&*pair.before.subject, &*pair.after.subject);
    let had = said(before.target.module, &before.function.header.attributes);
    let header = each_attribute(after.target.module, &after.function.header.attributes);
    let mut words: Vec<&str> = Vec::new();
    for attribute in header.filter(|it| !had.contains(&(it.slot, &it.key, &it.value))) {
        if let AttributeKey::Word(word) = attribute.key
            && !is_borne_out(after, attribute.slot, word)
            && !words.contains(&word.text())
        {
            words.push(word.text());
        }
    }
    let list = words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    let of_header =
        (!words.is_empty()).then(|| Gap::new(format!("its new {list} could not be checked")));

    let kinds = |function: &'_ Function| -> FxHashSet<&'static str> {
        let all = function.all_instructions().flat_map(|id| &function[id].attachments);
        all.filter_map(|it| UNCHECKED_ATTACHMENTS.into_iter().find(|name| it.name == *name))
            .collect()
    };
    let (old, new) = (kinds(&before.function), kinds(&after.function));
    let of_attachment = |name: &str| {
        let id = after
            .function
            .all_instructions()
            .find(|&id| after.function[id].attachment(name).is_some())?;
        let reason = format!("its new `!{}` could not be checked", excerpt(name));
        Some(Gap { span: Some(after.function[id].span), ..Gap::new(reason) })
    };
    let added =
        UNCHECKED_ATTACHMENTS.into_iter().filter(|name| new.contains(name) && !old.contains(name));
    let never_freed = |program: &Program<'_>| -> Vec<InstructionId> {
        let (module, function) = (program.target.module, &*program.function);
        let says = |&id: &InstructionId| {
            let callee = function.callee(id).and_then(|name| module.global(name));
            let own = function[id].call().map(|call| &call.attributes);
            let all = own.into_iter().chain(callee.map(|it| &it.attributes));
            all.flat_map(|it| &it.0).any(|it| it.keyword() == K::Nofreeobj)
        };
        function.all_instructions().filter(says).collect()
    };
    let claims = never_freed(after);
    let of_call = claims.last().filter(|_| claims.len() > never_freed(before).len()).map(|&id| {
        let span = Some(after.function[id].span);
        Gap { span, ..Gap::new("its new `nofreeobj` could not be checked") }
    });
    let of_interface = changed_interface(before, after);
    of_header
        .into_iter()
        .chain(of_interface)
        .chain(of_call)
        .chain(added.filter_map(of_attachment))
        .collect()
}

/// Callers in other modules go on calling the function in the old way.
fn changed_interface(before: &Program<'_>, after: &Program<'_>) -> Option<Gap> {
    let [old, new] = [before, after].map(|program| {
        let attributes = &program.function.header.attributes;
        let is_of_passing = |it: &(AttributeSlot, K)| {
            matches!(it.1, K::Signext | K::Zeroext | K::Inreg | K::Byval | K::Sret | K::Nest)
        };
        let words = attributes.0.iter().map(|it| (it.slot, it.keyword()));
        (attributes.convention(), words.filter(is_of_passing).collect::<FxHashSet<_>>())
    });
    (old != new && !is_internal(&after.function.header))
        .then(|| Gap::new("it is called in another way now, and its callers could not be checked"))
}

/// Whether a new attribute of the function promises nothing, is checked by its runs, or plainly holds.
fn is_borne_out(program: &Program<'_>, slot: AttributeSlot, word: K) -> bool {
    let (module, function) = (program.target.module, &*program.function);
    let callees_say = |words: &[K]| {
        let says = |id: InstructionId| {
            let callee = function.callee(id).and_then(|name| module.global(name));
            let all = function[id]
                .call()
                .map(|call| &call.attributes)
                .into_iter()
                .chain(callee.map(|it| &it.attributes));
            all.flat_map(|it| it.of_function(module)).any(|it| words.contains(&it.keyword()))
        };
        function.all_instructions().filter(|&id| function[id].call().is_some()).all(says)
    };
    let calls_nothing = || {
        let mut calls = function.all_instructions().filter(|&id| function[id].call().is_some());
        calls.all(|id| {
            function.callee(id).and_then(|it| it.text()).is_some_and(|it| it.starts_with("llvm."))
        })
    };
    let has = |test: &dyn Fn(InstructionId) -> bool| function.all_instructions().any(test);
    let synchronises = |id: InstructionId| {
        function[id].flags.has(K::Volatile)
            || function[id].memory().is_some_and(|it| it.ordering.is_some())
    };
    let stores_pointer = |id: InstructionId| match function[id].opcode {
        Opcode::Store | Opcode::Ret => function[id].operands.first().is_some_and(|it| {
            !function.type_of(it.value).is_int() && !function.type_of(it.value).is_float()
        }),
        opcode => matches!(opcode, Opcode::PtrToInt | Opcode::AtomicRmw | Opcode::CmpXchg),
    };
    match (slot, word) {
        (AttributeSlot::Function, K::Nounwind) => {
            callees_say(&[word]) && !has(&|id| function[id].opcode == Opcode::Resume)
        }
        (AttributeSlot::Function, K::Nofree) => callees_say(&[word]),
        (AttributeSlot::Function, K::Nosync) => {
            (calls_nothing() || callees_say(&[word])) && !has(&synchronises)
        }
        (AttributeSlot::Function, K::Norecurse | K::Nocallback) => {
            callees_say(&[word, K::Nocallback])
        }
        (AttributeSlot::Function, K::Willreturn | K::Mustprogress) => {
            callees_say(&[K::Willreturn]) && !program.has_loop()
        }
        (_, K::Memory | K::Readnone | K::Readonly | K::Writeonly | K::Argmemonly | K::Nofree) => {
            calls_nothing()
        }
        (_, K::Nocapture | K::Captures) => calls_nothing() && !has(&stores_pointer),
        (
            _,
            K::Noalias
            | K::Nofreeobj
            | K::Initializes
            | K::Writable
            | K::DeadOnUnwind
            | K::DeadOnReturn,
        ) => false,
        (
            _,
            K::Speculatable
            | K::Inaccessiblememonly
            | K::InaccessiblememOrArgmemonly
            | K::Nocreateundeforpoison,
        ) => false,
        _ => true,
    }
}
