//! A pipeline taken apart into single passes, each of which can be run alone.

use std::collections::HashMap;

use crate::opt::pipeline::{Level, base_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pass {
    /// What `-passes=` takes, without parameters. A pass that has no name goes by its class.
    pub name: String,
    /// Pipelines that run it alone, with the adaptors and parameters it had. A watched trace cannot
    /// tell the uses of one pass apart, and lists each.
    pub pipelines: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Stage {
    pub name: String,
    /// The pass alone in its adaptors, fit to stand in a module pipeline.
    pub pipeline: String,
    /// `None` if `-passes=` cannot name it, as when a plugin adds it to `default<O2>`.
    pub level: Option<Level>,
    /// Whether an adaptor runs it unasked.
    pub is_implied: bool,
}

#[derive(Debug, Default)]
pub(crate) struct NamedStages {
    /// The pipeline in one piece, fit to stand in a module pipeline.
    pub whole: String,
    pub stages: Vec<Stage>,
    /// Whether passes take turns within a loop nest or along the call graph, so that running each
    /// over the whole module before the next may give another result.
    pub interleaves: bool,
    /// Pass names by class.
    pub names: HashMap<String, String>,
}

impl NamedStages {
    pub fn pass(&self, class: &str) -> Pass {
        self.pass_named(match base_name(class) {
            "RequireAnalysisPass" => "require",
            "InvalidateAnalysisPass" => "invalidate",
            _ => self.names.get(class).map_or(class, String::as_str),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.stages.iter().any(|stage| stage.name == name)
    }

    pub fn pass_named(&self, name: &str) -> Pass {
        let mut pipelines = Vec::new();
        for stage in self.stages.iter().filter(|stage| stage.name == name) {
            if stage.level.is_some() && !pipelines.contains(&stage.pipeline) {
                pipelines.push(stage.pipeline.clone());
            }
        }
        Pass { name: name.to_owned(), pipelines }
    }
}

/// The class in a line that `-debug-pass-manager` prints.
pub(crate) fn announced_class(line: &str) -> Option<&str> {
    Some(announcement(line)?.0)
}

/// The class in such a line, and what the pass runs on.
pub(crate) fn announcement(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start();
    let rest = rest.strip_prefix("Running pass: ").or(rest.strip_prefix("Skipping pass: "))?;
    rest.split_once(" on ")
}
