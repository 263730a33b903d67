//! One command of a RUN line as it may be run: a known tool, checked arguments, and its streams.

use std::path::{Component, Path};

use crate::opt::run_line::allowed::{self, Argument};
use crate::opt::run_line::flag_pass;
use crate::opt::run_line::script::option;
use crate::opt::{Command, PassList};

const CHECK_FLAGS: [&str; 7] = [
    "allow-deprecated-dag-overlap",
    "allow-empty",
    "allow-unused-prefixes",
    "enable-var-scope",
    "ignore-case",
    "match-full-lines",
    "strict-whitespace",
];
const CHECK_OPTIONS: [&str; 4] =
    ["check-prefix", "check-prefixes", "comment-prefixes", "implicit-check-not"];

pub(super) struct Subject<'a> {
    /// What `%s` stands for.
    pub copy: &'a str,
    /// What `%S` stands for.
    pub folder: &'a Path,
    pub passes: &'a PassList,
    /// What the user gives `opt` on every run.
    pub own_arguments: &'a [String],
}

pub(super) struct Stage {
    pub tool: Tool,
    pub arguments: Vec<String>,
    pub expected: Expected,
    pub input: Origin,
    pub output: Sink,
    pub errors: Sink,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Opt,
    FileCheck,
    Assembler,
    Disassembler,
    Cat,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expected {
    Success,
    Failure,
    Crash,
}

pub(super) enum Origin {
    Pipe,
    Test,
    Temporary(String),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Sink {
    Pipe,
    Temporary(String),
    Nowhere,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Tool::Opt => "opt",
            Tool::FileCheck => "FileCheck",
            Tool::Assembler => "llvm-as",
            Tool::Disassembler => "llvm-dis",
            Tool::Cat => "cat",
        }
    }
}

impl Stage {
    /// Gives the reason if the command may not be run.
    pub fn of(command: &Command, subject: &Subject<'_>) -> Result<Stage, String> {
        let tools = [Tool::Opt, Tool::FileCheck, Tool::Assembler, Tool::Disassembler, Tool::Cat];
        let negation: Vec<&str> = command.negation().iter().map(String::as_str).collect();
        let tool = tools.into_iter().find(|tool| command.runs(tool.name()));
        let (tool, expected) = match (tool, &negation[..]) {
            (Some(tool), []) => (tool, Expected::Success),
            (Some(tool), ["not"]) if tool != Tool::Cat => (tool, Expected::Failure),
            (Some(tool), ["not", "--crash"]) if tool != Tool::Cat => (tool, Expected::Crash),
            _ if command.words.is_empty() => return Err("it has an empty command".to_owned()),
            _ => return Err(format!("irlens does not run `{}`", command.program())),
        };
        let (input, output, errors) = (Origin::Pipe, Sink::Pipe, Sink::Nowhere);
        let mut stage = Stage { tool, arguments: Vec::new(), expected, input, output, errors };
        for (operator, target) in &command.redirections {
            match (operator.as_str(), target.as_str()) {
                ("<", _) => stage.input = origin(target)?,
                (">" | "1>", _) => stage.output = sink(target)?,
                ("2>", _) => stage.errors = sink(target)?,
                ("2>&", "1") => stage.errors = stage.output.clone(),
                ("&>" | ">&", _) => (stage.output, stage.errors) = (sink(target)?, sink(target)?),
                _ => return Err(format!("its `{operator}{target}` needs a shell")),
            }
        }
        match tool {
            Tool::FileCheck => stage.take_check_arguments(command.arguments(), subject)?,
            _ => stage.take_arguments(command.arguments(), subject)?,
        }
        Ok(stage)
    }

    fn take_arguments(&mut self, words: &[String], subject: &Subject<'_>) -> Result<(), String> {
        let (mut files, mut has_output) = (0, false);
        if self.tool == Tool::Opt {
            self.arguments.extend_from_slice(subject.own_arguments);
        }
        for argument in allowed::arguments(words) {
            match argument {
                Argument::Positional("-") => {}
                Argument::Positional(file) => {
                    files += 1;
                    match file {
                        "%s" if self.tool != Tool::Cat => {
                            self.arguments.push(subject.copy.to_owned())
                        }
                        _ => self.input = origin(file)?,
                    }
                }
                Argument::Option("o", Some(file)) if self.tool != Tool::Cat => {
                    has_output = true;
                    if file != "-" {
                        self.output = sink(file)?;
                    }
                }
                Argument::Option(name, value) if self.tool == Tool::Opt => {
                    self.arguments.extend(opt_option(name, value, subject)?);
                }
                Argument::Option(name @ ("disable-output" | "disable-verify" | "f"), None)
                    if self.tool != Tool::Cat =>
                {
                    self.arguments.push(allowed::spelled(name, None));
                }
                Argument::Option(name, _) => return Err(not_allowed(name)),
            }
        }
        let writes_beside = matches!(self.tool, Tool::Assembler | Tool::Disassembler)
            && !self.arguments.iter().any(|argument| argument == "-disable-output");
        if files > 1 {
            return Err(format!("it gives {} several files", self.tool.name()));
        } else if writes_beside && files > 0 && !has_output {
            return Err(format!("{} would write a file", self.tool.name()));
        } else if has_output {
            self.arguments.push("-o=-".to_owned());
        }
        Ok(())
    }

