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

/// The nearest database that has `source`, or a file that includes it, and the entry there.
/// `source` is canonical.
pub(super) fn find(source: &Path) -> Result<Option<(PathBuf, Entry)>, String> {
    let places = source.ancestors().skip(1).flat_map(|it| [it.to_owned(), it.join("build")]);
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
