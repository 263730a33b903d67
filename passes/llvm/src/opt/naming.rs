//! Splitting a pipeline into stages, and finding the C++ class by which LLVM reports each pass.
//!
//! Dumps say `PromotePass` where `-passes=` takes `mem2reg`. No option prints that table, and a
//! copy of it would miss plugins and forks, so each pass is announced once on a tiny module.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::opt::pipeline::{self, Element};
use crate::opt::program::lock;
use crate::opt::stages::{NamedStages, Stage, announced_class};
use crate::opt::{Failure, FailureKind, Level, Opt, Pipeline, Request};

/// The pass that marks the gaps between stages.
pub(crate) const MARKER: &str = "no-op-module";
pub(crate) const MARKER_CLASS: &str = "NoOpModulePass";
/// What every loop adaptor runs first.
const LOOP_PREPARATION: [(&str, &str); 2] =
    [("loop-simplify", "LoopSimplifyPass"), ("lcssa", "LCSSAPass")];
const ONE_LOOP: &str = "define void @f() {\n  br label %loop\nloop:\n  br label %loop\n}\n";

impl Opt {
    pub(crate) fn named_stages(&self, request: &Request<'_>) -> Result<Arc<NamedStages>, Failure> {
        let key = [request.options, &[request.pipeline.to_string()]].concat();
        if let Some(known) = lock(&self.stages).get(&key) {
            return Ok(known.clone());
        }
        let mut splitter = Splitter { opt: self, request, named: NamedStages::default() };
        let elements = request.pipeline.nested();
        if let Some(first) = elements.first() {
            let adaptors = first.adaptors();
            splitter.split(&elements, adaptors, false)?;
            let wrap = |inner, adaptor: &&str| format!("{adaptor}({inner})");
            splitter.named.whole = adaptors.iter().rfold(pipeline::print(&elements), wrap);
        }
        let mut named = splitter.named;
        named.names = self.names_by_class(&named.stages, request.cancel)?;
        Ok(lock(&self.stages).entry(key).insert_entry(Arc::new(named)).get().clone())
    }

    /// The request's pipeline, with the passes of `default<O2>` and its like spelled out.
    pub fn expanded(&self, request: &Request<'_>) -> Result<Pipeline, Failure> {
        let mut elements = Vec::new();
        for element in request.pipeline.nested() {
            elements.extend(self.expand(request, &element)?.unwrap_or_else(|| vec![element]));
        }
        Ok(Pipeline::of(elements))
    }

    fn expand(
        &self,
        request: &Request<'_>,
        element: &Element,
    ) -> Result<Option<Vec<Element>>, Failure> {
        if !element.is_alias() || self.version.major < 14 {
            return Ok(None);
        }
        let question = ["-print-pipeline-passes", "-disable-output", "-disable-verify"];
        let mut arguments = [&self.arguments, request.options].concat();
        arguments.extend(question.map(String::from));
        arguments.push(format!("-passes={element}"));
        // The status is ignored: opt fails after printing a pipeline that it cannot read back.
        match self.job(&arguments, b"", request.cancel).run() {
            Ok(finished) => {
                // Parentheses in the class of a plugin's pass would read as an adaptor.
                let text = finished.output.trim().replace("(anonymous namespace)", "{anonymous}");
                Ok(pipeline::parse(&text).ok().filter(|elements| !elements.is_empty()))
            }
            Err(failure) if failure.kind == FailureKind::Cancelled => Err(failure),
            Err(_) => Ok(None),
        }
    }

