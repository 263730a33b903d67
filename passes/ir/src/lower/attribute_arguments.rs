//! Reads the words and numbers in an attribute's parentheses into a typed value.

use irlens_syntax::keyword_info::ArgumentKind;
use irlens_syntax::{Element, SyntaxKind as S};

use crate::attribute_values::{CAPTURE_COMPONENTS, FLOAT_CLASSES, Words};
use crate::tokens::significant;
use crate::{
    AllocKind, AttributeValue, Captures, DenormalModes, Keyword as K, MemoryEffects, Span,
    did_you_mean, excerpt,
};

/// The value of the attribute `node` of `text`, or `None` if `kind` is not made of words and numbers.
pub(super) fn read(text: &str, node: Element<'_>, kind: ArgumentKind) -> Option<AttributeValue> {
    let mut reader = Reader { text, node, faults: Vec::new(), unknown_words: 0 };
    let value = match kind {
        ArgumentKind::Bytes | ArgumentKind::Type | ArgumentKind::Range => return None,
        ArgumentKind::Unchecked => return None,
        _ if node.children().nth(1).is_none() => {
            reader.require(!text[node.span()].ends_with(')'), "needs an argument");
            AttributeValue::None
        }
        ArgumentKind::Memory => reader.memory(),
        ArgumentKind::Captures => reader.captures(),
        ArgumentKind::FloatClasses => reader.float_classes(),
        ArgumentKind::Denormals => reader.denormals(),
        ArgumentKind::AllocKind => reader.alloc_kind(),
        ArgumentKind::Numbers => reader.one_or_two_numbers(),
        ArgumentKind::ByteRanges => reader.byte_ranges(),
        ArgumentKind::OneOf(choices) => reader.choice(choices),
    };
    Some(if reader.faults.is_empty() {
        value
    } else if reader.faults.len() == reader.unknown_words {
        AttributeValue::Unknown(reader.faults.into())
    } else {
        AttributeValue::Invalid(reader.faults.into())
    })
}

/// The text between the outer parentheses of an attribute.
pub(super) fn inside(attribute: &str) -> &str {
    let inside = attribute.split_once('(').map_or("", |halves| halves.1);
    inside.strip_suffix(')').unwrap_or(inside).trim()
}

struct Reader<'a> {
    text: &'a str,
    node: Element<'a>,
    faults: Vec<(Span, String)>,
    /// How many of the faults are only that.
    unknown_words: usize,
}

impl<'a> Reader<'a> {
    fn memory(&mut self) -> AttributeValue {
        let mut effects = MemoryEffects(Default::default());
        let mut location = None;
        for (word, span, is_label) in self.words() {
            if is_label {
                // `target_mem` stands for all the locations of the target.
                let words = if word == "target_mem" {
                    &["target_mem0", "target_mem1"][..]
                } else {
                    &[word]
                };
                let bit = |word: &&str| 1u16 << self.bits(word, span, MemoryEffects::LOCATIONS);
                location = Some(words.iter().map(bit).sum::<u16>());
                continue;
            }
            let access = self.bits(word, span, MemoryEffects::ACCESSES);
            match location.take() {
                Some(set) => {
                    let places = effects.0.iter_mut().enumerate();
                    places
                        .filter(|(index, _)| set >> index & 1 != 0)
                        .for_each(|(_, place)| *place = access)
                }
                None => effects.0.fill(access),
            }
        }
        AttributeValue::Memory(effects)
    }

    fn captures(&mut self) -> AttributeValue {
        let (mut otherwise, mut by_result) = (0, None);
        for (word, span, is_label) in self.words() {
            if is_label {
                by_result = Some(self.bits(word, span, &[("ret", 0)]));
            } else {
                *by_result.as_mut().unwrap_or(&mut otherwise) |=
                    self.bits(word, span, CAPTURE_COMPONENTS);
            }
        }
        AttributeValue::Captures(Captures { by_result: by_result.unwrap_or(otherwise), otherwise })
    }

    fn float_classes(&mut self) -> AttributeValue {
        let mask = match self.numbers()[..] {
            [mask] => u16::try_from(mask).unwrap_or(0),
            _ => self.words().fold(0, |mask, word| mask | self.bits(word.0, word.1, FLOAT_CLASSES)),
        };
        if self.faults.is_empty() && !(1..1 << 10).contains(&mask) {
            self.faults.push((self.node.span(), "a mask of classes is 1 to 1023".to_owned()));
        }
        AttributeValue::FloatClasses(mask)
    }

