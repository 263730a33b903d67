//! Running a compile command, each time for one thing that it can tell.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use super::command::{CompileCommand, refusal};
use super::{clang, rustc};
use crate::log::{self, Moment};
use crate::opt::child::{Finished, Job, Surroundings, Watcher, into_text};
use crate::opt::{Config, Failure, FailureKind, Limits, Opt, Watchdog};

/// Code generation's last pass that optimises IR. Those after it add calls, for exceptions and for
/// stack protection, which no earlier version could be compared with.
pub const LAST_PASS: &str = "codegenprepare";
/// Those of its IR passes that change the most. A dump there is written a word at a time, and costs
/// twenty times as much as one of the optimiser's.
pub const USUAL_SUSPECTS: &str = "loop-reduce,codegenprepare";

const TIME_LIMIT: Duration = Duration::from_secs(600);
const OUTPUT_LIMIT: u64 = 2 << 30;
const OLDEST_MAJOR: u32 = 13;
/// Each makes clang write a file, or take arguments that we have not seen.
const REMOVED_VARIABLES: &str = "CC_PRINT_OPTIONS CC_PRINT_HEADERS CC_PRINT_HEADERS_FORMAT \
    CC_LOG_DIAGNOSTICS CC_PRINT_PROC_STAT CC_PRINT_INTERNAL_STAT CCC_OVERRIDE_OPTIONS \
    FORCE_CLANG_DIAGNOSTICS_CRASH CLANG_CRASH_DIAGNOSTICS_DIR";
const CLANG_OUTPUT: &str = "out.o";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Clang,
    Rustc,
}

#[derive(Clone, Debug)]
pub struct Compiler {
    command: CompileCommand,
    program: PathBuf,
    family: Family,
    llvm_major: u32,
    /// The minor version of rustc, whose unstable options change their names.
    rust_minor: u32,
    limits: Limits,
}

/// How far clang goes. rustc always goes as far as the objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    FrontEnd,
    Optimised,
    Object,
}

/// What one run left.
pub(super) struct Run {
    pub finished: Finished,
    pub folder: TempDir,
    _watchdog: Watchdog,
}

impl Run {
    /// The files whose names end so, oldest first.
    pub fn files(&self, ending: &str) -> Result<Vec<PathBuf>, Failure> {
        let entries = self.folder.path().read_dir().map_err(unreadable)?.flatten();
        let wanted = entries.filter(|it| it.file_name().to_string_lossy().ends_with(ending));
        let mut files: Vec<_> =
            wanted.map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path())).collect();
        files.sort();
        Ok(files.into_iter().map(|it| it.1).collect())
    }
}

struct Stopper<'a> {
    has_done_enough: &'a dyn Fn(&[u8]) -> bool,
    has_stopped: bool,
}

impl Watcher for Stopper<'_> {
    fn poll(&mut self, messages: &mut Vec<u8>, has_ended: bool) -> Result<bool, Failure> {
        self.has_stopped = !has_ended && (self.has_done_enough)(messages);
        if self.has_stopped { Err(Failure::cancelled()) } else { Ok(false) }
    }
}

pub(super) fn unreadable(error: std::io::Error) -> Failure {
    refusal(format!("cannot read what the compiler wrote: {error}"))
}

/// Options that limit dumps to `functions`, or to none if there are none. LLVM knows a function
/// without `@`, quotes or escapes.
pub(super) fn filter(functions: &[String]) -> impl Iterator<Item = String> {
    (!functions.is_empty())
        .then(|| format!("-filter-print-funcs={}", functions.join(",")))
        .into_iter()
}

impl Compiler {
    /// Asks the program what it is.
    pub fn new(command: CompileCommand, limits: Limits) -> Result<Compiler, Failure> {
        let program = command.find_program()?;
        let limits = Limits {
            time: limits.time.or(Some(TIME_LIMIT)),
            output: limits.output.or(Some(OUTPUT_LIMIT)),
            ..limits
        };
        let mut compiler = Compiler {
            command,
            program,
            family: Family::Clang,
            llvm_major: 0,
            rust_minor: 0,
            limits,
        };
        let ask = |question: &str| {
            let (question, cancel) = ([question.to_owned()], AtomicBool::new(false));
            Ok::<_, Failure>(compiler.execute(&question, None, &mut (), &cancel)?.output)
        };
        let mut banner = ask("--version")?;
        if banner.starts_with("rustc ") {
            banner = ask("-vV")?;
        }
        let number = |before: &str| -> Option<u32> {
            banner.split_once(before)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
        };
        let name = &compiler.command.program;
        if let Some((minor, major)) = number("rustc 1.").zip(number("LLVM version: ")) {
            (compiler.family, compiler.rust_minor, compiler.llvm_major) =
                (Family::Rustc, minor, major);
        } else if let Some(major) = number("clang version ") {
            compiler.llvm_major = major;
        } else if banner.starts_with("cargo ") {
            return Err(refusal(
                "cargo is not the compiler; give the `rustc` command that `cargo build -v` prints \
                 for this crate",
            ));
        } else {
            return Err(refusal(format!(
                "`{name}` is not one of LLVM's compilers, so it has no passes to follow; give a \
                 clang, clang++ or rustc command after `--`"
            )));
        }
        if compiler.llvm_major < OLDEST_MAJOR {
            let major = compiler.llvm_major;
            return Err(refusal(format!(
                "`{name}` has LLVM {major}, and irlens needs LLVM {OLDEST_MAJOR} or later"
            )));
        }
        Ok(compiler)
    }

