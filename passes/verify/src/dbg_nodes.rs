//! `dbg-malformed`: debug-info nodes for which LLVM discards all debug info.

use irlens_ir::field_words::{DI_FLAGS, ENCODINGS, MACRO_KINDS, SUBPROGRAM_FLAGS, TAGS};
use irlens_ir::{
    Expression, Field, FieldKind, FieldName as F, FieldWords, Metadata, Node, NodeClass, NodeKind,
    NodeSchema, Span,
};

use crate::checker::Checker;
use crate::{dbg_expressions, dbg_units};

/// The fields of `node` are all readable.
pub(crate) fn check(checker: &mut Checker<'_>, node: &Node, itself: &Metadata, span: Span) {
    let schema = NodeSchema::of(node.kind);
    let first = checker.found.len();
    for field in &node.fields {
        use Metadata::{Id, Node, String, Value};
        if let (Id(_) | Node(_) | String(_) | Value(_), Some((_, known))) =
            (&field.value, schema.field(field.name))
        {
            reference(checker, node.kind, field, known.kind);
        }
    }
    if node.kind != NodeKind::Location && checker.found.len() == first {
        Rules { checker, node, span }.check(itself);
    }
}

#[inline]
fn reference(checker: &mut Checker<'_>, owner: NodeKind, field: &Field, kind: FieldKind) {
    let (name, value, span) = (field.name.text(), &field.value, field.span());
    let class = match kind {
        FieldKind::Node(NodeClass::Any) => return,
        FieldKind::Node(class) | FieldKind::NonNull(class) => class,
        FieldKind::List(class) => return list(checker, field, class),
        FieldKind::Bound | FieldKind::Size => {
            let is_constant =
                matches!(value, Metadata::Value(_)) && owner != NodeKind::GenericSubrange;
            if is_constant || field.name == F::Rank || field.name == F::Offset {
                return;
            }
            NodeClass::Computed
        }
        _ => return,
    };
    let fits = checker.may_be(value, |node| match node.kind {
        // Code stands only in a definition; a declaration is part of a type.
        NodeKind::Subprogram if class == NodeClass::LocalScope => {
            matches!(owner, NodeKind::LocalVariable | NodeKind::Label) || is_definition(node)
        }
        // In LLVM 22 a member may give a bound.
        NodeKind::DerivedType if owner == NodeKind::SubrangeType => true,
        kind => class.admits(kind),
    });
    if !fits {
        let first = checker.found.len();
        let wanted = match checker.node(value) {
            Some(node) if class.admits(node.kind) => "a definition, not a declaration".to_owned(),
            _ => class.description(),
        };
        checker.malformed(span, format_args!("`{name}` must be {wanted}"));
        checker.relate(first, value);
    }
}

fn list(checker: &mut Checker<'_>, field: &Field, class: NodeClass) {
    let (name, span, first) = (field.name.text(), field.span(), checker.found.len());
    let is_list = checker.may_be_kind(&field.value, NodeKind::Tuple);
    well_formed!(checker, is_list, span, "`{name}` must be a list, `!{{…}}`");
    let Some(list) = checker.node(&field.value).filter(|_| is_list) else { return };
    let fits = |element: &Metadata| match (field.name, element) {
        (F::Types, Metadata::Null) => true,
        (F::Elements, _) => !element.is_null() || !checker.is_at_least(21),
        (F::Enums, _) => {
            checker.may_be(element, |it| class.admits(it.kind) && tag(it) == "enumeration_type")
        }
        (F::RetainedTypes, _) => {
            checker.may_be(element, |it| class.admits(it.kind) && !is_definition(it))
        }
        (F::RetainedNodes, _) if checker.is_at_least(23) => checker.may_be(element, |it| {
            class.admits(it.kind)
                || NodeClass::Type.admits(it.kind)
                || it.kind == NodeKind::GlobalVariableExpression
        }),
        _ => checker.may_be(element, |it| class.admits(it.kind)),
    };
    if let Some(element) = list.elements().find(|element| !fits(element)) {
        let wanted =
            if field.name == F::Enums { "an enumeration".to_owned() } else { class.description() };
        let shown = irlens_ir::excerpt(&element.to_string());
        checker.malformed(span, format_args!("`{shown}` in `{name}` must be {wanted}"));
        checker.relate(first, if element.is_null() { &field.value } else { element });
    }
}

