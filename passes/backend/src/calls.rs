//! What depends on the processor: which instructions call, and which registers survive a call.

use iced_x86::{Decoder, DecoderOptions, Mnemonic};
use object::Architecture;

/// The return address of each call in a function's `code`, or nothing if the processor's instructions
/// are not known here. DWARF's call sites would not do: rustc writes none, and clang not all.
pub(crate) fn return_addresses(
    architecture: Architecture,
    start: u64,
    code: &[u8],
) -> Option<Vec<u64>> {
    let x86 = |bitness| {
        let instructions = Decoder::with_ip(bitness, code, start, DecoderOptions::NONE).into_iter();
        instructions
            .filter(|it| it.mnemonic() == Mnemonic::Call)
            .map(|call| call.next_ip())
            .collect()
    };
    match architecture {
        Architecture::X86_64 | Architecture::X86_64_X32 => Some(x86(64)),
        Architecture::I386 => Some(x86(32)),
        Architecture::Aarch64 => {
            let is_bl_or_blr =
                |word: u32| word & 0xfc00_0000 == 0x9400_0000 || word & 0xffff_fc1f == 0xd63f_0000;
            let words = code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
            let calls = (1..).zip(words).filter(|(_, word)| is_bl_or_blr(*word));
            Some(calls.map(|(count, _)| start.wrapping_add(4 * count)).collect())
        }
        _ => None,
    }
}

/// Whether the C calling convention lets a callee overwrite the register with this DWARF number.
pub(crate) fn callee_may_overwrite(architecture: Architecture, register: u16) -> bool {
    match architecture {
        Architecture::X86_64 | Architecture::X86_64_X32 => !matches!(register, 3 | 6 | 7 | 12..=16),
        Architecture::I386 => !matches!(register, 3..=8),
        Architecture::Aarch64 => !matches!(register, 19..=29 | 31 | 72..=79),
        Architecture::Riscv32 | Architecture::Riscv64 => {
            !matches!(register, 2..=4 | 8 | 9 | 18..=27 | 40 | 41 | 50..=59)
        }
        _ => false,
    }
}
