//! Telling the user's own source files from those of the libraries that were compiled in.

use std::path::{Path, PathBuf};

use irlens_ir::{EntityKind, FieldName, Module, NodeKind};

use crate::SourcePlace;

/// The files under the folder of a compile unit or of its main file, as source lines name them.
pub fn own_files(module: &Module) -> Vec<String> {
    let units = module.named_metadata("llvm.dbg.cu").filter_map(|unit| module.node(unit));
    let mains =
        units.filter_map(|it| SourcePlace::of(module, module.node(it.get(FieldName::File))?));
    let folders = |main: SourcePlace| {
        // rustc puts the name of its codegen unit after the file's.
        let file = Path::new(&main.directory).join(main.file.split("/@/").next().unwrap_or(""));
        [file.parent().map(Path::to_owned), Some(PathBuf::from(main.directory))]
    };
    let homes: Vec<PathBuf> =
        mains.flat_map(folders).flatten().filter(|it| it.parent().is_some()).collect();
    let files = module.definitions().filter_map(|found| match &found.entity.kind {
        EntityKind::Metadata(_, node) if node.kind == NodeKind::File => {
            SourcePlace::of(module, node)
        }
        _ => None,
    });
    let is_own = |place: &SourcePlace| {
        let path = Path::new(&place.directory).join(&place.file);
        homes.iter().any(|home| path.starts_with(home))
    };
    files.filter(is_own).map(|place| place.file).collect()
}
