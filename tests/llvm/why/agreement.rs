//! Every variable on every line, asked of both gdb and `why`. `docs/why.md` has the method.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use irlens_driver::Cancel;
use irlens_driver::why::{Answer, Inquiry, Moment, Question, State, WhyOptions};
use irlens_harness::{root, run, tool};
use tempfile::TempDir;

use crate::gdb::{Asked, Observations, observe, true_values};

const LUA_SEED: u64 = 19;
const LUA_FILES: usize = 8;
const LUA_LINES_PER_FILE: usize = 12;

struct Program {
    source: PathBuf,
    folder: TempDir,
}

impl Program {
    fn new(name: &str) -> Program {
        let program =
            Program { source: programs().join(name), folder: tempfile::tempdir().unwrap() };
        let note = programs().join("note.c");
        run(
            Command::new("clang-22")
                .args(["-g", "-c"])
                .arg(note)
                .arg("-o")
                .arg(program.path("note.o")),
            "",
        )
        .success();
        program
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    fn is_rust(&self) -> bool {
        self.source.extension().unwrap() == "rs"
    }

    fn command(&self, is_optimised: bool) -> Vec<String> {
        let is_cpp = self.source.extension().unwrap() == "cpp";
        let clang = if is_cpp { "clang++-22" } else { "clang-22" };
        let words: &[&str] = match (self.is_rust(), is_optimised) {
            (true, true) => &["rustc", "-g", "-O"],
            (true, false) => &["rustc", "-g"],
            (false, true) => &[clang, "-g", "-O2"],
            (false, false) => &[clang, "-g", "-ftrivial-auto-var-init=pattern"],
        };
        words.iter().chain([&self.source.to_str().unwrap()]).map(|&word| word.to_owned()).collect()
    }

    fn compile(&self, is_optimised: bool, more: &[&str], name: &str) -> String {
        let (command, output) = (self.command(is_optimised), self.path(name));
        run(Command::new(&command[0]).args(&command[1..]).args(more).args(["-o", &output]), "")
            .success();
        output
    }

    fn link(&self, is_optimised: bool, name: &str) -> PathBuf {
        let note =
            format!("{}{}", if self.is_rust() { "-Clink-arg=" } else { "" }, self.path("note.o"));
        self.compile(is_optimised, &[&note], name).into()
    }

    /// The optimiser's input, or the last IR, run as it stands. What is wrong in it is not the machine
    /// passes' doing.
    fn link_ir(&self, is_last: bool) -> PathBuf {
        let flags: &[&str] = match (self.is_rust(), is_last) {
            (true, true) => &["--emit=llvm-ir"],
            (true, false) => &["--emit=llvm-ir", "-Cno-prepopulate-passes"],
            (false, true) => &["-S", "-emit-llvm"],
            (false, false) => &["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"],
        };
        let mut text = std::fs::read_to_string(self.compile(true, flags, "program.ll")).unwrap();
        if is_last {
            // MIR starts with the module, indented as a string of YAML.
            let mir = tool(
                "llc-22",
                &["-O2", "-relocation-model=pic", "-stop-after=codegenprepare"],
                text,
            )
            .success();
            let module = mir.lines().skip(1).take_while(|line| *line != "...");
            text = module.map(|line| format!("{}\n", line.trim_start())).collect();
        }
        let (object, program) =
            (self.path("ir.o"), self.path(if is_last { "last" } else { "first" }));
        tool("llc-22", &["-O0", "-relocation-model=pic", "-filetype=obj", "-o", &object], text)
            .success();
        let mut link = Command::new("clang++-22");
        link.args([&object, &self.path("note.o"), "-o", &program]);
        if self.is_rust() {
            let folder =
                tool("rustc", &["--print", "target-libdir"], "").success().trim().to_owned();
            let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
            link.args(files.filter(|path| path.extension().is_some_and(|it| it == "so")))
                .arg(format!("-Wl,-rpath,{folder}"));
        }
        run(&mut link, "").success();
        program.into()
    }
}

fn programs() -> PathBuf {
    root().join("tests/llvm/why/programs")
}

/// The answers to all that is asked, from one compile. A question that is refused has none.
fn answers<'a>(
    source: &Path,
    command: &[String],
    asked: impl Iterator<Item = &'a Asked>,
) -> BTreeMap<Asked, Answer> {
    let options = WhyOptions { cancel: &Cancel::default(), progress: &|_| {} };
    let mut inquiry = Inquiry::new(source, command, options).unwrap();
    let mut found = BTreeMap::new();
    for (in_call, line) in asked.map(|it| (it.in_call, it.line)).collect::<BTreeSet<_>>() {
        let moment = if in_call { Moment::InCall } else { Moment::Breakpoint };
        match inquiry.ask(Question { line, variable: None, moment }, options) {
            Ok(all) => {
                let keyed = |answer: Answer| {
                    (Asked { in_call, line, variable: answer.variable.clone() }, answer)
                };
                found.extend(all.answers.into_iter().map(keyed));
            }
            Err(error) => println!("refused: {error}"),
        }
    }
    for (asked, answer) in
        found.iter().filter(|(_, it)| matches!(it.state, State::Lost | State::Wrong))
    {
        let cause = answer.message.lines().nth(1).unwrap_or_default();
        assert!(
            answer.stage.is_some() && (answer.pass.is_some() || cause.contains(": ")),
            "{asked:?}: {answer:?}"
        );
    }
    found
}

