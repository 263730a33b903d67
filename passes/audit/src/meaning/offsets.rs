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

impl Offsets {
    pub fn new<'c>(
        target: &Target<'_>,
        mut ty: Type,
        indices: impl Iterator<Item = Option<&'c Constant>>,
    ) -> Result<Offsets, Halt> {
        let mut offsets = Offsets::default();
        for (position, index) in indices.enumerate() {
            let (mut length, known) = (None, index.and_then(Constant::as_signed));
            if position > 0 {
                let member = index.and_then(|index| index.operands().first().or(Some(index)));
                let member = member.and_then(Constant::as_unsigned).unwrap_or(0) as u64;
                let outer = ty;
                ty = target.module.member_type(outer, member).ok_or(TOO_LARGE)?;
                match outer {
                    Type::Array(array) => length = Some(array.length).filter(|&length| length > 1),
                    Type::Vector(_) => {}
                    _ => {
                        let layout = target.layout.of_struct(outer).ok_or(TOO_LARGE)?;
                        let offset = layout.offsets[member as usize] as i64;
                        offsets.constant = offsets.constant.wrapping_add(offset);
                        continue;
                    }
                }
            }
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
