//! Lowering and checking take any text, and an edit gives what a fresh parse gives. So does
//! the reader of pass logs.
#![no_main]

use irlens_driver::{Cancel, PassLog, survey};
use irlens_ide::{Checker, Document};
use irlens_ir::{Lowering, Module, Span};
use irlens_verify::CheckOptions;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let options = CheckOptions::default();
    let fresh = Module::parse_with(text.to_owned(), Lowering::AtOnce);
    let mut expected = survey(&fresh, None, options).findings;
    expected.sort_by_key(|finding| finding.severity());
    assert!(expected.iter().all(|finding| text.get(finding.span.range()).is_some()));

    let log = PassLog::read(text);
    for step in log.changes() {
        assert!(step.before.span.end <= step.after.span.start);
        log.diff(&fresh, step);
    }

    let start = text.floor_char_boundary(text.len() * 2 / 3);
    let end = text.floor_char_boundary(start + text.len() % 17);
    let mut edited = Document::new([&text[..start], &text[end..]].concat(), 0).unwrap();
    let mut checker = Checker::default();
    checker.update(&edited, options, &Cancel::default()).unwrap();
    checker.note(&edited.edit(Span::from(start..start), &text[start..end]).unwrap());
    checker.update(&edited, options, &Cancel::default()).unwrap();
    assert_eq!(checker.findings(edited.module()), expected);
});
