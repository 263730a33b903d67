//! `irlens passes`.

use anyhow::Result;
use clap::Args;
use irlens_ide::builtin_passes;
use serde_json::json;

use super::options::{Format, FormatOption};
use super::{Status, output};

#[derive(Args)]
pub struct Passes {
    #[command(flatten)]
    format: FormatOption,
}

impl Passes {
    pub fn run(&self) -> Result<Status> {
        let passes = builtin_passes();
        output::write(None, |out| match self.format.format {
            Format::Json => {
                writeln!(
                    out,
                    "{}",
                    json!({"passes": passes.iter().map(|pass| json!({"name": pass.name, "engine": "builtin", "description": pass.description})).collect::<Vec<_>>()})
                )
            }
            Format::Text => {
                writeln!(out, "Built-in passes:")?;
                passes
                    .iter()
                    .try_for_each(|pass| writeln!(out, "  {:24} {}", pass.name, pass.description))
            }
        })?;
        Ok(Status::Clean)
    }
}
