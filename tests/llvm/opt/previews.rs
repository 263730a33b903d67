//! Previews and Apply on hand-written tests, in every release.

use std::fs;

use irlens_harness::{irlens, json, tool};

use crate::{RELEASES, URI, assert_has, case, each, on_f, server};

const LIT_TEST: &str = "\
; RUN: opt < %s -instcombine -S | FileCheck %s

define i32 @same(i32 %a) {
  ret i32 %a
}

; CHECK-LABEL: @f(
define i32 @f(i32) #5 {
  %2 = add i32 %0, 0     ; goes away
  ; CHECK: shl
  %3 = mul i32 %2, 8
  %4 = call i32 @same(i32 %3), !note !70
  %5 = xor i32 %4, %0
  ret i32 %5
}

attributes #5 = { noinline optnone }
!70 = !{}
";

#[test]
fn the_diff_has_no_renumbering_and_apply_keeps_the_rest() {
    for opt in RELEASES {
        let mut client = server(json!({"opt": opt}), LIT_TEST);
        let actions = client.actions(URI, "RUN");
        let titles = [
            "Preview instcombine with opt",
            "Preview debugify,instcombine with opt",
            "Replace the hand-written CHECK lines with generated ones",
        ];
        assert_eq!(each(&json!(actions), "title"), titles);
        let preview =
            client.request("irlens/preview", actions[0]["command"]["arguments"][0].clone());
        assert_eq!(preview["function"], "f");
        assert_has(&preview["notes"], "optnone");
        let diff = preview["diff"].as_str().unwrap().lines().skip(2);
        let changed: Vec<&str> = diff.filter(|line| line.starts_with(['+', '-'])).collect();
        assert!(changed.iter().any(|line| line.contains("shl i32 %0, 3")), "{changed:?}");
        assert!(
            !changed.iter().any(|line| line.contains("xor") || line.contains("define")),
            "{changed:?}"
        );

        client.run_action(URI, "mul i32", "Apply instcombine with opt");
        let text = &client.text(URI).text;
        for kept in
            ["; goes away", "; CHECK: shl", "@f(i32) #5 {", "!note !70", "optnone }\n!70 = !{}\n"]
        {
            assert_has(text, kept);
        }
        assert_has(text, "%4 = xor i32 %3, %0");
        tool(opt, &["-passes=verify", "-disable-output"], text).success();
    }
}

#[test]
fn a_run_line_has_a_lens_and_its_options_take_effect() {
    let module = case("clean-rotate-copies");
    let text = format!(
        "; RUN: opt -loop-rotate < %s\n; RUN: opt -loop-rotate -rotation-max-header-size=0 < %s\n\
         ; RUN: opt -passes=dot-cfg < %s\n{module}"
    );
    let mut client = server(json!({"opt": "opt-22"}), &text);
    let lenses = client.request("textDocument/codeLens", json!({"textDocument": {"uri": URI}}));
    let on_line = |line: u32| {
        let lenses = lenses.as_array().unwrap().iter();
        lenses.clone().find(|lens| lens["range"]["start"]["line"] == line).unwrap()["command"]
            .clone()
    };
    let mut is_rotated = |line| {
        let preview = client.request("irlens/preview", on_line(line)["arguments"][0].clone());
        preview["after"].as_str().unwrap().contains("lr.ph")
    };
    assert!(is_rotated(0) && !is_rotated(1));
    assert_eq!(on_line(2)["command"], "");
}

#[test]
fn debugify_gives_the_audit_something_to_check() {
    let text = "define i32 @f(i32 %a, i1 %c) {\n  %x = mul i32 %a, %a\n  br i1 %c, label %yes, label %no\n\
                yes:\n  ret i32 %x\nno:\n  ret i32 0\n}\n";
    let mut client = server(json!({"opt": "opt-22"}), text);
    assert_has(&client.request("irlens/preview", on_f("sink"))["notes"], "`debugify,sink`");
    let findings = client.request("irlens/preview", on_f("debugify,sink"))["findings"].take();
    assert_eq!((&findings[0]["code"], &findings[0]["line"]), (&json!("dbg-dominance"), &json!(2)));
}

