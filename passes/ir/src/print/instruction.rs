//! Printing one instruction or record: from its source text where that still serves, else from
//! its data.

use std::fmt::{self, Display, Write};

use cranelift_entity::EntityRef;

use super::commas;
use super::names::Names;
use crate::{
    Detail, Function, Instruction, InstructionId, Keyword, Module, Name, Opcode, Operand, Record,
    RecordKind, Span, Spelling, Type,
};

pub(super) struct InstructionPrinter<'a> {
    pub function: &'a Function,
    pub names: Names<'a>,
    /// The module declares `llvm.dbg.value` in its old form, with an offset.
    has_offset: bool,
}

/// The text of a record as it now is.
pub fn print_record(module: &Module, function: &Function, id: InstructionId) -> String {
    let mut text = String::new();
    let printer = InstructionPrinter::new(module, function, Names::as_they_are(function));
    printer.write(&mut text, id, false).expect("a string takes any text");
    text
}

/// The lines that declare the `llvm.dbg.*` intrinsics that a pass brought into `function`.
pub fn missing_declarations(module: &Module, function: &Function) -> Vec<String> {
    let is_new = |&(id, record): &(InstructionId, &Record)| {
        record.spelling == Spelling::Intrinsic && function.links[id.index()].rebuilt
    };
    let mut kinds: Vec<RecordKind> =
        function.all_records().filter(is_new).map(|found| found.1.kind).collect();
    kinds.sort_by_key(|kind| kind.text());
    kinds.dedup();
    let names = kinds.into_iter().map(|kind| format!("llvm.dbg.{}", kind.text()));
    let missing = names.filter(|name| module.global(&name.as_str().into()).is_none());
    missing.filter_map(|name| debug_intrinsic_declaration(&name)).collect()
}

/// The declaration of `name`, if it is one of the `llvm.dbg.*` intrinsics.
pub fn debug_intrinsic_declaration(name: &str) -> Option<String> {
    let count = match name.strip_prefix("llvm.dbg.")? {
        "label" => 1,
        "assign" => 6,
        _ => 3,
    };
    Some(format!("declare void @{name}({})", vec!["metadata"; count].join(", ")))
}

