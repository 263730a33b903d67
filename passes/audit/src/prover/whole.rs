//! A proof for a function without loops, whose control flow may have changed in any way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::encoder::{Attempt, Encoder, Failure, MOST_INSTRUCTIONS, Shared};
use super::goals::Both;
use crate::meaning::bits::Bits;
use crate::pair::Pair;
use crate::program::Which;

pub fn applies(pair: &Pair<'_>) -> Attempt<()> {
    for program in [&pair.before.subject, &pair.after.subject] {
        if program.has_loop() {
            return Err(Failure::Unsupported("loops where the control flow has changed"));
        } else if program.function.all_instructions().count() > MOST_INSTRUCTIONS {
            return Err(Failure::Unsupported("a large function whose control flow has changed"));
        }
    }
    Ok(())
}

pub fn prove(shared: &Shared<'_, '_>) -> Attempt<()> {
    let (new, old) = (encode(shared, Which::After)?, encode(shared, Which::Before)?);
    let (both, never) = (Both { old: &old, new: &new }, shared.store.truth(false));
    old.check_matched()?;
    both.check_homes()?;
    let had: FxHashSet<_> = old.undefined.iter().map(|it| (it.when.id, it.count.id)).collect();
    let mut goals = both.goals(None);
    goals.extend(new.undefined.iter().filter(|it| !had.contains(&(it.when.id, it.count.id))));
    // A call may not return, so undefined behaviour excuses nothing before the call ahead of it.
    let mut excuses = FxHashMap::default();
    let goal = goals.iter().fold(never, |any, goal| {
        let is_excused = *excuses.entry(goal.count.id).or_insert_with(|| {
            old.undefined
                .iter()
                .fold(never, |any, it| any | it.when & !goal.count.less(&it.count, false))
        });
        any | goal.when & !is_excused
    });
    both.refute(goal, || shared.facts.borrow().iter().fold(!never, |all, &fact| all & fact))
}

fn encode<'e, 's, 'a>(shared: &'e Shared<'s, 'a>, which: Which) -> Attempt<Encoder<'e, 's, 'a>> {
    let mut encoder = Encoder::new(shared, which)?;
    encoder.body()?;
    Ok(encoder)
}
