//! A function with what its runs have worked out about it. All of that is done on first use, so
//! code that no run reaches costs nothing.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_debuginfo::{Availability, Variables, hash, mix};
use irlens_ir::{Function, InstructionId, Type};

use crate::facts::{Facts, Promise};
use crate::halt::Halt;
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::offsets::Offsets;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Which {
    Before,
    After,
}

pub enum CallSite {
    Intrinsic(Intrinsic),
    /// With what is known of the callee too, if it is named.
    Function {
        facts: Box<Facts>,
        is_direct: bool,
    },
}

pub enum Prepared {
    Offsets(Offsets),
    Load(Promise),
    /// The size of one element of an `alloca`, and a hash of its name.
    Alloca(u64, u64),
    Call(CallSite),
}

pub struct Program<'a> {
    pub which: Which,
    pub target: Rc<Target<'a>>,
    pub function: Cow<'a, Function>,
    /// Tells the function from all others of the pair.
    pub key: u64,
    /// Where the constants start among the registers, after the instructions and the arguments.
    pub first_constant: usize,
    pub registers: usize,
    prepared: Vec<OnceCell<Result<Prepared, Halt>>>,
    variables: OnceCell<Variables>,
    availability: OnceCell<Availability>,
    facts: OnceCell<Facts>,
}

pub fn is_runnable(function: &Function) -> bool {
    function.has_sound_cfg && !function.has_errors()
}

impl<'a> Program<'a> {
    pub fn new(which: Which, target: Rc<Target<'a>>, function: Cow<'a, Function>) -> Program<'a> {
        let first_constant = function.instruction_capacity() + function.arguments.len();
        Program {
            which,
            target,
            key: hash((function.name(), which)),
            first_constant,
            registers: first_constant + function.constants().count(),
            prepared: (0..function.instruction_capacity()).map(|_| OnceCell::new()).collect(),
            variables: OnceCell::new(),
            availability: OnceCell::new(),
            facts: OnceCell::new(),
            function,
        }
    }

    /// What the function's header promises.
    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| {
            let mut facts = Facts::default();
            facts.add(self.target.module, &self.target.layout, &self.function.header.attributes);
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
    pub fn variables(&self) -> &Variables {
        self.variables
            .get_or_init(|| Variables::new(self.target.module, &self.function, &self.target.cells))
    }

    pub fn availability(&self) -> &Availability {
        self.availability.get_or_init(|| Availability::new(&self.function, self.variables()))
    }
}
