//! Telling that two versions are one function, without running them.

use cranelift_entity::EntityRef;
use irlens_debuginfo::{Context, Variables, hash};
use irlens_ir::{
    Attachment, Call, ConstantKind, Detail, Function, Instruction, InstructionId, Memory, Metadata,
    Value,
};

use crate::pair::Pair;
use crate::sameness::Sameness;

struct Numbered<'a> {
    function: &'a Function,
    variables: &'a Variables,
    /// The place in the text of each entry and each block.
    entries: Vec<u32>,
    blocks: Vec<u32>,
}

impl<'a> Numbered<'a> {
    fn new(function: &'a Function, variables: &'a Variables) -> Numbered<'a> {
        let (mut entries, mut blocks) =
            (vec![0; function.instruction_capacity()], vec![0; function.block_capacity()]);
        function.all_entries().zip(0..).for_each(|(id, place)| entries[id.index()] = place);
        function.blocks().zip(0..).for_each(|(block, place)| blocks[block.index()] = place);
        Numbered { function, variables, entries, blocks }
    }

    fn scope(&self, id: InstructionId) -> (u64, Context, bool) {
        let scopes = &self.variables.scopes;
        (scopes.of(id).key, scopes.of(id).context, scopes.site(id).is_step)
    }

    fn variable(&self, id: InstructionId) -> Option<(u64, u32, bool, u64)> {
        let described = self.variables.described(id)?;
        let instance = &self.variables.instances[described.instance as usize];
        Some((
            self.variables.identity(instance, Context::OUTERMOST),
            described.instance,
            described.is_linked,
            hash(
                instance
                    .cells
                    .iter()
                    .map(|it| (it.offset, it.size, it.kind as u8))
                    .collect::<Vec<_>>(),
            ),
        ))
    }
}

/// Whether the functions, and all that they name, differ only in names, numbering and source lines.
pub fn are_alike(pair: &Pair<'_>) -> bool {
    let [old, new] = [&pair.before.subject, &pair.after.subject];
    let count = |function: &Function| (function.all_entries().count(), function.header.ty);
    if count(&old.function) != count(&new.function) {
        return false;
    }
    let same = Sameness::new(old.target.module, new.target.module);
    if !same.of_targets()
        || !same.of_attributes(&old.function.header.attributes, &new.function.header.attributes)
    {
        return false;
    }
    let [old, new] =
        [old, new].map(|program| Numbered::new(&program.function, program.variables()));
    old.function.all_entries().zip(new.function.all_entries()).all(|(one, other)| {
        old.scope(one) == new.scope(other)
            && old.variable(one) == new.variable(other)
            && is_same_instruction(&old, &old.function[one], &new, &new.function[other])
            && means_the_same(&same, &old.function[one], &new.function[other])
    }) && old.function.constants().all(|(_, constant)| same.of_constant(constant))
        && crate::unmodelled::has_same_words(pair)
}

/// Whether two instructions that are written alike also have the same attributes, metadata and types.
fn means_the_same(same: &Sameness<'_>, one: &Instruction, other: &Instruction) -> bool {
    let is_same_attachment = |(old, new): (&Attachment, &Attachment)| {
        old.name == new.name && same.of_metadata(&old.value, &new.value)
    };
    let is_same_detail = match (&one.detail, &other.detail) {
        (Detail::Call(old), Detail::Call(new)) => {
            same.of_attributes(&old.attributes, &new.attributes)
        }
        (Detail::Memory(Memory { ty, .. }) | Detail::Element(ty), _) => same.of_type(*ty),
        _ => true,
    };
    is_same_detail
        && same.of_type(one.ty)
        && one.attachments.len() == other.attachments.len()
        && one.attachments.iter().zip(&other.attachments).all(is_same_attachment)
}

fn is_same_instruction(
    old: &Numbered<'_>,
    one: &Instruction,
    new: &Numbered<'_>,
    other: &Instruction,
) -> bool {
    let is_same_value = |(left, right): (Value, Value)| match (left, right) {
        (Value::Instruction(left), Value::Instruction(right)) => {
            old.entries[left.index()] == new.entries[right.index()]
        }
        (Value::Block(left), Value::Block(right)) => {
            old.blocks[left.index()] == new.blocks[right.index()]
        }
        (Value::Constant(left), Value::Constant(right)) => {
            old.function[left] == new.function[right]
                || matches!(
                    (&old.function[left].kind, &new.function[right].kind),
                    (
                        ConstantKind::Metadata(Metadata::Id(_)),
                        ConstantKind::Metadata(Metadata::Id(_))
                    )
                )
        }
        _ => left == right,
    };
    let is_same_detail = match (&one.detail, &other.detail) {
        (Detail::None, Detail::None) => true,
        (Detail::Call(left), Detail::Call(right)) => {
            let bundles = |call: &Call| {
                call.bundles
                    .iter()
                    .map(|it| (it.tag.clone(), it.operands.clone()))
                    .collect::<Vec<_>>()
            };
            (left.argument_count, left.signature, bundles(left))
                == (right.argument_count, right.signature, bundles(right))
        }
        (Detail::Predicate(left), Detail::Predicate(right)) => left == right,
        (Detail::Memory(left), Detail::Memory(right)) => left == right,
        (Detail::Element(left), Detail::Element(right)) => left == right,
        (Detail::Indices(left), Detail::Indices(right)) => left == right,
        (Detail::Clauses(left), Detail::Clauses(right)) => left == right,
        (Detail::Record(left), Detail::Record(right)) => {
            let [left_address, right_address] = [left, right]
                .map(|record| record.assignment.as_ref().map(|assignment| &assignment.expression));
            (left.kind, &left.expression, left_address)
                == (right.kind, &right.expression, right_address)
                && left.operands().count() == right.operands().count()
                && left
                    .operands()
                    .zip(right.operands())
                    .map(|(left, right)| (left.value, right.value))
                    .all(is_same_value)
        }
        _ => false,
    };
    (one.opcode, one.flags, one.ty, one.operands.len())
        == (other.opcode, other.flags, other.ty, other.operands.len())
        && is_same_detail
        && one.values().zip(other.values()).all(is_same_value)
}
