//! Choosing the `opt` to run, and noticing when it or a plugin is rebuilt.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::opt::child::{Job, Limits};
use crate::opt::program::Stamp;
use crate::opt::{Failure, FailureKind, Opt, Version};

/// The first release whose `opt` has all that irlens relies on.
const OLDEST_MAJOR: u32 = 13;

/// Everything here comes from the user's settings or command line, never from an IR file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Config {
    /// A program name, a path, or a folder that holds `opt` or `bin/opt`. Default: search `PATH`.
    pub program: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub plugins: Vec<PathBuf>,
    pub limits: Limits,
}

impl Opt {
    pub fn find(config: &Config) -> Result<Self, Failure> {
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let folders: Vec<PathBuf> = std::env::split_paths(&search_path)
            // A relative entry would run whatever lies beside the file being looked at.
            .filter(|folder| folder.is_absolute())
            .collect();
        let path = match &config.program {
            Some(program) => resolve(program, &folders)?,
            None => newest(&folders, config.limits)?,
        };

        let mut stamps = vec![Stamp::of(&path)];
        let mut arguments = Vec::new();
        for plugin in &config.plugins {
            // The loader would look a bare file name up among the system's libraries.
            let found = std::path::absolute(plugin).ok().filter(|path| path.is_file());
            let found = found.ok_or_else(|| {
                let message = format!("the plugin {} does not exist", plugin.display());
                Failure::new(FailureKind::Plugin, message)
            })?;
            arguments.push(format!("-load-pass-plugin={}", found.display()));
            stamps.push(Stamp::of(&found));
        }
        for argument in &config.arguments {
            let value = argument.split_once('=').map_or(argument.as_str(), |(_, value)| value);
            let extension = Path::new(value).extension().and_then(OsStr::to_str);
            if matches!(extension, Some("so" | "dylib" | "dll")) {
                stamps.push(Stamp::of(Path::new(value)));
            }
            arguments.push(argument.clone());
        }

        let version = version_of(&path, config.limits)?;
        if version.major < OLDEST_MAJOR {
            let message = format!(
                "{} is LLVM {version}, and irlens needs LLVM {OLDEST_MAJOR} or later",
                path.display()
            );
            return Err(Failure::new(FailureKind::NotFound, message));
        }
        tracing::info!(?path, %version, "found opt");
        Ok(Self {
            path,
            version,
            arguments,
            limits: config.limits,
            stamps,
            passes: Default::default(),
            build: Default::default(),
            levels: Default::default(),
            stages: Default::default(),
        })
    }

    /// Another tool of the same LLVM, such as `FileCheck`.
    pub fn beside(&self, tool: &str) -> Result<PathBuf, Failure> {
        let real = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let major = self.version.major;
        let places = [
            real.with_file_name(format!("{tool}{EXE_SUFFIX}")),
            self.path.with_file_name(format!("{tool}-{major}{EXE_SUFFIX}")),
            self.path.with_file_name(format!("{tool}{EXE_SUFFIX}")),
            real.with_file_name(format!("../libexec/llvm/{tool}{EXE_SUFFIX}")),
        ];
        places.into_iter().find(|path| path.is_file()).ok_or_else(|| {
            let (opt, package) = (real.display(), if tool == "FileCheck" { "-tools" } else { "" });
            let message =
                format!("there is no {tool} beside {opt}; Debian has it in llvm-{major}{package}");
            Failure::new(FailureKind::NotFound, message)
        })
    }
}

fn resolve(program: &Path, folders: &[PathBuf]) -> Result<PathBuf, Failure> {
    let mut with_suffix = program.as_os_str().to_owned();
    with_suffix.push(EXE_SUFFIX);
    let spellings = [program.to_owned(), with_suffix.into()];
    let is_bare = program.parent() == Some(Path::new(""));
    let mut candidates: Vec<PathBuf> = if is_bare {
        folders.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name))).collect()
    } else {
        spellings.to_vec()
    };
    candidates.extend([plain_opt(program), plain_opt(&program.join("bin"))]);
    candidates.into_iter().find(|path| path.is_file()).ok_or_else(|| {
        let place = if is_bare { "is not on PATH" } else { "does not exist" };
        let message = format!("cannot run opt: {} {place}", program.display());
        Failure::new(FailureKind::NotFound, message)
    })
}