    fn names_by_class(
        &self,
        stages: &[Stage],
        cancel: &AtomicBool,
    ) -> Result<HashMap<String, String>, Failure> {
        let mut probes: Vec<(&str, String)> = Vec::new();
        for stage in stages.iter().filter(|stage| stage.level.is_some()) {
            if !probes.iter().any(|(name, _)| *name == stage.name) {
                probes.push((&stage.name, stage.pipeline.clone()));
            }
        }
        // LLVM 13 cannot say what `default<O2>` holds, so it may be any pass.
        if stages.iter().any(|stage| Element::pass(&stage.name).is_alias()) {
            let is_harmless = |name: &str| {
                !["print", "dot", "view", "verify", "gcov"].iter().any(|word| name.contains(word))
            };
            let all = self.passes()?.iter().filter(|pass| is_harmless(&pass.name));
            probes.extend(all.map(|pass| {
                (pass.name.as_str(), Element::pass(&pass.name).at(pass.level).lifted().to_string())
            }));
        }
        probes.retain(|(name, _)| *name != MARKER);

        let mut names: HashMap<String, String> =
            LOOP_PREPARATION.iter().map(|&(name, class)| (class.into(), name.into())).collect();
        let mut rest = &probes[..];
        while !rest.is_empty() {
            let marked: Vec<&str> = rest.iter().flat_map(|(_, probe)| [MARKER, probe]).collect();
            // With a limit of 0, the passes are announced but not run.
            let question = ["-debug-pass-manager", "-opt-bisect-limit=0", "-disable-output"];
            let mut arguments = self.arguments.clone();
            arguments.extend(question.map(String::from));
            arguments.push(format!("-passes={}", marked.join(",")));
            let messages = match self.job(&arguments, ONE_LOOP.as_bytes(), cancel).run() {
                Ok(finished) => finished.messages,
                Err(failure) if failure.is_of_a_pass() => failure.words,
                Err(failure) => return Err(failure),
            };
            let classes: Vec<&str> = messages.lines().filter_map(announced_class).collect();
            let groups: Vec<_> = classes.split(|class| *class == MARKER_CLASS).skip(1).collect();
            for ((name, _), group) in rest.iter().zip(&groups) {
                let is_own = |class: &&&str| {
                    !is_container(class) && !LOOP_PREPARATION.iter().any(|(_, c)| c == *class)
                };
                if let Some(class) = group.iter().find(is_own) {
                    names.entry((*class).to_owned()).or_insert_with(|| (*name).to_owned());
                }
            }
            // A required pass runs all the same, and may abort. Go on from the one after it.
            rest = if groups.is_empty() { &[] } else { &rest[groups.len().min(rest.len())..] };
        }
        Ok(names)
    }
}

fn is_container(class: &str) -> bool {
    class.contains("Wrapper") && class != "ModuleInlinerWrapperPass"
        || class.contains("RepeatedPass")
        || class == "VerifierPass"
}

struct Splitter<'a> {
    opt: &'a Opt,
    request: &'a Request<'a>,
    named: NamedStages,
}

impl Splitter<'_> {
    fn split(
        &mut self,
        elements: &[Element],
        adaptors: &[&str],
        is_expanded: bool,
    ) -> Result<(), Failure> {
        let innermost = adaptors.last().map(|adaptor| pipeline::base_name(adaptor));
        let is_in_loop = matches!(innermost, Some("loop" | "loop-mssa"));
        if is_in_loop {
            self.prepare_loops();
        }
        let keeps_order = matches!(innermost, None | Some("function"));
        self.named.interleaves |= !keeps_order && pipeline::passes(elements).count() > 1;

        for element in elements {
            if let Some(inner) = &element.inner {
                let nested = match element.name() {
                    "module" => adaptors.to_vec(),
                    // Keeping every function's analyses until the end takes much memory.
                    "function" if element.has_parameter("eager-inv") => vec!["function<eager-inv>"],
                    "function" => vec!["function"],
                    _ if adaptors.is_empty() && element.level == Some(Level::Function) => {
                        vec!["function", &element.spelling]
                    }
                    _ => [adaptors, &[&element.spelling]].concat(),
                };
                self.split(inner, &nested, is_expanded)?;
            } else if let Some(expansion) = self.opt.expand(self.request, element)? {
                self.split(&expansion, adaptors, true)?;
            } else {
                // In an expansion, LLVM prints a pass that has no name as its class.
                let level = if element.is_alias() {
                    None
                } else if is_expanded {
                    self.opt.passes()?.level(&element.spelling)
                } else {
                    element.level
                };
                if level == Some(Level::Loop) && !is_in_loop {
                    self.prepare_loops();
                }
                let wrapped = adaptors.iter().rfold(element.clone(), |inner, a| inner.inside(a));
                let (name, pipeline) = (element.name().to_owned(), wrapped.to_string());
                self.named.stages.push(Stage { name, pipeline, level, is_implied: false });
            }
        }
        Ok(())
    }

    fn prepare_loops(&mut self) {
        self.named.stages.extend(LOOP_PREPARATION.map(|(name, _)| Stage {
            name: name.to_owned(),
            pipeline: format!("function({name})"),
            level: Some(Level::Function),
            is_implied: true,
        }));
    }
}
