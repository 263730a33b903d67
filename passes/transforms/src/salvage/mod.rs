//! The one salvage routine: a record that names a value which goes computes it from its operands.
//!
//! ```text
//! %sum = add i32 %a, 4                #dbg_value(i32 %a, !x,
//!   #dbg_value(i32 %sum, !x, …)   =>    !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value))
//! ```
//!
//! The operands of an instruction dominate all that it dominates and still hold the values that
//! it read, so the record stays where it is.

mod formula;
mod high_bits;
mod instructions;
mod wide_first;

use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{
    Expression, Function, InstructionId, Layout, Module, Opcode, Operand, Record, RecordKind, Type,
    Value, dwarf,
};
use smallvec::SmallVec;

pub use self::formula::Formula;
use self::formula::Term;

const MOST_ELEMENTS: usize = 128;
const MOST_LOCATIONS: usize = 16;

type Locations = SmallVec<[Operand; 1]>;

pub struct Salvager<'a> {
    pub module: &'a Module,
    pub layout: &'a Layout<'a>,
    pub function: &'a Function,
}

/// What an expression yields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Address,
    /// A value of which so many bits are shown.
    Value(u64),
}

/// Salvages the record `id` until every value that it names dominates it, for a quick fix.
/// Returns false, with the record unchanged, if that cannot be done.
pub fn restore_dominance(module: &Module, function: &mut Function, id: InstructionId) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let salvager = Salvager { module, layout: &Layout::new(module), function };
    let mut record = function[id].record().cloned();
    // Unreachable code can define a value by itself, so the steps are counted.
    for _ in 0..MOST_ELEMENTS {
        let Some(current) = record else { break };
        let is_late = |value: &Value| !dominators.is_available_at(function, &cfg, *value, id);
        let Some(late) = current.operands().map(|operand| operand.value).find(is_late) else {
            *function.record_mut(id) = current;
            return true;
        };
        // A phi's operand is one of an earlier moment than the record may mean.
        let is_phi = late.instruction().is_some_and(|id| function[id].opcode == Opcode::Phi);
        record = salvager.salvage(&current, late).filter(|_| !is_phi);
    }
    false
}

/// Makes the record `id` say that its variable has no value.
pub fn end_record(function: &mut Function, id: InstructionId) {
    let first = function.record_mut(id).locations.first().map(|location| location.value);
    let ty = first.map(|value| function.type_of(value)).filter(|&ty| ty != Type::Token);
    let poison = function.poison(ty.unwrap_or(Type::BOOL));
    let record = function.record_mut(id);
    let computation = record.expression.without_fragment().len();
    record.expression.0.drain(..computation);
    (record.locations, record.is_list) = ([Operand::from(poison)].into(), false);
}

/// Ends the value of the record `id`, its address, or both: whichever names `lost`.
pub fn end_uses(function: &mut Function, id: InstructionId, lost: Value) {
    if function.record_mut(id).locations.iter().any(|location| location.value == lost) {
        end_record(function, id);
    }
    if function.record_mut(id).operands().any(|operand| operand.value == lost) {
        let poison = function.poison(function.type_of(lost));
        function
            .record_mut(id)
            .operands_mut()
            .last()
            .into_iter()
            .for_each(|address| address.set(poison));
    }
}

/// The one value that a phi has, if it has just one besides itself.
pub(crate) fn only_incoming(function: &Function, phi: InstructionId) -> Option<Value> {
    let mut values =
        function[phi].incoming().map(|edge| edge.0).filter(|&value| value != phi.into());
    values.next().filter(|&first| values.all(|value| value == first))
}

