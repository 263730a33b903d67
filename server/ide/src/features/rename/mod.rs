//! Rename. The result is the same module but for the one name.

mod values;

use irlens_ir::{Edit, Module, Name, Span, Spelling, Symbol, escape, excerpt};

pub(super) use self::values::{Gaps, NewNames, rename_values, renumbering};
use super::lit;
use super::locals::Body;
use super::mention::{Mention, Target};
use super::search::{everywhere, implied_comdat, symbol_occurrences};
use crate::Document;
use irlens_driver::Error;

/// The name at `offset`, if it can be renamed, and the text to offer for it.
pub fn prepare_rename(document: &Document, offset: u32) -> Option<(Span, String)> {
    let Some(mention) = renamable(document, offset) else {
        return lit::variable_at(document, offset)
            .map(|span| (span, document.module().slice(span)));
    };
    let text = document.module().slice(mention.span);
    Some((
        mention.span,
        text.strip_prefix(['%', '@', '$', '!', '#', '^']).unwrap_or(&text).to_owned(),
    ))
}

/// `written` may have its sigil, and gets quotes where it needs them. No edit means that there is
/// nothing to rename at `offset`.
pub fn rename(document: &Document, offset: u32, written: &str) -> Result<Vec<Edit>, Error> {
    let written = written.trim();
    let mut edits = match renamable(document, offset) {
        None => lit::rename(document, offset, written)?,
        Some(Mention { target: Target::Symbol(old), .. }) => {
            symbol(document.module(), &old, written)?
        }
        Some(Mention { target: Target::Local { function, name }, span, .. }) => {
            let written = written.strip_prefix('%').unwrap_or(written);
            let new = parse_name(written.strip_suffix(':').unwrap_or(written))?;
            local(document, function, &name, new, span)?
        }
    };
    edits.sort_by_key(|edit| edit.span);
    Ok(edits)
}

/// LLVM gives its own names a meaning.
fn is_reserved(symbol: &Symbol) -> bool {
    match symbol {
        Symbol::Global(Name::Text(name)) | Symbol::NamedMetadata(name) => name.starts_with("llvm."),
        _ => false,
    }
}

fn renamable(document: &Document, offset: u32) -> Option<Mention> {
    Mention::at(document, offset).filter(|mention| match &mention.target {
        Target::Symbol(Symbol::Comdat(name)) => {
            implied_comdat(document.module(), name) != Some(mention.span)
        }
        Target::Symbol(symbol) => !is_reserved(symbol),
        Target::Local { .. } => true,
    })
}

fn refused<T>(reason: String) -> Result<T, Error> {
    Err(Error::Refused(reason))
}

fn taken<T>(name: impl ToString) -> Result<T, Error> {
    refused(format!("`{}` is already defined", excerpt(&name.to_string())))
}

fn parse_name(written: &str) -> Result<Name, Error> {
    let name = match written.as_bytes() {
        [b'"', .., b'"'] => Name::parse(written),
        digits if digits.iter().all(u8::is_ascii_digit) => Name::parse(written),
        bytes => Name::from(escape(bytes).as_str()),
    };
    match name.text() {
        Some(text) if text.is_empty() || irlens_ir::unescape(text).contains(&0) => {
            refused("a name cannot be empty or hold a null byte".to_owned())
        }
        _ => Ok(name),
    }
}

/// The same name for writing, with letters outside ASCII as they are and not as escapes.
fn legible(name: &Name) -> Name {
    let Some(Ok(text)) =
        name.text().map(|text| String::from_utf8(irlens_ir::unescape(text).into_owned()))
    else {
        return name.clone();
    };
    let letter = |letter: char| match letter.is_ascii() || letter.is_control() {
        true => escape(letter.to_string().as_bytes()),
        false => letter.to_string(),
    };
    Name::from(text.chars().map(letter).collect::<String>().as_str())
}

fn require_text(name: &Name) -> Result<(), Error> {
    match name {
        Name::Number(_) => {
            refused("a number follows from its place in the text; choose a name".to_owned())
        }
        Name::Text(_) => Ok(()),
    }
}

