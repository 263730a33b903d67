//! The values and blocks of a lowered function, by name and by place.

use std::sync::Arc;

use irlens_ir::{Definition, Function, Instruction, InstructionId, Name, Span, Value};

use crate::Document;

/// A lowered function, with where its segment starts in the document.
pub(super) struct Body<'a> {
    pub definition: Definition<'a>,
    pub function: Arc<Function>,
    pub base: u32,
}

impl<'a> Body<'a> {
    pub fn at(document: &'a Document, offset: u32) -> Option<Body<'a>> {
        Body::of(document, document.module().definition_at(offset)?)
    }

    pub fn of(document: &'a Document, definition: Definition<'a>) -> Option<Body<'a>> {
        /// The document keeps one function, so a small one must not push out a large one.
        const WORTH_KEEPING: u32 = 16 << 10;
        let function = match definition.entity.body()?.len() < WORTH_KEEPING {
            true => Arc::new(document.module().lower(definition)?),
            false => document.lower(definition)?,
        };
        let base = document.module().start_of(definition.segment_id);
        Some(Body { definition, function, base })
    }

    pub fn value_named(&self, name: &Name) -> Option<Value> {
        self.function.named_values().find(|found| found.1 == name).map(|found| found.0)
    }

    /// Where the name of `value` is written in the document, without a label's colon. If it is
    /// left out, the empty span where it would stand.
    pub fn name_span(&self, value: Value) -> Span {
        let function = &*self.function;
        let span = match value {
            Value::Instruction(id) if function[id].name_span.is_empty() => {
                Span::new(function[id].span.start, function[id].span.start)
            }
            Value::Instruction(id) => function[id].name_span,
            Value::Argument(index) => match &function.header.parameters[index as usize] {
                irlens_ir::Parameter { name: Some((_, span)), .. } => *span,
                parameter => Span::new(parameter.span.end, parameter.span.end),
            },
            Value::Block(id) => {
                let label = function[id].span;
                Span::new(label.start, label.end - u32::from(!label.is_empty()))
            }
            Value::Constant(_) => Span::NONE,
        };
        span.shifted(self.base)
    }

    /// The whole instruction, parameter or block, in the document.
    pub fn extent(&self, value: Value) -> Span {
        let function = &*self.function;
        let span = match value {
            Value::Instruction(id) => function[id].span,
            Value::Argument(index) => function.header.parameters[index as usize].span,
            Value::Block(id) => {
                let (label, last) = (function[id].span, function.entries_reversed(id).next());
                Span::new(label.start, last.map_or(label.end, |last| function[last].span.end))
            }
            Value::Constant(_) => Span::NONE,
        };
        span.shifted(self.base)
    }

    /// The instructions and records that touch `span` of the document.
    pub fn entries_in(&self, span: Span) -> impl Iterator<Item = (InstructionId, &Instruction)> {
        let (function, base) = (&*self.function, self.base);
        let ends_before = move |id: InstructionId| function[id].span.end + base < span.start;
        let is_passed = move |&block: &irlens_ir::BlockId| {
            function.entries_reversed(block).next().is_none_or(ends_before)
        };
        (function.blocks().skip_while(is_passed).flat_map(|block| function.entries(block)))
            .skip_while(move |&id| ends_before(id))
            .map(|id| (id, &function[id]))
            .take_while(move |(_, entry)| entry.span.start + base <= span.end)
    }
}
