//! Completion.
//!
//! The grammar itself says what may stand at the cursor: the statement so far is parsed with a
//! stand-in at its end. See [`place`].

mod comments;
mod context;
mod globals;
mod item;
mod keywords;
mod metadata;
mod offers;
mod place;
mod values;

use irlens_driver::Settings;
use irlens_ir::{Keyword, Span, Type};
use irlens_syntax::{SyntaxKind as S, is_name_byte};

use self::context::Context;
pub use self::item::{Completion, CompletionKind, Completions};
use self::offers::Offers;
use self::place::Place;
use super::statement::Statement;
use crate::Document;

pub fn completions(document: &Document, offset: u32, settings: &Settings) -> Completions {
    let Some(mut statement) = Statement::before(document, offset) else {
        return Completions::default();
    };
    if let Some(comment) = statement.comment {
        return comments::complete(document, &statement.text.as_str()[comment], offset, settings);
    }
    let length = statement.text.len();
    let is_word = |token: &mut irlens_syntax::Token| {
        token.span.end as usize == length
            && token.kind != S::Label
            && (token.kind == S::Bang || !token.kind.is_punctuation())
    };
    let start = statement.tokens.pop_if(is_word).map_or(length, |word| word.span.start as usize);
    let typed = statement.text.split_off(start);
    let sigil = typed.chars().next().filter(|first| "%@!#$".contains(*first));
    let is_literal =
        typed.starts_with(|first: char| first.is_ascii_digit() || "\"-+".contains(first));
    if is_literal || typed.starts_with("!\"") {
        return Completions::default();
    }
    let word = Span::new(
        statement.start + start as u32,
        if typed.is_empty() { offset } else { word_end(document, offset) },
    );
    let (context, mut offers) =
        (Context { document, settings, statement, word, sigil }, Offers::new(&typed));
    offer(&context, &mut offers);
    offers.finish(word)
}

fn word_end(document: &Document, offset: u32) -> u32 {
    let rest =
        document.module().pieces(Span::new(offset, document.module().len())).next().unwrap_or("");
    offset + rest.bytes().take_while(|&byte| is_name_byte(byte)).count() as u32
}

fn offer(context: &Context<'_>, offers: &mut Offers<'_>) {
    let Context { statement, sigil, .. } = context;
    let is_first = statement.tokens.is_empty();
    match sigil {
        Some('#') if is_first && statement.is_in_body => return metadata::records(offers),
        Some(_) if is_first => return,
        Some('#' | '$') => return globals::groups(context, offers),
        _ if metadata::offer(context, offers) => return,
        _ => {}
    }
    let place = Place::after(statement);
    match place {
        Place::Value(ty) => {
            values::available(context, offers, ty, None);
            globals::addresses(context, offers, ty);
        }
        Place::Incoming(ty) => {
            values::incoming(context, offers, ty);
            globals::addresses(context, offers, ty);
        }
        Place::Block { of_phi } => return values::blocks(context, offers, of_phi),
        Place::Callee(ty) => {
            globals::callees(context, offers, Some(ty));
            values::available(context, offers, Type::PTR, None);
        }
        Place::Type { of_call: true } if *sigil == Some('@') => {
            globals::callees(context, offers, None)
        }
        Place::Type { .. } => keywords::types(context, offers),
        Place::Other => match (statement.tokens.first().map(|first| first.keyword), sigil) {
            (Some(Keyword::Declare), Some('@')) => globals::intrinsic_names(context, offers),
            (Some(Keyword::Define), _) | (_, None) => {}
            // An earlier slip hides what is wanted here, so anything in reach is offered.
            _ => {
                values::available(context, offers, Type::Unknown, None);
                globals::addresses(context, offers, Type::Unknown);
            }
        },
    }
    if sigil.is_none() {
        keywords::accepted(context, offers, place);
        if is_first && statement.is_in_body {
            metadata::records(offers);
        }
    }
}
