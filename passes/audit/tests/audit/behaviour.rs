//! Miscompiles, and the correct changes that look like them.

mod subtle;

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
        behaviour-differs: with f(7, object1), `call @use(i32 4)` finds 2 at `object1`, where it found 1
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
        @line = constant [3 x i8] c"hi\00"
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
                    "call i32 @puts(ptr @line), !dbg !DILocation(line: 1, scope: !1)\nret i64"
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

/// Whether these replacements give a warning, or else the verdict.
fn outcome(before: &str, edits: &[(&str, &str)]) -> &'static str {
    let audit = audit_of(before, &edited(before, edits), "f");
    let differs = audit.findings.iter().any(|it| it.code == irlens_ir::Code::BehaviourDiffers);
    match audit.verdict {
        _ if differs => "differs",
        verdict if verdict.is_checked() => "checked",
        _ => "open",
    }
}

/// With `old` replaced by `right` the function is checked, and with `wrong` it gets a warning.
#[track_caller]
fn tells(before: &str, old: &str, right: &str, wrong: &str) {
    assert_eq!([right, wrong].map(|new| outcome(before, &[(old, new)])), ["checked", "differs"]);
}

#[test]
fn a_store_of_a_struct_leaves_undef_in_its_padding_only() {
    let before = "define i32 @f(ptr %p) {
          store i32 -1, ptr %p
          store {i16, i64} {i16 3, i64 4}, ptr %p
          %r = load i32, ptr %p
          ret i32 %r
        }";
    tells(before, "ret i32 %r", "ret i32 3", "ret i32 4");
}

#[test]
fn a_slot_is_dead_until_its_lifetime_starts() {
    let before = "declare void @llvm.lifetime.start.p0(ptr)
        define void @f() {
          %slot = alloca i64
          br label %next
        next:
          call void @llvm.lifetime.start.p0(ptr %slot)
          call void @take(ptr %slot)
          ret void
        }";
    let [read, written] = ["%early = load i64, ptr %slot", "store i64 1, ptr %slot"]
        .map(|it| format!("{it}\nbr label %next"));
    tells(before, "br label %next", &read, &written);
}

#[test]
fn only_a_live_allocation_may_be_freed() {
    let before = "declare void @free(ptr)
        define void @f(ptr %p) {
          call void @free(ptr %p)
          ret void
        }";
    tells(
        before,
        "ret void",
        "call void @free(ptr null)\nret void",
        "call void @free(ptr %p)\nret void",
    );
}

#[test]
fn a_copy_of_a_va_list_gives_the_same_arguments() {
    let before = "declare void @llvm.va_start.p0(ptr)
        declare void @llvm.va_copy.p0(ptr, ptr)
        define i64 @f(...) {
          %list = alloca ptr
          %copy = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          call void @llvm.va_copy.p0(ptr %copy, ptr %list)
          %first = va_arg ptr %list, i64
          %second = va_arg ptr %list, i64
          %again = va_arg ptr %copy, i64
          ret i64 %again
        }";
    tells(before, "ret i64 %again", "ret i64 %first", "ret i64 %second");
}

#[test]
fn a_call_that_reads_nothing_it_writes_need_not_be_repeated() {
    let before = "declare void @set(i32) memory(inaccessiblemem: write)
        define void @f(i32 %a) {
          call void @set(i32 %a)
          call void @set(i32 %a)\nret void
        }";
    let once = [("call void @set(i32 %a)\nret", "ret")];
    assert_eq!(outcome(before, &once), "open");
    assert_eq!(outcome(&before.replace(": write", ": readwrite"), &once), "differs");
}

#[test]
fn a_new_claim_of_no_capture_is_checked() {
    let before = "define void @f(ptr %kept, ptr %place) {
          store ptr %kept, ptr %place
          ret void
        }";
    assert_eq!(outcome(before, &[("f(ptr %kept", "f(ptr captures(none) %kept")]), "differs");
    assert_ne!(outcome(before, &[("%place) {", "captures(none) %place) {")]), "differs");
}

#[test]
fn a_pointer_may_be_to_a_global_unless_that_is_internal() {
    let before = "@count = global i32 0
        define i32 @f(ptr %p) {
          store i32 1, ptr @count
          store i32 2, ptr %p
          %r = load i32, ptr @count
          ret i32 %r
        }";
    let forwarded = [("ret i32 %r", "ret i32 1")];
    assert_eq!(outcome(before, &forwarded), "differs");
    assert_eq!(outcome(&before.replace("= global", "= internal global"), &forwarded), "checked");
}

#[test]
fn a_constant_that_the_linker_may_replace_has_no_known_value() {
    let before = "@limit = linkonce constant i16 9
        define i16 @f() {
          %r = load i16, ptr @limit
          ret i16 %r
        }";
    let folded = [("ret i16 %r", "ret i16 9")];
    assert_eq!(outcome(before, &folded), "differs");
    assert_eq!(outcome(&before.replace("linkonce", "linkonce_odr"), &folded), "checked");
    assert_eq!(outcome(&before.replace("linkonce ", ""), &[("constant", "global")]), "differs");
}

#[test]
fn alignment_counts_only_where_breaking_it_is_undefined() {
    let before = "define i16 @f(ptr %p) {
          call void @take(ptr noundef align 16 %p)
          %r = load i16, ptr %p, align 2
          ret i16 %r
        }";
    let raised = [("align 2", "align 16")];
    assert_eq!(outcome(before, &raised), "checked");
    assert_eq!(outcome(&before.replace("noundef ", ""), &raised), "differs");
}

