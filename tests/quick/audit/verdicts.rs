//! Verdicts in each front, and what a finding says of its place and its inputs.

use irlens_harness::{Output, Value, irlens, json};

const URI: &str = "file:///a.ll";

/// The wide type keeps the prover out.
const VERSIONS: &str = "\
define i32 @same(i32 %a) {
  ret i32 %a
}
define i256 @doubled(i256 %a) {
  %b = add i256 %a, %a
  ret i256 %b
}
define i256 @hidden(i256 %a) {
  %never = icmp ne i256 %a, %a
  br i1 %never, label %dead, label %done
dead:
  %unused = add i256 %a, %a
  ret i256 7
done:
  ret i256 0
}
";

const LOOP: &str = "\
define void @f() !dbg !4 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %got = call i32 @get(), !dbg !6
    #dbg_value(i32 %i, !5, !DIExpression(), !6)
  call void @use(i32 %got), !dbg !7
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}
declare i32 @get()
declare void @use(i32)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: \"src/f.c\", directory: \".\")
!2 = !{i32 2, !\"Debug Info Version\", i32 3}
!3 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: \"f\", file: !1, line: 10, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: \"i\", scope: !4, file: !1, line: 11, type: !3)
!6 = !DILocation(line: 12, scope: !4)
!7 = !DILocation(line: 13, scope: !4)
";

fn audit(before: &str, after: &str, format: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, after).unwrap();
    irlens!().run(&["audit", "-", file.path().to_str().unwrap(), "--format", format], before)
}

fn four_verdicts(format: &str) -> Output {
    let before = format!("{VERSIONS}define void @gone() {{\n  ret void\n}}\n");
    audit(&before, &VERSIONS.replace("add i256 %a, %a", "shl i256 %a, 1"), format)
}

/// `i` shows only its two low bits, which is wrong from the fifth trip on.
fn masked(text: &str, format: &str) -> Output {
    let mask = "!DIExpression(DW_OP_constu, 3, DW_OP_and, DW_OP_stack_value)";
    audit(text, &text.replace("!DIExpression()", mask), format)
}

#[test]
fn json_sorts_the_functions_by_verdict() {
    let output = four_verdicts("json");
    let report = output.json();
    assert_eq!((output.status, &report["checked"], &report["proved"]), (0, &json!(2), &json!(1)));
    let verdicts = report["functions"].as_array().unwrap().iter().map(|it| &it["verdict"]);
    assert_eq!(Vec::from_iter(verdicts), ["proved", "tested", "partial"]);
    assert_eq!(report["partial"][0]["function"], "hidden");
    assert_eq!(report["partial"][0]["gaps"][0]["line"], 12);
    assert_eq!(report["unchecked"][0]["function"], "gone");
}

#[test]
fn text_sarif_and_the_page_give_each_reason() {
    let totals = "2 functions checked (1 proved, 1 tested), 1 partial, 1 unchecked, 0 errors";
    for (format, parts) in [
        ("text", [totals, "partial:\n  <stdin>:12: @hidden: ", "unchecked:\n  <stdin>: @gone: "]),
        ("html", [totals, "<h2>Partial</h2>\n<ul>\n<li>&lt;stdin&gt;:12: ", "<h2>Unchecked</h2>"]),
        ("sarif", ["\"partial: @hidden: ", "{\"startLine\":12}", "\"unchecked: @gone: "]),
    ] {
        let printed = four_verdicts(format).stdout;
        parts.iter().for_each(|part| assert!(printed.contains(part), "{part}: {printed}"));
    }
}

#[test]
fn a_comparison_of_nothing_was_not_done() {
    let output = audit(VERSIONS, "", "text");
    assert_eq!(output.status, 2);
    assert!(output.stdout.contains("0 functions checked, 3 unchecked"), "{output:?}");
    assert_eq!(audit("", "", "text").status, 0);
}

#[test]
fn blame_keeps_the_gap_of_any_step() {
    let report = irlens!().run(&["blame", "-", "-p", "dce,mem2reg", "--format=json"], VERSIONS);
    let report = report.json();
    assert_eq!(
        (&report["proved"], &report["partial"][0]["function"]),
        (&json!(2), &json!("hidden"))
    );
    let gap = &report["partial"][0]["gaps"][0];
    assert!(gap["reason"].as_str().unwrap().starts_with("after `dce`: "), "{gap}");
    assert_eq!(gap["line"], 12);
}

