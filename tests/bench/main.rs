//! Times irlens beside LLVM 22, through the command line and through LSP.
//!
//!     cargo bench -- [SECTION...] [INPUT...]
//!
//! An input is a path or the name of a real input; the default is all of those. The default
//! sections are all but `blame` and `crash`.

mod commands;
mod crash;
mod measure;
mod proofs;
mod scale;
mod server;
mod subject;

use subject::Subject;

type Section = fn(&Subject);

const EACH_INPUT: [(&str, Section); 8] = [
    ("check", commands::check),
    ("open", server::open),
    ("typing", server::typing),
    ("requests", server::requests),
    ("apply", commands::apply),
    ("preview", server::preview),
    ("blame", commands::blame),
    ("blame", server::provisional_blame),
];

const ONCE: [(&str, fn()); 4] = [
    ("corpus", commands::corpus),
    ("crash", crash::run),
    ("proofs", proofs::run),
    ("scale", scale::run),
];

fn main() {
    let is_section = |word: &String| {
        EACH_INPUT.iter().any(|row| row.0 == word) || ONCE.iter().any(|row| row.0 == word)
    };
    let words = std::env::args().skip(1).filter(|word| word != "--bench");
    let (sections, mut inputs): (Vec<String>, Vec<String>) = words.partition(is_section);
    let is_wanted = |name: &str| {
        sections.iter().any(|word| word == name)
            || (sections.is_empty() && !["blame", "crash"].contains(&name))
    };
    if inputs.is_empty() {
        inputs = irlens_harness::inputs();
        inputs.push("tests/examples/count.ll".to_owned());
    }
    println!("| Input | Work | irlens | LLVM 22 | Ratio |\n| --- | --- | ---: | ---: | ---: |");
    for input in inputs.iter().filter(|_| EACH_INPUT.iter().any(|row| is_wanted(row.0))) {
        let subject = Subject::new(input);
        EACH_INPUT.iter().filter(|row| is_wanted(row.0)).for_each(|row| row.1(&subject));
    }
    ONCE.iter().filter(|row| is_wanted(row.0)).for_each(|row| row.1());
}
