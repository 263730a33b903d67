use irlens_harness::{Reply, Value, irlens, json};

use crate::{SUM, URI};

fn draw(method: &str, text: &str, pipeline: Option<&str>) -> Reply {
    let mut client = irlens!().server();
    client.open(URI, text);
    let params = json!({"textDocument": {"uri": URI}, "function": "sum", "pipeline": pipeline});
    client.try_request(method, params)
}

/// `SUM` with another body.
fn with_body(body: &str) -> String {
    let metadata = &SUM[SUM.find("!llvm.dbg.cu").unwrap()..];
    format!(
        "define i32 @sum(i32 %n, i1 %c) personality ptr null !dbg !5 {{\n{body}\n}}\n{metadata}"
    )
}

fn record(value: &str, expression: &str) -> String {
    format!("#dbg_value({value}, !7, !DIExpression({expression}), !10)")
}

/// One line for each row of one side.
fn rows(timeline: &Value, side: usize) -> Vec<String> {
    let stretch =
        |at: &Value| format!("{}..{} {} {}", at["start"], at["end"], at["state"], at["text"]);
    let row = |row: &Value| {
        let stretches: Vec<_> =
            row["sides"][side].as_array().unwrap().iter().map(stretch).collect();
        format!("{}: {}", row["name"], stretches.join("; ")).replace('"', "")
    };
    timeline["variables"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_graph_has_loops_dominators_and_the_path_that_misses_a_definition() {
    let graph = draw("irlens/graph", &format!("\n{SUM}"), None).unwrap();
    assert_eq!(
        graph["blocks"][1],
        json!({
            "name": "test", "line": 12, "endLine": 15, "instructions": 3, "records": 0,
            "successors": [{"block": 2, "label": "T"}, {"block": 3, "label": "F"}],
            "dominator": 0, "loopHeader": 1, "loopDepth": 1, "reachable": true,
        })
    );
    assert_eq!(
        graph["escapes"],
        json!([{"variable": "last", "value": "%new", "line": 26, "definitionLine": 19, "definition": 2, "path": [0, 1, 3]}])
    );
}

#[test]
fn the_path_avoids_a_shorter_way_through_the_definition() {
    let body = format!(
        "entry: br i1 %c, label %defines, label %long
         defines: %x = add i32 %n, 1
           br label %join
         long: br label %longer
         longer: br label %join
         join: {}
           ret i32 0",
        record("i32 %x", "")
    );
    let graph = draw("irlens/graph", &with_body(&body), None).unwrap();
    assert_eq!(graph["escapes"][0]["path"], json!([0, 2, 3, 4]));
}

#[test]
fn the_result_of_an_invoke_is_missed_along_its_unwind_edge() {
    let body = format!(
        "entry: %x = invoke i32 @sum(i32 0, i1 %c) to label %join unwind label %pad, !dbg !10
         pad: %caught = landingpad i32 cleanup
           br label %join
         join: {}
           ret i32 0",
        record("i32 %x", "")
    );
    let graph = draw("irlens/graph", &with_body(&body), None).unwrap();
    assert_eq!(graph["escapes"][0]["path"], json!([0, 1, 2]));
}

#[test]
fn a_function_with_errors_is_not_drawn() {
    for method in ["irlens/graph", "irlens/timeline"] {
        let refusal = draw(method, &SUM.replace("label %done", "label %gone"), None).unwrap_err();
        assert_eq!(refusal["message"], "`@sum` has errors");
    }
}

#[test]
fn the_timeline_of_a_preview_has_both_sides() {
    let timeline = draw("irlens/timeline", SUM, Some("mem2reg")).unwrap();
    assert_eq!(
        rows(&timeline, 0),
        ["total: 0..16 value in %total", "i: 0..16 value in %i", "last: 14..16 wrong %new"]
    );
    assert_eq!(
        rows(&timeline, 1)[0],
        "total: 0..1 value 1000; 1..6 value %total.0; 6..8 value %new; 8..9 value %total.0"
    );
}

#[test]
fn paths_that_disagree_lose_a_variable_unless_a_phi_merges_them() {
    let joined = |phi: &str| {
        let body = format!(
            "entry: {}
               br i1 %c, label %then, label %join
             then: {}
               br label %join
             join: %x = phi i32 {phi}
               ret i32 %x",
            record("i32 1", ""),
            record("i32 %n", "")
        );
        rows(&draw("irlens/timeline", &with_body(&body), None).unwrap(), 0).remove(0)
    };
    assert!(joined("[ 1, %entry ], [ %n, %then ]").ends_with("2..4 value %x"));
    assert!(
        joined("[ 2, %entry ], [ %n, %then ]").ends_with("2..4 lost the paths to here disagree")
    );
}

#[test]
fn an_assign_without_a_value_is_in_memory_only_while_its_store_is_there() {
    let row = |tag: &str| {
        let body = format!(
            "%p = alloca i32
             store i32 %n, ptr %p{tag}
             #dbg_assign(i32 poison, !7, !DIExpression(), !99, ptr %p, !DIExpression(), !10)
             ret i32 0"
        );
        let text = with_body(&body) + "\n!99 = distinct !DIAssignID()\n";
        rows(&draw("irlens/timeline", &text, None).unwrap(), 0).remove(0)
    };
    assert_eq!(row(", !DIAssignID !99"), "total: 2..3 value in %p");
    assert_eq!(row(""), "total: 2..3 lost a record ends it");
}

#[test]
fn each_fragment_has_a_row() {
    let (whole, low) = (record("i32 %n", ""), record("i8 poison", "DW_OP_LLVM_fragment, 0, 8"));
    let text = with_body(&format!("{whole}\n%x = add i32 %n, 1\n{low}\nret i32 %x"));
    assert_eq!(
        rows(&draw("irlens/timeline", &text, None).unwrap(), 0),
        [
            "total[0:8]: 0..1 value %n; 1..2 lost a record ends it",
            "total[8:32]: 0..1 value %n; 1..2 lost a record ends it"
        ]
    );
}

#[test]
fn a_step_of_a_blame_is_drawn_and_not_the_input_or_the_end() {
    let mut client = irlens!().server();
    client.open(URI, SUM);
    let mut draw = |method: &str, pass: &str, occurrence: u32| {
        let params = json!({
            "textDocument": {"uri": URI}, "function": "sum", "pipeline": "mem2reg,loop-rotate",
            "step": {"pass": pass, "occurrence": occurrence},
        });
        client.try_request(method, params)
    };
    let sizes = |graph: Value| -> Vec<Value> {
        graph["blocks"].as_array().unwrap().iter().map(|it| it["instructions"].clone()).collect()
    };
    assert_eq!(sizes(draw("irlens/graph", "mem2reg", 0).unwrap()), [1, 4, 3, 1]);
    let first = draw("irlens/timeline", "mem2reg", 0).unwrap();
    let second = draw("irlens/timeline", "loop-rotate", 0).unwrap();
    assert_eq!(second["sides"][0], first["sides"][1]);
    assert_ne!(second["sides"][1], first["sides"][1]);
    let missing = draw("irlens/graph", "mem2reg", 1).unwrap_err();
    assert_eq!(missing["message"], "`mem2reg` no longer makes this change to `@sum`");
}

#[test]
fn each_finding_of_two_engines_is_on_its_own_side() {
    let mut client = irlens!().server();
    client.open(URI, include_str!("../../examples/count.ll"));
    let params = json!({
        "textDocument": {"uri": URI}, "function": "count", "pipeline": "mem2reg,loop-rotate",
        "engine": "builtin", "against": "builtin",
    });
    let result = client.request("irlens/preview", params);
    let findings = result["findings"].as_array().unwrap();
    let left = findings.iter().filter(|it| !it["beforeLine"].is_null()).count();
    assert!(findings.iter().any(|it| it["code"] == "dbg-hazard"));
    assert_eq!(left * 2, findings.len());
}
