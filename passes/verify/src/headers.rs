//! The headers of declarations and definitions.

use irlens_ir::{AttributeSlot, Global, Intrinsic, Keyword as K, Name, Span, Type, excerpt};
use irlens_syntax::releases::since;
use rustc_hash::FxHashSet;

use crate::attributes::{self};
use crate::checker::Checker;
use crate::constants::is_intrinsic;
use crate::signature::{Owner, Signature};

pub(crate) fn check(checker: &mut Checker<'_>, function: &Global, span: Span) {
    let Type::Function(ty) = function.ty else { return };
    let signature =
        Signature { result: ty.result, parameters: &ty.parameters, fixed: ty.parameters.len() };
    if function.is_declaration() {
        declaration(checker, function);
    }
    if let Some(name) = function.name.text().filter(|_| is_intrinsic(function)) {
        let is_listed = !Intrinsic::forms(name).is_empty();
        // LLVM 22 lets a name that it does not know be defined.
        let may_be_defined = function.is_declaration() || !is_listed;
        ensure!(checker, may_be_defined, span, "an intrinsic cannot be defined");
        // LLVM gives the intrinsics that it knows their attributes itself.
        if is_listed || Intrinsic::may_be_unlisted(name) {
            attributes::check_spelling(checker, &function.attributes);
        } else {
            attributes::check(checker, &function.attributes, signature, Owner::Intrinsic);
        }
        return;
    }
    attributes::check(checker, &function.attributes, signature, Owner::Function);
    for parameter in &function.parameters {
        let (ty, span) = (parameter.ty, parameter.span);
        let is_special = matches!(ty, Type::Token | Type::Metadata | Type::X86Amx);
        ensure!(checker, !is_special, span, "only an intrinsic takes `{ty}`");
        ensure!(checker, since(21), ty != Type::Label, span, "a parameter cannot be a `label`");
    }
    let result = ty.result;
    let is_special = matches!(result, Type::Token | Type::X86Amx);
    ensure!(checker, !is_special, span, "only an intrinsic returns `{result}`");
    calling_convention(checker, function, ty.variadic, span);
}

/// Lowering a body checks the names of its parameters, but a declaration has none.
fn declaration(checker: &mut Checker<'_>, function: &Global) {
    if let Some(personality) = function.attributes.modifier(K::Personality) {
        checker.error(personality.span, "a declaration has no `personality`");
    }
    let mut seen: FxHashSet<&Name> = FxHashSet::default();
    for (name, span) in function.parameters.iter().filter_map(|parameter| parameter.name.as_ref()) {
        if name.text().is_some_and(|text| !text.is_empty()) && !seen.insert(name) {
            checker
                .error(*span, format_args!("`%{}` is defined twice", excerpt(&name.to_string())));
        }
    }
}

fn calling_convention(checker: &mut Checker<'_>, function: &Global, variadic: bool, span: Span) {
    let (word, _) = function.attributes.convention();
    let is_kernel = matches!(
        word,
        K::AmdgpuKernel | K::SpirKernel | K::AmdgpuCsChain | K::AmdgpuCsChainPreserve
    );
    let is_shader = is_kernel
        || matches!(word, K::AmdgpuVs | K::AmdgpuHs | K::AmdgpuGs | K::AmdgpuPs | K::AmdgpuCs);
    let is_fixed = is_shader
        || matches!(word, K::Fastcc | K::Coldcc | K::IntelOclBicc | K::PtxKernel | K::PtxDevice);
    ensure!(checker, !is_fixed || !variadic, span, "a `{word}` function cannot take `...`");
    let returns = is_kernel && function.result() != Type::Void;
    ensure!(checker, !returns, span, "a `{word}` function returns `void`");
    if word == K::X86Intrcc && !function.parameters.is_empty() {
        let is_frame = function.attributes.get(AttributeSlot::Parameter(0), K::Byval).is_some();
        ensure!(checker, is_frame, span, "an interrupt handler takes its frame `byval`");
    }
    if word == K::AmdgpuGfxWholeWave {
        let is_masked = function.parameters.first().is_some_and(|first| first.ty == Type::BOOL);
        ensure!(checker, since(22), is_masked, span, "a `{word}` function takes an `i1` first");
    }
    let of_parameters = function
        .attributes
        .0
        .iter()
        .filter(|it| is_shader && matches!(it.slot, AttributeSlot::Parameter(_)));
    for (keyword, span) in of_parameters.map(|attribute| (attribute.keyword(), attribute.span)) {
        let in_memory = keyword == K::Sret
            || (word != K::SpirKernel
                && matches!(keyword, K::Byval | K::Inalloca | K::Preallocated));
        ensure!(checker, !in_memory, span, "a `{word}` function takes nothing `{keyword}`");
    }
}
