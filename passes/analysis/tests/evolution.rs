use expect_test::{Expect, expect};
use irlens_analysis::{Cfg, Dominators, Loops, ScalarEvolution};
use irlens_ir::Module;

/// Lists the evolution of each instruction, then the trip count of each exit test.
fn check(body: &str, expected: Expect) {
    let module = Module::parse(format!(
        "define void @f(i32 %n, i32 %m, ptr %p) {{\nentry:{body}\nexit:\n ret void\n}}\n"
    ));
    let function = module.function(&"f".into()).unwrap();
    assert!(!function.has_errors(), "{:?}", function.diagnostics);
    let cfg = Cfg::new(&function);
    let dominators = Dominators::new(&function, &cfg);
    let loops = Loops::new(&function, &cfg, &dominators);
    let evolution = ScalarEvolution::new(&module, &function, &cfg, &dominators, &loops);
    let mut out = String::new();
    for id in function.all_instructions() {
        if let Some(form) = evolution.of(id) {
            out +=
                &format!("{} = {}\n", function.display(id.into()), form.display(&function, &loops));
        }
    }
    for test in loops.all().flat_map(|id| evolution.exit_tests(id)) {
        let Some(count) = evolution.trip_count(&function, &cfg, test) else { continue };
        out += &format!("({}) / {} + 1", count.distance.display(&function, &loops), count.stride);
        if let Some(condition) = count.condition {
            let [left, right] =
                [&condition.left, &condition.right].map(|side| side.display(&function, &loops));
            out += &format!(" if {left} {} {right}", condition.predicate);
        }
        out += "\n";
    }
    expected.assert_eq(&out);
}

fn counting(start: &str, increment: &str, body: &str, test: &str) -> String {
    format!(
        "
  br label %loop
loop:
  %i = phi i32 [ {start}, %entry ], [ %next, %loop ]
  %next = {increment}
  {body}
  %more = icmp {test}
  br i1 %more, label %loop, label %exit"
    )
}

const EXTENSIONS: &str = "%s = sext i32 %i to i64\n%z = zext i32 %i to i64";

#[test]
fn a_counter_that_may_wrap_does_not_extend() {
    check(
        &counting("%m", "add i32 %i, 2", EXTENSIONS, "slt i32 %next, %n"),
        expect![[r#"
        %i = {%m,+,2}<%loop>
        %next = {%m + 2,+,2}<%loop>
        %s = sext(%i)
        %z = zext(%i)
    "#]],
    );
}

#[test]
fn nsw_extends_by_sign_only() {
    check(
        &counting("%m", "add nsw i32 %i, 2", EXTENSIONS, "slt i32 %next, %n"),
        expect![[r#"
        %i = {%m,+,2}<%loop>
        %next = {%m + 2,+,2}<%loop>
        %s = {sext(%m),+,2}<%loop>
        %z = zext(%i)
        (%n + -1 * %m + -3) / 2 + 1 if %m + 2 slt %n
    "#]],
    );
}

#[test]
fn nsw_from_zero_extends_both_ways() {
    check(
        &counting("0", "add nsw i32 %i, 1", EXTENSIONS, "sle i32 %next, %n"),
        expect![[r#"
        %i = {0,+,1}<%loop>
        %next = {1,+,1}<%loop>
        %s = {0,+,1}<%loop>
        %z = {0,+,1}<%loop>
        (%n + -1) / 1 + 1 if 1 sle %n
    "#]],
    );
}

#[test]
fn the_exit_test_keeps_an_unsigned_counter_from_wrapping() {
    check(
        &counting("0", "add i32 %i, 1", EXTENSIONS, "ugt i32 %n, %next"),
        expect![[r#"
        %i = {0,+,1}<%loop>
        %next = {1,+,1}<%loop>
        %s = sext(%i)
        %z = {0,+,1}<%loop>
        (%n + -2) / 1 + 1 if 1 ult %n
    "#]],
    );
    check(
        &counting("%m", "add i32 %i, 1", EXTENSIONS, "ugt i32 %n, %next"),
        expect![[r#"
        %i = {%m,+,1}<%loop>
        %next = {%m + 1,+,1}<%loop>
        %s = sext(%i)
        %z = zext(%i)
        (%n + -1 * %m + -2) / 1 + 1 if %m + 1 ult %n
    "#]],
    );
}

#[test]
fn flags_belong_to_one_instruction() {
    let body = "%a = mul nsw i32 %i, 3\n%b = mul i32 %i, 3\n%sa = sext i32 %a to i64\n%sb = sext i32 %b to i64";
    check(
        &counting("%n", "sub nsw i32 %i, 1", body, "ne i32 %next, 0"),
        expect![[r#"
        %i = {%n,+,-1}<%loop>
        %next = {%n + -1,+,-1}<%loop>
        %a = {3 * %n,+,-3}<%loop>
        %b = {3 * %n,+,-3}<%loop>
        %sa = {3 * sext(%n),+,-3}<%loop>
        %sb = sext(%b)
        (%n + -2) / 1 + 1
    "#]],
    );
}

#[test]
fn nested_loops_and_a_guard() {
    check(
        "
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %any = icmp slt i32 %i, %m
  br i1 %any, label %before, label %exit
before:
  br label %inner
inner:
  %j = phi i32 [ %i, %before ], [ %j.next, %inner ]
  %row = mul nsw i32 %i, %n
  %cell = add nsw i32 %row, %j
  %at = getelementptr { i32, i64 }, ptr %p, i32 %cell, i32 1
  %j.next = add nsw i32 %j, 1
  %more = icmp slt i32 %j.next, %m
  br i1 %more, label %inner, label %latch
latch:
  %last = shl i32 %j, 1
  %i.next = add nsw i32 %i, 1
  br label %outer",
        expect![[r#"
            %i = {0,+,1}<%outer>
            %j = {{0,+,1}<%outer>,+,1}<%inner>
            %row = {0,+,%n}<%outer>
            %cell = {{0,+,%n + 1}<%outer>,+,1}<%inner>
            %at = {{%p + 4,+,12 * sext(%n) + 12}<%outer>,+,12}<%inner>
            %j.next = {{1,+,1}<%outer>,+,1}<%inner>
            %last = 2 * %j
            %i.next = {1,+,1}<%outer>
            (%m + -1) / 1 + 1 if 0 slt %m
            ({%m + -2,+,-1}<%outer>) / 1 + 1
        "#]],
    );
}
