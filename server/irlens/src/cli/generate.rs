//! `irlens completions` and `irlens manual`, both made from the definition of the command line.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use clap_complete::{Generator, Shell};

use super::output;
use super::status::Status;

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(Args)]
pub struct Manual {
    /// Such as `~/.local/share/man/man1`
    folder: PathBuf,
}

impl Completions {
    pub fn run(&self, cli: clap::Command) -> Result<Status> {
        let mut command = cli.bin_name("irlens");
        command.build();
        output::print(|out| self.shell.try_generate(&command, out))?;
        Ok(Status::Clean)
    }
}

impl Manual {
    pub fn run(&self, cli: clap::Command) -> Result<Status> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(cli, &self.folder))
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        Ok(Status::Clean)
    }
}
