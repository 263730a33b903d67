//! The property of tests/quick/words, on two real inputs, or with `IRLENS_THOROUGH` four.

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
    let all = ["cpp.O0", "cpp.O2", "lua.O2", "rust.O2"];
    let names = if std::env::var_os("IRLENS_THOROUGH").is_some() { &all[..] } else { &all[..2] };
    for name in names {
        let plain = fs::read_to_string(irlens_harness::input(name)).unwrap();
        check_with_words(name, &plain, &mut random, 40, &mut seen);
    }
    let half = names.len() / 2;
    assert!(seen.kinds.len() == KINDS && seen.changed > half && seen.planted > half, "{seen:?}");
}
