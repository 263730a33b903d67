//! Apply through `opt` never breaks a program, and its preview shows all that it changes.

use std::collections::BTreeSet;
use std::fs;

use irlens_harness::{input, irlens, json, numbering_aside, patched, root, tool};
use irlens_ir::Module;
use rayon::prelude::*;

const INTERPROCEDURAL: [&str; 3] = ["globalopt", "ipsccp,deadargelim", "default<O2>"];
const LOCAL: &str = "sroa,sccp,correlated-propagation,simplifycfg<switch-to-lookup>,instcombine";

fn file(name: &str) -> String {
    root().join("tests/llvm/apply").join(name).to_str().unwrap().to_owned()
}

fn functions(ir: &str) -> Vec<String> {
    Module::parse(ir).functions().map(|it| it.entity.global().unwrap().name.plain()).collect()
}

/// What the program prints, and its exit status, once `release` has verified and compiled it.
fn behaviour(ir: &str, release: u32) -> (String, i32) {
    let verified = tool(&format!("opt-{release}"), &["-passes=verify", "-disable-output"], ir);
    assert_eq!((verified.status, &*verified.stderr), (0, ""));
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program").to_str().unwrap().to_owned();
    let arguments = ["-o", &program, "-x", "ir", "-", "-lstdc++", "-lm"];
    tool(&format!("clang-{release}"), &arguments, ir).success();
    let output = tool(&program, &[""; 0], "");
    (output.stdout, output.status)
}

/// Applies each pipeline to each of `names` in turn, and previews it on every `previewed`th.
fn check(ir: &str, release: u32, names: &[String], pipelines: &[&str], previewed: usize) {
    let opt = format!("opt-{release}");
    let choices = names.iter().flat_map(|name| pipelines.iter().map(move |it| (name, *it)));
    let apply = |(index, (name, pipeline)): (usize, (&String, &str))| {
        let arguments = ["-", "-p", pipeline, "--function", name, "--opt", &opt];
        let applied = irlens!().run(&[&["apply"], &arguments[..]].concat(), ir).success();
        if (index / pipelines.len()).is_multiple_of(previewed) {
            let preview = [&["preview", "--format", "json"], &arguments[..]].concat();
            let report = irlens!().run(&preview, ir).json();
            let diff = report["functions"][0]["diff"].as_str().unwrap_or_default();
            let (shown, written) = (numbering_aside(&patched(ir, diff)), numbering_aside(&applied));
            let differing = shown.iter().zip(&written).find(|(one, other)| one != other);
            assert_eq!((differing, shown.len()), (None, written.len()), "{arguments:?}");
        }
        applied
    };
    let results: BTreeSet<String> = choices.enumerate().par_bridge().map(apply).collect();
    let expected = behaviour(ir, release);
    assert!(results.iter().any(|result| result != ir));
    results.par_iter().for_each(|result| assert_eq!(behaviour(result, release), expected));
}

fn check_program(ir: &str, release: u32) {
    assert!(behaviour(ir, release).0.contains("done\n"));
    check(ir, release, &functions(ir), &[&INTERPROCEDURAL[..], &[LOCAL]].concat(), 3);
}

