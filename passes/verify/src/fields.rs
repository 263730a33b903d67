//! The fields of metadata nodes against their schema: what LLVM cannot even read.

use irlens_ir::{
    Code, Constant, ConstantKind, Field, FieldKind, FieldName as F, FieldWords, Metadata, Node,
    NodeKind, NodeSchema, Span, did_you_mean, excerpt,
};
use irlens_syntax::releases::{OLDEST, before, since};

use crate::checker::Checker;
use crate::constants::{self, Role};
use crate::dbg_nodes;

/// Checks a constant operand, which unlike a part of another constant may be metadata.
pub(crate) fn check_operand(
    checker: &mut Checker<'_>,
    constant: &Constant,
    span: Span,
    role: Role,
) {
    match &constant.kind {
        ConstantKind::Metadata(metadata) => check_use(checker, metadata, span),
        _ => constants::check(checker, constant, span, role),
    }
}

/// Checks metadata where it is used, which may be where it is written.
#[inline]
pub(crate) fn check_use(checker: &mut Checker<'_>, metadata: &Metadata, span: Span) {
    match metadata {
        Metadata::Node(node) => check(checker, node, metadata, span),
        Metadata::Value(constant) => constants::check(checker, constant, span, Role::Reference),
        _ => {}
    }
}

/// Checks `node`, which `itself` is or names. Faults of the node as a whole go to `span`.
pub(crate) fn check(checker: &mut Checker<'_>, node: &Node, itself: &Metadata, span: Span) {
    if node.kind == NodeKind::Unknown {
        return;
    }
    for field in &node.fields {
        check_use(checker, &field.value, field.span());
    }
    if node.kind == NodeKind::ArgList {
        let is_inline = matches!(itself, Metadata::Node(_));
        ensure!(checker, is_inline, span, "a `!DIArgList` stands only in a debug record");
    } else {
        check_alone(checker, node, itself, span);
    }
}

/// Like [`check`], but without what is written inside the node, so it may be of another segment.
pub(crate) fn check_alone(checker: &mut Checker<'_>, node: &Node, itself: &Metadata, span: Span) {
    if !matches!(node.kind, NodeKind::Unknown | NodeKind::Tuple) && is_readable(checker, node, span)
    {
        dbg_nodes::check(checker, node, itself, span);
    }
}

fn is_readable(checker: &mut Checker<'_>, node: &Node, span: Span) -> bool {
    let (schema, kind, first) = (NodeSchema::of(node.kind), node.kind.text(), checker.found.len());
    ensure!(checker, before(schema.since), schema.since == OLDEST, span, "there is no `!{kind}`");
    let mut seen: u64 = 0;
    for field in
        node.fields.iter().filter(|field| !matches!(field.name, F::Positional | F::Unknown))
    {
        let (name, span) = (field.name.text(), field.span());
        let Some((place, known)) = schema.field(field.name) else {
            let hint = did_you_mean(name, schema.fields.iter().map(|known| known.name.text()));
            checker.unknown_word(
                Code::InvalidIr,
                span,
                format_args!("`!{kind}` has no field `{name}`{hint}"),
            );
            continue;
        };
        ensure!(checker, seen & 1 << place == 0, span, "`{name}` is given twice");
        seen |= 1 << place;
        let is_old = known.since == OLDEST;
        ensure!(checker, before(known.since), is_old, span, "`!{kind}` has no field `{name}`");
        value(checker, field, known.kind);
    }
    if schema.required & !seen != 0 {
        let missing =
            schema.fields.iter().filter(|it| it.required && node.field(it.name).is_none());
        let names: Vec<&str> = missing.map(|field| field.name.text()).collect();
        let end = Span::new(span.end.saturating_sub(1), span.end);
        checker.error(end, format_args!("`!{kind}` needs `{}`", names.join("` and `")));
    }
    if node.kind != NodeKind::Location {
        whole(checker, node, span);
    }
    checker.found[first..].iter().all(|found| found.is_unknown_word)
}

