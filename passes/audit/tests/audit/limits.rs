//! What cannot be run ends as unchecked, and a large function costs no more than its size.

use expect_test::expect;

use crate::{audit_of, warnings};

#[test]
fn each_obstacle_is_named() {
    let bodies = [
        "%huge = alloca [4000000000 x i64]",
        "%cell = alloca [1000000000 x i8]\ncall void @llvm.memset.p0.i64(ptr %cell, i8 0, i64 1000000000, i1 false)",
        "%lanes = add <4000 x i32> zeroinitializer, zeroinitializer",
        "%wide = add i8000000 1, 2",
        "store i32 1, ptr inttoptr (i64 8 to ptr)",
    ];
    let reason = |body: &str| {
        let before = format!("define void @f() {{\nx = i32 1\n{body}\nret void\n}}");
        let verdict = audit_of(&before, &before.replace("x = i32 1", "x = i32 2"), "f").verdict;
        verdict.reason().unwrap_or_else(|| verdict.word().to_owned()) + "\n"
    };
    expect![[r#"
        an allocation is too large at `%huge = alloca [4000000000 x i64]`
        it runs too long without a call or a return
        the interpreter does not support a very large or opaque type at `%lanes = add <4000 x i32> zeroinitializer, zeroinitializer`
        the interpreter does not support a very large or opaque type at `%wide = add i8000000 1, 2`
        with every input tried, it goes through a null pointer at `store i32 1, ptr inttoptr (i64 8 to ptr)`
    "#]].assert_eq(&bodies.map(reason).concat());
}

#[test]
fn a_library_call_that_was_replaced_is_named() {
    let before = "declare i32 @sprintf(ptr, ptr, ...)
        define void @f(ptr %out, ptr %format) {
          call i32 (ptr, ptr, ...) @sprintf(ptr %out, ptr %format)
          ret void
        }";
    let after = before.replace(
        "call i32 (ptr, ptr, ...) @sprintf(ptr %out, ptr %format)",
        "store i8 0, ptr %out",
    );
    let reason = audit_of(before, &after, "f").verdict.reason().unwrap();
    assert!(reason.contains("`call @sprintf(ptr object1, ptr object2)`"), "{reason}");
}

#[test]
fn a_chain_of_many_blocks_and_records_is_followed_to_its_end() {
    let block = |index: usize| format!("br label %b{index}\nb{index}:\nx = i32 {index}\n");
    let chain: String = (0..30_000).map(block).collect();
    let before = format!("define void @f() {{\n{chain}ret void\n}}");
    expect![[r#"
        dbg-order: with f(), at `ret void`, `x` shows -1 but is 29999
    "#]]
    .assert_eq(&warnings(&before, &[("x = i32 29999", "x = i32 -1")]));
}

#[test]
fn a_new_call_is_a_miscompile_whatever_its_name() {
    let before = "define void @f() {\ncall void @use(i32 1)\nret void\n}";
    for name in ["__tsan_func_exit", "launch"] {
        let after = before.replace("ret void", &format!("call void @{name}()\nret void"));
        let audit = audit_of(before, &format!("{after}\ndeclare void @{name}()"), "f");
        assert_eq!(audit.findings[0].code, irlens_ir::Code::BehaviourDiffers);
    }
}

#[test]
fn either_answer_of_is_constant_is_right_unless_it_is_asked_of_a_number() {
    let before = "define i32 @f(i32 %a) {
          %sum = add i32 %a, %a
          call void @use(i32 %sum)
          %none = sub i32 %a, %a
          %known = call i1 @llvm.is.constant.i32(i32 %none)
          br i1 %known, label %yes, label %no
        yes:
          ret i32 1
        no:
          ret i32 0
        }
        declare i1 @llvm.is.constant.i32(i32)";
    let verdict = |before: &str, old, new| {
        let audit = audit_of(before, &before.replace(old, new), "f");
        (audit.verdict.word(), audit.findings.len())
    };
    assert_eq!(verdict(before, "add i32 %a, %a", "shl i32 %a, 1"), ("tested", 0));
    assert_eq!(verdict(before, "add i32 %a, %a", "shl i32 %a, 2"), ("partial", 1));
    assert_eq!(verdict(before, "br i1 %known", "br i1 true"), ("partial", 0));
    let of_number = before.replace("(i32 %none)", "(i32 0)");
    assert_eq!(verdict(&of_number, "br i1 %known", "br i1 false"), ("partial", 1));
}
