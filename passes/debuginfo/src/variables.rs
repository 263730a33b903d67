//! The variables of one function, and what each of its records says about them.
//!
//! A variable is cut at the edges of its records' fragments into *pieces*, which have locations,
//! and at the edges of its cells too into *slices*, which have values.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{
    FieldName, Fragment, Function, Instruction, InstructionId, Metadata, Module, Opcode, Record,
    RecordKind,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::bits::{hash, mask, mix};
use crate::cells::{Cell, CellCache};
use crate::scopes::{Context, Scopes};

/// A variable is cut at no more places, which keeps the work for each record bounded.
const MOST_EDGES: usize = 128;

/// A source variable, once for each call that it is inlined at. It means something only within one
/// module: `Variables::identity` names the same across versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VariableId {
    pub variable: Metadata,
    pub inlined_at: Metadata,
}

impl VariableId {
    /// The variable that `instruction` describes, if it is a record of one.
    pub fn of(module: &Module, instruction: &Instruction) -> Option<VariableId> {
        let record = instruction.record().filter(|record| record.describes_variable())?;
        let inlined_at =
            module.location(&instruction.debug_location).map(|at| at.inlined_at.clone());
        Some(VariableId {
            variable: record.variable.clone(),
            inlined_at: inlined_at.unwrap_or_default(),
        })
    }
}

/// What is known of one `VariableId`.
pub struct Instance {
    pub id: VariableId,
    pub name: Box<str>,
    /// The same for all instances of one variable.
    pub key: u64,
    pub scope: u32,
    /// Another instance has the same key and the same chain of calls, as a macro can make it.
    pub is_ambiguous: bool,
    pub cells: Rc<[Cell]>,
    pub first_cell: usize,
    pub slices: Range<usize>,
    pub pieces: Range<usize>,
    /// The reachable ones, in reverse postorder.
    pub records: Vec<InstructionId>,
}

/// The bits that one cell and one piece have in common.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub instance: u32,
    /// An index into the instance's cells.
    pub cell: u32,
    pub piece: u32,
    /// From the start of the variable, and from the start of the cell.
    pub offset: u64,
    pub shift: u32,
    pub size: u32,
}

impl Slice {
    /// The slice's bits within its cell.
    pub fn mask(&self) -> u64 {
        mask(self.size) << self.shift
    }
}

/// What one record says.
#[derive(Clone, Debug)]
pub struct Described {
    pub instance: u32,
    pub slices: Range<usize>,
    /// Its operands are defined on every path to it.
    pub is_dominated: bool,
    /// It gives no location.
    pub is_kill: bool,
    /// It declares a stack slot, which holds wherever the record stands.
    pub is_home: bool,
    /// It is an assign whose store is still there.
    pub is_linked: bool,
}

pub struct Variables {
    pub scopes: Scopes,
    pub instances: Vec<Instance>,
    pub slices: Vec<Slice>,
    pub pieces: Vec<Fragment>,
    pub cell_count: usize,
    /// The home records of each alloca.
    pub homes: FxHashMap<InstructionId, SmallVec<[InstructionId; 1]>>,
    pub has_assigns: bool,
    pub cfg: Cfg,
    /// By key and scope.
    indices: FxHashMap<(u64, u32), usize>,
    described: Vec<Option<Described>>,
}

pub fn assignment_id(instruction: &Instruction) -> Option<&Metadata> {
    instruction.attachment("DIAssignID")
}

impl Variables {
    /// The function must have no errors.
    pub fn new(module: &Module, function: &Function, cells: &CellCache) -> Variables {
        let mut variables = Variables {
            scopes: Scopes::new(module, function),
            instances: Vec::new(),
            slices: Vec::new(),
            pieces: Vec::new(),
            cell_count: 0,
            homes: FxHashMap::default(),
            has_assigns: false,
            cfg: Cfg::new(function),
            indices: FxHashMap::default(),
            described: vec![None; function.instruction_capacity()],
        };
        variables.collect(module, function, cells);
        variables.scopes.finish();
        let mut linked = FxHashSet::default();
        if variables.has_assigns {
            linked
                .extend(function.all_instructions().filter_map(|id| assignment_id(&function[id])));
        }
        let dominators = OnceCell::new();
        for index in 0..variables.instances.len() {
            variables.cut(function, index);
            variables.describe(function, index, &linked, &dominators);
        }
        variables
    }

