//! A compile command as data, and where it comes from.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use super::database;
use crate::opt::failure::command_line;
use crate::opt::{Failure, FailureKind};

/// Programs that only start the compiler, and would keep its output or hide its dumps.
const LAUNCHERS: [&str; 8] =
    ["ccache", "sccache", "buildcache", "distcc", "icecc", "env", "nice", "time"];
const C: [&str; 4] = ["c", "i", "h", "m"];
const CPLUSPLUS: [&str; 12] =
    ["cc", "cp", "cpp", "cxx", "c++", "C", "ii", "mm", "hh", "hpp", "hxx", "cppm"];
/// Response files may name each other.
const MOST_RESPONSE_FILES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Given,
    /// An entry of this `compile_commands.json`.
    Database(PathBuf),
    /// Plain `-g -O2`, for want of anything better.
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileCommand {
    pub program: String,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub directory: PathBuf,
    /// The file that is asked about, which may be a header. It is canonical.
    pub source: PathBuf,
    pub origin: Origin,
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}

/// Whether the name is that of a C, C++ or Rust file.
pub fn is_source(path: &Path) -> bool {
    C.iter().chain(&CPLUSPLUS).chain(&["rs"]).any(|it| *it == extension(path))
}

pub(super) fn refusal(message: impl Into<String>) -> Failure {
    Failure::new(FailureKind::Other, message)
}

impl CompileCommand {
    /// The command `given`, or if that is empty the one that the build has for `source`, or else a
    /// plain one.
    pub fn for_source(source: &Path, given: &[String]) -> Result<CompileCommand, Failure> {
        let canonical = source
            .canonicalize()
            .map_err(|error| refusal(format!("cannot read {}: {error}", source.display())))?;
        let here = || std::env::current_dir().map_err(|error| refusal(error.to_string()));
        let (words, directory, origin) = if !given.is_empty() {
            (given.to_vec(), here()?, Origin::Given)
        } else if let Some((path, entry)) = database::find(&canonical).map_err(refusal)? {
            let words = entry.words().ok_or_else(|| {
                refusal(format!("{} has a malformed command for this file", path.display()))
            })?;
            (words, entry.directory, Origin::Database(path))
        } else {
            (plain(source), here()?, Origin::Assumed)
        };

        let mut words = words.into_iter();
        let mut environment = Vec::new();
        let program = loop {
            let word = words.next().ok_or_else(|| refusal("the command names no compiler"))?;
            let is_name = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
            let stem = Path::new(&word).file_stem().and_then(OsStr::to_str).unwrap_or_default();
            match word.split_once('=').filter(|it| is_name(it.0)) {
                Some((name, value)) => environment.push((name.to_owned(), value.to_owned())),
                None if LAUNCHERS.contains(&stem) => {}
                None => break word,
            }
        };
        let arguments = words.collect();
        Ok(CompileCommand { program, arguments, environment, directory, source: canonical, origin })
    }

    /// The program's file. For a `clang` that is not on `PATH`, the newest `clang-N` there.
    pub(super) fn find_program(&self) -> Result<PathBuf, Failure> {
        let program = Path::new(&self.program);
        if program.parent() != Some(Path::new("")) {
            return Ok(self.directory.join(program));
        }
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        // A relative entry would run whatever lies beside the source.
        let folders = || std::env::split_paths(&search_path).filter(|it| it.is_absolute());
        let names = [self.program.clone(), format!("{}{EXE_SUFFIX}", self.program)];
        let mut exact = folders().flat_map(|folder| names.clone().map(|it| folder.join(it)));
        let numbered = || {
            let entries = folders().filter_map(|it| it.read_dir().ok()).flatten().flatten();
            let releases = entries.filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let suffix = name.strip_suffix(EXE_SUFFIX)?.strip_prefix(&self.program)?;
                Some((suffix.strip_prefix('-')?.parse::<u32>().ok()?, entry.path()))
            });
            releases.max().map(|it| it.1)
        };
        exact.find(|it| it.is_file()).or_else(numbered).ok_or_else(|| {
            let message = format!(
                "`{}` is not on PATH; install it, or give the compile command after `--`",
                self.program
            );
            Failure::new(FailureKind::NotFound, message)
        })
    }

    /// The arguments with each `@FILE` replaced by what `split` finds in that file.
    pub(super) fn expanded(
        &self,
        split: fn(&str) -> Option<Vec<String>>,
    ) -> Result<Vec<String>, Failure> {
        let mut arguments = self.arguments.clone();
        for _ in 0..MOST_RESPONSE_FILES {
            let file = |(at, word): (usize, &String)| {
                Some((at, self.directory.join(word.strip_prefix('@')?))).filter(|it| it.1.is_file())
            };
            let Some((at, path)) = arguments.iter().enumerate().find_map(file) else {
                return Ok(arguments);
            };
            let text = std::fs::read_to_string(&path).ok();
            let words =
                text.and_then(|it| split(&it.trim_start_matches('\u{feff}').replace('\r', "")));
            let unreadable = || refusal(format!("cannot read the arguments in {}", path.display()));
            arguments.splice(at..=at, words.ok_or_else(unreadable)?);
        }
        Err(refusal("the command's response files name each other without end"))
    }

    pub(super) fn is_the_source(&self, argument: &str) -> bool {
        self.directory.join(argument).canonicalize().is_ok_and(|it| it == self.source)
    }
}

fn plain(source: &Path) -> Vec<String> {
    let words = match extension(source) {
        "rs" if std::fs::read_to_string(source).is_ok_and(|it| it.contains("fn main(")) => {
            "rustc -g -Copt-level=2 --edition=2021"
        }
        "rs" => "rustc -g -Copt-level=2 --edition=2021 --crate-type=lib",
        other if CPLUSPLUS.contains(&other) => "clang++ -g -O2 -c",
        _ => "clang -g -O2 -c",
    };
    // A file's name must not read as an option, or as a file of options.
    let name = source.display().to_string();
    let name = if name.starts_with(['-', '@']) { format!("./{name}") } else { name };
    words.split(' ').map(String::from).chain([name]).collect()
}

impl fmt::Display for CompileCommand {
    /// As it would be typed into a shell.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in &self.environment {
            write!(out, "{name}={} ", shlex::try_quote(value).unwrap_or_default())?;
        }
        out.write_str(&command_line(Path::new(&self.program), &self.arguments))
    }
}
