//! Finding one copy of a line, which the object file has, in any earlier version of the IR.
//!
//! A copy is told by the inlined calls that lead to it. Before the outermost of them was inlined,
//! the same code stood in that callee, and so on inwards.

use irlens_backend::{Moment, Stop};
use irlens_debuginfo::is_code;
use irlens_ir::{
    FieldName, Function, InstructionId, Location, Metadata, Module, Name, NodeKind, escape,
};

use crate::readable;

pub(super) struct LineCopy {
    pub moment: Moment,
    /// The line and column of each inlined call, outermost first, and then of the instruction.
    positions: Vec<(u64, u64)>,
    /// Which of those is in the frame that is asked about.
    depth: usize,
    /// The functions that have held it, last first, each with how many calls lead to it.
    pub homes: Vec<(String, usize)>,
}

/// A copy in one version.
pub(super) struct Found<'m> {
    pub module: &'m Module,
    pub function: Function,
    /// Where the debugger may look, in the order of the text, and then the calls that show the same.
    pub points: Vec<InstructionId>,
    /// How many calls are inlined between the function and the frame.
    depth: usize,
}

pub(super) fn name_of(symbol: &str) -> Name {
    Name::from(escape(symbol.as_bytes()).as_str())
}

impl LineCopy {
    /// `front_end` tells the symbols of the functions that were inlined.
    pub fn of<'m>(stop: &Stop, front_end: impl Iterator<Item = &'m Module>) -> LineCopy {
        let places = stop.inlined.iter().chain(&stop.deeper).map(|call| &call.at);
        let positions = places.chain([&stop.place]).map(|it| (it.line.into(), it.column.into()));
        let mut homes = vec![(stop.function.clone(), 0)];
        for module in front_end {
            for function in module.functions().filter_map(|found| found.entity.global()) {
                let subprogram =
                    module.node_of_kind(function.debug_attachment(), NodeKind::Subprogram);
                let Some(name) = subprogram.map(|it| readable(it.get(FieldName::Name))) else {
                    continue;
                };
                let calls = stop.inlined.iter().zip(1..).filter(|it| it.0.callee == name);
                homes.extend(calls.map(|(_, calls)| (function.name.plain(), calls)));
            }
        }
        homes.sort_by(|one, other| (one.1, &one.0).cmp(&(other.1, &other.0)));
        homes.dedup();
        LineCopy {
            moment: stop.moment,
            positions: positions.collect(),
            depth: stop.inlined.len(),
            homes,
        }
    }

    pub fn host(&self) -> &str {
        &self.homes[0].0
    }

    pub fn find<'m>(&self, module: &'m Module) -> Option<Found<'m>> {
        self.homes.iter().find_map(|(symbol, calls)| {
            let function = function_for(module, symbol)?;
            let points = self.points(module, &function, *calls)?;
            let mut found = Found { module, function, points, depth: self.depth - calls };
            let calls: Vec<_> =
                found.points.iter().filter_map(|&it| found.call_after(it)).collect();
            found.points.extend(calls);
            Some(found)
        })
    }

    /// The instructions that are most like the copy's, once its first `calls` are left out.
    fn points(
        &self,
        module: &Module,
        function: &Function,
        calls: usize,
    ) -> Option<Vec<InstructionId>> {
        let (wanted, frames) = (&self.positions[calls..], self.depth - calls + 1);
        let likeness = |id: InstructionId| {
            let chain = outermost_first(module, &function[id].debug_location);
            let pairs = || chain.iter().map(|it| (it.line, it.column)).zip(wanted);
            let has_calls = pairs().take(frames - 1).all(|(own, wanted)| own == *wanted);
            let is_on_line = has_calls && chain.get(frames - 1)?.line == wanted[frames - 1].0;
            let is_call = self.moment == Moment::InCall && function[id].call().is_some();
            let is_same = pairs().all(|(own, wanted)| own == *wanted);
            is_on_line.then_some((is_call, is_same, is_same && chain.len() == wanted.len()))
        };
        let code = function.all_instructions().filter(|&id| is_code(function, id));
        let alike: Vec<_> = code.filter_map(|id| Some((likeness(id)?, id))).collect();
        let best = alike.iter().map(|it| it.0).max()?;
        let mut points: Vec<_> = alike.iter().filter(|it| it.0 == best).map(|it| it.1).collect();
        if self.moment == Moment::Breakpoint {
            points.dedup_by_key(|id| function.block_of(*id));
        }
        Some(points)
    }
}

/// A pass may rename a function, and its debug info keeps the name that it had.
pub(super) fn function_for(module: &Module, symbol: &str) -> Option<Function> {
    let renamed = || {
        module.functions().find(|found| {
            let subprogram =
                found.entity.global().and_then(|it| module.node(it.debug_attachment()));
            subprogram.is_some_and(|it| {
                let name = it.get(FieldName::LinkageName).as_str();
                name.or(it.get(FieldName::Name).as_str()) == Some(symbol)
            })
        })
    };
    module.lower(module.function_definition(&name_of(symbol)).or_else(renamed)?)
}

fn outermost_first<'m>(module: &'m Module, location: &'m Metadata) -> Vec<Location<'m>> {
    let mut chain: Vec<_> = module.inline_chain(location).collect();
    chain.reverse();
    chain
}

impl Found<'_> {
    /// The call of the same line that `point` leads to with no record between. The debugger shows the
    /// same at both, and only at a call can the audit tell that a value is out of date.
    fn call_after(&self, point: InstructionId) -> Option<InstructionId> {
        let function = &self.function;
        let mut later = std::iter::successors(Some(point), |&id| function.next_entry(id));
        let end =
            later.find(|&id| function[id].record().is_some() || function[id].call().is_some())?;
        let (own, chain) =
            (self.frame(point), outermost_first(self.module, &function[end].debug_location));
        let is_on_line = chain
            .get(self.depth)
            .is_some_and(|it| it.line == own.line && it.inlined_at == own.inlined_at);
        (is_on_line && end != point && function[end].record().is_none()).then_some(end)
    }

    /// Where the frame that is asked about stands during `point`.
    pub fn frame(&self, point: InstructionId) -> Location<'_> {
        outermost_first(self.module, &self.function[point].debug_location)[self.depth]
    }
}
