//! Metadata: attachments, nodes, their fields, DWARF words and debug records.

use irlens_driver::readable;
use irlens_ir::{
    EntityKind, FieldKind, FieldName, Keyword, Metadata, NodeClass, NodeKind, NodeSchema, Span,
    dwarf, excerpt,
};
use irlens_syntax::SyntaxKind as S;

use super::{CompletionKind, Context, Offers};
use crate::features::locals::Body;
use crate::features::statement::OpenList;
use crate::features::{SourcePlace, help};

const ATTACHMENTS: [&str; 14] = [
    "!dbg",
    "!tbaa",
    "!prof",
    "!range",
    "!nonnull",
    "!noundef",
    "!align",
    "!llvm.loop",
    "!alias.scope",
    "!noalias",
    "!invariant.load",
    "!nontemporal",
    "!tbaa.struct",
    "!DIAssignID",
];

/// Nodes that are defined further away than this are not looked through.
const REACH: u32 = 256 << 10;

pub(super) fn records(offers: &mut Offers<'_>) {
    for name in ["#dbg_value", "#dbg_declare", "#dbg_assign", "#dbg_label"] {
        let Some(item) = offers.word(CompletionKind::Keyword, name) else { continue };
        let separators: &[&str] = match name {
            "#dbg_label" => &[", ", ")"],
            "#dbg_assign" => &[", ", ", !DIExpression(), ", ", ", ", !DIExpression(), ", ")"],
            _ => &[", ", ", !DIExpression(), ", ")"],
        };
        item.pieces[0].push('(');
        item.pieces.extend(separators.iter().map(ToString::to_string));
    }
}

/// Makes the offers if the cursor is in metadata, and says whether it is.
pub(super) fn offer(context: &Context<'_>, offers: &mut Offers<'_>) -> bool {
    let statement = &context.statement;
    let Some(&previous) = statement.tokens.last() else { return false };
    let list = statement.open_lists().pop();
    let head = list.and_then(|list| Some((list, statement.text_of(statement.head_of(list)?))));
    let kind = head.and_then(|(_, head)| NodeKind::from_text(head.strip_prefix('!')?));
    let starts_element =
        matches!(previous.kind, S::LeftParen | S::Comma) || previous.keyword == Keyword::Metadata;
    let operand =
        head.filter(|_| starts_element).and_then(|(list, head)| record_operand(head, list.element));
    let class = match (kind, head) {
        (Some(NodeKind::ArgList), _) => return false,
        (Some(NodeKind::Expression), Some((list, _))) => {
            operations(context, offers, list);
            return true;
        }
        (Some(kind), Some((list, _))) => match field(context, offers, NodeSchema::of(kind), list) {
            Some(class) => class,
            None => return true,
        },
        _ if operand.is_some() => operand.map_or(NodeClass::Any, NodeClass::Only),
        _ if list.is_none() && previous.kind == S::MetadataName => {
            match statement.text_of(previous) {
                "!dbg" if statement.is_in_body => NodeClass::Only(NodeKind::Location),
                "!dbg" if statement.tokens[0].kind == S::GlobalName => {
                    NodeClass::Only(NodeKind::GlobalVariableExpression)
                }
                "!dbg" => NodeClass::Only(NodeKind::Subprogram),
                "!DIAssignID" => NodeClass::Only(NodeKind::AssignId),
                _ => NodeClass::Only(NodeKind::Tuple),
            }
        }
        _ if context.sigil != Some('!') => return false,
        _ if list.is_none()
            && matches!(statement.tokens[0].kind, S::MetadataId | S::MetadataName) =>
        {
            node_kinds(offers, NodeClass::Any);
            return true;
        }
        _ if list.is_none() => {
            offers.words(CompletionKind::Field, ATTACHMENTS);
            return true;
        }
        (_, Some((_, head))) if is_record(head) => NodeClass::Only(NodeKind::ArgList),
        _ => NodeClass::Any,
    };
    nodes(context, offers, class);
    node_kinds(offers, class);
    true
}

fn is_record(head: &str) -> bool {
    head.starts_with("#dbg_") || head.starts_with("@llvm.dbg.")
}

/// The kind of node that a record takes as its operand at `index`.
fn record_operand(head: &str, index: usize) -> Option<NodeKind> {
    let form = help::lookup(head.trim_start_matches('@')).filter(|_| is_record(head))?.form()?;
    Some(match form.split_once('(')?.1.trim_end_matches(')').split(", ").nth(index)? {
        "variable" => NodeKind::LocalVariable,
        "label" => NodeKind::Label,
        "expression" | "address expression" => NodeKind::Expression,
        "assign id" => NodeKind::AssignId,
        "location" => NodeKind::Location,
        _ => return None,
    })
}

fn operations(context: &Context<'_>, offers: &mut Offers<'_>, list: OpenList) {
    let elements =
        context.statement.tokens[list.opener + 1..].iter().filter(|token| token.kind != S::Comma);
    let mut last = elements.rev().enumerate().filter_map(|(after, &token)| {
        let text = context.statement.text_of(token);
        Some((dwarf::code(text).filter(|_| text.starts_with("DW_OP_"))?, after))
    });
    let mut words: Vec<&str> = match last.next() {
        Some((dwarf::OP_LLVM_CONVERT, 1)) => dwarf::ENCODINGS.iter().map(|row| row.0).collect(),
        Some((code, after)) if after < dwarf::argument_count(code) => return,
        _ => dwarf::OPERATIONS.iter().map(|row| row.0).collect(),
    };
    // Those that have help are the ones in everyday use.
    words.sort_by_key(|word| help::lookup(word).is_none());
    offers.words(CompletionKind::Constant, words);
}

