//! Globals, callees, intrinsics, comdats and attribute groups.

use irlens_ir::{
    Definition, FunctionType, Global, GlobalKind, Intrinsic, Keyword, Module, Name, Span, Symbol,
    Type, excerpt,
};

use super::{Completion, CompletionKind, Context, Offers};
use crate::features::help;
use crate::features::symbols::likeness;

/// The definitions of the symbols that `name` picks and that match what is typed, in text order.
fn matching<'a>(
    module: &'a Module,
    typed: &str,
    name: impl Fn(&Symbol) -> Option<&str>,
) -> Vec<Definition<'a>> {
    let symbols = module.names().filter(|symbol| {
        name(symbol).is_some_and(|name| name.is_empty() || likeness(typed, name).is_some())
    });
    let mut found: Vec<Definition<'a>> =
        symbols.filter_map(|symbol| module.lookup(symbol)).collect();
    found.sort_by_cached_key(|&found| module.span_of(found).start);
    found
}

fn each_global(
    context: &Context<'_>,
    offers: &mut Offers<'_>,
    mut visit: impl FnMut(&mut Offers<'_>, &Global),
) {
    if !matches!(context.sigil, None | Some('@')) {
        return;
    }
    let all = matching(context.document.module(), offers.typed, |symbol| match symbol {
        Symbol::Global(name) => Some(name.text().unwrap_or("")),
        _ => None,
    });
    for global in all.iter().filter_map(|found| found.entity.global()) {
        if offers.is_full() {
            return;
        }
        visit(offers, global);
    }
}

/// The globals whose address has type `ty`.
pub(super) fn addresses(context: &Context<'_>, offers: &mut Offers<'_>, ty: Type) {
    // Until their sigil is typed, thousands of them would crowd out the words.
    let mut room =
        if context.sigil.is_some() || !offers.typed.is_empty() { usize::MAX } else { 32 };
    if !Type::PTR.agrees_with(ty) && !ty.is_pointer() {
        return;
    }
    each_global(context, offers, |offers, global| {
        let space = global
            .attributes
            .modifier(Keyword::Addrspace)
            .and_then(|space| space.integer())
            .unwrap_or(0);
        let is_fit = match ty {
            Type::Pointer { space: wanted, pointee } => {
                u64::from(wanted) == space && pointee.is_none_or(|pointee| *pointee == global.ty)
            }
            _ => true,
        };
        let is_intrinsic = global.name.text().is_some_and(|name| name.starts_with("llvm."));
        let kind = if global.kind == GlobalKind::Function {
            CompletionKind::Function
        } else {
            CompletionKind::Global
        };
        if is_fit
            && !is_intrinsic
            && room > 0
            && let Some(item) = offers.add(kind, &format!("@{}", global.name))
        {
            item.detail = excerpt(&global.ty.to_string());
            room -= 1;
        }
    });
}

/// The functions that fit the type that a call has `stated`. With none, each brings its type.
pub(super) fn callees(context: &Context<'_>, offers: &mut Offers<'_>, stated: Option<Type>) {
    let module = context.document.module();
    let is_fit = |ty: Type| match (stated, ty) {
        (Some(stated @ Type::Function(_)), _) => stated.agrees_with(ty),
        (_, Type::Function(function)) => {
            stated.is_none_or(|stated| stated.agrees_with(function.result))
        }
        _ => false,
    };
    let has_arguments = module
        .pieces(Span::new(context.word.end, module.len()))
        .next()
        .is_some_and(|rest| rest.starts_with('('));
    let add = |offers: &mut Offers<'_>, name: &Name, ty: Type| {
        let (Type::Function(function), true) = (ty, is_fit(ty)) else { return };
        let Some(item) = offers.add(CompletionKind::Function, &format!("@{name}")) else { return };
        item.detail = ty.to_string();
        item.summary = name.text().and_then(help::intrinsic).map(|help| help.summary);
        if stated.is_none() {
            item.pieces[0] =
                format!("{} @{name}", if function.variadic { ty } else { function.result });
        }
        if !has_arguments {
            add_arguments(item, &function);
        }
        if module.global(name).is_none() {
            item.declaration = module
                .definition_at(context.statement.start)
                .map(|caller| module.addition_beside(caller, &function.declaration(name)));
        }
    };
    each_global(context, offers, |offers, global| add(offers, &global.name, global.ty));
    if !offers.typed.starts_with("@l") && offers.typed.len() < 3 {
        offers.expect_more();
        return;
    }
    let result =
        stated.map(|ty| if let Type::Function(function) = ty { function.result } else { ty });
    for intrinsic in Intrinsic::all(context.settings.llvm_version) {
        let instances = instances(intrinsic, result, offers.typed);
        instances.iter().for_each(|(name, ty)| add(offers, &Name::from(name.as_str()), *ty));
        if instances.is_empty() && intrinsic.is_overloaded() {
            general(offers, intrinsic);
        }
    }
}

