//! The intrinsics that have a meaning here, by name.

use irlens_ir::{Keyword as K, Opcode};
use smallvec::SmallVec;

use super::float;

#[derive(Debug)]
pub enum Intrinsic {
    Nothing,
    /// Gives its first argument.
    Identity,
    /// Gives a value that the optimiser chooses.
    Open,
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
    Overflow(Opcode, bool),
    Reduce(Box<str>),
    /// Computes each lane from the same lane of its arguments.
    Lanewise(Box<str>),
}

const INTEGER_FUNCTIONS: &str = "abs smin smax umin umax scmp ucmp ctpop ctlz cttz bswap \
    bitreverse fshl fshr sadd uadd ssub usub ptrmask fptosi fptoui";

impl Intrinsic {
    /// `name` is what follows `llvm.`.
    pub fn named(name: &str) -> Option<Intrinsic> {
        let words: SmallVec<[&str; 6]> = name.split('.').collect();
        Some(match words[..] {
            ["dbg" | "donothing" | "sideeffect" | "prefetch" | "pseudoprobe" | "va_end", ..]
            | ["stacksave" | "stackrestore" | "instrprof" | "var" | "fake", ..]
            | ["invariant", "start" | "end", ..]
            | ["experimental", "noalias", ..]
            | ["x86", "sse2", "pause"] => Intrinsic::Nothing,
            ["expect" | "launder" | "strip" | "threadlocal" | "ssa" | "annotation", ..]
            | ["ptr", "annotation", ..] => Intrinsic::Identity,
            ["objectsize" | "frameaddress" | "returnaddress" | "allow", ..]
            | ["is", "constant" | "fpclass", ..] => Intrinsic::Open,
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
            [operation, "with", "overflow", ..] => {
                let opcode = Opcode::of(K::from_text(operation.get(1..)?))?;
                let is_known = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul);
                is_known.then(|| Intrinsic::Overflow(opcode, operation.starts_with('s')))?
            }
            ["vector", "reduce", operation, ..] => Intrinsic::Reduce(operation.into()),
            [_, "fix", ..] => return None,
            [name, ..]
                if INTEGER_FUNCTIONS.split(' ').any(|known| known == name)
                    || float::is_function(name) =>
            {
                Intrinsic::Lanewise(name.into())
            }
            _ => return None,
        })
    }
}
