//! What variables show.

use expect_test::expect;
use irlens_debuginfo::{Availability, CellCache, Variables, coverage};
use irlens_ir::Module;

use crate::{module, warnings};

#[test]
fn a_value_deep_behind_memory_and_calls_is_reached() {
    let before = "declare i32 @status()
        define void @f(ptr %list) {
          %next = load ptr, ptr %list
          %flags = load i32, ptr %next
          %bit = and i32 %flags, 4096
          %set = icmp ne i32 %bit, 0
          br i1 %set, label %ask, label %done
        ask:
          %code = call i32 @status()
          %shifted = add i32 %code, 17
          switch i32 %shifted, label %done [ i32 90210, label %rare ]
        rare:
          x = i32 %code
          call void @use(i32 0)
          br label %done
        done:
          ret void
        }";
    expect![[r#"
        dbg-wrong-value: with f(object1) (where object2 holds -1, @status returns 90193), at `call @use(i32 0)`, `x` shows 90210 but is 90193
    "#]].assert_eq(&warnings(before, &[("x = i32 %code", "x = i32 %shifted")]));
}

#[test]
fn between_stops_true_values_may_come_early_but_not_out_of_order() {
    let before = "define i32 @f(i32 %a) {
          x = i32 1
          %b = add i32 %a, 1
          x = i32 2
          %c = add i32 %b, 1
          x = i32 3
          ret i32 %c
        }";
    assert_eq!(warnings(before, &[("x = i32 1", "x = i32 2")]), "");
    let exchanged =
        [("x = i32 1", "x = i32 4"), ("x = i32 2", "x = i32 1"), ("x = i32 4", "x = i32 2")];
    expect![[r#"
        dbg-order: with f(7), at `%c = add i32 %b, 1`, `x` shows 1 but is 2
    "#]]
    .assert_eq(&warnings(before, &exchanged));
}

#[test]
fn an_uninitialised_variable_may_show_anything() {
    let before = "define void @f(i1 %c) {
          %slot = alloca i32
          x in %slot
          br i1 %c, label %set, label %join
        set:
          store i32 5, ptr %slot
          br label %join
        join:
          fence seq_cst
          store i32 7, ptr %slot
          ret void
        }";
    let promoted = |first| {
        [
            ("x in %slot", ""),
            ("store i32 5, ptr %slot", ""),
            ("join:", first),
            ("store i32 7, ptr %slot", "x = i32 7"),
        ]
    };
    assert_eq!(warnings(before, &promoted("join:\nx = i32 5")), "");
    expect![[r#"
        dbg-wrong-value: with f(true), at `fence seq_cst`, `x` shows 6 but is 5
    "#]]
    .assert_eq(&warnings(before, &promoted("join:\nx = i32 6")));
}

#[test]
fn locations_that_disagree_at_a_join_show_nothing_unless_a_phi_merges_them() {
    let before = "define i32 @f(i1 %c, i32 %a) {
        entry:
          x = i32 1
          br i1 %c, label %set, label %join
        set:
          x = i32 %a
          br label %join
        join:
          x = i32 9
          ret i32 0
        }";
    assert_eq!(warnings(before, &[("x = i32 9", "")]), "");
    expect![[r#"
        dbg-order: with f(true, 6), at `ret i32 0`, `x` shows 6 but is 9
    "#]]
    .assert_eq(&warnings(before, &[("x = i32 9", "%both = phi i32 [ 1, %entry ], [ %a, %set ]")]));
}

#[test]
fn fields_are_compared_and_padding_is_not() {
    let before = "define void @f(i64 %all) {
          s = i64 %all
          ret void
        }";
    assert_eq!(
        warnings(
            before,
            &[("s = i64 %all", "s = i64 %all; DW_OP_constu, 65536, DW_OP_xor, DW_OP_stack_value")]
        ),
        ""
    );
    expect![[r#"
        dbg-wrong-value: with f(7), at `ret void`, `s.count` shows -4 but is 0
    "#]]
    .assert_eq(&warnings(before, &[("s = i64 %all", "s = i32 -4; DW_OP_LLVM_fragment, 32, 32")]));
}

#[test]
fn pointers_are_compared_by_object_and_offset() {
    let before = "define void @f() {
          %dead = alloca i64
          %one = alloca [4 x i32]
          %two = alloca [4 x i32]
          %cell = getelementptr i32, ptr %one, i64 2
          p = ptr %cell
          call void @take(ptr %two)
          ret void
        }";
    let salvaged = |location| [("%dead = alloca i64", ""), ("p = ptr %cell", location)];
    assert_eq!(
        warnings(before, &salvaged("p = ptr %one; DW_OP_plus_uconst, 8, DW_OP_stack_value")),
        ""
    );
    assert_ne!(
        warnings(before, &salvaged("p = ptr %one; DW_OP_plus_uconst, 2, DW_OP_stack_value")),
        ""
    );
    assert_ne!(
        warnings(before, &salvaged("p = ptr %two; DW_OP_plus_uconst, 8, DW_OP_stack_value")),
        ""
    );
}

#[test]
fn a_call_may_write_to_a_slot_that_it_is_given() {
    let before = "define i32 @f() {
          %slot = alloca i32
          x in %slot
          store i32 0, ptr %slot
          call void @take(ptr %slot)
          %new = load i32, ptr %slot
          ret i32 %new
        }";
    assert_eq!(warnings(before, &[("x in %slot", "x = ptr %slot; DW_OP_deref")]), "");
    expect![[r#"
        dbg-order: with f() (where @take stores 4), at `ret i32 4`, `x` shows 0 but is 4
    "#]]
    .assert_eq(&warnings(before, &[("x in %slot", "x = i32 0")]));
}

#[test]
fn an_assign_shows_its_value_once_its_store_is_gone() {
    let before = "define void @f(i32 %a) {
          %slot = alloca i32, !DIAssignID !20
          #dbg_assign(i1 poison, !10, !DIExpression(), !20, ptr %slot, !DIExpression())
          store i32 %a, ptr %slot, !DIAssignID !21
          #dbg_assign(i32 %a, !10, !DIExpression(), !21, ptr %slot, !DIExpression())
          call void @use(i32 1)
          store i32 77, ptr %slot, !DIAssignID !22
          #dbg_assign(i32 77, !10, !DIExpression(), !22, ptr %slot, !DIExpression())
          call void @use(i32 2)
          ret void
        }";
    let dead = ("store i32 77, ptr %slot, !DIAssignID !22", "");
    assert_eq!(warnings(before, &[dead]), "");
    assert_eq!(warnings(before, &[("assign(i32 77", "assign(i32 78")]), "");
    expect![[r#"
        dbg-order: with f(7), at `call @use(i32 2)`, `x` shows 78 but is 77
    "#]]
    .assert_eq(&warnings(before, &[dead, ("assign(i32 77", "assign(i32 78")]));
}

#[test]
fn a_long_loop_without_calls_is_run_to_its_end() {
    let before = "define i32 @f() {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 10000
          br i1 %more, label %loop, label %done
        done:
          x = i32 %next
          ret i32 0
        }";
    expect![[r#"
        dbg-wrong-value: with f(), at `ret i32 0`, `x` shows 9999 but is 10000
    "#]]
    .assert_eq(&warnings(before, &[("x = i32 %next", "x = i32 %i")]));
}

#[test]
fn a_kill_that_was_there_already_is_no_loss() {
    let before = "define void @f(i32 %a) {
          x = i32 %a
          fence seq_cst
          x = i32 poison
          fence seq_cst
          ret void
        }";
    let after = before.replace("ret void", "fence acquire\nret void");
    assert_eq!(crate::audit_of(before, &after, "f").findings, []);
}

#[test]
fn coverage_is_the_share_of_the_scope_with_a_location() {
    let module = module(
        "define void @f(i32 %a) {
          call void @use(i32 0)
          x = i32 %a
          call void @use(i32 1)
          call void @use(i32 2)
          x = i32 poison
          ret void
        }",
    );
    let function = module.function(&"f".into()).unwrap();
    assert_eq!(coverage(&module, &function), Some(0.5));
    let variables = Variables::new(&module, &function, &CellCache::default());
    let availability = Availability::new(&function, &variables);
    let located: Vec<bool> =
        function.all_instructions().map(|id| availability.has(0, id)).collect();
    assert_eq!(located, [false, true, true, false]);
}

#[test]
fn the_distance_and_order_of_two_slots_are_the_compilers_choice() {
    let before = "define void @f() {
          %a = alloca i32
          %unused = alloca i64
          %b = alloca i16
          %low = ptrtoint ptr %a to i64
          %high = ptrtoint ptr %b to i64
          %distance = sub i64 %high, %low
          s = i64 %distance
          %below = icmp ult ptr %a, %b
          %flag = zext i1 %below to i32
          x = i32 %flag
          call void @use(i32 0)
          ret void
        }";
    assert_eq!(warnings(before, &[("%unused = alloca i64", "")]), "");
    let swap = [("%a = alloca i32", ""), ("%b = alloca i16", "%b = alloca i16\n%a = alloca i32")];
    assert_eq!(warnings(before, &swap), "");
}

#[test]
fn a_value_that_shows_early_may_be_one_that_overflows() {
    let before = "define void @f(i32 %a) {
          x = i32 0
          %product = mul nsw i32 %a, %a
          x = i32 %product
          ret void
        }";
    let early = "x = i32 %a; DW_OP_dup, DW_OP_mul, DW_OP_stack_value\n%product =";
    assert_eq!(warnings(before, &[("%product =", early)]), "");
}

#[test]
fn a_variable_in_memory_that_nothing_reads_must_stay_readable() {
    let before = "define void @f(ptr %object) {
          x = ptr %object; DW_OP_plus_uconst, 8, DW_OP_deref
          %first = load i64, ptr %object
          call void @use(i32 1)
          ret void
        }";
    let swapped = [("DW_OP_plus_uconst, 8, DW_OP_deref", "DW_OP_deref, DW_OP_plus_uconst, 8")];
    let found = warnings(before, &swapped);
    assert!(found.starts_with("dbg-wrong-value: "), "{found}");
    assert!(found.contains("`x` cannot be read") && found.ends_with("could before\n"), "{found}");
    let split = [("DW_OP_plus_uconst, 8", "DW_OP_plus_uconst, 4, DW_OP_plus_uconst, 4")];
    assert_eq!(warnings(before, &split), "");
}

const LINES: &str = "define i32 @f(i32 %a) {
      x = i32 1
      %b = add i32 %a, 1
      x = i32 2
      %c = add i32 %b, 2
      %d = add i32 %c, 3
      x = i32 3
      ret i32 %d
    }";

#[test]
fn a_value_that_is_out_of_date_at_a_later_line_is_found_without_a_call() {
    expect![[r#"
        dbg-order: with f(7), at `%d = add i32 %c, 3`, `x` shows 1 but is 2
    "#]]
    .assert_eq(&warnings(LINES, &[("x = i32 2", "")]));
    assert_eq!(warnings(LINES, &[("x = i32 2", "x = i32 poison")]), "");
}

#[test]
fn a_branch_has_not_moved_so_its_own_line_counts() {
    let found = warnings(COUNTER, &[("x = i32 %a", "")]);
    assert!(found.ends_with("at `br label %join`, `x` shows 0 but is 6\n"), "{found}");
}

#[test]
fn a_new_branch_that_borrows_a_later_line_is_not_judged_by_it() {
    let place = "!dbg !DILocation(line: 5, scope: !1)";
    let before = LINES.replace("add i32 %b, 2", &format!("add i32 %b, 2, {place}"));
    let split = format!("br label %rest, {place}\nrest:\nx = i32 2");
    assert_eq!(warnings(&before, &[("x = i32 2", &split)]), "");
}

#[test]
fn variables_in_a_loop_that_never_ends_are_a_gap() {
    let before =
        "define void @f() {\nbr label %a\na:\nx = i32 1\nfreeze i1 true\nx = i32 2\nbr label %a\n}";
    let after = before.replace("x = i32 2", "br label %b\nb:\nx = i32 2");
    let audit = crate::audit_of(before, &after, "f");
    assert_eq!((audit.verdict.word(), audit.findings), ("partial", vec![]));
}

#[test]
fn code_that_has_moved_past_a_record_is_no_fault() {
    assert_eq!(warnings(LINES, &[("x = i32 2", ""), ("%d =", "x = i32 2\n%d =")]), "");
    let before = LINES.replace("add i32 %b, 2", "add i32 %a, 2");
    let hoisted = [
        ("%b = add i32 %a, 1", ""),
        ("x = i32 2", ""),
        ("x = i32 3", "%b = add i32 %a, 1\nx = i32 3"),
    ];
    assert_eq!(warnings(&before, &hoisted), "");
}

/// The findings, warnings or not, when the second version's text gets these replacements.
fn findings(before: &str, after: &str, edits: &[(&str, &str)]) -> String {
    let after = Module::parse(crate::edited(&module(after).text(), edits));
    let audit = crate::audit_modules([module(before), after], "f");
    audit.findings.iter().map(|it| format!("{}: {}\n", it.code.text(), it.evidence)).collect()
}

#[test]
fn a_variable_of_another_type_is_reported() {
    let before = "define void @f(i32 %a) {\nx = i32 %a\nret void\n}";
    let types = [
        r#""unsigned", size: 32, encoding: DW_ATE_unsigned"#,
        r#""long", size: 64, encoding: DW_ATE_signed"#,
    ];
    let found = types
        .map(|ty| findings(before, before, &[(r#""int", size: 32, encoding: DW_ATE_signed"#, ty)]));
    expect![[r#"
        dbg-wrong-value: with f(7), at `ret void`, `x` shows a value of type `unsigned` (32 bits) but is of type `int` (32 bits)
        dbg-wrong-value: with f(7), at `ret void`, `x` shows a value of type `long` (64 bits) but is of type `int` (32 bits)
        dbg-lost: with f(7), at `ret void`, `x` is optimized out but was 7; `%a` could still describe it
    "#]].assert_eq(&found.concat());
}

#[test]
fn debug_info_that_is_dropped_wholesale_is_lost() {
    let before = module("define void @f(i32 %a) {\nx = i32 %a\nret void\n}");
    let after = Module::parse("define void @f(i32 %a) {\nret void\n}");
    let found = crate::audit_modules([before, after], "f").findings;
    assert_eq!(found.iter().map(|it| it.code).collect::<Vec<_>>(), [irlens_ir::Code::DbgLost]);
}

const COUNTER: &str = "define i32 @f(i1 %c, i32 %a) {
    entry:
      x = i32 0
      br i1 %c, label %set, label %join
    set:
      x = i32 %a
      br label %join
    join:
      %both = phi i32 [ 0, %entry ], [ %a, %set ]
      x = i32 %both
      ret i32 0
    }";

#[test]
fn a_phi_without_a_record_keeps_no_variable_and_loses_none() {
    let bare = COUNTER.replace("x = i32 %both", "");
    expect![[r#"
        dbg-lost: with f(true, 6), at `ret i32 0`, `x` is optimized out but was 6
    "#]]
    .assert_eq(&findings(COUNTER, &bare, &[]));
    assert_eq!(
        findings(&bare, &bare.replace("%both = phi i32 [ 0, %entry ], [ %a, %set ]", ""), &[]),
        ""
    );
}

#[test]
fn a_hint_is_given_only_if_it_would_be_true_wherever_it_reached() {
    let before = "define void @f() {\nx = i32 0\ncall void @use(i32 1)\nx = i32 5\nret void\n}";
    let dropped = before.replace("x = i32 0", "").replace("x = i32 5", "");
    let single = before.replace("x = i32 5", "");
    expect![[r#"
        dbg-lost: with f(), at `call @use(i32 1)`, `x` is optimized out but was 0
        dbg-lost: with f(), at `call @use(i32 1)`, `x` is optimized out but was 0; `0` could still describe it
    "#]]
        .assert_eq(&(findings(before, &dropped, &[]) + &findings(&single, &dropped, &[])));
}
