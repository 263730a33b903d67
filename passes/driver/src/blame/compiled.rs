//! Blame of a compile command: through its optimiser, and on through code generation's IR passes.
//!
//! The optimiser's pipeline is run in the `opt` of the compiler's release, which is many times
//! faster than the compiler's own dumps. Those serve where there is no such `opt`, or no pipeline.

use std::cell::RefCell;
use std::sync::Arc;

use irlens_ir::{Code, Lowering, Module, Name, Span};
use irlens_llvm::compile::{Compiler, LAST_PASS, USUAL_SUSPECTS};
use irlens_llvm::log::{self, Dump, Moment};
use irlens_llvm::opt::Pass;
use rayon::prelude::*;

use super::inlined::inlined_into;
use super::tracker::{Tracker, Version};
use super::{Blame, BlameOptions, Step, blame, blame_with_inlined};
use crate::{
    Cancel, CompareOptions, Engine, EngineKind, Error, Judgement, License, Settings, Source,
    SourceLine, compare, own_files,
};

/// The options that ask for dumps, and which of those dumps to follow.
type WantedDumps<'a> = (&'a [&'a str], &'a dyn Fn(&Dump<'_>) -> bool);

/// Code generation has about so many IR passes, and all are dumped if that prints no more than this.
const PASSES: usize = 35;
const DUMPED_BYTES: usize = 12 << 20;

type Verdicts = Vec<(Name, Judgement)>;

pub struct Compiled {
    pub compiler: Compiler,
    /// Runs the compiler's pipeline.
    pub engine: Option<Engine>,
}

impl Compiled {
    /// Unless `settings` name an `opt`, that of the compiler's release is used.
    pub fn new(
        compiler: Compiler,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Compiled, Error> {
        let own = || Some(compiler.opt()?.path().display().to_string());
        let opt = settings.opt.clone().or_else(own).filter(|_| !compiler.configures_passes());
        let settings = Settings { opt, ..settings.clone() };
        let pipeline = if settings.names_opt() { compiler.pipeline(cancel.flag())? } else { None };
        let engine =
            pipeline.and_then(|it| Engine::select(&settings, &it, Some(EngineKind::Opt)).ok());
        Ok(Compiled { compiler, engine })
    }

    /// What the optimiser starts from: one module of clang, and one for each codegen unit of rustc.
    pub fn documents(&self, cancel: &Cancel) -> Result<Vec<Source>, Error> {
        let texts = self.compiler.front_end(cancel.flag())?.into_iter();
        texts.map(|text| Source::decode(text.into_bytes(), Lowering::OnDemand)).collect()
    }

    pub fn name(&self) -> String {
        format!("LLVM {} in {}", self.compiler.llvm_major(), self.compiler.command().program)
    }

    /// Like [`blame`], for one of the documents.
    pub fn blame<T: Send>(
        &self,
        document: &Arc<Module>,
        only: Option<&Name>,
        options: BlameOptions<'_>,
        keep: impl Fn(Step) -> T + Sync,
    ) -> Result<Blame<T>, Error> {
        let progress = |share: f32| (options.progress)(0.8 * share);
        let first = BlameOptions { progress: &progress, ..options };
        let optimised = self.compiler.optimised(options.compare.cancel.flag())?;
        let optimised = optimised.into_iter().rfind(|text| is_version_of(document, text));
        let optimised = optimised.map(|text| Arc::new(Module::parse(text)));
        let mut blame = match (&self.engine, only) {
            (Some(engine), Some(only)) => blame_with_inlined(document, engine, only, first, &keep)?,
            (Some(engine), None) => blame(document, engine, None, first, &keep)?,
            (None, _) => {
                let names = self.followed(document, optimised.as_deref(), only);
                let dumps = ["-print-changed", "-print-module-scope"];
                let is_wanted = |dump: &Dump<'_>| !dump.is_of_code_generation;
                self.through_dumps(document, None, &names, (&dumps, &is_wanted), first, &keep)?
            }
        };
        if let Some(optimised) = optimised.filter(|_| blame.failure.is_none()) {
            let last =
                BlameOptions { progress: &|it| (options.progress)(0.8 + it / 5.0), ..options };
            self.through_code_generation(document, &optimised, only, &mut blame, last, &keep)?;
        }
        blame.about(options.compare.variable.as_deref())
    }

    /// `only` and what is inlined into it, or else the functions of the user's own files.
    fn followed(
        &self,
        document: &Module,
        optimised: Option<&Module>,
        only: Option<&Name>,
    ) -> Vec<Name> {
        let files = own_files(document);
        let inlined = |name: &Name| {
            let module = optimised?;
            Some(inlined_into(module, &module.lower(module.function_definition(name)?)?))
        };
        let inlined = only.and_then(inlined);
        let followed =
            document.functions().filter_map(|it| document.lower(it)).filter(|function| {
                let line = SourceLine::of_function(document, function);
                match &inlined {
                    _ if only == Some(function.name()) => true,
                    Some(inlined) => inlined.contains(function.name()),
                    None => line.is_none_or(|it| files.contains(&it.file)),
                }
            });
        followed.map(|function| function.name().clone()).collect()
    }

    fn through_code_generation<T: Send>(
        &self,
        document: &Module,
        optimised: &Arc<Module>,
        only: Option<&Name>,
        blame: &mut Blame<T>,
        options: BlameOptions<'_>,
        keep: &(dyn Fn(Step) -> T + Sync),
    ) -> Result<(), Error> {
        let names = blame.functions.iter().map(|it| it.0.clone());
        let mut names: Vec<Name> =
            names.filter(|it| optimised.function_definition(it).is_some()).collect();
        let mut verdicts = Vec::new();
        match only {
            Some(only) => names.retain(|name| name == only),
            None => (names, verdicts) = self.sift(optimised, names, options.compare)?,
        }
        if !names.is_empty() {
            let around = ["before", "after"].map(|it| format!("-print-{it}={USUAL_SUSPECTS}"));
            let mut dumps = vec!["-print-after-all", "-print-module-scope"];
            if names.len() * PASSES * optimised.len() as usize > DUMPED_BYTES {
                dumps.splice(..1, around.iter().map(String::as_str));
                let passes = USUAL_SUSPECTS.replace(',', " and ");
                blame.notes.push(format!(
                    "to keep the cost down, only {passes} were followed in code generation"
                ));
            }
            let finished = RefCell::new(None::<String>);
            let is_wanted = |dump: &Dump<'_>| {
                let mut finished = finished.borrow_mut();
                let is_late = finished.is_some() && finished.as_deref() == dump.function;
                if dump.pass == LAST_PASS && dump.moment == Moment::After {
                    *finished = dump.function.map(String::from);
                }
                dump.is_of_code_generation && !is_late
            };
            let mut later = self.through_dumps(
                document,
                Some(optimised),
                &names,
                (&dumps, &is_wanted),
                options,
                keep,
            )?;
            if !later.steps.is_empty() && !later.story.is_empty() {
                blame.story.push("then, in code generation:".to_owned());
                blame.story.append(&mut later.story);
            }
            blame.steps.append(&mut later.steps);
            verdicts.append(&mut later.functions);
        }
        for (name, later) in verdicts {
            if let Some((_, judgement)) = blame.functions.iter_mut().find(|it| it.0 == name) {
                *judgement = std::mem::replace(judgement, Judgement::PROVED).and(later);
            }
        }
        Ok(())
    }

    /// Audits code generation's IR passes as one. Gives the functions that this does not clear, and
    /// the verdicts on the others.
    fn sift(
        &self,
        optimised: &Module,
        names: Vec<Name>,
        options: &CompareOptions,
    ) -> Result<(Vec<Name>, Verdicts), Error> {
        // Functions go through in turn, so the dump of the last has them all.
        let last =
            optimised.functions().last().and_then(|it| Some(it.entity.global()?.name.plain()));
        let Some(last) = last else { return Ok(Default::default()) };
        let dumps = [&format!("-print-after={LAST_PASS}"), "-print-module-scope"];
        let log = self.compiler.log_of(&[last], &dumps, options.cancel.flag())?;
        let dump = log::dumps(&log).find(|it| is_version_of(optimised, it.text));
        let Some(after) = dump.map(|it| Module::parse(it.text)) else {
            return Ok((names, Vec::new()));
        };
        let cleared = |name: &Name| {
            let found = compare(optimised, &after, name, options).ok()?;
            let is_clean = found.findings.iter().all(|it| it.code == Code::DbgRedundant)
                && !matches!(found.judgement.verdict, crate::Verdict::Unchecked(_));
            is_clean.then(|| found.judgement.within("in code generation"))
        };
        Ok(names.into_par_iter().partition_map(|name| match cleared(&name) {
            Some(judgement) => rayon::iter::Either::Right((name, judgement)),
            None => rayon::iter::Either::Left(name),
        }))
    }

    /// Follows `names` from `start`, through the dumps that are wanted.
    fn through_dumps<T: Send>(
        &self,
        document: &Module,
        start: Option<&Arc<Module>>,
        names: &[Name],
        (dumps, is_wanted): WantedDumps<'_>,
        options: BlameOptions<'_>,
        keep: &(dyn Fn(Step) -> T + Sync),
    ) -> Result<Blame<T>, Error> {
        let license = License { is_interprocedural: true, ..License::default() };
        let compare = CompareOptions { license, is_read_by_opt: true, ..options.compare.clone() };
        let mut tracker = Tracker::new(document, Some(names), &compare, &|_| {}, keep);
        let version = |module: &Arc<Module>| Version {
            module: module.clone(),
            is_printed: true,
            reports: Vec::new(),
        };
        let symbols: Vec<String> = names.iter().map(Name::plain).collect();
        let log = if names.is_empty() {
            String::new()
        } else {
            self.compiler.log_of(&symbols, dumps, compare.cancel.flag())?
        };
        let dumps: Vec<Dump<'_>> = log::dumps(&log)
            .filter(|it| is_version_of(document, it.text) && is_wanted(it))
            .collect();
        start.iter().try_for_each(|start| tracker.advance(None, version(start)))?;
        let mut text = "";
        for (index, dump) in dumps.iter().enumerate() {
            if std::mem::replace(&mut text, dump.text) != dump.text {
                let name = dump.pass_name().to_owned();
                let pipelines = vec![if name == LAST_PASS {
                    format!("require<profile-summary>,function({name})")
                } else {
                    name.clone()
                }];
                let pass = (dump.moment == Moment::After).then_some(Pass { name, pipelines });
                tracker.advance(pass.as_ref(), version(&Arc::new(Module::parse(text))))?;
            }
            (options.progress)(index as f32 / dumps.len() as f32);
        }
        let mut blame = tracker.finish(None);
        // That a function was inlined everywhere is no news in a whole file.
        blame.notes.clear();
        Ok(blame)
    }
}

/// Whether `text` is a version of `module`, and not of another codegen unit. LLVM prints the name of
/// a module first.
fn is_version_of(module: &Module, text: &str) -> bool {
    let start = module.pieces(Span::new(0, module.len())).next().unwrap_or_default();
    text.trim_start().lines().next() == start.trim_start().lines().next()
}
