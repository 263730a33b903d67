use expect_test::{Expect, expect};
use irlens_ide::features::*;
use irlens_ir::Name;

use crate::{SUM, at, marked, open};

/// The references. The definition has to be the one among them that says so.
#[track_caller]
fn check(fixture: &str, expected: Expect) {
    let (document, offset) = open(fixture);
    let found = references(&document, offset);
    let defining = found.iter().find(|found| found.is_definition).map(|found| found.span);
    assert_eq!(definition(&document, offset).map(|found| found.name), defining);
    assert_eq!(highlights(&document, offset), found);
    expected.assert_eq(&marked(&document, found.iter().map(|found| found.span)));
}

#[test]
fn a_type_is_kept_apart_from_a_value_of_its_name() {
    check(
        &at(SUM, "alloca %pa$0ir"),
        expect![[r#"
        «%pair» = type { i8, i64, i16 }
        @"grüße" = global «%pair» zeroinitializer ; é😀
        %pair = alloca «%pair»
    "#]],
    );
    check(
        &at(SUM, "ptr %pair$0"),
        expect![[r#"
        «%pair» = alloca %pair
        #dbg_declare(ptr «%pair», !12, !DIExpression(), !9)
    "#]],
    );
}

#[test]
fn labels_and_the_implicit_entry() {
    check(
        &at(SUM, "$0loop: "),
        expect![[r#"
        br label «%loop», !dbg !9
        «loop»:                                             ; preds = %loop, %entry
        %i = phi i32 [ 0, %entry ], [ %next, «%loop» ]
        br i1 %more, label «%loop», label %exit
    "#]],
    );
    check(
        "define i8 @f(i8) {\n  br label %2\n2:\n  %3 = phi i8 [ %0, %1$0 ]\n  ret i8 %3\n}",
        expect![[r#"
        «»br label %2
        %3 = phi i8 [ %0, «%1» ]
    "#]],
    );
}

#[test]
fn a_block_is_followed_into_other_entities() {
    let text = "@t = global ptr blockaddress(@f, %b$0)\ndefine void @f() {\n  br label %b\nb:\n  ret void\n}\n\
        define ptr @g() {\nb:\n  ret ptr blockaddress(@f, %b)\n}";
    check(
        text,
        expect![[r#"
        @t = global ptr blockaddress(@f, «%b»)
        br label «%b»
        «b»:
        ret ptr blockaddress(@f, «%b»)
    "#]],
    );
    check(
        &at(&text.replace("$0", ""), "{\nb$0:"),
        expect![[r#"
        «b»:
    "#]],
    );
}

#[test]
fn any_spelling_counts_but_no_string_or_comment() {
    let text = "@a$0 = global i8 0 ; @a\n@ab = global [2 x i8] c\"@a\"\n@c = global ptr @\"a\" /* @a */\n@d = global ptr @\"\\61\"";
    check(
        text,
        expect![[r#"
        «@a» = global i8 0 ; @a
        @c = global ptr «@"a"» /* @a */
        @d = global ptr «@"\61"»
    "#]],
    );
}

#[test]
fn metadata_groups_and_comdats() {
    check(
        &at(SUM, "!8$0 ="),
        expect![[r##"
        #dbg_value(!DIArgList(i32 %i, i32 %n), «!8», !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_consts, 18446744073709551615, DW_OP_div, DW_OP_stack_value), !9)
        #dbg_value(i32 poison, «!8», !DIExpression(), !9)
        «!8» = !DILocalVariable(name: "i", scope: !4, file: !1, line: 2, type: !3)
    "##]],
    );
    check(
        &at(SUM, "#0$0 comdat"),
        expect![[r#"
        define i32 @_Z3sumi(i32 %n, ptr %out) «#0» comdat !dbg !4 {
        attributes «#0» = { nounwind "frame-pointer"="all" }
    "#]],
    );
    check(
        &at(SUM, "#0 com$0dat"),
        expect![[r#"
        «$_Z3sumi» = comdat any
        define i32 @_Z3sumi(i32 %n, ptr %out) #0 «comdat» !dbg !4 {
    "#]],
    );
}

#[test]
fn a_half_typed_line_still_resolves() {
    check(
        "define void @f(i32 %a) {\n  %b = add %a$0\n  store i32 %a,\n",
        expect![[r#"
        define void @f(i32 «%a») {
        %b = add «%a»
        store i32 «%a»,
    "#]],
    );
}

#[test]
fn a_nameless_global_takes_the_next_number() {
    let (document, offset) = open("@4 = global ptr @5$0\n@\"\" = global i8 1");
    assert_eq!(
        marked(&document, definition(&document, offset).map(|found| found.name)),
        "«@\"\"» = global i8 1\n"
    );
}

#[test]
fn type_definitions() {
    let found = ["%pair$0 = alloca", "!12$0 ="].map(|place| {
        let (document, offset) = open(&at(SUM, place));
        marked(&document, type_definition(&document, offset).map(|found| found.name))
    });
    expect![[r#"
        «%pair» = type { i8, i64, i16 }
        «!13» = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !14, size: 64)
    "#]]
    .assert_eq(&found.concat());
}

#[test]
fn the_outline_is_demangled_and_searchable() {
    let (document, _) =
        open(&format!("{SUM}declare void @_ZN4core3fmt5write17h0123456789abcdefE()\ndefine void"));
    let show = |symbol: &OutlineSymbol| {
        let blocks: Vec<&str> = symbol.children.iter().map(|block| block.name.as_str()).collect();
        format!("{:?} {} [{}] {blocks:?}\n", symbol.kind, symbol.name, symbol.detail)
    };
    expect![[r#"
        Type %pair [{ i8, i64, i16 }] []
        Comdat $_Z3sumi [comdat any] []
        Variable @"grüße" [%pair] []
        Function sum(int) [i32 (i32, ptr)] ["%entry", "%loop", "%exit"]
        Function @use [void (ptr, i32)] []
        AttributeGroup #0 [attributes] []
        NamedMetadata !llvm.dbg.cu [] []
        NamedMetadata !llvm.module.flags [] []
        Function core::fmt::write [void ()] []
    "#]]
    .assert_eq(&outline(&document).iter().map(show).collect::<String>());
    let matches = matching_symbols(&document, "SUM")
        .into_iter()
        .map(|(rank, symbol)| format!("{rank} {}\n", symbol.name));
    expect![[r#"
        2 $_Z3sumi
        1 sum(int)
    "#]]
    .assert_eq(&matches.collect::<String>());
}

#[test]
fn only_calls_are_in_the_call_hierarchy() {
    let (document, offset) = open(
        "declare void @g(ptr)\ndefine void @f() {\n  call void @g$0(ptr @f)\n  call void @g(ptr @g)\n  ret void\n}",
    );
    let show = |calls: Vec<Calls>| {
        calls
            .into_iter()
            .map(|calls| format!("{}:\n{}", calls.name, marked(&document, calls.sites)))
            .collect::<String>()
    };
    let (callee, _) = callable_at(&document, offset).unwrap();
    expect![[r#"
        f:
        call void «@g»(ptr @f)
        call void «@g»(ptr @g)
    "#]]
    .assert_eq(&show(incoming_calls(&document, &callee)));
    expect![[r#"
        g:
        call void «@g»(ptr @f)
        call void «@g»(ptr @g)
    "#]]
    .assert_eq(&show(outgoing_calls(&document, &Name::from("f"))));
    assert!(incoming_calls(&document, &Name::from("f")).is_empty());
}

#[test]
fn folding_prefers_outer_ranges() {
    let (document, _) = open(SUM);
    let line = |offset| document.lines().line_of(offset) + 1;
    let show = |limit| {
        folds(&document, limit)
            .iter()
            .map(|fold| {
                format!("{:?} {}-{}\n", fold.kind, line(fold.span.start), line(fold.span.end))
            })
            .collect::<String>()
    };
    expect![[r#"
        Comment 1-3
        Entity 12-29
        Block 13-16
        Block 18-24
        Block 26-28
        Section 35-52
    "#]]
    .assert_eq(&show(100));
    expect![[r#"
        Entity 12-29
    "#]]
    .assert_eq(&show(1));
}

#[test]
fn selections_grow() {
    let (document, offset) = open(&at(SUM, "i32 %ne$0xt), "));
    let spans = selections(&document, offset);
    assert!(spans.windows(2).all(|pair| pair[1].covers(pair[0])));
    expect![[r#"
        call void @use(ptr @"grüße", i32 «%next»), !dbg !9
        call void @use(ptr @"grüße", «i32 %next»), !dbg !9
        call void @use«(ptr @"grüße", i32 %next)», !dbg !9
        «call void @use(ptr @"grüße", i32 %next), !dbg !9»
    "#]]
    .assert_eq(&marked(&document, spans.into_iter().take(4)));
}

#[test]
fn links_lead_into_the_source() {
    let (document, offset) = open(&at(SUM, "1, !d$0bg !10"));
    let show = |link: &Link| format!("{} -> {}\n", document.module().slice(link.span), link.place);
    expect![[r#"
        !dbg -> sum.c:1
        !dbg -> sum.c:3:5
        !dbg -> sum.c:21:9
        !dbg -> sum.c:3:5
        "sum.c" -> sum.c:0
        1 -> sum.c:1
        20 -> sum.c:20
        2 -> sum.c:2
        3 -> sum.c:3:5
        21 -> sum.c:21:9
        4 -> sum.c:4:7
        2 -> sum.c:2
    "#]]
    .assert_eq(&links(&document).iter().map(show).collect::<String>());
    assert_eq!(source_at(&document, offset).unwrap().place.line, 21);
}

#[test]
fn a_source_on_another_host_is_not_looked_for() {
    let path = |directory: &str| {
        SourcePlace { directory: directory.into(), file: "a.c".into(), line: 1, column: 1 }
            .path("ir".as_ref())
    };
    assert_eq!(path(r"\\"), None);
    assert_eq!(path("./src"), Some((["ir", "src", "a.c"].iter().collect(), false)));
}
