//! Masks, sign extension and hashing of 64-bit words.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Combines two numbers into one whose bits all depend on both.
#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    let fold = |value: u64, factor: u64| {
        let product = u128::from(value) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    let first = fold(first ^ 0x243F_6A88_85A3_08D3, 0x9E37_79B9_7F4A_7C15);
    fold(first ^ second, 0xD1B5_4A32_D192_ED03)
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The low `width` bits.
#[inline]
pub fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// The low `width` bits, sign-extended.
#[inline]
pub fn signed(bits: u64, width: u32) -> i64 {
    let unused = 64 - width.clamp(1, 64);
    (bits << unused) as i64 >> unused
}
