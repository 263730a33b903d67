//! A finding of the audit, with edits of the second version that mend it.

use irlens_ir::{Edit, Module, Name};
use serde::{Deserialize, Serialize};

use crate::compare::license;
use crate::{Cancel, CompareOptions, Engine, EngineKind, Error, Finding, apply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FixKind {
    /// Write the record of a lost variable.
    KeepRecord,
    /// Take the location off what has a wrong line.
    DropLine,
    /// Put that on line 0, in the scope that it has in common with the code around it.
    MergeLine,
}

#[derive(Clone, Debug)]
pub struct Fix {
    /// Placed in the second version.
    pub finding: Finding,
    pub kind: FixKind,
    pub edits: Vec<Edit>,
}

/// What Apply makes of `module`, and how to compare the two. None if the function `name` is gone.
pub(crate) fn applied(
    module: &Module,
    engine: &Engine,
    name: &Name,
    cancel: &Cancel,
) -> Result<Option<(Module, CompareOptions)>, Error> {
    let applied = apply(module, engine, Some(name), cancel)?.module;
    let license = license(engine.kind() == EngineKind::Opt, |fact| engine.pipeline().may(fact));
    let options = CompareOptions { license, cancel: cancel.clone(), ..CompareOptions::default() };
    Ok(applied.function_definition(name).is_some().then_some((applied, options)))
}
