//! `irlens/why` and `irlens/sourceIr`, the only requests that run a compile command.

use std::path::Path;

use irlens_driver::why::{Answer, Inquiry, Moment, Question, WhyOptions, compiler_for, notes_on};
use irlens_driver::{Error, source_ir};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{ProgressToken, TextDocumentIdentifier};

use super::ir_files::IrPlace;
use super::progress::Progress;
use super::server::Server;
use super::work;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompileParams {
    text_document: TextDocumentIdentifier,
    line: u32,
    command: Option<String>,
    work_done_token: Option<ProgressToken>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WhyParams {
    #[serde(flatten)]
    compile: CompileParams,
    variable: String,
    #[serde(default)]
    in_call: bool,
}

#[derive(Deserialize)]
pub struct SourceIrParams {
    #[serde(flatten)]
    compile: CompileParams,
    #[serde(default)]
    optimised: bool,
}

#[derive(Serialize)]
pub struct WhyResult {
    #[serde(flatten)]
    answer: Answer,
    notes: Vec<String>,
    step: Option<GuiltyStep>,
}

/// The function as the guilty pass received it, and the pipeline that does that step again.
#[derive(Serialize)]
struct GuiltyStep {
    #[serde(flatten)]
    place: IrPlace,
    pipeline: String,
}

#[derive(Serialize)]
pub struct SourceIrResult {
    #[serde(flatten)]
    place: IrPlace,
    notes: Vec<String>,
}

impl Server {
    pub async fn why(&self, params: WhyParams) -> Result<WhyResult> {
        let WhyParams { compile, variable, in_call } = params;
        let (server, settings, line) = (self.clone(), self.settings(), compile.line);
        self.compiling(compile, move |file, command, options| {
            let moment = if in_call { Moment::InCall } else { Moment::Breakpoint };
            let mut inquiry = Inquiry::new(file, command, options)?;
            let mut found =
                inquiry.ask(Question { line, variable: Some(&variable), moment }, options)?;
            let answer = found.answers.pop().expect("a variable that is named gets an answer");
            let step = answer.culprit.as_ref().map(|culprit| {
                (options.progress)("repeating the guilty pass");
                let pipeline =
                    answer.pipeline(culprit, inquiry.compiler(), &settings, options.cancel)?;
                let title = format!("{}.before-{}", name_of(file), culprit.pass);
                let place = server.ir_files.write(&title, &culprit.before, &culprit.function)?;
                Ok::<_, Error>(GuiltyStep { place, pipeline })
            });
            Ok(WhyResult { step: step.transpose()?, answer, notes: found.notes })
        })
        .await
    }

    pub async fn source_ir(&self, params: SourceIrParams) -> Result<SourceIrResult> {
        let SourceIrParams { compile, optimised } = params;
        let (server, line) = (self.clone(), compile.line);
        self.compiling(compile, move |file, command, options| {
            let compiler = compiler_for(file, command)?;
            let found = source_ir(&compiler, line, optimised, options.cancel, options.progress)?;
            let stage = if optimised { "optimised" } else { "unoptimised" };
            let title = format!("{}.{stage}", name_of(file));
            let place = server.ir_files.write(&title, &found.module, &found.function)?;
            Ok(SourceIrResult { place, notes: [found.notes, notes_on(&compiler)].concat() })
        })
        .await
    }

    /// Runs `job` on the file and the words of the command.
    async fn compiling<T: Send + 'static>(
        &self,
        params: CompileParams,
        job: impl FnOnce(&Path, &[String], WhyOptions<'_>) -> std::result::Result<T, Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let uri = params.text_document.uri;
        let file = uri.to_file_path().filter(|_| uri.scheme().as_str() == "file");
        let file = file.map(|path| path.into_owned()).ok_or_else(|| {
            work::failed("the compiler reads files from disk; save this text as a file".to_owned())
        })?;
        let command = shlex::split(&params.command.unwrap_or_default()).ok_or_else(|| {
            work::failed("the compile command has a quote that is not closed".to_owned())
        })?;
        let title = format!("Compiling {}", name_of(&file));
        let (progress, _end) = Progress::begin(&self.outbox, params.work_done_token, title);
        let answer = work::run(move |cancel| {
            job(&file, &command, WhyOptions { cancel, progress: &|words| progress.report(words) })
        });
        answer.await.map_err(|mut error| {
            // Failures are worded for the command line.
            error.message = error
                .message
                .replace("after `--`", "in the setting `irlens.compileCommand`")
                .into();
            error
        })
    }
}

fn name_of(file: &Path) -> impl std::fmt::Display {
    file.file_name().unwrap_or_default().display()
}
