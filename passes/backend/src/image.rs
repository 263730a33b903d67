//! An object file as the linker would lay it out.
//!
//! Every section of an ELF object starts at address 0, so with one section to a function all the
//! functions overlap. Each gets an address of its own here, and the DWARF is relocated to match.

use std::borrow::Cow;
use std::ops::Range;

use gimli::{Endianity, RunTimeEndian};
use object::{
    Architecture, BinaryFormat, CompressionFormat, Object, ObjectKind, ObjectSection, ObjectSymbol,
    RelocationKind, RelocationTarget, SectionIndex, SectionKind,
};
use rustc_hash::FxHashMap;

use crate::error::Error;

/// No code lies at 0, where DWARF sees the end of a list.
const FIRST_ADDRESS: u64 = 0x1000;

pub(crate) struct Image<'a> {
    file: object::File<'a>,
    /// What is added to the addresses in each section of code.
    shifts: FxHashMap<SectionIndex, u64>,
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut image = Image { file: object::File::parse(bytes)?, shifts: FxHashMap::default() };
        if image.needs_relocating() {
            let mut next = FIRST_ADDRESS;
            for section in
                image.file.sections().filter(|section| section.kind() == SectionKind::Text)
            {
                image.shifts.insert(section.index(), next);
                // The gap keeps the end of one section from being the start of the next.
                next = next.saturating_add(section.size()).saturating_add(16);
            }
        }
        Ok(image)
    }

    /// A Mach-O object has its sections laid out, and its DWARF holds those addresses.
    fn needs_relocating(&self) -> bool {
        self.file.format() == BinaryFormat::Elf && self.file.kind() == ObjectKind::Relocatable
    }

    pub fn architecture(&self) -> Architecture {
        self.file.architecture()
    }

    pub fn endian(&self) -> RunTimeEndian {
        if self.file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big }
    }

    fn shift(&self, section: Option<SectionIndex>) -> u64 {
        section.and_then(|section| self.shifts.get(&section)).copied().unwrap_or(0)
    }

    /// Each section of code, with its address.
    pub fn code(&self) -> Vec<(u64, Vec<u8>)> {
        let sections = self.file.sections().filter(|section| section.kind() == SectionKind::Text);
        let placed = sections.filter_map(|section| {
            Some((
                section.address().wrapping_add(self.shift(Some(section.index()))),
                section.data().ok()?.to_vec(),
            ))
        });
        let mut code: Vec<_> = placed.filter(|(_, bytes)| !bytes.is_empty()).collect();
        code.sort_by_key(|(address, _)| *address);
        code
    }

    /// A section of DWARF, relocated. It is empty if there is none.
    pub fn debug_section(&self, name: &str) -> Result<Cow<'a, [u8]>, Error> {
        // Type units have sections of the same name, which come before that of the compile unit.
        let last = self.file.sections().filter(|section| section.name() == Ok(name)).last();
        let Some(section) = last.or_else(|| self.file.section_by_name(name)) else {
            return Ok(Cow::Borrowed(&[]));
        };
        if section.compressed_file_range()?.format != CompressionFormat::None {
            return Err(Error::Compressed);
        }
        let mut data = Cow::Borrowed(section.data()?);
        if !self.needs_relocating() {
            return Ok(data);
        }
        for (offset, relocation) in section.relocations() {
            let (RelocationKind::Absolute, RelocationTarget::Symbol(symbol)) =
                (relocation.kind(), relocation.target())
            else {
                // Elsewhere this is the offset of a thread-local variable, which no answer needs.
                if name == ".debug_line" {
                    return Err(Error::Relaxed);
                }
                continue;
            };
            let symbol = self.file.symbol_by_index(symbol)?;
            let target = symbol.address().wrapping_add(self.shift(symbol.section_index()));
            let start = usize::try_from(offset).unwrap_or(usize::MAX);
            let field: Range<usize> =
                start..start.saturating_add(usize::from(relocation.size() / 8));
            if let Some(field) =
                data.to_mut().get_mut(field).filter(|field| (1..=8).contains(&field.len()))
            {
                let implicit = if relocation.has_implicit_addend() {
                    self.endian().read_uint(field)
                } else {
                    0
                };
                let value = target.wrapping_add_signed(relocation.addend()).wrapping_add(implicit);
                let size = field.len();
                match self.endian() {
                    RunTimeEndian::Little => field.copy_from_slice(&value.to_le_bytes()[..size]),
                    RunTimeEndian::Big => field.copy_from_slice(&value.to_be_bytes()[8 - size..]),
                }
            }
        }
        Ok(data)
    }
}
