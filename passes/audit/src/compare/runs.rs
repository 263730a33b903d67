//! A run of each version in one world, and when two of their values count as the same.

use irlens_ir::Code;

use crate::address::Object;
use crate::finding::Finding;
use crate::pair::Pair;
use crate::trace::Run;
use crate::world::World;

/// A finding as one run shows it. Its counterexample is yet to be filled in.
pub struct Mismatch {
    /// The same for all mismatches that make one finding.
    pub key: u64,
    pub finding: Finding,
    /// The true value, unless it is an address that depends on the layout.
    pub truth: Option<u64>,
    pub is_at_stop: bool,
}

pub const BEHAVIOUR: u64 = 0;

pub fn key_of(variable: u64, code: Code) -> u64 {
    variable << 2 | if code == Code::DbgLost { 1 } else { 2 }
}

/// If `key` is that of a loss, the key of a warning about the same variable.
pub fn warning_for_loss(key: u64) -> Option<u64> {
    (key & 3 == 1).then_some(key + 1)
}

#[derive(Clone, Copy)]
pub struct Runs<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub world: &'r World,
    pub before: &'r Run<'a>,
    pub after: &'r Run<'a>,
}

impl Runs<'_, '_> {
    /// Whether two words are equal, or are addresses that may stand for the same thing. A pass
    /// may split, merge and replace stack slots and constants, but it keeps offsets within those
    /// that keep their size.
    pub(super) fn is_same(&self, old: u64, new: u64) -> bool {
        let space = self.pair.space;
        let objects = [old, new].map(|address| space.object(address));
        let is_movable = |object: &Object| match *object {
            Object::Global(index) => self.pair.global(index).is_some_and(|global| {
                global.is(irlens_ir::GlobalKind::Constant)
                    || global.is_reshaped()
                    || global.versions.iter().any(Option::is_none)
            }),
            object => matches!(object, Object::Local(_)),
        };
        if objects.contains(&Object::None) || !objects.iter().any(is_movable) {
            return old == new;
        }
        let outline = |object, run: &Run<'_>| match object {
            Object::Local(index) => {
                run.memory.locals.get(index).map(|local| (local.size, local.name))
            }
            Object::Global(index) => Some((self.pair.global_size(index)?, 0)),
            _ => None,
        };
        match (outline(objects[0], self.before), outline(objects[1], self.after)) {
            (None, _) if matches!(objects[0], Object::Local(_)) => old == new,
            (_, None) if matches!(objects[1], Object::Local(_)) => old == new,
            (Some((size, name)), Some((new_size, new_name))) if size == new_size => {
                let has = |run: &Run<'_>, name| {
                    name != 0 && run.memory.locals.iter().any(|local| local.name == name)
                };
                let is_other =
                    name != new_name && has(self.after, name) && has(self.before, new_name);
                space.offset(old) == space.offset(new) && !is_other
            }
            _ => true,
        }
    }

    /// Whether two values agree in the bits that are `known`.
    pub(super) fn agree(&self, old: u64, new: u64, known: u64) -> bool {
        let address = irlens_debuginfo::mask(self.pair.space.pointer_bits);
        if known == address {
            self.is_same(old & known, new & known)
        } else {
            (old ^ new) & known == 0
        }
    }

    pub(super) fn unless_local(&self, bits: u64) -> Option<u64> {
        (!matches!(self.pair.space.object(bits), Object::Local(_))).then_some(bits)
    }
}
