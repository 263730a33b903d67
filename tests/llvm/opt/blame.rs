//! Each step of a pipeline goes to the pass that made it.

use std::fs;

use irlens_driver::{BlameOptions, CompareOptions, Engine, Settings, Step};
use irlens_harness::{Value, input, json, tool};

use crate::{RELEASES, URI, assert_has, case, each, on_f, server};

fn blame(opt: &str, text: &str, params: Value) -> Value {
    server(json!({"opt": opt}), text).request("irlens/blame", params)
}

#[test]
fn o2_names_instcombine_and_tells_the_story_of_the_variable() {
    for opt in RELEASES {
        let mut params = on_f("default<O2>");
        params["variable"] = json!("state");
        let result = blame(opt, &case("instcombine-sink-resurrects"), params);
        let finding = &result["findings"][0];
        assert_eq!(
            (&finding["pass"], &finding["variable"]),
            (&json!("instcombine"), &json!("state"))
        );
        assert_eq!(finding["line"], 7, "{opt}");
        assert_has(&result["notes"], "`instcombine` corrupted `state`");
    }
}

#[test]
fn loop_call_graph_and_module_passes_go_by_their_names() {
    for opt in RELEASES {
        let passes = |name: &str, pipeline: &str| {
            let result = blame(opt, &case(name), on_f(pipeline));
            each(&result["steps"], "pass").join(" ")
        };
        // A pass that deletes its own loop leaves LLVM nothing to report a change on.
        let deletion =
            passes("loop-deletion-untaken", "loop(indvars,loop-deletion,loop-unroll-full)");
        assert!(deletion.ends_with("indvars loop-deletion"), "{opt}: {deletion}");
        assert_eq!(
            passes("clean-mem2reg-loop", "mem2reg,loop-rotate"),
            "mem2reg lcssa loop-rotate",
            "{opt}"
        );
        assert_eq!(
            passes("clean-inline-twice", "globalopt,cgscc(inline)"),
            "globalopt inline",
            "{opt}"
        );
    }
}

#[test]
fn steps_follow_on_from_each_other_under_the_numbers_of_the_document() {
    let text = case("clean-mem2reg-loop");
    let result = blame("opt-22", &text, on_f("default<O2>"));
    let (before, after) = (each(&result["steps"], "before"), each(&result["steps"], "after"));
    assert!(before.len() > 3);
    assert_eq!(before[1..], after[..after.len() - 1]);
    assert_has(before[0], "call void @llvm.dbg.declare(metadata ptr %slot, metadata !9,");
    assert_has(after[after.len() - 1], ", metadata !9,");
}

#[test]
fn a_function_that_is_inlined_away_is_said_to_be() {
    let mut params = on_f("default<O2>");
    params["function"] = json!("twice");
    for opt in ["opt-15", "opt-19", "opt-22"] {
        let result = blame(opt, &case("clean-inline-twice"), params.clone());
        assert_has(&result["notes"], "removed `@twice`");
        assert!(!result["steps"].to_string().contains("unreachable"), "{opt}");
    }
}

/// The opcodes of a function's instructions.
fn opcodes(function: &str) -> Vec<&str> {
    let lines = function.lines().filter(|line| line.starts_with("  ") && !line.starts_with("   "));
    lines
        .filter_map(|line| line.split_once(" = ").map_or(line, |it| it.1).split_whitespace().next())
        .collect()
}

#[test]
fn in_a_large_module_a_provisional_answer_comes_before_the_real_one() {
    let text = fs::read_to_string(input("rust.O2-unoptimised")).unwrap();
    let name = text.split('@').find_map(|rest| {
        rest.split_once('(').filter(|it| it.0.starts_with("_ZN10calculator8evaluate17"))
    });
    let name = name.unwrap().0;
    let real = tool("opt-22", &["-O2", "-S"], &text).success();
    let real =
        real.split("\ndefine ").find(|it| it.lines().next().unwrap().contains(name)).unwrap();
    let real = opcodes(&real[..real.find("\n}").unwrap()]);

    let mut client = server(json!({"opt": "opt-22"}), &text);
    for quick in [true, false] {
        let params = json!({"textDocument": {"uri": URI}, "function": name, "pipeline": "default<O2>", "quick": quick});
        let preview = client.request("irlens/preview", params.clone());
        assert_eq!(preview["provisional"], quick);
        assert!(quick || opcodes(preview["after"].as_str().unwrap()) == real);
        let result = client.request("irlens/blame", params);
        assert_eq!((&result["provisional"], &result["failure"]), (&json!(quick), &Value::Null));
        assert!(each(&result["steps"], "pass").contains(&"sroa"));
        assert!(quick || opcodes(each(&result["steps"], "after").last().unwrap()) == real);
    }
}

