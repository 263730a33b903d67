//! Functions, their blocks and their variables, nested as gdb nests them.

use std::ops::Range;

use gimli::AttributeValue;
use rustc_hash::FxHashSet;

use super::entries::{Entries, Entry};
use super::fields::{Leaf, leaves, size_in_bits};
use super::lines::Lines;
use super::location::Location;
use crate::stop::{InlinedCall, Place};

pub(crate) struct Function {
    pub linkage_name: String,
    pub scope: Scope,
    pub call_sites: Vec<CallSite>,
}

#[derive(Default)]
pub(crate) struct Scope {
    pub ranges: Vec<Range<u64>>,
    /// The call whose inlined body this is.
    pub call: Option<InlinedCall>,
    pub variables: Vec<Declared>,
    children: Vec<Scope>,
}

pub(crate) struct Declared {
    pub name: String,
    pub line: u32,
    pub is_parameter: bool,
    pub locations: Vec<(Range<u64>, Location)>,
    /// Read only if some location comes in pieces.
    pub leaves: Vec<Leaf>,
}

pub(crate) struct CallSite {
    pub callee: Option<String>,
    /// A tail call has none.
    pub return_address: Option<u64>,
    /// Registers that hold arguments, and how the caller can still compute each.
    pub arguments: Vec<(u16, Location)>,
}

impl Function {
    pub fn start(&self) -> u64 {
        self.scope.ranges[0].start
    }

    /// The scopes around an address, outermost first.
    pub fn scopes_at(&self, address: u64) -> Vec<&Scope> {
        std::iter::successors(Some(&self.scope), |scope| {
            scope.children.iter().find(|it| it.contains(address))
        })
        .collect()
    }
}

impl Declared {
    pub fn location_at(&self, address: u64) -> Option<&Location> {
        self.locations
            .iter()
            .find(|(range, _)| range.contains(&address))
            .map(|(_, location)| location)
    }
}

impl Scope {
    pub fn contains(&self, address: u64) -> bool {
        self.ranges.iter().any(|range| range.contains(&address))
    }
}

pub(super) fn functions<'a>(
    entries: &'a Entries<'a>,
    lines: &Lines,
) -> gimli::Result<Vec<Function>> {
    let mut functions = Vec::new();
    for entry in entries.all().filter(|entry| entry.tag() == gimli::DW_TAG_subprogram) {
        let mut call_sites = Vec::new();
        if !entry.ranges()?.is_empty() {
            let scope = scope(entry, lines, &mut call_sites)?;
            functions.push(Function {
                linkage_name: entry.linkage_name().unwrap_or_default(),
                scope,
                call_sites,
            });
        }
    }
    Ok(functions)
}

fn scope(entry: Entry, lines: &Lines, call_sites: &mut Vec<CallSite>) -> gimli::Result<Scope> {
    let mut own = Scope { ranges: entry.ranges()?, ..Scope::default() };
    if entry.tag() == gimli::DW_TAG_inlined_subroutine {
        let at = Place {
            file: lines.file(entry.unit_index(), entry.number(gimli::DW_AT_call_file).unwrap_or(0)),
            line: entry.small_number(gimli::DW_AT_call_line),
            column: entry.small_number(gimli::DW_AT_call_column),
        };
        own.call = Some(InlinedCall { callee: entry.name().unwrap_or_default(), at });
    }
    for child in entry.children() {
        match child.tag() {
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                own.variables.extend(declared(child)?)
            }
            gimli::DW_TAG_inlined_subroutine => own.children.push(scope(child, lines, call_sites)?),
            gimli::DW_TAG_lexical_block => {
                let block = scope(child, lines, call_sites)?;
                // gdb makes no block of one that has no code or declares nothing.
                if block.ranges.is_empty() || block.variables.is_empty() {
                    own.variables.extend(block.variables);
                    own.children.extend(block.children);
                } else {
                    own.children.push(block);
                }
            }
            gimli::DW_TAG_call_site | gimli::DW_TAG_GNU_call_site => {
                call_sites.push(call_site(child))
            }
            _ => {}
        }
    }
    if let Some(origin) = entry.follow(gimli::DW_AT_abstract_origin) {
        let mut instantiated = FxHashSet::default();
        origins_below(entry, &mut instantiated);
        inherit(origin, &instantiated, &mut own.variables)?;
    }
    Ok(own)
}