    fn collect(&mut self, module: &Module, function: &Function, cells: &CellCache) {
        let mut indices: FxHashMap<VariableId, usize> = FxHashMap::default();
        let mut twins: FxHashMap<u64, usize> = FxHashMap::default();
        for (id, record) in
            self.cfg.reverse_postorder().iter().flat_map(|&block| function.records(block))
        {
            let Some(identity) = VariableId::of(module, &function[id]) else { continue };
            self.has_assigns |= record.kind == RecordKind::Assign;
            if let Some(&index) = indices.get(&identity) {
                self.instances[index].records.push(id);
                continue;
            }
            let Some(variable) = module.variable(&record.variable) else { continue };
            let scope = self.scopes.add(module, variable.scope, &identity.inlined_at);
            let (around, cells) = (self.scopes.all[scope as usize], cells.of(module, variable.ty));
            let numbers =
                [FieldName::Line, FieldName::Arg].map(|name| variable.node.get(name).as_unsigned());
            let outline =
                cells.iter().fold(0, |all, cell| mix(all, cell.offset << 8 | u64::from(cell.size)));
            let key = mix(hash((variable.name, numbers, outline)), around.key);
            let twin = *twins.entry(mix(key, around.context.hash)).or_insert(self.instances.len());
            let is_ambiguous = twin < self.instances.len();
            indices.insert(identity.clone(), self.instances.len());
            self.indices.insert((key, scope), self.instances.len());
            let first_cell = self.cell_count;
            self.cell_count += cells.len();
            self.instances.push(Instance {
                id: identity,
                name: variable.name.into(),
                key,
                scope,
                is_ambiguous,
                cells,
                first_cell,
                slices: 0..0,
                pieces: 0..0,
                records: vec![id],
            });
            self.instances[twin].is_ambiguous |= is_ambiguous;
        }
    }

    fn cut(&mut self, function: &Function, index: usize) {
        let instance = &mut self.instances[index];
        let end = instance.cells.last().map_or(0, |cell| cell.offset + u64::from(cell.size));
        let fragments =
            instance.records.iter().filter_map(|&id| function[id].record()?.expression.fragment());
        let inner = fragments
            .flat_map(|fragment| [fragment.offset, fragment.end()])
            .filter(|&edge| edge < end);
        let mut edges: SmallVec<[u64; 8]> = inner.chain([0, end]).collect();
        edges.sort_unstable();
        edges.dedup();
        edges.truncate(MOST_EDGES);
        let (first_slice, first_piece) = (self.slices.len(), self.pieces.len());
        for edge in edges.windows(2) {
            let held = self.slices.len();
            for (at, cell) in instance.cells.iter().enumerate() {
                let offset = cell.offset.max(edge[0]);
                let end = (cell.offset + u64::from(cell.size)).min(edge[1]);
                if offset < end {
                    self.slices.push(Slice {
                        instance: index as u32,
                        cell: at as u32,
                        piece: self.pieces.len() as u32,
                        offset,
                        shift: (offset - cell.offset) as u32,
                        size: (end - offset) as u32,
                    });
                }
            }
            if self.slices.len() > held {
                self.pieces.push(Fragment { offset: edge[0], size: edge[1] - edge[0] });
            }
        }
        (instance.slices, instance.pieces) =
            (first_slice..self.slices.len(), first_piece..self.pieces.len());
    }