fn check_with_clang(name: &str) {
    for release in [16, 22] {
        let flags = ["-g", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"];
        let ir = tool(&format!("clang-{release}"), &[&flags[..], &[&file(name)]].concat(), "");
        check_program(&ir.success(), release);
    }
}

#[test]
fn c() {
    check_with_clang("program.c");
}

#[test]
fn cpp() {
    check_with_clang("program.cpp");
}

/// LLVM 16 cannot read what today's rustc writes.
#[test]
fn rust() {
    let flags = "-g -O -Cpanic=abort -Cno-prepopulate-passes -Ccodegen-units=1 --emit=llvm-ir=-";
    let source = file("program.rs");
    let arguments: Vec<&str> = flags.split(' ').chain([&*source]).collect();
    check_program(&tool("rustc", &arguments, "").success(), 22);
}

/// One function, or with `IRLENS_THOROUGH` twelve.
#[test]
fn a_sample_of_lua() {
    let ir = fs::read_to_string(input("lua.O2-unoptimised")).unwrap();
    let count = if std::env::var_os("IRLENS_THOROUGH").is_some() { 12 } else { 1 };
    let sample = fastrand::Rng::with_seed(13).choose_multiple(functions(&ir), count);
    check(&ir, 22, &sample, &INTERPROCEDURAL, 4);
}

#[test]
fn the_files_that_apply_once_broke() {
    for (name, pipeline, release) in [
        ("constructor.ll", "globalopt", 22),
        ("dead-argument.ll", "default<O2>", 22),
        ("alias.ll", "default<O2>", 22),
        ("numbered-globals.ll", "globaldce", 16),
    ] {
        check(&fs::read_to_string(file(name)).unwrap(), release, &["main".into()], &[pipeline], 1);
    }
}

#[test]
fn a_callee_changes_only_if_the_function_relies_on_what_was_noted_of_it() {
    let text = |mask: u32| {
        format!(
            "define i32 @low(i32 %x) {{\n  %r = and i32 %x, 3\n  ret i32 %r\n}}\n\
             define i32 @f(i32 %x) {{\n  %dead = add i32 1, 2\n  %l = call i32 @low(i32 %x)\n  \
             %m = and i32 %l, {mask}\n  store i32 %m, ptr @g\n  ret i32 %x\n}}\n@g = global i32 0\n"
        )
    };
    let arguments =
        ["apply", "-", "-p", "correlated-propagation,dce", "--function", "f", "--opt", "opt-22"];
    let [relying, alone] = [7, 1].map(|mask| irlens!().run(&arguments, text(mask)).success());
    assert!(
        !relying.contains("%m = and") && relying.contains("range(i32 0, 4) i32 @low"),
        "{relying}"
    );
    assert_eq!(alone, text(1).replace("  %dead = add i32 1, 2\n", ""));
}

#[test]
fn an_editor_is_told_that_the_whole_module_changes() {
    let (uri, text) = ("file:///a.ll", fs::read_to_string(file("constructor.ll")).unwrap());
    let settings = json!({"opt": "opt-22", "pipelines": ["globalopt", "gvn"]});
    let mut client =
        irlens!().server_with(json!({"capabilities": {}, "initializationOptions": settings}));
    client.open(uri, &format!("; RUN: opt -passes=ipsccp\n{text}"));
    let actions = client.actions(uri, "%v = load");
    let titles: Vec<&str> = actions.iter().map(|it| it["title"].as_str().unwrap()).collect();
    for title in [
        "Apply gvn",
        "Apply globalopt to the whole module",
        "Apply ipsccp with opt to the whole module",
    ] {
        assert!(titles.contains(&title), "{titles:?}");
    }
    let params = json!({"textDocument": {"uri": uri}, "function": "main", "pipeline": "globalopt"});
    let rest = client.request("irlens/preview", params)["rest"].take();
    assert_eq!(rest["summary"], "Apply also changes 1 function and 2 globals");
    assert_eq!(rest["wholeModule"], true);
    assert!(rest["after"].as_str().unwrap().contains("global i32 1"), "{rest}");
}

/// Applies `instcombine` with a wrapper that sends the output of `opt-22` through `filter`.
fn refusal(filter: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [wrapper, path] = ["opt", "a.ll"].map(|it| folder.path().join(it).display().to_string());
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *-passes=*) opt-22 \"$@\" | {filter} ;; *) exec opt-22 \"$@\" ;; esac\n"
    );
    tool("sh", &["-c", "cat > \"$0\" && chmod +x \"$0\"", &wrapper], script).success();
    let text = fs::read_to_string(file("alias.ll")).unwrap();
    fs::write(&path, &text).unwrap();
    let output =
        irlens!().run(&["apply", &path, "-p", "instcombine", "--opt", &wrapper, "-o", &path], "");
    assert_eq!((output.status, fs::read_to_string(&path).unwrap()), (2, text), "{output:?}");
    output.stderr
}

#[test]
fn output_that_is_cut_short_or_invalid_is_refused() {
    for filter in ["head -n 14", "head -n -1", "head -c -5"] {
        assert!(refusal(filter).contains("stops before the module ends"), "{filter}");
    }
    let invalid = refusal("sed 's/ret i32/ret i64/'");
    assert!(
        invalid.contains("the result would have a new error") && invalid.contains("i64"),
        "{invalid}"
    );
}
