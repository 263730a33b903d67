//! Findings about lines in the reports.

use irlens_harness::{Output, irlens, json, root};

const CASE: &str = "tests/cases/div-rem-pairs-hoist-keeps-line";

/// The audit of a module with so many functions that have a wrong line, and then one with a wrong result.
fn audit(copies: usize, format: &str) -> Output {
    let function = |index: usize, line: u32, result: u32| {
        let at = |line: u32| format!("!dbg !DILocation(line: {line}, scope: !{index}0)");
        format!(
            "define i32 @f{index}(i1 %c) !dbg !{index}0 {{
               br i1 %c, label %arm, label %done, {}
             arm:
               ret i32 1, {}
             done:
               ret i32 {result}, {}
             }}
             !{index}0 = distinct !DISubprogram(name: \"f{index}\", file: !2, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !1)\n",
            at(2),
            at(3),
            at(line)
        )
    };
    let module = |line: u32, result: u32| {
        let functions: String = (1..=copies).map(|index| function(index, line, 0)).collect();
        functions
            + &function(copies + 1, 4, result)
            + "!llvm.module.flags = !{!0}
               !llvm.dbg.cu = !{!1}
               !0 = !{i32 2, !\"Debug Info Version\", i32 3}
               !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
               !2 = !DIFile(filename: \"a.c\", directory: \"\")
               !3 = !DISubroutineType(types: !{})\n"
    };
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, module(4, 0)).unwrap();
    irlens!()
        .run(&["audit", before.path().to_str().unwrap(), "-", "--format", format], module(3, 2))
}

#[test]
fn many_wrong_lines_are_one_entry_below_the_other_warnings() {
    assert_eq!(audit(3, "text").stdout.matches("warning[dbg-line-wrong]").count(), 3);
    let text = audit(50, "text").stdout;
    assert_eq!(text.matches("warning[dbg-line-wrong]").count(), 1, "{text}");
    assert!(text.starts_with("warning[behaviour-differs]") && text.contains("49 more like this"));
    let report = audit(50, "json").json();
    let groups = report["groups"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(groups.map(|it| [&it["code"], &it["count"]]))),
        json!([["behaviour-differs", 1], ["dbg-line-wrong", 50]])
    );
    let page = audit(50, "html").stdout;
    let place = |part: &str| page.find(part).unwrap();
    assert!(place("1 × <code>behaviour-differs") < place("50 × <code>dbg-line-wrong"));
    assert_eq!(audit(50, "sarif").json()["runs"][0]["results"].as_array().unwrap().len(), 51);
}

#[test]
fn a_counterexample_has_both_sequences() {
    let [before, after] = ["before", "after"].map(|side| format!("{CASE}/{side}.ll"));
    let report = irlens!().run(&["audit", &before, &after, "--format", "json"], "").json();
    let stepping = &report["findings"][0]["counterexample"]["stepping"];
    let lines = |side: &str| {
        json!(Vec::from_iter(
            stepping[side]["steps"].as_array().unwrap().iter().map(|it| &it["line"])
        ))
    };
    assert_eq!([lines("expected"), lines("actual")], [json!([2, 3, 7]), json!([2, 4, 3, 7])]);
    let line = json!({"directory": ".", "file": "case.c", "line": 4, "function": "f", "calls": []});
    assert_eq!((&stepping["line"], &stepping["actual"]["focus"]), (&line, &json!(1)));

    let dropped = std::fs::read_to_string(root().join(after)).unwrap().replace(", !dbg !9", "");
    let report = irlens!().run(&["audit", &before, "-", "--format", "json"], dropped).json();
    assert_eq!((&report["findings"], &report["proved"]), (&json!([]), &json!(1)));
    assert_eq!(report["functions"][0]["lineCoverage"], json!({"before": 1.0, "after": 6.0 / 7.0}));
}
