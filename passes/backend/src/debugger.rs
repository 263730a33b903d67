//! Where gdb stops for a line, and what it can show there.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::OnceLock;

use object::Architecture;
use rustc_hash::FxHashSet;

use crate::calls::{callee_may_overwrite, return_addresses};
use crate::dwarf::{self, Declared, Function, Lines, Location, Scope};
use crate::error::Error;
use crate::image::Image;
use crate::stop::{Callers, InlinedCall, Moment, Place, State, Stop, Variable};

/// How many callers up an argument is followed that each only passes on.
const MAX_CALLERS_UP: usize = 4;

/// An object file, or a linked program, with its DWARF.
pub struct Object {
    architecture: Architecture,
    code: Vec<(u64, Vec<u8>)>,
    lines: Lines,
    functions: Vec<Function>,
    calls: OnceLock<Vec<Call>>,
}

struct Call {
    function: usize,
    return_address: u64,
    /// The line that each frame of a backtrace shows, outermost first.
    frames: Vec<Place>,
    twins_before: usize,
}

impl Object {
    pub fn parse(bytes: &[u8]) -> Result<Object, Error> {
        let image = Image::parse(bytes)?;
        let (lines, functions) = dwarf::read(&image)?;
        Ok(Object {
            architecture: image.architecture(),
            code: image.code(),
            lines,
            functions,
            calls: OnceLock::new(),
        })
    }

    /// The lines of a file that have [`stops`](Self::stops). The path may be any tail of the file's own.
    pub fn lines(&self, file: &Path, moment: Moment) -> BTreeSet<u32> {
        let files = self.lines.files_named(file);
        let places: Vec<&Place> = match moment {
            Moment::Breakpoint => self
                .lines
                .rows
                .iter()
                .filter(|row| row.is_statement)
                .map(|row| &row.place)
                .collect(),
            Moment::InCall => self.calls().iter().flat_map(|call| &call.frames).collect(),
        };
        let in_file =
            places.into_iter().filter(|place| place.line != 0 && files.contains(&&*place.file));
        in_file.map(|place| place.line).collect()
    }

    /// The nearest lines before and after this one that have stops. gdb moves a breakpoint to the latter.
    pub fn nearest_lines(
        &self,
        file: &Path,
        line: u32,
        moment: Moment,
    ) -> (Option<u32>, Option<u32>) {
        let lines = self.lines(file, moment);
        (lines.range(..line).next_back().copied(), lines.into_iter().find(|&other| other > line))
    }

    /// Each place where the debugger looks at a line. There is none if it has no code, or makes no call.
    pub fn stops(&self, file: &Path, line: u32, moment: Moment) -> Vec<Stop> {
        let files = self.lines.files_named(file);
        let is_wanted =
            |place: &Place| line != 0 && place.line == line && files.contains(&&*place.file);
        match moment {
            Moment::Breakpoint => self.breakpoints(is_wanted),
            Moment::InCall => self.frames_of_calls(is_wanted),
        }
    }

    /// gdb takes the first statement of the line in each block, and moves it out of the prologue.
    fn breakpoints(&self, is_wanted: impl Fn(&Place) -> bool) -> Vec<Stop> {
        let (mut blocks, mut addresses) = (FxHashSet::default(), FxHashSet::default());
        let rows = self.lines.rows.iter().filter(|row| row.is_statement && is_wanted(&row.place));
        rows.filter_map(|row| {
            let function =
                self.functions.iter().find(|function| function.scope.contains(row.address))?;
            let scopes = function.scopes_at(row.address);
            let own_rows = self.lines.between(function.start(), function.scope.ranges[0].end - 1);
            let body = own_rows.iter().find(|row| row.ends_prologue).map_or(0, |row| row.address);
            let address = row.address.max(body);
            if !blocks.insert(std::ptr::from_ref(*scopes.last()?)) || !addresses.insert(address) {
                return None;
            }
            let shared = scopes
                .iter()
                .zip(function.scopes_at(address))
                .take_while(|(a, b)| std::ptr::eq(**a, *b));
            let depth = shared.filter(|(scope, _)| scope.call.is_some()).count();
            self.stop(function, address, depth, Moment::Breakpoint)
        })
        .collect()
    }

    fn frames_of_calls(&self, is_wanted: impl Fn(&Place) -> bool) -> Vec<Stop> {
        let mut stops = Vec::new();
        for call in self.calls() {
            for (depth, _) in call.frames.iter().enumerate().filter(|(_, place)| is_wanted(place)) {
                let stop = self.stop(
                    &self.functions[call.function],
                    call.return_address,
                    depth,
                    Moment::InCall,
                );
                stops.extend(stop.map(|stop| Stop { twins_before: call.twins_before, ..stop }));
            }
        }
        stops
    }

    fn calls(&self) -> &[Call] {
        self.calls.get_or_init(|| {
            let mut calls: Vec<Call> = Vec::new();
            for (index, function) in self.functions.iter().enumerate() {
                let first = calls.len();
                for return_address in self.return_addresses(function) {
                    let inside = return_address.saturating_sub(1);
                    let mut frames: Vec<_> = inlined_calls(&function.scopes_at(inside))
                        .map(|it| it.at.clone())
                        .collect();
                    frames.extend(self.line_shown(function, inside).cloned());
                    let twins_before =
                        calls[first..].iter().filter(|call| call.frames == frames).count();
                    calls.push(Call { function: index, return_address, frames, twins_before });
                }
            }
            calls
        })
    }

