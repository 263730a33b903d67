//! Intrinsics: finding one by name, and fitting types to its signature.

use std::sync::LazyLock;

use irlens_syntax::releases::NEWEST;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{FloatKind, FunctionType, Module, Type};

/// What follows `llvm.` in the names of intrinsics that are not all listed above.
const OPEN_FAMILIES: &str = "aarch64 amdgcn arm asan bpf dbg dx experimental hexagon \
    hwasan instrprof loongarch mips nvvm objc ppc r600 riscv s390 spv ve vector wasm x86 xcore xray";

/// One form of an intrinsic.
///
/// In a signature, each of `any`, `anyint`, `anyfloat`, `anyptr`, `anyvector` and `pointersN` is
/// a type that the caller chooses and that the name spells out; they count from 0. `TN` is the
/// Nth of them, `elementN` its element, `halfN` a vector half as long, `maskN` an `i1` for each of
/// its lanes, and `pointersN` a pointer for each.
#[derive(Debug)]
pub struct Intrinsic {
    /// With `llvm.`, and without the types that follow in a call.
    pub name: String,
    /// Such as `anyint (T0, i1 immarg)`.
    pub signature: &'static str,
    pub first: u32,
    pub last: u32,
    /// It only computes: it touches no memory, and always returns.
    pub is_pure: bool,
    /// Markdown. It may be empty.
    pub help: &'static str,
    /// The result, or the members of a struct that is returned.
    results: Vec<Pattern>,
    parameters: Vec<Pattern>,
    variadic: bool,
}

#[derive(Clone, Copy, Debug)]
struct Pattern {
    shape: Shape,
    text: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Exactly(Type),
    Any,
    AnyInt,
    AnyFloat,
    AnyPointer,
    AnyVector,
    Pointers(usize),
    Same(usize),
    Element(usize),
    Half(usize),
    Mask(usize),
}

/// Where a call departs from a signature.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    Count,
    Result,
    /// The index of the argument, and what it should be.
    Argument(usize, String),
}

struct Table {
    forms: Vec<Intrinsic>,
    /// The forms of one name are adjacent.
    by_name: FxHashMap<String, std::ops::Range<usize>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut forms: Vec<Intrinsic> = Vec::new();
    let lines = include_str!("intrinsics.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut columns = line.splitn(4, " :: ");
        let [facts, signature, names, help] = [(); 4].map(|()| columns.next().unwrap_or(""));
        let names = names.split(' ').flat_map(expand);
        forms.extend(names.map(|name| Intrinsic::new(&name, facts, signature, help)));
    }
    forms.sort_by(|left, right| left.name.cmp(&right.name));
    let (mut by_name, mut start) = (FxHashMap::default(), 0);
    for group in forms.chunk_by(|left, right| left.name == right.name) {
        by_name.insert(group[0].name.clone(), start..start + group.len());
        start += group.len();
    }
    Table { forms, by_name }
});

fn expand(names: &str) -> Vec<String> {
    let choices =
        names.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = choices else { return vec![names.to_owned()] };
    choices.split(',').flat_map(|choice| expand(&format!("{head}{choice}{tail}"))).collect()
}

