//! Lowering both spellings of a debug record to one model.

use irlens_syntax::{Element, SyntaxKind as S};
use smallvec::SmallVec;

use super::body::BodyLowerer;
use super::constants::parts;
use crate::{
    Assignment, Detail, Expression, Instruction, Keyword as K, NodeKind, Opcode, Operand, Record,
    RecordKind, Span, Spelling, Type, dwarf,
};

type Arguments<'tree> = SmallVec<[Element<'tree>; 7]>;

impl BodyLowerer<'_> {
    /// Lowers `node` into `instruction` if it is a record or a well-shaped `llvm.dbg.*` call.
    #[inline]
    pub(super) fn record(&mut self, node: Element<'_>, instruction: &mut Instruction) -> bool {
        let lowered = match node.kind() {
            S::DebugRecord => self.written_record(node, instruction),
            _ if matches!(node.keyword(), K::Call | K::Tail | K::Notail) => {
                self.intrinsic(node, instruction)
            }
            _ => None,
        };
        let Some(record) = lowered else { return false };
        (instruction.opcode, instruction.detail) =
            (Opcode::Record, Detail::Record(Box::new(record)));
        true
    }

    fn written_record(
        &mut self,
        node: Element<'_>,
        instruction: &mut Instruction,
    ) -> Option<Record> {
        let mut children = node.children();
        let name = self.lowerer.text_of(children.next()?).strip_prefix("#dbg_")?;
        let mut arguments: Arguments<'_> = children.collect();
        instruction.debug_location = self.lowerer.metadata(arguments.pop()?);
        self.record_of(name, Spelling::Record, &arguments)
    }

    fn intrinsic(&mut self, node: Element<'_>, instruction: &mut Instruction) -> Option<Record> {
        let name = self.lowerer.text_of(node.child(S::Operand)?).strip_prefix("@llvm.dbg.")?;
        let list = node.child(S::ArgumentList)?;
        let mut written: Arguments<'_> = list.children().collect();
        // Before LLVM 6 a value had an offset. LLVM drops the call unless that is zero.
        let offset = (name == "value" && written.len() == 4).then(|| written.remove(1));
        let metadata = |argument: &Element<'_>| argument.keyword() == K::Metadata;
        let arguments =
            written.iter().map(|argument| parts(*argument).1.filter(|_| metadata(argument)));
        let mut record = self.record_of(
            name,
            Spelling::Intrinsic,
            &arguments.collect::<Option<Arguments<'_>>>()?,
        )?;
        if offset
            .and_then(|offset| parts(offset).1)
            .is_some_and(|offset| self.lowerer.text_of(offset) != "0")
        {
            record.locations.clear();
        }
        instruction.flags = instruction.flags.with(node.keyword());
        for attachment in node.children().filter(|child| child.kind() == S::Attachment) {
            self.attach(attachment, list.span().end, instruction);
        }
        Some(record)
    }

    fn record_of(
        &mut self,
        name: &str,
        spelling: Spelling,
        arguments: &[Element<'_>],
    ) -> Option<Record> {
        let kind = match (name, arguments.len()) {
            ("value" | "addr", 3) => RecordKind::Value,
            ("declare", 3) => RecordKind::Declare,
            ("declare_value", 3) => RecordKind::DeclareValue,
            ("assign", 6) => RecordKind::Assign,
            ("label", 1) => RecordKind::Label,
            _ => return None,
        };
        let mut defect = None;
        let (locations, is_list, variable, mut expression) = match *arguments {
            [location, variable, expression, ..] => (
                self.locations(location, &mut defect),
                self.lowerer.is_node(location, "!DIArgList"),
                variable,
                self.expression(expression, &mut defect),
            ),
            _ => (SmallVec::new(), false, arguments[0], Expression::default()),
        };
        if name == "addr" {
            expression.0.insert(expression.without_fragment().len(), dwarf::OP_DEREF);
        }
        let assignment = match *arguments {
            [_, _, _, id, address, expression] => {
                if self.lowerer.is_node(address, "!DIArgList") {
                    defect = Some((address.span(), "a single value or `!{}`"));
                }
                let (id, address) =
                    (self.lowerer.metadata(id), self.locations(address, &mut defect).pop());
                Some(Box::new(Assignment {
                    id,
                    address,
                    expression: self.expression(expression, &mut defect),
                }))
            }
            _ => None,
        };
        let variable = match variable.kind() {
            S::Operand => {
                defect = Some((variable.span(), "a metadata node"));
                crate::Metadata::Null
            }
            _ => self.lowerer.metadata(variable),
        };
        Some(Record {
            kind,
            spelling,
            locations,
            is_list,
            variable,
            expression,
            assignment,
            defect,
        })
    }

    fn locations(
        &mut self,
        element: Element<'_>,
        defect: &mut Option<(Span, &'static str)>,
    ) -> SmallVec<[Operand; 1]> {
        if element.kind() == S::Operand {
            return SmallVec::from_buf([self.operand(element, Type::Unknown).0]);
        }
        let mut locations = SmallVec::new();
        if self.lowerer.is_node(element, "!DIArgList") {
            for child in element.children().skip(1) {
                match child.kind() {
                    S::Operand => locations.push(self.operand(child, Type::Unknown).0),
                    _ => {
                        self.lowerer.invalid(child.span(), "a `!DIArgList` holds only typed values")
                    }
                }
            }
            return locations;
        }
        let metadata = self.lowerer.metadata(element);
        let is_empty =
            |node: &crate::Node| node.fields.is_empty() || node.kind == NodeKind::Unknown;
        if !self.module.node(&metadata).map_or(element.kind() == S::MetadataId, is_empty) {
            *defect = Some((element.span(), "a value, a `!DIArgList` or `!{}`"));
        }
        locations
    }

    fn expression(
        &mut self,
        element: Element<'_>,
        defect: &mut Option<(Span, &'static str)>,
    ) -> Expression {
        let expression =
            (element.kind() != S::Operand).then(|| self.lowerer.dwarf_expression(element));
        expression.flatten().unwrap_or_else(|| {
            *defect = Some((element.span(), "a `!DIExpression`"));
            Expression::default()
        })
    }
}
