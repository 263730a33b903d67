//! The pipelines in a lit test's `; RUN: opt ...` lines.
//!
//! A RUN line is untrusted. It is only read: what comes out is a pipeline and options from an
//! allow-list, none of which can name a program, a plugin or a file.

use crate::opt::pipeline::{self, Element};
use crate::opt::{Level, PassList, Pipeline, find};

/// Options whose value is a word.
const WORD_OPTIONS: [&str; 13] = [
    "mtriple",
    "march",
    "mcpu",
    "mattr",
    "data-layout",
    "aa-pipeline",
    "disable-builtin",
    "vector-library",
    "scalable-vectorization",
    "prefer-predicate-over-epilogue",
    "force-tail-folding-style",
    "lsr-preferred-addressing-mode",
    "replexitval",
];
/// Families of options that tune a transform. They pass only as flags or with a number.
const TUNING_PREFIXES: &str = "adce aggressive-instcombine allow attributor bonus-inst \
    cache-line constraint-elimination dfa disable dse early-cse earlycse enable force-ordered \
    force-specialization force-target force-vector forward-switch funcspec gvn hoist hotcoldsplit \
    indvars inline inlinehint instcombine irce jump-threading keep-loops licm loop lsr max \
    memdep mergefunc min opaque-pointers phi-node-folding prefer rotation scalar-evolution \
    scalarize scev simple-loop-unswitch simplifycfg sink slp speculate sroa switch two-entry \
    unroll unswitch vectorize vectorizer";
/// Words that keep an option or a pass out, because it reads or writes a file or opens a viewer.
const FORBIDDEN_WORDS: &str = "dir directory dot dump exec file filename gcov import \
    instrorderfile load log model output path plugin replay summary view";
/// Options that do not bear on the resulting IR, and are dropped without a word.
const IRRELEVANT_PREFIXES: &str = "S f debug debug-only debug-pass-manager disable-output \
    disable-verify enable-new-pm pass-remarks stats try-experimental-debuginfo-iterators verify";
/// Passes that the new pass manager renamed.
const RENAMED: [(&str, &str); 9] = [
    ("functionattrs", "function-attrs"),
    ("rpo-functionattrs", "rpo-function-attrs"),
    ("loop-unswitch", "simple-loop-unswitch"),
    ("early-cse-memssa", "early-cse<memssa>"),
    ("lowerswitch", "lower-switch"),
    ("lowerinvoke", "lower-invoke"),
    ("loweratomic", "lower-atomic"),
    ("ipconstprop", "ipsccp"),
    ("constprop", "instsimplify"),
];

/// One `opt` command in a RUN line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunLine {
    /// The first and last line of the command, numbered as they were given.
    pub lines: (usize, usize),
    arguments: Vec<String>,
}

/// What may safely be run of a [`RunLine`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Invocation {
    pub pipeline: Pipeline,
    pub options: Vec<String>,
    /// Arguments that were left out, and might have changed the result.
    pub ignored: Vec<String>,
}

impl RunLine {
    /// Takes numbered lines in order. Those without `RUN:` may be left out.
    pub fn find<'a>(lines: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<Self> {
        let mut found = Vec::new();
        let mut pending: Option<(usize, String)> = None;
        for (number, line) in lines {
            let Some((lead, command)) = line.split_once("RUN:") else { continue };
            if !lead.contains(';') || lead.contains(char::is_alphanumeric) {
                continue;
            }
            let (first, mut script) = pending.take().unwrap_or((number, String::new()));
            script.push_str(command.trim());
            if script.ends_with('\\') {
                script.pop();
                script.push(' ');
                pending = Some((first, script));
            } else {
                let commands = commands(&script).into_iter().filter_map(opt_arguments);
                found.extend(commands.map(|arguments| Self { lines: (first, number), arguments }));
            }
        }
        found
    }

    /// `passes` tells an old-style flag such as `-loop-rotate` from an option. Gives the reason
    /// if there is nothing safe to run.
    pub fn invocation(&self, passes: &PassList) -> Result<Invocation, String> {
        let mut invocation = Invocation::default();
        let mut flags = Vec::new();
        let mut explicit = None;
        let mut arguments = self.arguments.iter().map(String::as_str).peekable();
        while let Some(argument) = arguments.next() {
            let Some(option) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else {
                continue;
            };
            let (name, value) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None if matches!(option, "passes" | "p" | "o")
                    || WORD_OPTIONS.contains(&option) =>
                {
                    (option, arguments.next())
                }
                None => (option, arguments.next_if(|next| next.parse::<u64>().is_ok())),
            };
            if matches!(name, "passes" | "p") {
                explicit = value;
            } else if let Some(pass) = flag_pass(name, passes).filter(|_| value.is_none()) {
                flags.push(pass);
            } else if name.is_empty()
                || (name == "o" && value.is_some_and(|to| to.starts_with(['-', '%'])))
                || has_prefix(name, IRRELEVANT_PREFIXES)
                || passes.is_analysis(name)
            {
                continue;
            } else {
                let spelled = value.map_or(format!("-{name}"), |value| format!("-{name}={value}"));
                let is_safe = is_allowed(&spelled);
                if is_safe { &mut invocation.options } else { &mut invocation.ignored }
                    .push(spelled);
            }
        }

        let mut elements = flags;
        let text = explicit.unwrap_or_default();
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,;=<>() ".contains(c)) {
            return Err("its pipeline holds a path, a substitution or shell syntax".to_owned());
        }
        elements.extend(pipeline::parse(text).map_err(|failure| failure.message)?);
        if let Some(pass) = elements
            .iter()
            .flat_map(Element::descendants)
            .find(|element| has_forbidden_word(&element.spelling))
        {
            return Err(format!("`{}` would use a file or start a program", pass.spelling));
        }
        if elements.is_empty() {
            return Err("it runs no pass that this LLVM has".to_owned());
        }
        // Under the old pass manager, every flag ran to its end before the next.
        let level = |element: &Element| element.level.or(passes.level(&element.spelling));
        if explicit.is_none() && elements.len() > 1 && level(&elements[0]) == Some(Level::Loop) {
            let lift = |element: Element| Element { level: level(&element), ..element }.lifted();
            elements = elements.into_iter().map(lift).collect();
        }
        invocation.pipeline = Pipeline::of(elements);
        Ok(invocation)
    }
}

