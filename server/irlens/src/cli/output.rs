//! Writing a result to standard output, or to a file that is never seen half written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

const BUFFER_BYTES: usize = 1 << 18;

/// Runs `content` on the file at `path`, or on standard output if there is none or it is `-`.
pub fn write(
    path: Option<&Path>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match path.filter(|&path| path != Path::new("-")) {
        None => Ok(buffered(io::stdout().lock(), content)?),
        Some(path) => {
            replace(path, content).with_context(|| format!("cannot write {}", path.display()))
        }
    }
}

fn buffered(
    out: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    content(&mut out)?;
    out.flush()
}

fn replace(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must be written to, not replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return buffered(File::create(path)?, content);
    }
    // Through a symbolic link, it is the target that is replaced.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let temporary = tempfile::Builder::new()
        .prefix(".irlens")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    buffered(temporary.as_file(), content)?;
    temporary.persist(&target).map(drop).map_err(|failure| failure.error)
}
