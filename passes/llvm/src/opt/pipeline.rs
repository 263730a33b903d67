//! A `-passes=` pipeline as a tree: names with optional `<parameters>`, nested in parentheses.

use std::fmt;
use std::ops::Range;

use crate::opt::{Fact, Failure, FailureKind};

const MAX_DEPTH: usize = 32;

/// What a pass runs on, from the outermost in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Module,
    /// A strongly connected component of the call graph.
    Cgscc,
    Function,
    Loop,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Module => "module",
            Self::Cgscc => "CGSCC",
            Self::Function => "function",
            Self::Loop => "loop",
        }
    }
}

/// It displays as it was typed. [`Opt::resolve`](crate::opt::Opt::resolve) adds the levels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pipeline {
    text: String,
    pub(crate) elements: Vec<Element>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Element {
    /// With its parameters.
    pub spelling: String,
    /// `None` for a pass, and the inner pipeline for an adaptor such as `function(...)`.
    pub inner: Option<Vec<Element>>,
    /// The level of the list that it can stand in: `loop(...)` has that of functions. `None` until
    /// an `opt` is asked, and for a pass that it does not have.
    pub level: Option<Level>,
}

impl Pipeline {
    /// No pass: LLVM only reads the module and prints it.
    pub const EMPTY: &Pipeline = &Pipeline { text: String::new(), elements: Vec::new() };

    pub fn parse(text: &str) -> Result<Self, Failure> {
        Ok(Self { text: text.to_owned(), elements: parse(text)? })
    }

