//! The editing features on LLVM's tests and on compiler output, held against LLVM 22, and under
//! the capabilities of real editors.

#[path = "../../quick/editing/tour.rs"]
mod tour;
#[path = "../../quick/editing/typing.rs"]
mod typing;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use irlens_driver::survey;
use irlens_harness::{corpus, input, inputs, irlens, tool};
use irlens_ide::Document;
use irlens_ide::features::{assists, definition, format, references, rename};
use irlens_ir::{Code, Edit, Span, Symbol};
use irlens_syntax::{Lexer, SyntaxKind as S, Token};
use rayon::prelude::*;

fn open(text: &str) -> Document {
    Document::new(text.to_owned(), 0).unwrap()
}

fn edited(document: &Document, edits: &[Edit]) -> String {
    document.module().pieces_with(edits).collect()
}

fn formatted(text: &str) -> String {
    let document = open(text);
    edited(&document, &format(&document, Span::from(0..text.len())))
}

/// The module as LLVM 22 prints it after `options`.
fn printed(text: &str, options: &[&str]) -> Result<String, String> {
    let output = tool("opt-22", &[&["-S"], options].concat(), text);
    if output.status == 0 { Ok(output.stdout) } else { Err(format!("{:.300}", output.stderr)) }
}

/// Runs `check` on every `step`th valid file of the corpus, and lists all that it finds wrong.
fn over_valid_files(step: usize, check: impl Fn(&str) -> Result<(), String> + Sync) {
    let valid = corpus().into_iter().filter(|(_, columns)| columns[0] == "valid");
    let files: Vec<PathBuf> = valid.map(|row| row.0).step_by(step).collect();
    let fault = |path: &PathBuf| {
        let text = String::from_utf8(fs::read(path).unwrap()).ok()?;
        Some(format!("{}: {}", path.display(), check(&text).err()?))
    };
    let faults: Vec<String> = files.par_iter().filter_map(fault).collect();
    assert!(
        files.len() > 100 && faults.is_empty(),
        "{} of {}:\n{}",
        faults.len(),
        files.len(),
        faults.join("\n")
    );
}

fn names(text: &str) -> impl Iterator<Item = Token> {
    Lexer::new(text).filter(|token| {
        matches!(
            token.kind,
            S::LocalName
                | S::GlobalName
                | S::ComdatName
                | S::MetadataId
                | S::AttributeGroupId
                | S::SummaryId
        )
    })
}

/// Each of the `tokens` has a definition of its name, and is among the references of that.
fn resolve(
    document: &Document,
    text: &str,
    tokens: impl Iterator<Item = Token>,
    are_all: bool,
) -> Result<(), String> {
    let mut uses: BTreeMap<Span, BTreeSet<Span>> = BTreeMap::new();
    // `@""` stands for a number.
    for Token { kind, span, .. } in tokens.filter(|token| &text[token.span] != "@\"\"") {
        let own = Symbol::of_token(kind, &text[span]).unwrap();
        let Some(found) = definition(document, span.start + 1) else {
            // LLVM needs no definition of an attribute group or of an intrinsic.
            if kind == S::AttributeGroupId || text[span].starts_with("@llvm.") {
                continue;
            }
            return Err(format!(
                "{own} on line {} has no definition",
                document.lines().line_of(span.start) + 1
            ));
        };
        let written = &text[found.name];
        let name = if written.starts_with(['%', '@', '$', '!', '#', '^'])
            && !text[found.name.end as usize..].starts_with(':')
        {
            written.to_owned()
        } else {
            format!("%{written}")
        };
        if !matches!(written, "" | "@\"\"") && Symbol::of_token(kind, &name) != Some(own.clone()) {
            return Err(format!("{own} leads to {written}"));
        }
        // The first block and its first result may both be unwritten, at one place.
        let key = if written.is_empty() {
            Span::new(found.name.start, text[span][1..].parse().unwrap_or(0))
        } else {
            found.name
        };
        uses.entry(key).or_default().insert(span);
    }
    for spans in uses.into_values() {
        let first = *spans.first().unwrap();
        let found = references(document, first.start + 1).into_iter().map(|found| found.span);
        let is_name = |span: &Span| {
            !span.is_empty()
                && &text[*span] != "comdat"
                && !text[span.end as usize..].starts_with(':')
        };
        let found: BTreeSet<Span> = found.filter(is_name).collect();
        if !found.is_superset(&spans) || (are_all && found != spans) {
            return Err(format!(
                "{} has {} uses but {} references",
                &text[first],
                spans.len(),
                found.len()
            ));
        }
    }
    Ok(())
}

