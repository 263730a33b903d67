//! Hover and the timeline read a record alike.

use irlens_harness::{irlens, json};

use crate::{SUM, URI};

const TRIPLED: &str = "DW_OP_constu, 3, DW_OP_mul, DW_OP_plus_uconst, 1";

#[test]
fn an_expression_gives_a_value_or_an_address() {
    let record = |kind: &str, value: &str, operations: &str| {
        format!("#dbg_{kind}({value}, !7, !DIExpression({operations}), !10)")
    };
    let value = |value: &str, operations: &str| record("value", value, operations);
    let cases = [
        (value("i32 %i", &format!("{TRIPLED}, DW_OP_stack_value")), "3*%i + 1", "total = 3*%i + 1"),
        (value("i32 %i", TRIPLED), "in 3*%i + 1", "total = *(3*%i + 1)"),
        (value("i32 2", TRIPLED), "2 * 3 + 1", "total = 2 * 3 + 1"),
        (value("ptr %p", "DW_OP_deref"), "in %p", "total = *%p"),
        (value("ptr %p", "DW_OP_deref, DW_OP_plus_uconst, 4"), "in *%p + 4", "total = *(*%p + 4)"),
        (
            value("ptr %p", &format!("DW_OP_deref, {TRIPLED}, DW_OP_stack_value")),
            "3*(*%p) + 1",
            "total = 3*(*%p) + 1",
        ),
        (value("i32 %i", "DW_OP_LLVM_convert, 32, DW_ATE_signed"), "(i32)%i", "total = (i32)%i"),
        (record("declare_value", "ptr %p", ""), "%p", "total = %p"),
        (value("ptr @f", "DW_OP_plus_uconst, 4"), "in @f + 4", "total = *(@f + 4)"),
        (record("declare", "ptr %p", "DW_OP_deref"), "in *%p", "&total = *%p"),
        (record("declare", "ptr %p", "DW_OP_stack_value"), "%p", "total = %p"),
    ];
    let metadata = &SUM[SUM.find("!llvm.dbg.cu").unwrap()..];
    let mut client = irlens!().server();
    for (record, in_timeline, in_hover) in cases {
        client.open(
            URI,
            &format!(
                "define void @f(i32 %i, ptr %p) !dbg !5 {{\n{record}\nret void\n}}\n{metadata}"
            ),
        );
        let target = json!({"textDocument": {"uri": URI}, "function": "f"});
        let timeline = client.request("irlens/timeline", target);
        assert_eq!(timeline["variables"][0]["sides"][0][0]["text"], in_timeline);
        let hover = client.request("textDocument/hover", client.at(URI, "dbg_")).to_string();
        assert!(hover.contains(&format!("{in_hover}\\n")), "{hover}");
        client.close(URI);
    }
}
