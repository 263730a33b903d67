//! The loop passes beside LLVM 22 and gdb.

mod debugger;
mod generate;

use irlens_harness::{input, irlens, tool};

fn apply(pipeline: &str, text: &str) -> String {
    irlens!().run(&["apply", "-", "-p", pipeline], text).success()
}

fn opt(pipeline: &str, text: &str) -> String {
    tool("opt-22", &["-S", &format!("-passes={pipeline}")], text).success()
}

fn compile(source: &str, flags: &[&str]) -> String {
    let usual =
        ["-xc", "-", "-o-", "-w", "-g", "-S", "-emit-llvm", "-Xclang", "-disable-O0-optnone"];
    tool("clang-22", &[&usual, flags].concat(), source).success()
}

#[test]
fn generated_loops_compute_what_they_did() {
    let seeds = std::env::var("IRLENS_SEEDS").map_or(1, |count| count.parse().unwrap());
    let execute = |text: &str| tool("lli-22", &["-O0", "-"], text).success();
    for seed in 0..seeds {
        let source = generate::program(seed, 150);
        for flags in [&[][..], &["-DEXTREME", "-fno-strict-overflow"]] {
            let plain = compile(&source, flags);
            let expected = execute(&plain);
            let tidied = opt("mem2reg,instcombine<no-verify-fixpoint>,simplifycfg", &plain);
            for (text, pipeline) in [
                (&plain, "mem2reg,loop-reduce"),
                (&plain, "mem2reg,loop-rotate,loop-reduce,lcssa"),
                (&tidied, "loop-simplify,lcssa,loop-reduce,loop-rotate,loop-reduce"),
            ] {
                let after = apply(pipeline, text);
                assert!(after.matches("lsr.iv.next").count() > 100);
                let actual = execute(&after);
                assert_eq!(actual.lines().count(), 150);
                let difference = actual.lines().zip(expected.lines()).find(|pair| pair.0 != pair.1);
                assert_eq!(difference, None, "seed {seed}, {flags:?}, {pipeline}");
            }
        }
    }
}

#[test]
fn generated_loops_audit_clean_unless_the_pass_is_naive() {
    let promoted = apply("mem2reg", &compile(&generate::program(7, 100), &[]));
    let count = |pipeline: &str, key: &str, value: &str| {
        let arguments = ["preview", "-", "--format", "json", "-p", pipeline];
        let report = irlens!().run(&arguments, &promoted).json();
        // A function is partial where no compared run enters one of its loops.
        let checked = report["checked"].as_u64().unwrap() as usize;
        let partial = report["partial"].as_array().unwrap().len();
        assert!(checked > 0 && checked + partial >= 100, "{pipeline}: {checked}, {partial}");
        report["findings"].as_array().unwrap().iter().filter(|found| found[key] == value).count()
    };
    assert_eq!(count("loop-reduce", "severity", "warning"), 0);
    assert_eq!(count("loop-rotate,loop-reduce,lcssa", "severity", "warning"), 0);
    assert!(count("loop-rotate<naive>", "code", "dbg-dominance") > 0);
    assert!(
        count("loop-reduce<naive>", "code", "dbg-lost")
            > 2 * count("loop-reduce", "code", "dbg-lost")
    );
}

fn rotated_loops(text: &str) -> usize {
    let printed = tool("opt-22", &["-disable-output", "-passes=print<loops>"], text);
    assert_eq!(printed.status, 0, "{:.2000}", printed.stderr);
    printed.stderr.lines().filter(|line| line.contains("<latch><exiting>")).count()
}

#[derive(Debug)]
struct Reduction {
    inductions: usize,
    rebuilt: usize,
    /// Killed, or not dominated by what they name.
    broken: usize,
}

fn reduction(text: &str) -> Reduction {
    let lines = || text.lines().map(str::trim_start);
    let records = || lines().filter(|line| line.starts_with("#dbg_value("));
    let checked = irlens!().run(&["check", "--format", "json", "-"], text).json();
    let findings = checked["findings"].as_array().unwrap().iter();
    Reduction {
        inductions: lines()
            .filter(|line| line.starts_with("%lsr.iv") && line.contains("= phi"))
            .count(),
        rebuilt: records()
            .filter(|line| line.contains("%lsr.iv") && line.contains("DW_OP"))
            .count(),
        broken: records()
            .filter(|line| line.contains(" poison") || line.contains(" undef"))
            .count()
            + findings.filter(|finding| finding["code"] == "dbg-dominance").count(),
    }
}

#[test]
fn sqlite_is_rotated_and_reduced_nearly_as_much_as_by_llvm() {
    let promoted = opt("mem2reg", &std::fs::read_to_string(input("sqlite.O0")).unwrap());
    let llvm = opt("loop(loop-rotate)", &promoted);
    let ours = apply("loop-rotate", &promoted);
    let rotated = (rotated_loops(&ours), rotated_loops(&llvm));
    let (ours, llvm) =
        (reduction(&apply("loop-reduce", &ours)), reduction(&opt("loop(loop-reduce)", &llvm)));
    println!("rotated {rotated:?}, ours {ours:?}, LLVM {llvm:?}");
    assert!(rotated.1 > 1000 && rotated.0 * 100 >= rotated.1 * 95);
    assert!(llvm.inductions > 500 && ours.inductions * 100 >= llvm.inductions * 60);
    assert!(llvm.rebuilt > 400 && ours.rebuilt * 100 >= llvm.rebuilt * 60);
    assert!(ours.broken * 2 <= llvm.broken);
}
