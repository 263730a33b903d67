//! Everything that can be said of a segment without running it: the verifier, and the static
//! checks of debug info. Each file holds one family of rules.
//!
//! A check reads the rest of the module only through lookups, which are noted, so its result holds
//! until its own segment or a symbol that it read changes. It reports only in its own segment, and
//! is silent about whatever already has an error.

#[macro_use]
mod checker;

mod aliases;
mod aliasing;
mod attachments;
mod attribute_arguments;
mod attributes;
mod bundles;
mod call_site;
mod calls;
mod constants;
mod data_layout;
mod dbg_bodies;
mod dbg_dominance;
mod dbg_expressions;
mod dbg_nodes;
mod dbg_redundant;
mod dbg_units;
mod exceptions;
mod fields;
mod function_attributes;
mod globals;
mod headers;
mod inline_asm;
mod instructions;
mod intrinsic_calls;
mod intrinsic_rules;
mod memory;
mod named_metadata;
mod names;
mod operations;
mod phis;
mod release;
mod release_words;
mod signature;
mod ssa_dominance;
mod summaries;
mod tail_calls;
mod types;
mod use_list_orders;

use irlens_ir::{Diagnostic, Entity, EntityKind, Function, Metadata, Module, SegmentId, Symbol};

pub use self::checker::CheckOptions;
use self::checker::Checker;
use irlens_analysis::{Cfg, Dominators};

/// The diagnostics of one segment, in text order.
pub fn check_segment(module: &Module, id: SegmentId, options: CheckOptions) -> Vec<Diagnostic> {
    check_segment_with(module, id, options, &drop)
}

/// Like [`check_segment`], but each function that it lowers then goes to `keep`.
pub fn check_segment_with(
    module: &Module,
    id: SegmentId,
    options: CheckOptions,
    keep: &dyn Fn(Function),
) -> Vec<Diagnostic> {
    let segment = module.segment(id);
    let mut checker = Checker::new(module, &segment.text, options);
    checker.found.extend_from_slice(&segment.diagnostics);
    names::check(module, id, &mut checker.found);
    release::check(&mut checker, &segment.entities);
    for definition in module.definitions_in(id) {
        let entity = definition.entity;
        checker.enter(entity.span);

        if !entity.broken {
            check_entity(&mut checker, entity);
        }
        if let Some(function) = module.lower(definition) {
            check_body(&mut checker, &function, true);
            keep(function);
        }
    }
    checker.found.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
    checker.found.dedup();
    checker.found
}

/// The diagnostics of a function body, those of lowering included. Which words the chosen release
/// can read is a matter of the text, and so is left to [`check_segment`].
pub fn check_function(
    module: &Module,
    function: &Function,
    options: CheckOptions,
) -> Vec<Diagnostic> {
    body_diagnostics(module, function, options, true)
}

/// The first error of a function body. Cheaper than `check_function`: debug info is not checked.
pub fn first_error(module: &Module, function: &Function) -> Option<Diagnostic> {
    let found = body_diagnostics(module, function, CheckOptions::default(), false);
    found.into_iter().filter(Diagnostic::is_obstacle).min_by_key(|error| error.span)
}

fn body_diagnostics(
    module: &Module,
    function: &Function,
    options: CheckOptions,
    debug_info: bool,
) -> Vec<Diagnostic> {
    let mut checker = Checker::new(module, &function.source, options);
    checker.enter(function.span);
    check_body(&mut checker, function, debug_info);
    checker.found
}

fn check_entity(checker: &mut Checker<'_>, entity: &Entity) {
    let (name, module) = (entity.name_span, checker.module);
    match &entity.kind {
        EntityKind::Metadata(id, node) => {
            fields::check(checker, node, &Metadata::Id(*id), entity.span)
        }
        EntityKind::Global(global) => {
            globals::check(checker, global, name);
            dbg_units::check_global(checker, global);
        }
        EntityKind::Type(definition) => {
            definition
                .1
                .inspect(|&body| types::check_definition(checker, &definition.0, body, name));
        }
        EntityKind::AttributeGroup(_, members) => {
            attributes::check_spelling(checker, members);
            ensure!(checker, !members.0.is_empty(), name, "an attribute group cannot be empty");
        }
        EntityKind::NamedMetadata(named) => {
            named_metadata::check(checker, &named.0, &named.1, name)
        }
        // LLVM reads only the last data layout.
        EntityKind::DataLayout(layout)
            if module
                .lookup_all(&Symbol::DataLayout)
                .last()
                .is_some_and(|last| last.is(entity)) =>
        {
            data_layout::check(checker, &layout.text, entity.span)
        }
        EntityKind::Summary(_) => summaries::check(checker, entity.span),
        EntityKind::UseListOrder => drop(use_list_orders::check(checker, entity.span)),
        _ => {}
    }
}

fn check_body(checker: &mut Checker<'_>, function: &Function, debug_info: bool) {
    let module = checker.module;
    checker.found.extend_from_slice(&function.diagnostics);
    instructions::check(checker, function);
    instructions::check_parameter_uses(checker, function);
    release::check_numbering(checker, function);
    memory::check_swift_errors(checker, function);
    use_list_orders::check_in_body(checker, function);
    if function.has_sound_cfg {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        phis::check(checker, function, &cfg);
        exceptions::check(checker, function, &cfg);
        ssa_dominance::check(function, &cfg, &dominators, &mut checker.found);
        if debug_info {
            dbg_dominance::check(module, function, &cfg, &dominators, &mut checker.found);
        }
    }
    if debug_info {
        dbg_bodies::check(checker, function);
        dbg_redundant::check(module, function, &mut checker.found);
    }
}
