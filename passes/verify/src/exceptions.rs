//! Exception pads, and the edges and tokens that tie them together.

use cranelift_entity::EntityRef;
use irlens_analysis::Cfg;
use irlens_ir::{
    BlockId, ConstantKind, Detail, Function, Instruction, InstructionId, Keyword as K, Opcode,
    Operand, Type,
};
use irlens_syntax::Lexer;

use crate::checker::Checker;
use crate::types::shown;

pub(crate) fn check(checker: &mut Checker<'_>, function: &Function, cfg: &Cfg) {
    use Opcode::*;
    let is_concerned = |opcode: Opcode| {
        opcode.is_exception_pad() || matches!(opcode, Invoke | Resume | CatchRet | CleanupRet)
    };
    let mut concerned = function.all_entries().filter(|&id| is_concerned(function[id].opcode));
    let Some(first) = concerned.next() else { return };
    let mut body = Body { checker, function, cfg, heads: Vec::new(), exception: None };
    body.heads.resize(function.block_capacity(), None);
    for block in function.blocks() {
        let head = function.instructions(block).find(|&id| function[id].opcode != Phi);
        body.heads[block.index()] = head;
    }
    std::iter::once(first).chain(concerned).for_each(|id| body.instruction(id));
}

struct Body<'b, 'a> {
    checker: &'b mut Checker<'a>,
    function: &'b Function,
    cfg: &'b Cfg,
    /// By block, the first instruction that is not a phi.
    heads: Vec<Option<InstructionId>>,
    /// The type that the first `landingpad` or `resume` gave the exception.
    exception: Option<Type>,
}

impl Body<'_, '_> {
    fn head(&self, block: BlockId) -> Option<InstructionId> {
        self.heads[block.index()]
    }

    /// Whether `target` starts with one of `opcodes`, or with a line that has an error.
    fn starts_with(&self, target: &Operand, opcodes: &[Opcode]) -> bool {
        let head = target.value.block().and_then(|block| self.head(block));
        let opcode = head.map_or(Opcode::Unknown, |id| self.function[id].opcode);
        opcode == Opcode::Unknown || opcodes.contains(&opcode)
    }

    /// Whether `token` comes from one of `opcodes`, or has an error.
    fn comes_from(&self, token: &Operand, opcodes: &[Opcode]) -> bool {
        match (token.value.instruction(), self.function.as_constant(token.value)) {
            (Some(id), _) => {
                [Opcode::Unknown].iter().chain(opcodes).any(|&it| it == self.function[id].opcode)
            }
            (_, constant) => constant.is_some_and(|it| it.kind == ConstantKind::Invalid),
        }
    }

    fn instruction(&mut self, id: InstructionId) {
        use Opcode::*;
        const FUNCLETS: &[Opcode] = &[CatchSwitch, CleanupPad];
        let (function, instruction) = (self.function, &self.function[id]);
        let (opcode, span, operands) =
            (instruction.opcode, instruction.span, &instruction.operands);
        if opcode.is_exception_pad() || opcode == Resume {
            let is_set = function.header.attributes.modifier(K::Personality).is_some();
            let is_set = is_set || function.broken_header;
            ensure!(self.checker, is_set, span, "`{opcode}` needs a function with a `personality`");
        }
        if opcode.is_exception_pad() {
            self.pad(id);
        }
        let (parents, targets): (&[Opcode], &[Operand]) = match opcode {
            Invoke => {
                let pads = [LandingPad, CatchSwitch, CatchPad, CleanupPad];
                let target = &operands[operands.len() - 1];
                let (is_pad, span) = (self.starts_with(target, &pads), target.span);
                return ensure!(
                    self.checker,
                    is_pad,
                    span,
                    "`invoke` must unwind to an exception pad"
                );
            }
            Resume => return self.exception_type(function.type_of(operands[0].value), instruction),
            LandingPad => return self.landing_pad(instruction),
            CatchPad => (&[CatchSwitch], &[]),
            CatchRet => (&[CatchPad], &[]),
            CleanupRet => (&[CleanupPad], &operands[1..]),
            CleanupPad => (&[CatchPad, CleanupPad], &[]),
            _ => {
                let (handlers, unwind) = self.handlers(instruction);
                ensure!(self.checker, !handlers.is_empty(), span, "`catchswitch` needs a handler");
                for handler in handlers {
                    let (is_pad, span) = (self.starts_with(handler, &[CatchPad]), handler.span);
                    ensure!(self.checker, is_pad, span, "a handler must start with a `catchpad`");
                }
                (&[CatchPad, CleanupPad], unwind)
            }
        };
        let (token, parent) = (&operands[0], parents[parents.len() - 1]);
        let is_none =
            function.as_constant(token.value).is_some_and(|it| it.kind == ConstantKind::None);
        let fits = self.comes_from(token, parents) || (is_none && parents.len() > 1);
        ensure!(self.checker, fits, token.span, "expected the token of a pad such as `{parent}`");
        for target in targets {
            let (is_pad, span) = (self.starts_with(target, FUNCLETS), target.span);
            ensure!(self.checker, is_pad, span, "expected a `catchswitch` or a `cleanuppad` there");
        }
    }

