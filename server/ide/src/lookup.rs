//! What a name means in the text of one function that stands apart from its document, as in a preview.

use irlens_ir::{Function, Module, Name, Span, Symbol, Value};
use irlens_syntax::{Lexer, SyntaxKind};

pub struct Lookup {
    /// The name, in the text.
    pub span: Span,
    pub target: LookupTarget,
}

pub enum LookupTarget {
    InText(Span),
    InDocument(Span),
}

/// Locals are the text's own. Everything else is looked for there first, then in `document`.
pub fn look_up(document: &Module, text: &Module, offset: u32) -> Option<Lookup> {
    let around = text.definition_at(offset)?;
    let (start, source) = (text.start_of(around.segment_id), around.segment.text.as_str());
    let mut lexer = Lexer::within(source, around.entity.span);
    let token = std::iter::repeat_with(|| lexer.significant())
        .take_while(|token| {
            token.kind != SyntaxKind::EndOfText && token.span.start + start <= offset
        })
        .filter(|token| token.span.end + start >= offset)
        .filter_map(|token| Some((token.span, Symbol::of_token(token.kind, &source[token.span])?)))
        .last();
    let (span, symbol) = token?;
    let local = || {
        let Symbol::Type(name) = &symbol else { return None };
        Some(local_definition(&text.lower(around)?, name)?.shifted(start))
    };
    let global = |module: &Module| {
        let found = module.lookup(&symbol)?;
        Some(found.entity.name_span.shifted(module.start_of(found.segment_id)))
    };
    let target = match local().or_else(|| global(text)) {
        Some(span) => LookupTarget::InText(span),
        None => LookupTarget::InDocument(global(document)?),
    };
    Some(Lookup { span: span.shifted(start), target })
}

fn local_definition(function: &Function, name: &Name) -> Option<Span> {
    let arguments = (0..function.arguments.len() as u32).map(Value::Argument);
    let mut values = arguments
        .chain(function.blocks().map(Value::from))
        .chain(function.all_instructions().map(Value::from));
    function.definition_span(values.find(|&value| function.name_of(value) == Some(name))?)
}
