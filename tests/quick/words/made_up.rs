//! Puts words that no LLVM has into a module. Each word is used once.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Flag,
    Property,
    Attribute,
    Convention,
    Intrinsic,
    Field,
    Node,
}

pub const KINDS: usize = 7;

pub struct Sprinkled {
    pub text: String,
    /// Each word with its arguments.
    pub words: Vec<(Kind, String)>,
}

/// Gives about one line in `rarity` a word.
pub fn sprinkled(text: &str, random: &mut Rng, rarity: usize) -> Sprinkled {
    let mut result = Sprinkled { text: String::new(), words: Vec::new() };
    for line in text.lines() {
        let code = line.split(" ;").next().unwrap().trim_end();
        let name = format!("zqx{}xqz", result.words.len());
        let choice = (random.usize(..rarity) == 0).then(|| places(code, &name, random));
        match choice.and_then(|places| random.choice(places)) {
            Some(Place { kind, at, before, word, after }) => {
                result.text.extend([&code[..at], before, &word, after, &code[at..]]);
                result.words.push((kind, word));
            }
            None => result.text.push_str(line),
        }
        result.text.push('\n');
    }
    result
}

struct Place {
    kind: Kind,
    at: usize,
    before: &'static str,
    word: String,
    after: &'static str,
}

fn places(line: &str, name: &str, random: &mut Rng) -> Vec<Place> {
    const FLAGGED: &str = "add sub mul shl or icmp zext sext trunc getelementptr load store alloca \
                           phi select br";
    let arguments = ["", "(8)", "(i32 -1, 2.5)", "(here: a|b, (\"c\"))", "({ i8, ptr })"];
    let attribute = format!("{name}{}", random.choice(arguments).unwrap());
    let mut places = Vec::new();
    let mut add = |kind, at: Option<usize>, before, word: &str, after| {
        places.extend(at.map(|at| Place { kind, at, before, word: word.to_owned(), after }))
    };
    let behind = |start: &str| line.find(start).map(|at| at + start.len());
    let first = line.split_whitespace().find(|word| !word.starts_with(['%', '='])).unwrap_or("");
    match first {
        _ if line.contains("@llvm.dbg.") || line.contains('"') && line.starts_with(' ') => {}
        "define" | "declare" | "call" => {
            let start = if first == "call" { " call " } else { &format!("{first} ") };
            add(
                Kind::Convention,
                behind(start).filter(|&at| !line[at..].starts_with('!')),
                "",
                name,
                " ",
            );
            add(
                Kind::Attribute,
                behind("(ptr ")
                    .filter(|&at| line[..at].contains('@') && !line[at..].starts_with("addrspace")),
                "",
                &attribute,
                " ",
            );
            let end = line.find(" !dbg").filter(|_| first == "define");
            add(Kind::Attribute, end, " ", &attribute, "");
        }
        "attributes" => add(Kind::Attribute, behind("{ "), "", &attribute, " "),
        "ret" if line.starts_with(' ') => {
            add(Kind::Intrinsic, Some(0), "  call void @", &format!("llvm.{name}"), "()\n")
        }
        _ if line.starts_with('!') && line.contains(": ") && line.contains(" !DI") => {
            let start =
                behind("(").filter(|_| !line.contains("!{") || line.find('(') < line.find('{'));
            add(Kind::Field, start, "", &format!("{name}: 1"), ", ");
            let number: u32 =
                9_000_000 + name.trim_matches(char::is_alphabetic).parse::<u32>().unwrap();
            let node = format!("!{number} = !DI{name}(kind: \"a\", other: null)");
            add(Kind::Node, Some(0), "", &node, "\n");
        }
        _ if line.starts_with(' ') && FLAGGED.split(' ').any(|opcode| opcode == first) => {
            add(Kind::Flag, behind(&format!(" {first} ")), "", name, " ");
            let end = line
                .find(", !")
                .or(Some(line.len()))
                .filter(|_| ["load", "store"].contains(&first));
            add(Kind::Property, end, ", ", &format!("{name} 2"), "");
        }
        _ => {}
    }
    places
}
