use expect_test::{Expect, expect};
use irlens_ide::features::hover;
use irlens_ir::{Keyword, KeywordClass};

use crate::{SUM, at, open};

#[track_caller]
fn check(fixture: &str, expected: Expect) {
    let (document, offset) = open(fixture);
    expected.assert_eq(
        &hover(&document, offset).map_or_else(String::new, |found| found.markup.markdown),
    );
}

#[test]
fn values_and_blocks() {
    check(
        &at(SUM, "add nsw i32 %i$0"),
        expect![[r#"
        ```llvm
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        ```

        `%i` has type `i32`
        - In block: `%loop`
        - 1 use
        - Describes: `i`"#]],
    );
    check(
        &at(SUM, "%next, %n$0"),
        expect![[r#"
        ```llvm
        i32 %n
        ```

        `%n` has type `i32`
        - Parameter 1 of `@_Z3sumi`
        - 1 use
        - Describes: `i`"#]],
    );
    check(
        &at(SUM, "br label %loop$0"),
        expect![[r#"
        Block `%loop`
        - Predecessors: `%entry`, `%loop`
        - Successors: `%loop`, `%exit`
        - Immediate dominator: `%entry`
        - Header of a loop at depth 1
        - Latches: `%loop`"#]],
    );
    check(
        &at(SUM, "$0exit:"),
        expect![[r#"
        Block `%exit`
        - Predecessors: `%loop`
        - Immediate dominator: `%loop`"#]],
    );
}

#[test]
fn entities() {
    check(
        &at(SUM, "global %pair$0"),
        expect![[r#"
        ```llvm
        %pair = type { i8, i64, i16 }
        ```

        Size 24 bytes, alignment 8
        - Field 0 at offset 0: `i8`, then 7 bytes of padding
        - Field 1 at offset 8: `i64`
        - Field 2 at offset 16: `i16`, then 6 bytes of padding"#]],
    );
    check(
        &at(SUM, "i32 @_Z$03sumi"),
        expect![[r#"
        ```llvm
        define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat !dbg !4
        ```

        `sum(int)`

        ```llvm
        attributes #0 = { nounwind "frame-pointer"="all" }
        ```

        From `sum.c:1`"#]],
    );
    check(
        &at(SUM, "#0$0 comdat"),
        expect![[r#"
        ```llvm
        attributes #0 = { nounwind "frame-pointer"="all" }
        ```"#]],
    );
}

#[test]
fn records_show_a_formula() {
    check(
        &at(SUM, "#dbg_$0value(!DIArgList"),
        expect![[r#"
        ```text
        i = (%i - %n) / -1
        ```

        Variable `i` of type `int`
        - In: `sum`
        - Declared at: `sum.c:2`

        ```llvm
        #dbg_value(value, variable, expression, location)
        ```

        From here on, the source variable has this value, after the expression is applied."#]],
    );
    check(
        &at(SUM, "#dbg_$0declare"),
        expect![[r#"
        ```text
        &p = %pair
        ```

        Variable `p` of type `const int *`
        - In: `sum`
        - Declared at: `sum.c:2`

        ```llvm
        #dbg_declare(address, variable, expression, location)
        ```

        The source variable lives at this address for all of its life."#]],
    );
    let formula = |operations: &str| {
        let record = format!(
            "call void @llvm.dbg.value$0(metadata i32 %n, metadata !8, metadata !DIExpression({operations})), !dbg !9"
        );
        let (document, offset) =
            open(&SUM.replace("#dbg_value(i32 poison, !8, !DIExpression(), !9)", &record));
        format!("{}\n", hover(&document, offset).unwrap().markup.plain.lines().next().unwrap())
    };
    let all = [
        "DW_OP_plus_uconst, 8, DW_OP_deref",
        "DW_OP_constu, 1, DW_OP_constu, 2, DW_OP_minus, DW_OP_minus, DW_OP_stack_value",
        "DW_OP_neg, DW_OP_neg, DW_OP_stack_value, DW_OP_LLVM_fragment, 16, 8",
        "DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value",
        "DW_OP_plus",
    ];
    expect![[r#"
        i = *(%n + 8)
        i = %n - (1 - 2)
        i[bits 16..24] = -(-%n)
        i = (i64)(i32)%n
        i = !DIExpression(DW_OP_plus) of %n
    "#]]
    .assert_eq(&all.map(formula).concat());
}

#[test]
fn a_location_shows_its_inline_chain() {
    check(
        &at(SUM, "!dbg !10$0"),
        expect![[r#"
        ```llvm
        !10 = !DILocation(line: 21, column: 9, scope: !7, inlinedAt: !11)
        ```

        `sum.c:21:9` in `step`
        - inlined at `sum.c:4:7` in `sum`"#]],
    );
}

#[test]
fn text_from_the_file_cannot_leave_its_fence() {
    check(
        "!0$0 = !DILocalVariable(name: \"```[a](b)\\0A# c\", scope: null)",
        expect![[r#"
        ````llvm
        !0 = !DILocalVariable(name: "```[a](b)\0A# c", scope: null)
        ````

        Variable ```` ```[a](b) # c ````"#]],
    );
}

#[test]
fn cyclic_metadata_ends() {
    let text = "!0$0 = !DISubroutineType(types: !1)\n!1 = !{!0, !0, !0}\n!2 = !DILocation(line: 1, scope: !2, inlinedAt: !2)";
    for fixture in [text.to_owned(), at(&text.replace("$0", ""), "!2$0 =")] {
        let (document, offset) = open(&fixture);
        assert!(hover(&document, offset).unwrap().markup.plain.len() < 4000);
    }
}

#[test]
fn every_instruction_and_flag_has_help() {
    check(
        &at(SUM, "add ns$0w"),
        expect!["No signed wrap: the result is poison if it overflows as a signed number."],
    );
    let words = KeywordClass::Opcode
        .keywords()
        .chain(KeywordClass::Flag.keywords())
        .filter(|&word| word != Keyword::Cleanup);
    for word in words {
        let (document, offset) = open(&format!("define void @f() {{\n  $0{word}\n}}"));
        assert!(hover(&document, offset).is_some(), "{word}");
    }
}

#[test]
fn the_bits_of_a_float_are_read_as_its_type() {
    check("@g = global float f0x3FC0$00000", expect!["`1.5`"]);
    check("@g = global half 0xH3E$000", expect!["`1.5`"]);
    check(
        "define void @f(double %x) {\n  fadd double %x, 0x1.8$0p3\n  ret void\n}",
        expect!["`12.0`"],
    );
}
