//! One function of the module that is being shrunk, and the edits that several cuts make to it.

use irlens_ir::{Edit, Function, InstructionId, Operand, Span, Value};
use rustc_hash::FxHashMap;

pub(crate) struct Body {
    pub function: Function,
    /// The offset of its segment.
    pub start: u32,
    /// Something names it, so its signature must stay.
    pub is_used: bool,
}

/// The operands of an instruction, or of a record.
pub(crate) fn operands(function: &Function, id: InstructionId) -> impl Iterator<Item = &Operand> {
    let of_record = function[id].record().into_iter().flat_map(|record| record.operands());
    function[id].operands.iter().chain(of_record)
}

impl Body {
    pub fn replace(&self, span: Span, text: impl Into<String>) -> Edit {
        Edit { span: span.shifted(self.start), text: text.into() }
    }

    pub fn erase(&self, id: InstructionId) -> Edit {
        self.replace(self.function[id].span, "")
    }

    /// Puts `text` in place of an instruction, under the same source location.
    pub fn rewrite(&self, id: InstructionId, text: &str) -> Edit {
        self.replace(self.function[id].span, format!("{text}{}", self.location(id)))
    }

    /// The `!dbg` attachment with its comma, or nothing.
    pub fn location(&self, id: InstructionId) -> String {
        let location = &self.function[id].debug_location;
        if location.is_null() { String::new() } else { format!(", !dbg {location}") }
    }

    pub fn uses(&self) -> impl Iterator<Item = &Operand> {
        self.function.all_entries().flat_map(|id| operands(&self.function, id))
    }

    /// Replaces every use of each key, following chains of replacements.
    pub fn substitute(&self, replacements: &FxHashMap<Value, Value>) -> Vec<Edit> {
        let edit = |operand: &Operand| {
            let first = replacements.get(&operand.value);
            let chain = std::iter::successors(first, |value| replacements.get(value));
            let last = chain.take(replacements.len()).last()?;
            Some(self.replace(operand.span, self.function.display(*last).to_string()))
        };
        self.uses().filter_map(edit).collect()
    }

    /// Rewrites the parameter list as the parameters that `keep` picks, and then `added`.
    pub fn parameters(&self, mut keep: impl FnMut(u32) -> bool, added: Vec<String>) -> Edit {
        let (function, parameters) = (&self.function, &self.function.header.parameters);
        let kept = (0..).zip(parameters).filter(|(index, _)| keep(*index));
        let texts = kept.map(|(_, parameter)| function.source.as_str()[parameter.span].to_owned());
        let start = function.name_span.end + 1;
        let span = Span::new(start, parameters.last().map_or(start, |last| last.span.end));
        self.replace(span, texts.chain(added).collect::<Vec<_>>().join(", "))
    }
}
