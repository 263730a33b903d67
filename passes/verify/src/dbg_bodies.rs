//! `dbg-malformed`: the locations and records in a function body.

use irlens_ir::{
    AttributeSlot, ConstantKind, FieldName, Fragment, Function, Global, Instruction, InstructionId,
    Keyword as K, Metadata, Node, NodeKind, Opcode, Place, Record, RecordKind, Span, Spelling,
    Type, Value, dwarf, excerpt,
};
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::{dbg_expressions, fields};

pub(crate) fn check(checker: &mut Checker<'_>, function: &Function) {
    let own = function.header.debug_attachment();
    let own =
        Some(own).filter(|own| checker.node(own).is_some_and(|it| it.kind == NodeKind::Subprogram));
    let (subprograms, parameters, declared) = Default::default();
    let (spelling, last_location) = (None, None);
    let mut body =
        Body { checker, function, own, subprograms, parameters, declared, spelling, last_location };
    for block in function.blocks() {
        // The first of the records since the last instruction.
        let mut waiting: Option<Span> = None;
        for id in function.entries(block) {
            let instruction = &function[id];
            body.location(instruction);
            if let Some(record) = instruction.record() {
                waiting.get_or_insert(instruction.span);
                body.record(instruction, record);
                continue;
            }
            if let Some(span) = waiting.take().filter(|_| instruction.opcode == Opcode::Phi) {
                body.checker.malformed(span, "a record cannot stand before a phi");
            }
            body.instruction(id);
        }
    }
}

struct Body<'b, 'a> {
    checker: &'b mut Checker<'a>,
    function: &'b Function,
    /// The function's own subprogram.
    own: Option<&'b Metadata>,
    /// By the number of a scope, its subprogram; of a location, that of its outermost scope.
    subprograms: FxHashMap<u32, Option<&'b Metadata>>,
    /// By the number of a parameter, the variable that stands for it.
    parameters: FxHashMap<u64, &'b Metadata>,
    /// The latest declare of each fragment of a variable that is not inlined, if of an `alloca`.
    declared: FxHashMap<(&'b Metadata, Fragment), (Value, Span)>,
    spelling: Option<Spelling>,
    /// The number of the last location that was found sound, which the next often repeats.
    last_location: Option<u32>,
}

impl<'b, 'a: 'b> Body<'b, 'a> {
    fn remembered(
        &mut self,
        key: &'b Metadata,
        find: impl FnOnce(&Checker<'a>) -> Option<&'b Metadata>,
    ) -> Option<&'b Metadata> {
        match key {
            Metadata::Id(id) => *self.subprograms.entry(*id).or_insert_with(|| find(self.checker)),
            _ => find(self.checker),
        }
    }