    pub fn command(&self) -> &CompileCommand {
        &self.command
    }

    /// The file that is run.
    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn family(&self) -> Family {
        self.family
    }

    pub fn llvm_major(&self) -> u32 {
        self.llvm_major
    }

    /// Whether the real build makes its code when it links, which is not followed.
    pub fn optimises_at_link_time(&self) -> bool {
        let mut arguments = self.command.arguments.iter();
        arguments.any(|it| it.starts_with("-flto") || it.contains("linker-plugin-lto"))
    }

    /// Whether the command changes what LLVM's passes do, or adds some.
    pub fn configures_passes(&self) -> bool {
        let mut arguments = self.command.arguments.iter();
        arguments
            .any(|it| ["-mllvm", "-fpass-plugin", "@"].iter().any(|start| it.starts_with(start)))
    }

    /// The `opt` of the same release: beside the compiler, or numbered on `PATH`.
    pub fn opt(&self) -> Option<Opt> {
        let folder = self.program.canonicalize().ok().and_then(|it| Some(it.parent()?.to_owned()));
        let numbered = format!("opt-{}", self.llvm_major).into();
        folder.into_iter().chain([numbered]).find_map(|program| {
            let opt = Opt::find(&Config { program: Some(program), ..Config::default() }).ok();
            opt.filter(|it| it.version().major == self.llvm_major)
        })
    }

    /// The object files: one of clang, and one for each codegen unit of rustc.
    pub fn objects(&self, cancel: &AtomicBool) -> Result<Vec<Vec<u8>>, Failure> {
        let run = self.run(Goal::Object, &[], cancel)?;
        let mut files = run.files(".o")?;
        files.sort();
        files.iter().map(|path| std::fs::read(path).map_err(unreadable)).collect()
    }

    /// The modules that the optimiser starts from.
    pub fn front_end(&self, cancel: &AtomicBool) -> Result<Vec<String>, Failure> {
        if self.family == Family::Clang {
            return self.emitted(Goal::FrontEnd, cancel).map(|module| vec![module]);
        }
        let options = ["-print-changed", "-filter-passes=none"].map(String::from);
        let log = self.log(&options, cancel)?;
        // ThinLTO starts on each module a second time.
        let mut seen = FxHashSet::default();
        let first =
            log::dumps(&log).filter(|it| it.moment == Moment::Start && seen.insert(it.module_id()));
        Ok(first.map(|dump| dump.text.to_owned()).collect())
    }

    /// The modules that the optimiser leaves.
    pub fn optimised(&self, cancel: &AtomicBool) -> Result<Vec<String>, Failure> {
        if self.family == Family::Clang {
            return self.emitted(Goal::Optimised, cancel).map(|module| vec![module]);
        }
        // Code generation starts with this pass.
        let log = self.log(&["-print-before=pre-isel-intrinsic-lowering".to_owned()], cancel)?;
        let modules = log::dumps(&log).filter(|it| it.content() == log::Content::Module);
        Ok(modules.map(|dump| dump.text.to_owned()).collect())
    }

    /// The optimiser's pipeline, as `-passes=` takes it. Only clang can tell.
    pub fn pipeline(&self, cancel: &AtomicBool) -> Result<Option<String>, Failure> {
        if self.family != Family::Clang || self.llvm_major < 18 {
            return Ok(None);
        }
        let run = self.run(Goal::Object, &["-print-pipeline-passes".to_owned()], cancel)?;
        Ok(run.finished.output.lines().next().map(String::from))
    }

    /// All that the whole compile prints under these options of LLVM. See [`crate::log`].
    pub fn log(&self, options: &[String], cancel: &AtomicBool) -> Result<String, Failure> {
        Ok(self.run(Goal::Object, options, cancel)?.finished.messages)
    }

    /// The same, with dumps of `functions` alone, if there are any.
    pub fn log_of(
        &self,
        functions: &[String],
        options: &[&str],
        cancel: &AtomicBool,
    ) -> Result<String, Failure> {
        let options = options.iter().map(|&it| it.to_owned()).chain(filter(functions));
        self.log(&options.collect::<Vec<_>>(), cancel)
    }

    fn emitted(&self, goal: Goal, cancel: &AtomicBool) -> Result<String, Failure> {
        let run = self.run(goal, &[], cancel)?;
        std::fs::read(run.folder.path().join(CLANG_OUTPUT)).map(into_text).map_err(unreadable)
    }

