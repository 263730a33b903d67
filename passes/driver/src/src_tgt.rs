//! A rewrite that is written out in one file, as `@src` and `@tgt`, or `@src_X` and `@tgt_X`.

use irlens_ir::{Module, Name, Span};

use crate::compare::compare_functions;
use crate::wrong_lines::line_fixes;
use crate::{Body, Cancel, CompareOptions, Comparison, Error, Finding, Fix, License, Proving};

/// An editor looks for rewrites at every pause, so only in a file with no more functions than this.
const MOST_FUNCTIONS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub source: Name,
    /// The module may not define it.
    pub target: Name,
}

/// What an editor shows of a rewrite.
pub struct JudgedRewrite {
    /// One line, with the verdict and its reason.
    pub summary: String,
    /// The problems, placed in the target.
    pub findings: Vec<Finding>,
    pub fixes: Vec<Fix>,
    /// What the instructions of both functions give in the first counterexample.
    pub values: Vec<(Span, String)>,
}

/// The rewrites that an editor follows, each with the span of its target's name.
pub fn followed_rewrites(module: &Module) -> Vec<(Rewrite, Span)> {
    let all = if module.functions().nth(MOST_FUNCTIONS).is_none() {
        rewrites(module)
    } else {
        Vec::new()
    };
    let placed = |rewrite: Rewrite| {
        let target = module.function_definition(&rewrite.target)?;
        let span = module.lower(target)?.name_span.shifted(module.start_of(target.segment_id));
        Some((rewrite, span))
    };
    all.into_iter().filter_map(placed).collect()
}

/// One for each function that is called `src` or `src_X`, or as Alive2 also allows, `src1`.
pub fn rewrites(module: &Module) -> Vec<Rewrite> {
    let rewrite = |source: &Name| {
        let suffix = source.text()?.strip_prefix("src")?;
        let target = Name::Text(format!("tgt{suffix}").into());
        let is_meant = suffix.is_empty()
            || suffix.starts_with('_')
            || module.function_definition(&target).is_some();
        is_meant.then(|| Rewrite { source: source.clone(), target })
    };
    module.functions().filter_map(|it| rewrite(&it.entity.global()?.name)).collect()
}

impl Rewrite {
    pub fn judge(&self, module: &Module, cancel: &Cancel) -> Result<JudgedRewrite, Error> {
        let options = CompareOptions {
            proving: Proving::Quick,
            cancel: cancel.clone(),
            ..CompareOptions::default()
        };
        let comparison = self.compare(module, &options)?;
        let mut fixes =
            comparison.lost_records([module; 2], License::default(), cancel, |_| true)?;
        // The verifier already shows what is wrong with the target by itself.
        let is_shown =
            |it: &&Finding| it.is_problem() && matches!(it.message.body, Body::Evidence(_));
        let placed =
            |it: &Finding| Finding { span: comparison.span_after(module, it), ..it.clone() };
        let findings: Vec<Finding> =
            comparison.findings.iter().filter(is_shown).map(placed).collect();
        let Comparison { before, after, judgement, no_proof, .. } = comparison;
        let mended =
            findings.iter().map(|it| line_fixes(module, after.segment, &after.function, it));
        fixes.extend(mended.flatten());
        let starts = [&before, &after].map(|side| module.start_of(side.segment));
        let mut values = Vec::new();
        if let Some(Body::Evidence(evidence)) = findings.first().map(|it| &it.message.body) {
            for (side, start) in evidence.0.counterexample.values.iter().zip(starts) {
                values
                    .extend(side.iter().map(|(span, value)| (span.shifted(start), value.clone())));
            }
        }
        let summary = match (findings.first(), judgement.verdict.reason().or(no_proof)) {
            (Some(finding), _) => format!("wrong: {}", finding.message),
            (None, Some(reason)) => format!("{}: {reason}", judgement.verdict.word()),
            (None, None) => format!("{} against @{}", judgement.verdict.word(), self.source),
        };
        Ok(JudgedRewrite { summary, findings, fixes, values })
    }

    /// A rewrite must be right for any caller and any callee.
    pub fn compare(&self, module: &Module, options: &CompareOptions) -> Result<Comparison, Error> {
        let options = CompareOptions { license: License::default(), ..options.clone() };
        compare_functions([module; 2], [&self.source, &self.target], &options)
    }
}
