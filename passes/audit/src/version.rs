//! One side of the audit, with what has been worked out about its module.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use irlens_ir::{Function, InstructionId, Module, Name, Span};
use rustc_hash::FxHashMap;

use crate::program::{Program, Which, is_runnable};
use crate::target::Target;

/// A function, and the module that gives its names their meaning.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

pub struct Version<'a> {
    pub target: Rc<Target<'a>>,
    /// The function under audit. The module's text may be behind it.
    pub subject: Rc<Program<'a>>,
    programs: RefCell<FxHashMap<Name, Option<Rc<Program<'a>>>>>,
}

impl<'a> Version<'a> {
    pub fn new(which: Which, side: Side<'a>, vscale: Option<u64>) -> Version<'a> {
        let target = Rc::new(Target::new(side.module, vscale));
        let subject = Rc::new(Program::new(which, target.clone(), Cow::Borrowed(side.function)));
        Version { target, subject, programs: RefCell::default() }
    }

    /// The function called `name`, if it has a body that can be run.
    pub fn program(&self, name: &Name) -> Option<Rc<Program<'a>>> {
        if name == self.subject.function.name() {
            return Some(self.subject.clone());
        }
        let mut programs = self.programs.borrow_mut();
        let lower = || {
            let function = self.target.module.function(name).filter(is_runnable)?;
            Some(Rc::new(Program::new(
                self.subject.which,
                self.target.clone(),
                Cow::Owned(function),
            )))
        };
        programs.entry(name.clone()).or_insert_with(lower).clone()
    }

    /// Where an instruction is written, if it is in the function under audit.
    pub fn span_of(&self, program: &Rc<Program<'a>>, id: InstructionId) -> Option<Span> {
        Some(program.function[id].span)
            .filter(|&span| Rc::ptr_eq(program, &self.subject) && span != Span::NONE)
    }
}
