//! A module for a function that was dumped alone.
//!
//! Such a dump names metadata, attribute groups and callees that it does not show, and any of them
//! can justify a change. What the last whole dump still vouches for is taken from there. The rest is
//! listed as unseen, and a function with anything unseen is verified but not run.

use irlens_ir::tokens::{number, significant, symbols};
use irlens_ir::{EntityKind, GlobalKind, Keyword, Module, Name, Span, Symbol};
use irlens_llvm::log::is_inside_string;
use irlens_syntax::SyntaxKind as S;
use rustc_hash::FxHashSet;

/// Attachments that allow no change of behaviour which a run could show.
const INERT: [&str; 6] =
    ["!dbg", "!DIAssignID", "!prof", "!annotation", "!llvm.loop", "!nosanitize"];
/// Calls that do nothing which an attribute could restrict.
const MARKERS: [&str; 2] = ["call void @llvm.lifetime.start.", "call void @llvm.lifetime.end."];
const FLOATS: [&str; 7] = ["half", "bfloat", "float", "double", "fp128", "x86_fp80", "ppc_fp128"];

pub(crate) struct Rebuilt {
    /// It starts with the function, in which all that is kept has its old offset.
    pub module: Module,
    pub unseen: Vec<String>,
}

/// `attributes` are those of the comment above `function`.
pub(crate) fn rebuild(
    name: &Name,
    function: &str,
    attributes: &str,
    context: Option<&Module>,
) -> Rebuilt {
    let (mut unseen, mut rest) = (Vec::new(), String::from("\n"));
    let header = function.find('\n').unwrap_or(0);
    let mut blanks = Vec::new();
    let mut has_group = false;
    for token in significant(function).filter(|token| token.kind == S::AttributeGroupId) {
        if (token.span.start as usize) < header {
            // A group may not be empty.
            rest +=
                &format!("attributes {} = {{ {attributes} \"unseen\" }}\n", &function[token.span]);
            has_group = true;
        } else {
            let line = function[..token.span.start as usize].lines().next_back().unwrap_or("");
            if !MARKERS.iter().any(|marker| line.trim_start().starts_with(marker)) {
                unseen.push("the attributes of a call".to_owned());
            }
            blanks.push(token.span);
        }
    }
    let text = without_metadata(&blanked(function, blanks), &mut unseen);
    let has =
        |wanted: &[&str]| significant(&text).any(|it| wanted.contains(&&text.as_str()[it.span]));
    // The comment leaves out string attributes, such as `"denormal-fp-math"`.
    if has_group && has(&FLOATS) {
        unseen.push("its floating-point attributes".to_owned());
    }
    match context {
        Some(module) => {
            let targets = [Symbol::DataLayout, Symbol::Triple];
            rest.extend(
                targets.iter().filter_map(|it| module.lookup(it)).flat_map(|it| [it.text(), "\n"]),
            );
        }
        None if has(&["ptr", "*", "bitcast"]) => unseen.push("the data layout".to_owned()),
        None => {}
    }

    let mut known = FxHashSet::from_iter([Symbol::Global(name.clone())]);
    let mut waiting: Vec<Symbol> = symbols(&text).collect();
    while let Some(symbol) = waiting.pop() {
        if !matches!(symbol, Symbol::Global(_) | Symbol::Type(_) | Symbol::Comdat(_))
            || !known.insert(symbol.clone())
        {
            continue;
        }
        match (context.and_then(|module| vouched_for(module, &symbol)), symbol) {
            (Some(definition), _) => {
                waiting.extend(symbols(&definition));
                rest.extend([definition.as_str(), "\n"]);
            }
            (None, Symbol::Global(name)) if !name.plain().starts_with("llvm.") => {
                unseen.push(format!("`@{name}`"));
                rest += &format!("@{name} = external global i8\n");
            }
            (None, Symbol::Comdat(name)) => rest += &format!("${name} = comdat any\n"),
            (None, _) => {}
        }
    }
    if !known.contains(&Symbol::Comdat(name.clone())) && has(&["comdat"]) {
        rest += &format!("${name} = comdat any\n");
    }
    Rebuilt { module: Module::parse(text + &rest), unseen }
}

