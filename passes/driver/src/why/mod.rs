//! Why: what a debugger shows of a variable on a source line, and what made it so.
//!
//! It works backwards from the object file, and compiles again only for what it must know:
//!
//! 1. The DWARF gives each copy of the line, and whether the variable has a location there.
//! 2. If it has one, the last IR is audited against the front end's, at that line alone.
//! 3. A loss that the last IR does not have is the machine passes' doing, and their dumps tell why.
//! 4. Any other loss, and a wrong value, is traced back to the last version that was right.

mod answer;
mod build;
mod copy;
mod explain;
mod history;
mod question;
mod reduce;
mod sight;
mod truth;

use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::Arc;

pub use irlens_backend::Moment;
use irlens_ir::Module;
use irlens_llvm::compile::{CompileCommand, Compiler, Origin, is_source};
use irlens_llvm::opt::Limits;
use rustc_hash::FxHashMap;

pub use self::answer::{Answer, Answers, Copies, Culprit, Excerpt, Stage, State};
use self::build::Build;
use self::copy::LineCopy;
use self::history::{History, Means};
use self::question::Asking;
use crate::{Cancel, Error, Source, SourceLine};

/// The last IR of each function is a dump of its whole module, and no more than this is dumped.
const DUMPED_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub line: u32,
    /// With none, all that are in scope.
    pub variable: Option<&'a str>,
    pub moment: Moment,
}

#[derive(Clone, Copy)]
pub struct WhyOptions<'a> {
    pub cancel: &'a Cancel,
    /// Called with a few words as each part of the work begins.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// A compiled file, which can be asked many questions.
pub struct Inquiry {
    compiler: Compiler,
    build: Build,
    /// The file itself, if it is IR.
    document: Option<Arc<Module>>,
    /// By the functions that they follow, and whether they have machine code.
    histories: FxHashMap<(Vec<String>, bool), History>,
}

/// The compiler for `file`: that of `command`, or with none that of its build, or else a plain one.
pub fn compiler_for(file: &Path, command: &[String]) -> Result<Compiler, Error> {
    Ok(Compiler::new(CompileCommand::for_source(file, command)?, Limits::default())?)
}

/// What a user should know of the command that was run for them.
pub fn notes_on(compiler: &Compiler) -> Vec<String> {
    let command = compiler.command();
    let origin = match &command.origin {
        Origin::Given => None,
        Origin::Database(path) => Some(format!("compiled as {} says", path.display())),
        Origin::Assumed => Some(format!(
            "no compile command was given or found in a compile_commands.json, so this is about `{command}`"
        )),
    };
    let linking = compiler.optimises_at_link_time().then(|| {
        "the command optimises again when it links, which is not followed: this is about the file \
         compiled alone"
            .to_owned()
    });
    origin.into_iter().chain(linking).collect()
}

impl Inquiry {
    /// Compiles `file`, which is source or IR. See [`compiler_for`].
    pub fn new(file: &Path, command: &[String], options: WhyOptions<'_>) -> Result<Inquiry, Error> {
        (options.progress)("compiling");
        let compiler = compiler_for(file, command)?;
        let build = Build::new(&compiler, file, options.cancel)?;
        let document =
            (!is_source(file)).then(|| Source::open(file)).transpose()?.map(|it| it.module);
        Ok(Inquiry { compiler, build, document, histories: FxHashMap::default() })
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// The lines that can be asked about.
    pub fn lines(&self, moment: Moment) -> Vec<u32> {
        self.build.lines(moment)
    }

    pub fn ask(
        &mut self,
        question: Question<'_>,
        options: WhyOptions<'_>,
    ) -> Result<Answers, Error> {
        let mut notes = notes_on(&self.compiler);
        let line = self.source_line(question, &mut notes);
        let question = Question { line, ..question };
        let stops = self.build.stops(line, question.moment)?;
        let front_end = || self.build.front_end.iter().map(|it| &**it);
        let copies: Vec<LineCopy> = stops.iter().map(|it| LineCopy::of(it, front_end())).collect();
        let mut asking = Asking::new(question, &self.build, &stops, &copies, notes);
        if let Some(answers) = asking.out_of_scope()? {
            return Ok(answers);
        }

        let size = front_end().map(Module::len).max().unwrap_or(0) as usize;
        let key = asking.follow((DUMPED_BYTES / (size + 1)).max(1));
        let means =
            Means { compiler: &self.compiler, cancel: options.cancel, progress: options.progress };
        let history = match self.histories.entry(key.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                (options.progress)("reading the last IR");
                place.insert(History::new(key.0, key.1, means)?)
            }
        };
        asking.answer(history, means)
    }

    /// For a file of IR, a line is one of its source, or else one of its own.
    fn source_line(
        &self,
        Question { line, moment, .. }: Question<'_>,
        notes: &mut Vec<String>,
    ) -> u32 {
        let own = self.document.as_ref().filter(|_| !self.lines(moment).contains(&line)).and_then(
            |module| {
                let (lines, index) = (module.lines(), line.checked_sub(1)?);
                let span =
                    (index <= lines.line_of(module.len())).then(|| lines.line_span(index))?;
                crate::function_at(module, span.start).ok()?;
                SourceLine::of_text(module, span)
            },
        );
        notes.extend(own.iter().map(|it| format!("line {line} of the IR comes from {it}")));
        own.map_or(line, |it| it.line)
    }
}
