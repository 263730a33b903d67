//! The intrinsics that have a meaning here, by name.

use irlens_ir::{Keyword as K, Opcode};
use smallvec::SmallVec;

use super::lanewise::Lanewise;
use super::vector::VectorIntrinsic;
use super::x86::X86;

#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    Nothing,
    /// Gives its first argument.
    Identity,
    /// Gives a value that the optimiser chooses.
    Open,
    IsConstant,
    Assume,
    Lifetime {
        ends: bool,
    },
    Copy,
    Fill,
    Trap,
    TypeId,
    StartVariadics,
    CopyVariadics,
    LoadRelative,
    MaskedLoad,
    MaskedStore,
    /// As those two, and `select`, on only so many lanes as the last argument says.
    PredicatedLoad,
    PredicatedStore,
    PredicatedMerge,
    /// SVE's masked accesses of several vectors whose lanes alternate in memory.
    InterleavedLoad,
    InterleavedStore,
    Overflow(Opcode, bool),
    Reduce(Lanewise),
    /// Computes each lane from the same lane of its arguments.
    Lanewise(Lanewise),
    /// `llvm.is.fpclass`.
    IsInClass,
    MaskPointer,
    /// As `Lanewise`, on the arguments before those that name the environment.
    Constrained(Lanewise),
    Vector(VectorIntrinsic),
    X86(X86),
}

impl Intrinsic {
    /// `name` is what follows `llvm.`.
    pub fn named(name: &str) -> Option<Intrinsic> {
        let words: SmallVec<[&str; 6]> = name.split('.').collect();
        if let Some(intrinsic) = VectorIntrinsic::named(&words) {
            return Some(Intrinsic::Vector(intrinsic));
        }
        Some(match words[..] {
            ["dbg" | "donothing" | "sideeffect" | "prefetch" | "pseudoprobe" | "va_end", ..]
            | ["stacksave" | "stackrestore" | "instrprof" | "var" | "fake", ..]
            | ["invariant", "start" | "end", ..]
            | ["experimental", "noalias", ..]
            | ["x86", "sse2", "pause"] => Intrinsic::Nothing,
            ["expect" | "launder" | "strip" | "threadlocal" | "ssa" | "annotation", ..]
            | ["ptr", "annotation", ..] => Intrinsic::Identity,
            ["objectsize" | "frameaddress" | "returnaddress" | "allow", ..] => Intrinsic::Open,
            ["is", "constant", ..] => Intrinsic::IsConstant,
            ["is", "fpclass", ..] => Intrinsic::IsInClass,
            ["ptrmask", ..] => Intrinsic::MaskPointer,
            [name @ ("fptosi" | "fptoui"), "sat", ..] => {
                Intrinsic::Lanewise(Lanewise::SaturateToInteger { is_signed: name == "fptosi" })
            }
            ["assume"] => Intrinsic::Assume,
            ["lifetime", edge, ..] => Intrinsic::Lifetime { ends: edge == "end" },
            ["memcpy" | "memmove", ..] => Intrinsic::Copy,
            ["memset", ..] => Intrinsic::Fill,
            ["trap" | "ubsantrap"] => Intrinsic::Trap,
            ["eh", "typeid", ..] => Intrinsic::TypeId,
            ["va_start", ..] => Intrinsic::StartVariadics,
            ["va_copy", ..] => Intrinsic::CopyVariadics,
            ["load", "relative", ..] => Intrinsic::LoadRelative,
            ["masked", "load" | "gather", ..] => Intrinsic::MaskedLoad,
            ["masked", "store" | "scatter", ..] => Intrinsic::MaskedStore,
            ["vp", "load", "ff", ..] => return None,
            ["vp", "load" | "gather", ..] => Intrinsic::PredicatedLoad,
            ["vp", "store" | "scatter", ..] => Intrinsic::PredicatedStore,
            ["vp", "merge", ..] => Intrinsic::PredicatedMerge,
            ["aarch64", "sve", "ld2" | "ld3" | "ld4", "sret", ..] => Intrinsic::InterleavedLoad,
            ["aarch64", "sve", "st2" | "st3" | "st4", ..] => Intrinsic::InterleavedStore,
            [operation, "with", "overflow", ..] => {
                let opcode = Opcode::of(K::from_text(operation.get(1..)?))?;
                let is_known = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul);
                is_known.then(|| Intrinsic::Overflow(opcode, operation.starts_with('s')))?
            }
            ["vector", "reduce", operation, ..] => {
                Intrinsic::Reduce(Lanewise::of_reduction(operation)?)
            }
            ["x86", "pclmulqdq", ..] => Intrinsic::X86(X86::CarrylessMultiply),
            ["x86", "sse2" | "ssse3" | "avx2" | "avx512", ..] => {
                Intrinsic::X86(X86::named(&words[2..])?)
            }
            _ => Intrinsic::Lanewise(Lanewise::function(name)?),
        })
    }

    /// A constrained float intrinsic, if the texts of its arguments name the default environment.
    pub fn constrained<'t>(
        name: &str,
        mut texts: impl Iterator<Item = &'t str>,
    ) -> Option<Intrinsic> {
        let name = name.strip_prefix("experimental.constrained.")?;
        let opcode = Opcode::of(K::from_text(name.split('.').next()?));
        let opcode =
            opcode.filter(|it| it.is_binary_operator() || it.is_cast() && *it != Opcode::Trunc);
        let operation = opcode.map(Lanewise::Instruction).or_else(|| Lanewise::function(name))?;
        let is_default = texts.all(|text| matches!(text, "round.tonearest" | "fpexcept.ignore"));
        is_default.then_some(Intrinsic::Constrained(operation))
    }
}
