//! SQLite and Lua, built from IR that went through the five transforms, still do what they did.

use std::path::Path;

use irlens_harness::{input, irlens, root, tool};
use rayon::prelude::*;

use crate::FIVE;

fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Builds `ir` with `flags`, and returns what the program prints for `workload`.
fn output(ir: &str, flags: &[&str], workload: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let arguments = [flags, &["-o", path(&program), "-lm", "-x", "ir", "-"]].concat();
    tool("clang-22", &arguments, ir).success();
    tool(path(&program), &[workload], "").success()
}

fn check(name: &str, flags: &[&str], workload: &str) {
    let (file, workload) = (input(name), root().join("tests/llvm/passes").join(workload));
    let apply =
        |pipeline: &str| irlens!().run(&["apply", path(&file), "-p", pipeline], "").success();
    // Debug info cannot change the code, and would make the optimised build half as slow again.
    let builds = [
        (apply(&format!("{FIVE},strip-debug")), "-O2"),
        (apply(FIVE), "-O0"),
        (std::fs::read_to_string(&file).unwrap(), "-O0"),
    ];
    let printed: Vec<String> = builds
        .par_iter()
        .map(|(ir, level)| output(ir, &[flags, &[level]].concat(), &workload))
        .collect();
    assert!(printed[2].ends_with("done\n"), "{}", printed[2]);
    assert_eq!(printed[1], printed[2], "at -O0");
    assert_eq!(printed[0], printed[2], "at -O2");
}

#[test]
fn sqlite_gives_the_same_rows() {
    let (driver, headers) =
        (root().join("tests/llvm/passes/sql.c"), root().join("tests/inputs/src/sqlite"));
    check("sqlite.O0", &[path(&driver), "-I", path(&headers)], "workload.sql");
}

#[test]
fn lua_prints_the_same() {
    check("lua.O0", &[], "workload.lua");
}
