//! The intrinsics that count, number or rearrange the lanes of vectors of any length.

#[derive(Clone, Copy, Debug)]
pub enum VectorIntrinsic {
    Scale,
    /// Each lane holds its own number.
    Steps,
    ActiveLanes,
    Reverse,
    Extract,
    Insert,
    Interleave,
    Deinterleave,
    /// How many elements an SVE pattern picks, of a register with so many for each `vscale`.
    CountPattern(u64),
    /// The mask of the elements that an SVE pattern picks.
    MaskPattern,
    /// One half of a vector, with its lanes twice as wide.
    Unpack {
        is_signed: bool,
        is_high: bool,
    },
    /// Bytes of a table of 16, and zero for an index beyond it.
    LookUp,
    /// How many of the elements that remain one trip of a loop takes.
    TripLength,
}

impl VectorIntrinsic {
    /// `words` are those that follow `llvm.`.
    pub fn named(words: &[&str]) -> Option<VectorIntrinsic> {
        use VectorIntrinsic::*;
        Some(match words.strip_prefix(&["experimental"]).unwrap_or(words) {
            ["vscale", ..] => Scale,
            ["stepvector", ..] => Steps,
            ["get", "active", "lane", "mask", ..] => ActiveLanes,
            ["vector", "extract", "last", ..] => return None,
            ["vector", name, ..] => match name.trim_end_matches(|it: char| it.is_ascii_digit()) {
                "reverse" => Reverse,
                "extract" => Extract,
                "insert" => Insert,
                "interleave" => Interleave,
                "deinterleave" => Deinterleave,
                _ => return None,
            },
            ["aarch64", "sve", "cntb"] => CountPattern(16),
            ["aarch64", "sve", "cnth"] => CountPattern(8),
            ["aarch64", "sve", "cntw"] => CountPattern(4),
            ["aarch64", "sve", "cntd"] => CountPattern(2),
            ["aarch64", "sve", "ptrue", ty] if ty.starts_with("nxv") => MaskPattern,
            ["aarch64", "sve", name @ ("sunpklo" | "sunpkhi" | "uunpklo" | "uunpkhi"), ..] => {
                Unpack { is_signed: name.starts_with('s'), is_high: name.ends_with("hi") }
            }
            ["aarch64", "neon", "tbl1", ..] => LookUp,
            ["get", "vector", "length", ..] => TripLength,
            _ => return None,
        })
    }
}

/// How many of `count` elements an SVE pattern picks.
pub fn picked(pattern: u64, count: u64) -> u64 {
    let exactly = |wanted: u64| if wanted <= count { wanted } else { 0 };
    match pattern {
        0 => count.checked_ilog2().map_or(0, |power| 1 << power),
        1..=8 => exactly(pattern),
        9..=13 => exactly(16 << (pattern - 9)),
        29 => count - count % 4,
        30 => count - count % 3,
        31 => count,
        _ => 0,
    }
}
