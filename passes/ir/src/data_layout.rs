//! The `target datalayout` string.

use std::collections::BTreeMap;

/// A `target datalayout` string. Parts that cannot be read keep their defaults; the verifier
/// reports them.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pub text: Box<str>,
    pub big_endian: bool,
    pub program_space: u32,
    pub alloca_space: u32,
    pub global_space: u32,
    /// The widths of the target's integer registers.
    pub native_ints: Vec<u32>,
    pub non_integral_spaces: Vec<u32>,
    /// The address spaces in which every bit of `null` is set.
    pub all_ones_null_spaces: Vec<u32>,
    pub(crate) aligns_vectors_as_elements: bool,
    pointers: BTreeMap<u32, PointerSpec>,
    /// The ABI alignment in bits, by `i`, `f` or `v` and width.
    pub(crate) alignments: BTreeMap<(u8, u64), u64>,
    pub(crate) aggregate_alignment: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PointerSpec {
    bits: u32,
    pub(crate) alignment: u64,
    index_bits: u32,
}

impl DataLayout {
    pub fn parse(text: &str) -> DataLayout {
        const DEFAULTS: &str =
            "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128";
        let mut layout = DataLayout {
            text: text.into(),
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            global_space: 0,
            native_ints: Vec::new(),
            non_integral_spaces: Vec::new(),
            all_ones_null_spaces: Vec::new(),
            aligns_vectors_as_elements: false,
            pointers: BTreeMap::new(),
            alignments: BTreeMap::new(),
            aggregate_alignment: 0,
        };
        for part in DEFAULTS.split('-').chain(text.split('-')) {
            layout.read(part);
        }
        layout
    }

    fn read(&mut self, part: &str) -> Option<()> {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let letters = &part.as_bytes()[..part.len() - rest.len()];
        let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
        // An address space may have a name, as in `p3(local):32:32`.
        let unnamed = rest.split(':').filter_map(|text| text.split('(').next());
        let numbers: Vec<u32> = unnamed.map(number).collect::<Option<_>>()?;
        match (letters, &numbers[..]) {
            (b"e" | b"E", _) => self.big_endian = letters == b"E",
            (b"ve", _) => self.aligns_vectors_as_elements = true,
            (b"P", &[space]) => self.program_space = space,
            (b"A", &[space]) => self.alloca_space = space,
            (b"G", &[space]) => self.global_space = space,
            (b"n", _) => self.native_ints = numbers,
            (b"ni", [_, spaces @ ..]) => self.non_integral_spaces.extend(spaces),
            (b"a", &[_, alignment, ..]) => self.aggregate_alignment = alignment.into(),
            ([b'p', flags @ ..], &[space, bits @ 1..=u32::MAX, alignment, ..]) => {
                let index_bits = numbers.get(4).copied().filter(|&bits| bits > 0).unwrap_or(bits);
                self.pointers
                    .insert(space, PointerSpec { bits, alignment: alignment.into(), index_bits });
                if flags.contains(&b'o') {
                    self.all_ones_null_spaces.push(space);
                }
                if flags.contains(&b'u') || flags.contains(&b'e') {
                    self.non_integral_spaces.push(space);
                }
            }
            (&[letter @ (b'i' | b'f' | b'v')], &[bits, alignment, ..]) => {
                self.alignments.insert((letter, bits.into()), alignment.into());
            }
            _ => {}
        }
        Some(())
    }

    pub(crate) fn pointer(&self, space: u32) -> PointerSpec {
        *self.pointers.get(&space).unwrap_or(&self.pointers[&0])
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }
}
