//! Cuts in what surrounds the code: other definitions, attributes, settings and global names.

use irlens_ir::{
    Attributes, Definition, Edit, EntityKind, Global, Metadata, Name, Span, Symbol, Type,
};
use rustc_hash::FxHashMap;

use crate::names::Namer;
use crate::sites::Sites;
use crate::subject::Subject;

/// Turns other functions, variables and aliases into declarations.
pub(crate) fn definitions(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let edit = |definition: Definition<'_>| {
        let global = definition.entity.global()?;
        let is_cut = global.name != subject.function && !global.is_declaration() && sites.take();
        is_cut.then(|| subject.module.replacement(definition, declaration(global)))
    };
    subject.module.definitions().filter_map(edit).collect()
}

/// Turns other functions into declarations that make the same promises.
pub(crate) fn bodies(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let edit = |definition: Definition<'_>| {
        let global = definition.entity.global().filter(|it| it.name != subject.function)?;
        let Type::Function(signature) = global.ty else { return None };
        let written = |span: Span| &definition.segment.text.as_str()[span];
        let parameters = global.parameters.iter().map(|it| written(it.span));
        let list: Vec<&str> = parameters.chain(signature.variadic.then_some("...")).collect();
        let groups = global.attributes.0.iter().map(|it| written(it.span));
        let groups: Vec<&str> = groups.filter(|it| it.starts_with('#')).collect();
        let (result, name, list, groups) =
            (signature.result, &global.name, list.join(", "), groups.join(" "));
        sites.take().then(|| {
            subject
                .module
                .replacement(definition, format!("declare {result} @{name}({list}) {groups}"))
        })
    };
    subject.module.functions().filter_map(edit).collect()
}

fn declaration(global: &Global) -> String {
    match global.ty {
        Type::Function(signature) => signature.declaration(&global.name),
        ty => format!("@{} = external global {ty}", global.name),
    }
}

/// Removes attributes and modifiers from globals, calls and attribute groups.
pub(crate) fn attributes(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let module = &subject.module;
    let mut spans: Vec<Span> = Vec::new();
    let written =
        |attributes: &Attributes| attributes.0.iter().map(|it| it.span).collect::<Vec<_>>();
    for definition in module.definitions() {
        let own = match &definition.entity.kind {
            EntityKind::Global(global) => {
                let has_body = global.body.is_some();
                let attachments =
                    global.attachments.iter().filter(|it| !has_body || it.name != "dbg");
                [written(&global.attributes), attachments.map(|it| it.span).collect()].concat()
            }
            EntityKind::AttributeGroup(_, attributes) => written(attributes),
            _ => continue,
        };
        spans.extend(own.into_iter().map(|it| it.shifted(module.start_of(definition.segment_id))));
    }
    for body in &subject.bodies {
        let calls = body.function.all_instructions().filter_map(|id| body.function[id].call());
        let own = calls.flat_map(|call| written(&call.attributes));
        spans.extend(own.map(|span| body.replace(span, "").span));
    }
    let with_separator = |span: Span| {
        let before = subject.text[..span.start as usize].trim_end_matches(' ');
        Span::new(before.strip_suffix(',').unwrap_or(before).len() as u32, span.end)
    };
    let chosen = spans.into_iter().filter(|_| sites.take());
    chosen.map(|span| Edit { span: with_separator(span), text: String::new() }).collect()
}

/// Removes the target, and the named metadata and module flags that debug info can do without.
pub(crate) fn module_settings(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let module = &subject.module;
    let has_debug_info = module.named_metadata("llvm.dbg.cu").next().is_some();
    let is_version = |flag: &Metadata| {
        let key = module.node(flag).and_then(|flag| flag.elements().nth(1)?.as_str());
        has_debug_info && key == Some("Debug Info Version")
    };
    let edit = |definition: Definition<'_>| {
        let text = match &definition.entity.kind {
            EntityKind::NamedMetadata(named) if named.0 == "llvm.dbg.cu" => return None,
            EntityKind::NamedMetadata(named) if named.0 == "llvm.module.flags" => {
                let kept = named.1.elements().filter(|flag| is_version(flag) || !sites.take());
                let kept: Vec<String> = kept.map(Metadata::to_string).collect();
                let flags = format!("!llvm.module.flags = !{{{}}}", kept.join(", "));
                if kept.is_empty() { String::new() } else { flags }
            }
            EntityKind::NamedMetadata(_) | EntityKind::DataLayout(_) | EntityKind::Triple(_) => {
                sites.take().then(String::new)?
            }
            _ => return None,
        };
        Some(subject.module.replacement(definition, text))
    };
    module.definitions().filter_map(edit).collect()
}

/// Gives globals and types neutral names. That of a library function may have to stay.
pub(crate) fn names(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let module = &subject.module;
    let (mut namer, mut renamed) = (Namer::default(), FxHashMap::default());
    for definition in module.definitions() {
        let (name, stem) = match &definition.entity.kind {
            EntityKind::Type(named) => (&named.0, "struct.type"),
            EntityKind::Global(global) => match global.ty {
                Type::Function(_) if global.body.is_some() => (&global.name, "other"),
                Type::Function(_) => (&global.name, "use"),
                _ => (&global.name, "global"),
            },
            _ => continue,
        };
        let text = name.plain();
        let is_neutral = text.trim_end_matches(|it: char| it.is_ascii_digit()) == stem;
        let stays = is_neutral || text == "stop" || text.starts_with("llvm.");
        if !stays && *name != subject.function && sites.take() {
            let new = namer.fresh(stem, |name| is_defined(subject, name));
            renamed.extend(definition.entity.symbol().map(|old| (old, new)));
        }
    }
    renaming(subject, &renamed)
}

pub(crate) fn with_plain_function_name(subject: &Subject) -> Option<Subject> {
    let is_taken = |name: &Name| *name != subject.function && is_defined(subject, name);
    let name = Namer::default().fresh("f", is_taken);
    let renamed = [(Symbol::Global(subject.function.clone()), name.clone())];
    let text = subject.text_with(&renaming(subject, &renamed.into_iter().collect()));
    Subject::new(text, name, subject.variable.clone())
}

fn is_defined(subject: &Subject, name: &Name) -> bool {
    [Symbol::Global, Symbol::Type]
        .iter()
        .any(|symbol| subject.module.defines(&symbol(name.clone())))
}

fn renaming(subject: &Subject, renamed: &FxHashMap<Symbol, Name>) -> Vec<Edit> {
    subject.module.renaming(|old| match old {
        Symbol::Type(_) => renamed.get(old).cloned().map(Symbol::Type),
        // A bare `comdat` finds its comdat by the global's name.
        Symbol::Comdat(name) => {
            renamed.get(&Symbol::Global(name.clone())).cloned().map(Symbol::Comdat)
        }
        _ => renamed.get(old).cloned().map(Symbol::Global),
    })
}
