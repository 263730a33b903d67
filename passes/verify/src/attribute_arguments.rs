//! What stands in the parentheses of an attribute or a modifier.

use irlens_ir::{Attribute, AttributeValue, Code, Keyword as K, Type};

use crate::checker::Checker;
use crate::constants::{self, Role};
use crate::memory::alignment;

#[inline]
pub(crate) fn check(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (keyword, span) = (attribute.keyword(), attribute.span);
    match (keyword, &attribute.value) {
        (K::Align | K::Prefalign, &AttributeValue::Integer(bytes)) => {
            alignment(checker, bytes, span)
        }
        (K::Alignstack, &AttributeValue::Integer(bytes)) => {
            ensure!(checker, bytes.is_power_of_two(), span, "an alignment is a power of two")
        }
        (
            K::Dereferenceable | K::DereferenceableOrNull | K::DeadOnReturn,
            &AttributeValue::Integer(bytes),
        ) => {
            ensure!(checker, bytes > 0, span, "`{keyword}` takes at least one byte")
        }
        (_, AttributeValue::Type(Type::Void)) => {
            checker.error(span, format_args!("`{keyword}` cannot take `void`"));
        }
        (K::Range, AttributeValue::Constants(bounds)) => {
            let is_empty = bounds.iter().all(constants::is_zero);
            let fits = bounds[0] != bounds[1] || constants::is_unsettled(&bounds[0]) || is_empty;
            ensure!(checker, fits, span, "the bounds of a range must differ");
        }
        (_, AttributeValue::Constants(values)) => {
            values.iter().for_each(|value| constants::check(checker, value, span, Role::Value))
        }
        (K::Allocsize, AttributeValue::Numbers(numbers)) => {
            let differ = numbers.first() != numbers.get(1);
            ensure!(checker, differ, span, "`allocsize` takes two different parameters");
        }
        (_, AttributeValue::Invalid(faults)) => {
            faults.iter().for_each(|(span, message)| _ = checker.error(*span, message))
        }
        (_, AttributeValue::Unknown(faults)) => faults
            .iter()
            .for_each(|(span, message)| checker.unknown_word(Code::InvalidIr, *span, message)),
        _ => {}
    }
}
