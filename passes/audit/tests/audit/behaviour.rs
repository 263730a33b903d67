//! Miscompiles, and the correct changes that look like them.

use expect_test::expect;
use irlens_audit::Verdict;

use crate::{audit_of, edited, warnings};

#[test]
fn a_different_result_store_or_call_is_a_miscompile() {
    let before = "define i32 @f(i32 %a, ptr %out) {
          %half = sdiv i32 %a, 2
          store i32 1, ptr %out
          call void @use(i32 4)
          ret i32 %half
        }";
    let edits = [
        ("sdiv i32 %a, 2", "ashr i32 %a, 1"),
        ("store i32 1", "store i32 2"),
        ("call void @use(i32 4)", ""),
        ("sdiv", "sdiv exact"),
    ];
    expect![[r#"
        behaviour-differs: with f(-1, object1), `ret i32 0` becomes `ret i32 -1`
        behaviour-differs: with f(7, object1), the function leaves 2 at `object1`, where it left 1
        behaviour-differs: with f(7, object1), `call @use(i32 4)` becomes `ret i32 3`
        behaviour-differs: with f(7, object1), `ret i32 3` becomes `ret i32 poison`
    "#]]
    .assert_eq(&edits.map(|edit| warnings(before, &[edit])).concat());
}

#[test]
fn what_was_undefined_may_become_anything() {
    let before = "define i1 @f(i32 %a, i32 %b) {
          %quotient = udiv i32 1, %b
          %sum = add nsw i32 %a, 1
          %grew = icmp sgt i32 %sum, %a
          %divided = icmp ne i32 %b, 0
          %both = and i1 %grew, %divided
          ret i1 %both
        }";
    assert_eq!(
        warnings(before, &[("ret i1 %both", "ret i1 true"), ("%quotient = udiv i32 1, %b", "")]),
        ""
    );
    assert_ne!(warnings(&before.replace(" nsw", ""), &[("ret i1 %both", "ret i1 true")]), "");
}

#[test]
fn poison_is_not_new_for_having_left_memory() {
    let before = "define i32 @f(i32 %n) {
          %slot = alloca i32
          %bit = shl i32 1, %n
          store i32 %bit, ptr %slot
          %loaded = load i32, ptr %slot
          %none = and i32 %loaded, 0
          ret i32 %none
        }";
    assert_eq!(warnings(before, &[("and i32 %loaded", "and i32 %bit")]), "");
}

#[test]
fn fast_math_may_be_reordered_and_strict_math_may_not() {
    let before = "define double @f(double %a, double %b) {
          %sum = fadd fast double %a, %b
          %back = fsub fast double %sum, %b
          ret double %back
        }";
    assert_eq!(warnings(before, &[("ret double %back", "ret double %a")]), "");
    assert_ne!(
        warnings(&before.replace(" fast", ""), &[("ret double %back", "ret double %a")]),
        ""
    );
}

#[test]
fn the_flags_of_a_select_count() {
    let before = "define double @f(double %a) {
          %low = fcmp ole double %a, 0.0
          %negated = fneg double %a
          %size = select nnan nsz i1 %low, double %negated, double %a
          ret double %size
        }";
    assert_eq!(
        warnings(
            before,
            &[(
                "select nnan nsz i1 %low, double %negated, double %a",
                "call nnan double @llvm.fabs.f64(double %a)"
            )]
        ),
        ""
    );
}

#[test]
fn library_calls_may_be_folded_and_allocations_dropped() {
    let before = r#"@text = constant [4 x i8] c"hi\0A\00"
        declare i64 @strlen(ptr)
        declare i32 @printf(ptr, ...)
        declare i32 @puts(ptr)
        declare ptr @malloc(i64)
        declare void @free(ptr)
        define i64 @f() {
          %length = call i64 @strlen(ptr @text)
          %cell = call ptr @malloc(i64 8)
          store i64 %length, ptr %cell
          call i32 (ptr, ...) @printf(ptr @text), !dbg !DILocation(line: 1, scope: !1)
          %kept = load i64, ptr %cell
          call void @free(ptr %cell)
          ret i64 %kept
        }"#;
    let body = &before[before.find("%length =").unwrap()..before.find("ret i64").unwrap()];
    assert_eq!(
        warnings(
            before,
            &[
                (body, ""),
                ("i64 %kept", "i64 3"),
                (
                    "ret i64",
                    "call i32 @puts(ptr @text), !dbg !DILocation(line: 1, scope: !1)\nret i64"
                )
            ]
        ),
        ""
    );
    assert_ne!(warnings(before, &[("ret i64 %kept", "ret i64 4")]), "");
}

const SPECIALISED: &str = "define internal i32 @g(i32 %n) {
      x = i32 %n
      call void @use(i32 %n)
      ret i32 8
    }
    define i32 @f() {
      %r = call i32 @g(i32 5)
      x = i32 %r
      ret i32 %r
    }";

