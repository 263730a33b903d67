//! The table of what is known of each pass, against the passes that LLVM has.

use irlens_harness::tool;
use irlens_llvm::opt::Fact::*;
use irlens_llvm::opt::{PassList, passes_with};

use super::RELEASES;

#[test]
fn every_name_is_a_pass_of_some_release() {
    let lists = RELEASES.map(|opt| PassList::parse(&tool(opt, &["-print-passes"], "").success()));
    // The passes of a target are in no list.
    let is_of_bpf = |name: &str| {
        let arguments = ["-mtriple=bpf", "-disable-output", "-passes", name];
        tool("opt-22", &arguments, "").status == 0
    };
    let facts = [
        IsAlias,
        ReadsDebugInfo,
        Instruments,
        ChangesParameters,
        Inlines,
        NotesResults,
        NeedsMemorySsa,
    ];
    for name in facts.into_iter().flat_map(passes_with) {
        assert!(lists.iter().any(|list| list.level(name).is_some()) || is_of_bpf(name), "{name}");
    }
}
