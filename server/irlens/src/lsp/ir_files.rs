//! IR that a compiler made, as files that an editor opens like any other. They go with the server.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::sync::Mutex;

use irlens_driver::Error;
use irlens_ir::{Module, Name};
use irlens_llvm::opt::Watchdog;
use serde::Serialize;
use tempfile::TempDir;
use tower_lsp::ls_types::Uri;

use super::lock::lock;

/// VS Code hides a larger file from extensions, so of a larger module only the function is written.
const LARGEST_MODULE: u32 = 50 << 20;
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub struct IrFiles(Mutex<Option<(TempDir, Watchdog)>>);

/// A function in one of the files.
#[derive(Serialize)]
pub struct IrPlace {
    uri: Uri,
    function: String,
    line: u32,
}

impl IrFiles {
    /// The same text gets the same file, and any other a new one, so no open file ever changes.
    pub fn write(&self, title: &str, module: &Module, function: &Name) -> Result<IrPlace, Error> {
        let alone = (module.len() > LARGEST_MODULE)
            .then(|| Module::parse(irlens_llvm::extract(module, function)));
        let module = alone.as_ref().unwrap_or(module);
        let found = module.function_definition(function);
        let line = found.map_or(0, |it| module.lines().line_of(module.name_span_of(it).start)) + 1;
        let uri = self.save(title, "ll", &module.text())?;
        Ok(IrPlace { uri, function: function.plain(), line })
    }

    pub fn save(&self, title: &str, extension: &str, text: &str) -> Result<Uri, Error> {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let name = title.replace(|it: char| !it.is_alphanumeric() && !"._+".contains(it), "-");

        let save = || -> std::io::Result<Uri> {
            let mut held = lock(&self.0);
            let (root, _) = match &mut *held {
                Some(made) => made,
                empty => {
                    let root = TempDir::with_prefix("irlens-")?;
                    let watchdog = Watchdog::of_folder(root.path());
                    empty.insert((root, watchdog))
                }
            };
            let place = |copy: u32| {
                let folder = root.path().join(format!("{:08x}-{copy}", hasher.finish() as u32));
                (folder.join(format!("{name:.LONGEST_NAME$}.{extension}")), folder)
            };
            // The user may have edited an earlier copy.
            let is_free = |it: &(std::path::PathBuf, _)| {
                !it.0.exists() || std::fs::read(&it.0).is_ok_and(|it| it == text.as_bytes())
            };
            let (path, folder) = (1..).map(place).find(is_free).ok_or(ErrorKind::AlreadyExists)?;
            if !path.exists() {
                std::fs::create_dir_all(folder)?;
                std::fs::write(&path, text)?;
            }
            Ok(Uri::from_file_path(&path).ok_or(ErrorKind::InvalidFilename)?)
        };
        save().map_err(|error| {
            Error::Refused(format!("cannot write the IR to the temporary folder: {error}"))
        })
    }

    pub fn remove_all(&self) {
        lock(&self.0).take();
    }
}
