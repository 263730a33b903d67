//! Comments that are meant for FileCheck, and that it would pass over.

use irlens_driver::{Finding, lit_script};
use irlens_ir::{Code, Edit, Module, Span};
use irlens_llvm::opt::Script;
use strsim::osa_distance;

use super::directives::{Directive, SUFFIXES, comments_with};
use crate::features::DETAIL_BYTES;

/// So many RUN lines or prefixes are offered in the fixes of one finding.
const MOST_FIXES: usize = 3;

pub struct IgnoredCheck {
    pub finding: Finding,
    /// Each with its title, the likeliest first.
    pub fixes: Vec<(String, Vec<Edit>)>,
}

struct Test<'a> {
    module: &'a Module,
    script: &'a Script,
    /// The prefixes that FileCheck is given.
    used: Vec<&'a str>,
    /// Each comment with its offset.
    comments: Vec<(u32, &'a str)>,
}

pub fn ignored_checks(module: &Module) -> Vec<IgnoredCheck> {
    let script = if module.len() <= DETAIL_BYTES { lit_script(module) } else { Script::default() };
    let mut used: Vec<&str> = script.steps.iter().flat_map(|step| step.prefixes()).collect();
    used.sort_unstable();
    used.dedup();
    // A substitution may stand for a FileCheck with any prefixes.
    let commands = || script.steps.iter().flat_map(|step| &step.commands);
    let is_hidden = script.steps.iter().any(|step| step.flaw.is_some())
        || commands()
            .any(|it| it.program().starts_with('%') && !it.runs("opt") && !it.runs("FileCheck"))
        || commands().flat_map(|it| &it.words).any(|word| word.contains("%{"))
        || used.iter().any(|prefix| prefix.contains('%'));
    if used.is_empty() || is_hidden {
        return Vec::new();
    }

    let test = Test { module, script: &script, used, comments: comments_with(module, ";") };
    let (mut found, mut unused) = (Vec::new(), Vec::<(&str, Vec<(Span, bool)>)>::new());
    for &(start, comment) in &test.comments {
        let Some(directive) = Directive::parse(comment) else {
            found.extend(test.without_colon(start, comment));
            continue;
        };
        let word = comment[directive.head].split(['{', ':']).next().unwrap_or_default();
        if directive.is_for_lit()
            || test.used.contains(&directive.prefix)
            || test.used.contains(&word)
        {
            continue;
        }
        let from = |text: &str| Span::from(0..text.len()).shifted(start + directive.head.start);
        if let Some(meant) = test.meant_by(word, directive.prefix) {
            let message = format!("FileCheck ignores `{word}:`; did you mean `{meant}:`?");
            let fix =
                (format!("Change to `{meant}:`"), vec![Edit { span: from(word), text: meant }]);
            let finding = Finding::new(Code::CheckIgnored, from(word), message);
            found.push(IgnoredCheck { finding, fixes: vec![fix] });
        } else {
            let mention = (from(directive.prefix), word != directive.prefix);
            match unused.iter_mut().find(|(prefix, _)| *prefix == directive.prefix) {
                Some((_, mentions)) => mentions.push(mention),
                None => unused.push((directive.prefix, vec![mention])),
            }
        }
    }
    found.extend(unused.iter().filter_map(|(prefix, mentions)| test.unused(prefix, mentions)));
    found.sort_by_key(|ignored| ignored.finding.span);
    found
}

