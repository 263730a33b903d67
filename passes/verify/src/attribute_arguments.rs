//! What stands in the parentheses of an attribute or a modifier.

use irlens_ir::{Attribute, AttributeValue, Keyword as K, Span, Type, did_you_mean, excerpt};
use irlens_syntax::{Lexer, SyntaxKind};

use crate::checker::Checker;
use crate::constants::{self, Role};
use crate::memory::alignment;

const ACCESSES: &str = "none read write readwrite";
const MEMORIES: &str = "argmem inaccessiblemem errnomem target_mem0 target_mem1";
const CAPTURES: &str = "none address address_is_null provenance read_provenance";
const FLOAT_CLASSES: &str =
    "all nan snan qnan inf ninf pinf norm nnorm pnorm sub nsub psub zero nzero pzero";

#[inline]
pub(crate) fn check(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (keyword, span) = (attribute.keyword(), attribute.span);
    match (keyword, &attribute.value) {
        (K::Align, &AttributeValue::Integer(bytes)) => alignment(checker, bytes, span),
        (K::Alignstack, &AttributeValue::Integer(bytes)) => {
            ensure!(checker, bytes.is_power_of_two(), span, "an alignment is a power of two")
        }
        (K::Dereferenceable | K::DereferenceableOrNull, &AttributeValue::Integer(bytes)) => {
            ensure!(checker, bytes > 0, span, "`{keyword}` takes at least one byte")
        }
        (_, AttributeValue::Type(Type::Void)) => {
            checker.error(span, format_args!("`{keyword}` cannot take `void`"));
        }
        (K::Range, AttributeValue::Constants(bounds)) => {
            let is_empty = bounds.iter().all(constants::is_zero);
            let fits = bounds[0] != bounds[1] || constants::is_unsettled(&bounds[0]) || is_empty;
            ensure!(checker, fits, span, "the bounds of a range must differ");
        }
        (_, AttributeValue::Constants(values)) => {
            values.iter().for_each(|value| constants::check(checker, value, span, Role::Value))
        }
        (K::Captures, AttributeValue::Text(text)) if text == "none" => {}
        (
            K::Memory | K::Captures | K::Nofpclass | K::Uwtable | K::ThreadLocal | K::Allockind,
            _,
        )
        | (K::Allocsize | K::VscaleRange | K::Initializes | K::CodeModel, _) => {
            written(checker, attribute)
        }
        _ => {}
    }
}

/// The words, labels and numbers inside the parentheses of an attribute that is written at `span`.
fn arguments(text: &str, span: Span) -> impl Iterator<Item = (&str, Span)> {
    let tokens = Lexer::within(text, span).skip(1);
    let tokens = tokens.filter(|token| !token.kind.is_trivia() && token.kind != SyntaxKind::Colon);
    tokens.filter(|token| !token.kind.is_punctuation()).map(|token| (&text[token.span], token.span))
}

/// The numbers that `allocsize`, `vscale_range` and their kin take.
pub(crate) fn numbers(attribute: &Attribute) -> Option<Vec<i128>> {
    match &attribute.value {
        AttributeValue::Integer(only) => Some(vec![(*only).into()]),
        AttributeValue::Text(list) => list
            .split(',')
            .map(|number| number.trim_matches(['(', ')', ' ', '\t', '\r', '\n']).parse().ok())
            .collect(),
        _ => None,
    }
}

fn one_of(checker: &mut Checker<'_>, word: &str, span: Span, choices: &str) {
    if !choices.split(' ').any(|choice| choice == word) {
        let (hint, choices) = (did_you_mean(word, choices.split(' ')), choices.replace(' ', ", "));
        checker.error(span, format_args!("`{}` is none of {choices}{hint}", excerpt(word)));
    }
}

fn written(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (keyword, span, text) = (attribute.keyword(), attribute.span, checker.text);
    if attribute.value == AttributeValue::None {
        return ensure!(checker, !text[span].ends_with(')'), span, "`{keyword}` needs an argument");
    }
    let mut words = |labels: &str, plain: &str| {
        let mut arguments = arguments(text, span).peekable();
        while let Some((word, span)) = arguments.next() {
            let is_label = text[span.end as usize..].trim_start().starts_with(':');
            match word.strip_suffix(':').or(is_label.then_some(word)) {
                Some(label) if arguments.peek().is_some() => one_of(checker, label, span, labels),
                _ => one_of(checker, word, span, plain),
            }
        }
    };
    let numbers = || numbers(attribute).unwrap_or_default();
    match (keyword, attribute.integer()) {
        (K::Memory, _) => words(MEMORIES, ACCESSES),
        (K::Captures, _) => words("ret", CAPTURES),
        (K::Uwtable, _) => words("", "sync async"),
        (K::ThreadLocal, _) => words("", "localdynamic initialexec localexec"),
        (K::Nofpclass, None) => words("", FLOAT_CLASSES),
        (K::Nofpclass, Some(mask)) => {
            ensure!(checker, (1..1 << 10).contains(&mask), span, "a mask of classes is 1 to 1023")
        }
        (K::CodeModel, _) => {
            let model = attribute.text().unwrap_or_default();
            one_of(checker, model, span, "tiny small kernel medium large");
        }
        (K::Allockind, _) => {
            for kind in attribute.text().unwrap_or_default().split(',') {
                one_of(checker, kind, span, "alloc realloc free uninitialized zeroed aligned");
            }
        }
        (K::Initializes, _) => {
            let bounds = numbers();
            let is_ordered = bounds.len() % 2 == 0 && bounds.is_sorted_by(|low, high| low < high);
            ensure!(
                checker,
                is_ordered,
                span,
                "`initializes` takes rising ranges that do not touch"
            );
        }
        _ => {
            let numbers = numbers();
            let fits = (1..=2).contains(&numbers.len())
                && numbers.iter().all(|&it| u32::try_from(it).is_ok());
            ensure!(checker, fits, span, "`{keyword}` takes one or two numbers");
            let is_twice = keyword == K::Allocsize && matches!(numbers[..], [a, b] if a == b);
            ensure!(checker, !is_twice, span, "`allocsize` takes two different parameters");
        }
    }
}
