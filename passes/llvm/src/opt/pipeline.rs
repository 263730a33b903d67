//! The syntax of `-passes=`: names with optional `<parameters>`, nested in parentheses.

use std::fmt;

use crate::opt::{Failure, FailureKind, Level};

const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Element {
    /// With its parameters.
    pub spelling: String,
    /// `None` for a pass, and the inner pipeline for an adaptor such as `function(...)`.
    pub inner: Option<Vec<Element>>,
}

pub(crate) fn base_name(spelling: &str) -> &str {
    spelling.split_once('<').map_or(spelling, |(name, _)| name)
}

/// Accepts a little more than LLVM: spaces around names, and `-O2` or `O2` for `default<O2>`.
pub(crate) fn parse(text: &str) -> Result<Vec<Element>, Failure> {
    let malformed = |reason: &str| {
        Failure::new(FailureKind::Pipeline, format!("the pipeline `{text}` has {reason}"))
    };
    let mut enclosing: Vec<(String, Vec<Element>)> = Vec::new();
    let mut current = Vec::new();
    let mut follows_group = false;
    let mut rest = text;
    loop {
        let end = rest.find([',', '(', ')']).unwrap_or(rest.len());
        let (name, delimiter) = (rest[..end].trim(), rest[end..].chars().next());
        let is_empty_list = current.is_empty() && matches!(delimiter, None | Some(')'));
        if follows_group && (!name.is_empty() || delimiter == Some('(')) {
            return Err(malformed("no comma after a `)`"));
        } else if name.is_empty() && !follows_group && !is_empty_list {
            return Err(malformed("an empty name"));
        } else if delimiter == Some('(') {
            enclosing.push((name.to_owned(), std::mem::take(&mut current)));
            if enclosing.len() > MAX_DEPTH {
                return Err(malformed(&format!("more than {MAX_DEPTH} levels of nesting")));
            }
        } else if !name.is_empty() {
            let spelling = match name.strip_prefix('-').unwrap_or(name) {
                level @ ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => format!("default<{level}>"),
                _ => name.to_owned(),
            };
            current.push(Element { spelling, inner: None });
        }
        follows_group = delimiter == Some(')');
        if follows_group {
            let (spelling, outer) = enclosing.pop().ok_or_else(|| malformed("an unmatched `)`"))?;
            let inner = Some(std::mem::replace(&mut current, outer));
            current.push(Element { spelling, inner });
        }
        match delimiter {
            Some(_) => rest = &rest[end + 1..],
            None if enclosing.is_empty() => return Ok(current),
            None => return Err(malformed("an unclosed `(`")),
        }
    }
}

pub(crate) fn print(elements: &[Element]) -> String {
    elements.iter().map(Element::to_string).collect::<Vec<_>>().join(",")
}

impl Element {
    pub fn pass(spelling: &str) -> Self {
        Self { spelling: spelling.to_owned(), inner: None }
    }

    pub fn name(&self) -> &str {
        base_name(&self.spelling)
    }

    pub fn inside(self, adaptor: &str) -> Self {
        Self { spelling: adaptor.to_owned(), inner: Some(vec![self]) }
    }

    /// Wraps an element of the given level so that it can stand in a module pipeline.
    pub fn lifted_from(self, level: Level) -> Self {
        match level {
            Level::Module => self,
            Level::Cgscc => self.inside("cgscc"),
            Level::Function => self.inside("function"),
            Level::Loop if self.needs_memory_ssa() => self.inside("loop-mssa").inside("function"),
            Level::Loop => self.inside("loop").inside("function"),
        }
    }

    pub fn needs_memory_ssa(&self) -> bool {
        matches!(self.name(), "licm" | "lnicm")
    }

    /// Whether it stands for a whole pipeline, as `default<O2>` does.
    pub fn is_alias(&self) -> bool {
        matches!(self.name(), "default" | "lto" | "thinlto") || self.name().ends_with("-pre-link")
    }

    /// This element and all those inside it, in order.
    pub fn descendants(&self) -> Vec<&Self> {
        let inner = self.inner.iter().flatten().flat_map(Self::descendants);
        std::iter::once(self).chain(inner).collect()
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.inner {
            Some(inner) => write!(formatter, "{}({})", self.spelling, print(inner)),
            None => formatter.write_str(&self.spelling),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidies_what_people_type() {
        let tidy = |text| print(&parse(text).unwrap());
        assert_eq!(tidy(" sroa , loop( licm<a;b> ), dce"), "sroa,loop(licm<a;b>),dce");
        assert_eq!(tidy("-O2"), "default<O2>");
        assert_eq!(tidy("cgscc(function()),verify"), "cgscc(function()),verify");
        assert_eq!(tidy(""), "");
    }

    #[test]
    fn names_what_is_malformed() {
        let reason = |text: &str| parse(text).unwrap_err().message;
        assert!(reason("loop(licm").ends_with("an unclosed `(`"));
        assert!(reason("licm)").ends_with("an unmatched `)`"));
        assert!(reason("a,,b").ends_with("an empty name"));
        assert!(reason("a(b)c").ends_with("no comma after a `)`"));
        assert!(reason(&"a(".repeat(100_000)).ends_with("levels of nesting"));
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            cases: 5000,
            ..Default::default()
        })]

        #[test]
        fn prints_back_whatever_it_accepts(text in "[ab<é,()]{0,9}") {
            if let Ok(elements) = parse(&text) {
                proptest::prop_assert_eq!(print(&elements), text);
            }
        }
    }
}