    pub(crate) fn of(elements: Vec<Element>) -> Self {
        Self { text: print(&elements), elements }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Each element of the outermost list as a pipeline of its own.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Self> {
        self.elements.iter().map(|element| Self::of(vec![element.clone()]))
    }

    /// What follows `-passes=`.
    pub fn for_opt(&self) -> String {
        print(&self.nested())
    }

    /// `default<O2>` counts as one.
    pub fn pass_count(&self) -> usize {
        passes(&self.elements).count()
    }

    /// Without those of its passes, counted from 0, and without the adaptors that are left empty.
    pub fn without(&self, dropped: Range<usize>) -> Self {
        fn retain(elements: &mut Vec<Element>, keeps_next: &mut dyn FnMut() -> bool) {
            elements.retain_mut(|element| match &mut element.inner {
                Some(inner) => {
                    retain(inner, keeps_next);
                    !inner.is_empty()
                }
                None => keeps_next(),
            });
        }
        let (mut elements, mut numbers) = (self.elements.clone(), 0..);
        retain(&mut elements, &mut || numbers.next().is_some_and(|it| !dropped.contains(&it)));
        Self::of(elements)
    }

    /// The name of its only pass, without adaptors and parameters. `default<O2>` is many passes.
    pub fn sole_pass(&self) -> Option<&str> {
        let mut passes = passes(&self.elements);
        passes.next().filter(|pass| passes.next().is_none() && !pass.is_alias()).map(Element::name)
    }

    /// Whether one of its passes is known for `fact`: it adds instrumentation, say.
    pub fn may(&self, fact: Fact) -> bool {
        passes(&self.elements).any(|pass| fact.holds_for(pass.name()))
    }

    pub fn has_pass(&self, name: &str) -> bool {
        passes(&self.elements).any(|pass| pass.name() == name)
    }

    pub fn has_parameter(&self, parameter: &str) -> bool {
        passes(&self.elements).any(|pass| pass.has_parameter(parameter))
    }

    /// Whether it has a pass called `name` whose level is not known.
    pub fn lacks_level_of(&self, name: &str) -> bool {
        passes(&self.elements).any(|pass| pass.name() == name && pass.level.is_none())
    }

    /// Whether its result for a function can depend on more than that function and what it names.
    pub fn is_interprocedural(&self) -> bool {
        self.elements.iter().any(Element::is_interprocedural)
    }

    /// How many `function(...)` adaptors it has. Each goes over all functions before the next starts.
    pub fn function_rounds(&self) -> usize {
        let all = self.elements.iter().flat_map(Element::descendants);
        all.filter(|element| element.name() == "function").count()
    }

    /// What follows a leading `debugify`, if it has one and anything follows.
    pub fn after_debugify(&self) -> Option<Self> {
        let (first, rest) = self.elements.split_first()?;
        (first.spelling == "debugify" && !rest.is_empty()).then(|| Self::of(rest.to_vec()))
    }

    /// With `debugify` in front.
    pub fn debugified(&self) -> Self {
        Self::of([&[Element::pass("debugify")], &self.elements[..]].concat())
    }

    /// The list as `opt` is given it. LLVM takes the level of a whole list from its first element,
    /// and so rejects `loop-rotate,dce` and aborts on `dce,licm`. Such a list gets its adaptors
    /// spelled out; any other is left as it is.
    pub(crate) fn nested(&self) -> Vec<Element> {
        let elements = self.elements.clone();
        let Some(first) = self.elements.first() else { return elements };
        let is_accepted = |element: &Element| {
            let exists_at_every_level = matches!(element.name(), "function" | "repeat" | "verify");
            // LLVM wraps a pass of an inner level by itself, but not an adaptor.
            let fits = element.level == first.level
                || (element.inner.is_none() && element.level > first.level);
            (fits || (exists_at_every_level && first.level != Some(Level::Loop)))
                && (first.needs_memory_ssa() || !element.needs_memory_ssa())
        };
        if elements.iter().all(is_accepted) || elements.iter().any(|it| it.level.is_none()) {
            return elements;
        }
        elements.into_iter().map(Element::lifted).collect()
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// The passes among `elements` and inside their adaptors, in order.
pub(crate) fn passes(elements: &[Element]) -> impl Iterator<Item = &Element> {
    elements.iter().flat_map(Element::descendants).filter(|element| element.inner.is_none())
}

pub(crate) fn base_name(spelling: &str) -> &str {
    spelling.split_once('<').map_or(spelling, |(name, _)| name)
}

/// Accepts a little more than LLVM: spaces around names, and `-O2` or `O2` for `default<O2>`.
pub(crate) fn parse(text: &str) -> Result<Vec<Element>, Failure> {
    let malformed = |reason: &str| {
        let text = irlens_ir::excerpt(text);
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
            current.push(Element::of_level_flag(name).unwrap_or_else(|| Element::pass(name)));
        }
        follows_group = delimiter == Some(')');
        if follows_group {
            let (spelling, outer) = enclosing.pop().ok_or_else(|| malformed("an unmatched `)`"))?;
            let inner = Some(std::mem::replace(&mut current, outer));
            current.push(Element::new(spelling, inner));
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
    fn new(spelling: String, inner: Option<Vec<Element>>) -> Self {
        let level = match base_name(&spelling) {
            "module" | "cgscc" | "function" | "repeat" => Some(Level::Module),
            "devirt" => Some(Level::Cgscc),
            "loop" | "loop-mssa" => Some(Level::Function),
            name => Fact::IsAlias.holds_for(name).then_some(Level::Module),
        };
        Self { spelling, inner, level }
    }

    pub fn pass(spelling: &str) -> Self {
        Self::new(spelling.to_owned(), None)
    }

    /// `default<O2>` for `O2` or `-O2`.
    pub fn of_level_flag(flag: &str) -> Option<Self> {
        let level = flag.strip_prefix('-').unwrap_or(flag);
        matches!(level, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz")
            .then(|| Self::pass(&format!("default<{level}>")))
    }

    pub fn at(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }

    pub fn name(&self) -> &str {
        base_name(&self.spelling)
    }

    pub fn has_parameter(&self, parameter: &str) -> bool {
        self.spelling.split(['<', ';', '>']).skip(1).any(|it| it == parameter)
    }

    pub fn inside(self, adaptor: &str) -> Self {
        Self::new(adaptor.to_owned(), Some(vec![self]))
    }

    /// The adaptors that it needs to stand in a module pipeline, from the outermost in.
    pub fn adaptors(&self) -> &'static [&'static str] {
        match self.level {
            None | Some(Level::Module) => &[],
            Some(Level::Cgscc) => &["cgscc"],
            Some(Level::Function) => &["function"],
            Some(Level::Loop) if self.needs_memory_ssa() => &["function", "loop-mssa"],
            Some(Level::Loop) => &["function", "loop"],
        }
    }

    /// Inside its [adaptors](Self::adaptors).
    pub fn lifted(self) -> Self {
        self.adaptors().iter().rfold(self, |inner, adaptor| inner.inside(adaptor))
    }

    fn needs_memory_ssa(&self) -> bool {
        Fact::NeedsMemorySsa.holds_for(self.name())
    }

    pub fn is_alias(&self) -> bool {
        Fact::IsAlias.holds_for(self.name())
    }

    fn is_interprocedural(&self) -> bool {
        match (self.name(), &self.inner) {
            ("function" | "verify" | "no-op-module", _) => false,
            ("module" | "repeat", Some(inner)) => inner.iter().any(Self::is_interprocedural),
            // An unknown pass fails on a slice as it does on the module, only sooner.
            _ => self.level.is_some_and(|level| level < Level::Function),
        }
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
    fn knows_passes_by_their_whole_names() {
        let tree = |text| Pipeline::parse(text).unwrap();
        assert!(tree("function(dce),asan<kernel>").may(Fact::ReadsDebugInfo));
        assert!(tree("msan").may(Fact::Instruments) && tree("O3").may(Fact::ChangesParameters));
        assert!(!tree("sandbox-vectorizer,my-sanity-check").may(Fact::ReadsDebugInfo));
        assert!(!tree("partially-inline-libcalls").may(Fact::Inlines));
        assert!(!tree("check-debugify").has_pass("debugify"));
        assert_eq!(tree("norecurse-lto-inference").sole_pass(), Some("norecurse-lto-inference"));
        assert_eq!(tree("function(loop(licm<a;b>))").sole_pass(), Some("licm"));
        assert_eq!(tree("lto<O2>").sole_pass(), None);
        assert_eq!(tree("function<eager-inv>(sccp),function(dce)").function_rounds(), 2);
        assert_eq!(tree("debugify , dce").after_debugify(), Some(tree("dce")));
        assert!(tree("module(cgscc(inline))").is_interprocedural());
        assert!(!tree("module(function(dce)),verify").is_interprocedural());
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