fn plain_opt(folder: &Path) -> PathBuf {
    folder.join(format!("opt{EXE_SUFFIX}"))
}

/// The newest `opt-N`, unless a plain `opt` is as new or stands in an earlier folder: someone who
/// puts their own build first on `PATH` means that one.
fn newest(folders: &[PathBuf], limits: Limits) -> Result<PathBuf, Failure> {
    let mut plain: Option<PathBuf> = None;
    let mut versioned: Option<(u32, PathBuf)> = None;
    for folder in folders {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let Some(major) = entry.file_name().to_str().and_then(major_in_name) else { continue };
            if versioned.as_ref().is_none_or(|(best, _)| major > *best) && entry.path().is_file() {
                versioned = Some((major, entry.path()));
            }
        }
        plain = plain.or_else(|| Some(plain_opt(folder)).filter(|path| path.is_file()));
        if plain.is_some() && versioned.is_none() {
            break;
        }
    }
    match (plain, versioned) {
        (Some(plain), Some((major, versioned))) => {
            let is_as_new = version_of(&plain, limits).is_ok_and(|version| version.major >= major);
            Ok(if is_as_new { plain } else { versioned })
        }
        (Some(path), None) | (None, Some((_, path))) => Ok(path),
        (None, None) => Err(Failure::new(
            FailureKind::NotFound,
            "no `opt` or `opt-N` is on PATH; install LLVM, or name its opt with --opt or the \
             setting irlens.opt",
        )),
    }
}

/// `opt-22` on Debian and Fedora, `opt22` on FreeBSD and Alpine, `opt-mp-22` in MacPorts.
pub(crate) fn major_in_name(name: &str) -> Option<u32> {
    let suffix = name.strip_suffix(EXE_SUFFIX)?.strip_prefix("opt")?;
    let digits = suffix.strip_prefix("-mp-").or(suffix.strip_prefix('-')).unwrap_or(suffix);
    digits.parse().ok()
}

fn version_of(path: &Path, limits: Limits) -> Result<Version, Failure> {
    let arguments = ["--version".to_owned()];
    let cancel = AtomicBool::new(false);
    let job = Job {
        program: path,
        arguments: &arguments,
        input: b"",
        limits,
        cancel: &cancel,
        surroundings: None,
    };
    let finished = job.run().map_err(|failure| failure.reproduced_by(path, &arguments))?;
    Version::parse(&finished.output).ok_or_else(|| {
        let message = format!("{} is not LLVM's opt: it names no LLVM version", path.display());
        Failure::new(FailureKind::NotFound, message)
            .quoting(&(finished.output + &finished.messages))
            .reproduced_by(path, &arguments)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_banners_of_vendors_and_local_builds() {
        let read = |banner| Version::parse(banner).map(|found| (found.major, found.to_string()));
        assert_eq!(read("Debian LLVM version 22.1.8\n  Optimized"), Some((22, "22.1.8".into())));
        assert_eq!(read("LLVM:\r\n  LLVM version 23.0.0git\r\n"), Some((23, "23.0.0git".into())));
        assert_eq!(read("GNU bash, version 5.2"), None);
    }

    #[test]
    fn tells_versioned_names_from_other_programs() {
        let major = |name: &str| major_in_name(&format!("{name}{EXE_SUFFIX}"));
        assert_eq!(["opt-22", "opt19", "opt-mp-18"].map(major), [Some(22), Some(19), Some(18)]);
        assert_eq!(["opt", "optipng", "opt-viewer-22"].map(major), [None; 3]);
    }
}