fn small_program(name: &str) {
    let program = Program::new(name);
    let count = std::fs::read_to_string(&program.source).unwrap().lines().count();
    let lines: Vec<u32> = (1..=count.try_into().unwrap()).collect();
    let truth = true_values(&program.link(false, "plain"), name, &lines);
    let seen = observe(&program.link(true, "optimised"), name, &lines, None);
    let answers = answers(&program.source, &program.command(true), seen.keys());
    let untrue =
        |seen: &Observations, asked: &Asked| seen.get(asked)?.untrue_value(truth.get(asked)?);

    let (mut agreeing, mut called_shown) = (0, Vec::new());
    for (asked, observed) in &seen {
        let wrong = untrue(&seen, asked);
        let expected = match (&wrong, observed.was_lost) {
            (Some(_), _) => State::Wrong,
            (None, true) => State::Lost,
            (None, false) => State::Shown,
        };
        let answer = answers.get(asked);
        let state = answer.map(|it| it.state);
        if state == Some(expected) {
            agreeing += 1;
            continue;
        }
        println!(
            "{name} {asked:?}: gdb has {expected:?} {wrong:?}, why {:?}",
            answer.map(|it| &it.message)
        );
        if expected == State::Wrong && state == Some(State::Shown) {
            called_shown.push(asked);
        }
    }
    println!(
        "{name}: {agreeing} of {} agree, {} wrong are called shown",
        seen.len(),
        called_shown.len()
    );
    assert!(seen.len() >= 50 && agreeing * 10 >= seen.len() * 9);
    if !called_shown.is_empty() {
        let [first, last] =
            [false, true].map(|is_last| observe(&program.link_ir(is_last), name, &lines, None));
        called_shown
            .retain(|asked| untrue(&last, asked).is_some() && untrue(&first, asked).is_none());
        assert!(called_shown.is_empty(), "these went wrong in IR: {called_shown:?}");
    }
}

#[test]
fn c_with_branches() {
    small_program("hash.c");
}

#[test]
fn c_with_loops() {
    small_program("mat.c");
}

#[test]
fn cpp() {
    small_program("stock.cpp");
}

#[test]
fn rust_with_iterators() {
    small_program("score.rs");
}

#[test]
fn rust_with_inlined_calls() {
    small_program("queue.rs");
}

/// Lua's values depend on addresses, so only whether gdb shows one is compared. Unless thorough, this
/// takes the smallest file of the sample.
#[test]
fn lua() {
    let (sources, folder) = (root().join("tests/inputs/src/lua"), tempfile::tempdir().unwrap());
    let files = std::fs::read_dir(&sources).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files.filter(|path| path.extension().unwrap() == "c").collect();
    files.sort();
    let mut random = fastrand::Rng::with_seed(LUA_SEED);
    random.shuffle(&mut files);
    files[..LUA_FILES].sort_by_key(|file| std::fs::metadata(file).unwrap().len());
    let is_thorough = std::env::var_os("IRLENS_THOROUGH").is_some();
    let sample = &files[..if is_thorough { LUA_FILES } else { 1 }];
    let (optimised, plain) = files.split_at(if is_thorough { files.len() } else { 1 });
    let clang = || {
        let mut command = Command::new("clang-22");
        command.current_dir(&folder).arg("-I").arg(&sources);
        command
    };
    run(clang().args(["-g", "-O2", "-c"]).args(optimised), "").success();
    let objects =
        optimised.iter().map(|file| Path::new(file.file_name().unwrap()).with_extension("o"));
    let script =
        format!("-DSCRIPT={:?}", root().join("tests/llvm/passes/workload.lua").to_str().unwrap());
    run(
        clang()
            .args(objects)
            .args(plain)
            .arg(programs().join("lua_main.c"))
            .args([&script, "-lm", "-o", "lua"]),
        "",
    )
    .success();

    let (mut agreeing, mut all) = (0, 0);
    for source in sample {
        let name = source.file_name().unwrap().to_str().unwrap();
        let count = std::fs::read_to_string(source).unwrap().lines().count();
        let lines: Vec<u32> = (1..=count.try_into().unwrap()).collect();
        let mut seen = observe(&folder.path().join("lua"), name, &lines, Some(3));
        let places: BTreeSet<_> = seen.keys().map(|it| (it.in_call, it.line)).collect();
        let places = random.choose_multiple(places, LUA_LINES_PER_FILE);
        seen.retain(|asked, _| places.contains(&(asked.in_call, asked.line)));
        let command = ["clang-22", "-g", "-O2", "-c", source.to_str().unwrap()].map(String::from);
        let answers = answers(source, &command, seen.keys());
        for (asked, observed) in &seen {
            let answer = answers.get(asked);
            let agrees = match answer.map(|it| it.state) {
                Some(State::Shown) => !observed.was_lost,
                Some(State::Lost) => observed.was_lost,
                Some(State::Wrong) => observed.was_shown,
                Some(State::OutOfScope) | None => false,
            };
            if !agrees {
                println!(
                    "{name} {asked:?}: lost in gdb: {}, why {:?}",
                    observed.was_lost,
                    answer.map(|it| &it.message)
                );
            }
            agreeing += usize::from(agrees);
            all += 1;
        }
        println!("Lua, up to {name}: {agreeing} of {all} agree");
    }
    assert!(all >= 20 && agreeing * 10 >= all * 9);
}
