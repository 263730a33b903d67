//! The places that a run of the first version has passed, and those that it might still pass.
//!
//! A block counts as a whole, since a pass may reorder it freely. So do the lines of what becomes
//! no code, since the program passes them.

use std::cell::OnceCell;

use irlens_ir::{BlockId, Function};
use rustc_hash::FxHashSet;

use super::place::{Place, Places};
use crate::debug::{Event, Log};
use crate::program::Program;
use crate::trace::Run;

pub struct Visited<'r, 'a> {
    run: &'r Run<'a>,
    /// By frame.
    places: &'r [Places<'r>],
    pub blocks: FxHashSet<(u32, BlockId)>,
    passed: Keys,
    /// What lies ahead of a run that did not return.
    ahead: OnceCell<Keys>,
}

#[derive(Default)]
struct Keys {
    exact: FxHashSet<u64>,
    in_any_call: FxHashSet<u64>,
}

impl<'r, 'a> Visited<'r, 'a> {
    pub fn new(run: &'r Run<'a>, places: &'r [Places<'r>]) -> Visited<'r, 'a> {
        let blocks: FxHashSet<(u32, BlockId)> = run.log.blocks.iter().copied().collect();
        let passed = Keys::of(&run.log, places, blocks.iter().copied());
        Visited { run, places, blocks, passed, ahead: OnceCell::new() }
    }

    /// Whether the first version is sure never to run `chain`: a place of the second, and then the
    /// calls that it is inlined at.
    pub fn rules_out(&self, chain: impl Iterator<Item = Place>) -> bool {
        let mut chain = chain.peekable();
        if chain.peek().is_none_or(|&place| self.has(&self.passed, place)) {
            return false;
        }
        // The code of a callee that the run did not enter is as right as the line of its call.
        let is_known = |place: &Place| {
            let mut bodies = self.places.iter().flat_map(|it| &it.scopes.bodies);
            bodies.any(|body| body.key == place.function)
        };
        let mut chain = chain.skip_while(|place| !is_known(place));
        let Some(place) = chain.next().filter(|place| place.line > 0) else { return false };
        let ahead =
            self.ahead.get_or_init(|| Keys::of(&self.run.log, self.places, ahead(self.run)));
        !self.has(&self.passed, place)
            && !std::iter::once(place).chain(chain).any(|place| self.has(ahead, place))
    }

    /// A loop that was a recursion runs all its lines in the outermost call.
    fn has(&self, keys: &Keys, place: Place) -> bool {
        match place.is_merged || self.run.recursion.is_some() {
            true => keys.in_any_call.contains(&place.key_in_any_call()),
            false => keys.exact.contains(&place.key()),
        }
    }
}

impl Keys {
    fn of(
        log: &Log<'_>,
        places: &[Places<'_>],
        blocks: impl IntoIterator<Item = (u32, BlockId)>,
    ) -> Keys {
        let mut keys = Keys::default();
        for (frame, block) in blocks {
            let (program, places) = (&log.frames[frame as usize].program, &places[frame as usize]);
            let mut previous = None;
            for id in program.function.entries(block) {
                let site = places.scopes.site(id);
                if previous.replace((site.scope, site.line)) == Some((site.scope, site.line)) {
                    continue;
                }
                for (body, line) in places.scopes.lines_outwards(id) {
                    if !keys.add(places.at(body, line)) {
                        break;
                    }
                    for line in body.opening {
                        keys.add(places.at(body, line));
                    }
                }
            }
            keys.add_loop(program, places, block);
        }
        keys
    }

    fn add(&mut self, place: Place) -> bool {
        self.exact.insert(place.key()) && {
            self.in_any_call.insert(place.key_in_any_call());
            true
        }
    }

    /// A line such as `do {` may be left only in the metadata of its loop, from where passes take it.
    fn add_loop(&mut self, program: &Program<'_>, places: &Places<'_>, header: BlockId) {
        let (module, function) = (program.target.module, &*program.function);
        for &latch in program.variables().cfg.predecessors(header) {
            let Some(id) = function.terminator(latch) else { continue };
            let hints = function[id].attachment("llvm.loop").and_then(|it| module.node(it));
            let mut elements = hints.into_iter().flat_map(|hints| hints.elements());
            let Some(start) = elements.find_map(|it| module.location(it)) else { continue };
            let scopes = places.scopes;
            let scope = scopes.find(start.scope, start.inlined_at).unwrap_or(scopes.site(id).scope);
            let body = &scopes.bodies[scopes.all[scope as usize].body as usize];
            self.add(places.at(body, start.line as u32));
        }
    }
}

/// The blocks that each frame can still reach from where the run ended.
fn ahead(run: &Run<'_>) -> FxHashSet<(u32, BlockId)> {
    let last = run.log.events.iter().rev().find_map(|event| match *event {
        Event::Stop { frame, id } => Some((frame, id)),
        _ => None,
    });
    let last = last.filter(|_| run.halt.is_some());
    let mut blocks = FxHashSet::default();
    for (frame, id) in std::iter::successors(last, |it| run.log.frames[it.0 as usize].caller) {
        let function: &Function = &run.log.frames[frame as usize].program.function;
        let mut pending: Vec<BlockId> = function.block_of(id).into_iter().collect();
        while let Some(block) = pending.pop() {
            if blocks.insert((frame, block)) {
                pending.extend(function.successors(block));
            }
        }
    }
    blocks
}
