//! Choosing among the places at which a cut could be made.

use std::ops::Range;

/// Numbers the sites that a cut comes across, and says at which of them to make it.
pub(crate) struct Sites {
    pub chosen: Range<usize>,
    pub count: usize,
}

impl Sites {
    pub fn take(&mut self) -> bool {
        self.count += 1;
        self.chosen.contains(&(self.count - 1))
    }
}
