//! An input, and the places in it that the benchmark works on.

use std::cell::OnceCell;

use irlens_ir::{EntityKind, Module, Span};

use crate::measure::{self, Cost, RUNS};

pub struct Subject {
    pub name: String,
    pub path: String,
    pub text: String,
    /// From the smallest to the largest.
    pub functions: Vec<(String, Span)>,
    pub metadata: Vec<Span>,
    verify: OnceCell<Cost>,
}

impl Subject {
    pub fn new(input: &str) -> Subject {
        let path = if input.ends_with(".ll") {
            irlens_harness::root().join(input)
        } else {
            irlens_harness::input(input)
        };
        let text = std::fs::read_to_string(&path).expect("the input is readable text");
        let module = Module::parse(text.as_str());
        let functions = module
            .functions()
            .filter_map(|found| Some((found.entity.global()?.name.plain(), module.span_of(found))));
        let mut functions: Vec<(String, Span)> = functions.collect();
        functions.sort_by_key(|function| function.1.len());
        let metadata = module
            .definitions()
            .filter(|found| matches!(found.entity.kind, EntityKind::Metadata(..)));
        Subject {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            path: path.display().to_string(),
            metadata: metadata.map(|found| module.span_of(found)).collect(),
            text,
            functions,
            verify: OnceCell::new(),
        }
    }

    /// The baseline of most rows.
    pub fn verify(&self) -> Cost {
        *self.verify.get_or_init(|| {
            measure::command("opt-22", &["-passes=verify", "-disable-output", &self.path], RUNS)
        })
    }

    /// The functions nearest to the median size.
    pub fn median_functions(&self) -> &[(String, Span)] {
        let middle = self.functions.len() / 2;
        &self.functions[middle.saturating_sub(10)..self.functions.len().min(middle + 11)]
    }

    pub fn largest_function(&self) -> &[(String, Span)] {
        &self.functions[self.functions.len() - 1..]
    }
}

/// Up to `count` items, evenly spaced.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let step = items.len().div_ceil(count).max(1);
    items.iter().skip(step / 2).step_by(step)
}
