//! The offset that a `getelementptr` adds.

use irlens_ir::{Constant, Type};
use smallvec::SmallVec;

use crate::halt::{Halt, TOO_LARGE};
use crate::target::Target;

/// A constant, and a multiple of each other index.
#[derive(Debug, Default)]
pub struct Offsets {
    pub constant: i64,
    pub scaled: SmallVec<[Scaled; 1]>,
}

#[derive(Debug)]
pub struct Scaled {
    pub operand: usize,
    pub stride: i64,
    /// The length of the array. Types of length 0 and 1 stand for arrays of any length.
    pub length: Option<u64>,
}

/// What one index selects.
pub enum Step {
    Field {
        offset: u64,
    },
    /// It adds a multiple of the element's size.
    Element {
        length: Option<u64>,
    },
}

impl Step {
    /// Moves `ty` on to what the index at `position` selects. `member` is its value, if that is known.
    pub fn take(target: &Target<'_>, ty: &mut Type, position: usize, member: u64) -> Option<Step> {
        if position == 0 {
            return Some(Step::Element { length: None });
        }
        let outer = *ty;
        *ty = target.module.member_type(outer, member)?;
        Some(match outer {
            Type::Array(array) => Step::Element { length: Some(array.length).filter(|&it| it > 1) },
            Type::Vector(_) => Step::Element { length: None },
            _ => Step::Field { offset: target.layout.of_struct(outer)?.offsets[member as usize] },
        })
    }
}

impl Offsets {
    pub fn new<'c>(
        target: &Target<'_>,
        mut ty: Type,
        indices: impl Iterator<Item = Option<&'c Constant>>,
    ) -> Result<Offsets, Halt> {
        let mut offsets = Offsets::default();
        for (position, index) in indices.enumerate() {
            let known = index.and_then(Constant::as_signed);
            let member = index.and_then(|index| index.operands().first().or(Some(index)));
            let member = member.and_then(Constant::as_unsigned).unwrap_or(0) as u64;
            let length = match Step::take(target, &mut ty, position, member).ok_or(TOO_LARGE)? {
                Step::Element { length } => length,
                Step::Field { offset } => {
                    offsets.constant = offsets.constant.wrapping_add(offset as i64);
                    continue;
                }
            };
            if known == Some(0) {
                continue;
            }
            let stride = target.layout.size(ty).ok_or(TOO_LARGE)? as i64;
            match known {
                Some(index) => {
                    offsets.constant =
                        offsets.constant.wrapping_add((index as i64).wrapping_mul(stride))
                }
                None => offsets.scaled.push(Scaled { operand: position + 1, stride, length }),
            }
        }
        Ok(offsets)
    }

    pub fn is_constant(&self) -> bool {
        self.scaled.is_empty()
    }
}
