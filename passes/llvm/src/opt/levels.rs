//! Asking one `opt` at which level each pass of a pipeline runs.

use crate::opt::pipeline::Element;
use crate::opt::program::lock;
use crate::opt::{Failure, FailureKind, Level, Opt, PassList, Pipeline};

impl Opt {
    /// LLVM does not list the passes of plugins.
    pub fn passes(&self) -> Result<&PassList, Failure> {
        if let Some(list) = self.passes.get() {
            return Ok(list);
        }
        let finished = self.ask(&["-print-passes".to_owned()])?;
        Ok(self.passes.get_or_init(|| PassList::parse(&finished.output)))
    }

    /// The pipeline with the level of each pass that this `opt` or a plugin has.
    pub fn resolve(&self, mut pipeline: Pipeline) -> Result<Pipeline, Failure> {
        self.set_levels(&mut pipeline.elements)?;
        Ok(pipeline)
    }

    fn set_levels(&self, elements: &mut [Element]) -> Result<(), Failure> {
        for element in elements {
            if let Some(inner) = &mut element.inner {
                self.set_levels(inner)?;
            }
            if element.level.is_none() {
                element.level = self.level(element)?;
            }
        }
        Ok(())
    }

    fn level(&self, element: &Element) -> Result<Option<Level>, Failure> {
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
                format!("-passes={}", element.clone().at(level).lifted()),
                "-opt-bisect-limit=0".to_owned(),
                "-disable-output".to_owned(),
            ];
            match self.ask(&arguments) {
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

    fn nested(text: &str) -> String {
        let (list, mut pipeline) = (PassList::sample(), Pipeline::parse(text).unwrap());
        pipeline
            .elements
            .iter_mut()
            .for_each(|it| it.level = it.level.or(list.level(&it.spelling)));
        crate::opt::pipeline::print(&pipeline.nested())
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
