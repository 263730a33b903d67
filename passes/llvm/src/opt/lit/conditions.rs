//! `REQUIRES`, `UNSUPPORTED` and `XFAIL`, judged for one build of LLVM.
//!
//! lit takes its features from a configuration in Python, which is never run. A feature that the
//! build does not reveal is unknown, and so is whatever depends on it.

use std::sync::atomic::AtomicBool;

use regex_lite::Regex;

use crate::opt::child::Job;
use crate::opt::program::Build;
use crate::opt::{Condition, Failure, Opt};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Expectation {
    Passes,
    Fails,
    /// The test does not apply, or it cannot be told whether it does.
    Skipped(String),
}

/// Deeper nesting than this is no expression that a person wrote.
const DEEPEST: usize = 64;

impl Opt {
    pub fn expectation(&self, conditions: &[Condition]) -> Result<Expectation, Failure> {
        let mut expectation = Expectation::Passes;
        for Condition { keyword, expression } in conditions {
            let holds = match (*keyword, expression.as_str()) {
                ("XFAIL", "*") => Some(true),
                _ => evaluate(expression, self.build()?),
            };
            let reason = match (*keyword, holds) {
                (_, None) => "irlens cannot tell whether this LLVM meets",
                ("REQUIRES", Some(false)) => "this LLVM does not meet",
                ("UNSUPPORTED", Some(true)) => "this LLVM meets",
                ("XFAIL", Some(true)) => {
                    expectation = Expectation::Fails;
                    continue;
                }
                _ => continue,
            };
            return Ok(Expectation::Skipped(format!("{reason} `{keyword}: {expression}`")));
        }
        Ok(expectation)
    }

    fn build(&self) -> Result<&Build, Failure> {
        if let Some(build) = self.build.get() {
            return Ok(build);
        }
        let banner = self.ask(&["--version".to_owned()])?.output;
        let targets = self.beside("llvm-config").ok().and_then(|program| {
            let (question, cancel) = (["--targets-built".to_owned()], AtomicBool::new(false));
            let finished =
                Job { program: &program, ..self.job(&question, b"", &cancel) }.run().ok()?;
            finished.status.success().then(|| finished.output.to_lowercase())
        });
        Ok(self.build.get_or_init(|| Build { banner, targets }))
    }
}

fn evaluate(expression: &str, build: &Build) -> Option<bool> {
    let token = Regex::new(r"\|\||&&|[()!]|(?:[-+=._a-zA-Z0-9]+|\{\{.+?\}\})+|\S").ok()?;
    let tokens: Vec<&str> = token.find_iter(expression).map(|found| found.as_str()).collect();
    let mut rest = &tokens[..];
    let value = joined("||", &mut rest, build, 0)?;
    value.filter(|_| rest.is_empty())
}

/// Gives nothing for a syntax error, and otherwise a truth that may be unknown.
fn joined(operator: &str, rest: &mut &[&str], build: &Build, depth: usize) -> Option<Option<bool>> {
    let decisive = operator == "||";
    let mut value = Some(!decisive);
    loop {
        let next =
            if decisive { joined("&&", rest, build, depth) } else { term(rest, build, depth) }?;
        value =
            if [value, next].contains(&Some(decisive)) { Some(decisive) } else { value.and(next) };
        if rest.first() != Some(&operator) {
            return Some(value);
        }
        rest.split_off_first();
    }
}

fn term(rest: &mut &[&str], build: &Build, depth: usize) -> Option<Option<bool>> {
    match *rest.split_off_first().filter(|_| depth < DEEPEST)? {
        "!" => Some(term(rest, build, depth + 1)?.map(|value| !value)),
        "(" => {
            joined("||", rest, build, depth + 1).filter(|_| rest.split_off_first() == Some(&")"))
        }
        feature => Some(has_feature(feature, build)),
    }
}

fn has_feature(feature: &str, build: &Build) -> Option<bool> {
    use std::env::consts::{ARCH, OS};
    let triple = build.banner.lines().find_map(|line| line.trim().strip_prefix("Default target:"));
    let triple = triple.map(str::trim);
    if let Some(pattern) = feature.strip_prefix("target=") {
        let pieces = pattern.split("{{").map(|piece| match piece.rsplit_once("}}") {
            Some((pattern, text)) => format!("(?:{pattern}){}", regex_lite::escape(text)),
            None => regex_lite::escape(piece),
        });
        return Some(
            Regex::new(&format!("^{}$", pieces.collect::<String>())).ok()?.is_match(triple?),
        );
    } else if let Some(target) = feature.strip_suffix("-registered-target") {
        let mut built =
            build.targets.as_ref().filter(|_| !target.contains('{'))?.split_whitespace();
        return Some(built.any(|built| built == target));
    }
    let has_assertions = build.banner.contains("with assertions");
    match feature {
        "true" => Some(true),
        "false" => Some(false),
        "asserts" => Some(has_assertions),
        "expensive_checks" => (!has_assertions).then_some(false),
        "default_triple" => Some(!triple?.is_empty()),
        "x86_64-linux" => Some(ARCH == "x86_64" && OS == "linux" && triple?.starts_with("x86_64")),
        "system-darwin" => Some(OS == "macos"),
        "system-linux" | "system-windows" | "system-freebsd" | "system-netbsd" | "system-aix"
        | "system-solaris" | "system-zos" => Some(feature.strip_prefix("system-") == Some(OS)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_what_the_build_reveals_and_no_more() {
        let banner =
            "LLVM version 22.1.8\n  Optimized build.\n  Default target: x86_64-pc-linux-gnu\n";
        let build = Build { banner: banner.to_owned(), targets: Some("aarch64 x86\n".to_owned()) };
        for (expression, truth) in [
            ("asserts", Some(false)),
            ("!asserts && (arm-registered-target || x86-registered-target)", Some(true)),
            ("target={{(i686|x86_64)}}-{{.*}}", Some(true)),
            ("target=x86_64", Some(false)),
            ("zlib", None),
            ("!zlib || asserts", None),
            ("zlib && asserts", Some(false)),
            ("zlib || default_triple", Some(true)),
            ("(true", None),
            ("true true", None),
        ] {
            assert_eq!(evaluate(expression, &build), truth, "{expression}");
        }
    }
}
