//! The module that is being shrunk.

use irlens_ir::{Edit, Module, Name, Symbol};
use irlens_verify::{CheckOptions, check_segment};
use rustc_hash::FxHashMap;

use crate::body::Body;
use crate::tidy::tidy;

/// A valid module in the layout that `tidy` gives, where no local value is numbered.
pub struct Subject {
    pub text: String,
    pub module: Module,
    /// The function that the judge looks at.
    pub function: Name,
    pub(crate) variable: Option<String>,
    pub(crate) bodies: Vec<Body>,
}

impl Subject {
    pub(crate) fn new(text: String, function: Name, variable: Option<String>) -> Option<Subject> {
        let module = Module::parse(text.clone());
        let has_error = |&id| {
            check_segment(&module, id, CheckOptions::default()).iter().any(|found| found.is_error())
        };
        if module.segment_ids().iter().any(has_error) {
            return None;
        }
        module.function_definition(&function)?;
        let mut mentions: FxHashMap<Symbol, usize> = FxHashMap::default();
        irlens_ir::tokens::symbols(&text)
            .filter(|symbol| matches!(symbol, Symbol::Global(_)))
            .for_each(|symbol| *mentions.entry(symbol).or_default() += 1);
        let bodies = module.functions().filter_map(|definition| {
            let function = module.lower(definition)?;
            let is_used = mentions.get(&Symbol::Global(function.name().clone())) > Some(&1);
            Some(Body { function, start: module.start_of(definition.segment_id), is_used })
        });
        let bodies = bodies.collect();
        Some(Subject { text, module, function, variable, bodies })
    }

    pub(crate) fn successor(&self, text: String) -> Option<Subject> {
        Subject::new(text, self.function.clone(), self.variable.clone())
    }

    /// The tidied text after `edits`.
    pub(crate) fn text_with(&self, edits: &[Edit]) -> String {
        tidy(&Module::parse(self.module.pieces_with(edits).collect::<String>()))
    }

    /// Adds a line to the module.
    pub(crate) fn append(&self, line: &str) -> Edit {
        Edit::insertion(self.module.len(), format!("{line}\n"))
    }

    /// How many instructions all functions have, records apart.
    pub fn instruction_count(&self) -> usize {
        self.bodies.iter().map(|body| body.function.all_instructions().count()).sum()
    }
}
