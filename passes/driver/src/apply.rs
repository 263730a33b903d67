//! Apply: a pipeline's result as the user's file, verified for the LLVM that made it.

use irlens_ir::{Diagnostic, Edit, Module, Name, SegmentId, Span};
use irlens_llvm::opt::FailureKind;
use irlens_verify::{CheckOptions, check_segment};
use rayon::prelude::*;

use crate::novelty::introduced;
use crate::rest::Tally;
use crate::{Cancel, Engine, Error, Purpose, diff};

/// A verified result.
pub struct Applied {
    pub module: Module,
    /// A sentence for each function that the pipeline could not run on.
    pub declined: Vec<String>,
    /// What LLVM printed, and what changed besides the function that was asked for.
    pub notes: Vec<String>,
    /// From the input to `module`, unless that was then renumbered.
    edits: Option<Vec<Edit>>,
}

/// Runs the pipeline on every function or `only` one. A result with a new error is refused.
pub fn apply(
    module: &Module,
    engine: &Engine,
    only: Option<&Name>,
    cancel: &Cancel,
) -> Result<Applied, Error> {
    let engine = engine.clone().quick(false);
    let transformed = engine.transform(module, only, Purpose::Apply, cancel)?;
    let mut result = transformed.module();
    let mut notes: Vec<String> = transformed.notes().cloned().collect();
    if let Some(name) = only.filter(|_| engine.needs_whole_module()) {
        let others = Tally::of(module, &result, &transformed.edits, &[name]).words();
        notes.extend(others.map(|others| {
            let pipeline = irlens_ir::excerpt(engine.pipeline().as_str());
            format!("`{pipeline}` was applied to the whole module, and also changed {others}")
        }));
    }
    let _stage = tracing::info_span!("verify").entered();
    let mut is_renumbered = false;
    match engine.opt_runner() {
        _ if transformed.edits.is_empty() => {}
        Some(runner) => {
            // A file that has gaps already is for a release that reads them.
            let gaps = result.close_global_gaps();
            is_renumbered = !gaps.is_empty() && module.close_global_gaps().is_empty();
            if is_renumbered {
                result = result.edited(&gaps);
            }
            runner.verify(&result, engine.pipeline(), only, cancel).map_err(as_refusal)?;
            // A newer `opt` vouches only for its own release.
            if engine.check.llvm_version.is_some_and(|it| it < runner.opt.version().major) {
                verify(module, &transformed.module(), &transformed.edits, engine.check)?;
            }
        }
        None => verify(module, &result, &transformed.edits, engine.check)?,
    }
    let declined = transformed.declined().collect();
    let edits = (!is_renumbered).then_some(transformed.edits);
    Ok(Applied { module: result, declined, notes, edits })
}

impl Applied {
    /// The smallest edits of whole lines that turn `input` into the result.
    pub fn edits(&self, input: &Module) -> Vec<Edit> {
        let Some(edits) = &self.edits else { return diff::module_edits(input, &self.module) };
        let by_lines = |(old, new): (Span, Span)| {
            diff::text_edits(&input.slice(old), &self.module.slice(new), old.start)
        };
        let regions = diff::whole_line_regions(input, &self.module, edits);
        regions.into_par_iter().flat_map_iter(by_lines).collect()
    }
}

const REFUSAL: &str = "nothing was applied, because the result would have a new error";

/// LLVM read the input, so whatever it has against the result is new.
fn as_refusal(error: Error) -> Error {
    match error {
        Error::Opt(failure)
            if matches!(failure.kind, FailureKind::Input | FailureKind::DebugInfoStripped) =>
        {
            Error::Refused(format!("{REFUSAL}:\n{}", failure.words))
        }
        other => other,
    }
}

/// Only what the edits touch is checked: the built-in passes change no header that another
/// function relies on, and `opt` has verified the whole of its own result.
fn verify(
    before: &Module,
    after: &Module,
    edits: &[Edit],
    options: CheckOptions,
) -> Result<(), Error> {
    let errors = |module: &Module, spans: Vec<Span>| {
        let mut ids: Vec<SegmentId> =
            spans.into_iter().flat_map(|span| module.segments_in(span)).copied().collect();
        ids.dedup();
        let found = ids.into_par_iter().flat_map_iter(|id| check_segment(module, id, options));
        found.filter(Diagnostic::is_obstacle).collect::<Vec<Diagnostic>>()
    };
    let (old, new): (Vec<Span>, Vec<Span>) = Edit::regions(edits).unzip();
    let has = errors(after, new);
    if has.is_empty() {
        return Ok(());
    }
    match introduced(&errors(before, old), has).first() {
        Some(error) => Err(Error::Refused(format!("{REFUSAL}: {}", error.message))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(text: &str, old: &str, new: &str, llvm_version: Option<u32>) -> Result<(), String> {
        let (before, start) = (Module::parse(text), text.find(old).unwrap());
        let edits = [Edit { span: Span::from(start..start + old.len()), text: new.to_owned() }];
        let found = verify(&before, &before.edited(&edits), &edits, CheckOptions { llvm_version });
        found.map_err(|error| error.to_string())
    }

    #[test]
    fn only_a_new_error_is_refused() {
        let text = "define i8 @f(i8 %a) {\n  %b = or i8 %a, 1\n  ret i8 %b\n}\n";
        assert!(verdict(text, "%a, 1", "%gone, 1", None).unwrap_err().contains("`%gone`"));
        assert_eq!(verdict(text, "or", "or disjoint", Some(18)), Ok(()));
        assert!(verdict(text, "or", "or disjoint", Some(16)).unwrap_err().contains("LLVM 18"));
        assert_eq!(verdict(&text.replace("ret i8 %b", "ret i8 %c"), "1", "2", None), Ok(()));
    }
}
