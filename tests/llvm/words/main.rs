//! The property of tests/quick/words, on the real inputs.

#[path = "../../quick/words/made_up.rs"]
mod made_up;
#[path = "../../quick/words/property.rs"]
mod property;

use std::fs;

use fastrand::Rng;

use self::made_up::KINDS;
use self::property::{Seen, check_with_words};

#[test]
fn made_up_words_in_real_inputs() {
    let (mut random, mut seen) = (Rng::with_seed(15), Seen::default());
    for name in ["cpp.O0", "cpp.O2", "lua.O2", "rust.O2"] {
        let plain = fs::read_to_string(irlens_harness::input(name)).unwrap();
        check_with_words(name, &plain, &mut random, 40, &mut seen);
    }
    assert!(seen.kinds.len() == KINDS && seen.changed > 2 && seen.planted > 2, "{seen:?}");
}
