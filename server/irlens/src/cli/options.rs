//! Options that several commands share.

use anyhow::Result;
use clap::{Args, ValueEnum};
use irlens_driver::{CompareOptions, Engine, EngineKind, Proving, Settings};
use irlens_ir::{Module, Name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning services
    Sarif,
    /// One self-contained page
    Html,
}

#[derive(Args)]
pub struct FormatOption {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
pub struct Selection {
    /// Work on this function only: its symbol, or its name in the source
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Report on this source variable only
    #[arg(long, value_name = "NAME")]
    pub variable: Option<String>,
}

#[derive(Args)]
pub struct ProveOption {
    /// Give the prover a larger budget, and fail unless every function is proved
    #[arg(long)]
    pub prove: bool,
}

impl ProveOption {
    /// The prover tries as `usually` says, unless a proof is demanded.
    pub fn or(&self, usually: Proving) -> Proving {
        if self.prove { Proving::Thorough } else { usually }
    }
}

#[derive(Args)]
pub struct LlvmOptions {
    /// Use this LLVM: a program, or the folder of a build [default: the newest `opt` on PATH]
    #[arg(long, value_name = "PATH")]
    pub opt: Option<String>,
    /// An extra argument for `opt`; may be repeated
    #[arg(long = "opt-arg", value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub opt_arguments: Vec<String>,
    /// A pass plugin for `opt` to load; may be repeated
    #[arg(long = "plugin", value_name = "PATH")]
    pub plugins: Vec<String>,
    /// Stop `opt` after this long [default: 20, and 5 for each MiB of input]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub opt_timeout: Option<u32>,
    /// Stop `opt` when it uses this much memory [default: 4096, and 40 times the input]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    pub opt_memory: Option<u64>,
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
    pub fn function_in(&self, document: &Module) -> Result<Option<Name>> {
        let found = self
            .function
            .as_deref()
            .map(|name| irlens_driver::function_named(document, name))
            .transpose()?;
        Ok(found.and_then(|found| found.entity.global()).map(|function| function.name.clone()))
    }

    pub fn compare_options(&self, proving: Proving) -> CompareOptions {
        CompareOptions { variable: self.variable.clone(), proving, ..CompareOptions::default() }
    }
}

impl LlvmOptions {
    pub fn settings(&self) -> Settings {
        Settings {
            opt: self.opt.clone(),
            opt_arguments: self.opt_arguments.clone(),
            plugins: self.plugins.clone(),
            opt_timeout: self.opt_timeout.map(f64::from),
            opt_memory: self.opt_memory,
            ..Settings::default()
        }
    }
}

impl PipelineOptions {
    pub fn engine(&self) -> Result<Engine> {
        self.llvm.engine(&self.pipeline)
    }
}

impl LlvmOptions {
    pub fn engine(&self, pipeline: &str) -> Result<Engine> {
        let LlvmOptions { opt, opt_arguments, plugins, .. } = self;
        let is_for_opt = opt.is_some() || !opt_arguments.is_empty() || !plugins.is_empty();
        let wanted = is_for_opt.then_some(EngineKind::Opt);
        Ok(Engine::select(&self.settings(), pipeline, wanted)?)
    }
}