fn origins_below(entry: Entry, origins: &mut FxHashSet<usize>) {
    for child in entry.children() {
        origins.extend(child.follow(gimli::DW_AT_abstract_origin).map(|origin| origin.index));
        if child.tag() == gimli::DW_TAG_lexical_block {
            origins_below(child, origins);
        }
    }
}

/// Adds the variables that only the abstract function has. Its blocks have no code, so gdb shows their
/// variables in the scope around them.
fn inherit(
    origin: Entry,
    instantiated: &FxHashSet<usize>,
    variables: &mut Vec<Declared>,
) -> gimli::Result<()> {
    for child in origin.children().filter(|child| !instantiated.contains(&child.index)) {
        match child.tag() {
            gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter => {
                variables.extend(declared(child)?)
            }
            gimli::DW_TAG_lexical_block => inherit(child, instantiated, variables)?,
            _ => {}
        }
    }
    Ok(())
}

fn declared(entry: Entry) -> gimli::Result<Option<Declared>> {
    let Some(name) = entry.name() else { return Ok(None) };
    let (unit, everywhere) = (entry.unit(), 0..u64::MAX);
    let mut locations = Vec::new();
    match entry.value(gimli::DW_AT_location) {
        Some(AttributeValue::Exprloc(expression)) => {
            locations
                .extend(Location::read(expression, unit).map(|location| (everywhere, location)));
        }
        Some(list) => {
            if let Some(mut list) = unit.attr_locations(list)? {
                while let Some(item) = list.next()? {
                    let range = item.range.begin..item.range.end;
                    locations
                        .extend(Location::read(item.data, unit).map(|location| (range, location)));
                }
            }
        }
        // A value without bits needs no place.
        None if entry.holder(gimli::DW_AT_const_value).is_some()
            || size_in_bits(entry) == Some(0) =>
        {
            locations.push((everywhere, Location::default()))
        }
        None => {}
    }
    let has_pieces = locations.iter().any(|(_, location)| location.pieces.is_some());
    Ok(Some(Declared {
        name,
        line: entry
            .holder(gimli::DW_AT_decl_line)
            .map_or(0, |holder| holder.small_number(gimli::DW_AT_decl_line)),
        is_parameter: entry.tag() == gimli::DW_TAG_formal_parameter,
        locations,
        leaves: if has_pieces { leaves(entry) } else { Vec::new() },
    }))
}

/// Each attribute has its name of DWARF 5, and that of the GNU extension to DWARF 4.
fn call_site(entry: Entry) -> CallSite {
    let location =
        |entry: Entry, name| Location::read(entry.value(name)?.exprloc_value()?, entry.unit());
    let argument = |entry| {
        let value = location(entry, gimli::DW_AT_call_value)
            .or_else(|| location(entry, gimli::DW_AT_GNU_call_site_value));
        Some((*location(entry, gimli::DW_AT_location)?.registers.first()?, value?))
    };
    let callee = entry
        .follow(gimli::DW_AT_call_origin)
        .or_else(|| entry.follow(gimli::DW_AT_abstract_origin));
    let is_tail = entry
        .value(gimli::DW_AT_call_tail_call)
        .or_else(|| entry.value(gimli::DW_AT_GNU_tail_call))
        .is_some();
    let return_address =
        entry.address(gimli::DW_AT_call_return_pc).or_else(|| entry.address(gimli::DW_AT_low_pc));
    CallSite {
        callee: callee.and_then(Entry::linkage_name),
        return_address: return_address.filter(|_| !is_tail),
        arguments: entry.children().filter_map(argument).collect(),
    }
}