/// Whether `node` is the subprogram of a function with a body.
#[inline]
pub(crate) fn is_definition(node: &Node) -> bool {
    node.kind == NodeKind::Subprogram
        && match node.get(F::SpFlags) {
            Metadata::Null => *node.get(F::IsDefinition) != Metadata::Bool(false),
            Metadata::Word(flags) if flags.contains("DISPFlagDefinition") => true,
            flags => has_flag(&SUBPROGRAM_FLAGS, flags, "DISPFlagDefinition"),
        }
}

fn has_flag(words: &FieldWords, flags: &Metadata, flag: &str) -> bool {
    words.value(flags).zip(words.number(flag)).is_some_and(|(flags, flag)| flags & flag != 0)
}

pub(crate) fn is_artificial(node: &Node) -> bool {
    has_flag(&DI_FLAGS, node.get(F::Flags), "DIFlagArtificial")
}

/// The tag without `DW_TAG_`. Empty if the node has none written.
fn tag(node: &Node) -> &str {
    TAGS.bare_word(node.get(F::Tag))
}

struct Rules<'r, 'a> {
    checker: &'r mut Checker<'a>,
    node: &'r Node,
    span: Span,
}

impl Rules<'_, '_> {
    fn has(&self, name: F) -> bool {
        !matches!(self.node.get(name), Metadata::Null)
    }

    fn is_set(&self, name: F) -> bool {
        self.node.get(name).as_unsigned().is_some_and(|number| number > 0)
    }

    /// Warns at the field `name`, or at the node if it has none.
    fn rule(&mut self, name: F, holds: bool, rule: &str) {
        if !holds {
            self.checker
                .malformed(self.node.field(name).map_or(self.span, |field| field.span()), rule);
        }
    }

    fn tagged(&mut self, tags: &[&str]) {
        if self.has(F::Tag) && !tags.contains(&tag(self.node)) {
            let (kind, tag) = (self.node.kind.text(), self.node.get(F::Tag));
            self.rule(F::Tag, false, &format!("a `!{kind}` cannot have the tag `{tag}`"));
        }
    }

    fn check(&mut self, itself: &Metadata) {
        let node = self.node;
        let is_named = || node.get(F::Name).as_str().is_some_and(|name| !name.is_empty());
        match node.kind {
            NodeKind::Expression => {
                let expression = Expression::of_node(node).unwrap_or_default();
                dbg_expressions::check(self.checker, &expression, self.span);
            }
            NodeKind::Subrange | NodeKind::GenericSubrange => self.subrange(),
            NodeKind::BasicType => self.tagged(&["base_type", "unspecified_type", "string_type"]),
            NodeKind::FixedPointType => self.tagged(&["base_type"]),
            NodeKind::StringType => self.tagged(&["string_type"]),
            NodeKind::DerivedType => self.derived_type(),
            NodeKind::CompositeType => self.composite_type(),
            NodeKind::SubroutineType => self.reference_flags(),
            NodeKind::File => self.checksum(),
            NodeKind::CompileUnit => dbg_units::check_unit(self.checker, node, itself, self.span),
            NodeKind::Subprogram => self.subprogram(itself),
            NodeKind::LexicalBlock => self.rule(
                F::Column,
                self.is_set(F::Line) || !self.is_set(F::Column),
                "a column needs a line",
            ),
            NodeKind::Module => self.rule(F::Name, is_named(), "a module needs a name"),
            NodeKind::Macro => {
                let is_macro = matches!(MACRO_KINDS.value(node.get(F::Type)), Some(1 | 2));
                self.rule(F::Type, is_macro, "a macro is defined or undefined");
                self.rule(F::Name, is_named(), "a macro needs a name");
            }
            NodeKind::MacroFile => {
                let is_start = matches!(MACRO_KINDS.value(node.get(F::Type)), Some(3) | None);
                self.rule(F::Type, is_start, "a macro file has the type `DW_MACINFO_start_file`");
            }
            NodeKind::TemplateValueParameter => self.tagged(&[
                "template_value_parameter",
                "GNU_template_template_param",
                "GNU_template_parameter_pack",
            ]),
            NodeKind::ImportedEntity => self.tagged(&["imported_module", "imported_declaration"]),
            NodeKind::GlobalVariable => {
                let is_declared = *node.get(F::IsDefinition) == Metadata::Bool(false);
                self.rule(
                    F::Type,
                    is_declared || self.has(F::Type),
                    "a global variable needs a `type`",
                );
            }
            NodeKind::LocalVariable => {
                let ty = self.checker.node(node.get(F::Type));
                let is_function = ty.is_some_and(|ty| ty.kind == NodeKind::SubroutineType);
                self.rule(F::Type, !is_function, "a variable cannot have the type of a function");
            }
            NodeKind::GlobalVariableExpression => {
                self.rule(F::Var, self.has(F::Var), "`var` must be a `!DIGlobalVariable`");
                let expression = self.checker.node(node.get(F::Expr)).and_then(Expression::of_node);
                if let (Some(variable), Some(expression)) =
                    (self.checker.node(node.get(F::Var)), expression)
                {
                    check_fragment(self.checker, &expression, variable, self.span);
                }
            }
            _ => {}
        }
    }

