//! Turning what a newer LLVM prints back into a document's dialect, above all `#dbg_*` records
//! into `llvm.dbg.*` calls.

use irlens_ir::tokens::{rewrite, significant};
use irlens_ir::{FloatScanner, Module, Name, Spelling, Symbol};
use irlens_syntax::SyntaxKind;
use irlens_syntax::releases::ALL;

pub(crate) const LIFETIME: &str = "llvm.lifetime.";

const INTRINSICS: [&str; 5] = ["value", "declare", "assign", "label", "addr"];

/// How `module` spells debug info. LLVM refuses a module that has both spellings.
pub fn debug_spelling(module: &Module) -> Spelling {
    let used_in = |text: &str| {
        let mut tokens = significant(if text.contains("dbg") { text } else { "" });
        tokens.find_map(|token| match token.kind {
            SyntaxKind::RecordName => Some(Spelling::Record),
            SyntaxKind::GlobalName if text[token.span].starts_with("@llvm.dbg.") => {
                Some(Spelling::Intrinsic)
            }
            _ => None,
        })
    };
    // Uses come first, since tests that were converted to records still declare the intrinsics.
    let is_declared =
        |kind: &&str| module.global(&format!("llvm.dbg.{kind}").as_str().into()).is_some();
    let declared =
        if INTRINSICS.iter().any(is_declared) { Spelling::Intrinsic } else { Spelling::Record };
    module.functions().find_map(|function| used_in(function.text())).unwrap_or(declared)
}

/// `text`, a function that LLVM printed, as `document` would have it. Each line stays one line.
pub fn respell(text: String, spelling: Spelling, document: &Module) -> String {
    let text = with_older_floats(with_lifetime_sizes(text, document), document);
    if spelling == Spelling::Record || !text.contains("#dbg_") {
        return text;
    }
    let value = document.global(&"llvm.dbg.value".into());
    let has_offset = value.is_some_and(|value| value.parameters.len() == 4);
    let mut out = String::with_capacity(text.len() * 5 / 4);
    for line in text.split_inclusive('\n') {
        match as_call(line.trim(), has_offset) {
            Some(call) => out.extend(["  ", &call, "\n"]),
            None => out.push_str(line),
        }
    }
    out
}

/// `text`, an entity that LLVM printed, with its floats spelled as every release reads them,
/// unless the entity of that name in `document` has a literal of LLVM 23 already.
pub(crate) fn with_older_floats(text: String, document: &Module) -> String {
    let has_newer = |text: &str| {
        let mut scanner = FloatScanner::default();
        significant(text).filter_map(|token| scanner.next(token, text)).any(|it| it.releases != ALL)
    };
    let may_have_float = ["float", "double", "half", "fp"].iter().any(|word| text.contains(word));
    if !may_have_float || !has_newer(&text) {
        return text;
    }
    let name = significant(&text).find(|token| token.kind == SyntaxKind::GlobalName);
    let symbol = name.and_then(|name| Symbol::of_token(name.kind, &text[name.span.range()]));
    if symbol.and_then(|symbol| document.lookup(&symbol)).is_some_and(|it| has_newer(it.text())) {
        return text;
    }
    let mut scanner = FloatScanner::default();
    rewrite(&text, |token, _| {
        scanner.next(token, &text).filter(|it| it.releases != ALL).map(|it| it.to_string())
    })
}

/// LLVM 22 dropped the first argument of the lifetime markers. There, -1 is the whole object.
fn with_lifetime_sizes(text: String, document: &Module) -> String {
    if !text.contains(LIFETIME) {
        return text;
    }
    let mut follows_marker = false;
    rewrite(&text, |token, written| {
        let takes_size = || {
            let arguments = text[token.span.end as usize..].trim_start_matches('(');
            let declared = document.global(&Name::parse(&written[1..]));
            declared.is_some_and(|it| it.parameters.len() == 2) && !arguments.starts_with("i64 ")
        };
        let is_marker = token.kind == SyntaxKind::GlobalName && written[1..].starts_with(LIFETIME);
        std::mem::replace(&mut follows_marker, is_marker && takes_size())
            .then(|| "(i64 -1, ".to_owned())
    })
}

fn as_call(record: &str, has_offset: bool) -> Option<String> {
    let (kind, inside) = record.strip_prefix("#dbg_")?.strip_suffix(')')?.split_once('(')?;
    let mut arguments = Vec::new();
    let (mut start, mut depth) = (0, 0);
    for token in significant(inside) {
        use SyntaxKind::*;
        match token.kind {
            LeftParen | LeftBracket | LeftBrace | Less => depth += 1,
            RightParen | RightBracket | RightBrace | Greater => depth -= 1,
            Comma if depth == 0 => {
                let argument = inside[start..token.span.start as usize].trim();
                arguments.push(format!("metadata {argument}"));
                start = token.span.end as usize;
            }
            _ => {}
        }
    }
    if has_offset && kind == "value" && !arguments.is_empty() {
        arguments.insert(1, "i64 0".to_owned());
    }
    let (arguments, location) = (arguments.join(", "), inside[start..].trim());
    Some(format!("call void @llvm.dbg.{kind}({arguments}), !dbg {location}"))
}
