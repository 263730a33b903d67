//! Naming a line so that both versions agree, whichever calls each has inlined.

use irlens_debuginfo::{Body, Context, Scopes, mix};
use irlens_ir::InstructionId;

use crate::debug::Log;
use crate::pair::Pair;
use crate::program::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub function: u64,
    pub line: u32,
    pub calls: Context,
    /// A call on the way has line 0, so it stands for any of several.
    pub is_merged: bool,
}

impl Place {
    pub fn key(self) -> u64 {
        mix(self.key_in_any_call(), self.calls.hash)
    }

    pub fn key_in_any_call(self) -> u64 {
        mix(self.function, self.line.into())
    }
}

/// The places of one function, as one chain of calls has entered it.
#[derive(Clone, Copy)]
pub struct Places<'p> {
    pub scopes: &'p Scopes,
    calls: Context,
    is_merged: bool,
    /// The subprogram under audit in each version. They may differ in name, as `@src` and `@tgt` do.
    subjects: [u64; 2],
}

impl<'p> Places<'p> {
    pub fn outermost(pair: &Pair<'_>, program: &'p Program<'_>) -> Places<'p> {
        let subjects =
            [&pair.before, &pair.after].map(|it| it.subject.variables().scopes.bodies[0].key);
        let scopes = &program.variables().scopes;
        Places { scopes, calls: Context::OUTERMOST, is_merged: false, subjects }
    }

    /// By frame.
    pub fn of_run(pair: &Pair<'_>, log: &'p Log<'_>) -> Vec<Places<'p>> {
        let mut all: Vec<Places<'p>> = Vec::with_capacity(log.frames.len());
        for frame in &log.frames {
            let mut places = Places::outermost(pair, &frame.program);
            if let Some((caller, id)) = frame.caller {
                let call = all[caller as usize].of(id);
                places.calls = call.calls.then(Context::of_line(call.line));
                places.is_merged = call.is_merged || call.line == 0;
            }
            all.push(places);
        }
        all
    }

    pub fn at(&self, body: &Body, line: u32) -> Place {
        let function = if body.key == self.subjects[1] { self.subjects[0] } else { body.key };
        let (calls, is_merged) = (self.calls.then(body.calls), self.is_merged || body.is_merged);
        Place { function, line, calls, is_merged }
    }

    pub fn of(&self, id: InstructionId) -> Place {
        self.at(self.scopes.body_of(id), self.scopes.site(id).line)
    }

    /// The place of `id`, then those of the calls that it is inlined at.
    pub fn outwards(&self, id: InstructionId) -> impl Iterator<Item = Place> {
        self.scopes.lines_outwards(id).map(|(body, line)| self.at(body, line))
    }
}
