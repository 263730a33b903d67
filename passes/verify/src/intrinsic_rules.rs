//! What single intrinsics ask of their arguments and their place, beyond a signature.

use irlens_ir::{
    AttributeSlot, AttributeValue, Constant, ConstantKind, InstructionId, Keyword as K, Metadata,
    Opcode, Type, Value,
};
use irlens_syntax::releases::since;

use crate::call_site::Site;
use crate::checker::Checker;
use crate::operations::{broken_cast_rule, lanes};

/// `name` is the intrinsic's own, without `llvm.`. The call fits its signature.
pub(crate) fn check(checker: &mut Checker<'_>, site: &Site<'_>, name: &str) {
    let mut call = Rules { checker, site };
    let (family, member) = name.split_once('.').unwrap_or((name, ""));
    match (family, member) {
        ("lifetime", _) => call.lifetime(),
        ("vector", _) => call.vector(member),
        ("vp", _) => call.predicated(member),
        ("matrix", _) => call.matrix(member),
        ("experimental", _) => match member.split_once('.') {
            Some(("vector", operation)) => call.vector(operation),
            Some(("constrained", operation)) => call.constrained(operation),
            Some(("gc", operation)) => call.collection(operation),
            _ => call.placed(member),
        },
        ("masked", "load" | "store" | "gather" | "scatter") if site.types.len() == 4 => {
            let index = if matches!(member, "load" | "gather") { 1 } else { 2 };
            let may_be_zero = matches!(member, "gather" | "scatter");
            let fits = |bytes: u128| bytes.is_power_of_two() || (may_be_zero && bytes == 0);
            call.number(index, fits, "a power of two");
        }
        (_, "element.unordered.atomic") => call.atomic_elements(family),
        ("smul" | "sdiv" | "umul" | "udiv", "fix" | "fix.sat") => {
            let most = call.bits(site.types[0]) - u128::from(family.starts_with('s'));
            call.number(2, |scale| scale <= most, "a scale that fits in the operands");
        }
        _ => call.scalar(name),
    }
}

struct Rules<'r, 'a> {
    checker: &'r mut Checker<'a>,
    site: &'r Site<'r>,
}