    /// The handlers of a `catchswitch`, and where it unwinds to unless that is the caller.
    fn handlers<'i>(&self, switch: &'i Instruction) -> (&'i [Operand], &'i [Operand]) {
        let targets = &switch.operands[1..];
        let mut words = Lexer::within(self.checker.text, switch.span);
        let unwinds = !targets.is_empty() && !words.any(|word| word.keyword == K::Caller);
        targets.split_at(targets.len() - usize::from(unwinds))
    }

    fn pad(&mut self, id: InstructionId) {
        let (function, pad) = (self.function, &self.function[id]);
        let (opcode, span) = (pad.opcode, pad.span);
        let Some(block) = function.block_of(id) else { return };
        if let Some(head) = self.head(block).filter(|&head| head != id) {
            let is_first = function[head].opcode == Opcode::Unknown;
            return ensure!(self.checker, is_first, span, "only phis may come before `{opcode}`");
        }
        ensure!(self.checker, block != function.entry(), span, "the entry cannot be a pad");
        let sources = self.cfg.predecessors(block).chunk_by(|left, right| left == right);
        for source in sources.filter_map(|edges| function.terminator(edges[0])) {
            let branch = &function[source];
            let unwind = match (branch.opcode, opcode) {
                (Opcode::CatchSwitch, Opcode::CatchPad) => {
                    let (token, span) = (&pad.operands[0], pad.operands[0].span);
                    let is_own = token.value == source.into() || self.comes_from(token, &[]);
                    ensure!(self.checker, is_own, span, "another `catchswitch` leads to this pad");
                    continue;
                }
                // These are checked where they stand.
                (Opcode::CatchSwitch | Opcode::CleanupRet, _) => continue,
                (Opcode::Invoke, Opcode::CatchPad) => None,
                (Opcode::Invoke, _) => Some(branch.operands.len() - 1),
                _ => None,
            };
            for (index, target) in branch.operands.iter().enumerate() {
                let (fits, span) =
                    (target.value != block.into() || unwind == Some(index), target.span);
                ensure!(self.checker, fits, span, "this edge cannot lead to a `{opcode}`");
            }
        }
    }

    fn landing_pad(&mut self, pad: &Instruction) {
        let is_useful = !pad.operands.is_empty() || pad.flags.has(K::Cleanup);
        ensure!(self.checker, is_useful, pad.span, "`landingpad` needs `cleanup` or a clause");
        self.exception_type(pad.ty, pad);
        let Detail::Clauses(clauses) = &pad.detail else { return };
        for (&clause, operand) in clauses.iter().zip(&pad.operands) {
            let (ty, span) = (self.function.type_of(operand.value), operand.span);
            let (fits, wanted) = match clause {
                K::Catch => (ty.is_pointer(), "pointer"),
                _ => (matches!(ty, Type::Array(_)), "array"),
            };
            let fits =
                ty == Type::Unknown || (fits && self.function.as_constant(operand.value).is_some());
            ensure!(self.checker, fits, span, "`{clause}` takes a constant {wanted}");
        }
    }

    fn exception_type(&mut self, ty: Type, instruction: &Instruction) {
        if ty != Type::Unknown {
            let (first, span) = (*self.exception.get_or_insert(ty), instruction.span);
            let (agrees, first) = (first.agrees_with(ty), shown(first));
            ensure!(self.checker, agrees, span, "exceptions have type {first} in this function");
        }
    }
}
