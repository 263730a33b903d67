//! From an answer to a test or a preview of the guilty pass.

use irlens_llvm::compile::Compiler;

use super::{Answer, Culprit, State};
use crate::{
    Cancel, CompareOptions, Engine, EngineKind, Error, Finding, ReduceOptions, Reduction, Settings,
    Wanted, compare, preview, reduce,
};

impl Answer {
    fn is_shown_by(&self, finding: &Finding) -> bool {
        finding.variable.as_ref() == Some(&self.variable)
            && match self.state {
                State::Wrong => finding.is_problem(),
                _ => finding.code == irlens_ir::Code::DbgLost,
            }
    }

    /// What an audit of the guilty pass alone finds. A test needs that to fail on.
    fn finding_of_pass(&self, cancel: &Cancel) -> Option<(&Culprit, Finding)> {
        let culprit = self.culprit.as_ref()?;
        let variable = Some(self.variable.clone());
        let options = CompareOptions { variable, cancel: cancel.clone(), ..Default::default() };
        let found = compare(&culprit.before, &culprit.after, &culprit.function, &options).ok()?;
        Some((culprit, found.findings.into_iter().find(|it| self.is_shown_by(it))?))
    }

    pub fn can_be_reduced(&self, cancel: &Cancel) -> bool {
        self.finding_of_pass(cancel).is_some()
    }

    /// The pass runs in the `opt` of `settings`, or else in that of the compiler's release.
    pub fn reduce(
        &self,
        compiler: &Compiler,
        settings: &Settings,
        options: &ReduceOptions<'_>,
    ) -> Result<Reduction, Error> {
        let Some((culprit, finding)) = self.finding_of_pass(options.cancel) else {
            let message = &self.message;
            return Err(Error::Refused(format!(
                "nothing to reduce: no pass on IR fails an audit of its own\n{message}"
            )));
        };
        let mut settings = settings.clone();
        if !settings.names_opt() {
            settings.opt = compiler.opt().map(|it| it.path().display().to_string());
        }
        let wanted = Wanted {
            function: Some(culprit.function.clone()),
            variable: Some(self.variable.clone()),
            code: Some(finding.code),
            ..Wanted::default()
        };
        let attempt = |pipeline: &str| {
            let engine = Engine::select(&settings, pipeline, Some(EngineKind::Opt))?;
            reduce(&culprit.before, Some(&engine), &wanted, options)
        };
        attempt(&culprit.pass).or_else(|failure| {
            let spellings = fuller_spellings(&culprit.pass, compiler, options.cancel)?;
            spellings.iter().find_map(|it| attempt(it).ok()).ok_or(failure)
        })
    }

    /// The pipeline whose preview, in the `opt` of `settings`, shows what `culprit` did. If none does,
    /// it is the pass's name alone.
    pub fn pipeline(
        &self,
        culprit: &Culprit,
        compiler: &Compiler,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<String, Error> {
        let variable = Some(self.variable.clone());
        let options = CompareOptions { variable, cancel: cancel.clone(), ..Default::default() };
        let attempt = |pipeline: &str| {
            let engine = Engine::select(settings, pipeline, Some(EngineKind::Opt)).ok()?;
            let found = preview(&culprit.before, &engine, &culprit.function, &options).ok()?;
            Some(found.comparison.findings.iter().any(|it| self.is_shown_by(it)))
        };
        let bare = attempt(&culprit.pass);
        if bare != Some(true) {
            let spellings = fuller_spellings(&culprit.pass, compiler, cancel)?;
            // One that runs is better than one that fails.
            let outcomes = spellings.into_iter().map(|it| (attempt(&it), it));
            if let Some((_, best)) = outcomes.filter(|it| it.0 > bare).max_by_key(|it| it.0) {
                return Ok(best);
            }
        }
        Ok(culprit.pass.clone())
    }
}

/// A pass may need the parameters that the compiler gave it, or an analysis of the module.
fn fuller_spellings(
    pass: &str,
    compiler: &Compiler,
    cancel: &Cancel,
) -> Result<Vec<String>, Error> {
    let pipeline = compiler.pipeline(cancel.flag())?.unwrap_or_default();
    let is_use = |it: &&str| it.split_once('<').is_some_and(|it| it.0 == pass);
    let mut spellings: Vec<String> =
        pipeline.split([',', '(', ')']).filter(is_use).map(String::from).collect();
    spellings.sort();
    spellings.dedup();
    spellings.push(format!("require<profile-summary>,function({pass})"));
    Ok(spellings)
}
