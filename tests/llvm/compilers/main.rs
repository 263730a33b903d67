//! `why`, `reduce` and `blame` from source, with real compilers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use irlens_harness::{Output, irlens, root, run, tool};
use serde_json::{Value, json};
use tempfile::TempDir;

const CLANG: &str = "-- clang-22 -g -O2 -c mat.c";

/// A folder with `mat.c`.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(TempDir::new().unwrap());
        project.write("mat.c", &fs::read_to_string(root().join("tests/examples/mat.c")).unwrap());
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn run(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        run(Command::new(irlens!().0).current_dir(self.0.path()).args(words), "")
    }

    fn why(&self, question: &str) -> Value {
        self.run(&format!("why --format json {question}")).json()
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter();
        entries.map(|entry| entry.unwrap().into_path()).collect()
    }
}

fn outline(answer: &Value) -> Value {
    json!([answer["state"], answer["stage"], answer["pass"]])
}

#[test]
fn names_the_pass_and_gives_a_command_that_reduces_it() {
    let project = Project::new();
    let wrong =
        project.run(&format!("why mat.c:22 idx --format json {CLANG} -fstack-protector-all"));
    let answer = wrong.json();
    assert_eq!(
        (wrong.status, outline(&answer)),
        (1, json!(["wrong", "code-generation", "loop-reduce"]))
    );
    let example = &answer["findings"][0]["counterexample"];
    assert_eq!((&example["actual"], &example["expected"]), (&json!("73"), &json!("4")));

    let command = answer["reduce"].as_str().unwrap().strip_prefix("irlens ").unwrap();
    let test = project.run(command).success();
    project.write("test.ll", &test);
    project.write("after.ll", &tool("opt-22", &["-passes=loop-reduce", "-S"], &test).success());
    assert_eq!(project.run("audit test.ll after.ll").status, 1, "{test}");

    let lost = project.run(&format!("why mat.c:15 acc --format json {CLANG}"));
    assert_eq!(
        (lost.status, outline(&lost.json())),
        (0, json!(["lost", "optimiser", "loop-rotate"]))
    );
}

#[test]
fn judges_a_value_only_on_the_line_that_is_asked_about() {
    let project = Project::new();
    assert_eq!(outline(&project.why("mat.c:13 arg")), json!(["wrong", "optimiser", "simplifycfg"]));
    assert_eq!(project.why("mat.c:22 acc")["state"], "out-of-scope");
    let unoptimised = project.why("mat.c:13 -- clang-22 -g -c mat.c");
    let variables = unoptimised["variables"].as_array().unwrap();
    assert_eq!(variables.len(), 10);
    assert!(
        variables.iter().all(|it| outline(it) == json!(["shown", null, null])),
        "{unoptimised}"
    );
}

#[test]
fn reads_ir_and_the_dumps_of_other_releases() {
    let project = Project::new();
    let flags = ["-g", "-O2", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "mat.c"];
    run(Command::new("clang-22").current_dir(project.0.path()).args(flags), "").success();
    assert_eq!(project.why("mat.ll:22 idx")["pass"], "loop-reduce");
    for clang in [Path::new("clang-16"), &root().join("tests/tools/llvm-23/bin/clang-23")] {
        let answer = project.why(&format!("mat.c:15 acc -- {} -g -O2 -c mat.c", clang.display()));
        assert_eq!(answer["pass"], "loop-rotate", "{answer}");
    }
}

#[test]
fn takes_the_command_of_the_build_and_writes_none_of_its_outputs() {
    let project = Project::new();
    project.write("build/flags", "-g -O2 -gsplit-dwarf -MJ entry.json");
    let command = "ccache clang-22 @flags -MD -MF a.d -save-temps -ftime-trace -fstack-usage --coverage \
                   -fno-profile-arcs -fsave-optimization-record -Wp,-MD,b.d -o a.o -c ../mat.c";
    let entry = json!([{"directory": project.0.path().join("build"), "file": "../mat.c", "command": command}]);
    project.write("build/compile_commands.json", &entry.to_string());
    let files = project.files();
    let answer = project.why("mat.c:15 acc");
    assert_eq!(answer["state"], "lost");
    assert!(
        answer["notes"][0].as_str().unwrap().contains("compile_commands.json says"),
        "{answer}"
    );
    assert_eq!(project.files(), files);
}

#[test]
fn follows_rust_and_writes_none_of_its_outputs() {
    let project = Project::new();
    project.write(
        "walk.rs",
        "unsafe extern \"C\" { safe fn note(value: i64); }\n\
         #[inline(never)]\n\
         pub fn walk(first: i64, count: i64) {\n\
             let unused = first.count_ones();\n\
             note(count);\n\
             note(count);\n\
         }\n",
    );
    let files = project.files();
    let rustc = "rustc -g -O --crate-type lib --emit=dep-info,link -Cincremental=cache -Csave-temps walk.rs";
    let found = project.why(&format!("walk.rs:6 -- {rustc}"));
    let of = |name: &str| {
        found["variables"].as_array().unwrap().iter().find(|it| it["variable"] == name).unwrap()
    };
    assert_eq!(of("count")["state"], "shown");
    assert_eq!(
        (&of("unused")["state"], &of("unused")["stage"]),
        (&json!("lost"), &json!("optimiser"))
    );
    assert_eq!(project.files(), files);
}

#[test]
fn says_what_to_do_about_a_question_that_has_no_answer() {
    let project = Project::new();
    for (question, advice) in [
        ("mat.c:22 idx -- clang-22 -O2 -c mat.c", "add -g"),
        ("mat.c:21 idx", "optimised away or merged into other lines; try line 19 or 22"),
        ("mat.c:1 idx", "has no code; try line 2"),
        ("mat.c:8 c --in-call", "makes no call"),
        ("mat.c:22 idz", "did you mean `idx`?"),
        ("mat.c:22 idx -- gcc -g -c mat.c", "give a clang, clang++ or rustc command"),
    ] {
        let output = project.run(&format!("why {question}"));
        assert!(output.status == 2 && output.stderr.contains(advice), "{question}: {output:?}");
    }
}

#[test]
fn blame_goes_on_through_code_generation_with_opt_or_without() {
    let project = Project::new();
    // An option of LLVM's own is one that `opt` would not be given.
    for extra in ["", "-mllvm -inline-threshold=225"] {
        let report = project.run(&format!("blame mat.c --format json {CLANG} {extra}")).json();
        let findings = report["findings"].as_array().unwrap();
        let passes = |name: &str| -> Vec<&Value> {
            findings.iter().filter(|it| it["variable"] == name).map(|it| &it["pass"]).collect()
        };
        assert_eq!(
            (passes("idx"), passes("acc")),
            (vec![&json!("loop-reduce")], vec![&json!("loop-rotate")])
        );
    }
}

#[test]
fn each_class_has_the_name_that_opt_takes() {
    let known = tool("opt-22", &["-print-passes"], "").success();
    for (class, name) in irlens_llvm::log::pass_classes() {
        let is_listed = known.lines().any(|line| line.trim().split('<').next() == Some(name));
        assert!(is_listed || name == "invalidate" || name == "require", "{class} {name}");
    }
}