fn local(
    document: &Document,
    function: u32,
    old: &Name,
    new: Name,
    span: Span,
) -> Result<Vec<Edit>, Error> {
    if *old == new {
        return Ok(Vec::new());
    }
    require_text(&new)?;
    let Some(body) = Body::at(document, function) else {
        let header =
            document.module().definition_at(function).and_then(|found| found.entity.global());
        let mut names = header
            .iter()
            .flat_map(|header| &header.parameters)
            .flat_map(|parameter| &parameter.name);
        return match names.any(|name| name.0 == new) {
            true => taken(format!("%{new}")),
            false => Ok(vec![Edit { span, text: format!("%{new}") }]),
        };
    };
    if body.value_named(&new).is_some() {
        return taken(format!("%{new}"));
    }
    let here = body
        .function
        .named_values()
        .find(|&(value, name)| name == old && body.name_span(value) == span);
    let Some(value) = here.map(|found| found.0).or_else(|| body.value_named(old)) else {
        let uses = super::references(document, span.start).into_iter();
        return Ok(uses.map(|found| Edit { span: found.span, text: format!("%{new}") }).collect());
    };
    let mut names = NewNames::default();
    if old.text().is_none() {
        // Releases before 18 allow no gap in the numbers. A gap or a record rules them out.
        let is_recent = body.function.spelling() == Some(Spelling::Record)
            || !renumbering(&body, None, Gaps::Close).is_empty();
        names = renumbering(&body, Some(value), if is_recent { Gaps::Keep } else { Gaps::Close });
    }
    names.insert(value, legible(&new));
    Ok(rename_values(document.module(), &body, &names))
}

fn symbol(module: &Module, old: &Symbol, written: &str) -> Result<Vec<Edit>, Error> {
    let nameless = Symbol::Global("".into());
    let is_numbered = matches!(old, Symbol::Global(Name::Number(_))) || *old == nameless;
    if is_numbered && module.defines(&nameless) {
        return refused(
            "a global written as `@\"\"` takes its number from its place; write that number first"
                .to_owned(),
        );
    }
    let spelled = old.to_string();
    let bare = written.strip_prefix(&spelled[..1]).unwrap_or(written);
    let number = || {
        bare.parse().or_else(|_| refused(format!("`{spelled}` can only be given another number")))
    };
    let new = match old {
        Symbol::Global(_) => Symbol::Global(parse_name(bare)?),
        Symbol::Type(_) => Symbol::Type(parse_name(bare)?),
        Symbol::Comdat(_) => Symbol::Comdat(parse_name(bare)?),
        Symbol::AttributeGroup(_) => Symbol::AttributeGroup(number()?),
        Symbol::Metadata(_) => Symbol::Metadata(number()?),
        Symbol::Summary(_) => Symbol::Summary(number()?),
        _ if bare.bytes().all(irlens_syntax::is_name_byte)
            && bare.starts_with(|first: char| !first.is_ascii_digit()) =>
        {
            Symbol::NamedMetadata(bare.into())
        }
        _ => {
            return refused(
                "a metadata name has only letters, digits and `-$._`, and no digit first"
                    .to_owned(),
            );
        }
    };
    if new == *old {
        return Ok(Vec::new());
    }
    if let Symbol::Global(name) | Symbol::Type(name) | Symbol::Comdat(name) = &new {
        require_text(name)?;
    }
    if is_reserved(&new) {
        return refused("names that start with `llvm.` belong to LLVM".to_owned());
    }
    // A use of an attribute group needs no definition.
    let is_used = || !symbol_occurrences(module, &new, everywhere(module)).is_empty();
    if module.defines(&new) || (matches!(new, Symbol::AttributeGroup(_)) && is_used()) {
        return taken(new);
    }
    let implied = match old {
        Symbol::Global(name) | Symbol::Comdat(name) => {
            implied_comdat(module, name).map(|span| (span, name))
        }
        _ => None,
    };
    let text = match &new {
        Symbol::Global(name) | Symbol::Type(name) | Symbol::Comdat(name) => {
            format!("{}{}", &spelled[..1], legible(name))
        }
        _ => new.to_string(),
    };
    let spans =
        symbol_occurrences(module, old, everywhere(module)).into_iter().map(|found| found.span);
    let mut edits: Vec<Edit> = spans
        .filter(|&span| implied.is_none_or(|implied| implied.0 != span))
        .map(|span| Edit { span, text: text.clone() })
        .collect();
    edits.extend(implied.map(|(span, name)| match old {
        Symbol::Comdat(_) => Edit { span, text: format!("comdat({text})") },
        _ => Edit { span, text: format!("comdat(${name})") },
    }));
    if let Symbol::Global(Name::Number(freed)) = *old {
        // Releases before 18 allow no gap, so each number above moves down.
        edits.extend(module.renaming(|symbol| match *symbol {
            Symbol::Global(Name::Number(old)) if old > freed => {
                Some(Symbol::Global(Name::Number(old - 1)))
            }
            _ => None,
        }));
    }
    Ok(edits)
}