fn add_arguments(item: &mut Completion, function: &FunctionType) {
    let mut separator = "(";
    for parameter in &function.parameters {
        let last = item.pieces.len() - 1;
        item.pieces[last].push_str(&format!("{separator}{parameter} "));
        item.pieces.push(String::new());
        separator = ", ";
    }
    let last = item.pieces.len() - 1;
    item.pieces[last].push_str(if function.parameters.is_empty() { "()" } else { ")" });
}

/// The likely full names of an intrinsic that returns `result`, each with its type.
fn instances(intrinsic: &Intrinsic, result: Option<Type>, typed: &str) -> Vec<(String, Type)> {
    let stem = &intrinsic.name;
    if likeness(typed, stem).is_none() && !typed.trim_start_matches('@').starts_with(stem.as_str())
    {
        return Vec::new();
    }
    let own = result.and_then(suffix).unwrap_or_else(|| "i32".to_owned());
    let suffixes = [
        "",
        &format!(".{own}"),
        ".p0",
        ".p0.p0.i64",
        ".p0.i64",
        &format!(".{own}.p0"),
        &format!(".{own}.i32"),
        ".f64",
    ];
    let names = suffixes.iter().map(|suffix| format!("{stem}{suffix}"));
    names.filter_map(|name| intrinsic.function_type(&name).map(|ty| (name, ty))).collect()
}

/// How a type is spelled in the name of an intrinsic. For a pair with a flag, its first half.
fn suffix(ty: Type) -> Option<String> {
    Some(match ty {
        Type::Int(_) | Type::Byte(_) => ty.to_string(),
        Type::Float(irlens_ir::FloatKind::BFloat) => "bf16".to_owned(),
        Type::Float(kind) => format!("f{}", kind.bits()),
        Type::Pointer { space, .. } => format!("p{space}"),
        Type::Vector(vector) => format!(
            "{}v{}{}",
            if vector.scalable { "nx" } else { "" },
            vector.length,
            suffix(vector.element)?
        ),
        Type::Struct(body) => suffix(*body.fields.first()?)?,
        _ => return None,
    })
}

fn general(offers: &mut Offers<'_>, intrinsic: &Intrinsic) {
    if let Some(item) = offers.add(CompletionKind::Function, &format!("@{}", intrinsic.name)) {
        intrinsic.signature.clone_into(&mut item.detail);
        item.summary = help::intrinsic(&intrinsic.name).map(|help| help.summary);
    }
}

pub(super) fn intrinsic_names(context: &Context<'_>, offers: &mut Offers<'_>) {
    Intrinsic::all(context.settings.llvm_version).for_each(|intrinsic| general(offers, intrinsic));
}

/// Comdats and attribute groups.
pub(super) fn groups(context: &Context<'_>, offers: &mut Offers<'_>) {
    let all = matching(context.document.module(), offers.typed, |symbol| match symbol {
        Symbol::Comdat(name) => name.text(),
        Symbol::AttributeGroup(_) => Some(""),
        _ => None,
    });
    for found in all {
        if let Some(item) = offers
            .add(CompletionKind::Constant, &found.segment.text.as_str()[found.entity.name_span])
        {
            item.detail = excerpt(found.text().split_once('=').map_or("", |parts| parts.1.trim()));
        }
    }
}