impl Intrinsic {
    fn new(name: &str, facts: &str, signature: &'static str, help: &'static str) -> Intrinsic {
        let releases = facts.trim_end_matches(" pure");
        let (first, last) = releases.split_once('-').expect("a range of releases");
        let release =
            |text: &str| if text.is_empty() { NEWEST } else { text.parse().expect("a release") };
        let patterns = |list: &'static str| {
            let texts = list.trim_matches(['{', '}', ')', ' ']).split(", ");
            texts.filter(|text| !matches!(*text, "" | "...")).map(Pattern::new).collect()
        };
        let (results, parameters) = signature.split_once('(').expect("a signature has parameters");
        Intrinsic {
            name: format!("llvm.{name}"),
            signature,
            first: release(first),
            last: release(last),
            is_pure: releases != facts,
            help,
            results: patterns(results),
            parameters: patterns(parameters),
            variadic: parameters.contains("..."),
        }
    }

    /// The intrinsics of `release`, or of the newest, in the order of their names.
    pub fn all(release: Option<u32>) -> impl Iterator<Item = &'static Intrinsic> {
        TABLE.forms.iter().filter(move |form| form.is_in(release))
    }

    /// The intrinsic that a function called `name`, such as `llvm.smax.i32`, is in `release`.
    pub fn named(name: &str, release: Option<u32>) -> Option<&'static Intrinsic> {
        Intrinsic::forms(name).iter().find(|form| form.is_in(release))
    }

    fn is_in(&self, release: Option<u32>) -> bool {
        (self.first..=self.last).contains(&release.unwrap_or(NEWEST).min(NEWEST))
    }

    /// Every form that `name` has had. As in LLVM, the longest name that starts it wins.
    pub fn forms(name: &str) -> &'static [Intrinsic] {
        let mut stem = name;
        loop {
            if let Some(range) = TABLE.by_name.get(stem) {
                let forms = &TABLE.forms[range.clone()];
                return if stem == name || forms[0].is_overloaded() { forms } else { &[] };
            }
            let Some((shorter, _)) = stem.rsplit_once('.') else { return &[] };
            stem = shorter;
        }
    }

    /// Whether `name` may be an intrinsic that is not listed, such as one of a target.
    pub fn may_be_unlisted(name: &str) -> bool {
        OPEN_FAMILIES.split(' ').any(|family| name.split('.').nth(1) == Some(family))
    }

    /// Whether the name goes on with types, as in `llvm.smax.i32`.
    pub fn is_overloaded(&self) -> bool {
        self.results.iter().chain(&self.parameters).any(|pattern| pattern.shape.is_chosen())
    }

    /// Whether the argument at `index` must be a literal.
    pub fn is_immediate(&self, index: usize) -> bool {
        self.parameters.get(index).is_some_and(|pattern| pattern.text.ends_with("immarg"))
    }

    /// The type that this intrinsic has under `name`, if the name spells out all that is chosen.
    pub fn function_type(&self, name: &str) -> Option<Type> {
        let suffixes = name.strip_prefix(&self.name)?.split('.').skip(1);
        let chosen: Vec<Type> = suffixes.map(spelled_type).collect::<Option<_>>()?;
        let mut unused = chosen.iter().copied();
        let mut types = |patterns: &[Pattern]| -> Option<Vec<Type>> {
            let ty = |pattern: &Pattern| match pattern.shape.is_chosen() {
                true => unused.next(),
                false => pattern.shape.derived(&chosen),
            };
            patterns.iter().map(ty).collect()
        };
        let (results, parameters) = (types(&self.results)?, types(&self.parameters)?);
        let result = if let [only] = results[..] { only } else { Type::structure(results, false) };
        let function = FunctionType { result, parameters, variadic: self.variadic };
        let fits = unused.next().is_none() && self.fit(&function, &Module::default()).is_ok();
        fits.then(|| Type::function(result, function.parameters, self.variadic))
    }

    /// Whether this is a form older than any supported release, which LLVM knows by the number
    /// of its parameters alone.
    pub fn upgrades(&self, function: &FunctionType) -> bool {
        self.first == 0 && self.parameters.len() == function.parameters.len()
    }

    pub fn fit(&self, function: &FunctionType, module: &Module) -> Result<(), Misfit> {
        if function.parameters.len() != self.parameters.len() || function.variadic != self.variadic
        {
            return Err(Misfit::Count);
        }
        let results: &[Type] = match module.struct_body(function.result) {
            _ if self.results.len() == 1 => std::slice::from_ref(&function.result),
            Some(body) if body.fields.len() == self.results.len() => &body.fields,
            _ => return Err(Misfit::Result),
        };
        let types = results.iter().chain(&function.parameters).copied();
        let pairs = self.results.iter().chain(&self.parameters).zip(types);
        let chosen = pairs.clone().filter(|(pattern, _)| pattern.shape.is_chosen());
        let chosen: SmallVec<[Type; 4]> = chosen.map(|pair| pair.1).collect();
        let misfit =
            pairs.enumerate().find(|(_, (pattern, ty))| !pattern.shape.admits(*ty, &chosen));
        let Some((index, (pattern, _))) = misfit else { return Ok(()) };
        Err(index.checked_sub(results.len()).map_or(Misfit::Result, |index| {
            Misfit::Argument(index, pattern.shape.description(&chosen))
        }))
    }
}

