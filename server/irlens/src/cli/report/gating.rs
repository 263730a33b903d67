//! Puts a finished report through its gate.

use irlens_driver::LocatedFinding;
use irlens_ir::Code;

use super::data::{BaselineState, Report, Reported, counted};
use crate::cli::gate::Gate;
use crate::cli::options::Format;
use crate::cli::status::Status;

impl Report {
    /// Decides which findings fail the run, and takes out those that are not to be shown.
    pub(super) fn pass_through(&mut self, gate: &Gate) {
        let is_among = |codes: &[Code], code: &str| codes.iter().any(|it| it.text() == code);
        let is_allowed = |code: &str| is_among(&gate.allowed, code);
        self.remove_findings(|entry| is_allowed(entry.found.code));
        self.existing.iter_mut().for_each(|all| all.retain(|found| !is_allowed(found.code)));
        let changes = self.functions.iter_mut().flatten().chain(&mut self.steps);
        for line in changes.flat_map(|change| &mut change.listing) {
            line.labels.retain(|label| !label.code.is_some_and(is_allowed));
        }

        if let Some(baseline) = &gate.baseline {
            let found: Vec<&LocatedFinding> = self.findings.iter().map(|it| &it.found).collect();
            let is_known = baseline.knows(&found, &self.files);
            self.in_baseline = Some(is_known.iter().filter(|&&it| it).count());
            for (entry, is_known) in self.findings.iter_mut().zip(is_known) {
                entry.baseline_state =
                    Some(if is_known { BaselineState::Unchanged } else { BaselineState::New });
            }
        }
        for entry in &mut self.findings {
            entry.is_denied = is_among(&gate.denied, entry.found.code);
            entry.fails = !entry.is_known() && (entry.is_denied || gate.stops(entry.severity));
        }
        if self.findings.iter().any(|entry| entry.fails) {
            self.status = self.status.max(Status::Problems);
        }
        for code in gate.denied.iter().map(|code| code.text()) {
            let count = self.findings.iter().filter(|it| it.fails && it.found.code == code).count();
            if count > 0 {
                let findings = counted(count, "finding");
                self.add_note(format!("--deny {code}: the run fails for {findings}"));
            }
        }
        // Programs get them all, so that any JSON report can be the next baseline.
        if matches!(self.format, Format::Text | Format::Html) {
            self.remove_findings(Reported::is_known);
        }
    }

    fn remove_findings(&mut self, is_removed: impl Fn(&Reported) -> bool) {
        if !self.findings.iter().any(&is_removed) {
            return;
        }
        let (old, mut copied) = (std::mem::take(&mut self.text), 0);
        let text = &mut self.text;
        self.findings.retain_mut(|entry| {
            let is_kept = !is_removed(entry);
            if let Some(place) = &mut entry.place_in_text {
                text.push_str(&old[copied..place.start]);
                copied = place.end;
                let start = text.len();
                text.push_str(if is_kept { &old[place.clone()] } else { "" });
                *place = start..text.len();
            }
            is_kept
        });
        text.push_str(&old[copied..]);
    }
}
