//! What a pipeline means to one `opt`: how its passes nest, and how much of a module they see.

use std::sync::atomic::AtomicBool;

use crate::opt::pipeline::{self, Element};
use crate::opt::{Failure, FailureKind, Level, Opt, lock};

/// The level that an adaptor itself stands at. That of a pass has to be looked up.
pub(crate) fn adaptor_level(element: &Element) -> Option<Level> {
    match element.name() {
        _ if element.is_alias() => Some(Level::Module),
        "module" | "cgscc" | "function" | "repeat" => Some(Level::Module),
        "devirt" => Some(Level::Cgscc),
        "loop" | "loop-mssa" => Some(Level::Function),
        _ => None,
    }
}

/// LLVM takes the level of a whole list from its first element, and so rejects `loop-rotate,dce`
/// and aborts on `dce,licm`. Such a list gets its adaptors spelled out; any other is left as it is.
pub(crate) fn nest(elements: Vec<(Element, Level)>) -> Vec<Element> {
    let Some((first, first_level)) = elements.first() else { return Vec::new() };
    let has_memory_ssa = first.needs_memory_ssa();
    let is_accepted = elements.iter().all(|(element, level)| {
        let exists_at_every_level = matches!(element.name(), "function" | "repeat" | "verify");
        // LLVM wraps a pass of an inner level by itself, but not an adaptor.
        let fits =
            if element.inner.is_some() { level == first_level } else { level >= first_level };
        (fits || (exists_at_every_level && *first_level != Level::Loop))
            && (has_memory_ssa || !element.needs_memory_ssa())
    });
    let spell = |(element, level): (Element, Level)| {
        if is_accepted { element } else { element.lifted_from(level) }
    };
    elements.into_iter().map(spell).collect()
}

impl Opt {
    /// Whether the pipeline's result for a function depends only on that function and on what it
    /// names, so that a slice gives the same result as the whole module.
    pub fn is_function_local(&self, pipeline: &str, cancel: &AtomicBool) -> Result<bool, Failure> {
        self.are_function_local(&pipeline::parse(pipeline)?, cancel)
    }

    /// Whether `name` is a pass of this LLVM or of a plugin. An adaptor counts as one.
    pub fn has_pass(&self, name: &str) -> Result<bool, Failure> {
        let Ok([element]) = <[Element; 1]>::try_from(pipeline::parse(name).unwrap_or_default())
        else {
            return Ok(true);
        };
        Ok(self.level(&element, &AtomicBool::new(false))?.is_some())
    }

    fn are_function_local(&self, list: &[Element], cancel: &AtomicBool) -> Result<bool, Failure> {
        for element in list {
            let is_local = match (element.name(), &element.inner) {
                ("function" | "verify" | "no-op-module", _) => true,
                ("module" | "repeat", Some(inner)) => self.are_function_local(inner, cancel)?,
                // An unknown pass fails on a slice as it does on the module, only sooner.
                _ => self.level(element, cancel)?.is_none_or(|level| level >= Level::Function),
            };
            if !is_local {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The pipeline as it is given to `opt`.
    pub(crate) fn plan(&self, text: &str, cancel: &AtomicBool) -> Result<Vec<Element>, Failure> {
        let elements = pipeline::parse(text)?;
        if elements.len() < 2 {
            return Ok(elements);
        }
        let mut levelled = Vec::new();
        for element in &elements {
            match self.level(element, cancel)? {
                Some(level) => levelled.push((element.clone(), level)),
                None => return Ok(elements),
            }
        }
        Ok(nest(levelled))
    }

    /// `None` if this `opt` has no such pass.
    pub(crate) fn level(
        &self,
        element: &Element,
        cancel: &AtomicBool,
    ) -> Result<Option<Level>, Failure> {
        if let Some(level) = adaptor_level(element) {
            return Ok(Some(level));
        }
        if let Some(level) = self.passes()?.level(&element.spelling) {
            return Ok(Some(level));
        }
        if let Some(known) = lock(&self.levels).get(&element.spelling) {
            return Ok(*known);
        }
        // A plugin's pass is in no list, but parses only at its own level or an outer one.
        let mut found = None;
        for level in [Level::Loop, Level::Function, Level::Cgscc, Level::Module] {
            let arguments = [
                format!("-passes={}", element.clone().lifted_from(level)),
                "-opt-bisect-limit=0".to_owned(),
                "-disable-output".to_owned(),
            ];
            match self.ask(&arguments, "", cancel) {
                Err(failure) if failure.kind == FailureKind::Pipeline => continue,
                Err(failure) if !failure.is_of_a_pass() => return Err(failure),
                _ => found = Some(level),
            }
            break;
        }
        lock(&self.levels).insert(element.spelling.clone(), found);
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opt::PassList;

    fn nested(text: &str) -> String {
        let list = PassList::sample();
        let levelled = pipeline::parse(text).unwrap().into_iter().map(|element| {
            let level = adaptor_level(&element).or(list.level(&element.spelling)).unwrap();
            (element, level)
        });
        pipeline::print(&nest(levelled.collect()))
    }

    #[test]
    fn leaves_alone_what_llvm_accepts() {
        for text in ["dce,loop-rotate,verify", "licm,indvars", "globalopt,dce", "dce,loop(licm)"] {
            assert_eq!(nested(text), text);
        }
    }

    #[test]
    fn spells_out_the_adaptors_of_any_other_list() {
        assert_eq!(nested("loop-rotate,dce"), "function(loop(loop-rotate)),function(dce)");
        assert_eq!(nested("dce,licm"), "function(dce),function(loop-mssa(licm))");
        assert_eq!(nested("globalopt,loop(indvars)"), "globalopt,function(loop(indvars))");
        assert_eq!(nested("mem2reg,inline"), "function(mem2reg),cgscc(inline)");
    }
}
