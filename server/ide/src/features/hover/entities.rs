//! Hovers on what is defined at the top level.

use irlens_ir::{
    AttributeKey, AttributeSlot, Definition, EntityKind, Global, GlobalKind, Layout, Module, Name,
    Span, Symbol, Type,
};

use super::debug;
use crate::features::{Markup, SourcePlace, demangle, help};

/// So many fields of a struct are listed.
const MOST_FIELDS: usize = 64;

pub(super) fn describe(module: &Module, symbol: &Symbol, markup: &mut Markup) {
    if let Some(found) = module.lookup(symbol) {
        markup.block("llvm", heading(found));
        match (&found.entity.kind, symbol) {
            (EntityKind::Global(header), _) => global(module, header, markup),
            (_, Symbol::Type(name)) => layout(module, Type::Named(name.clone().into()), markup),
            (EntityKind::Metadata(id, node), _) => debug::node(module, *id, node, markup),
            _ => {}
        }
    }
    if let Symbol::Global(Name::Text(name)) = symbol {
        help::intrinsic(name).into_iter().for_each(|help| markup.paragraph(help.summary, &[]));
    }
}

/// The text of an entity, without a function's body.
fn heading(found: Definition<'_>) -> &str {
    let end = found.entity.body().map_or(found.entity.span.end, |body| body.start);
    found.segment.text.as_str()[Span::new(found.entity.span.start, end)].trim_end()
}

fn global(module: &Module, global: &Global, markup: &mut Markup) {
    demangle(&global.name).iter().for_each(|name| markup.paragraph("{}", &[name]));
    if matches!(global.kind, GlobalKind::Variable | GlobalKind::Constant) {
        Layout::new(module)
            .size(global.ty)
            .iter()
            .for_each(|size| markup.paragraph(&bytes(*size), &[]));
    }
    for attribute in global.attributes.of(AttributeSlot::Function) {
        let AttributeKey::Group(id) = attribute.key else { continue };
        module
            .lookup(&Symbol::AttributeGroup(id))
            .iter()
            .for_each(|group| markup.block("llvm", group.text()));
    }
    let place =
        module.node(global.debug_attachment()).and_then(|node| SourcePlace::of(module, node));
    place.iter().for_each(|place| markup.paragraph("From {}", &[place]));
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

fn layout(module: &Module, ty: Type, markup: &mut Markup) {
    let sizes = Layout::new(module);
    let Some((body, layout)) = module.struct_body(ty).zip(sizes.of_struct(ty)) else { return };
    markup.paragraph(&format!("Size {}, alignment {}", bytes(layout.size), layout.alignment), &[]);
    let ends = layout.offsets.iter().skip(1).chain([&layout.size]);
    for (index, ((field, offset), end)) in
        body.fields.iter().zip(&layout.offsets).zip(ends).enumerate().take(MOST_FIELDS)
    {
        let padding =
            match end.saturating_sub(*offset).saturating_sub(sizes.size(*field).unwrap_or(0)) {
                0 => String::new(),
                padding => format!(", then {} of padding", bytes(padding)),
            };
        markup.item(&format!("Field {index} at offset {offset}: {{}}{padding}"), &[field]);
    }
    if body.fields.len() > MOST_FIELDS {
        markup.item(&format!("and {} more", body.fields.len() - MOST_FIELDS), &[]);
    }
}
