//! Go to definition, and to the definition of a type.

use irlens_ir::{Definition, FieldName, Metadata, Module, Name, Span, Symbol, Type, consecutive};

use super::lit;
use super::locals::Body;
use super::mention::{Destination, Mention, Target};
use crate::Document;

pub fn definition(document: &Document, offset: u32) -> Option<Destination> {
    let Some(Mention { target, span: origin, is_definition }) = Mention::at(document, offset)
    else {
        return lit::definition(document, offset);
    };
    match target {
        Target::Symbol(symbol) => of_symbol(document.module(), &symbol, origin),
        Target::Local { function, name } => {
            let Some(body) = Body::at(document, function) else {
                return is_definition.then_some(Destination {
                    origin,
                    name: origin,
                    whole: origin,
                });
            };
            let value = body.value_named(&name)?;
            Some(Destination { origin, name: body.name_span(value), whole: body.extent(value) })
        }
    }
}

/// The definition in `module` of a name that `text`, a piece taken out of it, does not define.
pub(crate) fn definition_in(module: &Module, text: &Document, offset: u32) -> Option<Destination> {
    let Mention { target, span, .. } = Mention::at(text, offset)?;
    let symbol = match target {
        Target::Symbol(symbol) => symbol,
        Target::Local { name, .. } => Symbol::Type(name),
    };
    of_symbol(module, &symbol, span)
}

/// From a value or a global to its named struct, and from a debug node to its source type.
pub fn type_definition(document: &Document, offset: u32) -> Option<Destination> {
    let (module, mention) = (document.module(), Mention::at(document, offset)?);
    let mut ty = match &mention.target {
        Target::Symbol(Symbol::Metadata(id)) => {
            let node = module.metadata(*id)?;
            let field = node.field(FieldName::Type).or(node.field(FieldName::BaseType))?;
            let Metadata::Id(ty) = field.value else { return None };
            return of_symbol(module, &Symbol::Metadata(ty), mention.span);
        }
        Target::Symbol(Symbol::Global(name)) => module.global(name)?.ty,
        Target::Symbol(symbol @ Symbol::Type(_)) => return of_symbol(module, symbol, mention.span),
        Target::Symbol(_) => return None,
        Target::Local { function, name } => {
            let body = Body::at(document, *function)?;
            let value = body.value_named(name)?;
            let held = value.instruction().and_then(|id| body.function[id].memory());
            held.map_or(body.function.type_of(value), |memory| memory.ty)
        }
    };
    loop {
        ty = match ty {
            Type::Named(name) => {
                return of_symbol(module, &Symbol::Type((*name).clone()), mention.span);
            }
            Type::Pointer { pointee, .. } => *pointee?,
            Type::Array(array) => array.element,
            Type::Function(function) => function.result,
            _ => return None,
        }
    }
}

fn of_symbol(module: &Module, symbol: &Symbol, origin: Span) -> Option<Destination> {
    let found = module.lookup(symbol).or_else(|| nameless_global(module, symbol))?;
    Some(Destination { origin, name: module.name_span_of(found), whole: module.span_of(found) })
}

/// A global written as `@""` takes the number after that of the last numbered one.
fn nameless_global<'a>(module: &'a Module, symbol: &Symbol) -> Option<Definition<'a>> {
    let Symbol::Global(Name::Number(wanted)) = *symbol else { return None };
    module.defines(symbol).then_some(())?;
    let mut numbered = consecutive(module.unnamed_globals(), |&(_, written)| written);
    numbered.find(|&(_, number)| number == wanted).map(|((found, _), _)| found)
}
