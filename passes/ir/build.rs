//! Turns `src/vocabulary/nodes.txt`, whose head describes its format, into the lists of names that
//! `names.rs` includes and the array of schemas that `schema.rs` does.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

const TABLE: &str = "src/vocabulary/nodes.txt";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let table = fs::read_to_string(TABLE).expect("the table of nodes");
    let (mut kinds, mut schemas, mut names) = (String::new(), String::new(), BTreeSet::new());
    for node in table.split("\n!").skip(1) {
        let mut lines = node.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let head = lines.next().expect("a node has a name");
        let (head, help) = head.split_once(" :: ").unwrap_or((head, ""));
        let (text, variant, facts) = columns(head);
        kinds += &format!("{variant} {text:?},");
        let mut fields = String::new();
        for (text, kind, facts) in lines.map(columns) {
            let capitalised = |part: &str| part[..1].to_uppercase() + &part[1..];
            let name: String = text.split('_').map(capitalised).collect();
            fields += &format!("FieldSchema::new(FieldName::{name}, {kind}){facts},\n");
            names.insert(format!("{name} {text:?},"));
        }
        schemas += &format!("NodeSchema::new({help:?}, vec![{fields}]){facts},\n");
    }
    let names: String = names.into_iter().collect();
    write("names.rs", format!("names! {{ [{kinds}] [{names}] }}"));
    write("schemas.rs", format!("[{schemas}]"));
}

/// The first two words of a line, and the rest as method calls.
fn columns(line: &str) -> (&str, &str, String) {
    let mut words = line.split_whitespace();
    let mut next = || words.next().unwrap_or_else(|| panic!("{TABLE}: `{line}` is too short"));
    (next(), next(), words.map(|fact| format!(".{fact}")).collect())
}

fn write(file: &str, code: String) {
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join(file), code).expect("a writable OUT_DIR");
}
