//! What a pass log holds. Spans are offsets into the log.

use irlens_ir::{Module, Name, Span};
use irlens_llvm::log::Content;
use irlens_llvm::{FreeNumbers, Renumbered, StableNumbers};

use crate::diff;

pub(super) const ATTRIBUTES: &str = "; Function Attrs: ";

#[derive(Debug, Default)]
pub struct PassLog {
    /// Those that show something.
    pub dumps: Vec<LogDump>,
    /// In the order of their versions after.
    pub steps: Vec<LogStep>,
    /// Each function of IR, with why the steps do not tell all that happened to it.
    pub functions: Vec<(Name, Option<String>)>,
    /// The first pass, if the log does not show its input.
    pub first_unseen: Option<String>,
    /// The last pass, if the log does not show its result.
    pub last_unseen: Option<String>,
}

#[derive(Debug)]
pub struct LogDump {
    /// As in `after sroa`.
    pub title: String,
    pub function: Option<String>,
    pub banner: Span,
    pub text: Span,
    pub content: Content,
    pub functions: Vec<(Name, Span)>,
}

/// One function in one dump.
#[derive(Clone, Copy, Debug)]
pub struct Printed {
    pub dump: usize,
    pub span: Span,
    /// What the comment above it lists, which stands for its attribute group.
    pub attributes: Span,
    /// The latest dump of its whole module.
    pub context: Option<usize>,
}

#[derive(Debug)]
pub struct LogStep {
    pub function: Name,
    /// As a pipeline. Empty if the log leaves them out.
    pub passes: String,
    pub before: Printed,
    pub after: Printed,
    /// The text differs in more than the numbers of metadata and attribute groups.
    pub differs: bool,
    /// A pass that sees the function's callers is among the passes.
    pub is_interprocedural: bool,
    /// Machine code, or IR that is being lowered to it.
    pub is_lowered: bool,
}

impl PassLog {
    /// The steps that show as a diff.
    pub fn changes(&self) -> impl Iterator<Item = &LogStep> {
        self.steps.iter().filter(|step| step.differs)
    }

    /// The changes that the dump around `offset` shows: of the function there, or else of all.
    pub fn changes_at(&self, offset: u32) -> Vec<&LogStep> {
        let next = self.dumps.partition_point(|dump| dump.banner.start <= offset);
        let first = self.steps.partition_point(|step| step.after.dump + 1 < next);
        let steps = self.steps[first..].iter().take_while(|step| step.after.dump + 1 == next);
        let mut steps: Vec<&LogStep> = steps.filter(|step| step.differs).collect();
        if steps.iter().any(|step| step.after.span.touches(offset)) {
            steps.retain(|step| step.after.span.touches(offset));
        }
        steps
    }

    /// The function before and after, with the numbers of the first in both as far as they can be told.
    pub fn sides(&self, log: &Module, step: &LogStep) -> [String; 2] {
        let [old, new] = [step.before, step.after].map(|it| log.slice(it.span));
        let dumps = [step.before, step.after].map(|it| &self.dumps[it.dump]);
        let new = match dumps.map(|dump| dump.content) {
            [Content::Machine, _] => new,
            [Content::Module, Content::Module] => {
                let [before, after] = dumps.map(|dump| Module::parse(log.slice(dump.text)));
                let mut numbers = StableNumbers::new(&before, &old, FreeNumbers::of(&before));
                numbers.renumber(&after, &new).text
            }
            _ => Renumbered::values(&old, &new).text,
        };
        [(step.before, old), (step.after, new)].map(|(printed, text)| {
            let attributes = log.slice(printed.attributes);
            let comment = if attributes.is_empty() { "" } else { ATTRIBUTES };
            let end = if attributes.is_empty() { "" } else { "\n" };
            format!("{comment}{attributes}{end}{text}\n").replace("\r\n", "\n")
        })
    }

    /// A unified diff of [`Self::sides`].
    pub fn diff(&self, log: &Module, step: &LogStep) -> String {
        let sides = self.sides(log, step);
        let [old, new] = sides.each_ref().map(|text| diff::lines(text).collect::<Vec<_>>());
        let hunks = diff::hunks(old.iter().copied(), new.iter().copied());
        let (name, hunks) = (&step.function, diff::unified(&old, &new, &hunks, 1));
        format!("--- @{name}\n+++ @{name} after {}\n{hunks}", step.pass_names())
    }
}

impl LogStep {
    pub fn pass_names(&self) -> &str {
        if self.passes.is_empty() { "passes that the log leaves out" } else { &self.passes }
    }

    /// As in `sroa on @f`.
    pub fn title(&self) -> String {
        format!("{} on @{}", self.pass_names(), self.function)
    }
}
