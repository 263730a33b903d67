//! What the user can set, in an editor or on the command line.

use irlens_verify::CheckOptions;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The `opt` to run. Absent or empty means the newest on `PATH`.
    pub opt: Option<String>,
    pub opt_arguments: Vec<String>,
    pub plugins: Vec<String>,
    /// In seconds. Absent means a limit that grows with the input.
    pub opt_timeout: Option<f64>,
    /// In MiB. Absent means a limit that grows with the input.
    pub opt_memory: Option<u64>,
    /// The second `opt` of a comparison of engines.
    pub other_opt: Option<String>,
    pub llvm_version: Option<u32>,
    pub inlay_hints: InlayHints,
    /// More pipelines to offer as code actions.
    pub pipelines: Vec<String>,
    /// Whether an open lit test is run as the user types. Absent means that it is.
    pub live_tests: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct InlayHints {
    pub variables: bool,
    pub locations: bool,
    pub types: bool,
}

impl Default for InlayHints {
    fn default() -> InlayHints {
        InlayHints { variables: true, locations: true, types: true }
    }
}

impl Settings {
    pub fn check_options(&self) -> CheckOptions {
        let of_opt = || Some(self.names_opt().then(|| self.known_opt())??.version().major);
        CheckOptions { llvm_version: self.llvm_version.or_else(of_opt) }
    }
}
