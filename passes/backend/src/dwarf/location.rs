//! What a location expression needs in order to be read.

use std::ops::Range;

use gimli::{Expression, Operation, UnitRef};

use super::entries::Reader;
use super::typing::mixes_types;

#[derive(Default)]
pub(crate) struct Location {
    /// The bits that it gives, if it comes in pieces.
    pub pieces: Option<Vec<Range<u64>>>,
    pub registers: Vec<u16>,
    /// The registers whose values on entry to the function it reads.
    pub entry_registers: Vec<u16>,
    reads_frame: bool,
    pub mixes_types: bool,
}

impl Location {
    /// An empty expression, or one that cannot be decoded, is no location.
    pub(super) fn read<'a>(
        expression: Expression<Reader<'a>>,
        unit: UnitRef<Reader<'a>>,
    ) -> Option<Self> {
        let encoding = unit.encoding();
        let mut location =
            Location { mixes_types: mixes_types(expression, unit), ..Location::default() };
        let (mut next_bit, mut has_value) = (0u64, false);
        let mut operations = expression.operations(encoding);
        while let Some(operation) = operations.next().ok()? {
            match operation {
                Operation::Piece { size_in_bits, .. } => {
                    let bits = next_bit..next_bit.saturating_add(size_in_bits);
                    next_bit = bits.end;
                    let pieces = location.pieces.get_or_insert_default();
                    match pieces.last_mut() {
                        _ if !has_value => {}
                        Some(last) if last.end == bits.start => last.end = bits.end,
                        _ => pieces.push(bits),
                    }
                    has_value = false;
                    continue;
                }
                Operation::Register { register } | Operation::RegisterOffset { register, .. } => {
                    location.registers.push(register.0);
                }
                Operation::EntryValue { expression } => {
                    let mut inner = expression;
                    let (Operation::Register { register }
                    | Operation::RegisterOffset { register, .. }) =
                        Operation::parse(&mut inner, encoding).ok()?
                    else {
                        return None;
                    };
                    location.entry_registers.push(register.0);
                }
                Operation::FrameOffset { .. } | Operation::CallFrameCFA => {
                    location.reads_frame = true
                }
                _ => {}
            }
            has_value = true;
        }
        location.pieces.as_ref().map_or(has_value, |pieces| !pieces.is_empty()).then_some(location)
    }

    pub fn is_constant(&self) -> bool {
        self.registers.is_empty() && self.entry_registers.is_empty() && !self.reads_frame
    }

    pub fn covers(&self, bits: &Range<u64>) -> bool {
        let holds = |piece: &Range<u64>| piece.start <= bits.start && bits.end <= piece.end;
        self.pieces.as_ref().is_none_or(|pieces| pieces.iter().any(holds))
    }
}
