//! Hover.

mod debug;
mod entities;
mod values;

use irlens_ir::tokens::significant;
use irlens_ir::{FloatLiteral, FloatScanner, Span, Symbol};
use irlens_syntax::ast::{self, AstNode};
use irlens_syntax::{SyntaxKind as S, SyntaxToken};

use super::cursor::Cursor;
use super::locals::Body;
use super::mention::{Mention, Target};
use super::{Markup, help, lit};
use crate::Document;

#[derive(Clone, Debug)]
pub struct Hover {
    pub span: Span,
    pub markup: Markup,
}

pub fn hover(document: &Document, offset: u32) -> Option<Hover> {
    let (module, cursor) = (document.module(), Cursor::at(document, offset)?);
    let (token, mut span, mut markup) = (&cursor.token, cursor.span(), Markup::default());
    match token.kind() {
        S::Whitespace => return None,
        S::Comment => {
            let found = lit::definition(document, offset)?;
            markup.block("text", module.slice(found.whole).trim());
            return Some(Hover { span: found.origin, markup });
        }
        _ => {}
    }
    if let Some(body) = is_in_record(token).then(|| Body::at(document, span.start)).flatten()
        && let Some(id) = body.function.entry_at(span.start - body.base)
    {
        debug::record(module, &body.function, id, &mut markup);
    }
    match Mention::of(module, token, cursor.base) {
        Some(mention) => {
            span = mention.span;
            match mention.target {
                Target::Symbol(symbol) => entities::describe(module, &symbol, &mut markup),
                Target::Local { function, name } => {
                    let body = Body::at(document, function)?;
                    let value = body.value_named(&name);
                    value
                        .into_iter()
                        .for_each(|value| values::describe(module, &body, value, &mut markup));
                }
            }
        }
        None => word(document, token, &mut markup),
    }
    (!markup.plain.is_empty()).then_some(Hover { span, markup })
}

fn is_in_record(token: &SyntaxToken) -> bool {
    let calls_intrinsic = |call: ast::Instruction| {
        let callee = call.operands().next().and_then(|callee| callee.syntax().first_token());
        callee.is_some_and(|callee| callee.text().starts_with("@llvm.dbg."))
    };
    token.parent_ancestors().any(|node| {
        node.kind() == S::DebugRecord || ast::Instruction::cast(node).is_some_and(calls_intrinsic)
    })
}

fn word(document: &Document, token: &SyntaxToken, markup: &mut Markup) {
    let text = token.text();
    let attachment = token.parent().and_then(ast::Attachment::cast);
    if let Some(id) = attachment.filter(|_| text == "!dbg").and_then(|attachment| attachment.id()) {
        let named = Symbol::of_token(id.kind(), id.text());
        return named
            .iter()
            .for_each(|symbol| entities::describe(document.module(), symbol, markup));
    }
    match token.kind() {
        S::IntegerType => markup.paragraph(
            "An integer of {} bits. It has no sign: each operation says how it reads it.",
            &[&&text[1..]],
        ),
        S::ByteType => markup.paragraph(
            "{} bits as memory holds them: each may be part of an integer or of a pointer, or poison.",
            &[&&text[1..]],
        ),
        S::Float if text.contains('x') => {
            float_value(token).into_iter().for_each(|it| markup.paragraph("{}", &[&it.decimal()]))
        }
        S::Integer if token.parent().is_some_and(|parent| parent.kind() == S::Operand) => {
            let large = text.parse::<i128>().ok().filter(|value| value.unsigned_abs() > 9);
            let hexadecimal = large.map(|value| {
                format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
            });
            hexadecimal.iter().for_each(|hexadecimal| markup.paragraph("{}", &[hexadecimal]));
        }
        _ => help::lookup(text).into_iter().for_each(|help| help.write(markup)),
    }
}

/// The literal `token`, read as the type that its statement gives it.
fn float_value(token: &SyntaxToken) -> Option<FloatLiteral> {
    let typed = token.parent_ancestors().find(|node| {
        node.children().any(|child| child.kind().is_type()) || node.kind() == S::Instruction
    })?;
    let before = token.text_range().end() - typed.text_range().start();
    let text = typed.text().slice(..before).to_string();
    let mut scanner = FloatScanner::default();
    significant(&text).map(|token| scanner.next(token, &text)).last()?
}