    pub(super) fn run(
        &self,
        goal: Goal,
        options: &[String],
        cancel: &AtomicBool,
    ) -> Result<Run, Failure> {
        self.run_until(goal, options, &|_| false, cancel)
    }

    /// An option that ends in `=` is given the run's folder. The compiler is stopped, and its
    /// messages dropped, once they show that it `has_done_enough`.
    pub(super) fn run_until(
        &self,
        goal: Goal,
        options: &[String],
        has_done_enough: &dyn Fn(&[u8]) -> bool,
        cancel: &AtomicBool,
    ) -> Result<Run, Failure> {
        let folder = TempDir::with_prefix("irlens-")
            .map_err(|error| refusal(format!("cannot make a temporary folder: {error}")))?;
        let (path, _watchdog) = (folder.path(), Watchdog::of_folder(folder.path()));
        let options = options.iter().map(|option| match option.ends_with('=') {
            true => format!("{option}{}", path.display()),
            false => option.clone(),
        });
        let arguments = match self.family {
            Family::Clang => self.clang_arguments(goal, options, path)?,
            Family::Rustc => self.rustc_arguments(options, path)?,
        };
        let mut stopper = Stopper { has_done_enough, has_stopped: false };
        let finished = match self.execute(&arguments, Some(path), &mut stopper, cancel) {
            Err(_) if stopper.has_stopped => {
                let (status, output, messages) = Default::default();
                Finished { status, output, messages }
            }
            finished => finished?,
        };
        if !finished.status.success() {
            let start = finished.messages.find("error").unwrap_or(0);
            let start = finished.messages[..start].rfind('\n').map_or(0, |it| it + 1);
            let message = format!("`{}` failed ({})", self.command, finished.status);
            return Err(
                Failure::new(FailureKind::Input, message).quoting(&finished.messages[start..])
            );
        }
        Ok(Run { finished, folder, _watchdog })
    }

    fn clang_arguments(
        &self,
        goal: Goal,
        options: impl Iterator<Item = String>,
        folder: &Path,
    ) -> Result<Vec<String>, Failure> {
        let mut arguments = clang::arguments(&self.command)?;
        let action = match goal {
            Goal::FrontEnd => "-S -emit-llvm -Xclang -disable-llvm-passes",
            Goal::Optimised => "-S -emit-llvm",
            Goal::Object => "-c",
        };
        let quiet = ["-w", "-Qunused-arguments", "-fno-crash-diagnostics"];
        arguments.extend(action.split(' ').chain(quiet).map(String::from));
        arguments.push(format!("-fmodules-cache-path={}", folder.join("modules").display()));
        arguments.extend(["-o".to_owned(), folder.join(CLANG_OUTPUT).display().to_string()]);
        arguments.extend(options.flat_map(|option| ["-mllvm".to_owned(), option]));
        Ok(arguments)
    }

    fn rustc_arguments(
        &self,
        options: impl Iterator<Item = String>,
        folder: &Path,
    ) -> Result<Vec<String>, Failure> {
        let mut arguments = rustc::arguments(&self.command, folder)?;
        arguments.extend(["-Zno-link".to_owned(), format!("--out-dir={}", folder.display())]);
        let mut options = options.peekable();
        if options.peek().is_some() {
            // Threads would print into each other's dumps.
            let name = if self.rust_minor >= 78 { "backend" } else { "llvm" };
            arguments.push(format!("-Zno-parallel-{name}"));
        }
        arguments.extend(options.map(|option| format!("-Cllvm-args={option}")));
        Ok(arguments)
    }

    fn execute(
        &self,
        arguments: &[String],
        folder: Option<&Path>,
        watcher: &mut dyn Watcher,
        cancel: &AtomicBool,
    ) -> Result<Finished, Failure> {
        let set = |name: &str, value: &str| (name.to_owned(), Some(value.to_owned()));
        let mut environment: Vec<_> =
            self.command.environment.iter().map(|(name, value)| set(name, value)).collect();
        environment.extend(REMOVED_VARIABLES.split(' ').map(|name| (name.to_owned(), None)));
        // ccache may go by the compiler's name. A stable rustc takes `-Z` only when it bootstraps.
        environment.extend(
            [("CCACHE_DISABLE", "1"), ("RUSTC_BOOTSTRAP", "1"), ("RUSTC_ICE", "0")]
                .map(|(name, value)| set(name, value)),
        );
        if let Some(folder) = folder {
            environment
                .extend(["TMPDIR", "TMP", "TEMP"].map(|name| set(name, &folder.to_string_lossy())));
        }
        let surroundings =
            Some(Surroundings { directory: &self.command.directory, environment: &environment });
        let (program, limits) = (&self.program, self.limits);
        Job { program, arguments, input: b"", limits, cancel, surroundings }.run_watched(watcher)
    }
}
