//! The options and passes that may come from a file. None names a program, a plugin or a file to
//! write.

use super::script::option;
use crate::opt::pipeline::{self, Element};

/// Options whose value is a word.
const WORD_OPTIONS: &str = "mtriple march mcpu mattr data-layout aa-pipeline disable-builtin \
    enable-builtin vector-library scalable-vectorization prefer-predicate-over-epilogue \
    force-tail-folding-style lsr-preferred-addressing-mode replexitval attributor-enable \
    amdgpu-atomic-optimizer-strategy amdgpu-lower-module-lds-strategy code-model cost-kind \
    denormal-fp-math denormal-fp-math-f32 exception-model expand-variadics-override float-abi \
    force-attribute force-remove-attribute fp-contract frame-pointer inline-priority-mode \
    internalize-public-api-list intrinsic-cost-strategy loop-idiom-vectorize-style \
    matrix-default-layout relocation-model sve-tail-folding tail-predication target-abi";
/// Families of options that tune a transform. They pass only as flags or with a number.
const TUNING_PREFIXES: &str = "aarch64 adce aggressive-instcombine allow amdgpu arm asan assume \
    attributor basic-aa bonus-inst cache-line callsite-splitting cgp consthoist \
    constraint-elimination costmodel da dfa disable dse early-cse earlycse enable epilogue \
    force-fuse force-ordered force-specialization force-target force-vector force-widen \
    forward-switch funcspec fuse-matrix gvn hints-allow hoist hotcoldsplit hwasan icp indvars \
    inline inlinecold inlinehint instcombine ir-outlining irce jump-threading keep-loops licm loop \
    lsr matrix max memdep memssa mergefunc min msan non-global-value opaque-pointers openmp \
    partial-inlining pgso phi-node-folding pragma prefer prefetch riscv rotation \
    runtime-memory-check scalar-evolution scalarize scev simple-loop-unswitch simplifycfg sink \
    skip-partial-inlining slp spec-exec speculate sroa structurizecfg supports-hot-cold switch tsan \
    two-entry unroll unswitch vectorize vectorizer whole-program-visibility x86";
/// Words that keep an option or a pass out, because it reads or writes a file or opens a viewer.
const FORBIDDEN_WORDS: &str = "dir directory dot dotcfg dump exec export file filename gcov import \
    instrorderfile load log model output path plugin replay summaries summary view";
/// These only sound like input and output.
const HARMLESS_PHRASES: &str = "loop-load-elim load-store load-pre profile-summary hoist-load \
    cost-model interleaved-load top-down-load module-summary disable-output native-path";
/// Options that do not bear on the resulting IR, and that a preview drops without a word.
const IRRELEVANT_PREFIXES: &str = "S f debug debug-only debug-pass-manager disable-output \
    disable-verify enable-new-pm pass-remarks stats try-experimental-debuginfo-iterators verify";

/// A test may also change what `opt` prints, use a profile, and run a pass of the code generator.
const TEST_PREFIXES: &str = "annotate-inline-phase atomic-expand bpf check-debugify codegenprepare \
    debugify dwarf-eh-prepare dxil expand experimental-debuginfo-iterators flattened-profile-used \
    interleaved-access memprof module-hash module-summary persist-profile-staleness pgo \
    preserve print profile pseudo-probe report-profile-staleness run-twice safe-stack salvage \
    sample-profile si sort-profiled-scc strip thinlto-bc thinlto-split-lto-unit \
    use-profiled-call-graph wasm write-experimental-debuginfo write-relbf-to-summary";
/// Options of a test whose value is a word or a pattern, and never a path.
const TEST_TEXT_OPTIONS: &str = "debug-only debugify-level filter-passes filter-print-funcs \
    pass-remarks pass-remarks-analysis pass-remarks-filter pass-remarks-missed pgo-kind \
    print-after print-before print-region-style profile-context-root \
    sample-profile-inline-replay-scope cgscc-inline-replay-scope lowertypetests-summary-action \
    wholeprogramdevirt-summary-action";
