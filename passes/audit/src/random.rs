//! Hashing that doubles as seeded randomness, so that a verdict is repeatable.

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

pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self) -> u64 {
        self.0 = mix(self.0, 1);
        self.0
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.roll() % bound.max(1) as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).copied()
    }
}
