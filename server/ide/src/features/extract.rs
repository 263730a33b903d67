//! Extracting a function, with all that it needs, into a module of its own.

use std::path::{Path, PathBuf};

use irlens_ir::Name;

use crate::Document;

/// File systems limit the length of a name, and mangled names have none.
const LONGEST_NAME: usize = 64;

pub struct Extraction {
    /// Beside the document, and not taken.
    pub path: PathBuf,
    pub text: String,
}

/// `source` is the document's own path.
pub fn extract(document: &Document, function: &Name, source: &Path) -> Extraction {
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    let name: String = function.plain().chars().take(LONGEST_NAME).map(safe).collect();
    let numbered = (2..).map(|number: u32| format!("{name}.{number}.ll"));
    let mut paths = std::iter::once(format!("{name}.ll"))
        .chain(numbered)
        .map(|ending| source.with_extension(ending));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    Extraction { path, text: irlens_llvm::extract(document.module(), function) }
}