    fn denormals(&mut self) -> AttributeValue {
        let written = inside(&self.text[self.node.span()]);
        let words: Vec<&str> = significant(written).map(|token| &written[token.span]).collect();
        let modes = DenormalModes::read(&words.join(" "));
        self.require(modes.is_some(), "takes modes such as `ieee|dynamic, float: preservesign`");
        AttributeValue::Denormals(modes.unwrap_or_default())
    }

    fn alloc_kind(&mut self) -> AttributeValue {
        let (kinds, span) = (self.words().flat_map(|word| word.0.split(',')), self.node.span());
        let set = kinds.fold(0, |set, kind| set | self.bits(kind, span, AllocKind::WORDS));
        AttributeValue::AllocKind(AllocKind(set))
    }

    fn one_or_two_numbers(&mut self) -> AttributeValue {
        let numbers: Result<Vec<u32>, _> = self.numbers().into_iter().map(u32::try_from).collect();
        let numbers = numbers.unwrap_or_default();
        self.require((1..=2).contains(&numbers.len()), "takes one or two numbers");
        AttributeValue::Numbers(numbers.into())
    }

    fn byte_ranges(&mut self) -> AttributeValue {
        let bounds = self.numbers();
        let (ranges, rest) = bounds.as_chunks::<2>();
        let is_ordered = rest.is_empty() && bounds.is_sorted_by(|low, high| low < high);
        self.require(is_ordered, "takes rising ranges that do not touch");
        AttributeValue::ByteRanges(ranges.iter().map(|&[start, end]| start..end).collect())
    }

    fn choice(&mut self, choices: &str) -> AttributeValue {
        let mut chosen = "";
        for (word, span, _) in self.words() {
            self.position(word, span, choices.split(','));
            chosen = word;
        }
        AttributeValue::Text(chosen.into())
    }

    /// Each word, where an error in it is shown, and whether it labels the next, as `argmem:` does.
    fn words(&self) -> impl Iterator<Item = (&'a str, Span, bool)> + use<'a> {
        let (text, node) = (self.text, self.node);
        let mut tokens = node.children().skip(1).filter(|it| it.kind() != S::Colon).peekable();
        std::iter::from_fn(move || {
            let token = tokens.next()?;
            let (word, span) = (&text[token.span()], token.span());
            let has_colon =
                word.ends_with(':') || text[span.end as usize..].trim_start().starts_with(':');
            Some(match token.kind() {
                S::String if matches!(node.keyword(), K::Allockind | K::CodeModel) => {
                    (word.trim_matches('"'), node.span(), false)
                }
                _ if has_colon && tokens.peek().is_some() => {
                    (word.trim_end_matches(':'), span, true)
                }
                _ => (word, span, false),
            })
        })
    }

    /// The numbers that commas separate, or none if anything else is among them.
    fn numbers(&self) -> Vec<i64> {
        let parts = inside(&self.text[self.node.span()]).split(',');
        let number = |part: &str| part.trim_matches(['(', ')', ' ', '\t', '\r', '\n']).parse().ok();
        parts.map(number).collect::<Option<_>>().unwrap_or_default()
    }

    fn bits(&mut self, word: &str, span: Span, words: Words) -> u16 {
        self.position(word, span, words.iter().map(|known| known.0)).map_or(0, |at| words[at].1)
    }

    fn position<'c>(
        &mut self,
        word: &str,
        span: Span,
        choices: impl Iterator<Item = &'c str> + Clone,
    ) -> Option<usize> {
        choices.clone().position(|choice| choice == word).or_else(|| {
            self.unknown_words += usize::from(word.starts_with(char::is_alphabetic));
            let hint = did_you_mean(word, choices.clone());
            let choices = choices.collect::<Vec<_>>().join(", ");
            self.faults.push((span, format!("`{}` is none of {choices}{hint}", excerpt(word))));
            None
        })
    }

    fn require(&mut self, holds: bool, rule: &str) {
        if !holds {
            self.faults.push((self.node.span(), format!("`{}` {rule}", self.node.keyword())));
        }
    }
}
