//! `vscale` is one number for a whole run, and sizes depend on it. So a function that needs it is
//! searched anew at each of a few values.

use crate::finding::{Act, Assumption};
use crate::pair::{License, Pair};
use crate::search::Outcome;
use crate::verdict::Gap;
use crate::version::Side;

/// That of the longest SVE registers. Beyond it, values outgrow the interpreter.
const LARGEST: u64 = 16;

/// Searches `pair`, which has no `vscale`. If that was missed, searches with one instead.
pub fn at_each(
    pair: &Pair<'_>,
    sides: [Side<'_>; 2],
    license: License,
    search: impl Fn(&Pair<'_>) -> Outcome,
) -> Outcome {
    let outcome = search(pair);
    if [&pair.before, &pair.after].iter().all(|it| !it.target.layout.was_asked_for_vscale()) {
        return outcome;
    }
    let (least, most) = pair.before.subject.scales().into_inner();
    let mut scales = vec![least, most.min(2 * least), most.min(LARGEST.max(2 * least))];
    scales.dedup();
    let mut all = Outcome::default();
    for vscale in scales {
        let mut scaled = Pair::at_scale(sides, license, Some(vscale));
        scaled.watched.clone_from(&pair.watched);
        let mut outcome = search(&scaled);
        for (_, finding) in &mut outcome.findings {
            finding.evidence.counterexample.assumptions.insert(0, assumption(vscale));
        }
        if let Some(obstacle) = outcome.obstacle.as_ref().filter(|_| !outcome.is_checked) {
            outcome.add_gap(Gap::new(format!("where vscale is {vscale}, {obstacle}")));
        }
        all.absorb(outcome);
    }
    all
}

fn assumption(vscale: u64) -> Assumption {
    Assumption {
        act: Act::Holds,
        subject: "vscale".to_owned(),
        call: None,
        value: Some(vscale.to_string()),
        bits: None,
        destination: None,
        is_new_object: false,
    }
}
