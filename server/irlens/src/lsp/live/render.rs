//! The text of a live preview: a verdict, the diff with each finding under its line, then the notes.

use std::collections::BTreeMap;

use irlens_driver::{Engine, Finding, Judgement, Preview, Verdict, step_tables};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{Diagnostic, Position, Range};

use super::page::{Page, State};
use crate::lsp::editing::document_link::folder;
use crate::lsp::preview::PreviewParams;
use crate::lsp::server::{Server, Snapshot};

impl Page {
    pub async fn of(server: &Server, params: &PreviewParams) -> Result<Page> {
        let (uri, params) = (&params.target.text_document.uri, params.clone());
        let job = move |snapshot: &Snapshot, cancel: &_| {
            let (engine, preview) = params.preview(snapshot, cancel)?;
            Ok(Page::new(snapshot, &params, &engine, &preview))
        };
        server.read(uri, job).await
    }

    fn new(
        snapshot: &Snapshot,
        params: &PreviewParams,
        engine: &Engine,
        preview: &Preview,
    ) -> Page {
        let comparison = &preview.comparison;
        let function = &comparison.before.function;
        let mut page = Page {
            function: function.name().plain(),
            state: if preview.is_provisional { State::Provisional } else { State::Current },
            verdict: verdict(engine, preview),
            may_be_proved: !params.prove
                && matches!(comparison.judgement.verdict, Verdict::Tested | Verdict::Partial(_))
                && !comparison.findings.iter().any(Finding::is_problem),
            body: Vec::new(),
            diagnostics: Vec::new(),
        };
        // By side (after or not) and line.
        let mut waiting: BTreeMap<(bool, u32), Vec<&Finding>> = BTreeMap::new();
        for finding in &comparison.findings {
            let line = finding.after_line.or(finding.before_line).unwrap_or(0);
            waiting.entry((finding.after_line.is_some(), line)).or_default().push(finding);
        }
        let lines_above = preview.first_line - 1;
        let mut next = None;
        for line in preview.diff.lines() {
            page.body.push(line.to_owned());
            if let Some(starts) = hunk_starts(line) {
                next = Some(starts.map(|start| start - lines_above));
                continue;
            }
            let Some([before, after]) = &mut next else { continue };
            let row = page.body.len() as u32;
            for (is_after, counter, absent) in [(false, before, '+'), (true, after, '-')] {
                if !line.starts_with(absent) {
                    let here = waiting.remove(&(is_after, *counter)).unwrap_or_default();
                    here.into_iter()
                        .for_each(|finding| page.add(snapshot, params, finding, row, ""));
                    *counter += 1;
                }
            }
        }
        for finding in waiting.into_values().flatten() {
            let line = snapshot.document.lines().line_of(finding.span.start) + 1;
            page.add(
                snapshot,
                params,
                finding,
                page.body.len() as u32 + 1,
                &format!(" at line {line}"),
            );
        }
        for gap in &comparison.judgement.gaps {
            let line = gap.span.map(|span| snapshot.document.lines().line_of(span.start) + 1);
            let place = line.map_or_else(String::new, |line| format!(" at line {line}"));
            page.comment(&format!("not judged{place}: {}", gap.reason));
        }
        for table in step_tables(&comparison.findings, &folder(&snapshot.uri)) {
            page.comment(&table.to_string());
        }
        if let Some(rest) = &preview.rest {
            page.comment(&rest.summary);
            page.body.extend(rest.diff.lines().map(str::to_owned));
        }
        preview.notes.iter().for_each(|note| page.comment(&format!("note: {note}")));
        page
    }

    /// Writes a finding as the next line, and marks the line `row` of the page with it.
    fn add(
        &mut self,
        snapshot: &Snapshot,
        params: &PreviewParams,
        finding: &Finding,
        row: u32,
        place: &str,
    ) {
        let (severity, code) = (finding.severity().text(), finding.code.text());
        self.comment(&format!("{severity}[{code}]{place}: {}", finding.message_with_source()));
        // A column past the end of a line stands for its end.
        let end = Position::new(row, self.body[row as usize - 1].len() as u32);
        let range = Range::new(Position::new(row, 1), end);
        let data = crate::lsp::reduce::data(snapshot, params, finding);
        self.diagnostics.push(Diagnostic { range, data, ..snapshot.diagnostic(finding.clone()) });
    }

    fn comment(&mut self, text: &str) {
        self.body.extend(text.split(['\r', '\n']).map(|line| format!("# {line}")));
    }
}

fn verdict(engine: &Engine, preview: &Preview) -> String {
    let comparison = &preview.comparison;
    let warnings = comparison.findings.iter().filter(|finding| finding.is_problem()).count();
    let Judgement { verdict, gaps } = &comparison.judgement;
    let (word, reason) = (verdict.word(), gaps.first().map(|gap| gap.reason.clone()));
    let verdict = match (warnings, reason.or_else(|| verdict.reason())) {
        (0, Some(reason)) => format!("{word}: {reason}"),
        (0, _) if preview.diff.is_empty() && preview.rest.is_none() => format!("{word}, no change"),
        (0, _) => format!("{word}, no warnings"),
        (_, reason) => {
            let reason = reason.map_or_else(String::new, |reason| format!(": {reason}"));
            format!("{warnings} warning{}, {word}{reason}", if warnings == 1 { "" } else { "s" })
        }
    };
    let coverage = comparison.coverage.map_or_else(String::new, |coverage| {
        let (before, after) = (100.0 * coverage.before, 100.0 * coverage.after);
        format!(
            "; coverage {before:.0}% -> {after:.0}%; {} of {} records exercised",
            coverage.exercised, coverage.records
        )
    });
    let lines = comparison.line_coverage.map_or_else(String::new, |lines| {
        format!("; line coverage {:.0}% -> {:.0}%", 100.0 * lines.before, 100.0 * lines.after)
    });
    let (pipeline, function) = (engine.pipeline(), comparison.before.function.name());
    format!("{pipeline} on @{function} ({}): {verdict}{coverage}{lines}", engine.name())
}

/// The first line of each side, if `line` is a header such as `@@ -3,7 +3,5 @@`.
fn hunk_starts(line: &str) -> Option<[u32; 2]> {
    let (before, after) = line.strip_prefix("@@ -")?.split_once(" +")?;
    let start = |extent: &str| extent.split_once(',')?.0.parse().ok();
    Some([start(before)?, start(after)?])
}
