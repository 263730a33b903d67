//! Which types have a size, and the definitions of named types.

use irlens_ir::{EntityKind, Name, Span, Symbol, Type, excerpt};
use irlens_syntax::MAX_NESTING;
use irlens_syntax::releases::since;

use crate::checker::{Checker, Contents};

impl Checker<'_> {
    #[inline]
    pub fn is_sized(&mut self, ty: Type) -> bool {
        matches!(ty, Type::Int(_) | Type::Pointer { .. }) || !self.contents(ty).is_unsized
    }

    pub fn contents(&mut self, ty: Type) -> Contents {
        self.contents_within(ty, MAX_NESTING)
    }

    fn contents_within(&mut self, ty: Type, depth: u32) -> Contents {
        const UNSIZED: Contents = Contents { is_unsized: true, is_scalable: false };
        match ty {
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function(_) => UNSIZED,
            Type::Vector(vector) => Contents { is_unsized: false, is_scalable: vector.scalable },
            Type::Array(array) if depth > 0 => self.contents_within(array.element, depth - 1),
            Type::Struct(_) | Type::Named(_) if depth > 0 => {
                if let Some(&known) = self.contents.get(&ty) {
                    return known;
                }
                // A struct that is met again inside itself has no size.
                self.contents.insert(ty, UNSIZED);
                let mut contents = Contents::default();
                let fields = self.module.struct_body(ty).map(|body| &body.fields[..]);
                for &field in fields.unwrap_or_default() {
                    let inner = self.contents_within(field, depth - 1);
                    contents.is_unsized |= inner.is_unsized;
                    contents.is_scalable |= inner.is_scalable;
                }
                contents.is_unsized |= match fields {
                    None => self.is_opaque(ty),
                    Some(all @ [Type::Vector(_), ..]) if all.iter().all(|&ty| ty == all[0]) => {
                        false
                    }
                    Some(_) => contents.is_scalable,
                };
                self.contents.insert(ty, contents);
                contents
            }
            _ => Contents::default(),
        }
    }

    /// Whether `ty` is defined as `opaque`, as opposed to having a body or an error.
    pub fn is_opaque(&self, ty: Type) -> bool {
        let Type::Named(name) = ty else { return false };
        let definition = self.module.lookup(&Symbol::Type((*name).clone()));
        definition.is_some_and(|found| {
            matches!(&found.entity.kind, EntityKind::Type(definition) if definition.1.is_none())
        })
    }

    /// Whether nothing should be claimed of `ty`, as it or its definition has an error.
    #[inline]
    pub fn is_unknown(&self, ty: Type) -> bool {
        match ty {
            Type::Named(_) => self.module.struct_body(ty).is_none() && !self.is_opaque(ty),
            _ => ty == Type::Unknown,
        }
    }
}

/// Whether an instruction can produce a value of `ty`.
pub(crate) fn is_first_class(ty: Type) -> bool {
    !matches!(ty, Type::Void | Type::Function(_) | Type::Metadata)
}

/// Whether `ty` is a float, a vector or an array of them, or if `structs`, a struct of one such.
pub(crate) fn holds_floats(ty: Type, structs: bool) -> bool {
    match ty {
        Type::Array(array) => holds_floats(array.element, false),
        Type::Struct(body) if structs && !body.fields.is_empty() => {
            body.fields.iter().all(|&field| field == body.fields[0] && holds_floats(field, false))
        }
        _ => ty.scalar().is_float() || ty == Type::Unknown,
    }
}

/// A type as a message shows it.
pub(crate) fn shown(ty: Type) -> impl std::fmt::Display {
    std::fmt::from_fn(move |out| write!(out, "`{}`", excerpt(&ty.to_string())))
}

pub(crate) fn check_definition(checker: &mut Checker<'_>, name: &Name, body: Type, span: Span) {
    // Only a type without a size can be recursive, and that answer is remembered.
    if !matches!(body, Type::Struct(_)) || checker.is_sized(body) {
        return;
    }
    let (mut pending, mut seen) = (vec![body], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop().filter(|_| seen.len() < MAX_NESTING as usize) {
        match ty {
            Type::Array(array) => pending.push(array.element),
            Type::Named(inner) if *inner == *name => {
                let ty = shown(ty);
                checker.error_in(since(20), span, format_args!("{ty} contains itself"));
                return;
            }
            Type::Struct(_) | Type::Named(_) if seen.insert(ty) => {
                pending.extend(checker.module.struct_body(ty).iter().flat_map(|body| &body.fields));
            }
            _ => {}
        }
    }
}
