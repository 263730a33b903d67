//! Releases of LLVM, and the words that only some of them can read.

use std::fmt::{self, Display};

use irlens_ir::{
    Code, Diagnostic, Entity, Function, Keyword as K, KeywordClass, Name, Span, Value,
};
use irlens_syntax::{Lexer, SyntaxKind};
use rustc_hash::FxHashSet;

use crate::checker::Checker;

pub(crate) const OLDEST: u32 = 13;
pub(crate) const NEWEST: u32 = 22;

/// A range of releases. It displays as the tail of a message, which is empty for all releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Releases {
    first: u32,
    last: u32,
}

pub(crate) const ALL: Releases = since(OLDEST);

pub(crate) const fn since(first: u32) -> Releases {
    Releases { first, last: NEWEST }
}

pub(crate) const fn before(release: u32) -> Releases {
    Releases { first: OLDEST, last: release - 1 }
}

impl Releases {
    pub fn contains(self, release: u32) -> bool {
        (self.first..=self.last).contains(&release)
    }
}

impl Display for Releases {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first, self.last) {
            (OLDEST, NEWEST) => Ok(()),
            (first, NEWEST) => write!(out, " (from LLVM {first} on)"),
            (_, last) => write!(out, " (before LLVM {})", last + 1),
        }
    }
}

/// Reports each word of a segment that the chosen release cannot read, once for each entity.
pub(crate) fn check(checker: &mut Checker<'_>, entities: &[Entity]) {
    // The newest release lacks so few words that searching for them is much cheaper than lexing.
    const REMOVED: [&str; 4] = ["x86_mmx", "webkit_jscc", "noduplicates", "inrange "];
    let text = checker.text;
    let may_object =
        |&release: &u32| release < NEWEST || REMOVED.iter().any(|word| text.contains(word));
    let Some(release) = checker.release.filter(may_object) else { return };
    let mut reported: FxHashSet<(usize, &str)> = FxHashSet::default();
    visit_words(text, Span::from(0..text.len()), |span, what, releases| {
        if releases.contains(release) {
            return;
        }
        let what = what.unwrap_or(&text[span]);
        let entity = entities.partition_point(|entity| entity.span.start <= span.start);
        if reported.insert((entity, what)) {
            let message = match release < releases.first {
                true => format!("`{what}` needs LLVM {}, not {release}", releases.first),
                false => format!("`{what}` was removed in LLVM {}", releases.last + 1),
            };
            checker.found.push(Diagnostic::new(Code::Syntax, span, message));
        }
    });
}

/// Older releases let no number be skipped among unnamed values.
pub(crate) fn check_numbering(checker: &mut Checker<'_>, function: &Function) {
    const SKIPPING: u32 = 18;
    if checker.is_at_least(SKIPPING) || function.has_errors() {
        return;
    }
    let arguments = (0..function.arguments.len() as u32).map(Value::Argument);
    let in_block = |block| {
        std::iter::once(Value::Block(block))
            .chain(function.instructions(block).map(Value::Instruction))
    };
    let mut next: u32 = 0;
    for value in arguments.chain(function.blocks().flat_map(in_block)) {
        if let Some(&Name::Number(number)) = function.name_of(value) {
            let span = function.definition_span(value).unwrap_or_default();
            ensure!(
                checker,
                before(SKIPPING),
                number == next,
                span,
                "the next number is `%{next}`"
            );
            next = number.saturating_add(1);
        }
    }
}

/// The oldest release that can read every word at `span`.
pub(crate) fn oldest(text: &str, span: Span) -> u32 {
    let mut oldest = OLDEST;
    visit_words(text, span, |_, _, releases| oldest = oldest.max(releases.first));
    oldest
}

/// Calls `visit` with each token that not all releases read, a better name for it than its text
/// if there is one, and the releases that do read it.
fn visit_words(
    text: &str,
    span: Span,
    mut visit: impl FnMut(Span, Option<&'static str>, Releases),
) {
    let mut opcode = K::Unknown;
    for token in Lexer::within(text, span) {
        let is_followed_by =
            |start: &str| text[token.span.end as usize..].trim_start().starts_with(start);
        let (what, releases) = match (token.kind, token.keyword) {
            (SyntaxKind::Word, word) if word.class() == KeywordClass::Opcode => {
                opcode = word;
                (None, of_word(word))
            }
            (SyntaxKind::Word, word) => match (word, opcode) {
                (K::Nuw, K::GetElementPtr) => (Some("getelementptr nuw"), since(19)),
                (K::Nuw, K::Trunc) => (Some("trunc nuw"), since(19)),
                (K::Nsw, K::Trunc) => (Some("trunc nsw"), since(19)),
                (K::Nneg, K::UiToFp) => (Some("uitofp nneg"), since(19)),
                (_, K::FpTrunc | K::FpExt) if word.is_fast_math_flag() => (None, since(20)),
                (K::Inrange, _) if is_followed_by("(") => (Some("inrange(…)"), since(19)),
                (K::Inrange, _) => (None, before(19)),
                (K::Target, _) if is_followed_by("(") => (Some("target(…)"), since(16)),
                (K::Uwtable, _) if is_followed_by("(") => (Some("uwtable(…)"), since(15)),
                (K::Addrspace, _) if is_followed_by("(\"") => (Some("addrspace(\"…\")"), since(16)),
                (K::Unknown, _) => (None, of_unreserved_word(&text[token.span])),
                _ => (None, of_word(word)),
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
        "DW_TAG_LLVM_ptrauth_type" => since(16),
        _ => ALL,
    }
}

fn of_word(word: K) -> Releases {
    use K::*;
    since(match word {
        X86Mmx => return before(20),
        WebkitJscc => return before(18),
        Noduplicates => return before(OLDEST),
        DisableSanitizerInstrumentation | NoCfi => 14,
        // Older releases take `ptr` only as an experiment.
        Ptr | Fmax | Fmin | Allocalign | Allockind | Allocptr | FnRetThunkExtern => 15,
        NosanitizeBounds | Presplitcoroutine | NoSanitizeAddress | NoSanitizeHwaddress => 15,
        SanitizeAddressDyninit => 15,
        Memory | Skipprofile | UincWrap | UdecWrap => 16,
        Aarch64SmePreservemostFromX0 | Aarch64SmePreservemostFromX2 => 16,
        Nofpclass | AmdgpuCsChain | AmdgpuCsChainPreserve => 17,
        Nneg | Disjoint | Splat | Writable | DeadOnUnwind | Optdebug | CodeModel => 18,
        CoroOnlyDestroyWhenComplete | Graalcc | M68kRtdcc => 18,
        Nusw | Range | Initializes | Ptrauth | HybridPatchable | SanitizeNumericalStability => 19,
        PreserveNonecc | RiscvVectorCc | Aarch64SmePreservemostFromX1 => 19,
        Samesign | UsubCond | UsubSat | Captures | Noext | Nodivergencesource | CoroElideSafe => 20,
        SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeType => 20,
        Fmaximum | Fminimum | DeadOnReturn | RiscvVlsCc => 21,
        PtrToAddr | Nocreateundeforpoison | SanitizeAllocToken | AmdgpuGfxWholeWave => 22,
        CheriotCompartmentcallcc | CheriotCompartmentcalleecc | CheriotLibrarycallcc => 22,
        _ => OLDEST,
    })
}