    fn subprogram(&mut self, scope: &'b Metadata) -> Option<&'b Metadata> {
        self.remembered(scope, |checker| checker.module.subprogram_of(scope))
    }

    /// Whether two subprograms are known to be different ones.
    fn differ(&self, left: Option<&Metadata>, right: Option<&Metadata>) -> bool {
        left.zip(right).is_some_and(|(left, right)| {
            left != right
                && self
                    .checker
                    .node(left)
                    .is_some_and(|it| it.distinct || Some(it) != self.checker.node(right))
        })
    }

    #[inline]
    fn location(&mut self, instruction: &'b Instruction) {
        let (location, span) = (&instruction.debug_location, instruction.span);
        match location {
            Metadata::Null => return,
            Metadata::Id(id) if self.last_location == Some(*id) => return,
            _ => fields::check_use(self.checker, location, span),
        }
        let (Some(node), first) = (self.checker.node(location), self.checker.found.len()) else {
            return;
        };
        if node.kind == NodeKind::Location {
            self.belongs_here(node, span);
        } else {
            self.checker.malformed(span, "the location must be a `!DILocation`");
        }
        self.checker.relate(first, location);
        if let (Metadata::Id(id), true) = (location, self.checker.found.len() == first) {
            self.last_location = Some(*id);
        }
    }

    #[inline]
    fn belongs_here(&mut self, location: &'b Node, span: Span) {
        if self.own.is_none() {
            return;
        }
        let outermost = match location.get(FieldName::InlinedAt) {
            Metadata::Null => self.subprogram(location.get(FieldName::Scope)),
            call => self.remembered(call, |checker| {
                let outermost = checker.module.inline_chain(call).last()?;
                checker
                    .module
                    .subprogram_of(outermost.scope)
                    .filter(|_| outermost.inlined_at.is_null())
            }),
        };
        if self.differ(outermost, self.own) {
            self.checker
                .malformed(span, "this location lies in the subprogram of another function");
        }
    }

    #[inline]
    fn instruction(&mut self, id: InstructionId) {
        let (function, module) = (self.function, self.checker.module);
        let instruction = &function[id];
        if self.own.is_some() && instruction.debug_location.is_null() {
            let callee = function.callee(id).and_then(|name| module.global(name));
            let is_inlinable = |it: &Global| {
                it.body.is_some() && !it.is_interposable() && !it.debug_attachment().is_null()
            };
            well_formed!(
                self.checker,
                !callee.is_some_and(is_inlinable),
                instruction.span,
                "this call could be inlined, so it needs a `!dbg` location"
            );
        }
        for attachment in &instruction.attachments {
            let (value, span) = (&attachment.value, attachment.span);
            match attachment.name.as_str() {
                "DIAssignID" => {
                    let is_intrinsic =
                        function.callee(id).is_some_and(crate::constants::is_intrinsic_name);
                    let assigns = is_intrinsic
                        || matches!(instruction.opcode, Opcode::Alloca | Opcode::Store);
                    well_formed!(self.checker, assigns, span, "this instruction assigns nothing");
                    let is_id = self.checker.may_be_kind(value, NodeKind::AssignId);
                    well_formed!(self.checker, is_id, span, "expected a `!DIAssignID`");
                }
                "llvm.loop" => {
                    let elements = module.node(value).into_iter().flat_map(Node::elements).skip(1);
                    for location in
                        elements.filter_map(|it| module.node_of_kind(it, NodeKind::Location))
                    {
                        self.belongs_here(location, span);
                    }
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, instruction: &'b Instruction, record: &'b Record) {
        let (span, first) = (instruction.span, self.checker.found.len());
        if self.spelling.replace(record.spelling).is_some_and(|last| last != record.spelling) {
            self.checker.error(span, "`#dbg_…` records and `llvm.dbg.*` calls cannot be mixed");
        }
        if let Some((span, wanted)) = record.defect {
            return self.checker.malformed(span, format_args!("expected {wanted}"));
        }
        fields::check_use(self.checker, &record.variable, span);
        let kind =
            if record.describes_variable() { NodeKind::LocalVariable } else { NodeKind::Label };
        let (is_described, wanted) =
            (self.checker.may_be_kind(&record.variable, kind), kind.text());
        well_formed!(self.checker, is_described, span, "this record must describe a `!{wanted}`");
        well_formed!(
            self.checker,
            !instruction.debug_location.is_null(),
            span,
            "this record needs a `!dbg` location"
        );
        let Some(variable) = self.checker.node(&record.variable).filter(|_| is_described) else {
            return;
        };
        if let Some(location) = self.checker.module.location(&instruction.debug_location) {
            let (declared, used) =
                (self.subprogram(variable.get(FieldName::Scope)), self.subprogram(location.scope));
            well_formed!(
                self.checker,
                !self.differ(declared, used),
                span,
                "this record's location lies in another subprogram than what it describes"
            );
            if self.own.is_some() && location.inlined_at.is_null() && record.describes_variable() {
                self.parameter(record, variable, span);
                self.declare(record, span);
            }
        }
        self.operands(record, variable, span);
        for found in &mut self.checker.found[first..] {
            found.variable = variable.get(FieldName::Name).as_str().map(Into::into);
        }
    }

    fn parameter(&mut self, record: &'b Record, variable: &Node, span: Span) {
        let Some(number @ 1..) = variable.get(FieldName::Arg).as_unsigned() else { return };
        let earlier = self.parameters.insert(number, &record.variable);
        if self.differ(earlier, Some(&record.variable)) {
            let first = self.checker.found.len();
            self.checker
                .malformed(span, format_args!("another variable is parameter {number} too"));
            earlier.inspect(|earlier| self.checker.relate(first, earlier));
        }
    }

    /// A declare holds for the whole function, so of two a debugger gets only one.
    fn declare(&mut self, record: &'b Record, span: Span) {
        let (RecordKind::Declare, [address]) = (record.kind, &record.locations[..]) else { return };
        if address.value.instruction().is_some_and(|id| self.function[id].opcode == Opcode::Alloca)
            && let Some((other, place)) =
                self.declared.insert((&record.variable, record.fragment()), (address.value, span))
            && other != address.value
        {
            let other = excerpt(&self.function.display(other).to_string());
            self.checker.malformed(
                span,
                format_args!("a debugger cannot tell this from the declare of `{other}`"),
            );
            let found = self
                .checker
                .found
                .pop()
                .map(|it| it.with_related(Place::Here(place), "declared here"));
            self.checker.found.extend(found);
        }
    }

    fn operands(&mut self, record: &Record, variable: &Node, span: Span) {
        let (function, expression) = (self.function, &record.expression);
        if let Some(assignment) = &record.assignment {
            let is_id = self.checker.may_be_kind(&assignment.id, NodeKind::AssignId);
            well_formed!(self.checker, is_id, span, "the fourth operand must be a `!DIAssignID`");
            dbg_expressions::check(self.checker, &assignment.expression, span);
        }
        if let (RecordKind::Declare, [address], false) =
            (record.kind, &record.locations[..], record.is_list)
        {
            let ty = function.type_of(address.value);
            let is_address = ty.is_pointer()
                || ty.is_int()
                || ty == Type::Unknown
                || !self.checker.is_at_least(21);
            well_formed!(self.checker, is_address, address.span, "a declare takes an address");
        }
        let is_plain = expression.0.is_empty() && record.locations.len() < 2;
        if is_plain || !dbg_expressions::check(self.checker, expression, span) {
            return;
        }
        crate::dbg_nodes::check_fragment(self.checker, expression, variable, span);
        if function.is_kill(record) {
            return;
        }
        if !record.locations.is_empty() {
            dbg_expressions::check_stack(self.checker, expression, record.locations.len(), span);
        }
        if expression.has(dwarf::OP_LLVM_ENTRY_VALUE) && self.checker.is_at_least(17) {
            let is_async = record.locations.iter().all(|location| match location.value {
                Value::Argument(index) => function
                    .header
                    .attributes
                    .get(AttributeSlot::Parameter(index), K::Swiftasync)
                    .is_some(),
                value => {
                    function.as_constant(value).is_some_and(|it| it.kind == ConstantKind::Invalid)
                }
            });
            well_formed!(
                self.checker,
                is_async,
                span,
                "in IR only a `swiftasync` parameter has an entry value"
            );
        }
    }
}