#[test]
fn an_internal_function_is_entered_through_its_callers() {
    let propagated = [
        ("use(i32 %n)", "use(i32 5)"),
        ("x = i32 %n", "x = i32 5"),
        ("ret i32 8", "ret i32 poison"),
        ("i32 %r", "i32 8"),
    ];
    let after = edited(SPECIALISED, &propagated);
    for name in ["f", "g"] {
        let audit = audit_of(SPECIALISED, &after, name);
        assert_eq!((audit.verdict.is_checked(), audit.findings), (true, vec![]), "{name}");
    }
    let wrong = audit_of(SPECIALISED, &after.replace("x = i32 5", "x = i32 6"), "g");
    expect!["with f(), at `call @use(i32 5)`, `x` shows 6 but is 5"]
        .assert_eq(&wrong.findings[0].evidence.to_string());
}

#[test]
fn a_promoted_parameter_may_keep_its_type() {
    let before = "define internal void @g(ptr readonly %cell) {
          %held = load ptr, ptr %cell
          p = ptr %held
          call void @use(i32 0)
          ret void
        }
        define void @f(ptr %cell) {
          call void @g(ptr %cell)
          ret void
        }";
    for name in ["%cell.0.val", "%0"] {
        let (header, record) = (format!("@g(ptr {name}) {{\nentry:"), format!("p = ptr {name}"));
        let promoted = [
            ("@g(ptr readonly %cell) {", header.as_str()),
            ("%held = load ptr, ptr %cell", ""),
            ("p = ptr %held", &record),
            ("call void @g(ptr %cell)", "%held = load ptr, ptr %cell\ncall void @g(ptr %held)"),
        ];
        for function in ["f", "g"] {
            let audit = audit_of(before, &edited(before, &promoted), function);
            assert_eq!((audit.verdict.is_checked(), audit.findings), (true, vec![]), "{function}");
        }
    }
}

#[test]
fn constants_may_be_propagated_into_records_alone() {
    let before = edited(SPECIALISED, &[("use(i32 %n)", "use(i32 0)"), ("ret i32 %r", "ret i32 0")]);
    let after = edited(&before, &[("x = i32 %n", "x = i32 5"), ("x = i32 %r", "x = i32 8")]);
    for name in ["f", "g"] {
        assert_eq!(audit_of(&before, &after, name).findings, [], "{name}");
    }
    assert_ne!(warnings(&before, &[("x = i32 %r", "x = i32 9")]), "");
}

#[test]
fn the_known_result_of_a_callee_that_cannot_be_run_is_not_made_up() {
    let before = "define i32 @g(ptr %list, ...) {
          call void @llvm.va_start.p0(ptr %list)
          ret i32 0
        }
        define i32 @f(ptr %list) {
          %r = call i32 (ptr, ...) @g(ptr %list)
          ret i32 %r
        }";
    assert_eq!(warnings(before, &[("ret i32 %r", "ret i32 0")]), "");
}

#[test]
fn an_internal_function_that_nothing_calls_is_no_way_in() {
    let before = edited(SPECIALISED, &[("define i32 @f", "define internal i32 @f")]);
    let after = edited(&before, &[("call void @use(i32 %n)", "unreachable\ndead:")]);
    let audit = audit_of(&before, &after, "g");
    assert!(
        matches!(audit.verdict, Verdict::Unchecked(_)) && audit.findings.is_empty(),
        "{audit:?}"
    );
}

#[test]
fn recursion_may_become_a_loop_even_through_another_function() {
    let before = "define internal void @g(i32 %n) {
          call void @f(i32 %n)
          ret void
        }
        define void @f(i32 %start) {
        entry:
          br label %top
        top:
          %n = phi i32 [ %start, %entry ]
          x = i32 %n
          call void @use(i32 %n)
          %more = icmp sgt i32 %n, 0
          br i1 %more, label %again, label %done
        again:
          %less = add i32 %n, -1
          call void @g(i32 %less)
          br label %done
        done:
          ret void
        }";
    let looped = [
        ("%entry ]", "%entry ], [ %less, %again ]"),
        ("call void @g(i32 %less)\n          br label %done", "br label %top"),
    ];
    assert_eq!(warnings(before, &looped), "");
}

#[test]
fn a_landing_pad_is_reached() {
    let before = "declare i32 @personality(...)
        define void @f() personality ptr @personality {
          invoke void @use(i32 1) to label %done unwind label %caught
        caught:
          %pad = landingpad { ptr, i32 } cleanup
          x = i32 1
          call void @use(i32 2)
          resume { ptr, i32 } %pad
        done:
          ret void
        }";
    expect![[r#"
        dbg-order: with f() (where @use throws), at `call @use(i32 2)`, `x` shows 2 but is 1
    "#]]
    .assert_eq(&warnings(before, &[("x = i32 1", "x = i32 2")]));
}

#[test]
fn the_two_ends_of_a_made_up_vector_are_put_in_one_object() {
    let before = "define noundef i64 @f(ptr %start, ptr %end) {
          %low = ptrtoint ptr %start to i64
          %high = ptrtoint ptr %end to i64
          %bytes = sub i64 %high, %low
          %count = sdiv exact i64 %bytes, 4004
          ret i64 %count
        }";
    assert_ne!(warnings(before, &[("ret i64 %count", "ret i64 -1")]), "");
}
