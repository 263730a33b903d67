//! Options that several commands share.

use anyhow::Result;
use clap::{Args, ValueEnum};
use irlens_ide::{CompareOptions, Document, Engine, EngineKind, Settings};
use irlens_ir::Name;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct FormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
pub struct Selection {
    /// Work on this function only
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Report on this source variable only
    #[arg(long, value_name = "NAME")]
    pub variable: Option<String>,
}

#[derive(Args)]
pub struct LlvmOptions {
    /// Run this `opt` instead of the built-in passes
    #[arg(long, value_name = "PATH")]
    pub opt: Option<String>,
    /// An extra argument for `opt`; may be repeated
    #[arg(long = "opt-arg", value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub opt_arguments: Vec<String>,
    /// A pass plugin for `opt` to load; may be repeated
    #[arg(long = "plugin", value_name = "PATH")]
    pub plugins: Vec<String>,
}

#[derive(Args)]
pub struct PipelineOptions {
    /// The passes to run, as in `mem2reg,loop-rotate` or `default<O2>`
    #[arg(short, long = "passes", visible_alias = "pipeline", value_name = "PIPELINE")]
    pub pipeline: String,
    #[command(flatten)]
    pub llvm: LlvmOptions,
}

impl Selection {
    pub fn function_in(&self, document: &Document) -> Result<Option<Name>> {
        let found =
            self.function.as_deref().map(|name| document.function_named(name)).transpose()?;
        Ok(found.and_then(|found| found.entity.global()).map(|function| function.name.clone()))
    }

    pub fn compare_options(&self) -> CompareOptions {
        CompareOptions { variable: self.variable.clone(), ..CompareOptions::default() }
    }
}

impl LlvmOptions {
    pub fn settings(&self) -> Settings {
        Settings {
            opt: self.opt.clone(),
            opt_arguments: self.opt_arguments.clone(),
            plugins: self.plugins.clone(),
            ..Settings::default()
        }
    }
}

impl PipelineOptions {
    pub fn engine(&self) -> Result<Engine> {
        let wanted = self.llvm.opt.as_ref().map(|_| EngineKind::Opt);
        Ok(Engine::select(&self.llvm.settings(), &self.pipeline, wanted)?)
    }
}
