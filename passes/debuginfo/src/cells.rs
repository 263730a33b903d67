//! The parts of a source variable that are compared: its scalar fields, without the padding.

use std::cell::RefCell;
use std::rc::Rc;

use irlens_ir::{FieldName, Metadata, Module, Node, dwarf};
use rustc_hash::FxHashMap;

/// Of a larger variable, only the first fields are compared.
const MOST_CELLS: usize = 24;
const DEEPEST_TYPE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Signed,
    Unsigned,
    Bool,
    Float,
    Pointer,
    /// Part of a union or of a wide number, or of a type that says too little.
    Raw,
}

/// At most 64 bits of a variable.
#[derive(Clone, Debug)]
pub struct Cell {
    pub offset: u64,
    pub size: u32,
    pub kind: CellKind,
    /// What follows the variable's name, as in `.next` or `[2]`.
    pub path: Box<str>,
}

/// The cells of each source type of one module.
#[derive(Default)]
pub struct CellCache(RefCell<FxHashMap<Metadata, Rc<[Cell]>>>);

impl CellCache {
    pub(crate) fn of(&self, module: &Module, ty: &Metadata) -> Rc<[Cell]> {
        self.0.borrow_mut().entry(ty.clone()).or_insert_with(|| cells_of(module, ty).into()).clone()
    }
}

/// In order of their offsets, and without overlap.
fn cells_of(module: &Module, ty: &Metadata) -> Vec<Cell> {
    let mut walk = Walk { module, cells: Vec::new(), path: String::new(), visits: 0 };
    let is_pointer =
        module.type_chain(ty).last().is_some_and(|node| tag(node).ends_with("pointer_type"));
    let is_composite =
        module.type_chain(ty).any(|node| node.kind == irlens_ir::NodeKind::CompositeType);
    let name = module.type_chain(ty).last().and_then(|node| node.get(FieldName::Name).as_str());
    let is_unit = matches!(name, Some("()" | "!"));
    match module.type_size(ty) {
        Some(size) => walk.visit(ty, 0, size, 0),
        None if is_pointer => {
            walk.add(0, module.data_layout().pointer_bits(0).into(), CellKind::Pointer)
        }
        None if is_composite || is_unit => {}
        None if module.type_chain(ty).any(|node| node.field(FieldName::Size).is_some()) => {}
        None => walk.add(0, 64, CellKind::Raw),
    }
    let mut cells = walk.cells;
    cells.sort_by_key(|cell| cell.offset);
    cells.dedup_by(|cell, kept| cell.offset < kept.offset + u64::from(kept.size));
    cells
}

fn tag(node: &Node) -> &str {
    node.get(FieldName::Tag).as_str().and_then(|tag| tag.strip_prefix("DW_TAG_")).unwrap_or("")
}

struct Walk<'a> {
    module: &'a Module,
    cells: Vec<Cell>,
    path: String,
    visits: usize,
}

impl Walk<'_> {
    fn is_full(&self) -> bool {
        self.cells.len() >= MOST_CELLS || self.visits > 16 * MOST_CELLS
    }

    fn add(&mut self, offset: u64, size: u64, kind: CellKind) {
        let room = MOST_CELLS.saturating_sub(self.cells.len());
        for low in (0..size).step_by(64).take(room) {
            let (part, path) = ((size - low).min(64), &self.path);
            self.cells.push(Cell {
                offset: offset + low,
                size: part as u32,
                kind: if size > 64 { CellKind::Raw } else { kind },
                path: match size > 64 {
                    true => format!("{path}[bits {low} to {}]", low + part - 1).into(),
                    false => path.as_str().into(),
                },
            });
        }
    }

    fn visit(&mut self, ty: &Metadata, offset: u64, size: u64, depth: u32) {
        self.visits += 1;
        let Some(node) = self.module.type_chain(ty).last() else { return };
        if self.is_full() || depth > DEEPEST_TYPE || offset.max(size) > 1 << 40 {
            return;
        }
        let module = self.module;
        let elements = || {
            let list = module.node(node.get(FieldName::Elements));
            list.into_iter().flat_map(Node::elements).filter_map(|element| module.node(element))
        };
        let held = self.path.len();
        match tag(node) {
            "structure_type" | "class_type"
                if elements().all(|part| tag(part) != "variant_part") =>
            {
                let is_stored = |member: &&Node| {
                    let flags = member.get(FieldName::Flags);
                    matches!(tag(member), "member" | "inheritance")
                        && !flags.has_flag("DIFlagStaticMember")
                        && !flags.has_flag("DIFlagVirtual")
                };
                for member in elements().filter(is_stored) {
                    let (base, number) =
                        (member.get(FieldName::BaseType), |name| member.get(name).as_unsigned());
                    let part =
                        number(FieldName::Size).or_else(|| module.type_size(base)).unwrap_or(0);
                    let start = number(FieldName::Offset).unwrap_or(0);
                    if let Some(name) = member.get(FieldName::Name).as_str() {
                        self.path.extend([".", name]);
                    }
                    if part > 0 && start.saturating_add(part) <= size {
                        self.visit(base, offset + start, part, depth + 1);
                    }
                    self.path.truncate(held);
                    if self.is_full() {
                        break;
                    }
                }
            }
            "array_type" => {
                let element = node.get(FieldName::BaseType);
                let stride = module.type_size(element).unwrap_or(size).max(1);
                for index in 0..(size / stride).min(MOST_CELLS as u64) {
                    self.path.push_str(&format!("[{index}]"));
                    self.visit(element, offset + index * stride, stride, depth + 1);
                    self.path.truncate(held);
                }
            }
            "pointer_type" | "reference_type" | "rvalue_reference_type" => {
                self.add(offset, size, CellKind::Pointer)
            }
            _ => {
                let kind = match module.type_encoding(ty) {
                    Some(dwarf::ATE_SIGNED | dwarf::ATE_SIGNED_CHAR) => CellKind::Signed,
                    Some(dwarf::ATE_BOOLEAN) => CellKind::Bool,
                    Some(dwarf::ATE_FLOAT) => CellKind::Float,
                    Some(dwarf::ATE_ADDRESS) => CellKind::Pointer,
                    Some(dwarf::ATE_COMPLEX_FLOAT) | None => CellKind::Raw,
                    Some(_) => CellKind::Unsigned,
                };
                self.add(offset, size, kind);
            }
        }
    }
}
