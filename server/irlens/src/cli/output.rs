//! Writing a result to standard output, or to what `-o` names.
//!
//! As with a compiler's `-o`, only a file's content changes: links are followed, and its owner, mode
//! and other names stay. Unlike there, a write that fails leaves the old content.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 1 << 18;
/// As many symbolic links as Linux follows for one path.
const LINKS: usize = 40;

/// Writes a whole result, each time that it is called.
type Content<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// Where a command's result goes.
pub struct Destination<'a> {
    /// `None` for standard output.
    path: Option<&'a Path>,
    /// What the file held when the command began, if it is also the command's input.
    input: Option<Vec<u8>>,
}

pub fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    Ok(buffered(io::stdout().lock(), content)?)
}

impl<'a> Destination<'a> {
    pub fn file(path: &'a Path) -> Destination<'a> {
        Destination { path: Some(path), input: None }
    }

    /// For the value of `-o`. Make it before `input` is read, so that no save falls between the two.
    pub fn for_input(output: Option<&'a Path>, input: &Path) -> Destination<'a> {
        let path = output.filter(|&path| path != Path::new("-"));
        let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        let shared = path.filter(|path| path.is_file() && is_same_file(path, input));
        Destination { path, input: shared.and_then(|path| fs::read(path).ok()) }
    }

    pub fn is_the_input(&self) -> bool {
        self.input.is_some()
    }

    pub fn write(&self, content: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let Some(path) = self.path else { return print(content) };
        self.write_to(path, &content).with_context(|| format!("cannot write {}", path.display()))
    }

    fn write_to(&self, path: &Path, content: Content<'_>) -> io::Result<()> {
        survive_the_size_limit()?;
        let target = match follow_links(path) {
            Target::Descriptor(1) => return buffered(io::stdout().lock(), content),
            Target::Descriptor(2) => return buffered(io::stderr().lock(), content),
            Target::Descriptor(_) => {
                return buffered(File::options().append(true).open(path)?, content);
            }
            Target::Path(target) => target,
        };
        self.check_unchanged(path)?;
        // Opening it leaves to the system whether this user may write there.
        let file = match File::options().write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let new = temporary_beside(&target)?;
                buffered(new.as_file(), content)?;
                return Ok(new.persist(&target).map(drop)?);
            }
            opened => opened?,
        };
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return buffered(file, content);
        }
        let new = temporary_beside(&target).ok();
        if let Some(new) = new.filter(|new| make_alike(new.as_file(), &file, &metadata)) {
            buffered(new.as_file(), content)?;
            new.as_file().sync_data()?;
            self.check_unchanged(path)?;
            // This fails for a file that is mounted on its own, as in a container.
            if new.persist(&target).is_ok() {
                return Ok(());
            }
        }
        overwrite(&file, &fs::read(path)?, content)
    }

    fn check_unchanged(&self, path: &Path) -> io::Result<()> {
        match &self.input {
            Some(old) if !fs::read(path).is_ok_and(|now| now == *old) => Err(io::Error::other(
                "it has changed since it was read, and is left as it is; run the command again",
            )),
            _ => Ok(()),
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

enum Target {
    /// Not a symbolic link. It need not exist.
    Path(PathBuf),
    /// One that the shell opened for us, such as `/dev/stdout`. What it already holds is not ours.
    Descriptor(u32),
}

fn follow_links(path: &Path) -> Target {
    let descriptors = fs::canonicalize("/dev/fd").ok();
    let mut path = path.to_owned();
    for _ in 0..LINKS {
        let number = path.file_name().and_then(|name| name.to_str()?.parse().ok());
        if let (Some(number), Some(descriptors)) = (number, &descriptors)
            && fs::canonicalize(folder_of(&path)).is_ok_and(|folder| folder == *descriptors)
        {
            return Target::Descriptor(number);
        }
        let Ok(next) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(next);
    }
    Target::Path(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|&parent| parent != Path::new("")).unwrap_or(Path::new("."))
}

/// It has the mode of any new file, where `tempfile` would make it private.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(".irlens").make_in(folder_of(path), create)
}

/// Writes over `old`, which `file` holds, and puts it back on a failure. Nothing is truncated until
/// the end, so the room that `old` needs is never given up.
fn overwrite(mut file: &File, old: &[u8], content: Content<'_>) -> io::Result<()> {
    let written = buffered(file, content).and_then(|()| file.sync_data());
    let end = file.stream_position()?;
    let Err(error) = written else { return file.set_len(end) };
    let mut restore = || {
        file.set_len(old.len() as u64)?;
        file.rewind()?;
        file.write_all(&old[..old.len().min(end as usize)])?;
        file.sync_data()
    };
    if restore().is_ok() {
        return Err(error);
    }
    // A file system that copies on write may have no room even for that.
    let rescue = || {
        let mut copy = NamedTempFile::with_prefix("irlens-rescued-")?;
        copy.write_all(old)?;
        io::Result::Ok(copy.keep()?.1)
    };
    Err(io::Error::other(match rescue() {
        Ok(copy) => format!("{error}; its old content is now in {}", copy.display()),
        Err(_) => format!("{error}; its old content could not be put back"),
    }))
}

/// Gives `new` the owner and mode of `old`, and says whether it could now take its place unnoticed.
#[cfg(unix)]
fn make_alike(new: &File, old: &File, metadata: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    metadata.nlink() == 1
        && !has_extended_attributes(old)
        && !has_extended_attributes(new)
        && fchown(new, Some(metadata.uid()), Some(metadata.gid())).is_ok()
        && new.set_permissions(metadata.permissions()).is_ok()
}

#[cfg(not(unix))]
fn make_alike(_: &File, _: &File, _: &Metadata) -> bool {
    false
}

/// Such as an access control list. Where we cannot ask, it may have some.
#[cfg(unix)]
fn has_extended_attributes(file: &File) -> bool {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    return rustix::fs::flistxattr(file, &mut [0_u8; 0]).is_ok_and(|bytes| bytes > 0);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    return true;
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(path).map(|it| (it.dev(), it.ino())).ok()
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| fs::canonicalize(path).ok();
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// A write past `ulimit -f` then fails like any other, where it would end the process halfway.
fn survive_the_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::sync::atomic::{AtomicBool, Ordering};
        static IS_HANDLED: AtomicBool = AtomicBool::new(false);
        if !IS_HANDLED.swap(true, Ordering::Relaxed) {
            signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
        }
    }
    Ok(())
}