#[test]
fn the_search_meets_assumptions() {
    let before = r#"declare void @llvm.assume(i1)
        define i64 @f(ptr %p, i64 %n) {
          %far = icmp slt i64 %n, -1000
          call void @llvm.assume(i1 %far)
          call void @llvm.assume(i1 true) ["align"(ptr %p, i64 16, i64 4)]
          %address = ptrtoint ptr %p to i64
          %low = and i64 %address, 15
          ret i64 %low
        }"#;
    tells(before, "ret i64 %low", "ret i64 4", "ret i64 0");
}

#[test]
fn an_indirect_call_goes_to_one_of_its_callees() {
    let before = "define void @f(ptr %callee) {
          call void %callee(i32 1), !callees !{ptr @use}
          ret void
        }";
    tells(before, "%callee(i32 1), !callees !{ptr @use}", "@use(i32 1)", "@use(i32 2)");
}

#[test]
fn memory_has_the_byte_order_and_the_pointers_of_the_target() {
    let before = r#"target datalayout = "E-p:48:64"
        @table = constant <2 x i16> <i16 258, i16 772>
        define i8 @f(ptr %p) {
          %pair = load <2 x i16>, ptr @table
          %word = bitcast <2 x i16> %pair to i32
          store i32 %word, ptr %p
          %r = load i8, ptr %p
          ret i8 %r
        }"#;
    tells(before, "ret i8 %r", "ret i8 1", "ret i8 2");
}

#[test]
fn there_is_memory_at_null_if_the_function_says_so() {
    let before = "define i32 @f() null_pointer_is_valid {
          store i32 5, ptr null
          %r = load i32, ptr null
          ret i32 %r
        }";
    tells(before, "ret i32 %r", "ret i32 5", "ret i32 6");
}

#[test]
fn extremes_of_the_arguments_are_tried_together() {
    let before = "define i1 @f(ptr %a, ptr %b) {
          %r = icmp ugt ptr %a, %b
          ret i1 %r
        }";
    tells(before, "ugt ptr %a, %b", "ult ptr %b, %a", "sgt ptr %a, %b");
}

#[test]
fn what_is_made_of_undef_is_bounded_or_left_open() {
    let before = "define i32 @f() {
          %r = urem i32 undef, 8
          ret i32 %r
        }";
    assert_eq!(outcome(before, &[("ret i32 %r", "ret i32 8")]), "differs");
    assert_eq!(outcome(before, &[("urem i32 undef, 8", "add i32 0, 7")]), "open");
}

#[test]
fn an_equal_pointer_with_another_base_is_left_open() {
    let before = "define ptr @f(ptr %a, ptr %b) {
          %same = icmp eq ptr %a, %b
          %r = select i1 %same, ptr %a, ptr %b
          ret ptr %r
        }";
    assert_eq!(outcome(before, &[("ret ptr %r", "ret ptr %b")]), "open");
}

#[test]
fn a_call_in_a_nounwind_function_may_be_marked_so() {
    let before = "define void @f() nounwind {
          call void @use(i32 1)
          ret void
        }";
    let marked = [("use(i32 1)", "use(i32 1) nounwind")];
    assert_eq!(outcome(before, &marked), "checked");
    assert_eq!(outcome(&before.replace(" nounwind", ""), &marked), "differs");
}

#[test]
fn a_callee_may_write_what_it_can_reach() {
    let before = "define i32 @f(ptr %p) {
          store i32 41, ptr %p
          call void @take(ptr %p) memory(argmem: readwrite)
          %r = load i32, ptr %p
          ret i32 %r
        }";
    let forwarded = [("ret i32 %r", "ret i32 41")];
    assert_eq!(outcome(before, &forwarded), "differs");
    assert_eq!(outcome(&before.replace("take(ptr", "take(ptr readonly"), &forwarded), "checked");
}

#[test]
fn given_memory_may_hold_poison() {
    let before = "define i32 @f(ptr %p) {
          %r = load i32, ptr %p
          ret i32 %r
        }";
    tells(
        before,
        "load i32, ptr %p",
        "load i32, ptr %p, align 1",
        "load i32, ptr %p, !noundef !{}",
    );
}

#[test]
fn a_move_becomes_a_copy_only_if_nothing_overlaps() {
    let before = "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
        define void @f(ptr %to, ptr %from) {
          call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 24, i1 false)
          ret void
        }";
    let copied = [("memmove", "memcpy")];
    assert_eq!(outcome(before, &copied), "differs");
    assert_eq!(outcome(&before.replace("f(ptr", "f(ptr noalias"), &copied), "checked");
}

#[test]
fn what_no_run_can_judge_is_left_open() {
    let before = "declare i32 @peek() memory(read)
        declare void @free(ptr)
        define void @f(ptr %p) {
          %first = call i32 @peek()
          call void @use(i32 undef)
          %second = call i32 @peek()
          call void @use(i32 %second)
          call void @free(ptr %p)
          ret void
        }";
    for edit in [
        ("%second = call i32 @peek()", "%second = add i32 %first, 0"),
        ("i32 undef", "i32 noundef undef"),
        ("call void @free(ptr %p)", ""),
    ] {
        assert_eq!(outcome(before, &[edit]), "open", "{edit:?}");
    }
}

#[test]
fn a_promise_of_a_parameter_that_is_gone_binds_nobody() {
    let before = "define internal void @g(ptr nonnull noundef %dead, i64 %n) {
          call void @use(i32 1)
          ret void
        }
        define void @f(ptr nonnull noundef %p) {
          call void @g(ptr %p, i64 0)
          ret void
        }";
    let edits = [("ptr nonnull noundef %dead, ", ""), ("@g(ptr %p, i64 0)", "@g(i64 0)")];
    assert_eq!(warnings(before, &edits), "");
}
