//! The steps of a pass log: their lenses and actions, `irlens.logStep` and `irlens/logStep`.

use irlens_driver::{Error, LogStep, PassLog};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::commands;
use super::server::{Server, Snapshot};

/// A module pass may change thousands of functions.
const MOST_ACTIONS: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct StepDiff {
    title: String,
    before: String,
    after: String,
}

pub fn lenses(snapshot: &Snapshot, log: &PassLog) -> Vec<CodeLens> {
    let lens = |step: &LogStep| {
        let start = snapshot.position(step.after.span.start);
        CodeLens {
            range: Range::new(start, start),
            command: Some(command(snapshot, step)),
            data: None,
        }
    };
    log.changes().map(lens).collect()
}

pub fn actions(snapshot: &Snapshot, log: &PassLog, range: Range) -> Vec<CodeAction> {
    let action = |step: &LogStep| {
        let command = command(snapshot, step);
        CodeAction { title: command.title.clone(), command: Some(command), ..CodeAction::default() }
    };
    // A banner may have a `;` in front.
    let lines = snapshot.document.lines();
    let end = lines.line_span(lines.line_of(snapshot.offset(range.start))).end;
    log.changes_at(end).into_iter().take(MOST_ACTIONS).map(action).collect()
}

fn command(snapshot: &Snapshot, step: &LogStep) -> Command {
    let place = TextDocumentPositionParams {
        text_document: TextDocumentIdentifier::new(snapshot.uri.clone()),
        position: snapshot.position(step.after.span.start),
    };
    commands::command(format!("Diff {}", step.title()), commands::LOG_STEP, place)
}

impl Server {
    pub async fn log_step(&self, place: TextDocumentPositionParams) -> Result<StepDiff> {
        self.with_step(place, |snapshot, log, step| {
            let [before, after] = log.sides(snapshot.document.module(), step);
            Ok(StepDiff { title: step.title(), before, after })
        })
        .await
    }

    /// Shows the step as a file, which every editor can.
    pub async fn show_log_step(&self, place: TextDocumentPositionParams) -> Result<()> {
        let uri = self.with_step(place, |snapshot, log, step| {
            let diff = log.diff(snapshot.document.module(), step);
            snapshot.server.ir_files.save(&step.title(), "diff", &diff)
        });
        let uri = uri.await?;
        if !self.show_file(uri.clone()).await {
            self.tell(MessageType::INFO, format!("the diff is in {}", uri.as_str()));
        }
        Ok(())
    }

    async fn with_step<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        job: impl FnOnce(&Snapshot, &PassLog, &LogStep) -> std::result::Result<T, Error>
        + Send
        + 'static,
    ) -> Result<T> {
        self.read(&place.text_document.uri, move |snapshot, _| {
            let none =
                || Error::Refused("no step of a pass log changes a function here".to_owned());
            let log = snapshot.document.pass_log().ok_or_else(none)?;
            let steps = log.changes_at(snapshot.offset(place.position));
            job(snapshot, &log, steps.first().ok_or_else(none)?)
        })
        .await
    }
}
