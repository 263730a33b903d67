//! Turns `src/keywords.txt`, whose head describes its format, into the enums `Keyword` and
//! `KeywordClass` and the array `INFO`.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/keywords.txt");
    let table = fs::read_to_string("src/keywords.txt").expect("the table of keywords");
    let (mut classes, mut words, mut class) = (String::new(), String::new(), "");
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((name, doc)) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
            class = name;
            classes += &format!("#[doc = {doc:?}] {name},\n");
            continue;
        }
        let (head, help) = line.split_once(" :: ").unwrap_or((line, ""));
        let head: Vec<&str> = head.split_whitespace().collect();
        let (variant, facts) = match &head[1..] {
            ["as", variant, facts @ ..] => (variant.to_string(), facts),
            facts => (head[0].split('_').map(capitalised).collect(), facts),
        };
        let (word, calls) = (head[0], facts.iter().map(|fact| format!(".{fact}")));
        let calls: String = calls.collect();
        words += &format!("{variant} {class} KeywordInfo::new({word:?}, {help:?}){calls},\n");
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let code = format!("keywords! {{ [{classes}] {words} }}");
    fs::write(Path::new(&out).join("keywords.rs"), code).expect("a writable OUT_DIR");
}

fn capitalised(part: &str) -> String {
    part[..1].to_uppercase() + &part[1..]
}
