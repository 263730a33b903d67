//! `debugify`: gives a function without debug info a line for each instruction and a variable for
//! each result, so that what a pass does to records can be checked on any IR.
//!
//! ```text
//! %sum = add i32 %a, %b     =>    %sum = add i32 %a, %b, !dbg !5
//!                                   #dbg_value(i32 %sum, !6, !DIExpression(), !5)
//! ```

use irlens_ir::{
    Definition, Edit, Expression, Function, Instruction, InstructionId, Keyword, Metadata, Module,
    Name, Opcode, Operand, Record, RecordKind, Span, Spelling, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::editor::{Editor, Position};
use crate::effects;

/// The compile unit, its file and the version flag come before the nodes of the functions.
pub(crate) const SHARED_NODES: u64 = 3;

/// What all functions of one run have in common.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    /// The number of the compile unit, which is the first that was free.
    pub id: u64,
    spelling: Spelling,
}

pub(crate) fn may_apply(_: &Module, function: &Function) -> bool {
    let is_bare =
        |id: InstructionId| !function[id].is_record() && function[id].debug_location.is_null();
    function.header.debug_attachment().is_null() && function.all_entries().all(is_bare)
}

/// The functions that one with debug info calls without a `!dbg`. LLVM allows that only while
/// they have none themselves. With `only`, just that callee matters.
pub(crate) fn called_without_location(module: &Module, only: Option<&Name>) -> FxHashSet<Name> {
    let wanted = only.map(Name::plain).unwrap_or_default();
    let may_call = |caller: &Definition<'_>| {
        caller.entity.global().is_some_and(|global| !global.debug_attachment().is_null())
            && caller.text().contains(&wanted)
    };
    let mut callees = FxHashSet::default();
    for caller in module.functions().filter(may_call).filter_map(|caller| module.lower(caller)) {
        let bare = caller.all_instructions().filter(|&id| caller[id].debug_location.is_null());
        callees.extend(bare.filter_map(|id| caller.callee(id).cloned()));
    }
    callees
}

impl Unit {
    pub fn new(module: &Module) -> Unit {
        Unit { id: module.metadata_limit(), spelling: spelling(module) }
    }

    /// How many metadata numbers `describe` takes for this function.
    pub fn nodes_needed(self, editor: &Editor<'_>) -> u64 {
        let nodes = |id| 1 + u64::from(self.variable_bits(editor, id).is_some());
        match may_apply(editor.module, editor) {
            true => 1 + editor.all_instructions().map(nodes).sum::<u64>(),
            false => 0,
        }
    }

    /// The size of the variable for the result of `id`, if it gets one.
    fn variable_bits(self, editor: &Editor<'_>, id: InstructionId) -> Option<u64> {
        let instruction = &editor[id];
        // Only a use tells whether such a result is written `ptr` or `i32*`.
        let may_be_typed = match instruction.opcode {
            Opcode::Alloca => self.spelling == Spelling::Intrinsic,
            Opcode::GetElementPtr => {
                let base = editor.type_of(instruction.operand(0));
                base != base.opaque()
            }
            _ => false,
        };
        let is_last = |id: InstructionId| {
            editor[id].flags.has(Keyword::Musttail)
                || effects::intrinsic(editor, id)
                    .is_some_and(|name| name.starts_with("experimental.deoptimize"))
        };
        let has_no_room = instruction.ends_block()
            || is_last(id)
            || (instruction.opcode == Opcode::BitCast
                && instruction.operand(0).instruction().is_some_and(is_last))
            || !editor.has_room(editor.home(id));
        if has_no_room || (may_be_typed && !editor.is_used(id)) || instruction.ty == Type::X86Amx {
            return None;
        }
        editor.layout.size(instruction.ty)?.checked_mul(8).filter(|&bits| bits > 0)
    }

