//! Encoding the instructions of one block.

use cranelift_entity::EntityRef;
use irlens_ir::{Attachment, BlockId, Detail, InstructionId, Opcode};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::encoder::{Attempt, COUNT_BITS, Encoder, Failure, Memory, Shared, State};
use super::operations::{ODD_INSTRUCTION, Operands};
use super::pointers::is_plain;
use super::scalar::Scalars;
use super::variables::pieces_by_name;
use crate::meaning::bits::Bits;
use crate::meaning::promise::Promise;
use crate::program::Which;
use crate::sameness::Sameness;
use crate::solver::Term;
use crate::unmodelled::scope_of;

/// More terms than this take too much memory.
const MOST_TERMS: usize = 2_000_000;
/// The attachments that are encoded as promises, or that claim nothing.
const UNDERSTOOD: [&str; 13] = [
    "nonnull",
    "noundef",
    "align",
    "range",
    "nofpclass",
    "dereferenceable",
    "dereferenceable_or_null",
    "prof",
    "unpredictable",
    "nontemporal",
    "annotation",
    "srcloc",
    "nosanitize",
];
/// The attachments whose claim is about their own instruction alone.
const LOCAL: [&str; 4] = ["tbaa", "tbaa.struct", "llvm.loop", "invariant.load"];

/// Each successor once, with the condition under which it comes next.
pub type Exits<'s> = SmallVec<[(BlockId, Term<'s>); 2]>;

impl<'e, 's, 'a> Encoder<'e, 's, 'a> {
    /// At the start of the entry block.
    pub fn new(shared: &'e Shared<'s, 'a>, which: Which) -> Attempt<Encoder<'e, 's, 'a>> {
        let (store, program) = (shared.store, &*shared.pair.version(which).subject);
        if !program.function.unknown_header_words(program.target.module).is_empty() {
            return Err(Failure::Unsupported("a word that irlens does not know"));
        }
        let zero = store.constant(COUNT_BITS, 0);
        let memory = smallvec![shared.memory(Memory::Given(zero))];
        let state = State {
            guard: store.truth(true),
            count: zero,
            epoch: zero,
            memory,
            held: Default::default(),
            start: 0,
        };
        let values = vec![Scalars::new(); program.function.instruction_capacity()];
        let (arguments, undefined, events, history, pieces, homes, private, slots) =
            Default::default();
        let mut encoder = Encoder {
            shared,
            store,
            program,
            frame: None,
            entered: 0,
            unmatched: pieces_by_name(shared.pair.after.subject.variables()),
            arguments,
            values,
            state,
            undefined,
            events,
            history,
            pieces,
            homes,
            private,
            slots,
        };
        encoder.find_pieces()?;
        if shared.inlined.is_empty() {
            encoder.check_matched()?;
        }
        for (index, argument) in program.function.arguments.iter().enumerate() {
            let value = encoder.keep(
                program.facts().parameter(index).promise,
                argument.ty,
                shared.arguments[index].clone(),
            );
            encoder.arguments.push(value);
        }
        Ok(encoder)
    }

    /// The block's phis must have their values. `private` lists the stack slots that nobody gets.
    pub fn block(
        &mut self,
        block: BlockId,
        private: &FxHashSet<InstructionId>,
    ) -> Attempt<Exits<'s>> {
        let (function, module) = (&*self.program.function, self.program.target.module);
        for id in function.entries(block) {
            let instruction = &function[id];
            if self.store.len() > MOST_TERMS || self.shared.budget.is_spent() {
                return Err(Failure::OutOfBudget);
            } else if instruction.is_record() {
                self.record(id)?;
                continue;
            } else if !function.unknown_words(module, id).is_empty() {
                return Err(Failure::Unsupported("a word that irlens does not know"));
            }
            for attachment in
                instruction.attachments.iter().filter(|it| !UNDERSTOOD.contains(&&*it.name))
            {
                self.claim(id, attachment)?;
            }
            self.values[id.index()] = match instruction.opcode {
                Opcode::Phi => {
                    let value = std::mem::take(&mut self.values[id.index()]);
                    self.passed_on(self.program.operation(id), value)?
                }
                Opcode::Alloca => {
                    let pointer = self.alloca(id, private.contains(&id))?;
                    self.add_homes(id, pointer)?;
                    smallvec![pointer]
                }
                Opcode::Call => self.call(id)?,
                opcode if opcode.is_terminator() => return self.leave(id),
                _ => {
                    let operands = self.operands(instruction.values())?;
                    self.instruction(id, &operands)?
                }
            };
        }
        Err(ODD_INSTRUCTION)
    }