impl Pattern {
    fn new(text: &'static str) -> Pattern {
        let word = text.trim_end_matches(" immarg");
        let stem = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number: usize = word[stem.len()..].parse().unwrap_or(0);
        let shape = match stem {
            "any" => Shape::Any,
            "anyint" => Shape::AnyInt,
            "anyfloat" => Shape::AnyFloat,
            "anyptr" => Shape::AnyPointer,
            "anyvector" => Shape::AnyVector,
            "pointers" => Shape::Pointers(number),
            "T" => Shape::Same(number),
            "element" => Shape::Element(number),
            "half" => Shape::Half(number),
            "mask" => Shape::Mask(number),
            "i" => Shape::Exactly(Type::Int(number as u32)),
            "double" => Shape::Exactly(Type::Float(FloatKind::Double)),
            "ptr" => Shape::Exactly(Type::PTR),
            "token" => Shape::Exactly(Type::Token),
            "metadata" => Shape::Exactly(Type::Metadata),
            "void" => Shape::Exactly(Type::Void),
            _ => unreachable!("`{text}` is not part of the notation"),
        };
        Pattern { shape, text }
    }
}

impl Shape {
    fn is_chosen(self) -> bool {
        use Shape::*;
        matches!(self, Any | AnyInt | AnyFloat | AnyPointer | AnyVector | Pointers(_))
    }

    /// The one type that fits, where the chosen types settle it.
    fn derived(self, chosen: &[Type]) -> Option<Type> {
        match self {
            Shape::Exactly(ty) => Some(ty),
            Shape::Same(index) => chosen.get(index).copied(),
            Shape::Element(index) => Some(chosen.get(index)?.scalar()),
            Shape::Mask(index) => Some(chosen.get(index)?.with_scalar(Type::BOOL)),
            Shape::Half(index) => match chosen.get(index)? {
                Type::Vector(whole) if whole.length % 2 == 0 => {
                    Some(Type::vector(whole.length / 2, whole.element, whole.scalable))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn admits(self, ty: Type, chosen: &[Type]) -> bool {
        match self {
            Shape::Any => true,
            Shape::AnyInt => ty.scalar().is_int(),
            Shape::AnyFloat => ty.scalar().is_float(),
            Shape::AnyPointer => ty.is_pointer(),
            Shape::AnyVector => matches!(ty, Type::Vector(_)),
            Shape::Pointers(index) => {
                ty.scalar().is_pointer() && chosen[index].with_scalar(ty.scalar()) == ty
            }
            _ => self.derived(chosen).is_some_and(|wanted| wanted.agrees_with(ty)),
        }
    }

    fn description(self, chosen: &[Type]) -> String {
        let general = match self {
            Shape::AnyInt => "an integer or a vector of them",
            Shape::AnyFloat => "a float or a vector of them",
            Shape::AnyPointer => "a pointer",
            Shape::Pointers(_) => "a vector with a pointer for each lane",
            Shape::Half(_) => "a vector half as long as the whole",
            _ => "a vector",
        };
        self.derived(chosen).map_or_else(|| general.to_owned(), |ty| format!("`{ty}`"))
    }
}

/// The scalar or vector type that a part of an intrinsic's name stands for, such as `v4f32`.
fn spelled_type(text: &str) -> Option<Type> {
    let Some(lanes) = text.strip_prefix("nxv").or(text.strip_prefix('v')) else {
        return spelled_scalar(text);
    };
    let (length, element) = lanes.split_at(lanes.find(|letter: char| !letter.is_ascii_digit())?);
    let length = length.parse().ok().filter(|&length| length > 0)?;
    Some(Type::vector(length, spelled_scalar(element)?, text.starts_with('n')))
}

fn spelled_scalar(text: &str) -> Option<Type> {
    Some(match text {
        "f16" => Type::Float(FloatKind::Half),
        "bf16" => Type::Float(FloatKind::BFloat),
        "f32" => Type::Float(FloatKind::Float),
        "f64" => Type::Float(FloatKind::Double),
        "f80" => Type::Float(FloatKind::X86Fp80),
        "f128" => Type::Float(FloatKind::Fp128),
        "ppcf128" => Type::Float(FloatKind::PpcFp128),
        _ => match text.split_at_checked(1)? {
            ("b", bits) => Type::Byte(bits.parse().ok().filter(|&bits| bits > 0)?),
            ("i", bits) => Type::Int(bits.parse().ok().filter(|&bits| bits > 0)?),
            ("p", space) => Type::pointer(space.parse().ok()?),
            _ => return None,
        },
    })
}