impl Test<'_> {
    /// The directive that `word` is a slip for. `prefix` is the word less a proper suffix.
    fn meant_by(&self, word: &str, prefix: &str) -> Option<String> {
        if self.is_set_aside(prefix) {
            return None;
        }
        let of_suffix = self.used.iter().filter(|_| word == prefix).find_map(|used| {
            let written = word.strip_prefix(used)?.to_uppercase().replace('_', "-");
            let is_near = |suffix: &&str| osa_distance(&written, suffix) <= 1;
            // `CHECK-NOP` and `CHECK-TAG` are likelier to be prefixes of their own.
            let is_other_word = |suffix: &&str| {
                suffix.len() == 4
                    && written.len() == 4
                    && !suffix.chars().all(|it| written.contains(it))
            };
            let suffix = SUFFIXES.into_iter().find(|it| is_near(it) && !is_other_word(it))?;
            Some(format!("{used}{suffix}"))
        });
        // As in `CHECK-DAG-NEXT`. FileCheck itself refuses those with `-NOT`.
        let is_doubled = !word.contains("-NOT")
            && SUFFIXES
                .iter()
                .filter_map(|it| prefix.strip_suffix(it))
                .any(|it| self.used.contains(&it));
        if is_doubled {
            return Some(prefix.to_owned());
        }
        let is_slip = |used: &&&str| {
            let letters = |text: &str| text.replace(|it: char| !it.is_ascii_alphabetic(), "");
            let is_shouted = prefix.chars().filter(char::is_ascii_lowercase).count() <= 1;
            // One letter is all that tells `CHECK-A` from `CHECK-B`.
            let mut parts = used.split('-').zip(prefix.split('-'));
            (is_shouted || word != prefix)
                && parts.find(|(one, other)| one != other).is_some_and(|(one, _)| one.len() >= 4)
                && letters(used) != letters(prefix)
                && osa_distance(&prefix.to_uppercase(), &used.to_uppercase()) <= 1
        };
        let of_prefix =
            || Some(format!("{}{}", self.used.iter().find(is_slip)?, &word[prefix.len()..]));
        of_suffix.or_else(of_prefix)
    }

    /// Whether its author has switched it off on purpose, as with `XCHECK`, `FIXME-NEXT`, or a RUN
    /// line that is itself switched off.
    fn is_set_aside(&self, prefix: &str) -> bool {
        let is_marked = |used: &&str| prefix.len() > used.len() && prefix.ends_with(used);
        let is_remark =
            |word| ["FIXME", "TODO", "NOTE", "COM", "DISABLED", "XFAIL"].contains(&word);
        let names_it = |(_, comment): &(u32, &str)| {
            comment.split_once("check-prefix").is_some_and(|(_, rest)| {
                rest.split([' ', '\t', '=', ',', '"', '\'']).any(|word| word == prefix)
            })
        };
        self.used.iter().any(is_marked)
            || prefix.split(['-', '_']).any(is_remark)
            || self.comments.iter().any(names_it)
    }

    /// As in `; CHECK-NEXT ret void`.
    fn without_colon(&self, start: u32, comment: &str) -> Option<IgnoredCheck> {
        let rest = comment.trim_start_matches([';', ' ', '\t']);
        let (word, after) = rest.split_once([' ', '\t'])?;
        let prefix = SUFFIXES.iter().find_map(|suffix| word.strip_suffix(suffix));
        let gap = after.trim_start().starts_with(':').then(|| after.find(':')).flatten();
        let is_prose = || {
            after.split_whitespace().next().is_some_and(|next| {
                [
                    "line",
                    "lines",
                    "directive",
                    "directives",
                    "check",
                    "checks",
                    "is",
                    "are",
                    "to",
                    "in",
                    "above",
                    "below",
                ]
                .contains(&next)
            })
        };
        if !self.used.contains(&prefix.or(gap.map(|_| word))?) || is_prose() {
            return None;
        }
        let span = Span::from(0..word.len()).shifted(start + (comment.len() - rest.len()) as u32);
        let edit = Edit {
            span: Span::new(span.end, span.end + gap.map_or(0, |at| at as u32 + 2)),
            text: ":".to_owned(),
        };
        let message = format!("FileCheck ignores `{word}` unless a colon follows it at once");
        let finding = Finding::new(Code::CheckIgnored, span, message);
        Some(IgnoredCheck { finding, fixes: vec![(format!("Change to `{word}:`"), vec![edit])] })
    }

    /// Each of the `mentions` says whether it has a suffix. Without one, a word may be mere prose.
    fn unused(&self, prefix: &str, mentions: &[(Span, bool)]) -> Option<IgnoredCheck> {
        let is_family =
            |used: &&str| prefix.strip_prefix(used).is_some_and(|rest| rest.starts_with('-'));
        let is_directive = mentions.iter().any(|mention| mention.1)
            || prefix.starts_with("CHECK")
                && !prefix.starts_with("CHECKS")
                && !prefix.starts_with("CHECKING")
            || self.used.iter().any(is_family);
        if !is_directive || self.is_set_aside(prefix) {
            return None;
        }
        let steps = self.script.steps.iter();
        let checked =
            steps.filter(|step| step.commands.last().is_some_and(|it| it.runs("FileCheck")));
        let additions = checked.take(MOST_FIXES).map(|step| {
            let has_checks = || {
                self.comments
                    .iter()
                    .filter_map(|it| Directive::parse(it.1))
                    .any(|it| it.prefix == "CHECK")
            };
            let names_none = step
                .file_check()
                .is_some_and(|it| it.values_of(&["check-prefix", "check-prefixes"]).is_empty());
            let text = match names_none && has_checks() {
                true => format!(" --check-prefixes=CHECK,{prefix}"),
                false => format!(" --check-prefix={prefix}"),
            };
            let end = self.module.lines().line_span(step.lines.1 as u32).end;
            let title = format!("Check `{prefix}` in the run of line {}", step.lines.0 + 1);
            (title, vec![Edit { span: Span::new(end, end), text }])
        });
        let renamings = self.used.iter().take(MOST_FIXES).map(|used| {
            let edit = |&(span, _): &(Span, bool)| Edit { span, text: (*used).to_owned() };
            (format!("Change `{prefix}` to `{used}`"), mentions.iter().map(edit).collect())
        });
        let message = format!("no RUN line uses the prefix `{prefix}`, so FileCheck ignores it");
        let finding = Finding::new(Code::CheckIgnored, mentions[0].0, message);
        Some(IgnoredCheck { finding, fixes: additions.chain(renamings).collect() })
    }
}
