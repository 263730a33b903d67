//! Every feature on damaged text: none may panic, and every span and edit must be sound.

use irlens_driver::Settings;
use irlens_ide::Document;
use irlens_ide::features::*;
use irlens_ir::{Edit, Encoding, Span};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{SUM, edited, whole};

fn tokens(text: &str) -> Vec<&str> {
    let all = irlens_syntax::Lexer::new(text)
        .filter(|token| token.kind != irlens_syntax::SyntaxKind::Whitespace);
    all.map(|token| &text[token.span]).collect()
}

fn ask_everything(text: &str, offset: usize) {
    let (document, settings, offset) =
        (Document::new(text.to_owned(), 0).unwrap(), Settings::default(), offset as u32);
    let sound = |span: Span| assert!(text.get(span.range()).is_some(), "{span:?} in {text}");
    let ordered = |edits: &[Edit]| {
        edits.iter().for_each(|edit| sound(edit.span));
        assert!(edits.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{edits:?}");
    };
    hover(&document, offset).into_iter().for_each(|found| sound(found.span));
    for found in definition(&document, offset).into_iter().chain(type_definition(&document, offset))
    {
        assert!(found.whole.covers(found.name), "{found:?} in {text}");
    }
    references(&document, offset).into_iter().for_each(|found| sound(found.span));
    selections(&document, offset).into_iter().for_each(sound);
    signature_help(&document, offset);
    let offered = completions(&document, offset, &settings);
    assert!(offered.items.is_empty() || offered.span.touches(offset));
    ordered(&rename(&document, offset, "fresh").unwrap_or_default());
    for assist in assists(&document, Span::new(offset, offset), &|_| true) {
        ordered(&assist.edits.unwrap().unwrap_or_default());
    }
    for symbol in outline(&document) {
        assert!(
            symbol.span.covers(symbol.name_span)
                && symbol.children.iter().all(|block| symbol.span.covers(block.span))
        );
    }
    folds(&document, 100).into_iter().for_each(|fold| sound(fold.span));
    links(&document).into_iter().for_each(|link| sound(link.span));
    lenses(&document, &settings).into_iter().for_each(|lens| sound(lens.span));
    inlay_hints(&document, whole(&document), settings.inlay_hints);
    encode_highlights(&document, &semantic_tokens(&document, whole(&document)), Encoding::Utf16);
    let edits = format(&document, whole(&document));
    ordered(&edits);
    let formatted = edited(&document, &edits);
    assert_eq!(tokens(&formatted), tokens(text));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_text(start in 0..SUM.len(), length in prop_oneof![0..4_usize, 0..200_usize, Just(SUM.len())],
        typed in r#"([ %@!#$"{}()\[\],:;=\n\r0é]|/\*|\[\[|label |call |i32 |define ){0,4}"#, back in 0..6_usize) {
        let (start, end) = (SUM.floor_char_boundary(start), SUM.floor_char_boundary(start + length));
        let text = format!("{}{typed}{}", &SUM[..start], &SUM[end..]);
        ask_everything(&text, start + typed.len());
        ask_everything(&text, text.floor_char_boundary(start.saturating_sub(back)));
    }
}

#[test]
fn empty_text() {
    ask_everything("", 0);
}
