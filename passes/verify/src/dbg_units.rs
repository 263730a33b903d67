//! `dbg-malformed`: what ties debug info to the module and to its globals.

use irlens_ir::{FieldName, Global, GlobalKind, Metadata, Node, NodeKind, Span, Symbol, excerpt};

use crate::checker::Checker;

const UNITS: &str = "llvm.dbg.cu";

/// Named metadata whose name starts with `llvm.dbg.`.
pub(crate) fn check_list(checker: &mut Checker<'_>, name: &str, list: &Node, span: Span) {
    if name != UNITS {
        return checker.malformed(span, format_args!("`!{}` is a reserved name", excerpt(name)));
    }
    for unit in &list.fields {
        let is_unit = checker.may_be_kind(&unit.value, NodeKind::CompileUnit);
        well_formed!(checker, is_unit, unit.span(), "`!llvm.dbg.cu` lists only compile units");
    }
    if !list.fields.is_empty() {
        version_flag(checker, span);
    }
}

/// Whether `!name` has a syntax error, or an operand that is undefined or has one.
fn is_unfinished(checker: &Checker<'_>, name: &str) -> bool {
    let definitions = checker.module.lookup_all(&Symbol::NamedMetadata(name.into()));
    definitions.iter().any(|found| found.entity.broken)
        || checker.module.named_metadata(name).any(|operand| checker.node(operand).is_none())
}

fn version_flag(checker: &mut Checker<'_>, span: Span) {
    let version = checker.module.flag("Debug Info Version").and_then(Metadata::as_unsigned);
    well_formed!(
        checker,
        version == Some(3) || is_unfinished(checker, "llvm.module.flags"),
        span,
        "LLVM drops all debug info unless the module flag \"Debug Info Version\" is 3"
    );
}

pub(crate) fn check_unit(checker: &mut Checker<'_>, unit: &Node, itself: &Metadata, span: Span) {
    let is_listed = checker.module.named_metadata(UNITS).any(|listed| listed == itself)
        || is_unfinished(checker, UNITS);
    well_formed!(checker, is_listed, span, "this compile unit is not listed in `!llvm.dbg.cu`");
    let file = checker.node(unit.get(FieldName::File));
    let is_nameless = file.is_some_and(|file| file.get(FieldName::Filename).as_str() == Some(""));
    well_formed!(checker, !is_nameless, span, "the file of a compile unit needs a name");
}

/// The `!dbg` attachments of a variable or a function.
pub(crate) fn check_global(checker: &mut Checker<'_>, global: &Global) {
    for (index, attachment) in global.attachments.iter().filter(|it| it.name == "dbg").enumerate() {
        let (value, span, first) = (&attachment.value, attachment.span, checker.found.len());
        let Some(node) = checker.node(value) else { continue };
        let is_subprogram = node.kind == NodeKind::Subprogram;
        let (fits, wanted) = match global.kind {
            GlobalKind::Function if global.is_declaration() => {
                (is_subprogram && !node.distinct, "a `!DISubprogram` that is not `distinct`")
            }
            GlobalKind::Function => (is_subprogram && node.distinct, "a `distinct !DISubprogram`"),
            _ => {
                (node.kind == NodeKind::GlobalVariableExpression, "a `!DIGlobalVariableExpression`")
            }
        };
        well_formed!(checker, fits, span, "this `!dbg` must be {wanted}");
        checker.relate(first, value);
        if let (Some(_), Metadata::Id(id)) = (global.body, value) {
            well_formed!(checker, index == 0, span, "a function has only one `!dbg`");
            let owner =
                checker.module.lookup(&Symbol::Describes(*id)).and_then(|it| it.entity.global());
            if let Some(owner) = owner.filter(|owner| fits && owner.name != global.name) {
                let (first, name) = (checker.found.len(), excerpt(&owner.name.to_string()));
                checker.malformed(span, format_args!("`!{id}` already describes `@{name}`"));
                checker.relate_to(first, Symbol::Global(owner.name.clone()));
            }
        }
    }
}
