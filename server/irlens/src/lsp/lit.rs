//! Code lenses and code actions that preview the pipelines of a lit test's RUN lines.
//! [`running`] runs the test itself, and [`checks`] rewrites its CHECK lines.

pub mod checks;
pub mod running;

use irlens_driver::{EngineKind, Invocation, lit_pipelines};
use irlens_ir::{Name, Span, excerpt};
use tower_lsp::ls_types::{CodeAction, CodeActionKind, CodeActionParams, CodeLens, Command};

use super::actions::deferred::{Deferred, Offer};
use super::commands;
use super::preview::PreviewParams;
use super::server::Snapshot;

pub fn lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |run: irlens_driver::LitPipeline| {
        let command = match &run.invocation {
            Ok(invocation) => {
                preview_command(&on_run_line(snapshot, run.span, invocation), invocation)
            }
            // A lens without a command is only a label.
            Err(reason) => Command::new(format!("No preview: {reason}"), String::new(), None),
        };
        let first_line =
            snapshot.document.lines().line_span(snapshot.document.lines().line_of(run.span.start));
        CodeLens { range: snapshot.range(first_line), command: Some(command), data: None }
    };
    lit_pipelines(snapshot.document.module(), &snapshot.settings).into_iter().map(lens).collect()
}

pub fn offer(
    snapshot: &Snapshot,
    params: &CodeActionParams,
    resolves: bool,
    offers: &mut Vec<Offer>,
) {
    offer_pipelines(snapshot, params, resolves, offers);
    offers.extend(checks::offer(snapshot, params));
}

/// On a RUN line, its own pipeline. In a function, those of all RUN lines. Unless the client
/// `resolves` edits, Apply is a command, or `opt` would have to run at every request.
fn offer_pipelines(
    snapshot: &Snapshot,
    params: &CodeActionParams,
    resolves: bool,
    offers: &mut Vec<Offer>,
) {
    let (document, offset) = (&snapshot.document, snapshot.offset(params.range.start));
    let runs = lit_pipelines(document.module(), &snapshot.settings);
    let is_on_run_line = runs.iter().any(|run| run.span.touches(offset));
    let function = irlens_driver::function_at(document.module(), offset)
        .ok()
        .and_then(|found| found.entity.global());
    let has_debug_info = document.module().named_metadata("llvm.dbg.cu").next().is_some();
    let mut offered: Vec<Invocation> = Vec::new();
    for run in runs.into_iter().filter(|run| !is_on_run_line || run.span.touches(offset)) {
        let Ok(plain) = run.invocation else { continue };
        let lacks_debug_info = !has_debug_info && !plain.pipeline.has_pass("debugify");
        let pipeline = plain.pipeline.debugified();
        let debugified = lacks_debug_info.then(|| Invocation { pipeline, ..plain.clone() });
        for (invocation, may_apply) in [(Some(plain), true), (debugified, false)] {
            let Some(invocation) = invocation.filter(|it| !offered.contains(it)) else { continue };
            let mut params = on_run_line(snapshot, run.span, &invocation);
            match function {
                Some(function) => params.target.function = Some(function.name.plain()),
                None if is_on_run_line => {}
                None => return,
            }
            let command = preview_command(&params, &invocation);
            let arguments = command.arguments.clone();
            let action = |title: String, kind| CodeAction {
                title,
                kind: Some(kind),
                ..CodeAction::default()
            };
            let preview = action(command.title.clone(), CodeActionKind::REFACTOR);
            let title = command.title.replacen("Preview", "Apply", 1);
            offers.push((CodeAction { command: Some(command), ..preview }, None));
            if may_apply && function.is_some() {
                let title = title + params.scope_in_title(snapshot);
                let apply = action(title.clone(), CodeActionKind::REFACTOR_REWRITE);
                let command = Some(Command::new(title, commands::APPLY.to_owned(), arguments));
                offers.push(match resolves {
                    true => (apply, Some(Deferred::Apply(params))),
                    false => (CodeAction { command, ..apply }, None),
                });
            }
            offered.push(invocation);
        }
    }
}

/// Without an `opt`, a pipeline of built-in names still runs.
fn on_run_line(snapshot: &Snapshot, span: Span, invocation: &Invocation) -> PreviewParams {
    let mut params = PreviewParams::new(snapshot, &Name::Number(0), invocation.pipeline.as_str());
    params.target.function = None;
    params.target.position = Some(snapshot.position(span.start));
    params.engine = snapshot.settings.known_opt().map(|_| EngineKind::Opt);
    params.options = invocation.options.clone();
    params
}

fn preview_command(params: &PreviewParams, invocation: &Invocation) -> Command {
    let mut title = format!("Preview {}", invocation.pipeline);
    if params.engine == Some(EngineKind::Opt) {
        title += " with opt";
    }
    title.extend(invocation.options.iter().map(|option| format!(" {option}")));
    if !invocation.ignored.is_empty() {
        let names = invocation.ignored.iter().map(|it| excerpt(it.split('=').next().unwrap_or(it)));
        title += &format!(" (without {})", names.collect::<Vec<_>>().join(" "));
    }
    commands::command(title, commands::PREVIEW, params)
}