    fn subrange(&mut self) {
        let is_single = !self.has(F::Count) || !self.has(F::UpperBound);
        self.rule(
            F::UpperBound,
            is_single,
            "a subrange has a `count` or an `upperBound`, not both",
        );
        if self.node.kind == NodeKind::GenericSubrange {
            self.rule(
                F::LowerBound,
                self.has(F::LowerBound),
                "a generic subrange needs a `lowerBound`",
            );
            self.rule(F::Stride, self.has(F::Stride), "a generic subrange needs a `stride`");
        }
    }

    fn derived_type(&mut self) {
        const POINTERS: [&str; 3] = ["pointer_type", "reference_type", "rvalue_reference_type"];
        let (node, own) = (self.node, tag(self.node));
        let is_pointer = POINTERS.contains(&own);
        let is_static =
            own == "variable" && has_flag(&DI_FLAGS, node.get(F::Flags), "DIFlagStaticMember");
        if !is_pointer && !is_static {
            self.tagged(&[
                "member",
                "typedef",
                "const_type",
                "volatile_type",
                "restrict_type",
                "atomic_type",
                "immutable_type",
                "ptr_to_member_type",
                "inheritance",
                "friend",
                "set_type",
                "template_alias",
                "LLVM_ptrauth_type",
            ]);
        }
        let is_placed =
            node.get(F::DwarfAddressSpace).as_unsigned().is_some_and(|it| it != u32::MAX.into());
        self.rule(
            F::DwarfAddressSpace,
            is_pointer || !is_placed,
            "only a pointer has an address space",
        );
        if own == "ptr_to_member_type" && self.has(F::ExtraData) {
            let is_class =
                self.checker.may_be(node.get(F::ExtraData), |it| NodeClass::Type.admits(it.kind));
            self.rule(F::ExtraData, is_class, "`extraData` must be the type of the class");
        }
        if let Some(base) = self.checker.node(node.get(F::BaseType)).filter(|_| own == "set_type") {
            let is_discrete = matches!(ENCODINGS.value(base.get(F::Encoding)), Some(2 | 5..=8))
                || tag(base) == "enumeration_type"
                || base.kind == NodeKind::SubrangeType;
            self.rule(F::BaseType, is_discrete, "a set holds integers or enumerators");
        }
    }

    fn composite_type(&mut self) {
        let (node, own) = (self.node, tag(self.node));
        self.tagged(&[
            "structure_type",
            "array_type",
            "union_type",
            "enumeration_type",
            "class_type",
            "variant_part",
            "variant",
            "namelist",
        ]);
        self.reference_flags();
        let is_array = own == "array_type";
        for name in [F::DataLocation, F::Associated, F::Allocated, F::Rank] {
            self.rule(name, is_array || !self.has(name), "only an array has this field");
        }
        self.rule(F::BaseType, !is_array || self.has(F::BaseType), "an array needs a `baseType`");
        let is_variant = own == "variant_part" || !self.has(F::Discriminator);
        self.rule(F::Discriminator, is_variant, "only a variant part has a discriminator");
        let is_block = has_flag(&DI_FLAGS, node.get(F::Flags), "DIFlagReservedBit4");
        self.rule(F::Flags, !is_block, "`DIFlagReservedBit4` must not be set");
        if has_flag(&DI_FLAGS, node.get(F::Flags), "DIFlagVector") {
            let is_range =
                |it: &Node| matches!(it.kind, NodeKind::Subrange | NodeKind::SubrangeType);
            let fits = self.checker.may_be(node.get(F::Elements), |list| {
                matches!(&*list.fields, [only] if self.checker.may_be(&only.value, is_range))
            });
            self.rule(F::Elements, fits, "the `elements` of a vector are one subrange");
        }
    }

