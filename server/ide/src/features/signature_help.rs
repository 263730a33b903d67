//! Signature help for calls, debug records and metadata nodes.

use std::ops::Range;

use irlens_ir::{Intrinsic, Module, Name, NodeKind, NodeSchema, Symbol, Type};
use irlens_syntax::SyntaxKind as S;

use super::statement::{OpenList, Statement};
use super::{Markup, demangle, help};
use crate::Document;

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub label: String,
    /// Byte ranges of the label.
    pub parameters: Vec<Range<usize>>,
    pub active: Option<usize>,
    pub documentation: Markup,
}

/// The signature of the innermost list around `offset` that has one.
pub fn signature_help(document: &Document, offset: u32) -> Option<Signature> {
    let statement =
        Statement::before(document, offset).filter(|statement| statement.comment.is_none())?;
    statement.open_lists().into_iter().rev().find_map(|list| {
        let head = statement.head_of(list)?;
        let text = statement.text_of(head);
        match head.kind {
            S::GlobalName if statement.is_in_body => {
                call(document.module(), &Name::parse(&text[1..]), list.element)
            }
            S::RecordName => record(text, list.element),
            S::MetadataName => node(&statement, text, list),
            _ => None,
        }
    })
}

impl Signature {
    fn new(
        head: &str,
        parameters: impl IntoIterator<Item = impl AsRef<str>>,
        active: Option<usize>,
    ) -> Signature {
        let mut signature = Signature { label: format!("{head}("), ..Signature::default() };
        for parameter in parameters {
            if !signature.parameters.is_empty() {
                signature.label.push_str(", ");
            }
            let start = signature.label.len();
            signature.label.push_str(parameter.as_ref());
            signature.parameters.push(start..signature.label.len());
        }
        signature.label.push(')');
        signature.active = active.filter(|&active| active < signature.parameters.len());
        signature
    }
}

fn call(module: &Module, name: &Name, argument: usize) -> Option<Signature> {
    let (ty, mut parameters) = match module.lookup(&Symbol::Global(name.clone())) {
        Some(found) => {
            let header = found.entity.global()?;
            let written = header
                .parameters
                .iter()
                .map(|parameter| &found.segment.text.as_str()[parameter.span]);
            (
                header.ty,
                written.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect(),
            )
        }
        None => (Intrinsic::named(name.text()?, None)?.function_type(name.text()?)?, Vec::new()),
    };
    let Type::Function(ty) = ty else { return None };
    if parameters.is_empty() {
        parameters.extend(ty.parameters.iter().map(Type::to_string));
    }
    parameters.extend(ty.variadic.then(|| "...".to_owned()));
    let active = if ty.variadic { argument.min(parameters.len() - 1) } else { argument };
    let mut signature = Signature::new(&format!("{} @{name}", ty.result), parameters, Some(active));
    demangle(name).iter().for_each(|name| signature.documentation.paragraph("{}", &[name]));
    name.text()
        .and_then(help::intrinsic)
        .iter()
        .for_each(|help| signature.documentation.paragraph(help.summary, &[]));
    Some(signature)
}

fn record(name: &str, argument: usize) -> Option<Signature> {
    let help = help::lookup(name)?;
    let form = help.form()?;
    let parameters = form.split_once('(')?.1.trim_end_matches(')').split(", ");
    let mut signature = Signature::new(name, parameters, Some(argument));
    signature.documentation.paragraph(help.summary, &[]);
    Some(signature)
}

fn node(statement: &Statement, name: &str, list: OpenList) -> Option<Signature> {
    let fields = &NodeSchema::of(NodeKind::from_text(&name[1..])?).fields;
    let element =
        statement.tokens[list.opener..].iter().rev().take_while(|token| token.kind != S::Comma);
    let label = element.filter(|token| token.kind == S::Label).last();
    let written = label.map(|&label| statement.text_of(label).trim_end_matches(':'));
    let active = fields.iter().position(|field| Some(field.name.text()) == written);
    let mut signature =
        Signature::new(name, fields.iter().map(|field| format!("{}:", field.name.text())), active);
    help::lookup(name).iter().for_each(|help| signature.documentation.paragraph(help.summary, &[]));
    (!fields.is_empty()).then_some(signature)
}