/// The definition of `symbol`, if no pass on a function changes it and nothing else says more of it.
fn vouched_for(module: &Module, symbol: &Symbol) -> Option<String> {
    let found = module.lookup(symbol).filter(|found| !found.entity.broken)?;
    if let Some(global) = found.entity.global() {
        // Which functions touch a local variable is known from the whole module.
        let is_local = matches!(global.linkage(), Keyword::Internal | Keyword::Private);
        let is_plain = match global.kind {
            GlobalKind::Function => global.body.is_none(),
            GlobalKind::Constant => true,
            GlobalKind::Variable => !is_local,
            GlobalKind::Alias | GlobalKind::IFunc => false,
        };
        if !is_plain || found.text().contains(" comdat") {
            return None;
        }
    }
    let members = |id: u32| {
        let group = module.lookup(&Symbol::AttributeGroup(id))?;
        let EntityKind::AttributeGroup(..) = group.entity.kind else { return None };
        Some(group.text().split_once('{')?.1.rsplit_once('}')?.0.to_owned())
    };
    let mut unseen = Vec::new();
    let text =
        irlens_ir::tokens::rewrite(&without_metadata(found.text(), &mut unseen), |token, it| {
            (token.kind == S::AttributeGroupId).then(|| {
                number(it).and_then(members).unwrap_or_else(|| {
                    unseen.push(it.to_owned());
                    String::new()
                })
            })
        });
    unseen.is_empty().then_some(text)
}

/// Blanks out debug records and attachments.
fn without_metadata(text: &str, unseen: &mut Vec<String>) -> String {
    let mut start = 0;
    let records = text.split_inclusive('\n').filter_map(|line| {
        start += line.len();
        let call = line.trim_start().trim_start_matches("tail ");
        let is_record = call.starts_with("#dbg_") || call.starts_with("call void @llvm.dbg.");
        is_record.then(|| Span::from(start - line.len()..start))
    });
    let text = blanked(text, records.collect());
    let tokens: Vec<_> = significant(&text).collect();
    let mut attachments = Vec::new();
    for (index, node) in tokens.iter().enumerate().filter(|it| it.1.kind == S::MetadataId) {
        match tokens[..index] {
            [.., before, kind] if kind.kind == S::MetadataName => {
                if !INERT.contains(&&text.as_str()[kind.span]) {
                    unseen.push(format!("its `{}` metadata", &text.as_str()[kind.span]));
                }
                let first = if before.kind == S::Comma { before } else { kind };
                attachments.push(Span::new(first.span.start, node.span.end));
            }
            _ => unseen.push("its metadata".to_owned()),
        }
    }
    blanked(&text, attachments)
}

/// Keeps every offset and every line.
fn blanked(text: &str, spans: Vec<Span>) -> String {
    let blank = |byte: u8| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' };
    let spans =
        spans.into_iter().map(|span| (span, text[span].bytes().map(blank).collect::<String>()));
    irlens_ir::tokens::replace_spans(text, Span::from(0..text.len()), spans)
}

/// Whether a dump of a module goes on to its end. LLVM prints attribute groups and then metadata
/// last, each in order, so one that was cut short names a number that it does not reach.
pub(crate) fn is_complete(dump: &str) -> bool {
    let number_at = |at: usize| {
        let digits = dump.as_bytes()[at..].iter().take_while(|it| it.is_ascii_digit()).count();
        dump[at..at + digits].parse::<u32>().ok()
    };
    [(b'!', "\n!"), (b'#', "\nattributes #")].into_iter().all(|(sigil, opening)| {
        let mut starts = memchr::memmem::rfind_iter(dump.as_bytes(), opening);
        let last = starts.find_map(|at| number_at(at + opening.len()));
        memchr::memchr_iter(sigil, dump.as_bytes())
            .all(|at| number_at(at + 1) <= last || is_inside_string(&dump.as_bytes()[..at]))
    })
}
