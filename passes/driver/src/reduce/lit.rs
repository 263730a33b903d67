//! A module as a lit test, which fails for as long as its finding stands.

use irlens_ir::{Code, Name};
use irlens_llvm::opt::{Crash, Pipeline};

use crate::{Engine, Finding};

pub(super) fn test(
    engine: Option<&Engine>,
    finding: &Finding,
    function: &Name,
    module: &str,
) -> String {
    let runs: String =
        commands(engine, finding).iter().map(|it| format!("; RUN: {it}\n")).collect();
    let (severity, code) = (finding.severity().text(), finding.code.text());
    let message = finding.message.to_string().replace(char::is_control, " ");
    let engine = engine.map_or_else(String::new, |engine| format!(" ({})", engine.name()));
    let cause = finding.cause.to_string().replace(char::is_control, " ");
    let variable = finding.variable.as_ref().map_or_else(String::new, |name| format!(", `{name}`"));
    let subject = format!("@{}{variable}", function.plain()).replace(char::is_control, " ");
    // lit reads nothing past `END.`, so no name from the input can become a command.
    format!(
        "{runs}; END.\n;\n; {severity}[{code}]: {message}\n; in {subject}\n; cause{engine}: {cause}\n\n{module}"
    )
}

/// `arguments` are all that `opt` needs besides the pipeline and the files.
pub(super) fn crash_test(
    arguments: &[String],
    pipeline: &Pipeline,
    crash: &Crash,
    module: &str,
) -> String {
    let arguments: String = arguments.iter().map(|it| format!(" {}", quoted(it))).collect();
    let passes = quoted(&pipeline.for_opt());
    let words = std::iter::once(&crash.failure.message).chain(&crash.reason);
    let words: String =
        words.map(|it| format!("; {}\n", it.replace(char::is_control, " "))).collect();
    format!("; RUN: opt{arguments} -passes={passes} %s -o %t\n; END.\n;\n{words}\n{module}")
}

fn commands(engine: Option<&Engine>, finding: &Finding) -> Vec<String> {
    // Only a warning sets the exit status.
    let verdict = match finding.is_problem() {
        true => String::new(),
        false => format!(" | not grep -F {}", finding.code.text()),
    };
    let Some(engine) = engine else { return vec![format!("irlens check %s{verdict}")] };
    let passes = format!("-passes={}", quoted(engine.pipeline().as_str()));
    let Some(runner) = engine.opt_runner() else {
        return vec![format!("irlens preview %s -{passes}{verdict}")];
    };
    let extra = runner.opt.arguments().iter().chain(&runner.options);
    let opt = extra.fold("opt".to_owned(), |command, it| command + " " + &quoted(it));
    match finding.code {
        Code::DbgVariance => vec![
            format!("{opt} {passes} < %s | opt -strip-debug -S -o %t.with"),
            format!("{opt} -strip-debug {passes} < %s | opt -strip-debug -S -o %t.without"),
            "diff %t.with %t.without".to_owned(),
        ],
        _ => vec![format!("{opt} {passes} -S %s -o %t"), format!("irlens audit %s %t{verdict}")],
    }
}

fn quoted(word: &str) -> String {
    let word = word.replace(char::is_control, " ").replace('%', "%%");
    shlex::try_quote(&word).expect("it has no NUL").into_owned()
}