    fn reference_flags(&mut self) {
        let Some(flags) = DI_FLAGS.value(self.node.get(F::Flags)) else { return };
        for pair in [
            ["DIFlagLValueReference", "DIFlagRValueReference"],
            ["DIFlagTypePassByValue", "DIFlagTypePassByReference"],
        ] {
            if pair.iter().all(|flag| DI_FLAGS.number(flag).is_some_and(|flag| flags & flag != 0)) {
                self.rule(F::Flags, false, &format!("`{}` excludes `{}`", pair[0], pair[1]));
            }
        }
    }

    fn checksum(&mut self) {
        let digits = match self.node.get(F::Checksumkind).as_str() {
            Some("CSK_MD5") => 32,
            Some("CSK_SHA1") => 40,
            Some(_) => 64,
            None => return,
        };
        let sum = self.node.get(F::Checksum).as_str().unwrap_or_default();
        if sum.len() != digits || !sum.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            self.rule(
                F::Checksum,
                false,
                &format!("this checksum has {digits} hexadecimal digits"),
            );
        }
    }

    fn subprogram(&mut self, itself: &Metadata) {
        let node = self.node;
        self.rule(F::Line, self.has(F::File) || !self.is_set(F::Line), "a line needs a `file`");
        self.reference_flags();
        if is_definition(node) {
            self.rule(F::Unit, self.has(F::Unit), "the subprogram of a definition needs a `unit`");
            let is_declared =
                !self.checker.node(node.get(F::Declaration)).is_some_and(is_definition);
            self.rule(F::Declaration, is_declared, "`declaration` must not be a definition");
        } else {
            self.rule(F::Unit, !self.has(F::Unit), "a declaration has no `unit`");
            let is_plain = !self.has(F::Declaration) || !self.checker.is_at_least(17);
            self.rule(F::Declaration, is_plain, "a declaration has no `declaration`");
            let is_described = has_flag(&DI_FLAGS, node.get(F::Flags), "DIFlagAllCallsDescribed");
            self.rule(F::Flags, !is_described, "only a definition has `DIFlagAllCallsDescribed`");
        }
        let module = self.checker.module;
        let retained =
            self.checker.node(node.get(F::RetainedNodes)).filter(|_| self.checker.is_at_least(22));
        let is_foreign = |element: &&Metadata| {
            let named = self.checker.node(element).and_then(|it| match it.kind {
                NodeKind::GlobalVariableExpression => self.checker.node(it.get(F::Var)),
                _ => Some(it),
            });
            let Some(scope) = named.map(|it| it.get(F::Scope)) else {
                return false;
            };
            match module.subprogram_of(scope) {
                Some(owner) => {
                    owner != itself && (node.distinct || module.node(owner) != Some(node))
                }
                None => !self.checker.may_be(scope, |it| NodeClass::LocalScope.admits(it.kind)),
            }
        };
        if let Some(foreign) = retained.into_iter().flat_map(Node::elements).find(is_foreign) {
            let (first, shown) =
                (self.checker.found.len(), irlens_ir::excerpt(&foreign.to_string()));
            self.rule(
                F::RetainedNodes,
                false,
                &format!("`{shown}` has its scope outside this subprogram"),
            );
            self.checker.relate(first, foreign);
        }
    }
}

pub(crate) fn check_fragment(
    checker: &mut Checker<'_>,
    expression: &Expression,
    variable: &Node,
    span: Span,
) {
    // Front ends describe the members of an anonymous union as artificial variables that share
    // their storage, so a fragment may outgrow one.
    let Some(fragment) = expression.fragment().filter(|_| !is_artificial(variable)) else { return };
    let Some(size) = checker.module.type_size(variable.get(F::Type)) else { return };
    let (start, end) = (fragment.offset, fragment.end());
    if end > size {
        checker.malformed(
            span,
            format_args!("bits {start} to {end} lie outside a variable of {size} bits"),
        );
    } else if fragment.size == size {
        checker.malformed(span, "a fragment cannot be the whole variable");
    }
}
