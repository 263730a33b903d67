//! The names that numbered values get in print.

use std::fmt::{self, Display};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::renumber::consecutive;
use crate::{Function, Name, Spelling, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// Numbers stay, so that a diff shows only real change. One that has moved out of order becomes
    /// a name. This leaves gaps, which LLVM accepts from release 18 on.
    Keep,
    /// Like `Keep` if the function shows that its LLVM accepts gaps; else the gaps are closed.
    Portable,
}

pub(super) struct Names<'a> {
    function: &'a Function,
    changed: FxHashMap<Value, Name>,
}

impl<'a> Names<'a> {
    pub fn as_they_are(function: &'a Function) -> Names<'a> {
        Names { function, changed: FxHashMap::default() }
    }

    pub fn new(function: &'a Function, numbering: Numbering) -> Names<'a> {
        let mut numbered = numbered_values(function);
        let mut names = Names::as_they_are(function);
        // This is done under either numbering, so that no name depends on the debug info.
        if !numbered.is_sorted_by_key(|entry| entry.1) {
            let kept = longest_rising(&numbered);
            let named = function.named_values().filter_map(|(_, name)| name.text());
            let taken: FxHashSet<&str> = named.collect();
            for (value, number) in numbered.extract_if(.., |entry| !kept.contains(&entry.1)) {
                let mut name = format!("v{number}");
                while taken.contains(name.as_str()) {
                    name.push('_');
                }
                names.changed.insert(value, Name::from(name.as_str()));
            }
        }
        if numbering == Numbering::Portable && !keeps_gaps(function) {
            let moved = consecutive(numbered, |_| None).filter(|((_, old), new)| old != new);
            names.changed.extend(moved.map(|((value, _), new)| (value, Name::Number(new))));
        }
        names
    }

    #[inline]
    pub fn is_changed(&self, value: Value) -> bool {
        !self.changed.is_empty() && self.changed.contains_key(&value)
    }

    pub fn name(&self, value: Value) -> Option<&Name> {
        self.changed.get(&value).or_else(|| self.function.name_of(value))
    }

    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |out| match self.changed.get(&value) {
            Some(name) => write!(out, "%{name}"),
            None => self.function.display(value).fmt(out),
        })
    }

    pub fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |out| {
            write!(out, "{} {}", self.function.type_of(value), self.value(value))
        })
    }
}

fn numbered_values(function: &Function) -> Vec<(Value, u32)> {
    function.named_values().filter_map(|(value, name)| Some((value, name.number()?))).collect()
}

/// Records and gaps both came with LLVM 18 or later. A `blockaddress` elsewhere pins a number.
fn keeps_gaps(function: &Function) -> bool {
    let arguments = function.arguments.iter().map(|argument| &argument.name);
    let blocks = function.blocks.values().map(|block| &block.name);
    let results = function.instructions.values().filter_map(|result| result.name.as_ref());
    let numbers = arguments.chain(blocks).chain(results).filter_map(Name::number).map(u64::from);
    let (count, end) =
        numbers.fold((0, 0), |(count, end), number| (count + 1, end.max(number + 1)));
    count < end
        || function.spelling() == Some(Spelling::Record)
        || function.blocks.values().any(|block| block.address_taken && block.name.text().is_none())
}

/// The numbers of a longest rising subsequence, by patience sorting.
fn longest_rising(numbered: &[(Value, u32)]) -> FxHashSet<u32> {
    let mut tails: Vec<usize> = Vec::new();
    let mut before: Vec<Option<usize>> = Vec::with_capacity(numbered.len());
    for (index, &(_, number)) in numbered.iter().enumerate() {
        let length = tails.partition_point(|&tail| numbered[tail].1 < number);
        before.push(length.checked_sub(1).map(|previous| tails[previous]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    std::iter::successors(tails.last().copied(), |&index| before[index])
        .map(|index| numbered[index].1)
        .collect()
}