#[inline]
fn value(checker: &mut Checker<'_>, field: &Field, kind: FieldKind) {
    use Metadata::*;
    let is_node = matches!(field.value, Id(_) | Node(_) | String(_) | Value(_));
    let (name, span) = (field.name.text(), field.span());
    let (fits, wanted) = match (kind, &field.value) {
        (FieldKind::Unsigned(bits), value) => {
            let most = u64::MAX >> (64 - bits);
            let fits =
                matches!(value, Unsigned(number) if *number <= most) || is_hexadecimal(value);
            return ensure!(checker, fits, span, "`{name}` takes a number from 0 to {most}");
        }
        (FieldKind::Node(_) | FieldKind::List(_), value) => {
            (is_node || value.is_null(), "a node or `null`")
        }
        (FieldKind::NonNull(_), _) => (is_node, "a node"),
        (FieldKind::Text, value) => (matches!(value, Text(_)), "a string in quotes"),
        (FieldKind::Bool, value) => (matches!(value, Bool(_)), "`true` or `false`"),
        (FieldKind::Word(words), _) => return word(checker, field, words, false),
        (FieldKind::Flags(words), _) => return word(checker, field, words, true),
        (FieldKind::Size, Unsigned(_)) => return,
        (FieldKind::Size, value) => {
            let fits =
                is_hexadecimal(value) || (checker.is_at_least(21) && (is_node || value.is_null()));
            (fits, "a number of bits")
        }
        (FieldKind::Signed(bits), value) => (is_signed(value, bits), "a signed number"),
        (FieldKind::Bound, Negative(count)) if field.name == F::Count => {
            (*count == -1, "-1 or more")
        }
        (FieldKind::Bound, value) => {
            let is_absent = value.is_null() && field.name != F::Count;
            (is_node || is_absent || is_signed(value, 64), "a signed number of 64 bits or a node")
        }
        (FieldKind::Integer, Word(digits)) => (
            is_hexadecimal(&field.value) || digits.ends_with(|it: char| it.is_ascii_digit()),
            "a number",
        ),
        (FieldKind::Integer, value) => (matches!(value, Unsigned(_) | Negative(_)), "a number"),
        (FieldKind::Operands, value) => (matches!(value, Node(_)), "a list in braces"),
    };
    ensure!(checker, fits, span, "`{name}` takes {wanted}");
}

fn is_hexadecimal(value: &Metadata) -> bool {
    matches!(value, Metadata::Word(word) if word.starts_with("u0x") || word.starts_with("s0x"))
}

fn is_signed(value: &Metadata, bits: u32) -> bool {
    match *value {
        Metadata::Unsigned(number) => number >> (bits - 1) == 0,
        Metadata::Negative(number) => matches!(number >> (bits - 1), 0 | -1),
        _ => is_hexadecimal(value),
    }
}

fn word(checker: &mut Checker<'_>, field: &Field, words: &FieldWords, is_set: bool) {
    let (name, span, what) = (field.name.text(), field.span(), words.description);
    let written = match &field.value {
        Metadata::Word(written) if is_set || !written.contains('|') => written,
        value => {
            let fits =
                matches!((value, words.limit), (Metadata::Unsigned(it), Some(most)) if *it <= most);
            return ensure!(checker, fits, span, "`{name}` takes a {what}");
        }
    };
    if words.value(&field.value).is_some() || is_hexadecimal(&field.value) {
        return;
    }
    let mut parts = written.split(" | ");
    if let Some(unknown) = parts.find(|it| words.number(it).is_none() && it.parse::<u32>().is_err())
    {
        let message = format!(
            "unknown {what} `{}`{}",
            excerpt(unknown),
            did_you_mean(unknown, words.words())
        );
        checker.unknown_word(Code::Syntax, span, message);
    }
}

/// What LLVM's parser asks of several fields at once.
fn whole(checker: &mut Checker<'_>, node: &Node, span: Span) {
    let has = |name: F| node.field(name).is_some();
    let kind = node.kind.text();
    if node.kind == NodeKind::Subprogram {
        ensure!(checker, since(23), has(F::Type), span, "a `!{kind}` needs a `type`");
    }
    let (holds, rule) = match node.kind {
        NodeKind::AssignId => (node.distinct, "must be `distinct`"),
        NodeKind::CompileUnit if !node.distinct => (false, "must be `distinct`"),
        NodeKind::CompileUnit => (
            has(F::Language) != has(F::SourceLanguageName),
            "needs either `language` or `sourceLanguageName`",
        ),
        NodeKind::Subprogram => {
            (node.distinct || !dbg_nodes::is_definition(node), "of a definition must be `distinct`")
        }
        NodeKind::File => {
            (has(F::Checksumkind) == has(F::Checksum), "has `checksumkind` and `checksum` together")
        }
        NodeKind::GlobalVariable => (node.get(F::Name).as_str() != Some(""), "has no empty `name`"),
        NodeKind::Enumerator => {
            let is_negative = matches!(node.get(F::Value), Metadata::Negative(..0));
            (
                !is_negative || *node.get(F::IsUnsigned) != Metadata::Bool(true),
                "is unsigned but negative",
            )
        }
        _ => return,
    };
    ensure!(checker, holds, span, "a `!{kind}` {rule}");
}
