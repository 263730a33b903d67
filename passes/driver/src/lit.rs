//! lit tests: running one, and the pipelines that its RUN lines offer for preview.

mod test;
mod update;

use irlens_ir::{Module, Span};
use irlens_llvm::opt::{Invocation, PassList, RunLine, Script};

pub use self::test::{RunResult, TestResult, TestStatus, run_test};
pub use self::update::{CheckAuthor, Update, UpdateOptions, check_author, update_checks};
use crate::Settings;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LitPipeline {
    /// Its lines, from the start of the first to the end of the last.
    pub span: Span,
    /// What may be run of it, or why nothing may.
    pub invocation: Result<Invocation, String>,
}

/// Only the start and the end of a file are searched, so that no request grows with a large one.
const SEARCHED_BYTES: u32 = 256 << 10;

/// The whole script of a test. Any other document is not read through.
pub fn lit_script(document: &Module) -> Script {
    if run_lines(document).is_empty() { Script::default() } else { Script::of(&document.text()) }
}

/// The lines that hold `RUN:`, with their numbers.
fn run_lines(module: &Module) -> Vec<(u32, String)> {
    let lines = module.lines();
    let head = module.segments_in(Span::new(0, module.len().min(SEARCHED_BYTES)));
    let tail =
        module.segments_in(Span::new(module.len().saturating_sub(SEARCHED_BYTES), module.len()));
    let is_later =
        |id: &&_| head.last().is_none_or(|last| module.start_of(**id) > module.start_of(*last));
    let mut numbered: Vec<(u32, String)> = Vec::new();
    for &id in head.iter().chain(tail.iter().filter(is_later)) {
        for at in memchr::memmem::find_iter(module.segment(id).text.as_bytes(), "RUN:") {
            let line = lines.line_of(module.start_of(id) + at as u32);
            if numbered.last().is_none_or(|last| last.0 != line) {
                numbered.push((line, module.slice(lines.line_span(line))));
            }
        }
    }
    numbered
}

/// Asks `opt` for its passes if there is a RUN line, to tell an old-style flag from an option.
pub fn lit_pipelines(document: &Module, settings: &Settings) -> Vec<LitPipeline> {
    let (numbered, lines) = (run_lines(document), document.lines());
    let found = RunLine::find(numbered.iter().map(|(line, text)| (*line as usize, text.as_str())));
    let opt = if found.is_empty() { None } else { settings.find_opt().ok() };
    let builtin =
        PassList::of_function_passes(crate::builtin_passes().iter().map(|pass| pass.name));
    let passes = opt.as_ref().and_then(|opt| opt.passes().ok()).unwrap_or(&builtin);
    let pipeline = |run: &RunLine| {
        let [first, last] = [run.lines.0, run.lines.1].map(|line| lines.line_span(line as u32));
        LitPipeline { span: Span::new(first.start, last.end), invocation: run.invocation(passes) }
    };
    found.iter().map(pipeline).collect()
}
