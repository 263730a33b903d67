//! Pairing the equal lines of two versions of a function.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Indices of equal items, rising on both sides.
pub(crate) fn pairs<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(Some));
    input.update_after(new.iter().map(Some));
    let diff = Diff::compute(Algorithm::Histogram, &input);
    let kept = (0..old.len()).filter(|&index| !diff.is_removed(index as u32));
    kept.zip((0..new.len()).filter(|&index| !diff.is_added(index as u32))).collect()
}