#[test]
fn a_whole_large_module_is_run_pass_by_pass() {
    let text = fs::read_to_string(input("rust.O0")).unwrap();
    let settings = Settings { opt: Some("opt-22".into()), ..Settings::default() };
    let engine =
        Engine::select(&settings, "cgscc(inline,function(sroa,loop(loop-rotate)))", None).unwrap();
    let compare =
        CompareOptions { obstacle: Some("only the order matters".into()), ..Default::default() };
    let options = BlameOptions { compare: &compare, progress: &|_| {} };
    let keep = |step: Step| step.pass.pipelines.concat();
    let mut result =
        irlens_driver::blame(&irlens_ir::Module::parse(text).into(), &engine, None, options, keep)
            .unwrap();
    result.steps.dedup();
    result
        .steps
        .retain(|pipeline| !pipeline.contains("loop-simplify") && !pipeline.contains("lcssa"));
    assert_eq!(result.steps, ["cgscc(inline)", "function(sroa)", "function(loop(loop-rotate))"]);
    assert_has(result.notes.concat(), "each pass ran on all functions before the next");
}

#[test]
fn inlining_is_not_blamed_for_what_a_callee_of_a_callee_had() {
    let early = "  call void @llvm.dbg.value(metadata i32 %d, metadata !11, metadata !DIExpression()), !dbg !12\n";
    let text = case("clean-inline-twice")
        .replace(early, "")
        .replace("  %d = shl", &format!("{early}  %d = shl"))
        .replace("call i32 @twice", "call i32 @middle")
        + "define internal i32 @middle(i32 %v) !dbg !30 {
             %r = call i32 @twice(i32 %v), !dbg !DILocation(line: 31, scope: !30)
             ret i32 %r
           }
           !30 = distinct !DISubprogram(name: \"middle\", file: !1, line: 30, type: !4, spFlags: DISPFlagDefinition, unit: !0)\n";
    let result =
        server(json!({"opt": "opt-22"}), &text).request("irlens/preview", on_f("cgscc(inline)"));
    assert!(!result["after"].as_str().unwrap().contains("call i32"), "{result}");
    assert!(!each(&result["findings"], "severity").contains(&"warning"), "{result}");
}

const PROGRAM: &str = "void note(long);
static int clip(int x, int low) {
  int status = 0;
  if (x < low) { x = low; status = 1; }
  note(x);
  return x;
}
int area(int w, int low) { return clip(w, low) * 2; }
long total(const int *m, int rows, int columns) {
  long sum = 0;
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < columns; c++) note(m[r * columns + c]);
    sum += m[r];
  }
  note(sum);
  return sum;
}
static inline __attribute__((always_inline)) void count(int n) {
  int i = 0;
  for (; i < n; i++) note(i);
  note(-1);
}
void twice(int n, int m) { count(n); count(m); }";

#[test]
fn in_a_folder_of_bitcode_a_fault_of_an_inlined_callee_shows_and_a_loss_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program.bc");
    let flags = "-g -O2 -Xclang -disable-llvm-passes -emit-llvm -c -x c - -o".split(' ');
    tool("clang-22", &Vec::from_iter(flags.chain(file.to_str())), PROGRAM).success();
    let findings = |function: &str, variable: &str| {
        let path = folder.path().to_str().unwrap();
        let common = ["blame", path, "-p", "default<O2>", "--opt", "opt-22", "--format=json"];
        let chosen = ["--function", function, "--variable", variable];
        let report = irlens_harness::irlens!().run(&[&common[..], &chosen].concat(), "").json();
        let all =
            report["findings"].as_array().unwrap().iter().filter(|it| it["variable"] == variable);
        all.map(|it| ["code", "pass", "function"].map(|key| it[key].as_str().unwrap()).join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(findings("area", "status"), ["dbg-lost sroa clip", "dbg-order simplifycfg clip"]);
    assert_eq!(findings("total", "sum"), ["dbg-lost loop-rotate total"]);
    assert_eq!(findings("twice", "i"), ["dbg-lost loop-rotate twice"]);
}