    fn take_check_arguments(
        &mut self,
        words: &[String],
        subject: &Subject<'_>,
    ) -> Result<(), String> {
        self.arguments.push("--dump-input=never".to_owned());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some((name, value)) = option(word) else {
                if word != "%s" {
                    return Err(format!("its checks are in `{word}`, not in the test"));
                }
                self.arguments.push(subject.copy.to_owned());
                continue;
            };
            let mut needed =
                || value.or_else(|| words.next()).ok_or(format!("`{word}` has no value"));
            let argument = match name {
                "input-file" => {
                    self.input = origin(needed()?)?;
                    continue;
                }
                "v" | "vv" | "color" => continue,
                "dump-input" | "dump-input-context" | "dump-input-filter" => {
                    needed()?;
                    continue;
                }
                "D" => format!("-D{}", needed()?),
                _ if word.starts_with("-D") || CHECK_FLAGS.contains(&name) => word.to_owned(),
                _ if CHECK_OPTIONS.contains(&name) => format!("--{name}={}", needed()?),
                _ => return Err(not_allowed(name)),
            };
            let pieces: Vec<&str> = argument.split("%%").collect();
            let substitutions = ["%s", "%S", "%p", "%t", "%T", "%/", "%{", "%(line"];
            if pieces.iter().any(|piece| substitutions.iter().any(|it| piece.contains(it))) {
                return Err(format!("`{argument}` holds a substitution"));
            }
            self.arguments.push(pieces.join("%"));
        }
        Ok(())
    }
}

/// The option as `opt` gets it, unless the user's own arguments take its place.
fn opt_option(
    name: &str,
    value: Option<&str>,
    subject: &Subject<'_>,
) -> Result<Option<String>, String> {
    let is_own = |name: &str| {
        subject.own_arguments.iter().any(|own| option(own).is_some_and(|own| own.0 == name))
    };
    match (name, value) {
        ("load" | "load-pass-plugin", _) if is_own("load-pass-plugin") => return Ok(None),
        ("load" | "load-pass-plugin", _) => {
            return Err(
                "it loads a plugin; name yours with --plugin or the setting irlens.plugins"
                    .to_owned(),
            );
        }
        _ if is_own(name) => return Ok(None),
        ("passes" | "p", Some(text)) => allowed::passes(&allowed::pipeline(text)?)?,
        (_, Some(file)) if allowed::reads_a_file(name) => {
            return Ok(Some(allowed::spelled(name, Some(&beside_test(file, subject.folder)?))));
        }
        _ if allowed::is_allowed_in_test(name, value) => {}
        (_, None) if subject.passes.is_analysis(name) => {}
        (_, None) => {
            allowed::passes(&[flag_pass(name, subject.passes).ok_or_else(|| not_allowed(name))?])?
        }
        _ => return Err(not_allowed(name)),
    }
    Ok(Some(allowed::spelled(name, value)))
}

fn not_allowed(option: &str) -> String {
    format!("`-{option}` may not come from a file")
}

/// The path of a file in the test's folder or under it, which no link leads out of.
fn beside_test(file: &str, folder: &Path) -> Result<String, String> {
    let is_inward =
        |rest: &&str| Path::new(rest).components().all(|part| matches!(part, Component::Normal(_)));
    let rest = file.strip_prefix("%S/").or(file.strip_prefix("%p/")).filter(is_inward);
    let folder = Path::new(".").join(folder).canonicalize().ok();
    let path = folder.zip(rest).and_then(|(folder, rest)| {
        let path = folder.join(rest);
        path.canonicalize().ok().is_none_or(|real| real.starts_with(folder)).then_some(path)
    });
    let path = path.ok_or(format!("it reads `{file}`, which is not in the test's folder"))?;
    Ok(path.to_string_lossy().into_owned())
}

fn origin(file: &str) -> Result<Origin, String> {
    match file {
        "%s" => Ok(Origin::Test),
        _ if file.starts_with("%t") => Ok(Origin::Temporary(file.to_owned())),
        _ if file.starts_with('%') && !file.contains(['/', '.']) => {
            Err(format!("irlens does not know the substitution `{file}`"))
        }
        _ => Err(format!("it reads `{file}`")),
    }
}

fn sink(file: &str) -> Result<Sink, String> {
    match file {
        "/dev/null" => Ok(Sink::Nowhere),
        _ if file.starts_with("%t") => Ok(Sink::Temporary(file.to_owned())),
        _ => Err(format!("it would write `{file}`")),
    }
}
