//! The entries of all units as one tree, in which references can be followed.

use gimli::{
    AttributeValue, DebuggingInformationEntry, DwAt, DwTag, Dwarf, EndianSlice, RunTimeEndian,
    Unit, UnitRef,
};

pub(super) type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

/// No compiler nests entries or chains references further. It ends the circles of a damaged file.
pub(super) const MAX_DEPTH: usize = 400;

pub(super) struct Entries<'a> {
    pub dwarf: &'a Dwarf<Reader<'a>>,
    pub units: Vec<Unit<Reader<'a>>>,
    /// In the order of their offsets.
    nodes: Vec<Node<'a>>,
}

struct Node<'a> {
    unit: usize,
    offset: usize,
    raw: DebuggingInformationEntry<Reader<'a>>,
    children: Vec<usize>,
}

impl<'a> Entries<'a> {
    pub fn read(dwarf: &'a Dwarf<Reader<'a>>) -> gimli::Result<Self> {
        let (mut units, mut nodes) = (Vec::new(), Vec::<Node>::new());
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let mut parents: Vec<usize> = Vec::new();
            let mut cursor = unit.entries();
            while let Some(raw) = cursor.next_dfs()? {
                let index = nodes.len();
                parents.truncate(usize::try_from(raw.depth()).unwrap_or(0));
                if let Some(&parent) = parents.last().filter(|_| parents.len() < MAX_DEPTH) {
                    nodes[parent].children.push(index);
                }
                parents.push(index);
                let offset = unit.header.offset().0 + raw.offset().0;
                nodes.push(Node {
                    unit: units.len(),
                    offset,
                    raw: raw.clone(),
                    children: Vec::new(),
                });
            }
            units.push(unit);
        }
        Ok(Entries { dwarf, units, nodes })
    }

    pub fn all(&'a self) -> impl Iterator<Item = Entry<'a>> {
        (0..self.nodes.len()).map(|index| Entry { entries: self, index })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    entries: &'a Entries<'a>,
    pub index: usize,
}

impl<'a> Entry<'a> {
    fn node(self) -> &'a Node<'a> {
        &self.entries.nodes[self.index]
    }

    pub fn tag(self) -> DwTag {
        self.node().raw.tag()
    }

    pub fn unit_index(self) -> usize {
        self.node().unit
    }

    pub fn unit(self) -> UnitRef<'a, Reader<'a>> {
        self.entries.units[self.unit_index()].unit_ref(self.entries.dwarf)
    }

    pub fn children(self) -> impl Iterator<Item = Entry<'a>> {
        self.node().children.iter().map(move |&index| Entry { index, ..self })
    }

    pub fn value(self, name: DwAt) -> Option<AttributeValue<Reader<'a>>> {
        self.node().raw.attr_value(name)
    }

    pub fn number(self, name: DwAt) -> Option<u64> {
        self.node().raw.attr(name)?.udata_value()
    }

    pub fn small_number(self, name: DwAt) -> u32 {
        self.number(name).and_then(|number| number.try_into().ok()).unwrap_or(0)
    }

    pub fn address(self, name: DwAt) -> Option<u64> {
        self.unit().attr_address(self.value(name)?).ok()?
    }

    pub fn ranges(self) -> gimli::Result<Vec<std::ops::Range<u64>>> {
        self.unit()
            .die_ranges(&self.node().raw)?
            .map(|range| range.map(|range| range.begin..range.end))
            .collect()
    }

    pub fn follow(self, name: DwAt) -> Option<Entry<'a>> {
        let offset = match self.value(name)? {
            AttributeValue::UnitRef(offset) => {
                self.unit().header.offset().0.checked_add(offset.0)?
            }
            AttributeValue::DebugInfoRef(offset) => offset.0,
            _ => return None,
        };
        let index = self.entries.nodes.binary_search_by_key(&offset, |node| node.offset).ok()?;
        Some(Entry { index, ..self })
    }

    /// The entry that has this attribute: this one, or the one that it is an instance or definition of.
    pub fn holder(self, name: DwAt) -> Option<Entry<'a>> {
        let next = |it: &Self| {
            it.follow(gimli::DW_AT_abstract_origin)
                .or_else(|| it.follow(gimli::DW_AT_specification))
        };
        std::iter::successors(Some(self), next)
            .take(MAX_DEPTH)
            .find(|entry| entry.node().raw.has_attr(name))
    }

    fn text(self, name: DwAt) -> Option<String> {
        let holder = self.holder(name)?;
        Some(holder.unit().attr_string(holder.value(name)?).ok()?.to_string_lossy().into_owned())
    }

    pub fn name(self) -> Option<String> {
        self.text(gimli::DW_AT_name)
    }

    pub fn linkage_name(self) -> Option<String> {
        let mangled = self
            .text(gimli::DW_AT_linkage_name)
            .or_else(|| self.text(gimli::DW_AT_MIPS_linkage_name));
        mangled.or_else(|| self.name())
    }

    pub fn type_entry(self) -> Option<Entry<'a>> {
        self.holder(gimli::DW_AT_type)?.follow(gimli::DW_AT_type)
    }
}
