//! The values that are in reach of the cursor, and blocks.

use irlens_analysis::{Cfg, Dominators};
use irlens_ir::{BlockId, Name, Span, Type, Value, excerpt};
use irlens_syntax::{Lexer, SyntaxKind as S};

use super::{CompletionKind, Context, Offers};
use crate::features::locals::Body;

/// The function around the cursor, and the block that it is in.
fn surroundings<'a>(context: &Context<'a>) -> Option<(Body<'a>, BlockId)> {
    let start = context.statement.start;
    let body = Body::at(context.document, start).filter(|_| context.statement.is_in_body)?;
    let is_above =
        |&block: &BlockId| body.function[block].span.start + body.base <= context.word.start;
    let block = body.function.blocks().take_while(is_above).last().unwrap_or(body.function.entry());
    Some((body, block))
}

/// The values of type `ty` that dominate the cursor, or else the end of any block of `ends`. The
/// nearest comes first.
pub(super) fn available(
    context: &Context<'_>,
    offers: &mut Offers<'_>,
    ty: Type,
    ends: Option<&[BlockId]>,
) {
    let Some((body, here)) =
        surroundings(context).filter(|_| matches!(context.sigil, None | Some('%')))
    else {
        return;
    };
    let function = &*body.function;
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let add = |offers: &mut Offers<'_>, value: Value| {
        let own = function.type_of(value);
        let is_fit = match (own, ty) {
            (Type::Pointer { pointee: Some(_), .. }, Type::Pointer { pointee: Some(_), .. }) => {
                own == ty
            }
            _ => own != Type::Void && own != Type::Unknown && own.agrees_with(ty),
        };
        if let Some(item) = is_fit
            .then(|| offers.add(CompletionKind::Value, &function.display(value).to_string()))
            .flatten()
        {
            item.detail = excerpt(&own.to_string());
        }
    };
    let mut is_visited = rustc_hash::FxHashSet::default();
    for &from in ends.unwrap_or(&[here]) {
        // Nothing branches yet to a block that is being written, but the entry will dominate it.
        let above = |&block: &BlockId| {
            dominators.parent(block).or((block != function.entry()).then(|| function.entry()))
        };
        for block in
            std::iter::successors(Some(from), above).take_while(|&block| is_visited.insert(block))
        {
            for id in function.entries_reversed(block) {
                let is_defined = match function.terminator(from).or(function.entries(from).next()) {
                    _ if block == from && ends.is_none() => {
                        function[id].span.end + body.base <= context.statement.start
                    }
                    _ if ends.is_some() => {
                        dominators.is_available_on_edge(function, &cfg, id.into(), (from, here))
                    }
                    // The result of an `invoke` does not reach its landing pad.
                    Some(user) if function[id].ends_block() => {
                        dominators.is_available_at(function, &cfg, id.into(), user)
                    }
                    _ => true,
                };
                if offers.is_full() {
                    return;
                } else if is_defined {
                    add(offers, id.into());
                }
            }
        }
    }
    (0..function.arguments.len() as u32).for_each(|index| add(offers, Value::Argument(index)));
}

/// For a phi: what reaches the end of the block that is written after the cursor, or of any
/// predecessor.
pub(super) fn incoming(context: &Context<'_>, offers: &mut Offers<'_>, ty: Type) {
    let Some((body, here)) = surroundings(context) else { return };
    let text = body.function.source.as_str();
    let mut after = Lexer::within(text, Span::new(context.word.end - body.base, text.len() as u32));
    let written = match [after.significant(), after.significant()] {
        [comma, name] if (comma.kind, name.kind) == (S::Comma, S::LocalName) => {
            body.value_named(&Name::parse(&text[name.span][1..]))
        }
        _ => None,
    };
    let ends = written
        .and_then(Value::block)
        .map_or_else(|| Cfg::new(&body.function).predecessors(here).to_vec(), |block| vec![block]);
    available(context, offers, ty, Some(&ends[..]).filter(|ends| !ends.is_empty()));
}

/// For a phi, the predecessors. For a branch, any label but the entry, those further down first.
pub(super) fn blocks(context: &Context<'_>, offers: &mut Offers<'_>, of_phi: bool) {
    let Some((body, here)) = surroundings(context) else { return };
    let function = &*body.function;
    let mut blocks: Vec<BlockId> =
        if of_phi { Cfg::new(function).predecessors(here).to_vec() } else { Vec::new() };
    if blocks.is_empty() {
        blocks.extend(function.blocks().filter(|&block| {
            of_phi || (block != function.entry() && !function[block].span.is_empty())
        }));
        let above = blocks.partition_point(|&block| block <= here);
        blocks.rotate_left(above);
    }
    for block in blocks {
        if let Some(item) =
            offers.add(CompletionKind::Label, &function.display(block.into()).to_string())
        {
            "label".clone_into(&mut item.detail);
        } else if offers.is_full() {
            return;
        }
    }
}
