//! What gdb shows for a counter that `loop-reduce` has removed.

use irlens_harness::tool;

use crate::{apply, compile};

const COMMANDS: &str = "
break see
commands
silent
up-silently
print i
continue
end
run
";

fn shown(text: &str, level: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (object, program, commands) = (path("counters.o"), path("counters"), path("commands"));
    // LLVM's own strength reduction is kept out of it.
    let flags = [level, "-disable-lsr", "-relocation-model=pic", "-filetype=obj", "-o", &object];
    tool("llc-22", &flags, text).success();
    tool("clang-22", &[&object, "-o", &program], "").success();
    std::fs::write(&commands, COMMANDS).unwrap();
    let output = tool("gdb", &["-nx", "-batch", "-x", &commands, &program], "").success();
    let values = output.lines().filter_map(|line| line.strip_prefix('$')?.split_once(" = "));
    values.map(|found| found.1).collect::<Vec<_>>().join(" ")
}

#[test]
fn gdb_shows_the_removed_counters() {
    let expected = "0 1 2 -1 0 1 2 1 0 -1 -2 -1 0 1 0 1 2 4294967294 4294967295 0 0 1 2 1 2 5 6 7";
    let plain = compile(include_str!("counters.c"), &["-fno-discard-value-names"]);
    assert_eq!(shown(&plain, "-O0"), expected);
    assert_eq!(apply("mem2reg", &plain).matches("%i.0 = phi").count(), 8);
    for pipeline in ["mem2reg,loop-reduce", "mem2reg,loop-rotate,loop-reduce"] {
        let reduced = apply(pipeline, &plain);
        assert!(!reduced.contains("%i.0"), "{reduced}");
        assert_eq!(shown(&reduced, "-O2"), expected, "{pipeline}");
        // The fast register allocator loses a location whose register it reuses for an argument.
        let fast = shown(&reduced, "-O0").replace("<optimized out>", "?");
        let pairs = fast.split(' ').zip(expected.split(' ')).filter(|pair| pair.0 != "?");
        assert!(pairs.clone().all(|pair| pair.0 == pair.1), "{pipeline}: {fast}");
        assert!(pairs.count() >= 20, "{pipeline}: {fast}");
    }
}