impl<'r> Rules<'r, '_> {
    fn argument(&self, index: usize) -> Option<Value> {
        self.site.instruction.arguments().get(index).map(|argument| argument.value)
    }

    fn constant(&self, index: usize) -> Option<&'r Constant> {
        self.site.function.as_constant(self.argument(index)?)
    }

    fn literal(&self, index: usize) -> Option<u128> {
        self.constant(index)?.as_unsigned()
    }

    fn metadata(&self, index: usize) -> Option<&'r Metadata> {
        if let ConstantKind::Metadata(it) = &self.constant(index)?.kind { Some(it) } else { None }
    }

    fn bits(&self, ty: Type) -> u128 {
        ty.scalar().int_bits().unwrap_or(0).into()
    }

    fn call_is(&mut self, holds: bool, rule: &str) {
        ensure!(self.checker, holds, self.site.span, "{rule}");
    }

    fn argument_is(&mut self, index: usize, holds: bool, wanted: &str) {
        ensure!(self.checker, holds, self.site.argument_span(index), "expected {wanted}");
    }

    fn number(&mut self, index: usize, fits: impl Fn(u128) -> bool, wanted: &str) {
        self.argument_is(index, self.literal(index).is_none_or(fits), wanted);
    }

    /// The argument is a metadata string: `prefix` and one of `words`.
    fn word(&mut self, index: usize, prefix: &str, words: &str) {
        let written = self.metadata(index).map(|it| it.as_str()?.strip_prefix(prefix));
        if written.is_some_and(|written| !words.split(' ').any(|word| Some(word) == written)) {
            let words: Vec<String> =
                words.split(' ').map(|word| format!("{prefix}{word}")).collect();
            self.argument_is(index, false, &format!("one of the strings {}", words.join(", ")));
        }
    }

    fn same_lanes(&mut self) {
        let agree = lanes(self.site.instruction.ty) == lanes(self.site.types[0]);
        self.call_is(agree, "the result must have as many lanes as the operand");
    }

    /// The instruction that gives an argument, behind any pointer casts.
    fn source(&self, index: usize) -> Option<InstructionId> {
        let function = self.site.function;
        let first = self.argument(index)?.instruction();
        let chain = std::iter::successors(first, |&id| {
            let is_cast = matches!(
                function[id].opcode,
                Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr
            );
            is_cast.then(|| function[id].operand(0).instruction())?
        });
        chain.take(irlens_syntax::MAX_NESTING as usize).last()
    }

    fn is_slot(&self, index: usize) -> bool {
        let opcode = self.source(index).map(|id| self.site.function[id].opcode);
        matches!(opcode, Some(Opcode::Alloca | Opcode::Unknown))
            || self.constant(index).is_some_and(|it| it.kind == ConstantKind::Invalid)
    }

    fn needs_collector(&mut self) {
        let function = self.site.function;
        let is_set = function.header.attributes.modifier(K::Gc).is_some() || function.broken_header;
        self.call_is(is_set, "this intrinsic needs a function with a `gc`");
    }

    /// LLVM drops a marker of the older form, which has a size, if it is not on an `alloca`.
    fn lifetime(&mut self) {
        if self.site.types.len() == 1 {
            let is_poison = self.constant(0).is_some_and(Constant::is_undef_or_poison);
            self.argument_is(0, is_poison || self.is_slot(0), "an `alloca` or `poison`");
        }
    }

    fn scalar(&mut self, name: &str) {
        let (result, function) = (self.site.instruction.ty, self.site.function);
        match name {
            "bswap" => self.call_is(
                self.bits(result).is_multiple_of(16),
                "`bswap` takes an even number of bytes",
            ),
            "scmp" | "ucmp" => {
                self.call_is(self.bits(result) >= 2, "the result needs at least two bits");
                self.same_lanes();
            }
            "lrint" | "llrint" | "lround" | "llround" => self.same_lanes(),
            "is.fpclass" => self.number(1, |mask| mask < 1 << 10, "a mask of ten bits"),
            "fptrunc.round" => {
                self.word(1, "round.", "tonearest tonearestaway downward upward towardzero")
            }
            "prefetch" => {
                self.number(1, |access| access < 2, "0 to read or 1 to write");
                self.number(2, |locality| locality < 4, "a locality from 0 to 3");
            }
            "ptrmask" => {
                self.argument_is(0, result.scalar().is_pointer(), "a pointer");
                let layout = self.checker.module.data_layout();
                let bits = layout.index_bits(result.address_space().unwrap_or(0));
                let fits = result.with_scalar(Type::Int(bits)) == self.site.types[1];
                let span = self.site.argument_span(1);
                ensure!(
                    self.checker,
                    since(18),
                    fits,
                    span,
                    "the mask must have {bits} bits a lane"
                );
            }
            "get.active.lane.mask" => {
                self.call_is(result.scalar() == Type::BOOL, "a mask holds `i1`")
            }
            "stepvector" => self.call_is(self.bits(result) >= 8, "a step has at least eight bits"),
            "stackprotector" => self.argument_is(1, self.is_slot(1), "an `alloca`"),
            "gcroot" => {
                self.argument_is(0, self.is_slot(0), "an `alloca`");
                self.argument_is(1, self.constant(1).is_some(), "a constant");
                self.needs_collector();
            }
            "gcread" | "gcwrite" => self.needs_collector(),
            "localescape" => {
                let earlier =
                    std::iter::successors(Some(self.site.id), |&id| function.previous_entry(id));
                let mut earlier = earlier.skip(1).filter_map(|id| function.callee(id)?.text());
                let is_only = function.block_of(self.site.id) == Some(function.entry())
                    && !earlier.any(|callee| callee == "llvm.localescape");
                self.call_is(is_only, "`localescape` is called once, in the entry block");
            }
            "call.preallocated.arg" => {
                let is_marked =
                    self.site.call.attributes.function_has(self.checker.module, K::Preallocated);
                self.call_is(is_marked, "this call needs the attribute `preallocated`");
            }
            "preserve.array.access.index" | "preserve.struct.access.index" => {
                let (is_typed, span) =
                    (self.site.argument_has(0, K::Elementtype), self.site.argument_span(0));
                ensure!(self.checker, is_typed, span, "this pointer needs an `elementtype`");
            }
            _ => {}
        }
    }

    /// The experimental intrinsics that are no family of their own.
    fn placed(&mut self, name: &str) {
        let function = self.site.function;
        match name {
            "stepvector" => self.scalar(name),
            "deoptimize" | "guard" => {
                let has_state = self.site.call.bundles.iter().any(|bundle| bundle.tag == "deopt");
                self.call_is(has_state, "this intrinsic needs a `\"deopt\"` bundle");
                let after = std::iter::successors(function.next_entry(self.site.id), |&id| {
                    function.next_entry(id)
                });
                let next = after.map(|id| function[id].opcode).find(|&it| it != Opcode::Record);
                let returns = next.is_none_or(|next| matches!(next, Opcode::Ret | Opcode::Unknown))
                    && function.header.result().agrees_with(self.site.instruction.ty);
                self.call_is(
                    name == "guard" || returns,
                    "a `ret` of its result must follow this call",
                );
            }
            "noalias.scope.decl" => {
                let is_one = |list| self.checker.may_be(list, |list| list.fields.len() == 1);
                self.argument_is(0, self.metadata(0).is_none_or(is_one), "a list of one scope");
            }
            "get.vector.length" => {
                self.number(1, |it| (1..1 << 31).contains(&it), "a positive number")
            }
            _ => {}
        }
    }

    fn atomic_elements(&mut self, operation: &str) {
        self.number(3, u128::is_power_of_two, "a power of two");
        let Some(size) = self.literal(3) else { return };
        for index in 0..if operation == "memset" { 1 } else { 2 } {
            let align = self.site.call.attributes.get(AttributeSlot::Parameter(index), K::Align);
            let fits = align.and_then(|it| it.integer()).is_some_and(|it| u128::from(it) >= size);
            self.argument_is(index as usize, fits, "an `align` of at least the size of an element");
        }
    }

    fn vector(&mut self, operation: &str) {
        let (result, types) = (self.site.instruction.ty, self.site.types);
        let (whole, part, index) = match operation {
            "extract" => (types[0], result, 1),
            "insert" => (result, types[1], 2),
            _ => {
                if let Some(reduction) = operation.strip_prefix("reduce.") {
                    let (fits, wanted) = match reduction.starts_with('f') {
                        true => (result.is_float(), "a vector of floats"),
                        false => (result.is_int(), "a vector of integers"),
                    };
                    self.argument_is(types.len() - 1, fits, wanted);
                }
                return;
            }
        };
        self.call_is(whole.scalar().agrees_with(part.scalar()), "the vectors hold different types");
        let (Some(whole), Some(part)) = (lanes(whole), lanes(part)) else { return };
        let (total, length) = (u128::from(whole.0), u128::from(part.0));
        let fits = |start: u128| {
            start.is_multiple_of(length) && (whole.1 != part.1 || start + length <= total)
        };
        self.number(index, fits, "a multiple of the part's length that keeps it inside the whole");
    }

    fn predicated(&mut self, operation: &str) {
        let (result, operator) = (self.site.instruction.ty, K::from_text(operation));
        match operator {
            K::ICmp => self.word(2, "", "eq ne ugt uge ult ule sgt sge slt sle"),
            K::FCmp => self.word(2, "", FLOAT_PREDICATES),
            _ if operator.is_cast() => self.converts(operator, result),
            _ => {}
        }
    }

    fn converts(&mut self, operator: K, result: Type) {
        if let Some(rule) = broken_cast_rule(operator, self.site.types[0], result) {
            self.call_is(false, &format!("these types do not fit `{operator}`, which {rule}"));
        }
    }

    fn constrained(&mut self, operation: &str) {
        let (types, operator) = (self.site.types, K::from_text(operation));
        let last = types.len() - 1;
        self.word(last, "fpexcept.", "ignore maytrap strict");
        if operation.starts_with("fcmp") {
            self.word(2, "", FLOAT_PREDICATES);
        } else if types[last - 1] == Type::Metadata {
            let modes = "dynamic tonearest tonearestaway downward upward towardzero";
            self.word(last - 1, "round.", modes);
        }
        // `trunc` rounds a float here.
        if operator.is_cast() && operator != K::Trunc {
            self.converts(operator, self.site.instruction.ty);
        }
    }

    fn matrix(&mut self, operation: &str) {
        let (result, types) = (self.site.instruction.ty, self.site.types);
        let (ty, rows, columns) = match operation {
            "multiply" => (result, 2, 4),
            "transpose" => (result, 1, 2),
            "column.major.load" => (result, 3, 4),
            _ => (types[0], 4, 5),
        };
        if let (Some(rows), Some(columns), Some((length, _))) =
            (self.literal(rows), self.literal(columns), lanes(ty))
        {
            let fits = rows * columns == u128::from(length);
            self.call_is(fits, "the vector must have a lane for each row and column");
        }
    }

    fn collection(&mut self, operation: &str) {
        let function = self.site.function;
        match operation {
            "statepoint" => self.statepoint(),
            "result" | "relocate" => {
                let Some(token) = self.argument(0).and_then(Value::instruction) else {
                    let is_lost = self.constant(0).is_some_and(|it| it.kind != ConstantKind::None);
                    return self.argument_is(0, is_lost, "the token of a statepoint");
                };
                let callee = function.callee(token).and_then(|name| name.text());
                let fits = callee
                    .is_some_and(|it| it.starts_with("llvm.experimental.gc.statepoint"))
                    || matches!(function[token].opcode, Opcode::LandingPad | Opcode::Unknown);
                self.argument_is(0, fits, "the token of a statepoint");
                let is_pointer = self.site.instruction.ty.scalar().is_pointer();
                self.call_is(is_pointer || operation == "result", "only pointers are relocated");
            }
            _ => {}
        }
    }

    fn statepoint(&mut self) {
        self.needs_collector();
        let types = self.site.types;
        let stated = self.site.call.attributes.get(AttributeSlot::Parameter(2), K::Elementtype);
        let target = match (stated.map(|it| &it.value), types[2]) {
            (Some(AttributeValue::Type(ty)), _) => *ty,
            (_, Type::Pointer { pointee: Some(ty), .. }) => {
                let span = self.site.argument_span(2);
                ensure!(self.checker, since(15), false, span, "the target needs an `elementtype`");
                *ty
            }
            _ => Type::Void,
        };
        let Type::Function(target) = target else {
            let wanted = "a function type as the `elementtype` of the target";
            return self.argument_is(2, target == Type::Unknown, wanted);
        };
        let count = target.parameters.len() as u128;
        let fits = |given| {
            (given == count || (target.variadic && given > count))
                && given + 7 == types.len() as u128
        };
        self.number(3, fits, "the number of the target's arguments, which two zeros follow");
        let arguments = &types[5..types.len().saturating_sub(2).max(5)];
        for (index, (given, wanted)) in arguments.iter().zip(&target.parameters).enumerate() {
            self.argument_is(
                5 + index,
                given.agrees_with(*wanted),
                "the type that the target takes",
            );
        }
    }
}

const FLOAT_PREDICATES: &str = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";