#[test]
fn every_use_resolves() {
    over_valid_files(1, |text| resolve(&open(text), text, names(text), true));
    for name in ["cpp.O2", "rust.O0"] {
        let text = fs::read_to_string(input(name)).unwrap();
        resolve(&open(&text), &text, names(&text).step_by(997), false).unwrap();
    }
}

#[test]
fn formatting_keeps_the_tokens_and_settles() {
    fn tokens(text: &str) -> Vec<&str> {
        Lexer::new(text)
            .filter(|token| token.kind != S::Whitespace)
            .map(|token| &text[token.span])
            .collect()
    }
    over_valid_files(1, |text| match formatted(text) {
        once if tokens(&once) != tokens(text) => Err("a token changed".to_owned()),
        once if formatted(&once) != once => Err("a second run changes more".to_owned()),
        _ => Ok(()),
    });
}

fn first_difference(one: &str, other: &str) -> Result<(), String> {
    let lines = one.lines().zip(other.lines()).find(|(one, other)| one != other);
    if one == other { Ok(()) } else { Err(format!("{:.600}", format!("{lines:?}"))) }
}

#[test]
fn formatting_keeps_the_module_and_agrees_with_llvm() {
    over_valid_files(sample_step(), |text| {
        let Ok(own) = printed(text, &[]) else { return Ok(()) };
        first_difference(&own, &printed(&formatted(text), &[])?)?;
        // With every blank taken out that can be, it comes back as LLVM prints it.
        let squeeze = |token: Token| match &own.as_str()[token.span] {
            blank if token.kind == S::Whitespace && blank.contains('\n') => {
                blank.trim_end_matches(' ')
            }
            " " if own[..token.span.start as usize].ends_with([',', '=', '[', '{']) => "",
            " " if own[token.span.end as usize..].starts_with(['=', ']', '}', '(']) => "",
            other => other,
        };
        let squeezed: String = Lexer::new(&own).map(squeeze).collect();
        let lines = |text: &str| {
            text.lines()
                .filter(|line| !line.is_empty() && !line.trim_start().starts_with(';'))
                .collect::<Vec<_>>()
                .join("\n")
        };
        first_difference(&lines(&own), &lines(&formatted(&squeezed)))
    });
    for name in
        inputs().into_iter().filter(|name| !name.starts_with("rust") && name.ends_with("O2"))
    {
        let text = fs::read_to_string(input(&name)).unwrap();
        first_difference(&text, &formatted(&text)).unwrap();
    }
}

/// Each file costs several runs of LLVM.
fn sample_step() -> usize {
    if std::env::var_os("IRLENS_THOROUGH").is_some() { 1 } else { 12 }
}

/// Renames up to eight names of each kind. Apart from the names, LLVM must print the same.
#[test]
fn renaming_keeps_the_module() {
    over_valid_files(sample_step(), |text| {
        let mut current = text.to_owned();
        for (round, kind) in [S::LocalName, S::GlobalName, S::ComdatName, S::MetadataId]
            .into_iter()
            .cycle()
            .take(32)
            .enumerate()
        {
            let all: Vec<Token> = names(&current)
                .filter(|token| {
                    token.kind == kind && !current.as_str()[token.span].contains("renamed.")
                })
                .collect();
            let Some(token) = all.get(round * 7919 % all.len().max(1)) else { continue };
            // LLVM prints numbered types before named ones, so naming one changes the order.
            let written = &current.as_str()[token.span];
            if written[1..].parse::<u32>().is_ok() && current.contains(&format!("{written} = type"))
            {
                continue;
            }
            if kind == S::GlobalName && current.contains("@\"\"") {
                continue;
            }
            let name = if kind == S::MetadataId {
                (900_000 + round).to_string()
            } else {
                format!("renamed.{round}")
            };
            let document = open(&current);
            current = edited(
                &document,
                &rename(&document, token.span.start + 1, &name)
                    .map_err(|error| error.to_string())?,
            );
        }
        let Ok(own) = printed(text, &[]) else { return Ok(()) };
        first_difference(&nameless(&own), &nameless(&printed(&current, &[])?))
    });
}

