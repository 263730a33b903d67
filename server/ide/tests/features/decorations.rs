use expect_test::{Expect, expect};
use irlens_driver::{InlayHints, Settings};
use irlens_ide::features::*;
use irlens_ir::{Edit, Encoding, Span};

use crate::{SUM, at, changes, open, whole};

#[test]
fn inlay_hints_follow_the_settings_and_the_range() {
    let (document, offset) = open(&at(SUM, "$0  %next ="));
    let show = |span, shown| {
        let edit = |hint: InlayHint| Edit {
            span: Span::new(hint.offset, hint.offset),
            text: format!("«{}»", hint.label),
        };
        let edits: Vec<Edit> = inlay_hints(&document, span, shown).into_iter().map(edit).collect();
        changes(&document, &edits)
            .lines()
            .filter_map(|line| Some(format!("{:.72}\n", line.strip_prefix('+')?.trim())))
            .collect::<String>()
    };
    expect![[r#"
        define i32 @_Z3sumi(i32 %n, ptr %out) #0 comdat !dbg !4«sum.c:1» {
        %pair«: ptr» = alloca %pair
        #dbg_declare(ptr %pair, !12«p», !DIExpression(), !9«sum.c:3:5»)
        br label %loop, !dbg !9«sum.c:3:5»
        %i«: i32» = phi i32 [ 0, %entry ], [ %next, %loop ]
        #dbg_value(!DIArgList(i32 %i, i32 %n), !8«i», !DIExpression(DW_OP_LLVM_a
        %next«: i32» = add nsw i32 %i, 1, !dbg !10«sum.c:21:9»
        call void @use(ptr @"grüße", i32 %next), !dbg !9«sum.c:3:5»
        %more«: i1» = icmp slt i32 %next, %n
        #dbg_value(i32 poison, !8«i», !DIExpression(), !9«sum.c:3:5»)
    "#]]
    .assert_eq(&show(
        whole(&document),
        InlayHints { variables: true, locations: true, types: true },
    ));
    expect![[r#"
        %next = add nsw i32 %i, 1, !dbg !10«sum.c:21:9»
    "#]]
    .assert_eq(&show(
        Span::new(offset, offset + 40),
        InlayHints { variables: true, locations: true, types: false },
    ));
    assert_eq!(
        show(whole(&document), InlayHints { variables: false, locations: false, types: false }),
        ""
    );
}

#[test]
fn semantic_tokens_tell_names_apart() {
    let (document, _) = open(
        "%t = type {}\n@c = constant i8 0\ndefine void @f(i8 zeroext %p) #0 {\nt:\n  %v = phi %t [ undef, %t ], !a !0\n  call void @llvm.trap(i8 %p, ptr @c)\n}\n!0 = !DIBasicType(tag: DW_TAG_base_type)",
    );
    let show = |token: &Highlight| {
        format!("{} {:?} {}\n", document.module().slice(token.span), token.kind, token.modifiers)
    };
    expect![[r#"
        %t Struct 1
        type Keyword 0
        @c Variable 7
        constant Keyword 0
        i8 Type 0
        0 Number 0
        define Keyword 0
        void Type 0
        @f Function 1
        i8 Type 0
        zeroext Modifier 0
        %p Parameter 1
        #0 Group 0
        t Label 1
        %v Variable 1
        phi Keyword 0
        %t Struct 0
        undef Constant 0
        %t Label 0
        !a Metadata 0
        !0 Metadata 0
        call Keyword 0
        void Type 0
        @llvm.trap Function 8
        i8 Type 0
        %p Parameter 0
        ptr Type 0
        @c Variable 6
        !0 Metadata 1
        !DIBasicType Type 0
        tag: Field 0
        DW_TAG_base_type Constant 0
    "#]]
    .assert_eq(&semantic_tokens(&document, whole(&document)).iter().map(show).collect::<String>());
}

#[test]
fn a_range_has_the_same_tokens_as_the_whole() {
    let (document, _) = open(SUM);
    let all = semantic_tokens(&document, whole(&document));
    for start in (0..document.module().len()).step_by(37) {
        let overlapping: Vec<Highlight> = all
            .iter()
            .copied()
            .filter(|token| token.span.start < start + 90 && start < token.span.end)
            .collect();
        assert_eq!(semantic_tokens(&document, Span::new(start, start + 90)), overlapping);
    }
}

#[test]
fn tokens_are_cut_at_line_ends_and_counted_in_the_encoding() {
    let (document, _) = open("/* 😀\r\n\r\n é */ @g");
    let encoded = encode_highlights(
        &document,
        &semantic_tokens(&document, whole(&document)),
        Encoding::Utf16,
    );
    let places: Vec<&[u32]> = encoded.iter().map(|token| &token[..3]).collect();
    assert_eq!(places, [[0, 0, 5], [2, 0, 5], [0, 6, 2]]);
}

#[track_caller]
fn signature(line: &str, expected: Expect) {
    let (document, offset) = open(
        &SUM.replace("  ret i32 %next", &format!("  {line}\n  ret i32 %next"))
            .replace("\n!14", "\ndeclare i32 @printf(ptr, ...)\n!14"),
    );
    let shown = signature_help(&document, offset).map(|mut found| {
        if let Some(active) = found.active.map(|index| found.parameters[index].clone()) {
            found.label.insert(active.end, '»');
            found.label.insert(active.start, '«');
        }
        found.label
    });
    expected.assert_eq(&shown.unwrap_or_default());
}

#[test]
fn signature_help_follows_the_argument() {
    signature("call void @use($0", expect!["void @use(«ptr noundef», i32)"]);
    signature(
        "call void @use(ptr getelementptr (i8, ptr null, $0",
        expect!["void @use(«ptr noundef», i32)"],
    );
    signature("call void @use(ptr null,\n    $0)", expect!["void @use(ptr noundef, «i32»)"]);
    signature("call void @use(ptr null, i32 0) $0", expect![[""]]);
    signature(
        "call i32 (ptr, ...) @printf(ptr null, i32 1, $0",
        expect!["i32 @printf(ptr, «...»)"],
    );
    signature("call i8 @llvm.abs.i8(i8 1, $0", expect!["i8 @llvm.abs.i8(i8, «i1»)"]);
    signature(
        "#dbg_value(i32 0, $0",
        expect!["#dbg_value(value, «variable», expression, location)"],
    );
    signature(
        "unreachable, !dbg !DILocation(line: 1, scope: $0",
        expect![
            "!DILocation(line:, column:, «scope:», inlinedAt:, isImplicitCode:, atomGroup:, atomRank:, irlayers:)"
        ],
    );
}

#[test]
fn lenses_offer_previews_and_coverage() {
    let (document, _) = open(SUM);
    let settings = Settings { pipelines: vec!["gvn".to_owned()], ..Settings::default() };
    let found = lenses(&document, &settings);
    assert_eq!(found[0].kind, LensKind::Preview(Some("gvn".to_owned())));
    let coverage = found.last().unwrap();
    expect![[r#"Coverage(Some("79% variable coverage"))"#]]
        .assert_eq(&format!("{:?}", coverage.kind));
    assert_eq!(
        resolve_lens(&document, &settings, &coverage.function, &LensKind::Coverage(None)).as_ref(),
        Some(coverage)
    );
}
