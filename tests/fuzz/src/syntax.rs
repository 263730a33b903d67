//! The lexer and the parser lose nothing, and a reparse equals a fresh parse.
#![no_main]

use irlens_syntax::{ItemTree, Lexer, items};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lexed: String = Lexer::new(text).map(|token| &text[token.span]).collect();
    assert_eq!(lexed, text);
    let mut rebuilt = String::new();
    for item in items(text).map(|item| &text[item.span]) {
        let tree = ItemTree::parse(item);
        rebuilt += &tree.syntax().to_string();
        let mut shorter = item.to_owned();
        shorter.remove(item.floor_char_boundary(item.len() / 2));
        assert_eq!(tree.reparse(item, &shorter), ItemTree::parse(&shorter));
    }
    assert_eq!(rebuilt, text);
});
