//! The opt engine: the user's own LLVM, given no more of the module than its pipeline can see.

use std::ops::ControlFlow;
use std::sync::Arc;

use irlens_ir::{Code, Definition, Keyword, Module, Name, Span, Symbol, unescape};
use irlens_llvm::opt::{
    Fact, Failure, FailureKind, Opt, Order, Output, Pipeline, Request, Snapshot, command_line,
};
use irlens_llvm::{
    ContentHashes, OptInput, Portion, Splice, Variance, is_whole_print, name_for_opt, splice,
    variance,
};
use rayon::prelude::*;
use tracing::info_span;

use super::{FunctionReport, Purpose, Transformed};
use crate::{Cancel, Error, Finding, Settings};

/// Up to this size the real run of an interprocedural pipeline is quick enough to wait for.
const LARGE_MODULE_BYTES: u32 = 512 << 10;

#[derive(Clone)]
pub(crate) struct OptRunner {
    pub opt: Arc<Opt>,
    /// From a RUN line, and on its allow-list.
    pub options: Vec<String>,
    /// How messages and reproducing commands name the input.
    pub file: String,
    /// A plugin may read anything that it can reach.
    pub has_plugins: bool,
    /// A provisional result is welcome.
    pub is_quick: bool,
    /// The options of the command line that choose this `opt` and its settings.
    flags: Vec<String>,
}

/// An input with the pipeline that it is for.
pub(crate) struct Job<'a> {
    pub runner: &'a OptRunner,
    pub module: &'a Module,
    pub pipeline: &'a Pipeline,
    pub only: Option<&'a Name>,
    pub input: OptInput,
    pub is_provisional: bool,
    /// The pipeline stays within one function, so the input has only stand-ins for its callees.
    pub is_function_slice: bool,
    pub cancel: &'a Cancel,
}

impl OptRunner {
    pub fn new(opt: Arc<Opt>, settings: &Settings) -> OptRunner {
        let has_plugins = !settings.plugins.is_empty()
            || settings.opt_arguments.iter().any(|argument| argument.contains("-load"));
        let (options, file) = (Vec::new(), "input.ll".to_owned());
        let mut flags = vec![format!("--opt={}", opt.path().display())];
        flags.extend(settings.plugins.iter().map(|it| format!("--plugin={it}")));
        flags.extend(settings.opt_arguments.iter().map(|it| format!("--opt-arg={it}")));
        let seconds = settings.opt_timeout.filter(|&it| it > 0.0);
        flags.extend(seconds.map(|it| format!("--opt-timeout={}", it.ceil())));
        flags.extend(
            settings.opt_memory.filter(|&it| it > 0).map(|it| format!("--opt-memory={it}")),
        );
        OptRunner { opt, options, file, has_plugins, is_quick: false, flags }
    }

    fn notes_results(&self, pipeline: &Pipeline) -> bool {
        self.opt.version().major >= 19 && pipeline.may(Fact::NotesResults)
    }

    pub fn needs_whole_module(&self, pipeline: &Pipeline) -> bool {
        // In a second round over the functions, a caller also sees the callees that follow it.
        pipeline.is_interprocedural()
            || (self.notes_results(pipeline) && pipeline.function_rounds() > 1)
    }

    /// The least that a function pass needs of `module` to run on `name`.
    fn slice_of<'a>(&self, module: &Module, name: &'a Name) -> Portion<'a> {
        // BPF's passes turn the members of source types into relocations.
        Portion::Function {
            name,
            whole_types: self.has_plugins || module.triple().starts_with("bpf"),
        }
    }

    pub fn job<'a>(
        &'a self,
        module: &'a Module,
        pipeline: &'a Pipeline,
        only: Option<&'a Name>,
        cancel: &'a Cancel,
    ) -> Job<'a> {
        let portion = match only {
            Some(name) if !self.needs_whole_module(pipeline) => match self.slice_of(module, name) {
                Portion::Function { name, whole_types } if self.notes_results(pipeline) => {
                    Portion::WithResults { name, whole_types }
                }
                slice => slice,
            },
            Some(name) if self.is_quick && module.len() > LARGE_MODULE_BYTES => {
                Portion::Callees(name)
            }
            _ => Portion::Module,
        };
        let is_provisional = matches!(portion, Portion::Callees(_));
        let is_function_slice = !is_provisional && portion != Portion::Module;
        let input =
            info_span!("slice", bytes = module.len()).in_scope(|| OptInput::new(module, portion));
        Job {
            runner: self,
            module,
            pipeline,
            only,
            input,
            is_provisional,
            is_function_slice,
            cancel,
        }
    }

    /// Has LLVM read and verify `module`, or as much of it as a job on `only` can have changed.
    pub fn verify(
        &self,
        module: &Module,
        pipeline: &Pipeline,
        only: Option<&Name>,
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let job = self.job(module, pipeline, only, cancel);
        // An input gives names to numbered globals, and would hide a fault in their order.
        let whole = (!job.is_function_slice).then(|| module.text());
        let text =
            whole.as_deref().map_or(job.input.text(), |it| it.trim_start_matches('\u{feff}'));
        job.request(text, Pipeline::EMPTY, false, Opt::verify)
    }
}

