//! Finding the function that the user means.

use irlens_ir::{Definition, Module, Name, did_you_mean, excerpt};

use crate::Error;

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

/// The function definition called `name`, written with or without `@` and quotes.
pub fn function_named<'a>(module: &'a Module, name: &str) -> Result<Definition<'a>, Error> {
    let bare = name.strip_prefix('@').unwrap_or(name);
    let readings = [Name::parse(bare), Name::parse(&format!("\"{bare}\""))];
    readings.iter().find_map(|name| module.function_definition(name)).ok_or_else(|| {
        let known = module.functions().filter_map(|found| found.entity.global()?.name.text());
        Error::NoSuchFunction { name: excerpt(bare), hint: did_you_mean(bare, known) }
    })
}
