//! Linkage, visibility and comdats of every global, and the rules for variables.

use irlens_ir::{
    Attribute, AttributeSlot, Constant, ConstantKind, Global, GlobalKind, Keyword as K,
    KeywordClass, Span, Type, unescape,
};
use irlens_syntax::releases::since;

use crate::checker::Checker;
use crate::constants::{self, Role, is_unsettled, is_zero};
use crate::types::shown;
use crate::{aliases, attachments, attributes, headers};

pub(crate) fn check(checker: &mut Checker<'_>, global: &Global, span: Span) {
    let is_cut = global.name.text().is_some_and(|name| unescape(name).contains(&0));
    ensure!(checker, !is_cut, span, "a name cannot hold a zero byte");
    modifier_order(checker, global);
    linkage(checker, global, span);
    if let Some((value, span)) = &global.value {
        constants::check(checker, value, *span, Role::Value);
    }
    attachments::check_global(checker, global);
    match global.kind {
        GlobalKind::Function => return headers::check(checker, global, span),
        GlobalKind::Alias | GlobalKind::IFunc => aliases::check(checker, global, span),
        GlobalKind::Variable | GlobalKind::Constant => variable(checker, global, span),
    }
    attributes::check_spelling(checker, &global.attributes);
}

/// The words before a type have a fixed order, and there is at most one of each kind.
fn modifier_order(checker: &mut Checker<'_>, global: &Global) {
    let is_function = global.kind == GlobalKind::Function;
    let rank = |attribute: &Attribute| match attribute.keyword() {
        word if word.class() == KeywordClass::Linkage => Some(0),
        K::DsoLocal | K::DsoPreemptable => Some(1),
        K::Default | K::Hidden | K::Protected => Some(2),
        K::Dllimport | K::Dllexport => Some(3),
        word if word.class() == KeywordClass::CallingConvention => Some(4),
        K::ThreadLocal => Some(4),
        K::UnnamedAddr | K::LocalUnnamedAddr => Some(5),
        K::Addrspace => Some(6),
        K::ExternallyInitialized => Some(7),
        _ => None,
    };
    let mut previous: Option<(u8, K)> = None;
    for attribute in global.attributes.of(AttributeSlot::Modifier) {
        let (Some(rank), word, span) = (rank(attribute), attribute.keyword(), attribute.span)
        else {
            continue;
        };
        if let Some((_, other)) = previous.filter(|previous| previous.0 >= rank) {
            checker.error(span, format_args!("`{word}` cannot follow `{other}`"));
        }
        let fits = !is_function || !matches!(word, K::ThreadLocal | K::ExternallyInitialized);
        ensure!(checker, fits, span, "a function cannot be `{word}`");
        previous = Some((rank, word));
    }
}

fn linkage(checker: &mut Checker<'_>, global: &Global, name: Span) {
    let (linkage, attributes) = (global.linkage(), &global.attributes);
    let span = attributes.modifier(linkage).map_or(name, |written| written.span);
    let is_local = matches!(linkage, K::Private | K::Internal);
    let (fits, what) = match global.kind {
        GlobalKind::Function if global.is_declaration() => {
            (matches!(linkage, K::External | K::ExternWeak), "a declaration")
        }
        GlobalKind::Function => {
            (!matches!(linkage, K::ExternWeak | K::Common | K::Appending), "a definition")
        }
        GlobalKind::Alias => {
            (!matches!(linkage, K::ExternWeak | K::Common | K::Appending), "an alias")
        }
        GlobalKind::IFunc => {
            (!matches!(linkage, K::ExternWeak | K::Common | K::Appending), "an ifunc")
        }
        _ => {
            let is_array = matches!(global.ty, Type::Array(_) | Type::Unknown);
            (linkage != K::Appending || is_array, "a variable that is no array")
        }
    };
    ensure!(checker, fits, span, "{what} cannot be `{linkage}`");
    let has = |word: K| attributes.modifier(word).is_some();
    for attribute in attributes.of(AttributeSlot::Modifier) {
        let (word, span) = (attribute.keyword(), attribute.span);
        match word {
            K::Hidden | K::Protected => {
                ensure!(checker, !is_local, span, "what is `{linkage}` cannot be `{word}`");
                let is_imported = has(K::Dllimport);
                ensure!(checker, !is_imported, span, "what is `dllimport` cannot be `{word}`");
                let is_exported = word == K::Hidden && has(K::Dllexport);
                ensure!(checker, since(16), !is_exported, span, "`dllexport` cannot be `hidden`");
            }
            K::Dllimport => {
                let fits = global.is_external() && !has(K::DsoLocal);
                ensure!(
                    checker,
                    fits,
                    span,
                    "what is `dllimport` is neither defined nor local here"
                );
            }
            K::Dllexport => {
                ensure!(checker, since(16), !is_local, span, "`{linkage}` is not exported")
            }
            K::Comdat => {
                ensure!(checker, !global.is_external(), span, "a declaration is in no comdat");
                ensure!(checker, linkage != K::Common, span, "what is `common` is in no comdat");
            }
            _ => {}
        }
    }
}

fn variable(checker: &mut Checker<'_>, global: &Global, span: Span) {
    let (ty, found) = (global.ty, shown(global.ty));
    let is_storable = !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Token)
        && !matches!(ty, Type::Function(_) | Type::X86Amx)
        && !checker.contents(ty).is_scalable;
    ensure!(checker, is_storable, span, "a global variable cannot have type {found}");
    if let Some((value, span)) = global.value.as_ref().filter(|_| global.linkage() == K::Common) {
        let is_zero = is_zero(value) || is_unsettled(value);
        ensure!(checker, is_zero, *span, "a `common` variable starts as zero");
        let is_variable = global.kind == GlobalKind::Variable;
        ensure!(checker, is_variable, *span, "a `common` variable cannot be `constant`");
    }
    if let Some(
        name @ ("llvm.used" | "llvm.compiler.used" | "llvm.global_ctors" | "llvm.global_dtors"),
    ) = global.name.text()
    {
        special(checker, global, name, span);
    }
}

/// The arrays that LLVM itself reads.
fn special(checker: &mut Checker<'_>, global: &Global, name: &str, span: Span) {
    let is_appended = global.value.is_none() || global.linkage() == K::Appending;
    ensure!(checker, is_appended, span, "`@{name}` must be `appending`");
    let Type::Array(array) = global.ty else { return };
    if !name.ends_with("used") {
        let fields = checker.module.struct_body(array.element).map(|body| &body.fields[..]);
        let fits = matches!(fields, Some([Type::Int(32), function, data])
            if function.is_pointer() && data.is_pointer());
        let fits = fits || checker.is_unknown(array.element);
        return ensure!(checker, fits, span, "`@{name}` is an array of `{{ i32, ptr, ptr }}`");
    }
    let is_typed = require!(checker, array.element.is_pointer(), span, "`@{name}` holds pointers");
    if let Some((value, span)) = global.value.as_ref().filter(|_| is_typed) {
        let is_global = |member: &Constant| {
            let member = constants::stripped(member);
            matches!(member.kind, ConstantKind::Global(_)) || is_unsettled(member)
        };
        let fits = is_unsettled(value)
            || array.length == 0
            || (!value.operands().is_empty() && value.operands().iter().all(is_global));
        ensure!(checker, fits, *span, "`@{name}` lists globals by name");
    }
}
