//! A script in place of `opt`, which can be held in the middle of a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{eventually, run};

pub struct HeldOpt {
    pub path: PathBuf,
}

impl HeldOpt {
    /// Its `gvn` changes nothing, its `globalopt` makes every global constant, and its `adce` deletes
    /// `%last` and kills its records.
    pub fn install(folder: &Path) -> HeldOpt {
        const SCRIPT: &str = r#"#!/bin/sh
case "$*" in
--version) echo 'LLVM version 22.1.0'; exit ;;
*-print-passes*) printf 'Module passes:\n  globalopt\nFunction passes:\n  gvn\n'; exit ;;
*-passes=*globalopt*) echo '; ModuleID = x'; exec sed 's/= global /= constant /' ;;
*-passes=*adce*) echo '; ModuleID = x'; exec sed '/%last = /d; s/i32 %last,/i32 poison,/' ;;
*-passes=*) [ -e "$0.hold" ] && echo $$ > "$0.new" && mv "$0.new" "$0.id"
  while [ -e "$0.hold" ]; do sleep 0.02; done ;;
esac
echo '; ModuleID = x'; cat
"#;
        let path = folder.join("opt");
        // Written by a child: a file that this process holds open when another test forks cannot be run.
        let write = r#"cat > "$0" && chmod +x "$0""#;
        run(Command::new("/bin/sh").args(["-c", write]).arg(&path), SCRIPT).success();
        HeldOpt { path }
    }

    /// Runs of `gvn` wait from now on.
    pub fn hold(&self) {
        fs::write(self.path.with_extension("hold"), "").expect("the folder can be written");
    }

    pub fn release(&self) {
        fs::remove_file(self.path.with_extension("hold")).expect("it was held");
    }

    /// Waits until a run is held, and returns its process id.
    pub fn held_process(&self) -> String {
        let file = self.path.with_extension("id");
        eventually("opt started", || file.exists());
        fs::read_to_string(file).expect("the id was written").trim().to_owned()
    }
}
