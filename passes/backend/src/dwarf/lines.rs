//! The line table.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use gimli::ColumnType;

use super::entries::Entries;
use crate::stop::Place;

pub(crate) struct Lines {
    /// For each unit, its files by their numbers.
    files: Vec<Vec<Arc<Path>>>,
    /// In the order of their addresses.
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    pub address: u64,
    pub place: Place,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

impl Lines {
    pub(super) fn read(entries: &Entries) -> gimli::Result<Self> {
        let mut lines = Lines { files: Vec::new(), rows: Vec::new() };
        for (index, unit) in entries.units.iter().enumerate() {
            lines.files.push(Vec::new());
            let Some(program) = unit.line_program.clone() else { continue };
            let header = program.header();
            for number in 0..=header.file_names().len() as u64 {
                let mut path = PathBuf::new();
                path.extend(unit.comp_dir.map(|folder| folder.to_string_lossy().into_owned()));
                if let Some(file) = header.file(number) {
                    // Folder 0 is the compilation's own.
                    let folder = file.directory(header).filter(|_| file.directory_index() != 0);
                    for part in folder.into_iter().chain([file.path_name()]) {
                        path.push(&*entries.dwarf.attr_string(unit, part)?.to_string_lossy());
                    }
                }
                lines.files[index].push(without_dots(&path).into());
            }
            let mut rows = program.rows();
            while let Some((_, row)) = rows.next_row()? {
                if row.end_sequence() {
                    continue;
                }
                let small = |number: std::num::NonZeroU64| u32::try_from(number.get()).unwrap_or(0);
                let column =
                    if let ColumnType::Column(column) = row.column() { small(column) } else { 0 };
                let place = Place {
                    file: lines.file(index, row.file_index()),
                    line: row.line().map_or(0, small),
                    column,
                };
                let (is_statement, ends_prologue) = (row.is_stmt(), row.prologue_end());
                lines.rows.push(Row { address: row.address(), place, is_statement, ends_prologue });
            }
        }
        lines.rows.sort_by_key(|row| row.address);
        Ok(lines)
    }

    pub(super) fn file(&self, unit: usize, number: u64) -> Arc<Path> {
        let file = usize::try_from(number).ok().and_then(|number| self.files[unit].get(number));
        file.cloned().unwrap_or_else(|| Path::new("").into())
    }

    /// The files that `path` may mean. Either may be relative, as the object's are under a prefix map.
    pub fn files_named(&self, path: &Path) -> Vec<&Path> {
        let path = without_dots(path);
        let files = self
            .files
            .iter()
            .flatten()
            .map(|file| &**file)
            .filter(|file| file.file_name().is_some());
        files.filter(|file| file.ends_with(&path) || path.ends_with(file)).collect()
    }

    /// The rows from the start of a function up to an address in it. The last is the address's own.
    pub fn between(&self, start: u64, address: u64) -> &[Row] {
        let rows = &self.rows[..self.rows.partition_point(|row| row.address <= address)];
        &rows[rows.partition_point(|row| row.address < start)..]
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}