    fn return_addresses(&self, function: &Function) -> Vec<u64> {
        let decoded = function.scope.ranges.iter().map(|range| {
            let (base, code) =
                self.code[..self.code.partition_point(|(base, _)| *base <= range.start)].last()?;
            let within = usize::try_from(range.start - base).ok()?
                ..usize::try_from(range.end - base).ok()?;
            return_addresses(self.architecture, range.start, code.get(within)?)
        });
        match decoded.collect::<Option<Vec<_>>>() {
            Some(addresses) => addresses.concat(),
            None => function.call_sites.iter().filter_map(|site| site.return_address).collect(),
        }
    }

    /// gdb skips rows of line 0, so their code counts to the line before.
    fn line_shown(&self, function: &Function, address: u64) -> Option<&Place> {
        self.lines
            .between(function.start(), address)
            .iter()
            .map(|row| &row.place)
            .rfind(|place| place.line != 0)
    }

    /// The frame that is `depth` inlined calls below the function.
    fn stop(
        &self,
        function: &Function,
        address: u64,
        depth: usize,
        moment: Moment,
    ) -> Option<Stop> {
        // A return address may already belong to another line, scope or location.
        let inside = if moment == Moment::InCall { address.checked_sub(1)? } else { address };
        let scopes = function.scopes_at(inside);
        let mut inlined: Vec<_> = inlined_calls(&scopes).cloned().collect();
        let deeper = inlined.split_off(depth.min(inlined.len()));
        let frame = scopes.chunk_by(|_, inner| inner.call.is_none()).nth(depth)?;
        let mut names = FxHashSet::default();
        let visible = frame
            .iter()
            .rev()
            .flat_map(|scope| &scope.variables)
            .filter(|it| names.insert(&it.name));
        let variables = visible.map(|declared| Variable {
            name: declared.name.clone(),
            line: declared.line,
            is_parameter: declared.is_parameter,
            state: self.state(function, declared, inside, moment),
            ended_after: self.ended_after(function, declared, inside, depth),
            is_unreadable: declared
                .location_at(inside)
                .is_some_and(|location| location.mixes_types),
        });
        Some(Stop {
            moment,
            offset: address.wrapping_sub(function.start()),
            function: function.linkage_name.clone(),
            inlined,
            deeper,
            place: self.lines.between(function.start(), inside).last()?.place.clone(),
            twins_before: 0,
            variables: variables.collect(),
        })
    }

    fn state(
        &self,
        function: &Function,
        declared: &Declared,
        address: u64,
        moment: Moment,
    ) -> State {
        let Some(location) = declared.location_at(address).filter(|location| !location.mixes_types)
        else {
            return State::Lost;
        };
        if moment == Moment::InCall && self.is_overwritten_in_call(location) {
            return State::Junk;
        }
        if !location.entry_registers.is_empty() {
            let state = State::EntryValue(self.callers(
                function,
                &location.entry_registers,
                MAX_CALLERS_UP,
            ));
            if location.pieces.is_none() || !state.is_shown() {
                return state;
            }
        }
        // A constant tag with nothing else is a variant without data, such as `None`.
        let printed =
            declared.leaves.iter().filter(|leaf| !(leaf.in_variant && location.is_constant()));
        let (there, missing): (Vec<_>, Vec<_>) =
            printed.map(|leaf| &leaf.field).partition(|it| location.covers(&it.bits));
        match missing.as_slice() {
            [] => State::Shown,
            [only] if there.is_empty() && only.path.is_empty() => State::Lost,
            _ => State::Partial(missing.into_iter().cloned().collect()),
        }
    }

    fn is_overwritten_in_call(&self, location: &Location) -> bool {
        location.registers.iter().any(|&register| callee_may_overwrite(self.architecture, register))
    }

    fn callers(&self, callee: &Function, registers: &[u16], levels: usize) -> Callers {
        let mut callers = Callers { known: 0, describing: 0 };
        for caller in &self.functions {
            for site in caller
                .call_sites
                .iter()
                .filter(|site| site.callee.as_ref() == Some(&callee.linkage_name))
            {
                let can_be_read = |value: &Location| {
                    let passed_on = || {
                        State::EntryValue(self.callers(caller, &value.entry_registers, levels - 1))
                    };
                    value.entry_registers.is_empty() || levels > 0 && passed_on().is_shown()
                };
                let is_described = |register| {
                    site.arguments.iter().any(|(it, value)| it == register && can_be_read(value))
                };
                callers.known += 1;
                callers.describing += usize::from(registers.iter().all(is_described));
            }
        }
        callers
    }

    fn ended_after(
        &self,
        function: &Function,
        declared: &Declared,
        address: u64,
        depth: usize,
    ) -> Option<u32> {
        let held =
            declared.locations.iter().filter(|(_, location)| location.entry_registers.is_empty());
        let last =
            held.map(|(range, _)| range.end).filter(|&end| end <= address).max()?.checked_sub(1)?;
        let call = inlined_calls(&function.scopes_at(last)).nth(depth).map(|call| &call.at);
        call.or_else(|| self.line_shown(function, last))
            .map(|place| place.line)
            .filter(|&line| line != 0)
    }
}

fn inlined_calls<'a>(scopes: &[&'a Scope]) -> impl Iterator<Item = &'a InlinedCall> {
    scopes.iter().filter_map(|scope| scope.call.as_ref())
}