/// A printed module with each name replaced by the order in which it first appears. A value and a
/// type that shared a name are told apart by what the server says of them.
fn nameless(text: &str) -> String {
    let document = open(text);
    let mut numbers: BTreeMap<(Span, Option<&str>), usize> = BTreeMap::new();
    let mut out = String::new();
    let mut tokens = Lexer::new(text).filter(|token| !token.kind.is_trivia()).peekable();
    while let Some(token) = tokens.next() {
        let written = &text[token.span];
        let is_named =
            matches!(token.kind, S::LocalName | S::GlobalName | S::ComdatName | S::Label)
                || written == "comdat";
        match is_named.then(|| definition(&document, token.span.start + 1)).flatten() {
            // LLVM prints no label on an unnamed entry block.
            Some(_) if token.kind == S::Label && out.ends_with("{ ") => continue,
            Some(found) => {
                let (next, key) =
                    (numbers.len(), (found.whole, (found.whole == found.name).then_some(written)));
                let number = *numbers.entry(key).or_insert(next);
                out += &if written == "comdat" {
                    format!("comdat ( <{number}> )")
                } else {
                    format!("<{number}>")
                };
            }
            None => out += written,
        }
        let ends_line = tokens
            .peek()
            .is_some_and(|next| text[Span::new(token.span.end, next.span.start)].contains('\n'));
        out += if ends_line && token.kind != S::LeftBrace { "\n" } else { " " };
    }
    out
}

/// Applies the assist whose title starts with `verb`, at the first `needle`.
fn assisted(text: &str, needle: &str, verb: &str) -> Option<String> {
    let (document, offset) = (
        open(text),
        Lexer::new(text).find(|token| text[token.span].starts_with(needle))?.span.start,
    );
    let found = assists(&document, Span::new(offset, offset), &|title| title.starts_with(verb));
    Some(edited(
        &document,
        &found.into_iter().find(|assist| assist.title.starts_with(verb))?.edits?.ok()?,
    ))
}

#[test]
fn refactors_keep_the_module() {
    over_valid_files(sample_step(), |text| {
        let steps = [("define", "Name all"), ("@llvm.dbg.", "Convert"), ("#dbg_", "Convert")];
        let changed: Vec<String> =
            steps.iter().filter_map(|(needle, verb)| assisted(text, needle, verb)).collect();
        let Some(Ok(own)) = (!changed.is_empty()).then(|| printed(text, &[])) else {
            return Ok(());
        };
        changed.iter().try_for_each(|changed| {
            first_difference(&nameless(&own), &nameless(&printed(changed, &[])?))
        })
    });
}

#[test]
fn dominance_fixes_mend_real_records() {
    let text = fs::read_to_string(input("sqlite.O2")).unwrap();
    let document = open(&text);
    let late = |document: &Document| {
        survey(document.module(), None, Default::default())
            .findings
            .into_iter()
            .filter(|found| found.is_problem())
    };
    let mut edits: Vec<Edit> = Vec::new();
    for finding in late(&document) {
        assert_eq!(finding.code, Code::DbgDominance);
        let fix = assists(&document, finding.span, &|_| false).remove(0);
        edits.extend(fix.edits.unwrap().unwrap());
    }
    assert!(edits.len() > 100);
    edits.sort_by_key(|edit| edit.span);
    let mended = edited(&document, &edits);
    assert_eq!(late(&open(&mended)).next(), None);
    assert_eq!(tool("opt-22", &["-passes=verify", "-disable-output"], mended).stderr, "");
}

#[test]
fn every_feature_under_the_capabilities_of_real_editors() {
    let corpus = std::env::var_os("IRLENS_CORPUS").expect("IRLENS_CORPUS names the corpus");
    for editor in ["vscode", "neovim", "helix", "emacs"] {
        let file = Path::new(&corpus).with_file_name("editors").join(editor).with_extension("json");
        tour::tour(&irlens!(), serde_json::from_slice(&fs::read(file).unwrap()).unwrap());
    }
}

#[test]
fn typing_into_sqlite_disturbs_nothing() {
    let (uri, text) = ("file:///sqlite.ll", fs::read_to_string(input("sqlite.O0")).unwrap());
    let ends: Vec<usize> = text.match_indices("\n}\n\n").map(|found| found.0 + 3).collect();
    let mut client = irlens!().server();
    client.open(uri, &text);
    let function =
        "define ptr @typed(i32 %\"n\") {\n%1 = call ptr @sqlite3_malloc(i32 %n)\nret ptr %1\n}";
    typing::type_function(&mut client, uri, ends[ends.len() / 2], function);
}
