//! `$/progress` for a request that came with a `workDoneToken`.

use std::sync::{Arc, Mutex};

use tower_lsp::ls_types::*;

use super::lock::lock;
use super::outbox::Outbox;

#[derive(Clone)]
pub struct Progress {
    outbox: Outbox,
    /// Gone once the request has ended, which a cancelled job may outlive.
    token: Arc<Mutex<Option<ProgressToken>>>,
}

/// Ends the progress when it is dropped.
pub struct End(Progress);

impl Progress {
    pub fn begin(outbox: &Outbox, token: Option<ProgressToken>, title: String) -> (Progress, End) {
        let progress = Progress { outbox: outbox.clone(), token: Arc::new(Mutex::new(token)) };
        progress
            .send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, ..Default::default() }));
        (progress.clone(), End(progress))
    }

    pub fn report(&self, activity: &str) {
        let message = Some(activity.to_owned());
        self.send(WorkDoneProgress::Report(WorkDoneProgressReport {
            message,
            ..Default::default()
        }));
    }

    fn send(&self, progress: WorkDoneProgress) {
        let mut held = lock(&self.token);
        let is_last = matches!(progress, WorkDoneProgress::End(_));
        if let Some(token) = if is_last { held.take() } else { held.clone() } {
            let value = ProgressParamsValue::WorkDone(progress);
            self.outbox.notify("$/progress", ProgressParams { token, value });
        }
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.0.send(WorkDoneProgress::End(WorkDoneProgressEnd::default()));
    }
}
