//! Proofs of inlining.

use irlens_harness::{Value, irlens};

const BEFORE: &str = include_str!("../../cases/clean-inline-twice/before.ll");
const AFTER: &str = include_str!("../../cases/clean-inline-twice/after.ll");

/// What `irlens audit` says of `@f`.
fn audit(before: &str, after: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("before.ll");
    std::fs::write(&path, before).unwrap();
    let arguments = ["audit", path.to_str().unwrap(), "-", "--function", "f", "--format", "json"];
    irlens!().run(&arguments, after).json()
}

#[test]
fn each_inlined_instance_of_a_variable_is_proved_on_its_own() {
    assert_eq!(audit(BEFORE, AFTER)["proved"], 1);
    // No run finds the one input on which these are wrong, unless the solver does.
    let rare = "%m = mul i32 %b, 77777\n%is = icmp eq i32 %m, 123456789\n%w = select i1 %is, i32 0, i32 %b\n";
    for (right, wrong) in [
        ("#dbg_value(i32 %b, !10", format!("{rare}#dbg_value(i32 %w, !10")),
        ("%d.i1 = shl i32 %b", format!("{rare}%d.i1 = shl i32 %w")),
        ("#dbg_value(i32 %b, !10", "#dbg_value(i32 %a, !10".to_owned()),
        ("!DIExpression(), !23)", "!DIExpression(), !17)".to_owned()),
        ("!DILocation(line: 17,", "!DILocation(line: 15,".to_owned()),
        ("!DILocation(line: 17,", "!DILocation(line: 99,".to_owned()),
        ("call void @use(i32 %d.i1), !dbg !24", String::new()),
    ] {
        assert!(AFTER.contains(right), "{right}");
        assert_eq!(audit(BEFORE, &AFTER.replace(right, &wrong))["proved"], 0, "{wrong}");
    }
}

#[test]
fn only_a_right_inlining_is_proved() {
    let plain = "i32 @g(i32 %v, ptr %q)";
    let add = ("%s = add i32 %v, 1\nret i32 %s", "%r = add i32 %x, 1");
    let clamp = "%c = icmp slt i32 %v, 0\nbr i1 %c, label %low, label %high\nlow:\nstore i32 1, ptr %q\nret i32 0\nhigh:\nret i32 %v";
    let clamped = |test: &str| {
        format!(
            "entry:\n%c = icmp {test} i32 %x, 0\nbr i1 %c, label %low, label %end\nlow:\nstore i32 1, ptr %p\n\
             br label %end\nend:\n%r = phi i32 [ 0, %low ], [ %x, %entry ]"
        )
    };
    let tail = "%s = tail call i32 @use(ptr %q)\nret i32 %s";
    let slot = "%p = alloca i32\n";
    for (header, (body, inlined), ahead, is_right) in [
        (plain, add, "", true),
        ("linkonce_odr i32 @g(i32 %v, ptr %q)", add, "", true),
        ("weak i32 @g(i32 %v, ptr %q)", add, "", false),
        (plain, (add.0, "%r = add nsw i32 %x, 1"), "", false),
        (plain, (clamp, &clamped("slt")), "", true),
        (plain, (clamp, &clamped("sle")), "", false),
        (plain, ("%s = call i32 @h(i32 %v)\nret i32 %s", "%r = xor i32 %x, 5"), "", true),
        (plain, ("%s = call i32 @h(i32 %v)\nret i32 %s", "%r = xor i32 %x, 4"), "", false),
        (plain, ("%s = call i32 @g(i32 %v, ptr %q)\nret i32 %s", "%r = add i32 0, 0"), "", false),
        (plain, ("br label %l\nl:\nbr label %l", "%r = add i32 0, 0"), "", false),
        (plain, (tail, "%r = call i32 @use(ptr %p)"), slot, true),
        (plain, (tail, "%r = tail call i32 @use(ptr %p)"), slot, false),
        (
            "i32 @g(i32 %v, ptr byval(i32) %q)",
            ("store i32 1, ptr %q\nret i32 %v", "store i32 1, ptr %p\n%r = add i32 %x, 0"),
            "",
            false,
        ),
    ] {
        let module = |code: &str| {
            let pointer = if ahead.is_empty() { "%p" } else { "%other" };
            format!(
                "declare i32 @use(ptr)\ndefine i32 @h(i32 %v) {{\n%s = xor i32 %v, 5\nret i32 %s\n}}\n\
                 define {header} {{\n{body}\n}}\n\
                 define i32 @f(i32 %x, ptr {pointer}) {{\n{ahead}{code}\nret i32 %r\n}}\n"
            )
        };
        let (before, after) = (module("%r = call i32 @g(i32 %x, ptr %p)"), module(inlined));
        let report = audit(&before, &after);
        assert_eq!(report["proved"], u8::from(is_right), "{before}\n{after}\n{report}");
    }
}

#[test]
fn an_inlined_call_may_say_nounwind_only_in_a_function_that_does() {
    let after = AFTER.replace("@use(i32 %d.i)", "@use(i32 %d.i) nounwind");
    let said = |text: &str| text.replace("@f(i32 %a, i32 %b)", "@f(i32 %a, i32 %b) nounwind");
    assert_eq!(audit(&said(BEFORE), &said(&after))["proved"], 1);
    assert_eq!(audit(BEFORE, &after)["proved"], 0);
    assert_eq!(audit(BEFORE, &said(&after))["proved"], 0);
}
