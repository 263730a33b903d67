//! The module that is being shrunk, and the edits that several cuts need.

use irlens_ir::{Edit, Function, InstructionId, Module, Name, Operand, Span, Symbol, Value};
use irlens_verify::{CheckOptions, check_segment};
use rustc_hash::FxHashMap;

use crate::tidy::tidy;

/// A valid module in the layout that `tidy` gives, where no local value is numbered.
pub struct Subject {
    pub text: String,
    pub module: Module,
    /// The function that the judge looks at.
    pub function: Name,
    pub(crate) variable: Option<String>,
    pub(crate) bodies: Vec<Body>,
}

pub(crate) struct Body {
    pub function: Function,
    /// The offset of its segment.
    start: u32,
    /// Something names it, so its signature must stay.
    pub is_used: bool,
}

impl Subject {
    pub(crate) fn new(text: String, function: Name, variable: Option<String>) -> Option<Subject> {
        let module = Module::parse(text.clone());
        let has_error = |&id| {
            check_segment(&module, id, CheckOptions::default()).iter().any(|found| found.is_error())
        };
        if module.segment_ids().iter().any(has_error) {
            return None;
        }
        module.global(&function)?.body?;
        let mut mentions: FxHashMap<Symbol, usize> = FxHashMap::default();
        irlens_llvm::tokens::symbols(&text)
            .filter(|symbol| matches!(symbol, Symbol::Global(_)))
            .for_each(|symbol| *mentions.entry(symbol).or_default() += 1);
        let bodies = module.functions().filter_map(|definition| {
            let function = module.lower(definition)?;
            let is_used = mentions.get(&Symbol::Global(function.name().clone())) > Some(&1);
            Some(Body { function, start: module.start_of(definition.segment_id), is_used })
        });
        let bodies = bodies.collect();
        Some(Subject { text, module, function, variable, bodies })
    }

    pub(crate) fn successor(&self, text: String) -> Option<Subject> {
        Subject::new(text, self.function.clone(), self.variable.clone())
    }

    /// The tidied text after `edits`. An edit inside what another replaces is left out.
    pub(crate) fn text_with(&self, mut edits: Vec<Edit>) -> Option<String> {
        edits.sort_by_key(|edit| (edit.span.start, std::cmp::Reverse(edit.span.end)));
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let edited = || Module::parse(self.module.pieces_with(&edits).collect::<String>());
        (!edits.is_empty()).then(|| tidy(&edited()))
    }

    /// Adds a line to the module.
    pub(crate) fn append(&self, line: &str) -> Edit {
        Edit { span: Span::new(self.module.len(), self.module.len()), text: format!("{line}\n") }
    }

    /// How many instructions all functions have, records apart.
    pub fn instruction_count(&self) -> usize {
        self.bodies.iter().map(|body| body.function.all_instructions().count()).sum()
    }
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