/// Offers field names or plain values. Returns the class of node that is wanted, if one is.
fn field(
    context: &Context<'_>,
    offers: &mut Offers<'_>,
    schema: &NodeSchema,
    list: OpenList,
) -> Option<NodeClass> {
    let statement = &context.statement;
    let labels = statement.tokens[list.opener..].iter().filter(|token| token.kind == S::Label);
    let written: Vec<FieldName> = labels
        .filter_map(|&label| FieldName::from_text(statement.text_of(label).trim_end_matches(':')))
        .collect();
    let previous = statement.tokens.last()?.kind;
    if matches!(previous, S::LeftParen | S::Comma) {
        let lines = context.document.lines();
        let rest = context.document.module().slice(Span::new(
            context.word.end,
            lines.line_span(lines.line_of(context.word.end)).end,
        ));
        let follows = |name: &str| {
            rest.split([' ', ',', '(']).any(|word| word.strip_suffix(':') == Some(name))
        };
        let release = context.settings.llvm_version.unwrap_or(u32::MAX);
        for field in schema.fields.iter().filter(|field| {
            field.since <= release && !written.contains(&field.name) && !follows(field.name.text())
        }) {
            let Some(item) = offers.add(CompletionKind::Field, field.name.text()) else { continue };
            item.pieces[0].push_str(if rest.starts_with(':') { "" } else { ": " });
            item.detail.push_str(if field.required { "required" } else { "" });
        }
        return None;
    }
    let words: Vec<String> = match schema
        .field(*written.last().filter(|_| matches!(previous, S::Label | S::Bar))?)?
        .1
        .kind
    {
        FieldKind::Word(vocabulary) | FieldKind::Flags(vocabulary) => vocabulary.words().collect(),
        FieldKind::Bool => vec!["true".to_owned(), "false".to_owned()],
        FieldKind::Node(class) | FieldKind::NonNull(class) => return Some(class),
        FieldKind::List(_) => return Some(NodeClass::Only(NodeKind::Tuple)),
        _ => return None,
    };
    offers.words(CompletionKind::Constant, words);
    None
}

/// A new node, with its required fields.
fn node_kinds(offers: &mut Offers<'_>, class: NodeClass) {
    for &kind in NodeKind::ALL.iter().filter(|&&kind| class.admits(kind)) {
        let Some(item) = offers.word(CompletionKind::Type, &format!("!{}", kind.text())) else {
            continue;
        };
        let mut required = NodeSchema::of(kind)
            .fields
            .iter()
            .filter(|field| field.required)
            .map(|field| field.name.text());
        item.pieces[0]
            .push_str(&required.next().map_or_else(|| "(".to_owned(), |name| format!("({name}: ")));
        item.pieces.extend(required.map(|name| format!(", {name}: ")).chain([")".to_owned()]));
    }
}

/// The numbered nodes of `class`. In a function, only its own variables and locations.
fn nodes(context: &Context<'_>, offers: &mut Offers<'_>, class: NodeClass) {
    let (module, start) = (context.document.module(), context.statement.start);
    let mut add = |id: u32| {
        let Some(node) =
            module.metadata(id).filter(|node| !offers.is_full() && class.admits(node.kind))
        else {
            return;
        };
        let (label, name) = (format!("!{id}"), readable(node.get(FieldName::Name)));
        let Some(item) = offers.add_as(
            CompletionKind::Node,
            &label,
            if name.is_empty() { &label } else { &name },
        ) else {
            return;
        };
        item.detail = match SourcePlace::of(module, node) {
            _ if !name.is_empty() => excerpt(&name),
            Some(place) if node.kind == NodeKind::Location => place.to_string(),
            _ => module
                .lookup(&irlens_ir::Symbol::Metadata(id))
                .and_then(|found| found.text().split_once('='))
                .map(|parts| excerpt(parts.1.trim()))
                .unwrap_or_default(),
        };
    };
    let body = Body::at(context.document, start).filter(|_| context.statement.is_in_body);
    let subprogram =
        body.as_ref().map_or(Metadata::NULL, |body| body.function.header.debug_attachment());
    if let Some(body) = &body {
        let mut entries: Vec<_> = body
            .entries_in(Span::new(start.saturating_sub(REACH / 8), start.saturating_add(REACH / 8)))
            .collect();
        entries.sort_by_key(|(_, entry)| (entry.span.start + body.base).abs_diff(start));
        let used = entries.iter().flat_map(|(_, entry)| {
            [
                &entry.debug_location,
                entry.record().map_or(Metadata::NULL, |record| &record.variable),
            ]
        });
        let retained = module
            .node(subprogram)
            .and_then(|node| module.node(node.get(FieldName::RetainedNodes)));
        for metadata in used.chain(retained.into_iter().flat_map(|tuple| tuple.elements())) {
            if let Metadata::Id(id) = metadata {
                add(*id);
            }
        }
    }
    let near =
        module.segments_in(Span::new(start.saturating_sub(REACH), start.saturating_add(REACH)));
    for found in near.iter().flat_map(|&id| module.definitions_in(id)) {
        let EntityKind::Metadata(id, node) = &found.entity.kind else { continue };
        let is_local =
            matches!(node.kind, NodeKind::LocalVariable | NodeKind::Label | NodeKind::Location);
        if !is_local
            || subprogram.is_null()
            || module.subprogram_of(node.get(FieldName::Scope)) == Some(subprogram)
        {
            add(*id);
        }
    }
}
