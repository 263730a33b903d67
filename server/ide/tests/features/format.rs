use expect_test::{Expect, expect};
use irlens_ide::features::format;

use crate::{SUM, changes, edited, open, whole};

fn formatted(text: &str) -> String {
    let (document, _) = open(text);
    edited(&document, &format(&document, whole(&document)))
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    let once = formatted(text);
    expected.assert_eq(&once);
    assert_eq!(formatted(&once), once);
    assert_eq!(
        formatted(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        format!("\u{feff}{}", once.replace('\n', "\r\n"))
    );
}

#[test]
fn what_llvm_prints_stays() {
    for text in [SUM, "attributes #0 = { allocsize(0,1) vscale_range(1,16) }\n"] {
        assert_eq!(formatted(text), text);
    }
}

#[test]
fn entities() {
    check(
        "\n\n  %t=type<{i8,[2 x i8 *]}>\n\n\n\n@s=constant [1 x i8] c \"a\" , align 1 @p = global ptr getelementptr(i8,ptr @s,i64 1)\n\
         @a = global [2 x i8] [\n    i8 1,\n    i8 2 ]\ndeclare i32@printf ( ptr,... )\nattributes #0={\"a\" = \"b\" memory ( argmem:  read )}\n!0 = ! { i8 1,!DIExpression ( ) }",
        expect![[r#"
            %t = type <{ i8, [2 x i8*] }>

            @s = constant [1 x i8] c"a", align 1
            @p = global ptr getelementptr (i8, ptr @s, i64 1)
            @a = global [2 x i8] [
                i8 1,
                i8 2]
            declare i32 @printf(ptr, ...)
            attributes #0 = { "a"="b" memory(argmem: read) }
            !0 = !{i8 1, !DIExpression()}
        "#]],
    );
}

#[test]
fn bodies() {
    check(
        "@g = global i8 0\ndefine void @f(i8 %a,\n  i8 %b) personality ptr @g\n{ switch i8 %a,label %x[i8 0,label %x i8 1,label %y] x: ; preds = %0\n\
         \t%p=phi i8[0,%0],[1,%0]\n#dbg_value(i8 %p,!0,!DIExpression(),!1)\n%r = invoke i32(ptr,...)@printf(ptr null)[\"deopt\"(i8 1)] to label %x unwind label %y\n\n\n\
         y: %l = landingpad {ptr,i32} cleanup catch ptr null %z = zext i8 %a\n to i16 ret void }\ndeclare void @h()\n\n",
        expect![[r#"
            @g = global i8 0

            define void @f(i8 %a, i8 %b) personality ptr @g {
              switch i8 %a, label %x [
                i8 0, label %x
                i8 1, label %y
              ]

            x:                                                ; preds = %0
              %p = phi i8 [ 0, %0 ], [ 1, %0 ]
                #dbg_value(i8 %p, !0, !DIExpression(), !1)
              %r = invoke i32 (ptr, ...) @printf(ptr null) [ "deopt"(i8 1) ]
                      to label %x unwind label %y

            y:
              %l = landingpad { ptr, i32 }
                      cleanup
                      catch ptr null
              %z = zext i8 %a to i16
              ret void
            }

            declare void @h()
        "#]],
    );
}

#[test]
fn comments_stay_where_they_are() {
    check(
        "  ; top\ndefine void @f() { ; brace\n; CHECK: flush  \n       ; indented\n   call void @g(i8 1, ; one\n i8 2);two\n /* a */   ret void\n     ; last\n}\n; end",
        expect![[r#"
            ; top
            define void @f() { ; brace
            ; CHECK: flush  
              ; indented
              call void @g(i8 1, ; one
                i8 2);two
             /* a */   ret void
              ; last
            }
            ; end
        "#]],
    );
}

#[test]
fn a_broken_statement_is_left_alone() {
    check(
        "define void @f() {\n%a = add   i8 1,\n%b = add   i8 1,2\n%c = add   i8 1,2\n",
        expect![[r#"
        define void @f() {
        %a = add   i8 1,
        %b = add i8 1, 2
          %c = add i8 1, 2
    "#]],
    );
    check(
        "@a =   global i8 0\n@s = constant [1 x i8] c\"a",
        expect![[r#"
        @a = global i8 0
        @s = constant [1 x i8] c"a"#]],
    );
}

#[test]
fn a_range_takes_only_its_lines() {
    let (document, offset) =
        open("define void @f() {\n%a=add i8 1,2\n%b=add$0 i8 1,2\nret void\n}\n");
    expect![[r#"
        -%b=add i8 1,2
        +  %b = add i8 1, 2
    "#]]
    .assert_eq(&changes(&document, &format(&document, irlens_ir::Span::new(offset, offset))));
}

#[test]
fn what_llvm_23_prints_is_left_alone() {
    let text = "module asm(target_features: \"+a\", target_cpu: \"b\")\n    \"nop\"\n    \"nop\"\n\n\
        @g = global float -snan(0x1)\n\n\
        declare b8 @f() denormal_fpenv(ieee|dynamic, float: preservesign) prefalign(16)\n";
    assert_eq!(formatted(text), text);
}
