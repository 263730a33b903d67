//! The bits of a type that a debugger prints. The rest is padding, which no location has to cover.

use super::entries::Entry;
use crate::stop::Field;

/// Bounds the work on a type, which may nest without end in a damaged file.
const MAX_ENTRIES: usize = 2000;

pub(crate) struct Leaf {
    pub field: Field,
    /// It belongs to one variant of a Rust enum, and is printed only if the value is of that variant.
    pub in_variant: bool,
}

pub(super) fn leaves(variable: Entry) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    let mut pending = vec![(variable, String::new(), 0u64, false)];
    for _ in 0..MAX_ENTRIES {
        let Some((entry, mut path, mut start, in_variant)) = pending.pop() else { break };
        if matches!(entry.tag(), gimli::DW_TAG_member | gimli::DW_TAG_inheritance) {
            let bytes = entry.number(gimli::DW_AT_data_member_location).unwrap_or(0);
            start = start.saturating_add(
                entry.number(gimli::DW_AT_data_bit_offset).unwrap_or(bytes.saturating_mul(8)),
            );
            if let Some(name) = entry.name() {
                path = if path.is_empty() { name } else { format!("{path}.{name}") };
            }
        }
        let is_leaf = entry.number(gimli::DW_AT_bit_size).is_some();
        let parts: Vec<_> = match entry.tag() {
            gimli::DW_TAG_structure_type
            | gimli::DW_TAG_class_type
            | gimli::DW_TAG_union_type
            | gimli::DW_TAG_variant_part
            | gimli::DW_TAG_variant => {
                entry.children().filter(|child| holds_data(*child)).collect()
            }
            _ if is_transparent(entry) && !is_leaf => entry.type_entry().into_iter().collect(),
            _ => {
                let bits = start..start.saturating_add(size_in_bits(entry).unwrap_or(0));
                if !bits.is_empty() {
                    leaves.push(Leaf { field: Field { path, bits }, in_variant });
                }
                continue;
            }
        };
        let in_variant = in_variant || entry.tag() == gimli::DW_TAG_variant;
        pending.extend(parts.into_iter().rev().map(|part| (part, path.clone(), start, in_variant)));
    }
    leaves
}

fn holds_data(entry: Entry) -> bool {
    match entry.tag() {
        // Up to DWARF 4, a static member is a member that is only declared.
        gimli::DW_TAG_member => entry.value(gimli::DW_AT_declaration).is_none(),
        tag => matches!(
            tag,
            gimli::DW_TAG_inheritance | gimli::DW_TAG_variant_part | gimli::DW_TAG_variant
        ),
    }
}

/// Whether it has just the bits of the type that it names.
fn is_transparent(entry: Entry) -> bool {
    matches!(
        entry.tag(),
        gimli::DW_TAG_variable
            | gimli::DW_TAG_formal_parameter
            | gimli::DW_TAG_member
            | gimli::DW_TAG_inheritance
            | gimli::DW_TAG_typedef
            | gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type
    )
}

pub(super) fn size_in_bits(mut entry: Entry) -> Option<u64> {
    let mut count = 1u64;
    for _ in 0..MAX_ENTRIES {
        let bytes = || entry.number(gimli::DW_AT_byte_size)?.checked_mul(8);
        if let Some(bits) = entry.number(gimli::DW_AT_bit_size).or_else(bytes) {
            return bits.checked_mul(count);
        }
        if entry.tag() == gimli::DW_TAG_array_type {
            for dimension in entry.children() {
                count = count.checked_mul(dimension.number(gimli::DW_AT_count)?)?;
            }
        } else if !is_transparent(entry) {
            // Only pointers and references go without a size.
            return count.checked_mul(8 * u64::from(entry.unit().encoding().address_size));
        }
        entry = entry.type_entry()?;
    }
    None
}
