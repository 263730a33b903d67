//! Which releases read each token of a text. The table of keywords answers for most; here are the
//! words whose answer depends on what stands beside them, such as `nuw` after `trunc`.

use irlens_ir::{FloatScanner, Keyword as K, KeywordClass, Span};
use irlens_syntax::releases::{ALL, OLDEST, Releases, before, since};
use irlens_syntax::{Lexer, SyntaxKind};

/// The oldest release that can read every word at `span`.
pub(crate) fn oldest(text: &str, span: Span) -> u32 {
    let mut oldest = OLDEST;
    visit_words(text, span, |_, _, releases| oldest = oldest.max(releases.first));
    oldest
}

/// Calls `visit` with each token that not all releases read, a better name for it than its text
/// if there is one, and the releases that do read it.
pub(crate) fn visit_words(
    text: &str,
    span: Span,
    mut visit: impl FnMut(Span, Option<&'static str>, Releases),
) {
    let mut opcode = K::Unknown;
    let (mut floats, mut in_memory) = (FloatScanner::default(), false);
    // Within `module asm`, how many strings in a row have just been read.
    let mut assembly_lines: Option<u32> = None;
    for token in Lexer::within(text, span) {
        let float = floats.next(token, text);
        if !token.kind.is_trivia() {
            in_memory =
                token.keyword == K::Memory || (in_memory && token.kind != SyntaxKind::RightParen);
            assembly_lines = match (token.kind, token.keyword) {
                (_, K::Module) => Some(0),
                (_, K::Asm) => assembly_lines,
                (SyntaxKind::String, _) => assembly_lines.map(|count| count + 1),
                _ => None,
            };
        }
        let is_followed_by =
            |start: &str| text[token.span.end as usize..].trim_start().starts_with(start);
        let (what, releases) = match (token.kind, token.keyword) {
            (SyntaxKind::Word, word) if word.class() == KeywordClass::Opcode => {
                opcode = word;
                (None, word.info().releases)
            }
            (SyntaxKind::Word, word) => match (word, opcode) {
                (K::Nuw, K::GetElementPtr) => (Some("getelementptr nuw"), since(19)),
                (K::Nuw, K::Trunc) => (Some("trunc nuw"), since(19)),
                (K::Nsw, K::Trunc) => (Some("trunc nsw"), since(19)),
                (K::Elementwise, K::Load) => (Some("load atomic elementwise"), since(24)),
                (K::Elementwise, K::Store) => (Some("store atomic elementwise"), since(24)),
                // As an attribute it may follow a constant cast among the arguments of a call.
                (K::Nonnull, K::AddrSpaceCast)
                    if text[..token.span.start as usize].trim_end().ends_with("addrspacecast") =>
                {
                    (Some("addrspacecast nonnull"), since(24))
                }
                (K::Nneg, K::UiToFp) => (Some("uitofp nneg"), since(19)),
                (_, K::FpTrunc | K::FpExt) if word.is_fast_math_flag() => (None, since(20)),
                (_, K::UiToFp | K::SiToFp) if word.is_fast_math_flag() => (None, since(23)),
                (K::DeadOnReturn, _) if is_followed_by("(") => {
                    (Some("dead_on_return(…)"), since(23))
                }
                (K::Asm, _) if assembly_lines.is_some() && is_followed_by("(") => {
                    (Some("module asm(…)"), since(23))
                }
                (K::Inrange, _) if is_followed_by("(") => (Some("inrange(…)"), since(19)),
                (K::Inrange, _) => (None, before(19)),
                (K::Target, _) if is_followed_by("(") => (Some("target(…)"), since(16)),
                (K::Uwtable, _) if is_followed_by("(") => (Some("uwtable(…)"), since(15)),
                (K::Addrspace, _) if is_followed_by("(\"") => (Some("addrspace(\"…\")"), since(16)),
                (K::Unknown, _) => (None, of_unreserved_word(&text[token.span])),
                _ => (None, word.info().releases),
            },
            (SyntaxKind::Float, _) => (None, float.map_or(ALL, |float| float.releases)),
            (SyntaxKind::ByteType, _) => (None, since(23)),
            (SyntaxKind::String, _) if assembly_lines == Some(2) => {
                (Some("module asm \"…\" \"…\""), since(23))
            }
            (SyntaxKind::Label, _) if in_memory => match &text[token.span] {
                "errnomem:" => (Some("errnomem"), since(21)),
                "target_mem0:" | "target_mem1:" => (None, since(22)),
                "target_mem:" => (Some("target_mem"), since(23)),
                _ => continue,
            },
            (SyntaxKind::RecordName, _) if &text[token.span] == "#dbg_declare_value" => {
                (None, since(22))
            }
            (SyntaxKind::RecordName, _) => (Some("#dbg_…"), since(19)),
            (SyntaxKind::Comment, _) if text[token.span].starts_with('/') => {
                (Some("/* … */"), since(20))
            }
            _ => continue,
        };
        if releases != ALL {
            visit(token.span, what, releases);
        }
    }
}

fn of_unreserved_word(word: &str) -> Releases {
    match word {
        "DW_OP_LLVM_extract_bits_sext" | "DW_OP_LLVM_extract_bits_zext" => since(19),
        "DW_LNAME_HIP" => since(23),
        "DW_TAG_LLVM_ptrauth_type" => since(16),
        _ => ALL,
    }
}