#[test]
fn the_server_gives_the_verdict_of_a_preview_and_of_a_blame() {
    let mut client = irlens!().server();
    client.open(URI, VERSIONS);
    for method in ["irlens/preview", "irlens/blame"] {
        let mut ask = |function: &str| {
            let params =
                json!({"textDocument": {"uri": URI}, "function": function, "pipeline": "dce"});
            client.request(method, params)
        };
        assert_eq!(ask("same")["verdict"], "proved");
        let result = ask("hidden");
        assert_eq!((&result["verdict"], &result["checked"]), (&json!("partial"), &json!(0)));
        assert_eq!(result["partial"][0]["gaps"][0]["line"], 12);
    }
}

#[test]
fn a_counterexample_is_complete_and_says_which_trip_and_call_it_means() {
    let report = masked(LOOP, "json").json();
    let finding = &report["findings"][0];
    assert_eq!(finding["source"], json!({"file": "src/f.c", "line": 12}));
    let example = &finding["counterexample"];
    assert_eq!((&example["expected"], &example["actual"]), (&json!("4"), &json!("0")));
    assert_eq!((&example["at"]["time"], &example["at"]["source"]["line"]), (&json!(5), &json!(13)));
    let calls = example["assumptions"].as_array().unwrap().iter().map(|it| &it["call"]);
    assert_eq!(Vec::from_iter(calls), [1, 2, 3, 4, 5, 6]);

    let text = masked(LOOP, "text").stdout;
    for part in ["the 5th time round", "src/f.c:12, seen at src/f.c:13", "the 6th call of @get"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    let sarif = masked(LOOP, "sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["partialFingerprints"]["irlens/v1"], finding["fingerprint"]);
    let place = json!({"artifactLocation": {"uri": "src/f.c"}, "region": {"startLine": 12}});
    assert_eq!(result["relatedLocations"][0]["physicalLocation"], place);
}

#[test]
fn a_counterexample_says_where_a_callee_stores_and_gives_its_whole_name() {
    let callee = format!("@{}", "take".repeat(60));
    let before = format!(
        "declare void {callee}(i32, ptr)
        define i16 @f() {{
          %pair = alloca [2 x i16]
          call void {callee}(i32 0, ptr %pair)
          %second = getelementptr i16, ptr %pair, i64 1
          %got = load i16, ptr %second
          ret i16 %got
        }}"
    );
    let report = audit(&before, &before.replace("ret i16 %got", "ret i16 0"), "json").json();
    let stored = &report["findings"][0]["counterexample"]["assumptions"][0];
    let fields = ["kind", "subject", "argument", "offset", "bits"].map(|key| &stored[key]);
    assert_eq!(json!(fields), json!(["stores", callee, 2, 2, 16]));
}

#[test]
fn a_miscompile_says_which_trip_it_means_and_leaves_its_function_partial() {
    let before = LOOP.replace("@use(i32 %got)", "@use(i32 %i)");
    let after = before
        .replace("call void @use(i32 %i)", "%low = and i32 %i, 3\n  call void @use(i32 %low)");
    let output = audit(&before, &after, "json");
    let report = output.json();
    assert_eq!((output.status, &report["functions"][0]["verdict"]), (1, &json!("partial")));
    let at = &report["findings"][0]["counterexample"]["at"];
    assert_eq!((&at["time"], &at["source"]["line"]), (&json!(5), &json!(13)));
}

#[test]
fn a_fingerprint_outlasts_renumbering_and_edits_elsewhere() {
    let of = |text: &str| masked(text, "json").json()["findings"][0]["fingerprint"].clone();
    let moved = format!("{VERSIONS}{LOOP}").replace("!5", "!50").replace("line: 1", "line: 2");
    assert_eq!(of(&moved), of(LOOP));
    assert_ne!(of(&LOOP.replace("name: \"i\"", "name: \"j\"")), of(LOOP));
}

#[test]
fn like_findings_of_a_check_have_their_source_and_fingerprints_of_their_own() {
    let early = "    #dbg_value(i32 %next, !5, !DIExpression(), !7)\n  call void @use(i32 0)\n";
    let text = LOOP.replace("  %next =", &format!("{early}{early}  %next ="));
    let report = irlens!().run(&["check", "-", "--format", "json"], text).json();
    let all = report["findings"].as_array().unwrap().iter();
    let found: Vec<&Value> = all.filter(|it| it["code"] == "dbg-dominance").collect();
    assert_eq!(found[0]["source"], json!({"file": "src/f.c", "line": 13}));
    assert_eq!(found[0].get("counterexample"), Some(&Value::Null));
    assert_eq!(found[1]["fingerprint"], format!("{}-2", found[0]["fingerprint"].as_str().unwrap()));
}
