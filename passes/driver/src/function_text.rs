//! A function's text as a preview shows it, and the way back from its lines to the source.

use irlens_ir::{Function, Module, Span, excerpt};
use irlens_llvm::Renumbered;

use crate::diff;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextOptions {
    /// Leave out the lines that hold only a debug record.
    pub hide_records: bool,
    /// End each record's line with a comment that names its variable.
    pub name_variables: bool,
}

#[derive(Clone, Debug, Default)]
pub struct FunctionText {
    pub text: String,
    /// For each line of `text`, where it starts in the function's segment.
    starts: Vec<u32>,
    /// And where it starts in `text`.
    own_starts: Vec<u32>,
}

impl FunctionText {
    pub fn new(module: &Module, function: &Function, options: TextOptions) -> FunctionText {
        FunctionText::renumbered(module, function, None, options)
    }

    /// Shows the lines of `renumbered` in place of the function's own.
    pub fn renumbered(
        module: &Module,
        function: &Function,
        renumbered: Option<&Renumbered>,
        options: TextOptions,
    ) -> FunctionText {
        let mut shown = FunctionText::default();
        let mut substitutes = diff::lines(renumbered.map_or("", |other| &other.text));
        let mut records = function.all_records().peekable();
        let mut start = function.span.start;
        for line in diff::lines(function.text()) {
            let (content, end) = (line.trim_end_matches(['\r', '\n']), start + line.len() as u32);
            let record =
                std::iter::from_fn(|| records.next_if(|&(id, _)| function[id].span.end <= end))
                    .last();
            let substitute = substitutes.next().map(|line| line.trim_end_matches(['\r', '\n']));
            let is_alone = |span: Span| span.start == end - line.trim_start().len() as u32;
            if !(options.hide_records && record.is_some_and(|(id, _)| is_alone(function[id].span)))
            {
                shown.starts.push(start);
                shown.own_starts.push(shown.text.len() as u32);
                shown.text.push_str(substitute.unwrap_or(content));
                let record = record.map(|found| found.1).filter(|_| options.name_variables);
                if let Some((record, variable)) =
                    record.and_then(|record| Some((record, module.variable(&record.variable)?)))
                {
                    let number = if let irlens_ir::Metadata::Id(id) = record.variable {
                        format!("!{id} = ")
                    } else {
                        String::new()
                    };
                    let number = renumbered.map(|other| other.apply(&number)).unwrap_or(number);
                    shown.text.extend(["  ; ", &number, &excerpt(variable.name)]);
                }
                shown.text.push_str(&line[content.len()..]);
            }
            start = end;
        }
        shown
    }

    /// The line, from 1, that shows an offset of the segment. For a hidden line, the one before it.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// A line, counted from 1.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.own_starts.get(line.checked_sub(1)? as usize)?;
        diff::lines(&self.text[start as usize..]).next()
    }

    /// Where a line, counted from 1, starts in the segment.
    pub fn start_of(&self, line: u32) -> Option<u32> {
        self.starts.get(line.checked_sub(1)? as usize).copied()
    }
}
