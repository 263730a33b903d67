//! Laying out a function: lines, indentation, labels and comments.

use std::fmt::{self, Write};

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::commas;
use super::instruction::InstructionPrinter;
use super::names::{Names, Numbering};
use super::predecessors::{PREDECESSORS, lists_same_blocks, predecessors_comment};
use crate::edit::newline_of;
use crate::{BlockId, Function, InstructionId, Module, Name, Operand, Span, Spelling, Value};

/// The text that replaces `function.span`. The function must have had no errors.
pub fn print_function(module: &Module, function: &Function, numbering: Numbering) -> String {
    let mut printer = Printer::new(module, function, numbering);
    printer.print().expect("a string takes any text");
    printer.out
}

/// A label or an instruction of the source, with the text around it. Pieces tile the body.
#[derive(Clone, Copy)]
struct Piece {
    /// Whole lines of comments or blanks before it.
    gap: Span,
    /// From the gap to the thing itself.
    indent: Span,
    /// From the thing to the next piece: a comment and the line end.
    tail: Span,
    /// It is printed where it stood, rather than elsewhere or not at all.
    stays: bool,
    is_printed: bool,
    is_label: bool,
}

struct Printer<'a> {
    function: &'a Function,
    source: &'a str,
    instructions: InstructionPrinter<'a>,
    out: String,
    /// In source order. The last is the closing brace.
    pieces: Vec<Piece>,
    block_pieces: Vec<usize>,
    instruction_pieces: Vec<usize>,
    predecessors: SecondaryMap<BlockId, SmallVec<[BlockId; 2]>>,
    newline: &'static str,
    indent: &'a str,
    /// The source has `; preds =` comments, and they may be out of date.
    lists_predecessors: bool,
    /// The number that a value without a written name would get next.
    next_number: u32,
}

