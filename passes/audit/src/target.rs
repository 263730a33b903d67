//! A module with its data layout, and what has been worked out about its types.

use std::cell::RefCell;
use std::rc::Rc;

use irlens_debuginfo::CellCache;
use irlens_ir::{Layout, Module, Type};
use rustc_hash::FxHashMap;

use crate::halt::{Halt, TOO_LARGE};
use crate::shape::{Leaf, leaves_of};

pub struct Target<'a> {
    pub module: &'a Module,
    pub layout: Layout<'a>,
    pub pointer_bits: u32,
    shapes: RefCell<FxHashMap<Type, Option<Rc<[Leaf]>>>>,
    pub cells: CellCache,
}

impl<'a> Target<'a> {
    pub fn new(module: &'a Module, vscale: Option<u64>) -> Target<'a> {
        let (layout, (shapes, cells)) = (Layout::at_scale(module, vscale), Default::default());
        Target { module, pointer_bits: layout.data.pointer_bits(0), layout, shapes, cells }
    }

    pub fn shape(&self, ty: Type) -> Result<Rc<[Leaf]>, Halt> {
        let mut shapes = self.shapes.borrow_mut();
        let measure = || leaves_of(self.module, &self.layout, ty).map(Rc::from);
        shapes.entry(ty).or_insert_with(measure).clone().ok_or(TOO_LARGE)
    }
}
