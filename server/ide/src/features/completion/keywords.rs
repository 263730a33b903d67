//! Reserved words and types.

use irlens_ir::{Keyword as K, KeywordClass as C, Span, Symbol, Type};
use irlens_syntax::{Bodies, FlatTree, SyntaxKind as S};

use super::place::Place;
use super::{CompletionKind, Context, Offers};
use crate::features::symbols::likeness;

/// The statement is parsed once for each word, so a longer one gets no words.
const LONGEST: usize = 2048;

pub(super) fn types(context: &Context<'_>, offers: &mut Offers<'_>) {
    if let Some(ty) = expected_type(context) {
        offers.add(CompletionKind::Type, &ty.to_string());
    }
    offers.words(CompletionKind::Type, ["i32", "i64", "ptr", "i1", "i8", "i16", "i128"]);
    if context.sigil.is_none() && offers.typed.is_empty() {
        offers.words(CompletionKind::Type, C::Type.keywords().map(K::text));
    }
    if context.settings.llvm_version.is_none_or(|release| release >= 23) {
        offers.words(CompletionKind::Type, ["b8", "b16", "b32", "b64"]);
    }
    let mut named: Vec<&Symbol> = context
        .document
        .module()
        .names()
        .filter(|symbol| matches!(symbol, Symbol::Type(_)))
        .collect();
    named.sort_by_cached_key(ToString::to_string);
    // Until their sigil is typed, they would crowd out the words.
    let most = if context.sigil.is_some() { usize::MAX } else { 32 };
    for ty in named
        .into_iter()
        .map(ToString::to_string)
        .filter(|ty| likeness(offers.typed, ty).is_some())
        .take(most)
        .collect::<Vec<_>>()
    {
        offers.add(CompletionKind::Type, &ty);
    }
}

/// The result type after `ret`, or the type of the parameter that an argument is for.
fn expected_type(context: &Context<'_>) -> Option<Type> {
    let (module, statement) = (context.document.module(), &context.statement);
    if statement.tokens.last()?.keyword == K::Ret {
        return Some(module.definition_at(statement.start)?.entity.global()?.result());
    }
    let list = statement.open_lists().pop().filter(|_| statement.is_in_body)?;
    let callee = statement.head_of(list).filter(|head| head.kind == S::GlobalName)?;
    let header = module
        .lookup(&Symbol::of_token(callee.kind, statement.text_of(callee))?)?
        .entity
        .global()?;
    Some(header.parameters.get(list.element)?.ty)
}

/// Each word that the grammar takes here, and that makes sense.
pub(super) fn accepted(context: &Context<'_>, offers: &mut Offers<'_>, place: Place) {
    let (mut text, mut tree) = (context.statement.parsable(), FlatTree::default());
    if text.len() > LONGEST {
        return;
    }
    let start = text.len();
    let mut is_accepted = |word: K| {
        text.truncate(start);
        text.push_str(word.text());
        tree.parse(&text, Span::from(0..text.len()), Bodies::Parse);
        // A whole instruction may be followed by another on its line, but nobody wants that.
        let is_out_of_place = |kind: S, span: Span| match kind {
            S::Error => span.end as usize > start,
            S::Instruction
            | S::UseListOrder
            | S::Function
            | S::AttributeGroup
            | S::Target
            | S::ModuleAsm
            | S::SourceFilename => {
                span.start as usize == start && !context.statement.tokens.is_empty()
            }
            _ => false,
        };
        !tree.root().descendants().any(|node| is_out_of_place(node.kind(), node.span()))
    };
    // These classes are large, and the grammar treats their words alike.
    let [takes_attribute, takes_convention] = [K::Noundef, K::Fastcc].map(&mut is_accepted);
    let is_float = context.statement.tokens.iter().any(|token| token.keyword == K::FCmp);
    let is_common = |word: &&K| !matches!(word.class(), C::Attribute | C::CallingConvention);
    let (common, rare): (Vec<&K>, Vec<&K>) = K::ALL.iter().partition(is_common);
    for &word in common.into_iter().chain(rare) {
        let fits = likeness(offers.typed, word.text()).is_some()
            && context.settings.llvm_version.is_none_or(|it| word.info().releases.contains(it))
            && suits(word, place, is_float)
            && match word.class() {
                C::Attribute if word != K::Align => takes_attribute,
                C::CallingConvention => takes_convention,
                _ => is_accepted(word),
            };
        let kind = match word.class() {
            C::Type => CompletionKind::Type,
            C::Constant => CompletionKind::Constant,
            _ => CompletionKind::Keyword,
        };
        if fits {
            offers.word(kind, word.text());
        }
    }
}

/// The grammar takes any constant for any type, and any predicate in either comparison.
fn suits(word: K, place: Place, is_float: bool) -> bool {
    let ty = match place {
        Place::Value(ty) | Place::Incoming(ty) => ty,
        Place::Callee(_) => return word == K::Asm,
        _ => {
            return match word {
                K::Eq | K::Ne | K::Sgt | K::Sge | K::Slt | K::Sle => !is_float,
                K::Ugt | K::Uge | K::Ult | K::Ule => true,
                K::True | K::False => is_float,
                _ => is_float || word.class() != C::Predicate,
            };
        }
    };
    match word {
        K::True | K::False => ty == Type::BOOL,
        K::Null | K::GetElementPtr | K::IntToPtr | K::Blockaddress | K::Addrspace => {
            ty.is_pointer()
        }
        K::None => ty == Type::Token,
        K::Undef | K::Poison => ty != Type::Token,
        K::Zeroinitializer => ty.is_aggregate() || ty.scalar() != ty,
        K::Splat => ty.scalar() != ty,
        K::PtrToInt => ty.is_int(),
        _ => word.class() == C::Attribute,
    }
}
