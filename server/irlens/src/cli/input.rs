//! Finding and reading the files that a command names.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use irlens_driver::{Error, Settings, Source, is_bitcode};
use irlens_ir::{Lowering, did_you_mean};
use walkdir::WalkDir;

pub struct Input {
    /// How output names the file.
    pub name: String,
    pub source: Source,
    /// The source is what `opt` made of a bitcode file.
    pub is_bitcode: bool,
}

impl Input {
    /// For the only input of a run. Freeing a large module node by node would add a tenth to its time.
    pub fn keep_until_exit(self) -> &'static Input {
        Box::leak(Box::new(self))
    }
}

/// For a job that looks at all of the file. Reads bitcode with the `opt` on `PATH`.
pub fn read(path: &Path) -> Result<Input> {
    read_with(path, &Settings::default(), Lowering::AtOnce)
}

/// Reads bitcode with the `opt` that `settings` choose.
pub fn read_for(path: &Path, settings: &Settings) -> Result<Input> {
    read_with(path, settings, Lowering::OnDemand)
}

/// How output names the file or folder at `path`.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

fn read_with(path: &Path, settings: &Settings, lowering: Lowering) -> Result<Input> {
    let is_standard_input = path == Path::new("-");
    let name = name_of(path);
    let bytes = if is_standard_input {
        Source::bytes_from(std::io::stdin(), 0)
    } else {
        Source::bytes_of(path)
    };
    let is_bitcode = bytes.as_ref().is_ok_and(|bytes| is_bitcode(bytes));
    let as_text = |bytes: Vec<u8>| match is_bitcode {
        true => {
            let without = |reason| Error::Refused(format!("it is LLVM bitcode, but {reason}"));
            Ok(settings.find_opt().map_err(without)?.disassemble(&bytes, &name)?.into_bytes())
        }
        false => Ok(bytes),
    };
    match bytes.and_then(as_text).and_then(|bytes| Source::decode(bytes, lowering)) {
        Ok(source) => Ok(Input { name, source, is_bitcode }),
        Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => {
            Err(anyhow!("cannot read {name}: no such file{}", nearest_file(path)))
        }
        Err(error) => Err(anyhow!("cannot read {name}: {error}")),
    }
}

fn nearest_file(path: &Path) -> String {
    let folder = path.parent().filter(|parent| parent != &Path::new("")).unwrap_or(Path::new("."));
    let siblings = folder.read_dir().into_iter().flatten().flatten();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    did_you_mean(&wanted, siblings.filter_map(|sibling| sibling.file_name().into_string().ok()))
}

/// The paths, with each folder replaced by the `.ll` and `.bc` files under it, in name order.
pub fn expand(paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(Ok(path.clone()));
            continue;
        }
        let count = files.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            match entry {
                Ok(entry) if is_module(entry.path()) => files.push(Ok(entry.into_path())),
                Ok(_) => {}
                Err(error) => files.push(Err(error.into())),
            }
        }
        if files.len() == count {
            files.push(Err(anyhow!("there is no .ll file or .bc file in {}", path.display())));
        }
    }
    files
}

/// Bitcode with its text beside it is taken for the same module.
fn is_module(path: &Path) -> bool {
    let is_alone = || is_named_as_bitcode(path) && !path.with_extension("ll").is_file();
    (path.extension() == Some(OsStr::new("ll")) || is_alone()) && path.is_file()
}

pub fn is_named_as_bitcode(path: &Path) -> bool {
    path.extension() == Some(OsStr::new("bc"))
}
