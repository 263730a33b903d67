//! Finding the first pass after which the code depends on debug info.

use std::ops::ControlFlow;

use irlens_ir::{Module, Name};
use irlens_llvm::code_fingerprint;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::engine::opt::{Job, printed_function, variance_of};
use crate::{Error, Finding};

/// Above this size, two more traces cost more than the name of the pass is worth.
const TRACED_BYTES: usize = 4 << 20;

/// A change to a function's code: how far the run had got, the pass, and the new code.
type Change = (f32, Option<String>, u64);

/// A finding for each function whose final code depends on debug info. A pipeline that fails gives
/// none here, since the trace that follows says more about that.
pub(super) fn findings(job: &Job<'_>) -> Result<Vec<(Name, Finding)>, Error> {
    if !job.can_vary() {
        return Ok(Vec::new());
    }
    let run =
        |strips| job.run(job.input.text(), job.pipeline, strips).map(|it| Module::parse(it.module));
    let (Ok(with), Ok(without)) = rayon::join(|| run(false), || run(true)) else {
        return job.cancel.check().map(|()| Vec::new());
    };
    let varied = |function: irlens_ir::Definition<'_>| {
        let name = function.entity.global()?.name.clone();
        let finding = job.variance_finding(function, &variance_of(&name, &with, &without)?);
        Some((name, finding))
    };
    let mut findings: Vec<_> = job.functions().into_par_iter().filter_map(varied).collect();
    if findings.is_empty() || job.input.text().len() > TRACED_BYTES {
        return Ok(findings);
    }

    let names: Vec<Name> = findings.iter().map(|(name, _)| name.clone()).collect();
    let (with, without) = (changes(job, &names, false)?, changes(job, &names, true)?);
    for (name, finding) in &mut findings {
        let [with, without] =
            [&with, &without].map(|it| it.get(name).map_or(&[][..], Vec::as_slice));
        let common = with.iter().zip(without).take_while(|(one, other)| one.2 == other.2).count();
        // Until they part, both runs have got equally far after the same pass.
        let next = [with.get(common), without.get(common)].into_iter().flatten();
        finding.pass =
            next.min_by(|one, other| one.0.total_cmp(&other.0)).and_then(|it| it.1.clone());
    }
    Ok(findings)
}

fn changes(
    job: &Job<'_>,
    names: &[Name],
    strips: bool,
) -> Result<FxHashMap<Name, Vec<Change>>, Error> {
    let mut changes: FxHashMap<Name, Vec<Change>> = FxHashMap::default();
    job.trace(strips, &mut |snapshot| {
        let module = Module::parse(snapshot.module);
        for name in names {
            let Some(function) = printed_function(&module, name) else { continue };
            let code = code_fingerprint(&module, function);
            let earlier = changes.entry(name.clone()).or_default();
            if earlier.last().is_none_or(|last| last.2 != code) {
                earlier.push((
                    snapshot.progress,
                    snapshot.pass.map(|pass| pass.name.clone()),
                    code,
                ));
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(changes)
}
