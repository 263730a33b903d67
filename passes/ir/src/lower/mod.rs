//! From syntax to the model. Lowering never fails: what has an error becomes `Type::Unknown`,
//! `ConstantKind::Invalid` or `Opcode::Unknown`, with one diagnostic.

mod attribute_arguments;
mod attributes;
mod body;
mod constants;
mod entities;
mod instructions;
mod metadata;
mod records;
mod types;

use irlens_syntax::{Element, SyntaxError};
use rustc_hash::FxHashMap;

pub(crate) use self::entities::contents;
use crate::{
    Code, DataLayout, Diagnostic, Metadata, Name, Node, SharedText, Span, Symbol, Type, excerpt,
};

pub(crate) type TypeAliases = FxHashMap<Name, Type>;

/// What a function body asks of its module. Other items are lowered before there is a module.
trait Lookups {
    fn defines(&self, symbol: &Symbol) -> bool;
    fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a Node>;
    fn data_layout(&self) -> &DataLayout;
}

/// What lowering a type, a constant or metadata needs, inside a function body or outside.
struct Lowerer<'a> {
    source: &'a SharedText,
    text: &'a str,
    aliases: &'a TypeAliases,
    /// Present in a function body, where references are checked at once instead of kept.
    module: Option<&'a dyn Lookups>,
    diagnostics: Vec<Diagnostic>,
    references: Vec<(Symbol, Span)>,
    /// Composite types by their text, since interning takes a lock.
    types: FxHashMap<&'a str, Type>,
}

impl<'a> Lowerer<'a> {
    fn new(
        source: &'a SharedText,
        aliases: &'a TypeAliases,
        module: Option<&'a dyn Lookups>,
    ) -> Lowerer<'a> {
        let (diagnostics, references, types) = Default::default();
        Lowerer { source, text: source, aliases, module, diagnostics, references, types }
    }

    #[inline]
    fn text_of(&self, element: Element<'_>) -> &'a str {
        &self.text[element.span()]
    }

    /// The name of a token with a sigil.
    fn name(&self, token: Element<'_>) -> Name {
        Name::parse(&self.text_of(token)[1..])
    }

    /// The inside of a token that ends in a quoted string.
    fn unquoted(&self, token: Element<'_>) -> &'a str {
        &self.text[self.inside_quotes(token)]
    }

    fn inside_quotes(&self, token: Element<'_>) -> Span {
        let span = token.span();
        let quote = self.text_of(token).bytes().position(|byte| byte == b'"');
        quote.map_or(span, |quote| Span::new(span.start + quote as u32 + 1, span.end - 1))
    }

    /// The number of `!12`, `#3` or `^4`.
    #[inline]
    fn id(&mut self, token: Element<'_>) -> u32 {
        self.text_of(token)[1..].trim_ascii_start().parse().unwrap_or_else(|_| {
            self.invalid(token.span(), "this number does not fit in 32 bits");
            u32::MAX
        })
    }

    #[inline]
    fn unsigned(&mut self, token: Element<'_>) -> u64 {
        let text = self.text_of(token);
        let hexadecimal = || u64::from_str_radix(text.strip_prefix("u0x")?, 16).ok();
        text.parse().ok().or_else(hexadecimal).unwrap_or_else(|| {
            self.invalid(token.span(), "expected an unsigned integer that fits in 64 bits");
            1
        })
    }

    #[inline]
    fn refer(&mut self, symbol: Symbol, span: Span) {
        match self.module {
            None => self.references.push((symbol, span)),
            Some(module) if module.defines(&symbol) => {}
            Some(_) => self.diagnostics.push(Diagnostic::undefined(&symbol, span)),
        }
    }

    #[cold]
    fn invalid(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::invalid(span, message));
    }

    /// Reports the word at `span`, and returns the report.
    #[cold]
    fn unknown_word(
        &mut self,
        span: Span,
        what: &str,
        known: impl IntoIterator<Item = &'static str>,
    ) -> &mut Diagnostic {
        let word = self.text[span].trim_start_matches('!').trim_end_matches(':');
        let message =
            format!("unknown {what} `{}`{}", excerpt(word), crate::did_you_mean(word, known));
        self.diagnostics.push(Diagnostic::unknown_word(Code::Syntax, span, message));
        self.diagnostics.last_mut().expect("one was just added")
    }

    fn syntax_error(&mut self, error: &SyntaxError) {
        let found = Diagnostic::new(Code::Syntax, error.span, error.message.clone());
        self.diagnostics.push(Diagnostic { is_unknown_word: error.is_unknown_word, ..found });
    }
}

impl Diagnostic {
    #[cold]
    pub fn undefined(symbol: &Symbol, span: Span) -> Diagnostic {
        let what = match symbol {
            Symbol::Type(_) => "type",
            Symbol::Comdat(_) => "comdat",
            Symbol::Metadata(_) => "metadata",
            Symbol::Summary(_) => "summary entry",
            _ => "global",
        };
        Diagnostic::invalid(span, format!("undefined {what} `{}`", excerpt(&symbol.to_string())))
    }
}