#[test]
fn two_engines_are_compared() {
    let compare = |name: &str, arguments: &[&str]| {
        irlens!()
            .run(&[&["preview", "-", "--format", "json"], arguments].concat(), case(name))
            .json()
    };
    let report = compare(
        "jump-threading-tail-record",
        &["-p", "jump-threading", "--opt", "opt-22", "--against", "opt-16"],
    );
    assert_has(&report["functions"][0]["diff"], "--- @f after LLVM 16");
    let is_dominance = |it: &&irlens_harness::Value| it["code"] == "dbg-dominance";
    let faults: Vec<_> =
        report["findings"].as_array().unwrap().iter().filter(is_dominance).collect();
    assert!(
        !faults.is_empty()
            && faults.iter().all(|it| it["message"].as_str().unwrap().starts_with("LLVM 16"))
    );

    let report =
        compare("clean-salvage-chain", &["-p", "dce", "--opt", "opt-22", "--against", "opt-19"]);
    assert_eq!(report["functions"][0]["diff"], "");
    let report =
        compare("instcombine-sink-resurrects", &["-p", "instcombine-sink", "--against", "opt-22"]);
    assert_has(&report["functions"][0]["diff"], "+++ @f after built-in");
}

#[test]
fn bitcode_is_read_by_the_chosen_llvm_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.bc");
    let file = path.to_str().unwrap();
    tool("opt-19", &["-o", file], case("sink-leaves-record")).success();
    let run = |arguments: &[&str]| irlens!().run(arguments, "");
    assert_has(run(&["preview", file, "-p", "sink", "--opt", "opt-19"]).stdout, "dbg-dominance");
    assert_has(
        run(&["preview", file, "-p", "sink", "--opt", "opt-13"]).stderr,
        "Producer: 'LLVM19",
    );
    let bytes = fs::read(file).unwrap();
    assert_eq!(run(&["apply", file, "-p", "dce", "-o", file]).status, 2);
    assert_eq!(fs::read(file).unwrap(), bytes);
}

#[test]
fn passes_are_listed_for_every_release() {
    for opt in RELEASES {
        let list = irlens!().run(&["passes", "--opt", opt, "--format", "json"], "").json();
        let names = each(&list["passes"], "name");
        for name in ["instcombine-sink", "simplifycfg", "licm", "inline", "globalopt"] {
            assert!(names.contains(&name), "{opt} lacks {name}");
        }
    }
}

#[test]
fn intrinsics_that_llvm_22_changed_stay_readable_beside_their_old_uses() {
    let body = |name: &str, address: &str| {
        format!(
            "define <2 x i8> @{name}(ptr %p, <2 x i1> %m) {{\n  %s = alloca i8\n  %q = getelementptr i8, ptr %p, i64 0\n  \
             call void @llvm.lifetime.start.p0(i64 1, ptr %s)\n  call void @use(ptr %s)\n  \
             %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr {address}, i32 1, <2 x i1> %m, <2 x i8> poison)\n  \
             ret <2 x i8> %v\n}}\n"
        )
    };
    let text = body("f", "%q")
        + &body("g", "%p")
        + "declare void @use(ptr)\ndeclare void @llvm.lifetime.start.p0(i64, ptr)\n\
           declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)\n";
    let arguments = ["apply", "-", "-p", "instcombine", "--function", "f", "--opt", "opt-22"];
    let applied = irlens!().run(&arguments, &text).success();
    assert_has(&applied, "@llvm.lifetime.start.p0(i64 -1, ptr nonnull %s)");
    assert_has(&applied, &body("g", "%p"));
    tool("opt-22", &["-passes=verify", "-disable-output"], &applied).success();
}