impl Job<'_> {
    pub fn transform(&self, purpose: Purpose) -> Result<Transformed, Error> {
        let text = self.input.anchored_text();
        let wants_variance = purpose == Purpose::Preview && self.can_vary();
        let (result, baseline, stripped) = std::thread::scope(|scope| {
            let baseline = scope.spawn(|| self.run(text, Pipeline::EMPTY, false));
            let stripped = wants_variance
                .then(|| scope.spawn(|| self.run(self.input.text(), self.pipeline, true)));
            let join = |run: std::thread::ScopedJoinHandle<'_, _>| {
                run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            (self.run(text, self.pipeline, false), join(baseline), stripped.map(join))
        });
        let Output { module: result, messages } = result?;
        let (result, baseline) = (self.read(result)?, self.read(baseline?.module)?);
        let mut spliced =
            info_span!("splice").in_scope(|| splice(self.module, &self.input, &baseline, &result));
        drop(baseline);
        self.cancel.check()?;
        if let Some(name) = self.only.filter(|_| self.is_function_slice)
            && spliced.functions.iter().any(|changed| changed != name)
            && let Some(alone) = self.alone_if_alike(name, &result)?
        {
            spliced = alone;
        }

        let mut notes = Vec::from_iter(self.provisional_note());
        if !messages.is_empty() {
            notes.push(format!("{} printed:\n{messages}", self.runner.opt.name()));
        }
        let stripped = match stripped.transpose() {
            Ok(stripped) => stripped.map(|output| Module::parse(output.module)),
            Err(error) => {
                notes.push(format!(
                    "dbg-variance was not checked, since without debug info: {error}"
                ));
                None
            }
        };

        let report = |definition: &Definition<'_>| {
            let function = definition.entity.global()?.name.clone();
            let varied = stripped.as_ref().and_then(|it| variance_of(&function, &result, it));
            Some(FunctionReport {
                notes: self.notes_on(*definition),
                findings: Vec::from_iter(varied.map(|it| self.variance_finding(*definition, &it))),
                declined: None,
                function,
            })
        };
        let mut reports: Vec<FunctionReport> =
            self.functions().par_iter().filter_map(report).collect();
        if purpose == Purpose::Apply {
            reports.iter_mut().for_each(|report| report.notes.clear());
        }
        if let Some(first) = reports.first_mut() {
            first.notes.extend(notes);
        }
        let (base, is_provisional) = (self.module.clone(), self.is_provisional);
        Ok(Transformed { base, edits: spliced.edits, reports, is_provisional })
    }

    /// What LLVM printed for an anchored input.
    fn read(&self, printed: String) -> Result<Module, Error> {
        let module = info_span!("parse", bytes = printed.len()).in_scope(|| Module::parse(printed));
        let cut_short = || {
            let (name, path) = (self.runner.opt.name(), self.runner.opt.path().display());
            let message = format!("the output of {name} ({path}) stops before the module ends");
            Failure::new(FailureKind::Other, message).into()
        };
        if is_whole_print(&module) { Ok(module) } else { Err(cut_short()) }
    }

    /// The change to `name` with its callees left as they are, if `result` did not gain from
    /// what the pipeline noted on them.
    fn alone_if_alike(&self, name: &Name, result: &Module) -> Result<Option<Splice>, Error> {
        let input = OptInput::new(self.module, self.runner.slice_of(self.module, name));
        let print = |pipeline: &Pipeline| {
            self.read(self.run(input.anchored_text(), pipeline, false)?.module)
        };
        let (alone, baseline) = rayon::join(|| print(self.pipeline), || print(Pipeline::EMPTY));
        let (alone, baseline) = (alone?, baseline?);
        let fingerprint = |module: &Module| {
            printed_function(module, name)
                .map(|found| ContentHashes::new(module).fingerprint(found))
        };
        let is_alike = fingerprint(&alone) == fingerprint(result);
        Ok(is_alike.then(|| splice(self.module, &input, &baseline, &alone)))
    }

    /// The document's functions that the job is about.
    pub fn functions(&self) -> Vec<Definition<'_>> {
        match self.only {
            Some(name) => Vec::from_iter(self.module.lookup(&Symbol::Global(name.clone()))),
            None => self.module.functions().collect(),
        }
    }

    /// Calls `action` with a request to run `pipeline` on `text`, which is from the input.
    fn request<T>(
        &self,
        text: &str,
        pipeline: &Pipeline,
        strips_debug_info: bool,
        action: impl FnOnce(&Opt, &Request<'_>) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        let OptRunner { opt, file, .. } = self.runner;
        let mut options = self.runner.options.clone();
        options.extend(strips_debug_info.then(|| "-strip-debug".to_owned()));
        let cancel = self.cancel.flag();
        let request = Request { module: text, pipeline, options: &options, file, cancel };
        action(opt, &request).map_err(|mut failure| {
            if failure.can_be_reduced() && pipeline.pass_count() > 0 && !strips_debug_info {
                failure.reduction = Some(self.reduce_command().into());
            }
            self.in_document_lines(failure).into()
        })
    }

    fn reduce_command(&self) -> String {
        let OptRunner { file, flags, options, .. } = self.runner;
        let mut words = ["reduce", file, "-p", self.pipeline.as_str()].map(String::from).to_vec();
        words.extend(self.only.map(|name| format!("--function={}", name.plain())));
        words.extend(flags.iter().cloned());
        words.extend(options.iter().map(|it| format!("--opt-arg={it}")));
        command_line("irlens".as_ref(), &words)
    }

    pub fn run(
        &self,
        text: &str,
        pipeline: &Pipeline,
        strips_debug_info: bool,
    ) -> Result<Output, Error> {
        self.request(text, pipeline, strips_debug_info, Opt::run)
    }

    pub fn trace(
        &self,
        strips_debug_info: bool,
        receive: &mut dyn FnMut(Snapshot<'_>) -> ControlFlow<()>,
    ) -> Result<Order, Error> {
        self.trace_of(self.only.cloned().as_slice(), strips_debug_info, receive)
    }

    /// The snapshots are right for `functions`, or for all if there are none.
    pub fn trace_of(
        &self,
        functions: &[Name],
        strips_debug_info: bool,
        receive: &mut dyn FnMut(Snapshot<'_>) -> ControlFlow<()>,
    ) -> Result<Order, Error> {
        let names = functions.iter().map(|name| name_for_opt(name).plain());
        let names: Vec<String> =
            names.map(|name| String::from_utf8_lossy(&unescape(&name)).into_owned()).collect();
        self.request(self.input.text(), self.pipeline, strips_debug_info, |opt, request| {
            opt.trace(request, &names, receive)
        })
    }

    /// LLVM counts the lines of what it was sent.
    fn in_document_lines(&self, mut failure: Failure) -> Failure {
        let prefix = format!("{}:", self.runner.file);
        let renumber = |line: &str| {
            let (head, rest) = line.split_once(&prefix)?;
            let (number, tail) = rest.split_once(':')?;
            let number = self.input.document_line(self.module, number.parse().ok()?)?;
            Some(format!("{head}{prefix}{number}:{tail}"))
        };
        let lines = failure.words.lines().map(|line| renumber(line).unwrap_or(line.to_owned()));
        failure.words = lines.collect::<Vec<_>>().join("\n");
        failure
    }

    pub fn can_vary(&self) -> bool {
        !self.is_provisional
            && self.input.text().contains("!dbg")
            && !self.pipeline.may(Fact::ReadsDebugInfo)
    }

    pub fn provisional_note(&self) -> Option<String> {
        let note = "provisional: the pipeline ran on this function and its nearest callees only";
        self.is_provisional.then(|| note.to_owned())
    }

    pub fn notes_on(&self, function: Definition<'_>) -> Vec<String> {
        let Some(global) = function.entity.global() else { return Vec::new() };
        let mut notes = Vec::new();
        if global.attributes.function_has(self.module, Keyword::Optnone) {
            let note = "is `optnone`, which LLVM skips; the pipeline ran on it anyway, and the \
                        attribute stays";
            notes.push(format!("`@{}` {note}", global.name));
        }
        let has_units = self.module.named_metadata("llvm.dbg.cu").next().is_some();
        let is_first = || self.module.functions().next().is_some_and(|it| it.is(function.entity));
        if !has_units && !self.pipeline.has_pass("debugify") && (self.only.is_some() || is_first())
        {
            notes.push(format!(
                "there is no debug info to check; the pipeline `debugify,{}` makes some up",
                self.pipeline
            ));
        }
        notes
    }

    pub fn variance_finding(&self, function: Definition<'_>, variance: &Variance) -> Finding {
        const SHOWN: usize = 4;
        let quote = |lines: &[String]| {
            let shown: Vec<String> = lines.iter().take(SHOWN).map(|it| format!("`{it}`")).collect();
            let rest = lines.len().saturating_sub(SHOWN);
            shown.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() }
        };
        let sides =
            [("with", &variance.with_debug_info), ("without", &variance.without_debug_info)];
        let sides = sides.iter().filter(|(_, lines)| !lines.is_empty());
        let differences: Vec<String> =
            sides.map(|(side, lines)| format!("only {side} it, {}", quote(lines))).collect();
        let message = format!("the code depends on debug info: {}", differences.join("; "));
        let span: Span =
            function.entity.name_span.shifted(self.module.start_of(function.segment_id));
        let name = function.entity.global().map(|global| global.name.plain());
        Finding { function: name, ..Finding::new(Code::DbgVariance, span, message) }
    }
}

/// The function that the document calls `name`, in a module that LLVM printed.
pub(crate) fn printed_function<'a>(module: &'a Module, name: &Name) -> Option<Definition<'a>> {
    module.function_definition(&name_for_opt(name))
}

pub(crate) fn variance_of(name: &Name, with: &Module, without: &Module) -> Option<Variance> {
    variance((with, printed_function(with, name)?), (without, printed_function(without, name)?))
}
