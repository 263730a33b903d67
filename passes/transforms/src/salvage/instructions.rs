//! The formula that gives an instruction's result from its operands.

use irlens_ir::dwarf::{
    OP_AND, OP_DIV, OP_EQ, OP_GE, OP_GT, OP_LE, OP_LT, OP_MINUS, OP_MOD, OP_MUL, OP_NE, OP_NOT,
    OP_OR, OP_PLUS, OP_SHL, OP_SHR, OP_SHRA, OP_XOR,
};
use irlens_ir::{
    ConstantKind, Detail, Instruction, InstructionId, Keyword, Opcode, Spelling, Type, Value,
};

use super::{Formula, Salvager, only_incoming};

impl Salvager<'_> {
    /// The width of the debugger's stack, which is that of an address.
    pub fn stack_bits(&self) -> u32 {
        self.layout.data.pointer_bits(0).min(64)
    }

    /// The width of an integer or a pointer that fits on the stack.
    pub(super) fn width(&self, ty: Type) -> Option<u32> {
        let data = self.layout.data;
        let bits = match ty {
            Type::Int(bits) => bits,
            Type::Pointer { space, .. } if !data.non_integral_spaces.contains(&space) => {
                data.pointer_bits(space)
            }
            _ => return None,
        };
        (bits <= self.stack_bits()).then_some(bits)
    }

    /// A value as a formula: an integer constant is written into it, all else is a location.
    pub fn operand(&self, value: Value) -> Formula {
        match self.function.as_constant(value).map(|constant| &constant.kind) {
            Some(&ConstantKind::Int(number)) => Formula::constant(number as u64),
            Some(ConstantKind::Null) => Formula::constant(0),
            _ => Formula::value(value),
        }
    }

    pub(super) fn formula_of(&self, id: InstructionId, spelling: Spelling) -> Option<Formula> {
        let instruction = &self.function[id];
        let first = instruction.values().next()?;
        match instruction.opcode {
            Opcode::Phi => return only_incoming(self.function, id).map(Formula::value),
            Opcode::Freeze | Opcode::BitCast => return Some(Formula::value(first)),
            Opcode::Trunc if instruction.ty.is_int() => return Some(Formula::value(first)),
            _ => {}
        }
        let (bits, from) = (self.width(instruction.ty)?, self.width(self.function.type_of(first))?);
        // A record needs a location, so one of all-constant operands stays a value.
        let is_constant = instruction.values().all(|value| matches!(value, Value::Constant(_)));
        let left = if is_constant { Formula::value(first) } else { self.operand(first) };
        let operand = |index: usize| self.operand(instruction.operand(index));
        match instruction.opcode {
            Opcode::PtrToInt | Opcode::IntToPtr if bits <= from => Some(left),
            Opcode::ZExt | Opcode::PtrToInt | Opcode::IntToPtr => Some(left.zero_extended(from)),
            Opcode::SExt => Some(left.sign_extended(from, self.stack_bits())),
            Opcode::GetElementPtr => self.address(instruction, left),
            Opcode::ICmp => {
                self.comparison(instruction.predicate()?, left, operand(1), from, spelling)
            }
            Opcode::Select => {
                let difference = operand(1).binary(OP_MINUS, operand(2));
                Some(left.zero_extended(1).binary(OP_MUL, difference).binary(OP_PLUS, operand(2)))
            }
            opcode if opcode.is_binary_operator() => {
                self.arithmetic(opcode, left, operand(1), bits)
            }
            _ => None,
        }
    }

    fn arithmetic(
        &self,
        opcode: Opcode,
        left: Formula,
        right: Formula,
        bits: u32,
    ) -> Option<Formula> {
        let stack = self.stack_bits();
        let signed = |formula: Formula| formula.sign_extended(bits, stack);
        let unsigned = |formula: Formula| formula.zero_extended(bits);
        let offset = |formula: &Formula| Some(signed(formula.clone()).as_constant()? as i64);
        let power = right.as_constant().filter(|divisor| divisor.is_power_of_two());
        Some(match (opcode, offset(&left), offset(&right), power) {
            (Opcode::Add, _, Some(offset), _) => left.plus(offset),
            (Opcode::Add, Some(offset), ..) => right.plus(offset),
            (Opcode::Sub, _, Some(offset), _) => left.plus(offset.wrapping_neg()),
            (Opcode::Add, ..) => left.binary(OP_PLUS, right),
            (Opcode::Sub, ..) => left.binary(OP_MINUS, right),
            (Opcode::Mul, ..) => left.binary(OP_MUL, right),
            (Opcode::And, ..) => left.binary(OP_AND, right),
            (Opcode::Or, ..) => left.binary(OP_OR, right),
            (Opcode::Xor, ..) => left.binary(OP_XOR, right),
            (Opcode::Shl, ..) => left.binary(OP_SHL, unsigned(right)),
            (Opcode::LShr, ..) => unsigned(left).binary(OP_SHR, unsigned(right)),
            (Opcode::AShr, ..) => signed(left).binary(OP_SHRA, unsigned(right)),
            (Opcode::SDiv, ..) => signed(left).binary(OP_DIV, signed(right)),
            // Debuggers disagree on the sign of `DW_OP_mod`.
            (Opcode::SRem, ..) => {
                let quotient = signed(left.clone()).binary(OP_DIV, signed(right.clone()));
                left.binary(OP_MINUS, quotient.binary(OP_MUL, right))
            }
            (Opcode::UDiv, .., Some(power)) => unsigned(left).with(OP_SHR, power.ilog2().into()),
            (Opcode::URem, .., Some(power)) => left.with(OP_AND, power - 1),
            // Division is signed, so an unsigned operand needs a spare bit.
            (Opcode::UDiv, ..) if bits < stack => unsigned(left).binary(OP_DIV, unsigned(right)),
            (Opcode::URem, ..) if bits < stack => unsigned(left).binary(OP_MOD, unsigned(right)),
            _ => return None,
        })
    }

    fn comparison(
        &self,
        predicate: Keyword,
        left: Formula,
        right: Formula,
        bits: u32,
        spelling: Spelling,
    ) -> Option<Formula> {
        let stack = self.stack_bits();
        let (operation, is_signed) = match predicate {
            Keyword::Eq => (OP_EQ, false),
            Keyword::Ne => (OP_NE, false),
            Keyword::Ult | Keyword::Slt => (OP_LT, predicate == Keyword::Slt),
            Keyword::Ule | Keyword::Sle => (OP_LE, predicate == Keyword::Sle),
            Keyword::Ugt | Keyword::Sgt => (OP_GT, predicate == Keyword::Sgt),
            Keyword::Uge | Keyword::Sge => (OP_GE, predicate == Keyword::Sge),
            _ => return None,
        };
        // The stack compares signed. Flipping the top bit turns unsigned order into signed order.
        let widen = |formula: Formula| match is_signed {
            true => formula.sign_extended(bits, stack),
            false if bits < stack || matches!(operation, OP_EQ | OP_NE) => {
                formula.zero_extended(bits)
            }
            false => formula.with(OP_XOR, 1 << (bits - 1)).sign_extended(bits, stack),
        };
        let (left, right) = (widen(left), widen(right));
        if spelling == Spelling::Record {
            return Some(left.binary(operation, right));
        }
        // Before LLVM 17 a comparison makes the expression invalid, so it is read off a sign bit.
        let (left, right) =
            if matches!(operation, OP_GT | OP_LE) { (right, left) } else { (left, right) };
        let difference = left.clone().binary(OP_MINUS, right.clone());
        let unequal = left.clone().binary(OP_XOR, right);
        let sign = match operation {
            OP_EQ | OP_NE if bits < stack => unequal.plus(-1),
            OP_EQ | OP_NE => unequal.clone().plus(-1).binary(OP_AND, unequal.then(&[OP_NOT])),
            _ if bits < stack => difference,
            _ => {
                let overflow = unequal.binary(OP_AND, difference.clone().binary(OP_XOR, left));
                difference.binary(OP_XOR, overflow)
            }
        };
        let bit = sign.with(OP_SHR, u64::from(stack - 1)).zero_extended(1);
        Some(if matches!(operation, OP_NE | OP_GE | OP_LE) { bit.with(OP_XOR, 1) } else { bit })
    }

    fn address(&self, instruction: &Instruction, base: Formula) -> Option<Formula> {
        let (Detail::Element(mut ty), data) = (instruction.detail.clone(), self.layout.data) else {
            return None;
        };
        let space = instruction.ty.address_space()?;
        if data.index_bits(space) != data.pointer_bits(space) {
            return None;
        }
        let (mut formula, mut offset) = (base, 0i64);
        for (position, index) in instruction.values().skip(1).enumerate() {
            let bits = self.width(self.function.type_of(index))?;
            let index = self.operand(index).sign_extended(bits, self.stack_bits());
            if position > 0 {
                let member = index.as_constant().unwrap_or(0);
                let outer = std::mem::replace(&mut ty, Type::Void);
                ty = self.module.member_type(outer, member)?;
                if let Some(fields) = self.layout.of_struct(outer) {
                    offset = offset.wrapping_add(fields.offsets[member as usize] as i64);
                    continue;
                }
                if !matches!(outer, Type::Array(_)) {
                    return None;
                }
            }
            match index.as_constant() {
                Some(0) => {}
                Some(index) => {
                    offset = offset.wrapping_add(index.wrapping_mul(self.layout.size(ty)?) as i64);
                }
                None => {
                    formula = formula.binary(OP_PLUS, index.times(self.layout.size(ty)? as i64))
                }
            }
        }
        Some(formula.plus(offset))
    }
}
