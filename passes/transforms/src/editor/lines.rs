//! The source location of an instruction that is made, copied or moved, by the rules of LLVM's
//! "How to Update Debug Info". A debugger is never sent to a line that the program does not run.

use cranelift_entity::EntityRef;
use irlens_debuginfo::Scopes;
use irlens_ir::{BlockId, FieldName, InstructionId, Location, Metadata, Module, NodeKind, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Editor, Position};
use crate::{effects, paths};

/// Each search for a hazard reads the whole function, so a pass makes no more than this.
const MOST_SEARCHES: usize = 64;

/// A location without its atom: line, column, scope, and the call that it is inlined at.
type Place = (u64, u64, Metadata, Metadata);

/// What one pass has found out about locations.
#[derive(Default)]
pub(super) struct Lines {
    /// The locations of each block that something has moved to.
    present: FxHashMap<BlockId, FxHashSet<Place>>,
    /// The atom group that the copies in a block have for each one of their originals.
    atoms: FxHashMap<(BlockId, u64, Metadata), u64>,
    last_atom: Option<u64>,
    /// Each instruction with a block that some of its work has gone to.
    searched: FxHashSet<(InstructionId, BlockId)>,
}

impl Editor<'_> {
    /// A new instruction is part of the statement that it is put into. A phi is part of none.
    pub(super) fn location_at(&self, opcode: Opcode, position: Position) -> Metadata {
        let neighbour = match position {
            _ if opcode == Opcode::Phi => None,
            Position::Before(id) | Position::After(id) => Some(id),
            Position::End(block) => self.terminator(block),
            Position::First(_) | Position::AfterPhis(_) => None,
        };
        let code = neighbour.filter(|&id| self.has_code(id));
        code.map(|id| self[id].debug_location.clone()).unwrap_or_default()
    }

    /// For a jump that runs only just before or after `neighbour`. It is not of that one's atom,
    /// or a debugger would stop twice.
    pub(super) fn location_next_to(&self, neighbour: InstructionId) -> Metadata {
        let location = &self[neighbour].debug_location;
        match atom_of(self.module, location) {
            _ if !self.has_code(neighbour) => Metadata::Null,
            Some(_) => with_atom(self.module, location, None),
            None => location.clone(),
        }
    }

    /// An intrinsic may be a mere marker, whose line nothing else has.
    fn has_code(&self, id: InstructionId) -> bool {
        !matches!(self[id].opcode, Opcode::Phi | Opcode::Alloca | Opcode::Record)
            && effects::intrinsic(self, id).is_none()
    }

    /// `id` is new, and does some of the work of `model`. It does not get that one's location.
    pub(super) fn settle_stand_in(&mut self, id: InstructionId, model: InstructionId) {
        let (block, location) = (self.home(id), self[model].debug_location.clone());
        if self.block_of(model) == Some(block) {
            return;
        }
        if self.naive.is_some() {
            return self.set_location(id, location);
        }
        let may_search = self.journal.is_some() && self.lines.searched.len() < MOST_SEARCHES;
        if !may_search || !self.lines.searched.insert((model, block)) {
            return;
        }
        let line_of = |id: InstructionId| {
            let location = self.module.location(&self[id].debug_location)?;
            (location.line > 0).then_some((location.line, location.inlined_at))
        };
        let Some(line) = line_of(model) else { return };
        let on_line = self.all_instructions().filter(|&other| line_of(other) == Some(line));
        let blocks = on_line.map(|other| self.home(other)).collect();
        if let Some(journal) = &self.journal
            && paths::can_avoid(self, block, &blocks)
            && Scopes::new(self.module, self).statements(self.module, self)[model.index()]
        {
            let (value, block) = (self.display(model.into()), self.display(block.into()));
            let cause = format!("some of the work of `{value}` moves to `{block}`");
            journal.borrow_mut().add_line(model, line.0, cause);
        }
    }

    /// A copy keeps its location. It gets an atom of its own, so that a debugger stops on both.
    pub(super) fn settle_copy(&mut self, copy: InstructionId) {
        let (module, location) = (self.module, self[copy].debug_location.clone());
        let is_remapped = self.naive.is_none() && !self[copy].is_record();
        let Some((group, call)) = atom_of(module, &location).filter(|_| is_remapped) else {
            return;
        };
        let last = self.lines.last_atom.unwrap_or_else(|| {
            let atoms =
                self.all_entries().filter_map(|id| atom_of(module, &self[id].debug_location));
            atoms.map(|atom| atom.0).max().unwrap_or(0)
        });
        let key = (self.home(copy), group, call.clone());
        let group = *self.lines.atoms.entry(key).or_insert(last.saturating_add(1));
        self.lines.last_atom = Some(last.max(group));
        self.set_location(copy, with_atom(module, &location, Some(group)));
    }

    /// `id` is about to move to `target`. It keeps its location only if a debugger comes to that
    /// location there anyway.
    pub(super) fn settle_move(&mut self, id: InstructionId, target: BlockId) {
        let (module, source) = (self.module, self.home(id));
        let place_of = |location: &Metadata| module.location(location).map(place);
        let Some(own) = place_of(&self[id].debug_location).filter(|own| own.0 > 0) else { return };
        if self.naive.is_some()
            || self[id].is_record()
            || source == target
            || self.runs_into(source, target)
            || self.runs_into(target, source)
        {
            return;
        }
        let function = &self.function;
        let present = self.lines.present.entry(target).or_insert_with(|| {
            let all = function.instructions(target);
            all.filter_map(|other| place_of(&function[other].debug_location)).collect()
        });
        if present.contains(&own) {
            return;
        }
        self.note(format_args!(
            "`{}` loses line {} as it moves to `{}`",
            self.display(id.into()),
            own.0,
            self.display(target.into())
        ));
        // A call that may be inlined must have a scope. The function's own is entered already.
        let scope = self.header.debug_attachment();
        let dropped = match self[id].call().is_some() && !scope.is_null() {
            true => Metadata::line_zero(scope, Metadata::NULL),
            false => Metadata::Null,
        };
        self.set_location(id, dropped);
    }

    /// Whether the two could be one block.
    fn runs_into(&self, first: BlockId, second: BlockId) -> bool {
        let is_jump =
            |id: InstructionId| self[id].opcode == Opcode::Br && self[id].operands.len() == 1;
        self.terminator(first).is_some_and(is_jump) && self.predecessors(second).eq([first])
    }

    fn set_location(&mut self, id: InstructionId, location: Metadata) {
        *self.attachments_mut(id).0 = location;
    }
}

fn place(location: Location<'_>) -> Place {
    (location.line, location.column, location.scope.clone(), location.inlined_at.clone())
}

/// The group, and the inlined call within which that number holds.
fn atom_of<'a>(module: &'a Module, location: &'a Metadata) -> Option<(u64, &'a Metadata)> {
    let node = module.node_of_kind(location, NodeKind::Location)?;
    let group = node.get(FieldName::AtomGroup).as_unsigned().filter(|&group| group > 0)?;
    Some((group, node.get(FieldName::InlinedAt)))
}

fn with_atom(module: &Module, location: &Metadata, group: Option<u64>) -> Metadata {
    let fields = module.node(location).into_iter().flat_map(|node| &node.fields);
    let fields = fields.filter_map(|field| match field.name {
        FieldName::AtomGroup => Some((field.name, Metadata::Unsigned(group?))),
        FieldName::AtomRank if group.is_none() => None,
        name => Some((name, field.value.clone())),
    });
    Metadata::node(NodeKind::Location, fields)
}
