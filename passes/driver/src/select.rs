//! Finding the function that the user means.

use irlens_ir::{Definition, FieldName, Module, Name, did_you_mean, excerpt};

use crate::{Error, demangle, source_name};

/// So many functions are listed when a name fits several.
const CANDIDATES: usize = 10;

/// The function definition that is on the line of `offset`, or around it.
pub fn function_at(module: &Module, offset: u32) -> Result<Definition<'_>, Error> {
    let line = module.lines().line_span(module.lines().line_of(offset));
    let is_function = |found: &Definition<'_>| found.entity.body().is_some();
    let on_line = || {
        let nearby = module.segments_in(line).iter().flat_map(|&id| module.definitions_in(id));
        nearby.filter(is_function).find(|&found| {
            let span = module.span_of(found);
            span.start <= line.end && line.start <= span.end
        })
    };
    module.definition_at(offset).filter(is_function).or_else(on_line).ok_or(Error::NotInFunction)
}

/// The function definition called `name`: its symbol, with or without `@` and quotes, or else the
/// name in the source, of which the parameters, the hash and the outer scopes may be left out.
pub fn function_named<'a>(module: &'a Module, name: &str) -> Result<Definition<'a>, Error> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let readings = [Name::parse(bare), Name::parse(&format!("\"{bare}\""))];
    if let Some(found) = readings.iter().find_map(|name| module.function_definition(name)) {
        return Ok(found);
    }
    let wanted = without_blanks(bare);
    let named = || module.functions().filter_map(|it| Some((it, &it.entity.global()?.name)));
    let mut fits: Vec<_> =
        named().filter_map(|(it, name)| Some((fit(module, name, &wanted)?, it, name))).collect();
    let best = fits.iter().map(|it| it.0).min();
    fits.retain(|it| Some(it.0) == best);
    match fits[..] {
        [(_, found, _)] => Ok(found),
        [] => {
            let paths: Vec<String> = named().map(|it| source_name(it.1)).collect();
            let ends = paths.iter().filter_map(|path| path.rsplit("::").next());
            let known =
                named().filter_map(|it| it.1.text()).chain(paths.iter().map(String::as_str));
            let hint = did_you_mean(bare, known.chain(ends));
            Err(Error::NoSuchFunction { name: excerpt(bare), hint })
        }
        _ => {
            let line = |name: &Name| format!("\n  {}  {}", name.plain(), full_name(module, name));
            let mut list: String = fits.iter().take(CANDIDATES).map(|it| line(it.2)).collect();
            if fits.len() > CANDIDATES {
                list += "\n  …";
            }
            let (bare, count) = (excerpt(bare), fits.len());
            Err(Error::Refused(format!("`{bare}` fits {count} functions; name one of them:{list}")))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    WithoutArguments,
    WithoutScope,
}

fn fit(module: &Module, name: &Name, wanted: &str) -> Option<Fit> {
    let [demangled, full, path] =
        [demangle(name)?, full_name(module, name), source_name(name)].map(|it| without_blanks(&it));
    let (symbol, plain) = (name.text()?, without_blanks(&without_generics(&source_name(name))));
    // rustc ends a symbol with `17h`, sixteen digits and `E`.
    let hashed = symbol.rsplit_once("17h").filter(|it| it.1.find('E') == Some(16));
    let is_unhashed = hashed.is_some_and(|(stem, hash)| {
        wanted.strip_prefix(stem).is_some_and(|rest| ["", "E", "17h"].contains(&rest))
            || wanted == format!("{path}::h{}", &hash[..16])
    });
    let forms = [demangled, full, path, plain];
    let is_end = |form: &String| form.strip_suffix(wanted).is_some_and(|it| it.ends_with("::"));
    match forms.iter().position(|form| form == wanted) {
        Some(0 | 1) => Some(Fit::Whole),
        Some(_) => Some(Fit::WithoutArguments),
        None if is_unhashed => Some(Fit::WithoutArguments),
        None => forms.iter().any(is_end).then_some(Fit::WithoutScope),
    }
}

/// The demangled name, with the generic arguments that only the debug info of Rust has.
fn full_name(module: &Module, name: &Name) -> String {
    let demangled = demangle(name).unwrap_or_else(|| name.plain());
    let own = module.global(name).and_then(|it| module.node(it.debug_attachment()));
    let own = own.and_then(|it| it.get(FieldName::Name).as_str()?.split_once('<'));
    match own.filter(|(stem, _)| demangled.ends_with(stem)) {
        Some((_, arguments)) => format!("{demangled}<{arguments}"),
        None => demangled,
    }
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// `Stack<int>::push`, and Rust's `<Stack<T> as Push>::push`, as `Stack::push`.
fn without_generics(path: &str) -> String {
    let method =
        path.strip_prefix('<').and_then(|it| it.split_once(" as ").zip(it.rsplit_once(">::")));
    let path = method.map_or(path.to_owned(), |((owner, _), (_, name))| format!("{owner}::{name}"));
    let mut depth = 0_usize;
    let is_outside = |character: &char| {
        let was_outside = depth == 0;
        match character {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0
    };
    path.chars()
        .filter(is_outside)
        .collect::<String>()
        .replace("::::", "::")
        .trim_end_matches(':')
        .to_owned()
}
