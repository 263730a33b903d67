//! One dump of a machine function: its blocks, and what matters here of each instruction.

use std::ops::Range;

use super::registers::{is_stack_pointer, overlap};

/// A line and a column.
pub(super) type Position = (u32, u32);

pub(super) struct Code<'a> {
    pub blocks: Vec<Block<'a>>,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    /// The IR block that it came from.
    pub origin: Option<&'a str>,
    pub predecessors: Vec<usize>,
    pub instructions: Vec<Instruction<'a>>,
}

pub(super) struct Instruction<'a> {
    text: &'a str,
    /// The inlined calls around it, outermost first, and last its own position. Empty if it has none.
    pub positions: Vec<Position>,
    pub record: Option<Record<'a>>,
}

/// A `DBG_VALUE`, `DBG_VALUE_LIST` or `DBG_INSTR_REF`.
pub(super) struct Record<'a> {
    pub name: &'a str,
    pub line: u32,
    pub bits: Range<u64>,
    pub is_reference: bool,
    pub is_entry_value: bool,
    operands: &'a str,
}

impl<'a> Code<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (mut blocks, mut labels, mut sources) =
            (Vec::<Block>::new(), rustc_hash::FxHashMap::default(), Vec::new());
        for line in text.lines() {
            // While slots are numbered, a line starts with its slot and a tab.
            let line = line
                .split_once('\t')
                .filter(|(slot, _)| !slot.contains(' '))
                .map_or(line, |(_, rest)| rest);
            if let Some(label) = line.strip_prefix("bb.") {
                labels.insert(leading_number(label), blocks.len());
                let rest = label.trim_start_matches(|c: char| c.is_ascii_digit());
                let name = rest.strip_prefix('.').or_else(|| after(rest, "%ir-block."));
                let origin = name.and_then(|name| name.split([' ', ',', ')', ':']).next());
                blocks.push(Block { origin, ..Block::default() });
            } else if let Some(list) = line.trim_start().strip_prefix("; predecessors:") {
                sources.extend(
                    list.split("%bb.").skip(1).map(|label| (blocks.len(), leading_number(label))),
                );
            } else if let (Some(block), Some(line)) = (blocks.last_mut(), line.strip_prefix("  ")) {
                let line = line.trim();
                if !(line.is_empty()
                    || line.starts_with("successors:")
                    || line.starts_with("liveins:"))
                {
                    block.instructions.push(Instruction::parse(line));
                }
            }
        }
        for (count, label) in sources {
            if let Some(block) = count.checked_sub(1) {
                blocks[block].predecessors.extend(labels.get(&label));
            }
        }
        Code { blocks }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction<'a>> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}

impl<'a> Instruction<'a> {
    fn parse(line: &'a str) -> Self {
        let (text, comment) = line
            .rsplit_once("; ")
            .filter(|(text, _)| text.contains("debug-location "))
            .unwrap_or((line, ""));
        let (places, declared) = comment.split_once(" line no:").unwrap_or((comment, ""));
        let mut positions: Vec<_> =
            places.trim_end_matches([' ', ']']).split(" @[ ").filter_map(position).collect();
        positions.reverse();
        Instruction {
            text,
            positions,
            record: Record::parse(text, leading_number(declared).unwrap_or(0)),
        }
    }

    /// Whether it leaves bytes in the object file.
    pub fn is_real(&self) -> bool {
        const MARKERS: [&str; 6] = [
            "CFI_INSTRUCTION",
            "EH_LABEL",
            "IMPLICIT_DEF",
            "KILL",
            "LIFETIME_START",
            "LIFETIME_END",
        ];
        !self.text.starts_with("DBG_") && !self.text.split(' ').any(|word| MARKERS.contains(&word))
    }

    pub fn is_call(&self) -> bool {
        self.text.contains("<regmask")
    }

    /// The number by which a `DBG_INSTR_REF` names its value.
    pub fn number(&self) -> Option<u32> {
        match self.text.strip_prefix("DBG_PHI ") {
            Some(operands) => leading_number(after(operands, ", ")?),
            None => leading_number(after(self.text, "debug-instr-number ")?),
        }
    }

    pub fn overwrites(&self, register: &str) -> bool {
        let names = |text| registers(text).any(|other| overlap(other, register));
        let results = self.text.split_once(" = ").map_or("", |(results, _)| results);
        let implicit =
            self.text.split("implicit-def ").skip(1).filter_map(|rest| rest.split(',').next());
        // The mask lists the registers that survive, though only the first few dozen.
        let mask = after(self.text, "<regmask").and_then(|rest| rest.split('>').next());
        !is_stack_pointer(register)
            && self.is_real()
            && (implicit.chain([results]).any(names) || mask.is_some_and(|mask| !names(mask)))
    }

    /// Its text without what only the compiler cares for.
    pub fn brief(&self) -> String {
        let end = [", <regmask", ", implicit", ", debug-location", " :: "]
            .iter()
            .filter_map(|it| self.text.find(it))
            .min();
        self.text[..end.unwrap_or(self.text.len())].replace("renamable ", "")
    }
}

impl<'a> Record<'a> {
    fn parse(text: &'a str, line: u32) -> Option<Self> {
        let (opcode, rest) = text.split_once(' ')?;
        if !matches!(opcode, "DBG_VALUE" | "DBG_VALUE_LIST" | "DBG_INSTR_REF") {
            return None;
        }
        let (before, rest) = rest.split_once("!\"")?;
        let (name, rest) = rest.split_once("\", !DIExpression(")?;
        let (expression, rest) = rest.split_once(')')?;
        // Operands come first in a `DBG_VALUE`, and up to LLVM 15 in a `DBG_INSTR_REF`.
        let operands = if before.is_empty() {
            rest.split(", debug-location").next()?
        } else {
            before.split(',').next()?
        };
        let fragment = after(expression, "DW_OP_LLVM_fragment, ").and_then(|fragment| {
            let (start, size) = fragment.split_once(", ")?;
            let start: u64 = start.parse().ok()?;
            Some(start..start.saturating_add(size.parse().ok()?))
        });
        Some(Record {
            name,
            line,
            bits: fragment.unwrap_or(0..u64::MAX),
            is_reference: opcode == "DBG_INSTR_REF",
            is_entry_value: expression.contains("DW_OP_LLVM_entry_value"),
            operands,
        })
    }

    pub fn has_value(&self) -> bool {
        !self.operands.contains("$noreg")
    }

    pub fn registers(&self) -> impl Iterator<Item = &'a str> {
        registers(self.operands)
    }

    /// The numbers of the instructions whose values it names.
    pub fn references(&self) -> impl Iterator<Item = u32> {
        let operands = if self.is_reference { self.operands } else { "" };
        operands.split("dbg-instr-ref(").filter_map(leading_number)
    }
}

/// Reads `file:line` or `file:line:column`.
fn position(text: &str) -> Option<Position> {
    let (rest, last) = text.rsplit_once(':')?;
    let last = last.parse().ok()?;
    let line = rest.rsplit_once(':').and_then(|(_, line)| line.parse().ok());
    Some(line.map_or((last, 0), |line| (line, last)))
}

fn registers(text: &str) -> impl Iterator<Item = &str> {
    text.split('$')
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric()).next())
}

fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.split_once(mark).map(|(_, rest)| rest)
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