impl Salvager<'_> {
    /// `record`, with the instruction `lost` computed from its operands.
    pub fn salvage(&self, record: &Record, lost: Value) -> Option<Record> {
        self.substitute(record, lost, &self.formula_of(lost.instruction()?, record.spelling)?)
    }

    /// `record`, with `formula` in the place of `old`.
    pub fn substitute(&self, record: &Record, old: Value, formula: &Formula) -> Option<Record> {
        let mut result = record.clone();
        if record.locations.iter().any(|location| location.value == old) {
            let yields = match record.kind {
                RecordKind::Declare => Yields::Address,
                RecordKind::DeclareValue if formula.as_value().is_none() => return None,
                _ => Yields::Value(self.variable_bits(record).unwrap_or(u64::MAX)),
            };
            (result.locations, result.expression) =
                self.splice(&record.locations, &record.expression, old, formula, yields)?;
            result.is_list = result.expression.has(dwarf::OP_LLVM_ARG);
        }
        if let Some(assignment) = &mut result.assignment
            && let Some(address) = assignment.address.filter(|address| address.value == old)
        {
            let (mut locations, expression) =
                self.splice(&[address], &assignment.expression, old, formula, Yields::Address)?;
            (assignment.address, assignment.expression) = (locations.pop(), expression);
        }
        Some(result)
    }

    /// The size of the fragment or the variable that a record describes.
    pub fn variable_bits(&self, record: &Record) -> Option<u64> {
        let whole = || self.module.type_size(self.module.variable(&record.variable)?.ty);
        record.expression.fragment().map(|fragment| fragment.size).or_else(whole)
    }

    fn splice(
        &self,
        locations: &[Operand],
        expression: &Expression,
        old: Value,
        formula: &Formula,
        yields: Yields,
    ) -> Option<(Locations, Expression)> {
        let computation = expression.without_fragment();
        let is_plain = matches!(computation, [] | [dwarf::OP_LLVM_ARG, 0]);
        let formula = self.fitted(locations, expression, old, formula, yields)?;
        let is_special = |code: u64| {
            matches!(code, dwarf::OP_LLVM_ENTRY_VALUE | dwarf::OP_LLVM_IMPLICIT_POINTER)
                || (code == dwarf::OP_LLVM_TAG_OFFSET && formula.as_value().is_none())
        };
        if expression.operations().any(|operation| is_special(operation.code)) {
            return None;
        }
        let mut builder = Builder::default();
        let argument = |builder: &mut Builder, index: u64| {
            match locations.get(usize::try_from(index).ok()?)?.value {
                value if value == old => builder.terms(&formula.terms),
                value => builder.terms(&[Term::Value(value)]),
            }
            Some(())
        };
        if !expression.has(dwarf::OP_LLVM_ARG) {
            argument(&mut builder, 0)?;
        }
        for operation in expression.operations() {
            match (operation.code, operation.arguments) {
                (dwarf::OP_LLVM_FRAGMENT, _) => break,
                (dwarf::OP_LLVM_ARG, &[index]) => argument(&mut builder, index)?,
                (code, arguments) => builder.operation(code, arguments),
            }
        }
        // An expression that yields an address goes on doing so.
        if is_plain && yields != Yields::Address && formula.as_value().is_none() {
            builder.operation(dwarf::OP_STACK_VALUE, &[]);
        }
        builder.elements.0.extend_from_slice(&expression.0[computation.len()..]);
        let (locations, expression) = builder.finish()?;
        let is_narrow = |index: u64| {
            let bits = self.width(self.function.type_of(locations[index as usize].value));
            bits.is_some_and(|bits| bits < self.stack_bits())
        };
        let expression = wide_first::reordered(expression, is_narrow)?;
        let is_list = expression.has(dwarf::OP_LLVM_ARG);
        (yields != Yields::Address || !is_list).then_some((locations, expression))
    }

    /// `formula`, with its high bits cleared if the expression would show them.
    fn fitted(
        &self,
        locations: &[Operand],
        expression: &Expression,
        old: Value,
        formula: &Formula,
        yields: Yields,
    ) -> Option<Formula> {
        let ty = self.function.type_of(old);
        let is_plain = expression.without_fragment().is_empty();
        let shown = match yields {
            Yields::Value(bits) if is_plain || expression.has(dwarf::OP_STACK_VALUE) => bits,
            _ => 64,
        };
        if let Some(value) = formula.as_value() {
            let new = self.function.type_of(value);
            let (old_bits, new_bits) = (self.layout.bits(ty), self.layout.bits(new));
            let is_on_stack = self.width(new).is_some();
            if new.agrees_with(ty) || (old_bits == new_bits && (is_plain || is_on_stack)) {
                return Some(formula.clone());
            }
            // A value too wide for the stack can still be read by its low bits.
            if !is_on_stack {
                let fits = is_plain && shown <= old_bits? && !self.layout.data.big_endian;
                return fits.then(|| formula.clone());
            }
            return Some(formula.clone().zero_extended(self.width(ty)?));
        }
        let bits = self.width(ty)?;
        let of_argument = |index: u64| match locations.get(index as usize) {
            Some(location) if location.value == old => bits,
            _ => 64,
        };
        let right = high_bits::right_bits(expression, of_argument);
        let is_harmless = (ty.is_pointer() && bits == self.stack_bits())
            || right.is_some_and(|right| u64::from(right) >= shown.min(64));
        Some(if is_harmless { formula.clone() } else { formula.clone().zero_extended(bits) })
    }
}

/// Collects an expression in list form, with each location once.
#[derive(Default)]
struct Builder {
    locations: Locations,
    elements: Expression,
    references: usize,
    /// The last operation is a `DW_OP_plus_uconst`.
    ends_in_offset: bool,
}

impl Builder {
    fn terms(&mut self, terms: &[Term]) {
        let mut rest = terms;
        loop {
            rest = match *rest {
                [Term::Value(value), ..] => {
                    self.location(value);
                    &rest[1..]
                }
                [Term::Element(code), Term::Element(argument), ..]
                    if dwarf::argument_count(code) == 1 =>
                {
                    self.operation(code, &[argument]);
                    &rest[2..]
                }
                [Term::Element(code), ..] => {
                    self.operation(code, &[]);
                    &rest[1..]
                }
                [] => return,
            };
        }
    }

    fn location(&mut self, value: Value) {
        let known = self.locations.iter().position(|location| location.value == value);
        if known.is_none() {
            self.locations.push(value.into());
        }
        self.references += 1;
        self.operation(dwarf::OP_LLVM_ARG, &[known.unwrap_or(self.locations.len() - 1) as u64]);
    }

    fn operation(&mut self, code: u64, arguments: &[u64]) {
        let is_offset = code == dwarf::OP_PLUS_UCONST;
        let follows_offset = std::mem::replace(&mut self.ends_in_offset, is_offset);
        match (self.elements.0.last_mut(), arguments) {
            (Some(last), &[offset]) if is_offset && follows_offset => {
                *last = last.wrapping_add(offset);
            }
            _ => self.elements.0.extend([code].into_iter().chain(arguments.iter().copied())),
        }
    }

    fn finish(mut self) -> Option<(Locations, Expression)> {
        if self.references == 1 && self.elements.0.starts_with(&[dwarf::OP_LLVM_ARG, 0]) {
            self.elements.0.drain(..2);
        }
        let fits = (1..=MOST_LOCATIONS).contains(&self.locations.len())
            && self.elements.0.len() <= MOST_ELEMENTS;
        fits.then_some((self.locations, self.elements))
    }
}
