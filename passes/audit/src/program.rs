//! A function with what its runs have worked out about it. All of that is done on first use, so
//! code that no run reaches costs nothing.

use std::borrow::Cow;
use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use irlens_ir::{Function, InstructionId, Type};

use crate::debug::Variables;
use crate::facts::{Facts, Promise};
use crate::machine::{CallSite, Halt, Offsets};
use crate::pair::Pair;
use crate::random::{hash, mix};
use crate::version::{Version, Which};

pub enum Prepared {
    Offsets(Offsets),
    Load(Promise),
    /// The size of one element of an `alloca`, and a hash of its name.
    Slot(u64, u64),
    Call(CallSite),
}

pub struct Program<'a> {
    pub which: Which,
    pub function: Cow<'a, Function>,
    /// Tells the function from all others of the pair.
    pub key: u64,
    /// Where the constants start among the registers, after the instructions and the arguments.
    pub first_constant: usize,
    pub registers: usize,
    prepared: Vec<OnceCell<Result<Prepared, Halt>>>,
    variables: OnceCell<Variables>,
    facts: OnceCell<Facts>,
}

pub fn is_runnable(function: &Function) -> bool {
    function.has_sound_cfg && !function.has_errors()
}

impl<'a> Program<'a> {
    pub fn new(which: Which, function: Cow<'a, Function>) -> Program<'a> {
        let first_constant = function.instruction_capacity() + function.arguments.len();
        Program {
            which,
            key: hash((function.name(), which)),
            first_constant,
            registers: first_constant + function.constants().count(),
            prepared: (0..function.instruction_capacity()).map(|_| OnceCell::new()).collect(),
            variables: OnceCell::new(),
            facts: OnceCell::new(),
            function,
        }
    }

    #[inline]
    pub fn version<'r>(&self, pair: &'r Pair<'a>) -> &'r Version<'a> {
        pair.version(self.which)
    }

    /// What the function's header promises.
    pub fn facts(&self, pair: &Pair<'a>) -> &Facts {
        self.facts.get_or_init(|| {
            let (mut facts, version) = (Facts::default(), self.version(pair));
            facts.add(version.module, &version.layout, &self.function.header.attributes);
            facts
        })
    }

    pub fn is_variadic(&self) -> bool {
        let is_variadic = matches!(self.function.header.ty, Type::Function(ty) if ty.variadic);
        is_variadic && self.function.text().contains("@llvm.va_start")
    }

    /// Names an instruction in every run.
    #[inline]
    pub fn site(&self, id: InstructionId) -> u64 {
        mix(self.key, id.index() as u64)
    }

    #[inline]
    pub fn prepared(
        &self,
        id: InstructionId,
        prepare: impl FnOnce() -> Result<Prepared, Halt>,
    ) -> Result<&Prepared, Halt> {
        self.prepared[id.index()].get_or_init(prepare).as_ref().map_err(|halt| *halt)
    }

    #[inline]
    pub fn variables(&self, pair: &Pair<'a>) -> &Variables {
        self.variables.get_or_init(|| Variables::new(self.version(pair), &self.function))
    }
}
