//! Code lenses above each function: previews, and how well debug info covers it.

use irlens_driver::{Settings, builtin_passes};
use irlens_ir::{Definition, Function, Module, Name, Span};

use super::DETAIL_BYTES;
use super::locals::Body;
use super::search::{everywhere, in_segments};
use crate::Document;

/// More would not fit above a function. The code actions list all.
const MOST_PREVIEWS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    /// The function's name.
    pub span: Span,
    pub function: Name,
    pub kind: LensKind,
}

/// What is `None` is yet to be worked out by [`resolve_lens`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LensKind {
    /// With a pipeline.
    Preview(Option<String>),
    /// With the words to show.
    Coverage(Option<String>),
}

/// In a file past [`DETAIL_BYTES`], no function is looked into: each gets one preview, unresolved.
pub fn lenses(document: &Document, settings: &Settings) -> Vec<Lens> {
    let module = document.module();
    let of_function = |found: Definition<'_>| {
        let header =
            found.entity.global().filter(|header| header.body.is_some() && !found.entity.broken)?;
        let body = (module.len() <= DETAIL_BYTES).then(|| Body::of(document, found)).flatten();
        let mut kinds = match &body {
            Some(body) => pipelines(module, &body.function, settings)
                .take(MOST_PREVIEWS)
                .map(Some)
                .map(LensKind::Preview)
                .collect(),
            None => vec![LensKind::Preview(None)],
        };
        if !header.debug_attachment().is_null() {
            kinds.push(LensKind::Coverage(body.map(|body| coverage(module, &body.function))));
        }
        let (span, function) = (module.name_span_of(found), header.name.clone());
        Some(kinds.into_iter().map(move |kind| Lens { span, function: function.clone(), kind }))
    };
    in_segments(module, everywhere(module), |id| {
        module.definitions_in(id).take(1).filter_map(of_function).flatten().collect()
    })
}

/// `None` if the function is gone. A preview stays without a pipeline if none applies.
pub fn resolve_lens(
    document: &Document,
    settings: &Settings,
    function: &Name,
    kind: &LensKind,
) -> Option<Lens> {
    let module = document.module();
    let body = Body::of(document, module.function_definition(function)?)?;
    let kind = match kind {
        LensKind::Preview(_) => {
            LensKind::Preview(pipelines(module, &body.function, settings).next())
        }
        LensKind::Coverage(_) => LensKind::Coverage(Some(coverage(module, &body.function))),
    };
    Some(Lens { span: module.name_span_of(body.definition), function: function.clone(), kind })
}

/// The user's own come first.
fn pipelines(
    module: &Module,
    function: &Function,
    settings: &Settings,
) -> impl Iterator<Item = String> {
    let applicable = builtin_passes().iter().filter(move |pass| pass.may_apply(module, function));
    settings.pipelines.iter().cloned().chain(applicable.map(|pass| pass.name.to_owned()))
}

fn coverage(module: &Module, function: &Function) -> String {
    let is_sound = function.has_sound_cfg && !function.has_errors();
    match is_sound.then(|| irlens_debuginfo::coverage(module, function)) {
        Some(Some(share)) => format!("{:.0}% variable coverage", share * 100.0),
        Some(None) => "no variable coverage: no variables".to_owned(),
        None => "variable coverage unknown: the function has errors".to_owned(),
    }
}
