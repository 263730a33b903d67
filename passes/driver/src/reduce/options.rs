//! What any reduction takes and gives.

use std::time::Duration;

use crate::Cancel;

pub struct ReduceOptions<'a> {
    /// When this has gone on shrinking, the smallest test so far is the result.
    pub time_limit: Duration,
    pub cancel: &'a Cancel,
    /// Called after each attempt with the number of instructions left.
    pub progress: &'a dyn Fn(usize),
}

impl ReduceOptions<'_> {
    pub const TIME_LIMIT: Duration = Duration::from_secs(120);
}

pub struct Reduction {
    pub test: String,
    /// The time limit ended it.
    pub is_cut_short: bool,
}
