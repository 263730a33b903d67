//! The pipelines in a lit test's `; RUN: opt ...` lines.
//!
//! A RUN line is untrusted. It is only read: what comes out is a pipeline and options from an
//! allow-list, none of which can name a program, a plugin or a file.

pub(super) mod allowed;
pub(super) mod script;

use self::allowed::{Argument, is_allowed};
use self::script::{Script, Step};
use crate::opt::pipeline::Element;
use crate::opt::{Level, PassList, Pipeline};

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
        let is_plain = |(_, line): &(usize, &str)| {
            let lead = line.split_once("RUN:").map_or("", |(lead, _)| lead);
            lead.contains(';') && !lead.contains(char::is_alphanumeric)
        };
        let script = Script::read(lines.into_iter().filter(is_plain));
        script.steps.iter().flat_map(Self::each_in).collect()
    }

    pub fn each_in(step: &Step) -> impl Iterator<Item = Self> {
        let commands = step.commands.iter().filter(|command| command.runs("opt"));
        commands.map(|it| Self { lines: step.lines, arguments: it.arguments().to_vec() })
    }

    /// `passes` tells an old-style flag such as `-loop-rotate` from an option. Gives the reason
    /// if there is nothing safe to run.
    pub fn invocation(&self, passes: &PassList) -> Result<Invocation, String> {
        let mut invocation = Invocation::default();
        let mut flags = Vec::new();
        let mut explicit = None;
        for argument in allowed::arguments(&self.arguments) {
            let Argument::Option(name, value) = argument else { continue };
            if matches!(name, "passes" | "p") {
                explicit = value;
            } else if let Some(pass) = flag_pass(name, passes).filter(|_| value.is_none()) {
                flags.push(pass);
            } else if (name == "o" && value.is_some_and(|to| to.starts_with(['-', '%'])))
                || allowed::is_irrelevant(name)
                || passes.is_analysis(name)
            {
                continue;
            } else {
                let spelled = allowed::spelled(name, value);
                let is_safe = is_allowed(&spelled);
                if is_safe { &mut invocation.options } else { &mut invocation.ignored }
                    .push(spelled);
            }
        }

        let mut elements = flags;
        elements.extend(allowed::pipeline(explicit.unwrap_or_default())?);
        allowed::passes(&elements)?;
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

/// The pass that a flag such as `-loop-rotate` or `-O2` stands for.
pub(super) fn flag_pass(name: &str, passes: &PassList) -> Option<Element> {
    let renamed = || RENAMED.iter().find(|(old, _)| *old == name).map(|(_, new)| *new);
    let spelling = match name {
        "enable-debugify" => "debugify",
        _ if name.contains('<') => return None,
        _ if passes.level(name).is_some() => name,
        _ => return Element::of_level_flag(name).or_else(|| renamed().map(Element::pass)),
    };
    Some(Element::pass(spelling))
}

#[cfg(test)]
mod tests;
