//! Runs the IR files under tests/passes.
//!
//! Each `; passes: PIPELINE` line at the top of NAME.ll is one run. The functions that it changed,
//! its notes and its hazards are compared with NAME.expected, which `UPDATE_EXPECT=1` rewrites.
//! Whatever is expected, a result has no error, a careful pass adds no `dbg-dominance`, and the
//! code is the same with and without debug info.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use irlens_ir::{Code, Diagnostic, Module, Numbering};
use irlens_transforms::{Options, Outcome, Pipeline, run};
use irlens_verify::{CheckOptions, check_segment};

fn outcome(module: &Module, pipeline: &str) -> Outcome {
    let options = Options { numbering: Numbering::Portable, explain: true };
    run(module, &Pipeline::parse(pipeline).unwrap(), None, options)
}

fn result(module: &Module, pipeline: &str) -> Module {
    let outcome = outcome(module, pipeline);
    outcome.base.edited(&outcome.edits)
}

fn diagnostics(module: &Module) -> Vec<Diagnostic> {
    let check = |&id| check_segment(module, id, CheckOptions::default());
    module.segment_ids().iter().flat_map(check).collect()
}

fn count(found: &[Diagnostic], is_counted: impl Fn(&Diagnostic) -> bool) -> usize {
    found.iter().filter(|diagnostic| is_counted(diagnostic)).count()
}

/// The code of all functions, with numbered values counted afresh.
fn code(module: &Module) -> Vec<String> {
    let mut lines = Vec::new();
    for function in module.functions().map(|definition| module.lower(definition).unwrap()) {
        let all: Vec<_> = function.all_instructions().collect();
        for &id in &all {
            let operand = |value: irlens_ir::Value| match (value.instruction(), value.block()) {
                (Some(id), _) => format!("#{:?}", all.iter().position(|&other| other == id)),
                (_, Some(id)) => format!("^{:?}", function.blocks().position(|other| other == id)),
                _ => function.display(value).to_string(),
            };
            let operands: Vec<String> = function[id].values().map(operand).collect();
            lines.push(format!("{} {} {operands:?}", function[id].opcode, function[id].ty));
        }
    }
    lines
}

fn describe(path: &Path, text: &str, pipeline: &str) -> String {
    let context = format!("{} under {pipeline}", path.display());
    let module = Module::parse(text);
    let outcome = outcome(&module, pipeline);
    let after = outcome.base.edited(&outcome.edits);
    let (had, has) = (diagnostics(&module), diagnostics(&after));
    assert!(
        count(&has, Diagnostic::is_error) <= count(&had, Diagnostic::is_error),
        "{context}: {has:#?}\n{}",
        after.text()
    );
    let is_undominated = |diagnostic: &Diagnostic| diagnostic.code == Code::DbgDominance;
    if !pipeline.contains("<naive>") {
        assert!(count(&has, is_undominated) <= count(&had, is_undominated), "{context}: {has:#?}");
    }
    if outcome.reports.iter().all(|report| report.declined.is_none()) {
        let stripped = result(&result(&module, "strip-debug"), pipeline);
        assert_eq!(code(&after), code(&stripped), "{context}: debug info changed the code");
    }

    let mut out = format!("; passes: {pipeline}\n");
    if pipeline.ends_with("debugify") || pipeline.ends_with("strip-debug") {
        let lines = after.text();
        lines
            .lines()
            .skip_while(|line| line.starts_with(';'))
            .for_each(|line| writeln!(out, "{line}").unwrap());
        return out;
    }
    for (report, (old, new)) in
        outcome.reports.iter().zip(module.functions().zip(after.functions()))
    {
        writeln!(out).unwrap();
        match old.text() == new.text() {
            true => writeln!(out, "; @{} is unchanged", report.function).unwrap(),
            false => writeln!(out, "{}", new.text()).unwrap(),
        }
        report.declined.iter().for_each(|reason| writeln!(out, "; declined: {reason}").unwrap());
        report.notes.iter().for_each(|note| writeln!(out, "; note: {note}").unwrap());
        for hazard in &report.hazards {
            let line = text[..hazard.span.start as usize].matches('\n').count() + 1;
            writeln!(out, "; hazard on line {line}: {}", hazard.message).unwrap();
        }
    }
    for diagnostic in has.iter().filter(|diagnostic| is_undominated(diagnostic)) {
        writeln!(out, "; dbg-dominance: {}", diagnostic.message).unwrap();
    }
    out
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn files() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/passes");
    let all = entries(&root).into_iter().flat_map(|folder| entries(&folder));
    all.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

fn pipelines(text: &str) -> Vec<&str> {
    text.lines().map_while(|line| line.strip_prefix("; passes: ")).collect()
}

#[test]
fn each_file_gives_what_is_expected() {
    for path in files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let runs: Vec<String> =
            pipelines(&text).iter().map(|pipeline| describe(&path, &text, pipeline)).collect();
        assert!(!runs.is_empty(), "{} does not start with `; passes: `", path.display());
        expect_test::expect_file![path.with_extension("expected")].assert_eq(&runs.join("\n"));
    }
}

#[test]
fn line_ends_and_tabs_are_kept_and_change_nothing_else() {
    for path in files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let retyped = |text: &str| {
            text.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t").replace('\n', "\r\n")
        };
        for pipeline in pipelines(&text) {
            let plain = result(&Module::parse(&*text), pipeline).text();
            let other = result(&Module::parse(retyped(&text)), pipeline).text();
            assert_eq!(other, retyped(&plain), "{} under {pipeline}", path.display());
        }
    }
}

#[test]
fn a_pass_is_offered_wherever_it_changes_something() {
    for path in files() {
        let module = Module::parse(std::fs::read_to_string(&path).unwrap());
        for pass in irlens_transforms::PASSES {
            let after = result(&module, pass.name);
            for (old, new) in module.functions().zip(after.functions()) {
                let function = module.lower(old).unwrap();
                let is_offered = pass.may_apply(&module, &function);
                assert!(
                    is_offered || old.text() == new.text(),
                    "{} on @{} of {}",
                    pass.name,
                    function.name(),
                    path.display()
                );
            }
        }
    }
}
