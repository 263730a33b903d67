//! A module with its data layout, and what has been worked out about its types.

use std::cell::RefCell;
use std::rc::Rc;

use irlens_ir::{Layout, Metadata, Module, Type};
use rustc_hash::FxHashMap;

use crate::debug::{Cell, cells_of};
use crate::halt::{Halt, TOO_LARGE};
use crate::shape::{Leaf, leaves_of};

pub struct Target<'a> {
    pub module: &'a Module,
    pub layout: Layout<'a>,
    pub pointer_bits: u32,
    shapes: RefCell<FxHashMap<Type, Option<Rc<[Leaf]>>>>,
    cells: RefCell<FxHashMap<Metadata, Rc<[Cell]>>>,
}

impl<'a> Target<'a> {
    pub fn new(module: &'a Module) -> Target<'a> {
        let (layout, (shapes, cells)) = (Layout::new(module), Default::default());
        Target { module, pointer_bits: layout.data.pointer_bits(0), layout, shapes, cells }
    }

    pub fn shape(&self, ty: Type) -> Result<Rc<[Leaf]>, Halt> {
        let mut shapes = self.shapes.borrow_mut();
        let measure = || leaves_of(self.module, &self.layout, ty).map(Rc::from);
        shapes.entry(ty).or_insert_with(measure).clone().ok_or(TOO_LARGE)
    }

    /// The parts of a source type that are compared.
    pub fn cells(&self, ty: &Metadata) -> Rc<[Cell]> {
        let mut cells = self.cells.borrow_mut();
        cells.entry(ty.clone()).or_insert_with(|| cells_of(self.module, ty).into()).clone()
    }
}
