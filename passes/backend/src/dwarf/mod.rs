//! The DWARF of an object file, read once into what the questions need.

mod entries;
mod fields;
mod lines;
mod location;
mod scopes;
mod typing;

use gimli::{Dwarf, DwarfSections, EndianSlice};

use crate::error::Error;
use crate::image::Image;
use entries::Entries;
pub(crate) use lines::Lines;
pub(crate) use location::Location;
pub(crate) use scopes::{Declared, Function, Scope};

pub(crate) fn read(image: &Image) -> Result<(Lines, Vec<Function>), Error> {
    let sections = DwarfSections::load(|id| image.debug_section(id.name()))?;
    let dwarf: Dwarf<_> = sections.borrow(|section| EndianSlice::new(section, image.endian()));
    let entries = Entries::read(&dwarf)?;
    if entries.units.is_empty() {
        return Err(Error::NoDebugInfo);
    }
    if entries.units.iter().any(|unit| unit.dwo_id.is_some()) {
        return Err(Error::Split);
    }
    let lines = Lines::read(&entries)?;
    let functions = scopes::functions(&entries, &lines)?;
    Ok((lines, functions))
}