impl<'a> InstructionPrinter<'a> {
    pub fn new(
        module: &Module,
        function: &'a Function,
        names: Names<'a>,
    ) -> InstructionPrinter<'a> {
        let has_offset = module
            .global(&"llvm.dbg.value".into())
            .is_some_and(|value| value.parameters.len() == 4);
        InstructionPrinter { function, names, has_offset }
    }

    /// Writes `id`. Its name is left out only if it `is_implied` and the source left it out.
    pub fn write(&self, out: &mut String, id: InstructionId, is_implied: bool) -> fmt::Result {
        let (instruction, link) = (&self.function[id], self.function.links[id.index()]);
        let source = self.function.source.as_str();
        let is_rebuilt = link.rebuilt || (link.reattached && instruction.is_record());
        let mut position = instruction.span.start;
        if let Some(name) = self.names.name(id.into()) {
            let written = &source[instruction.name_span];
            if is_rebuilt || (written.is_empty() && !is_implied) {
                write!(out, "%{name} = ")?;
            } else if !written.is_empty() && Name::parse(&written[1..]) != *name {
                write!(out, "%{name}")?;
                position = instruction.name_span.end;
            }
        }
        match instruction.record() {
            Some(record) if is_rebuilt => return self.write_record(out, instruction, record),
            None if is_rebuilt => self.write_data(out, id)?,
            record => {
                let operands = instruction
                    .operands
                    .iter()
                    .chain(record.into_iter().flat_map(Record::operands));
                for operand in operands
                    .filter(|operand| operand.replaced || self.names.is_changed(operand.value))
                {
                    out.push_str(&source[Span::new(position, operand.span.start)]);
                    write!(out, "{}", self.names.value(operand.value))?;
                    position = operand.span.end;
                }
                let end = if link.reattached {
                    instruction.attachments_start
                } else {
                    instruction.span.end
                };
                out.push_str(&source[Span::new(position, end)]);
            }
        }
        if is_rebuilt || link.reattached { write_attachments(out, instruction) } else { Ok(()) }
    }

    fn typed_list(&self, operands: &[Operand]) -> impl Display {
        commas(operands.iter().map(|operand| self.names.typed(operand.value)))
    }

    fn write_data(&self, out: &mut String, id: InstructionId) -> fmt::Result {
        let instruction = &self.function[id];
        let Instruction { opcode, flags, ty, operands, detail, .. } = instruction;
        let value = |index: usize| self.names.value(operands[index].value);
        write!(out, "{opcode}")?;
        let after_type = |flag: &Keyword| *flag != Keyword::Cleanup;
        flags.iter().filter(after_type).try_for_each(|flag| write!(out, " {flag}"))?;
        match (opcode, detail) {
            (Opcode::Phi, _) => {
                // Its edges follow the CFG whatever its flags. No pass rebuilds another with such.
                for &word in self.function.unknown_spans(id) {
                    write!(out, " {}", &self.function.source.as_str()[word])?;
                }
                let edges = (0..operands.len() / 2)
                    .map(|edge| format!("[ {}, {} ]", value(2 * edge), value(2 * edge + 1)));
                write!(out, " {ty} {}", commas(edges))
            }
            (_, Detail::Predicate(predicate)) => {
                write!(out, " {predicate} {}, {}", self.typed_list(&operands[..1]), value(1))
            }
            (_, Detail::Element(element)) => {
                write!(out, " {element}, {}", self.typed_list(operands))
            }
            (_, Detail::Indices(indices)) => {
                write!(out, " {}, {}", self.typed_list(operands), commas(indices))
            }
            (_, Detail::Clauses(clauses)) => {
                write!(out, " {ty}{}", if flags.has(Keyword::Cleanup) { " cleanup" } else { "" })?;
                let mut all = clauses.iter().zip(operands);
                all.try_for_each(|(clause, operand)| {
                    write!(out, " {clause} {}", self.names.typed(operand.value))
                })
            }
            (Opcode::Alloca | Opcode::Load | Opcode::Store, Detail::Memory(memory))
                if memory.ordering.is_none() =>
            {
                if *opcode != Opcode::Store {
                    write!(out, " {}{}", memory.ty, if operands.is_empty() { "" } else { "," })?;
                }
                if !operands.is_empty() {
                    write!(out, " {}", self.typed_list(operands))?;
                }
                memory.align.iter().try_for_each(|align| write!(out, ", align {align}"))?;
                let space =
                    ty.address_space().filter(|&space| space != 0 && *opcode == Opcode::Alloca);
                space.iter().try_for_each(|space| write!(out, ", addrspace({space})"))
            }
            (Opcode::Switch, _) => {
                write!(out, " {} [", self.typed_list(&operands[..2]))?;
                operands[2..]
                    .chunks(2)
                    .try_for_each(|case| write!(out, " {}", self.typed_list(case)))?;
                out.write_str(" ]")
            }
            (Opcode::Ret, _) if operands.is_empty() => write!(out, " {}", Type::Void),
            (Opcode::Unreachable, _) => Ok(()),
            _ if opcode.is_binary_operator() => {
                write!(out, " {}, {}", self.typed_list(&operands[..1]), value(1))
            }
            _ if opcode.is_cast() => write!(out, " {} to {ty}", self.typed_list(operands)),
            (
                Opcode::Ret
                | Opcode::Br
                | Opcode::Resume
                | Opcode::FNeg
                | Opcode::Freeze
                | Opcode::Select,
                _,
            )
            | (Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector, _) => {
                write!(out, " {}", self.typed_list(operands))
            }
            _ => panic!("`{opcode}` cannot be printed from its data; change it with `set_operand`"),
        }
    }

    fn write_record(
        &self,
        out: &mut String,
        instruction: &Instruction,
        record: &Record,
    ) -> fmt::Result {
        let separator = match record.spelling {
            Spelling::Record => {
                write!(out, "#dbg_{}(", record.kind.text())?;
                ", "
            }
            Spelling::Intrinsic => {
                instruction.flags.iter().try_for_each(|flag| write!(out, "{flag} "))?;
                write!(out, "call void @llvm.dbg.{}(metadata ", record.kind.text())?;
                ", metadata "
            }
        };
        let location = |out: &mut String, locations: &[Operand]| match locations {
            [] => out.write_str("!{}"),
            _ => write!(out, "{}", self.typed_list(locations)),
        };
        if record.describes_variable() {
            match record.is_list {
                true => write!(out, "!DIArgList({})", self.typed_list(&record.locations))?,
                false => location(out, &record.locations)?,
            }
            if self.has_offset
                && (record.kind, record.spelling) == (RecordKind::Value, Spelling::Intrinsic)
            {
                out.push_str(", i64 0");
            }
            write!(out, "{separator}{}{separator}{}", record.variable, record.expression)?;
        } else {
            write!(out, "{}", record.variable)?;
        }
        if let Some(assignment) = &record.assignment {
            write!(out, "{separator}{}{separator}", assignment.id)?;
            location(out, assignment.address.as_slice())?;
            write!(out, "{separator}{}", assignment.expression)?;
        }
        match record.spelling {
            Spelling::Record => write!(out, ", {})", instruction.debug_location),
            Spelling::Intrinsic => {
                out.write_str(")").and_then(|()| write_attachments(out, instruction))
            }
        }
    }
}

fn write_attachments(out: &mut String, instruction: &Instruction) -> fmt::Result {
    if !instruction.debug_location.is_null() {
        write!(out, ", !dbg {}", instruction.debug_location)?;
    }
    instruction
        .attachments
        .iter()
        .try_for_each(|attachment| write!(out, ", !{} {}", attachment.name, attachment.value))
}
