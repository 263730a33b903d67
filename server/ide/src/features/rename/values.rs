//! Giving new names or numbers to any of a function's values and blocks at once.
//!
//! This works on text that has errors too, and above all where an edit has left one number
//! defined twice. A use then belongs to the nearest definition before it.

use irlens_ir::{Edit, Module, Name, Opcode, PREDECESSORS, Span, Value, consecutive, indentation};
use irlens_syntax::{Lexer, SyntaxKind};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::features::locals::Body;
use crate::features::search::{Needles, local_mentions};

pub(in crate::features) type NewNames = FxHashMap<Value, Name>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::features) enum Gaps {
    Close,
    /// Only numbers that are not written change, since they follow from the one before.
    Keep,
}

/// The numbers that change if `skipped` no longer takes one.
pub(in crate::features) fn renumbering(
    body: &Body<'_>,
    skipped: Option<Value>,
    gaps: Gaps,
) -> NewNames {
    let values = body.function.named_values().filter(|found| Some(found.0) != skipped);
    let numbered = values.filter_map(|(value, name)| Some((value, name.number()?)));
    let pinned = |&(value, old): &(Value, u32)| {
        (gaps == Gaps::Keep && !body.name_span(value).is_empty()).then_some(old)
    };
    let moved = consecutive(numbered, pinned).filter(|((_, old), new)| old != new);
    moved.map(|((value, _), new)| (value, Name::Number(new))).collect()
}

/// The edits, in text order. They include `blockaddress` elsewhere, and `; preds =` comments.
pub(in crate::features) fn rename_values(
    module: &Module,
    body: &Body<'_>,
    names: &NewNames,
) -> Vec<Edit> {
    let mut edits: Vec<Edit> =
        names.iter().filter_map(|(&value, name)| definition(module, body, value, name)).collect();
    let old_names = names.keys().filter_map(|&value| body.function.name_of(value));
    let mut holders: FxHashMap<&Name, Vec<Value>> =
        old_names.map(|name| (name, Vec::new())).collect();
    let mut definitions: FxHashSet<Span> = FxHashSet::default();
    for (value, name) in body.function.named_values() {
        if let Some(values) = holders.get_mut(name) {
            values.push(value);
            definitions.insert(body.name_span(value));
        }
    }
    let needles = match holders.keys().collect::<Vec<_>>()[..] {
        [&only] => Needles::of(&irlens_ir::Symbol::Type(only.clone())),
        _ => Needles::new(["%"]),
    };
    let uses = local_mentions(module, body.definition, &needles, |name| holders.contains_key(name));
    for (span, old) in uses
        .into_iter()
        .filter(|found| !definitions.contains(&found.0))
        .chain(listed_predecessors(body))
    {
        let new = holders.get(&old).and_then(|values| names.get(&holder(body, values, span)?));
        edits.extend(new.map(|new| Edit { span, text: format!("%{new}") }));
    }
    // An unwritten label and an unwritten result are put in at one place, the label first.
    edits.sort_by_key(|edit| (edit.span, edit.text.ends_with("= ")));
    edits
}

fn definition(module: &Module, body: &Body<'_>, value: Value, name: &Name) -> Option<Edit> {
    let span = body.name_span(value);
    let text = match value {
        Value::Block(_) if !span.is_empty() => name.to_string(),
        _ if !span.is_empty() => format!("%{name}"),
        _ if name.text().is_none() => return None,
        Value::Argument(_) => format!(" %{name}"),
        Value::Instruction(_) => format!("%{name} = "),
        _ => {
            let at = Span::new(span.start - body.base, span.start - body.base);
            let Some(indent) = indentation(&body.function.source, at) else {
                return Some(Edit { span, text: format!("{name}: ") });
            };
            let label = format!("{name}:{}", module.newline());
            return Some(Edit::insertion(body.base + indent.start, label));
        }
    };
    Some(Edit { span, text })
}

fn listed_predecessors(body: &Body<'_>) -> Vec<(Span, Name)> {
    let (text, start) = (body.function.text(), body.base + body.function.span.start);
    let mut found = Vec::new();
    let mut position = 0;
    while let Some(skip) = memmem::find(&text.as_bytes()[position..], PREDECESSORS.as_bytes()) {
        let (before, list) = (&text[..position + skip], position + skip + PREDECESSORS.len());
        position = text[list..].find(['\n', '\r']).map_or(text.len(), |length| list + length);
        if before.trim_end_matches([' ', '\t']).ends_with(':')
            && !before
                .rsplit(['\n', '\r'])
                .next()
                .is_some_and(|line| line.trim_start().starts_with(';'))
        {
            let names = Lexer::within(text, Span::from(list..position))
                .filter(|token| token.kind == SyntaxKind::LocalName);
            found.extend(
                names.map(|token| (token.span.shifted(start), Name::parse(&text[token.span][1..]))),
            );
        }
    }
    found
}

/// Which of the `values` that share a name the use at `span` means.
fn holder(body: &Body<'_>, values: &[Value], span: Span) -> Option<Value> {
    if let [only] = values {
        return Some(*only);
    }
    let (function, text) = (&*body.function, body.function.source.as_str());
    let inside = span.start.checked_sub(body.base).filter(|&offset| function.span.touches(offset));
    let user = inside.and_then(|offset| Some((offset, &function[function.entry_at(offset)?])));
    let (is_block, is_phi) = user.map_or((true, false), |(offset, user)| {
        let (is_phi, before) = (user.opcode == Opcode::Phi, text[..offset as usize].trim_end());
        (before.ends_with("label") || (is_phi && before.ends_with(',')), is_phi)
    });
    // A phi may read what is defined further down, but any other use only what is above it.
    let is_above = |value: &Value| {
        body.extent(*value).start <= span.start
            && (is_block || is_phi || body.extent(*value).end <= span.start)
    };
    let (above, below) = values.split_at(values.partition_point(is_above));
    above
        .iter()
        .rev()
        .chain(below)
        .copied()
        .find(|value| value.block().is_some() == is_block)
        .or(values.first().copied())
}
