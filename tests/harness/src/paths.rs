//! Where test data lies. What is missing fails the test; nothing is skipped.

use std::path::{Path, PathBuf};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("the harness is two folders down")
}

/// A real input such as `sqlite.O0`, made by `tests/make-inputs`.
pub fn input(name: &str) -> PathBuf {
    let path = root().join(format!("tests/inputs/{name}.ll"));
    assert!(path.is_file(), "{} is missing: run tests/make-inputs", path.display());
    path
}

/// The names of all real inputs.
pub fn inputs() -> Vec<String> {
    let forms = |program: &'static str| {
        ["O0", "O2", "O2-unoptimised"].map(|form| format!("{program}.{form}"))
    };
    ["sqlite", "lua", "cpp", "rust"].into_iter().flat_map(forms).collect()
}

/// The files of the corpus that `IRLENS_CORPUS` names, each with the other columns of its row in
/// `verdicts.tsv`: the verdict, the LLVM release, and the line of the error.
pub fn corpus() -> Vec<(PathBuf, Vec<String>)> {
    let folder =
        PathBuf::from(std::env::var_os("IRLENS_CORPUS").expect("IRLENS_CORPUS names the corpus"));
    let table =
        std::fs::read_to_string(folder.join("verdicts.tsv")).expect("the corpus has verdicts.tsv");
    let row = |line: &str| {
        let mut columns = line.split('\t');
        Some((folder.join(columns.next()?), columns.map(str::to_owned).collect()))
    };
    table.lines().skip(1).filter_map(row).collect()
}
