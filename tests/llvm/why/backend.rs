//! The object file and the machine passes, asked directly.

use std::path::Path;
use std::process::Command;

use irlens_backend::{Cause, Detail, Dumps, Error, Moment, Object, State};
use irlens_harness::{root, run};

use Moment::{Breakpoint, InCall};

struct Compiled {
    file: &'static Path,
    bytes: Vec<u8>,
    log: String,
}

fn compile(file: &'static str, flags: &[&str], detail: Detail) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("program.o");
    let is_rust = file.ends_with(".rs");
    let mut command = Command::new(if is_rust { "rustc" } else { "clang-22" });
    command.args(if is_rust { ["-g", "-O", "--emit=obj"] } else { ["-g", "-O2", "-c"] });
    for option in detail.options() {
        command.arg(format!("{}={option}", if is_rust { "-Cllvm-args" } else { "-mllvm" }));
    }
    let output = run(
        command
            .args(flags)
            .arg(root().join("tests/llvm/why/programs").join(file))
            .arg("-o")
            .arg(&object),
        "",
    );
    assert_eq!(output.status, 0, "{:.2000}", output.stderr);
    Compiled { file: Path::new(file), bytes: std::fs::read(object).unwrap(), log: output.stderr }
}

impl Compiled {
    fn ask(&self, line: u32, moment: Moment, name: &str) -> (State, Option<Cause>) {
        let stops = Object::parse(&self.bytes).unwrap().stops(self.file, line, moment);
        let variable = stops[0].variable(name).unwrap();
        let cause = || Dumps::new(&self.log).explain(&stops[0], variable).cause;
        (variable.state.clone(), (!variable.state.is_shown()).then(cause))
    }

    fn cause(&self, line: u32, moment: Moment, name: &str) -> Cause {
        self.ask(line, moment, name).1.unwrap()
    }
}

#[test]
fn plain_causes_do_not_depend_on_the_layout_of_the_object() {
    for flags in
        [&[][..], &["-gdwarf-4"], &["-ffunction-sections"], &["-gdwarf-4", "-ffunction-sections"]]
    {
        let hash = compile("hash.c", flags, Detail::Ends);
        assert_eq!(
            hash.cause(12, Breakpoint, "mixed"),
            Cause::Overwritten { after: Some(11), by_call: false }
        );
        assert_eq!(
            hash.cause(13, Breakpoint, "last"),
            Cause::Overwritten { after: Some(9), by_call: true }
        );
        assert_eq!(hash.cause(9, Breakpoint, "i"), Cause::NotCarried { into: Some(9) });
        // DWARF 4 has no types to mix.
        let area = (!flags.contains(&"-gdwarf-4")).then_some(Cause::Unreadable);
        assert_eq!(hash.ask(19, Breakpoint, "area").1, area);
        assert_eq!(hash.ask(9, InCall, "len"), (State::Junk, Some(Cause::CalleeOverwrites)));
        assert!(matches!(hash.ask(13, Breakpoint, "len"), (State::EntryValue(_), None)));
        let State::Partial(missing) = hash.ask(27, Breakpoint, "r").0 else { panic!("{flags:?}") };
        assert_eq!(missing.iter().map(|field| &field.path).collect::<Vec<_>>(), ["h"]);
        let object = Object::parse(&hash.bytes).unwrap();
        assert!(object.stops(hash.file, 5, Breakpoint).is_empty());
        assert_eq!(object.nearest_lines(hash.file, 5, Breakpoint), (Some(3), Some(8)));
    }
}

#[test]
fn a_guilty_pass_is_named_only_from_every_dump() {
    assert!(compile("queue.rs", &[], Detail::Ends).cause(32, InCall, "over").wants_every_pass());
    let queue = compile("queue.rs", &[], Detail::EveryPass);
    assert_eq!(
        queue.cause(32, InCall, "over"),
        Cause::Deleted { pass: Some("machine-cse".into()) }
    );
    let stops = Object::parse(&queue.bytes).unwrap().stops(queue.file, 32, InCall);
    assert!(stops[0].inlined.is_empty());
    assert_eq!(stops[0].deeper[0].callee, "tell");
}

#[test]
fn other_targets_are_read() {
    for target in
        ["aarch64-linux-gnu", "arm64-apple-macos", "x86_64-apple-macos", "armv7-linux-gnueabihf"]
    {
        let hash = compile("hash.c", &[&format!("--target={target}")], Detail::Ends);
        let calls = Object::parse(&hash.bytes).unwrap().lines(hash.file, InCall);
        assert!(calls.is_superset(&[9, 12, 19, 27, 30, 33].into()), "{target}: {calls:?}");
        assert_eq!(hash.ask(12, InCall, "bucket"), (State::Shown, None), "{target}");
    }
}

#[test]
fn an_object_that_cannot_be_asked_says_why() {
    let error =
        |flag| Object::parse(&compile("hash.c", &[flag], Detail::Ends).bytes).err().unwrap();
    assert!(matches!(error("-g0"), Error::NoDebugInfo));
    assert!(matches!(error("-gz"), Error::Compressed));
    assert!(matches!(error("-gsplit-dwarf"), Error::Split));
    assert!(matches!(error("--target=riscv64-linux-gnu"), Error::Relaxed));
    assert!(matches!(error("-emit-llvm"), Error::Format(_)));
}

#[test]
fn damage_causes_no_panic() {
    let stock = compile("stock.cpp", &[], Detail::Ends);
    let mut random = fastrand::Rng::with_seed(1);
    let mut answered = 0;
    for _ in 0..300 {
        let (mut bytes, mut log) = (stock.bytes.clone(), stock.log.clone().into_bytes());
        for (text, count) in [(&mut bytes, 3), (&mut log, 30)] {
            for _ in 0..count {
                let at = random.usize(..text.len());
                text[at] = random.u8(..);
            }
        }
        let (Ok(object), log) = (Object::parse(&bytes), String::from_utf8_lossy(&log)) else {
            continue;
        };
        let dumps = Dumps::new(&log);
        for stop in
            [Breakpoint, InCall].into_iter().flat_map(|moment| object.stops(stock.file, 55, moment))
        {
            for variable in &stop.variables {
                dumps.explain(&stop, variable);
                answered += 1;
            }
        }
    }
    assert!(answered > 300, "{answered}");
}