impl<'a> Printer<'a> {
    fn new(module: &Module, function: &'a Function, numbering: Numbering) -> Printer<'a> {
        let text = function.text();
        let newline = newline_of(text).unwrap_or_else(|| module.newline());
        let mut printer = Printer {
            function,
            source: &function.source,
            instructions: InstructionPrinter::new(
                module,
                function,
                Names::new(function, numbering),
            ),
            out: String::with_capacity(text.len() + text.len() / 8),
            pieces: Vec::with_capacity(function.original.0 + function.original.1 + 1),
            block_pieces: Vec::new(),
            instruction_pieces: Vec::with_capacity(function.original.0),
            predecessors: SecondaryMap::new(),
            newline,
            indent: "  ",
            lists_predecessors: false,
            next_number: 0,
        };
        printer.lists_predecessors = printer.edges_changed() && text.contains(PREDECESSORS);
        for block in function.blocks().filter(|_| printer.lists_predecessors) {
            function
                .successors(block)
                .for_each(|successor| printer.predecessors[successor].push(block));
        }
        printer.cut();
        printer
    }

    /// Where the line that `from` is on ends, if that is before `limit`; else `from`.
    fn after_line(&self, from: u32, limit: u32) -> u32 {
        let between = &self.source.as_bytes()[Span::new(from, limit).range()];
        let end = between.iter().position(|byte| b"\r\n".contains(byte));
        // A block comment may run on past the line end, and has to stay in one piece.
        match end.filter(|&end| {
            !between[..end].starts_with(b"/*") && !between[..end].windows(3).any(|w| w == b" /*")
        }) {
            Some(end) => {
                from + end as u32 + if between[end..].starts_with(b"\r\n") { 2 } else { 1 }
            }
            None => from,
        }
    }

    /// Cuts the source into pieces, and writes the header.
    fn cut(&mut self) {
        let function = self.function;
        let mut is_live = vec![false; function.blocks.len()];
        function.blocks().for_each(|block| is_live[block.index()] = true);
        let mut blocks = function.blocks.iter().take(function.original.1).peekable();
        let mut things: Vec<(Span, bool, bool, bool)> = Vec::with_capacity(self.pieces.capacity());
        for (id, instruction) in function.instructions.iter().take(function.original.0) {
            while let Some((id, block)) =
                blocks.next_if(|(_, block)| block.span.start <= instruction.span.start)
            {
                self.block_pieces.push(things.len());
                things.push((block.span, is_live[id.index()], is_live[id.index()], true));
            }
            let is_printed = function.block_of(id).is_some_and(|block| is_live[block.index()]);
            self.instruction_pieces.push(things.len());
            things.push((
                instruction.span,
                is_printed && !function.links[id.index()].moved,
                is_printed,
                false,
            ));
        }
        things.push((Span::new(function.span.end - 1, function.span.end), true, true, false));

        let open = function.header.body.map_or(function.span.start, |body| body.start + 1);
        let mut position = self.after_line(open, things[0].0.start);
        self.out.push_str(&self.source[Span::new(function.span.start, position)]);
        for (index, &(span, stays, is_printed, is_label)) in things.iter().enumerate() {
            let before = &self.source[Span::new(position, span.start)];
            let line = position + before.trim_end_matches([' ', '\t']).len() as u32;
            // A label that is not written leaves its indentation to its first instruction.
            let end = if span.is_empty() { line } else { span.end };
            let next =
                things.get(index + 1).filter(|_| !span.is_empty()).map_or(end, |next| next.0.start);
            let (gap, tail) =
                (Span::new(position, line), Span::new(end, self.after_line(end, next)));
            let indent = Span::new(line, span.start.min(end));
            self.pieces.push(Piece { gap, indent, tail, stays, is_printed, is_label });
            position = tail.end;
        }
        let first = function
            .instructions
            .iter()
            .take(function.original.0)
            .find(|found| !found.1.is_record());
        let indent =
            first.map(|found| self.pieces[self.instruction_pieces[found.0.index()]].indent);
        if let Some(indent) =
            indent.filter(|indent| self.source[..indent.start as usize].ends_with(['\n', '\r']))
        {
            self.indent = &self.source[indent];
        }
    }

    fn print(&mut self) -> fmt::Result {
        let function = self.function;
        for index in 0..function.arguments.len() as u32 {
            self.count(Value::Argument(index));
        }
        for block in function.blocks() {
            self.label(block)?;
            function.entries(block).try_for_each(|id| self.entry(id))?;
        }
        self.open(self.pieces.len() - 1);
        self.out.write_char('}')
    }

    /// Notes that `value` is defined here, and says whether its name could go unwritten.
    fn count(&mut self, value: Value) -> bool {
        let Some(&Name::Number(number)) = self.instructions.names.name(value) else { return false };
        std::mem::replace(&mut self.next_number, number.saturating_add(1)) == number
    }

    fn start_line(&mut self) {
        if !self.out.ends_with(['\n', '\r']) {
            self.out.push_str(self.newline);
        }
    }

    /// Writes what leads up to a piece that stays, with the comments of those before it that do not.
    fn open(&mut self, index: usize) {
        let first =
            self.pieces[..index].iter().rposition(|piece| piece.stays).map_or(0, |stays| stays + 1);
        for position in first..index {
            let piece = self.pieces[position];
            let (gap, tail) = (&self.source[piece.gap], &self.source[piece.tail]);
            if !(piece.is_label && gap.trim().is_empty()) {
                self.out.push_str(gap);
            }
            if !piece.is_printed && !tail.trim().is_empty() && !tail.contains(PREDECESSORS) {
                self.start_line();
                self.out.extend([self.indent, tail.trim_start()]);
            }
        }
        let Piece { gap, indent, .. } = self.pieces[index];
        if first < index && indent.is_empty() && gap.is_empty() {
            self.start_line();
        }
        self.out.push_str(&self.source[Span::new(gap.start, indent.end)]);
    }

    fn label(&mut self, block: BlockId) -> fmt::Result {
        let is_implied = self.count(block.into());
        let span = self.function[block].span;
        let piece = self.block_pieces.get(block.index()).copied();
        match piece {
            Some(index) => self.open(index),
            None => {
                self.start_line();
                self.out.push_str(self.newline);
            }
        }
        if span.is_empty() && is_implied {
            return Ok(());
        }
        if span.is_empty() {
            self.start_line();
        }
        let start = self.out.len();
        match self.instructions.names.name(block.into()) {
            Some(name) if span.is_empty() || self.instructions.names.is_changed(block.into()) => {
                write!(self.out, "{name}:")?
            }
            _ => self.out.push_str(&self.source[span]),
        }
        let tail =
            piece.filter(|_| !span.is_empty()).map(|index| &self.source[self.pieces[index].tail]);
        let comment = self.lists_predecessors.then(|| {
            let from = self.predecessors[block].iter().rev();
            let names = from.map(|&from| self.instructions.names.value(from.into()));
            predecessors_comment(self.out.len() - start, commas(names))
        });
        let is_current = |tail: &&str| {
            !tail.trim().starts_with(PREDECESSORS)
                || comment.as_ref().is_none_or(|comment| lists_same_blocks(tail, comment))
        };
        match (tail.filter(is_current), &comment) {
            (Some(tail), _) => self.out.push_str(tail),
            (None, Some(comment)) if !self.predecessors[block].is_empty() => {
                self.out.extend([comment, self.newline])
            }
            _ => self.out.push_str(self.newline),
        }
        Ok(())
    }

    /// Whether any edge, or the name of any block, differs from the source.
    fn edges_changed(&self) -> bool {
        let function = self.function;
        let is_changed = |id: InstructionId| {
            let link = function.links[id.index()];
            let is_retargeted =
                |operand: &Operand| operand.replaced && operand.value.block().is_some();
            link.moved || link.rebuilt || function[id].operands.iter().any(is_retargeted)
        };
        function.blocks().count() != function.original.1
            || function.blocks().any(|block| {
                self.instructions.names.is_changed(block.into())
                    || function.terminator(block).is_some_and(is_changed)
            })
    }

    fn entry(&mut self, id: InstructionId) -> fmt::Result {
        let is_implied = self.count(id.into());
        let index = self.instruction_pieces.get(id.index()).copied();
        match index.filter(|&index| self.pieces[index].stays) {
            Some(index) => self.open(index),
            None => {
                self.start_line();
                // LLVM indents records twice.
                let is_record = self.function[id]
                    .record()
                    .is_some_and(|record| record.spelling == Spelling::Record);
                self.out.extend([self.indent, if is_record { self.indent } else { "" }]);
            }
        }
        self.instructions.write(&mut self.out, id, is_implied)?;
        let piece = index
            .map(|index| self.pieces[index])
            .filter(|piece| piece.stays || !piece.tail.is_empty());
        self.out.write_str(piece.map_or(self.newline, |piece| &self.source[piece.tail]))
    }
}
