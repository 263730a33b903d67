//! The data layout: sizes, alignments and offsets.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use irlens_syntax::MAX_NESTING;
use rustc_hash::FxHashMap;

use crate::{DataLayout, Module, Type, VectorType};

/// In bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct StructLayout {
    pub size: u64,
    pub alignment: u64,
    pub offsets: Vec<u64>,
}

/// Measures the types of one module, and remembers its structs. A type has no measure if it is
/// unsized, recursive, too large for 64 bits, or scalable while `vscale` is not given.
pub struct Layout<'a> {
    module: &'a Module,
    pub data: &'a DataLayout,
    structs: RefCell<FxHashMap<Type, Option<Rc<StructLayout>>>>,
    depth: Cell<u32>,
    vscale: Option<u64>,
    was_asked_for_vscale: Cell<bool>,
}

impl<'a> Layout<'a> {
    pub fn new(module: &'a Module) -> Layout<'a> {
        Layout::at_scale(module, None)
    }

    pub fn at_scale(module: &'a Module, vscale: Option<u64>) -> Layout<'a> {
        Layout {
            module,
            data: module.data_layout(),
            structs: RefCell::default(),
            depth: Cell::new(0),
            vscale,
            was_asked_for_vscale: Cell::new(false),
        }
    }

    pub fn vscale(&self) -> Option<u64> {
        self.was_asked_for_vscale.set(true);
        self.vscale
    }

    pub fn has_vscale(&self) -> bool {
        self.vscale.is_some()
    }

    /// Whether any answer so far has depended on `vscale`.
    pub fn was_asked_for_vscale(&self) -> bool {
        self.was_asked_for_vscale.get()
    }

    /// The number of elements of a vector.
    pub fn length(&self, vector: &VectorType) -> Option<u64> {
        vector.length.checked_mul(if vector.scalable { self.vscale()? } else { 1 })
    }

    /// The number of bits in a value: 1 for `i1`, 80 for `x86_fp80`.
    pub fn bits(&self, ty: Type) -> Option<u64> {
        match ty {
            Type::Int(bits) | Type::Byte(bits) => Some(bits.into()),
            Type::Float(kind) => Some(kind.bits().into()),
            Type::Pointer { space, .. } => Some(self.data.pointer_bits(space).into()),
            Type::X86Mmx => Some(64),
            Type::X86Amx => Some(8192),
            Type::Vector(vector) => self.bits(vector.element)?.checked_mul(self.length(&vector)?),
            Type::Array(array) => {
                self.size(array.element)?.checked_mul(array.length)?.checked_mul(8)
            }
            Type::Struct(_) | Type::Named(_) => self.of_struct(ty)?.size.checked_mul(8),
            _ => None,
        }
    }

    /// The number of bytes that a store writes.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        match scaled_part(ty) {
            Some(part) => self.vscale()?.checked_mul(self.store_size(part)?),
            None => Some(self.bits(ty)?.div_ceil(8)),
        }
    }

    /// The distance in bytes between two elements of an array.
    pub fn size(&self, ty: Type) -> Option<u64> {
        match scaled_part(ty) {
            Some(part) => self.vscale()?.checked_mul(self.size(part)?),
            None => self.store_size(ty)?.checked_next_multiple_of(self.alignment(ty)?),
        }
    }

    /// The ABI alignment in bytes.
    pub fn alignment(&self, ty: Type) -> Option<u64> {
        if let Some(part) = scaled_part(ty) {
            return self.vscale().and(self.alignment(part));
        }
        let table = &self.data.alignments;
        let bits = match ty {
            Type::Array(array) => return self.alignment(array.element),
            Type::Struct(_) | Type::Named(_) => {
                let is_packed = self.module.struct_body(ty)?.packed;
                let least = if is_packed { 0 } else { self.data.aggregate_alignment };
                least.max(self.of_struct(ty)?.alignment * 8)
            }
            Type::Pointer { space, .. } => self.data.pointer(space).alignment,
            Type::Int(bits) | Type::Byte(bits) => {
                let wider = table.range((b'i', bits.into())..=(b'i', u64::MAX)).next();
                *wider.or_else(|| table.range(..=(b'i', u64::MAX)).next_back())?.1
            }
            _ => match table.get(&(if ty.is_float() { b'f' } else { b'v' }, self.bits(ty)?)) {
                Some(&bits) => bits,
                None if self.data.aligns_vectors_as_elements && ty.scalar() != ty => {
                    return self.alignment(ty.scalar());
                }
                None => {
                    return self
                        .store_size(ty)?
                        .checked_next_power_of_two()
                        .filter(|&bytes| bytes < 1 << 60);
                }
            },
        };
        Some((bits / 8).max(1))
    }

    pub fn of_struct(&self, ty: Type) -> Option<Rc<StructLayout>> {
        if let Some(known) = self.structs.borrow().get(&ty) {
            return known.clone();
        }
        if self.depth.get() >= MAX_NESTING {
            return None;
        }
        self.structs.borrow_mut().insert(ty, None);
        self.depth.set(self.depth.get() + 1);
        let layout = self.lay_out(ty).map(Rc::new);
        self.depth.set(self.depth.get() - 1);
        self.structs.borrow_mut().insert(ty, layout.clone());
        layout
    }

    fn lay_out(&self, ty: Type) -> Option<StructLayout> {
        let body = self.module.struct_body(ty)?;
        let mut layout = StructLayout { size: 0, alignment: 1, offsets: Vec::new() };
        for &field in &body.fields {
            let alignment = if body.packed { 1 } else { self.alignment(field)? };
            let offset = layout.size.checked_next_multiple_of(alignment)?;
            layout.offsets.push(offset);
            layout.size = offset.checked_add(self.size(field)?)?;
            layout.alignment = layout.alignment.max(alignment);
        }
        layout.size = layout.size.checked_next_multiple_of(layout.alignment)?;
        Some(layout)
    }
}

/// The vector that a scalable one is `vscale` of. It is padded before it is multiplied.
fn scaled_part(ty: Type) -> Option<Type> {
    let Type::Vector(vector) = ty else { return None };
    vector.scalable.then(|| Type::vector(vector.length, vector.element, false))
}
