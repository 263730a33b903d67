//! The plugin of `plugin.cpp`, built once for the tests and for the benchmark.

use std::path::Path;
use std::sync::LazyLock;

use irlens_harness::{root, tool};

pub static PLUGIN: LazyLock<String> = LazyLock::new(|| {
    let source = root().join("tests/llvm/opt/plugin.cpp");
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty.so");
    let [source, library] = [source, library].map(|path| path.to_str().unwrap().to_owned());
    let flags = tool("llvm-config-22", &["--cxxflags"], "").success();
    let mut arguments: Vec<&str> = flags.split_whitespace().collect();
    arguments.extend(["-UNDEBUG", "-shared", "-fPIC", &source, "-o", &library]);
    tool("clang++-22", &arguments, "").success();
    library
});
