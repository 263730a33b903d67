//! A function with what its runs have worked out about it. All of that is done on first use, so
//! code that no run reaches costs nothing.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use irlens_analysis::{Cfg, Dominators, Loops};
use irlens_debuginfo::{Availability, Variables, hash, mix};
use irlens_ir::{
    AttributeValue, BlockId, Function, InstructionId, Keyword, Metadata, Opcode, Type,
};
use rustc_hash::FxHashSet;

use crate::facts::Facts;
use crate::halt::Halt;
use crate::meaning::intrinsic::Intrinsic;
use crate::meaning::offsets::Offsets;
use crate::meaning::operators::Operation;
use crate::meaning::promise::Promise;
use crate::target::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Which {
    Before,
    After,
}

pub enum CallSite {
    /// With what the call itself promises.
    Intrinsic(Intrinsic, Option<Box<Facts>>),
    /// With what is known of the callee too, if it is named.
    Function { facts: Box<Facts>, is_direct: bool },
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
    with_lifetimes: OnceCell<FxHashSet<InstructionId>>,
    reordered: OnceCell<FxHashSet<BlockId>>,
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
            with_lifetimes: OnceCell::new(),
            reordered: OnceCell::new(),
            function,
        }
    }

    /// Whether `llvm.lifetime.start` is called on an `alloca`, which is then dead until that call.
    pub fn has_lifetime(&self, alloca: InstructionId) -> bool {
        let function = &*self.function;
        let started = |id: InstructionId| {
            function.callee(id)?.text()?.strip_prefix("llvm.lifetime.start")?;
            function[id].arguments().last()?.value.instruction()
        };
        let all = || function.all_instructions().filter_map(started).collect();
        self.with_lifetimes.get_or_init(all).contains(&alloca)
    }

    /// What the function's header promises.
    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| {
            let mut facts = Facts::default();
            facts.add(self.target.module, &self.target.layout, &self.function.header.attributes);
            facts
        })
    }

    /// The values of `vscale` that the function's header allows.
    pub fn scales(&self) -> RangeInclusive<u64> {
        let mut attributes = self.function.header.attributes.of_function(self.target.module);
        let bounds = attributes.find_map(|it| match (it.keyword(), &it.value) {
            (Keyword::VscaleRange, AttributeValue::Numbers(bounds)) => {
                Some((*bounds.first()?, *bounds.last()?))
            }
            _ => None,
        });
        let (least, most) = bounds.unwrap_or((1, 0));
        u64::from(least.max(1))..=if most == 0 { u64::MAX } else { most.into() }
    }

    /// What an instruction computes, under what its function and its loop allow of floats.
    #[inline]
    pub fn operation(&self, id: InstructionId) -> Operation<'_> {
        let instruction = &self.function[id];
        let mut operation = Operation::of(instruction);
        if instruction.ty.scalar().is_float() || instruction.opcode == Opcode::FCmp {
            let modes = self.facts().denormals;
            let flushes = |ty: Type| matches!(ty.scalar(), Type::Float(kind) if modes.of(kind) != Default::default());
            operation.flushes = modes != Default::default()
                && (flushes(instruction.ty)
                    || instruction.values().any(|value| flushes(self.function.type_of(value))));
            let is_sum = matches!(
                instruction.opcode,
                Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::Call
            );
            if is_sum
                && self.function.block_of(id).is_some_and(|block| self.reordered().contains(&block))
            {
                operation.flags = operation.flags.with(Keyword::Reassoc);
            }
        }
        operation
    }

    /// The blocks of the loops that a hint asks to vectorise, which lets their sums be reordered.
    fn reordered(&self) -> &FxHashSet<BlockId> {
        let (module, function) = (self.target.module, &*self.function);
        let asks = |hint: &Metadata| {
            let mut elements = module.node(hint).into_iter().flat_map(|node| node.elements());
            match (
                elements.next().and_then(Metadata::as_str),
                elements.next().and_then(Metadata::as_unsigned),
            ) {
                (Some("llvm.loop.vectorize.enable"), value) => value != Some(0),
                (Some("llvm.loop.vectorize.width"), width) => width > Some(1),
                _ => false,
            }
        };
        let is_hinted = |block: &BlockId| {
            let hints = function
                .terminator(*block)
                .and_then(|id| module.node(function[id].attachment("llvm.loop")?));
            hints.is_some_and(|hints| hints.elements().any(asks))
        };
        self.reordered.get_or_init(|| {
            let latches: Vec<BlockId> = function.blocks().filter(is_hinted).collect();
            if latches.is_empty() {
                return FxHashSet::default();
            }
            let cfg = Cfg::new(function);
            let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
            let hinted = latches.into_iter().filter_map(|latch| loops.loop_of(latch));
            hinted.flat_map(|id| loops.blocks(id)).copied().collect()
        })
    }

    pub fn has_loop(&self) -> bool {
        let (cfg, mut seen) = (&self.variables().cfg, FxHashSet::default());
        cfg.reverse_postorder().iter().any(|&block| {
            seen.insert(block) && cfg.successors(block).iter().any(|it| seen.contains(it))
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

    /// What is known of the call `id` and its callee, once it has run.
    pub fn facts_of_call(&self, id: InstructionId) -> Option<&Facts> {
        match self.prepared[id.index()].get()? {
            Ok(Prepared::Call(CallSite::Function { facts, .. })) => Some(facts),
            _ => None,
        }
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
