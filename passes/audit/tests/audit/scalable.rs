//! Scalable vectors run at a few values of `vscale`.

use expect_test::expect;
use irlens_audit::Verdict;

use crate::{audit_of, edited, warnings};

const SCALE: &str = "define i64 @f() vscale_range(2,8) {
      %n = call i64 @llvm.vscale.i64()
      ret i64 %n
    }
    declare i64 @llvm.vscale.i64()";

#[test]
fn both_ends_of_the_range_are_tried_and_nothing_beyond() {
    let clamped = |operation: &str| {
        let body = format!("%m = call i64 @llvm.{operation}\nret i64 %m");
        warnings(SCALE, &[("ret i64 %n", &body)])
    };
    assert_eq!(clamped("umax.i64(i64 %n, i64 2)") + &clamped("umin.i64(i64 %n, i64 8)"), "");
    expect![[r#"
        behaviour-differs: with f() (where vscale holds 2), `ret i64 2` becomes `ret i64 3`
        behaviour-differs: with f() (where vscale holds 8), `ret i64 8` becomes `ret i64 7`
    "#]]
    .assert_eq(&(clamped("umax.i64(i64 %n, i64 3)") + &clamped("umin.i64(i64 %n, i64 7)")));
}

#[test]
fn a_narrower_range_is_a_claim() {
    let found = warnings(SCALE, &[("(2,8)", "(2,4)")]);
    assert!(found.contains("vscale holds 8") && found.contains("vscale_range"), "{found}");
}

#[test]
fn a_size_grows_with_vscale() {
    let before = "define ptr @f(ptr %p) {
          %next = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
          ret ptr %next
        }";
    let found = warnings(before, &[("<vscale x 4 x i32>", "<4 x i32>")]);
    assert!(found.contains("vscale holds 2"), "{found}");
    let bytes = edited(before, &[("4 x i32", "16 x i8")]);
    assert_eq!(audit_of(before, &bytes, "f").verdict, Verdict::Tested);
}

#[test]
fn lanes_are_numbered_and_rearranged() {
    let cases = [
        ("vector.reverse.nxv4i8(WHOLE %steps)", "WHOLE", "7, 6, 5, 4, 3, 2, 1, 0"),
        ("vector.extract.nxv2i8.nxv4i8(WHOLE %steps, i64 2)", "HALF", "4, 5, 6, 7"),
        ("vector.extract.v2i8.nxv4i8(WHOLE %steps, i64 2)", "<2 x i8>", "2, 3"),
        (
            "vector.insert.nxv4i8.nxv2i8(WHOLE %steps, HALF splat (i8 9), i64 2)",
            "WHOLE",
            "0, 1, 2, 3, 9, 9, 9, 9",
        ),
        (
            "vector.interleave2.nxv4i8(HALF splat (i8 1), HALF splat (i8 2))",
            "WHOLE",
            "1, 2, 1, 2, 1, 2, 1, 2",
        ),
        ("vector.deinterleave2.nxv4i8(WHOLE %steps)", "{ HALF, HALF }", "0, 2, 4, 6, 1, 3, 5, 7"),
        (
            "get.active.lane.mask.nxv2i1.i8(i8 253, i8 255)",
            "<vscale x 2 x i1>",
            "true, true, false, false",
        ),
        ("aarch64.sve.ptrue.nxv2i1(i32 30)", "<vscale x 2 x i1>", "true, true, true, false"),
    ];
    for (call, ty, lanes) in cases {
        // A fixture takes a space and a brace for the start of the body.
        let before = format!(
            "define\t{ty} @f() vscale_range(2,2) {{
              %steps = call WHOLE @llvm.stepvector.nxv4i8()
              %result = call {ty} @llvm.{call}
              ret {ty} %result
            }}"
        );
        let before =
            before.replace("WHOLE", "<vscale x 4 x i8>").replace("HALF", "<vscale x 2 x i8>");
        let found = warnings(&before, &[(" %result\n", " zeroinitializer\n")]);
        assert!(found.contains(&format!("{{{lanes}}}")), "{call}: {found}");
    }
}

#[test]
fn a_predicated_store_ends_at_its_length() {
    let before = "define void @f(ptr %p) {
          store <2 x i8> splat (i8 7), ptr %p, align 1
          ret void
        }";
    let with_length = |length: u32| {
        let call = format!(
            "call void @llvm.vp.store.v4i8.p0(<4 x i8> splat (i8 7), ptr align 1 %p, <4 x i1> splat (i1 true), i32 {length})"
        );
        warnings(before, &[("store <2 x i8> splat (i8 7), ptr %p, align 1", &call)])
    };
    assert_eq!([1, 2, 3].map(|length| with_length(length).is_empty()), [false, true, false]);
}

#[test]
fn only_a_listed_variant_may_stand_for_a_call() {
    let before = r#"define void @f() {
          call void @one() "vector-function-abi-variant"="_ZGVnN2_one(two)"
          call void @one()
          ret void
        }
        declare void @one()
        declare void @two()
        declare void @other()"#;
    let calling = |callee: &str| {
        warnings(before, &[("call void @one()\n", &format!("call void @{callee}()\n"))])
    };
    assert_eq!(calling("two"), "");
    assert!(calling("other").starts_with("behaviour-differs"));
}
