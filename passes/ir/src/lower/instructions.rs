//! Lowering one instruction.

use irlens_syntax::{Element, SyntaxKind as S};
use smallvec::SmallVec;

use super::body::BodyLowerer;
use super::constants::{is_predicate, parts};
use crate::{
    AttributeSlot, Attributes, Bundle, Call, Constant, ConstantKind, Detail, Instruction,
    Keyword as K, KeywordClass, Memory, Metadata, Name, Opcode, Type,
};

/// What the children of an instruction say, before its opcode gives it a meaning.
struct Written {
    /// The type that stands on its own, as in `load i32` or `to i64`.
    ty: Type,
    /// The stated types of the operands.
    types: SmallVec<[Type; 4]>,
    /// The words after the opcode that are not flags.
    words: SmallVec<[K; 4]>,
    indices: Vec<u64>,
    align: Option<u64>,
    space: Option<u32>,
}

impl BodyLowerer<'_> {
    /// Lowers an `Instruction` or a `DebugRecord` node, and defines its result.
    #[inline]
    pub(super) fn entry(&mut self, node: Element<'_>) -> Instruction {
        let mut instruction = Instruction::new(Opcode::Unknown, Type::Void, []);
        instruction.span = node.span();
        instruction.attachments_start = node.span().end;
        let name = node.children().next().filter(|first| first.kind() == S::LocalName);
        let name = name.map(Element::span);
        if node.has_error() {
            self.broken(node, name.is_some(), &mut instruction);
        } else if !self.record(node, &mut instruction) {
            self.instruction(node, &mut instruction);
        }
        if instruction.ty != Type::Void {
            instruction.name = Some(self.define(name, self.current().into()));
            instruction.name_span = name.unwrap_or_default();
        } else if let Some(name) = name {
            self.lowerer.invalid(name, "this instruction has no result to name");
        }
        instruction
    }

    #[cold]
    fn broken(&mut self, node: Element<'_>, is_named: bool, instruction: &mut Instruction) {
        let opcode =
            node.children().map(Element::keyword).find(|word| word.class() == KeywordClass::Opcode);
        instruction.detail = Detail::Broken(opcode.unwrap_or(K::Unknown));
        instruction.ty = if is_named { Type::Unknown } else { Type::Void };
        let operands = node.descendants().filter(|child| child.kind() == S::Operand);
        for name in operands.filter_map(|operand| operand.child(S::LocalName)) {
            instruction.operands.push(self.value(name, Type::Unknown));
        }
    }

    #[inline]
    fn instruction(&mut self, node: Element<'_>, instruction: &mut Instruction) {
        let (types, words, indices) = Default::default();
        let mut written =
            Written { ty: Type::Unknown, types, words, indices, align: None, space: None };
        let mut previous_end = node.span().start;
        for child in node.children() {
            let is_call =
                matches!(instruction.opcode, Opcode::Call | Opcode::Invoke | Opcode::CallBr);
            match child.kind() {
                S::LocalName => {}
                S::Word => self.word(child.keyword(), instruction, &mut written),
                S::Attachment => self.attach(child, previous_end, instruction),
                kind if kind.is_type() => written.ty = self.lowerer.ty(child),
                _ if is_call => self.call_part(child, instruction),
                S::Operand => {
                    let implied = match instruction.opcode {
                        Opcode::Phi if written.types.len() % 2 == 1 => Type::Label,
                        Opcode::Phi => written.ty,
                        _ => written.types.first().copied().unwrap_or(Type::Token),
                    };
                    let (operand, ty) = self.operand(child, implied);
                    instruction.operands.push(operand);
                    written.types.push(ty);
                }
                S::Integer => written.indices.push(self.lowerer.unsigned(child)),
                S::Modifier if child.keyword() == K::Align => {
                    written.align =
                        child.child(S::Integer).map(|value| self.lowerer.unsigned(value));
                }
                S::Modifier if child.keyword() == K::Addrspace => {
                    written.space = self.lowerer.address_space_of(child);
                }
                _ => {}
            }
            previous_end = child.span().end;
        }
        instruction.ty = self.result_type(instruction, &written);
        Self::add_detail(instruction, written);
    }

    #[inline]
    fn word(&mut self, word: K, instruction: &mut Instruction, written: &mut Written) {
        match (instruction.opcode, instruction.flags.with(word)) {
            (_, flags) if flags != instruction.flags => instruction.flags = flags,
            (Opcode::Unknown, _) => {
                instruction.opcode = Opcode::of(word).unwrap_or(Opcode::Unknown);
                if matches!(word, K::Call | K::Invoke | K::CallBr) {
                    let (attributes, bundles) = (Attributes::default(), Vec::new());
                    let call = Call {
                        signature: None,
                        argument_count: 0,
                        forwards_variadics: false,
                        attributes,
                        bundles,
                    };
                    instruction.detail = Detail::Call(Box::new(call));
                }
            }
            _ if word.class() == KeywordClass::Flag => {}
            _ => written.words.push(word),
        }
    }

    #[inline]
    pub(super) fn attach(
        &mut self,
        node: Element<'_>,
        previous_end: u32,
        instruction: &mut Instruction,
    ) {
        if instruction.attachments_start == instruction.span.end {
            let before = &self.lowerer.text.as_bytes()[..node.span().start as usize];
            let comma = before.iter().rposition(|&byte| byte == b',').unwrap_or(0) as u32;
            instruction.attachments_start = comma.max(previous_end);
        }
        let mut children = node.children();
        match (children.next().map(|name| self.lowerer.text_of(name)), children.next()) {
            (Some("!dbg"), Some(value)) => {
                instruction.debug_location = self.lowerer.metadata(value)
            }
            _ => instruction.attachments.push(self.lowerer.attachment(node)),
        }
    }

    fn call_part(&mut self, node: Element<'_>, instruction: &mut Instruction) {
        let Instruction { detail: Detail::Call(call), operands, .. } = instruction else { return };
        match node.kind() {
            S::Attribute | S::Modifier => {
                let slot = if operands.is_empty() {
                    AttributeSlot::Result
                } else {
                    AttributeSlot::Function
                };
                call.attributes.0.push(self.lowerer.attribute(node, slot));
            }
            S::Operand if operands.is_empty() => {
                let callee = parts(node).1.unwrap_or(node);
                let space =
                    call.attributes.modifier(K::Addrspace).and_then(|space| space.integer());
                let ty = Type::pointer(space.map_or(self.program_space, |space| space as u32));
                let mut operand = match callee.kind() {
                    S::LocalName => self.value(callee, Type::Unknown),
                    // LLVM 19 and later declare an intrinsic when they see it called.
                    S::GlobalName if self.lowerer.text_of(callee).starts_with("@llvm.") => {
                        let name: Name = self.lowerer.name(callee);
                        self.function.constant(Constant::new(ty, ConstantKind::Global(name))).into()
                    }
                    _ => self.value(callee, ty),
                };
                (operand.span, operand.replaced) = (callee.span(), false);
                operands.push(operand);
            }
            S::Operand => operands.push(self.operand(node, Type::Unknown).0),
            S::ArgumentList => {
                for argument in node.children() {
                    if argument.kind() == S::Ellipsis {
                        call.forwards_variadics = true;
                        continue;
                    }
                    let slot = AttributeSlot::Parameter(call.argument_count as u32);
                    self.lowerer.attributes_of(argument, slot, &mut call.attributes.0);
                    operands.push(self.operand(argument, Type::Unknown).0);
                    call.argument_count += 1;
                }
            }
            S::OperandBundle => {
                let start = operands.len();
                let mut children = node.children();
                let tag = children.next().map_or("", |tag| self.lowerer.unquoted(tag)).into();
                operands.extend(children.map(|operand| self.operand(operand, Type::Unknown).0));
                call.bundles.push(Bundle {
                    tag,
                    operands: start..operands.len(),
                    span: node.span(),
                });
            }
            _ => {}
        }
    }

    /// The value of a `metadata` argument. A local value in it is noted as an opaque use.
    pub(super) fn metadata_argument(&mut self, element: Element<'_>) -> Constant {
        let is_local = |operand: &Element<'_>| {
            operand.kind() == S::Operand && operand.child(S::LocalName).is_some()
        };
        let is_list = self.lowerer.is_node(element, "!DIArgList");
        let inside = element.children().filter(|_| is_list);
        let locals: Vec<Element<'_>> =
            std::iter::once(element).chain(inside).filter(is_local).collect();
        for &local in &locals {
            let used = self.operand(local, Type::Unknown).0;
            self.function.opaque_uses.push(used);
        }
        let metadata = match locals.is_empty() {
            true => self.lowerer.metadata(element),
            false => Metadata::word(self.lowerer.text_of(element)),
        };
        Constant::new(Type::Metadata, ConstantKind::Metadata(metadata))
    }

    #[inline]
    fn result_type(&self, instruction: &mut Instruction, written: &Written) -> Type {
        use Opcode::*;
        let operand = |index: usize| written.types.get(index).copied().unwrap_or(Type::Unknown);
        match instruction.opcode {
            Load | Phi | VaArg | LandingPad | BitExtract => written.ty,
            Call | Invoke | CallBr => match (written.ty, &mut instruction.detail) {
                (Type::Function(signature), Detail::Call(call)) => {
                    call.signature = Some(written.ty);
                    signature.result
                }
                _ => written.ty,
            },
            CatchSwitch | CatchPad | CleanupPad => Type::Token,
            Store | Fence => Type::Void,
            Alloca => Type::pointer(written.space.unwrap_or(0)),
            ICmp | FCmp if operand(0) == Type::Unknown => Type::Unknown,
            ICmp | FCmp => operand(0).with_scalar(Type::BOOL),
            GetElementPtr => {
                let Some(space) = operand(0).address_space() else { return Type::Unknown };
                let shape = written.types.iter().find(|ty| matches!(ty, Type::Vector(_)));
                shape.map_or(Type::pointer(space), |shape| shape.with_scalar(Type::pointer(space)))
            }
            Select | AtomicRmw => operand(1),
            CmpXchg if operand(1) == Type::Unknown => Type::Unknown,
            CmpXchg => Type::structure(vec![operand(1), Type::BOOL], false),
            ExtractElement | ShuffleVector => match (instruction.opcode, operand(0), operand(2)) {
                (ExtractElement, Type::Vector(vector), _) => vector.element,
                (_, Type::Vector(vector), mask @ Type::Vector(_)) => {
                    mask.with_scalar(vector.element)
                }
                _ => Type::Unknown,
            },
            ExtractValue => {
                let member = |ty: Type, &index: &u64| self.module.member_type(ty, index);
                written.indices.iter().try_fold(operand(0), member).unwrap_or(Type::Unknown)
            }
            opcode if opcode.is_terminator() => Type::Void,
            opcode if opcode.is_cast() => written.ty,
            _ => operand(0),
        }
    }

    #[inline]
    fn add_detail(instruction: &mut Instruction, written: Written) {
        use Opcode::*;
        let Written { ty, types, words, indices, align, .. } = written;
        let memory = |ty: Option<&Type>| {
            let mut orderings =
                words.iter().copied().filter(|word| word.class() == KeywordClass::Ordering);
            let (ordering, failure_ordering) = (orderings.next(), orderings.next());
            let operation = words.first().copied().filter(|_| instruction.opcode == AtomicRmw);
            Detail::Memory(Memory {
                ty: ty.copied().unwrap_or(Type::Void),
                align,
                ordering,
                failure_ordering,
                operation,
            })
        };
        instruction.detail = match instruction.opcode {
            Load | Alloca => memory(Some(&ty)),
            Store | Fence => memory(types.first()),
            CmpXchg | AtomicRmw => memory(types.get(1)),
            GetElementPtr => Detail::Element(ty),
            ICmp | FCmp => words
                .iter()
                .copied()
                .find(|&word| is_predicate(word))
                .map_or(Detail::None, Detail::Predicate),
            ExtractValue | InsertValue => Detail::Indices(indices.into()),
            LandingPad => Detail::Clauses(words.as_slice().into()),
            _ => return,
        };
    }
}
