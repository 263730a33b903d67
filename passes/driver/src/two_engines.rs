//! Two engines on one pipeline: how their results differ, and what each got wrong.

use std::sync::Arc;

use irlens_ir::{Module, Name};
use irlens_llvm::{FreeNumbers, StableNumbers};
use rayon::prelude::*;

use crate::{
    CompareOptions, Comparison, Coverage, Engine, EngineKind, Error, Finding, FunctionText,
    LineCoverage, Pipeline, Preview, Side, TextOptions, diff, preview_each,
};

/// Previews whose before side is the first engine's result and whose after side is the second's,
/// for every function or `only` one. They hold the findings of both, each naming its engine.
pub fn compare_engines<T: Send>(
    document: &Arc<Module>,
    engines: [&Engine; 2],
    only: Option<&Name>,
    options: &CompareOptions,
    keep: impl Fn(Preview) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let mut names = engines.map(Engine::name);
    if names[0] == names[1] {
        for (name, engine) in names.iter_mut().zip(engines) {
            name.extend(engine.opt_runner().map(|it| format!(" at {}", it.opt.path().display())));
        }
    }
    let run = |index: usize| {
        let engine = engines[index].with_pipeline(in_own_names(engines[index])?)?;
        preview_each(document, &engine, only, options, |mut preview| {
            for finding in &mut preview.comparison.findings {
                finding.message.context = Some(names[index].clone());
            }
            preview
        })
    };
    let (first, second) = (run(0)?, run(1)?);
    let free = FreeNumbers::of(document);

    let pair = |(first, second)| keep(join(first, second, &names, free, options.text));
    Ok(first.into_par_iter().zip(second).map(pair).collect())
}

fn join(
    first: Preview,
    second: Preview,
    names: &[String; 2],
    free: FreeNumbers,
    text: TextOptions,
) -> Preview {
    let (before, after) = (first.after, second.after);
    let (one, mut other) = (first.comparison, second.comparison);
    let (mut old, mut new) = (one.after, other.after);
    let mut numbers = StableNumbers::new(&first.before, one.before.function.text(), free);
    for (side, module) in [(&mut old, &before), (&mut new, &after)] {
        side.renumbered = Some(Arc::new(numbers.renumber(module, side.function.text())));
    }
    // The side of a function that was removed shows nothing.
    let show = |side: &Side, module: &Module, text: TextOptions| match side.shown.text.is_empty() {
        true => FunctionText::default(),
        false => side.text(module, text),
    };
    (old.shown, new.shown) = (show(&old, &before, text), show(&new, &after, text));

    let hunks = diff::hunks(diff::lines(&old.shown.text), diff::lines(&new.shown.text));
    let named = TextOptions { name_variables: true, ..text };
    let texts = [show(&old, &before, named), show(&new, &after, named)];
    let [left, right] = texts.each_ref().map(|it| diff::lines(&it.text).collect::<Vec<_>>());
    let mut diff = diff::unified(&left, &right, &hunks, first.first_line);
    if !diff.is_empty() {
        let (name, [first, second]) = (old.function.name(), names);
        diff.insert_str(0, &format!("--- @{name} after {first}\n+++ @{name} after {second}\n"));
    }

    // Having a `before_line` is what marks a finding as the first engine's.
    let moved =
        |it: Finding| Finding { before_line: it.after_line.or(Some(1)), after_line: None, ..it };
    other.findings.iter_mut().chain(&mut other.existing).for_each(|it| it.before_line = None);
    let (mut first_judgement, mut judgement) = (one.judgement, other.judgement);
    for gap in &mut first_judgement.gaps {
        gap.before_line = gap.after_line.take();
    }
    judgement.gaps.iter_mut().for_each(|gap| gap.before_line = None);
    let coverage = one.coverage.zip(other.coverage);
    let comparison = Comparison {
        before: old,
        after: new,
        hunks,
        findings: one.findings.into_iter().map(moved).chain(other.findings).collect(),
        judgement: first_judgement.within(&names[0]).and(judgement.within(&names[1])),
        coverage: coverage.map(|(one, other)| Coverage { before: one.after, ..other }),
        line_coverage: (one.line_coverage.zip(other.line_coverage))
            .map(|(one, other)| LineCoverage { before: one.after, ..other }),
        ..other
    };
    let mut notes = first.notes;
    notes.extend(second.notes);
    notes.dedup();
    let is_provisional = first.is_provisional || second.is_provisional;
    Preview { comparison, before, after, diff, notes, is_provisional, rest: None, ..second }
}

/// The pipeline as its engine knows it. LLVM has one pass for both halves of `instcombine`.
fn in_own_names(engine: &Engine) -> Result<Pipeline, Error> {
    let passes = engine.pipeline().parts().map(|part| match (engine.kind(), part.sole_pass()) {
        (EngineKind::Opt, Some("instcombine-casts" | "instcombine-sink")) => "instcombine".into(),
        (EngineKind::Opt, Some(name)) if part.has_parameter("naive") => name.to_owned(),
        _ => part.to_string(),
    });
    Ok(Pipeline::parse(&passes.collect::<Vec<_>>().join(","))?)
}
