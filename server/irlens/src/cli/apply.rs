//! `irlens apply`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use irlens_driver::{Cancel, EngineKind, apply};
use irlens_ir::Span;

use super::input;
use super::options::{PipelineOptions, Selection};
use super::output::Destination;
use super::status::{Status, complain};

#[derive(Args)]
pub struct Apply {
    /// The IR file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    pipeline: PipelineOptions,
    /// Change this function only
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write to this file, which may be the input, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Apply {
    pub fn run(&self) -> Result<Status> {
        let engine = self.pipeline.engine()?;
        let destination = Destination::for_input(self.output.as_deref(), &self.file);
        let input = input::read_for(&self.file, &self.pipeline.llvm.settings())?.keep_until_exit();
        let engine = engine.for_file(&input.name);
        let document = &input.source.module;
        let only =
            Selection { function: self.function.clone(), variable: None }.function_in(document)?;
        let result = apply(document, &engine, only.as_ref(), &Cancel::default())?;
        input.source.check_writable().with_context(|| format!("cannot apply to {}", input.name))?;
        result.declined.iter().for_each(|refusal| complain("warning", refusal));
        let extension = self.output.as_deref().and_then(Path::extension);
        if input.is_bitcode && (extension == Some("bc".as_ref()) || destination.is_the_input()) {
            bail!(
                "the result is textual IR, and would replace or pass for bitcode; write it to a .ll file"
            );
        }
        if engine.kind() == EngineKind::Opt && only.is_some() {
            result.notes.iter().for_each(|note| complain("note", note));
        }
        let text = || result.module.pieces(Span::new(0, result.module.len()));
        destination.write(|out| input.source.encode(text(), out))?;
        // The process is about to end, which is quicker than freeing a large module.
        std::mem::forget(result);
        Ok(Status::Clean)
    }
}
