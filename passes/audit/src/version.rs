//! One side of the audit, with what has been worked out about its module.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use irlens_ir::{Function, InstructionId, Layout, Metadata, Module, Name, Span, Type};
use rustc_hash::FxHashMap;

use crate::debug::{Cell, cells_of};
use crate::machine::{Halt, TOO_LARGE};
use crate::program::Program;
use crate::shape::{Leaf, leaves_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Which {
    Before,
    After,
}

pub struct Version<'a> {
    pub which: Which,
    pub module: &'a Module,
    pub layout: Layout<'a>,
    pub pointer_bits: u32,
    /// The function under audit. The module's text may be behind it.
    pub subject: Rc<Program<'a>>,
    programs: RefCell<FxHashMap<Name, Option<Rc<Program<'a>>>>>,
    shapes: RefCell<FxHashMap<Type, Option<Rc<[Leaf]>>>>,
    cells: RefCell<FxHashMap<Metadata, Rc<[Cell]>>>,
}

impl<'a> Version<'a> {
    pub fn new(which: Which, module: &'a Module, function: &'a Function) -> Version<'a> {
        let layout = Layout::new(module);
        Version {
            which,
            module,
            pointer_bits: layout.data.pointer_bits(0),
            layout,
            subject: Rc::new(Program::new(which, Cow::Borrowed(function))),
            programs: RefCell::default(),
            shapes: RefCell::default(),
            cells: RefCell::default(),
        }
    }

    /// The function called `name`, if it has a body that can be run.
    pub fn program(&self, name: &Name) -> Option<Rc<Program<'a>>> {
        if name == self.subject.function.name() {
            return Some(self.subject.clone());
        }
        let mut programs = self.programs.borrow_mut();
        let lower = || {
            let function = self.module.function(name).filter(crate::program::is_runnable)?;
            Some(Rc::new(Program::new(self.which, Cow::Owned(function))))
        };
        programs.entry(name.clone()).or_insert_with(lower).clone()
    }

    /// Where an instruction is written, if it is in the function under audit.
    pub fn span_of(&self, program: &Rc<Program<'a>>, id: InstructionId) -> Option<Span> {
        Some(program.function[id].span)
            .filter(|&span| Rc::ptr_eq(program, &self.subject) && span != Span::NONE)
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
