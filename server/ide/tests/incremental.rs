//! After any edits, a document equals one that is made afresh from its text.

use irlens_driver::{Cancel, survey};
use irlens_ide::{Checker, Document};
use irlens_ir::Span;
use irlens_verify::CheckOptions;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const TEXTS: [&str; 3] = [
    include_str!("../../../syntax/tests/tour.ll"),
    include_str!("../../../tests/examples/count.ll"),
    include_str!("../../../tests/examples/dominance.ll"),
];

struct Session {
    document: Document,
    checker: Checker,
}

impl Session {
    fn new(text: &str) -> Session {
        let mut session = Session {
            document: Document::new(text.to_owned(), 0).unwrap(),
            checker: Checker::default(),
        };
        session.update();
        session
    }

    fn update(&mut self) -> usize {
        self.checker.update(&self.document, CheckOptions::default(), &Cancel::default()).unwrap()
    }

    fn edit(&mut self, range: std::ops::Range<usize>, inserted: &str) {
        self.checker.note(&self.document.edit(Span::from(range), inserted).unwrap());
    }

    fn replace(&mut self, old: &str, new: &str) -> usize {
        let start = self.document.module().text().find(old).unwrap();
        self.edit(start..start + old.len(), new);
        self.update()
    }

    fn messages(&self) -> Vec<String> {
        self.checker
            .findings(self.document.module())
            .into_iter()
            .map(|found| found.message.to_string())
            .collect()
    }
}

/// What is typed or pasted: scraps of syntax, or a stretch of one of the texts.
fn insertion() -> impl Strategy<Value = String> {
    let paste = (0..TEXTS.len(), any::<Index>(), 0..400usize).prop_map(|(which, place, length)| {
        let text = TEXTS[which];
        let start = text.floor_char_boundary(place.index(text.len()));
        text[start..text.floor_char_boundary(start + length)].to_owned()
    });
    prop_oneof![3 => "[ \n\r\"{}();:=%@!,a17é]{0,2}", 1 => "define |\n!7 = !\\{\\}\n|/\\*|\\*/|\n%pair = type i8\n", 2 => paste]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_give_what_a_fresh_parse_gives(
        which in 0..TEXTS.len(),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![4 => 0..3usize, 1 => 0..300usize], insertion(), any::<bool>()), 1..10),
    ) {
        // Comments spread the metadata over several segments.
        let mut text = TEXTS[which].replace("\n!4", &format!("\n;{}\n!4", "-".repeat(4096)));
        let mut session = Session::new(&text);
        for (place, length, inserted, is_checked) in edits {
            let place = place.index(text.len().saturating_sub(4096) + 1);
            let start = text.floor_char_boundary(if text.as_bytes().get(place) == Some(&b'-') { place + 4096 } else { place });
            let range = start..text.floor_char_boundary(start + length);
            text.replace_range(range.clone(), &inserted);
            session.edit(range, &inserted);
            let fresh = Document::of_module(irlens_ir::Module::parse_with(text.clone(), irlens_ir::Lowering::AtOnce).into(), 0);
            prop_assert_eq!(session.document.module().text(), text.as_str());
            let (lines, rope) = (session.document.lines(), ropey::Rope::from_str(&text));
            prop_assert_eq!(lines.count() as usize, rope.len_lines());
            for offset in [start, text.floor_char_boundary(text.len() / 2), text.len()] {
                let line = rope.byte_to_line(offset);
                let column = rope.byte_to_char(offset) - rope.line_to_char(line);
                prop_assert_eq!(lines.line_and_column(offset as u32), (line as u32 + 1, column as u32 + 1));
                let whole = rope.line(line).to_string();
                prop_assert_eq!(&text[lines.line_span(line as u32).range()], whole.trim_end_matches(['\r', '\n']));
            }
            prop_assert_eq!(session.document.item_at(start as u32), fresh.item_at(start as u32));
            if is_checked {
                session.update();
                let mut expected = survey(fresh.module(), None, CheckOptions::default()).findings;
                expected.sort_by_key(|finding| finding.severity());
                prop_assert_eq!(session.checker.findings(session.document.module()), expected);
            }
        }
    }
}

#[test]
fn an_edit_checks_again_only_what_depends_on_it() {
    let function = |index: usize| {
        format!("define void @f{index}() {{\n  call void @f{}()\n  ret void\n}}\n", index / 2)
    };
    let mut session = Session::new(&(0..100).map(function).collect::<String>());
    assert_eq!(session.replace("call void @f20()", "tail call void @f20()"), 1);
    // The function itself, and its two callers.
    assert_eq!(session.replace("@f30() {", "@g30() {"), 3);
    assert_eq!(session.messages(), ["undefined global `@f30`", "undefined global `@f30`"]);
    assert_eq!(session.replace("@g30() {", "@f30() {"), 3);
    assert_eq!(session.messages(), [""; 0]);
}

#[test]
fn the_tour_has_no_finding() {
    assert_eq!(Session::new(TEXTS[0]).messages(), [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn metadata_means_the_same_whenever_it_is_lowered(
        text in r#"(![0-3] ?= ?(distinct )?(!\{(![0-4])?\}|!DIFile\(filename: "[=@;a]"\))?( ![0-4]| ![0-4] = !\{\}| %t| @g| \$c| !n|"| ;"| /\*| module asm ""| attributes #0| define| declare void @f\(\)| \^0|\n){0,2}\n){1,4}"#,
    ) {
        let [now, later] = [irlens_ir::Lowering::AtOnce, irlens_ir::Lowering::OnDemand].map(|lowering| {
            let module = irlens_ir::Module::parse_with(&text, lowering);
            let defined: Vec<_> = (0..5).map(|id| module.metadata(id).cloned()).collect();
            (defined, survey(&module, None, CheckOptions::default()).findings)
        });
        prop_assert_eq!(now, later);
    }
}