    fn instruction(&mut self, id: InstructionId, operands: &Operands<'s>) -> Attempt<Scalars<'s>> {
        let function = &*self.program.function;
        let instruction = &function[id];
        let value = match (instruction.opcode, &instruction.detail, &operands[..]) {
            (Opcode::GetElementPtr, &Detail::Element(element), _) => {
                let lanes = self.shared.scalars(self.program, instruction.ty)?.len();
                return self.element_pointer(element, instruction.flags, operands, lanes);
            }
            (Opcode::Load, _, [(_, pointer)]) if is_plain(instruction) => {
                self.load(instruction, pointer[0])?
            }
            (Opcode::Store, _, [(_, value), (_, pointer)])
                if is_plain(instruction) && self.shared.is_whole =>
            {
                self.read_homes();
                return self.write(instruction, value, pointer[0]).map(|()| Scalars::new());
            }
            (_, Detail::Memory(memory), _) => {
                self.event(id, (instruction.flags, memory, scope_of(function, id)), operands)?
            }
            _ => return self.compute(self.program.operation(id), operands),
        };
        let mut promise = Promise::default();
        promise.add_attachments(self.program.target.module, instruction);
        Ok(self.keep(promise, instruction.ty, value))
    }

    /// What an attachment claims is not known, so it holds only where the first version claims it.
    fn claim(&mut self, id: InstructionId, attachment: &'s Attachment) -> Attempt<()> {
        let (shared, instruction) = (self.shared, &self.program.function[id]);
        if !LOCAL.contains(&&*attachment.name) {
            return if self.is_first() {
                Ok(())
            } else {
                Err(Failure::Unsupported("some of its metadata"))
            };
        }
        let [old, new] = [&shared.pair.before, &shared.pair.after].map(|it| it.target.module);
        let node = &attachment.value;
        let number = *shared
            .claim_numbers
            .borrow_mut()
            .entry((self.program.which, node))
            .or_insert_with(|| {
                // The second version is encoded first, so the list has its nodes.
                let mut known = shared.claims.borrow_mut();
                let is_same =
                    |other: &&irlens_ir::Metadata| Sameness::new(old, new).of_metadata(node, other);
                match self.is_first() {
                    true => known.iter().rposition(is_same).unwrap_or(usize::MAX),
                    false => {
                        known.push(node);
                        known.len() - 1
                    }
                }
            });
        let pointer = match instruction.opcode {
            Opcode::Load | Opcode::Store => {
                self.value(instruction.operand(instruction.operands.len() - 1))?[0].bits
            }
            _ => self.state.count,
        };
        let claim = ("claim", &attachment.name, number, instruction.opcode);
        self.undefined_if(self.store.unknown(claim, &[pointer, self.state.epoch], 1));
        Ok(())
    }

    fn leave(&mut self, id: InstructionId) -> Attempt<Exits<'s>> {
        let instruction = &self.program.function[id];
        let mut operands = self.operands(instruction.values().filter(|it| it.block().is_none()))?;
        let (mut targets, mut exits) = (instruction.targets(), Exits::new());
        let mut add = |target: Option<BlockId>, condition: Term<'s>| match exits
            .iter_mut()
            .find(|it| Some(it.0) == target)
        {
            Some(exit) => exit.1 = exit.1 | condition,
            None => exits.extend(target.map(|target| (target, condition))),
        };
        match (instruction.opcode, &mut operands[..]) {
            (Opcode::Unreachable, _) => self.undefined_if(self.store.truth(true)),
            (Opcode::Ret, returned) if self.frame.is_some() => {
                let result = returned.iter().flat_map(|it| it.1.iter().copied()).collect();
                if let Some(frame) = &mut self.frame {
                    frame.returns.push((self.state.clone(), result));
                }
            }
            (Opcode::Ret, returned) => {
                for (ty, value) in returned.iter_mut() {
                    *value =
                        self.keep(self.program.facts().result.promise, *ty, std::mem::take(value));
                }
                self.event(id, (), returned)?;
            }
            (Opcode::Br, []) => add(targets.next(), self.store.truth(true)),
            (Opcode::Br, [(_, condition)]) => {
                self.require_defined(condition[0]);
                add(targets.next(), condition[0].bits);
                add(targets.next(), !condition[0].bits);
            }
            (Opcode::Switch, [(_, value), cases @ ..]) => {
                self.require_defined(value[0]);
                let (default, mut is_other) = (targets.next(), self.store.truth(true));
                for (_, case) in cases {
                    let is_case = value[0].bits.equals(&case[0].bits);
                    add(targets.next(), is_case);
                    is_other = is_other & !is_case;
                }
                add(default, is_other);
            }
            _ => return Err(Failure::Unsupported("exceptions and indirect branches")),
        }
        Ok(exits)
    }
}
