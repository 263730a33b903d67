use expect_test::{Expect, expect};
use irlens_syntax::ast::{self, AstNode};
use irlens_syntax::{Bodies, FlatTree, ItemTree, Keyword, MAX_NESTING, SyntaxKind, items};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TOUR: &str = include_str!("tour.ll");

fn errors(text: &str) -> String {
    let mut tree = FlatTree::default();
    let mut listed = String::new();
    for item in items(text) {
        tree.parse(text, item.span, Bodies::Parse);
        for error in tree.errors() {
            let line = text[..error.span.start as usize].matches('\n').count() + 1;
            listed += &format!("{line}: {}\n", error.message);
        }
    }
    listed
}

fn check_errors(text: &str, expected: Expect) {
    expected.assert_eq(&errors(text));
}

fn round_trip(text: &str) -> String {
    items(text).map(|item| ItemTree::parse(&text[item.span]).syntax().to_string()).collect()
}

#[test]
fn the_tour_parses_however_it_is_saved() {
    let indented: String = TOUR.lines().map(|line| format!("\t {line}\n")).collect();
    let variants =
        [TOUR.replace('\n', "\r\n"), TOUR.replace('\n', "\r"), format!("\u{feff}{TOUR}"), indented];
    for text in variants.iter().map(String::as_str).chain([TOUR]) {
        assert_eq!(errors(text), "");
        assert_eq!(round_trip(text), text);
        assert_eq!(items(text).filter(|item| item.is_definition).count(), 3);
    }
}

#[test]
fn the_shape_of_a_function() {
    let tree =
        ItemTree::parse("define i8* @f(i32 %a) { %b = add nsw i32 %a, 1, !dbg !2 ret i8* null }");
    expect!["Item⟨Function⟨define PointerType⟨SimpleType⟨i8⟩ *⟩ @f ParameterList⟨( Parameter⟨SimpleType⟨i32⟩ %a⟩ )⟩ Body⟨{ Block⟨Instruction⟨%b = add nsw Operand⟨SimpleType⟨i32⟩ %a⟩ , Operand⟨1⟩ , Attachment⟨!dbg !2⟩⟩ Instruction⟨ret Operand⟨PointerType⟨SimpleType⟨i8⟩ *⟩ null⟩⟩⟩ }⟩⟩⟩"].assert_eq(&tree.to_string());
    let instructions = tree.syntax().descendants().filter_map(ast::Instruction::cast);
    let opcodes: Vec<_> = instructions.map(|instruction| instruction.opcode()).collect();
    assert_eq!(opcodes, [Some(Keyword::Add), Some(Keyword::Ret)]);
}

#[test]
fn an_unfinished_line_does_not_take_the_next() {
    check_errors(
        "define void @f() {\n  %a = add i32 1,\n  %b = mul i32 2, 3\n  store\n  ret void\n}\n",
        expect![[r#"
        2: expected a value after `,`
        4: expected a type after `store`
    "#]],
    );
}

#[test]
fn an_open_quote_or_brace_stays_in_its_item() {
    check_errors(
        "@s = constant [1 x i8] c\"a\ndefine void @f() {\n  ret void\ndefine void @\"g\"() {\n  ret void\n}\n",
        expect![[r#"
        1: this quote is never closed
        2: this `{` is never closed
    "#]],
    );
}

#[test]
fn what_pasting_leaves_behind_is_named() {
    check_errors(
        "@a = global\u{a0}i8 0\n@b = \u{1b}[32mglobal i8 0\n!0 = !DIFile(filename: “a”)\n",
        expect![[r#"
            1: expected a type, found a blank that is no plain space (U+00A0)
            2: expected `global`, `constant`, `alias` or `ifunc`, found a terminal's colour or escape code (U+001B)
            3: expected a metadata node, found a typographic quote (U+201C)
        "#]],
    );
}

#[test]
fn an_unknown_word_gets_the_nearest_known_one() {
    check_errors(
        "declare void @g(i32 nondef) nounwnd\ndefine void @f() {\n  %a = ad i32 1, 2\n  #dbg_vlaue()\n  ret void\n}\ndefnie void @h()\n",
        expect![[r#"
            1: unknown word `nondef`; did you mean `noundef`?
            1: unknown word `nounwnd`; did you mean `nounwind`?
            3: unknown instruction `ad`; did you mean `add`?
            4: unknown debug record `#dbg_vlaue`; did you mean `#dbg_value`?
            7: expected a top-level entity, found `defnie`; did you mean `define`?
        "#]],
    );
}

#[test]
fn a_length_may_touch_its_x() {
    assert_eq!(errors("@v = global <4x i32> zeroinitializer"), "");
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let depth = 100 * MAX_NESTING as usize;
    for text in [
        format!("%t = type {}", "[1 x ".repeat(depth)),
        format!("%t = type i8{}", "*".repeat(depth)),
        format!("!0 = {}", "!{".repeat(depth)),
    ] {
        assert_eq!(errors(&text), "1: nested more than 256 levels deep, which is the limit\n");
        assert_eq!(round_trip(&text), text);
    }
}

#[test]
fn an_edit_in_one_block_shares_the_others() {
    let old = "define void @f() {\na:\n  br label %b\nb:\n  %x = add i32 1, 2\n  ret void\n}\n";
    let new = old.replace("1, 2", "1, 23");
    let first_block = |tree: &ItemTree| {
        let block =
            tree.syntax().descendants().find(|node| node.kind() == SyntaxKind::Block).unwrap();
        std::ptr::from_ref(block.green()).addr()
    };
    let before = ItemTree::parse(old);
    let after = before.reparse(old, &new);
    assert_eq!(after, ItemTree::parse(&new));
    assert_eq!(first_block(&before), first_block(&after));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_reparse_equals_a_fresh_parse(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, "[ \n\"{}();:=%!,a1é*/]{0,3}|bb:|ret void|/\\*"), 1..8)) {
        let mut text = TOUR[TOUR.find("define internal").unwrap()..TOUR.find("attributes").unwrap()].to_owned();
        let mut tree = ItemTree::parse(&text);
        for (place, length, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            let mut new = text.clone();
            new.replace_range(start..text.floor_char_boundary(start + length), &inserted);
            tree = tree.reparse(&text, &new);
            text = new;
            prop_assert_eq!(&tree, &ItemTree::parse(&text));
            prop_assert_eq!(tree.syntax().to_string(), text.as_str());
        }
    }
}

#[test]
fn a_difference_is_found_far_inside_long_texts() {
    use irlens_syntax::Span;
    let (head, tail) = ("é".repeat(1500), "x".repeat(2500));
    let found = Span::difference(&format!("{head}ä{tail}"), &format!("{head}öb{tail}"));
    assert_eq!(found, (Span::new(3000, 3002), Span::new(3000, 3003)));
    assert_eq!(
        Span::difference(&tail, &format!("{tail}x")),
        (Span::new(2500, 2500), Span::new(2500, 2501))
    );
}