/// Splits at the `|`, `;` and `&` that stand outside quotes.
fn commands(script: &str) -> Vec<&str> {
    let mut quote = None;
    let mut previous = ' ';
    let is_separator = |character: char| {
        let follows = std::mem::replace(&mut previous, character);
        match (quote, character) {
            _ if follows == '\\' => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '|' | ';') => return true,
            (None, '&') => return follows != '>',
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        false
    };
    script.split(is_separator).collect()
}

/// The arguments of a command that runs plain `opt`, without its redirections.
fn opt_arguments(command: &str) -> Option<Vec<String>> {
    let command = command.rsplit_once("%{ ").map_or(command, |(_, conditional)| conditional);
    let words = shlex::split(command)?;
    let mut words = words.into_iter().skip_while(|word| word == "not" || word == "--crash");
    let program = words.next()?;
    let is_versioned = || find::major_in_name(&(program.clone() + std::env::consts::EXE_SUFFIX));
    if program.trim_start_matches('%') != "opt" && is_versioned().is_none() {
        return None;
    }
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        match word.trim_start_matches(['1', '2', '&']) {
            "<" | ">" | ">>" => drop(words.next()),
            rest if rest.starts_with(['<', '>']) => {}
            _ => arguments.push(word),
        }
    }
    Some(arguments)
}

/// The pass that a flag such as `-loop-rotate` or `-O2` stands for.
fn flag_pass(name: &str, passes: &PassList) -> Option<Element> {
    let renamed = || RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
    let spelling = match name {
        "enable-debugify" => "debugify",
        _ if name.contains('<') => return None,
        _ if passes.level(name).is_some() => name,
        _ => return Element::of_level_flag(name).or_else(|| renamed().map(Element::pass)),
    };
    Some(Element::pass(spelling))
}

/// Whether an option, spelled `-name` or `-name=value`, may come from a file.
pub fn is_allowed(option: &str) -> bool {
    let Some(option) = option.strip_prefix('-') else { return false };
    let (name, value) =
        option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    let is_word = |text: &str, marks: &str| {
        text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    if WORD_OPTIONS.contains(&name) {
        return value.is_some_and(|value| is_word(value, "-_+.,:"));
    }
    let is_number = |text: &str| matches!(text, "true" | "false") || text.parse::<f64>().is_ok();
    is_word(name, "-")
        && has_prefix(name, TUNING_PREFIXES)
        && !has_forbidden_word(name)
        && value.is_none_or(is_number)
}

/// Whether `name` is one of the space-separated `prefixes`, or goes on from one after a dash.
fn has_prefix(name: &str, prefixes: &str) -> bool {
    prefixes.split_whitespace().any(|prefix| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    })
}

fn has_forbidden_word(spelling: &str) -> bool {
    let is_forbidden = |word: &str| FORBIDDEN_WORDS.split_whitespace().any(|known| known == word);
    // These only sound like input and output.
    let spelling = ["loop-load-elim", "load-store", "load-pre", "profile-summary", "hoist-load"]
        .iter()
        .fold(spelling.to_owned(), |text, phrase| text.replace(phrase, ""));
    spelling.split(|c: char| !c.is_ascii_alphanumeric()).any(is_forbidden)
}

#[cfg(test)]
mod tests;