    fn describe(
        &mut self,
        function: &Function,
        index: usize,
        linked: &FxHashSet<&Metadata>,
        dominators: &OnceCell<Dominators>,
    ) {
        let instance = &self.instances[index];
        let records =
            || instance.records.iter().filter_map(|&id| Some((id, function[id].record()?)));
        let mut homes: SmallVec<[&Record; 2]> = SmallVec::new();
        let mut has_several_locations = false;
        for (_, record) in
            records().filter(|(_, record)| record.assigns() || !function.is_kill(record))
        {
            match homes.iter().find(|home| home.fragment().overlaps(record.fragment())) {
                Some(home) => has_several_locations |= !home.has_location_of(record),
                None if homes.len() < MOST_EDGES => homes.push(record),
                None => has_several_locations = true,
            }
        }
        for (id, record) in records() {
            let is_available = |value: irlens_ir::Value| {
                value.instruction().is_none()
                    || dominators
                        .get_or_init(|| Dominators::new(function, &self.cfg))
                        .is_available_at(function, &self.cfg, value, id)
            };
            let home = alloca_of(function, record).filter(|_| !has_several_locations);
            home.into_iter().for_each(|alloca| self.homes.entry(alloca).or_default().push(id));
            let is_dominated = home.is_some()
                || record.locations.iter().all(|operand| is_available(operand.value));
            let is_linked = record.assignment.as_ref().is_some_and(|assignment| {
                let is_live =
                    |address: irlens_ir::Operand| function.as_constant(address.value).is_none();
                linked.contains(&assignment.id) && assignment.address.is_some_and(is_live)
            });
            let (all, fragment) = (&self.slices[instance.slices.clone()], record.fragment());
            let edge =
                |at: u64| instance.slices.start + all.partition_point(|slice| slice.offset < at);
            let is_kill = function.is_kill(record) || !is_dominated || record.defect.is_some();
            // A declare that has lost its stack slot ends nothing.
            let is_void = is_kill && !record.assigns();
            self.described[id.index()] = Some(Described {
                instance: index as u32,
                slices: if is_void { 0..0 } else { edge(fragment.offset)..edge(fragment.end()) },
                is_dominated,
                is_kill,
                is_home: home.is_some(),
                is_linked,
            });
        }
    }

    #[inline]
    pub fn described(&self, id: InstructionId) -> Option<&Described> {
        self.described[id.index()].as_ref()
    }

    pub fn find(&self, key: u64, scope: u32) -> Option<&Instance> {
        self.indices.get(&(key, scope)).map(|&index| &self.instances[index])
    }

    /// Names an instance in both versions, if they are entered by the same calls.
    pub fn identity(&self, instance: &Instance, frame: Context) -> u64 {
        mix(instance.key, frame.then(self.scopes.all[instance.scope as usize].context).hash)
    }

    /// How many of the `retainedNodes` are variables that have no record, in scopes that have code.
    pub fn count_without_records(&self, module: &Module) -> usize {
        let present: FxHashSet<&VariableId> =
            self.instances.iter().map(|instance| &instance.id).collect();
        let absent = |(subprogram, at): (&irlens_ir::Node, &Metadata)| {
            let is_absent = |node: &&Metadata| {
                let id = VariableId { variable: (*node).clone(), inlined_at: at.clone() };
                !present.contains(&id)
                    && module.variable(node).is_some_and(|variable| {
                        self.scopes.find(variable.scope, at).is_some()
                            && module.type_size(variable.ty).is_some()
                    })
            };
            let retained = module.node(subprogram.get(FieldName::RetainedNodes));
            retained.map_or(0, |list| list.elements().filter(is_absent).count())
        };
        self.scopes.subprograms(module).map(absent).sum()
    }
}

/// The alloca of the entry block that a declare names.
fn alloca_of(function: &Function, record: &Record) -> Option<InstructionId> {
    let [location] = record.locations[..] else { return None };
    let id = location.value.instruction().filter(|_| record.kind == RecordKind::Declare)?;
    (function[id].opcode == Opcode::Alloca && function.block_of(id) == Some(function.entry()))
        .then_some(id)
}
