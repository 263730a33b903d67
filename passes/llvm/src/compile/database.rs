//! Finding a file's entry in `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

const NAME: &str = "compile_commands.json";

#[derive(Deserialize)]
pub(super) struct Entry {
    pub directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Entry {
    pub fn words(&self) -> Option<Vec<String>> {
        self.arguments.clone().or_else(|| shlex::split(self.command.as_deref()?))
    }

    fn path(&self) -> PathBuf {
        self.directory.join(&self.file)
    }

    fn includes(&self, header: &Path) -> bool {
        let text = std::fs::read(self.path()).unwrap_or_default();
        String::from_utf8_lossy(&text).lines().any(|line| {
            let directive = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#');
            let name = directive.and_then(|it| it.trim_start().strip_prefix("include"));
            let name = name.and_then(|it| it.split(['"', '<', '>']).nth(1));
            name.is_some_and(|name| Path::new(name).file_name() == header.file_name())
        })
    }
}

/// The folders above `source`, up to the top of its repository. A database chooses the program that
/// is run, so the search also ends below a folder in which anyone may put one, such as `/tmp`.
fn project_folders(source: &Path) -> impl Iterator<Item = &Path> {
    let above = |folder: &&Path| !folder.join(".git").is_dir();
    std::iter::successors(source.parent(), move |folder| Some(*folder).filter(above)?.parent())
        .take_while(|folder| !is_shared(folder))
}

/// The sticky bit marks a folder that is for all users. Mere write permission does not: a mounted
/// Windows drive gives it to every folder.
#[cfg(unix)]
fn is_shared(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const STICKY_AND_OPEN: u32 = 0o1002;
    folder.metadata().is_ok_and(|it| it.mode() & STICKY_AND_OPEN == STICKY_AND_OPEN)
}

#[cfg(not(unix))]
fn is_shared(folder: &Path) -> bool {
    folder.parent().is_none()
}

/// The nearest database that has `source`, or a file that includes it, and the entry there.
/// `source` is canonical.
pub(super) fn find(source: &Path) -> Result<Option<(PathBuf, Entry)>, String> {
    let places = project_folders(source).flat_map(|it| [it.to_owned(), it.join("build")]);
    for folder in places.filter(|it| it.join(NAME).is_file()) {
        let path = folder.join(NAME);
        let unreadable = |error: &dyn std::error::Error| {
            format!("cannot read {}: {error}; give the compile command after `--`", path.display())
        };
        let bytes = std::fs::read(&path).map_err(|it| unreadable(&it))?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let mut entries: Vec<Entry> =
            serde_json::from_slice(bytes).map_err(|it| unreadable(&it))?;
        entries.iter_mut().for_each(|entry| entry.directory = folder.join(&entry.directory));
        let is_own = |entry: &Entry| entry.path().canonicalize().is_ok_and(|it| it == source);
        let found = entries.iter().position(is_own).or_else(|| {
            // A header's own source is the likeliest to have its code.
            entries.sort_by_key(|entry| entry.file.file_stem() != source.file_stem());
            entries.iter().position(|entry| entry.includes(source))
        });
        if let Some(index) = found {
            return Ok(Some((path, entries.swap_remove(index))));
        }
    }
    Ok(None)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{Permissions, create_dir_all, set_permissions, write};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn looks_neither_past_the_repository_nor_in_a_shared_folder() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let source = top.join("project/a.c");
        create_dir_all(top.join("project")).unwrap();
        write(&source, "").unwrap();
        write(top.join(NAME), r#"[{"directory": "project", "file": "a.c", "command": "cc"}]"#)
            .unwrap();
        let found = || find(&source).unwrap().map(|it| it.0);
        assert_eq!(found(), Some(top.join(NAME)));

        set_permissions(&top, Permissions::from_mode(0o1777)).unwrap();
        assert_eq!(found(), None);

        set_permissions(&top, Permissions::from_mode(0o700)).unwrap();
        create_dir_all(top.join("project/.git")).unwrap();
        assert_eq!(found(), None);
    }
}
