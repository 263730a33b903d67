//! Running one function as a program, to see what it returns and what a debugger would show.

use crate::compare::{View, Words, describe_halt};
use crate::debug::State;
use crate::machine::{self, Setting, argument_key};
use crate::pair::{Depth, License, Pair};
use crate::program::Which;
use crate::version::Side;
use crate::world::{Plan, World};

const FUEL: u64 = 1_000_000;

/// A call with side effects, a volatile access or the return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// With the values of its operands, as in `call @use(i32 42)`.
    pub stop: String,
    /// The name and the value of each variable, or field of one, that a debugger shows there.
    pub variables: Vec<(String, String)>,
}

/// Runs a function with its defined callees, and with globals at their initialisers. What lies
/// outside the module is made up. The error says why the run did not finish.
pub fn observe(side: Side<'_>, arguments: &[u64]) -> Result<Vec<Observation>, String> {
    crate::pair::refusal(side, side).map_or(Ok(()), Err)?;
    let pair = Pair::new(side, side, License::default());
    pair.depth.set(Depth::Program);
    let values =
        arguments.iter().enumerate().map(|(index, &value)| (argument_key(index, 0), value));
    let world = &mut World::new(
        pair.space,
        Plan { seed: 0, values: values.collect(), ..Plan::default() },
        [].into(),
    );
    let setting = Setting {
        side: Which::Before,
        explores: true,
        debugs: false,
        fuel: FUEL,
        stop_limit: usize::MAX,
        padding: 0,
        garbage: None,
        suspects: &[],
    };
    let facts = pair.before.subject.facts();
    let explored = machine::run(&pair, world, &pair.before.subject, facts, setting);
    if !explored.is_complete() {
        return Err(describe_halt(&explored));
    }
    let setting = Setting { side: Which::After, explores: false, debugs: true, ..setting };
    let run = machine::run(&pair, world, &pair.after.subject, facts, setting);
    let (words, mut view) = (Words { pair: &pair, world, run: &run }, View::new(&run.log));
    let observation = |stop| {
        let point = view.next_stop()?;
        let variable = |held| {
            let (slice, instance) = view.describe(held);
            let id = view.in_scope(held.frame, instance.scope, point)?;
            let (cell, shown) = (&instance.cells[slice.cell as usize], held.shown);
            let value = match shown.state {
                State::Unreadable => "<unreadable>".to_owned(),
                _ => (shown.known != 0).then(|| words.cell(cell, shown.bits, shown.known))?,
            };
            view.is_located(held.frame, slice, id)
                .then(|| (format!("{}{}", instance.name, cell.path), value))
        };
        Some(Observation {
            stop: words.stop(stop),
            variables: view.held.iter().filter_map(variable).collect(),
        })
    };
    Ok(run.stops.iter().filter_map(observation).collect())
}