    /// Describes the function with nodes numbered from `subprogram`, and returns their lines.
    pub fn describe(self, editor: &mut Editor<'_>, subprogram: u32) -> Vec<String> {
        let (unit, file, name) = (self.id, self.id + 1, editor.name().plain());
        // The first line, the subprogram's, is written once its variables are known.
        let (mut lines, mut variables) = (vec![String::new()], Vec::new());
        let instructions: Vec<InstructionId> = editor.all_instructions().collect();
        let mut last_of_head = None;
        for (id, line) in instructions.into_iter().zip(1..) {
            let location = subprogram + lines.len() as u32;
            lines.push(format!(
                "!{location} = !DILocation(line: {line}, column: 1, scope: !{subprogram})"
            ));
            *editor.attachments_mut(id).0 = Metadata::Id(location);
            let Some(bits) = self.variable_bits(editor, id) else { continue };
            let (variable, name) =
                (location + 1, editor[id].name.as_ref().map(|name| name.plain()));
            lines.push(format!(
                "!{variable} = !DILocalVariable(name: \"{}\", scope: !{subprogram}, file: !{file}, \
                 line: {line}, type: !DIBasicType(name: \"u{bits}\", size: {bits}, encoding: DW_ATE_unsigned))",
                name.unwrap_or_default()
            ));
            variables.push(format!("!{variable}"));
            let (block, opcode) = (editor.home(id), editor[id].opcode);
            let is_head = opcode == Opcode::Phi || opcode.is_exception_pad();
            let position = match last_of_head {
                Some(record) if is_head && editor.home(record) == block => Position::After(record),
                _ if is_head => Position::AfterPhis(block),
                _ => Position::After(id),
            };
            let mut record =
                Instruction::from_record(self.record(id.into(), variable), Metadata::Id(location));
            record.span = editor[id].span;
            last_of_head = Some(editor.insert(record, position));
        }
        lines[0] = format!(
            "!{subprogram} = distinct !DISubprogram(name: \"{name}\", scope: !{file}, file: !{file}, \
             line: 1, type: !DISubroutineType(types: !{{null}}), scopeLine: 1, \
             spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !{unit}, retainedNodes: !{{{}}})",
            variables.join(", ")
        );
        lines
    }

    fn record(self, value: Value, variable: u32) -> Record {
        Record {
            kind: RecordKind::Value,
            spelling: self.spelling,
            locations: [Operand::from(value)].into(),
            is_list: false,
            variable: Metadata::Id(variable),
            expression: Expression::default(),
            assignment: None,
            defect: None,
        }
    }

    /// Appends the unit and the nodes of all functions to the module. LLVM merges named metadata
    /// that is defined twice.
    pub fn append(self, module: &Module, nodes: impl Iterator<Item = String>) -> Edit {
        let (unit, file, flag) = (self.id, self.id + 1, self.id + 2);
        let mut lines = vec![String::new(), format!("!llvm.dbg.cu = !{{!{unit}}}")];
        if module.flag("Debug Info Version").is_none() {
            lines.push(format!("!llvm.module.flags = !{{!{flag}}}"));
            lines.push(format!("!{flag} = !{{i32 2, !\"Debug Info Version\", i32 3}}"));
        }
        lines.push(format!(
            "!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !{file}, \
             producer: \"debugify\", isOptimized: true, emissionKind: FullDebug)"
        ));
        lines.push(format!("!{file} = !DIFile(filename: \"debugify\", directory: \"/\")"));
        let (mut text, newline) = (String::new(), module.newline());
        lines.into_iter().chain(nodes).for_each(|line| text.extend([&line, newline]));
        Edit { span: Span::new(module.len(), module.len()), text }
    }
}

/// The spelling that the module uses, since LLVM refuses a mix. Without any, records only where the
/// producer is known to read them: every release reads intrinsics.
fn spelling(module: &Module) -> Spelling {
    let mut described = module.functions().filter(|function| function.text().contains("dbg"));
    let used = described.find_map(|function| module.lower(function)?.spelling());
    let producers = module.named_metadata("llvm.ident").filter_map(|ident| module.node(ident));
    let mut releases = producers.filter_map(|producer| {
        let (_, version) = producer.elements().next()?.as_str()?.split_once("clang version ")?;
        version.split('.').next()?.parse::<u32>().ok()
    });
    let is_recent = releases.any(|release| release >= 19);
    used.unwrap_or(if is_recent { Spelling::Record } else { Spelling::Intrinsic })
}