/// Options that name a file which `opt` only reads.
const READING_OPTIONS: &str = "cgscc-inline-replay lowertypetests-read-summary \
    pgo-test-profile-file profile-file sample-profile-file sample-profile-inline-replay \
    sample-profile-remapping-file wholeprogramdevirt-read-summary";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Argument<'a> {
    Option(&'a str, Option<&'a str>),
    Positional(&'a str),
}

/// The arguments of `opt`, each option with its value wherever that stands.
pub(crate) fn arguments(words: &[String]) -> impl Iterator<Item = Argument<'_>> {
    let mut words = words.iter().map(String::as_str).peekable();
    std::iter::from_fn(move || {
        let word = words.next()?;
        let Some((name, value)) = option(word) else { return Some(Argument::Positional(word)) };
        let lists = ["passes p o load load-pass-plugin", WORD_OPTIONS, TEST_TEXT_OPTIONS];
        let takes_word = lists.iter().any(|list| is_among(name, list)) || reads_a_file(name);
        let next = || words.next_if(|next| takes_word || next.parse::<f64>().is_ok());
        Some(Argument::Option(name, value.or_else(next)))
    })
}

pub(crate) fn spelled(name: &str, value: Option<&str>) -> String {
    value.map_or(format!("-{name}"), |value| format!("-{name}={value}"))
}

/// Whether an option, spelled `-name` or `-name=value`, may come from a file into a preview.
pub fn is_allowed(spelled: &str) -> bool {
    let Some((name, value)) = option(spelled).filter(|_| !spelled.starts_with("--")) else {
        return false;
    };
    match is_among(name, WORD_OPTIONS) {
        true => value.is_some_and(|value| is_word(value, "-_+.,:")),
        false => is_tuning(name, value, TUNING_PREFIXES),
    }
}

pub(crate) fn is_allowed_in_test(name: &str, value: Option<&str>) -> bool {
    match (name, value) {
        ("debug-pass-manager" | "print-changed", Some("quiet" | "verbose")) => true,
        _ if is_among(name, TEST_TEXT_OPTIONS) => value.is_some(),
        _ => {
            is_allowed(&spelled(name, value))
                || is_tuning(name, value, IRRELEVANT_PREFIXES)
                || is_tuning(name, value, TEST_PREFIXES)
        }
    }
}

pub(crate) fn reads_a_file(name: &str) -> bool {
    is_among(name, READING_OPTIONS)
}

pub(crate) fn is_irrelevant(name: &str) -> bool {
    has_prefix(name, IRRELEVANT_PREFIXES)
}

/// Refuses what cannot be a pipeline. [`passes`] judges what is in it.
pub(crate) fn pipeline(text: &str) -> Result<Vec<Element>, String> {
    if !is_word(text, "-_.,;=<>() ") {
        return Err("its pipeline holds a path, a substitution or shell syntax".to_owned());
    }
    pipeline::parse(text).map_err(|failure| failure.message)
}

pub(crate) fn passes(elements: &[Element]) -> Result<(), String> {
    let mut all = elements.iter().flat_map(Element::descendants);
    match all.find(|element| has_forbidden_word(&element.spelling)) {
        Some(pass) => Err(format!("`{}` would use a file or start a program", pass.spelling)),
        None => Ok(()),
    }
}

fn is_tuning(name: &str, value: Option<&str>, prefixes: &str) -> bool {
    let is_number = |text: &str| matches!(text, "true" | "false") || text.parse::<f64>().is_ok();
    is_word(name, "-")
        && has_prefix(name, prefixes)
        && !has_forbidden_word(name)
        && value.is_none_or(is_number)
}

fn is_word(text: &str, marks: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// Whether `name` is one of the space-separated `prefixes`, or goes on from one after a dash.
fn has_prefix(name: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    })
}

fn has_forbidden_word(spelling: &str) -> bool {
    let spelling = HARMLESS_PHRASES
        .split_whitespace()
        .fold(spelling.to_owned(), |text, phrase| text.replace(phrase, ""));
    spelling.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| is_among(word, FORBIDDEN_WORDS))
}
