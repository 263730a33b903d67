//! Code actions. Offering one is cheap: its edit is built on resolve, if the client can wait.

mod assists;
pub mod deferred;
pub mod extract;
mod fixes;
mod passes;
mod warnings;

use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use self::deferred::{Chosen, Deferred, Offer, as_command};
use super::preview::PreviewParams;
use super::server::Server;
use super::{client, commands, live};

pub async fn offer(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    if live::is_preview(&params.text_document.uri) {
        let findings = live::diagnostics_in(server, &params.text_document.uri, params.range);
        let fixing = fixes::offers_in_preview(server, &findings).await;
        let fixing = fixing.into_iter().map(|(action, deferred)| as_command(action, deferred));
        let actions =
            fixing.chain(super::reduce::offers_in_preview(&findings)).map(|mut action| {
                action
                    .diagnostics
                    .iter_mut()
                    .flatten()
                    .for_each(|diagnostic| diagnostic.data = None);
                action
            });
        let wanted = actions.filter(|action| is_wanted(action, params.context.only.as_deref()));
        return Ok(Some(wanted.filter_map(|action| in_declared_form(server, action)).collect()));
    }
    let takes_literals = takes_literals(server);
    let resolves = server.edits_with(|client| {
        let actions = client.code_action.as_ref()?;
        let defers_edit =
            actions.resolve_support.as_ref()?.properties.iter().any(|it| it == "edit");
        Some(defers_edit && actions.data_support != Some(false))
    });
    let uri = params.text_document.uri.clone();
    server
        .read(&uri, move |snapshot, cancel| {
            if let Some(log) = snapshot.document.pass_log() {
                let steps = super::pass_log::actions(snapshot, &log, params.range).into_iter();
                let wanted = steps.filter(|it| is_wanted(it, params.context.only.as_deref()));
                let wanted = wanted.filter_map(|it| in_declared_form(&snapshot.server, it));
                return Ok(Some(wanted.collect()));
            }
            let mut offers: Vec<Offer> = Vec::new();
            assists::offer(snapshot, &params, &mut offers);
            fixes::offer(snapshot, &params, &mut offers);
            passes::offer(snapshot, &params, &mut offers);
            super::lit::offer(snapshot, &params, resolves, &mut offers);
            let reductions =
                super::reduce::offers_in_document(snapshot, &params.context.diagnostics);
            offers.extend(reductions.into_iter().map(|action| (action, None)));
            extract::offer(snapshot, &params, resolves, &mut offers);
            let wanted = offers
                .into_iter()
                .filter(|(action, _)| is_wanted(action, params.context.only.as_deref()));
            let actions = wanted.filter_map(|(action, deferred)| match deferred {
                None => Some(action),
                Some(deferred) if !takes_literals => Some(as_command(action, deferred)),
                Some(_) if action.edit.is_some() => Some(action),
                Some(deferred) if resolves => {
                    Some(CodeAction { data: serde_json::to_value(deferred).ok(), ..action })
                }
                Some(deferred) => {
                    warnings::complete(&deferred, action, false, snapshot, cancel).ok()
                }
            });
            Ok(Some(
                actions.filter_map(|action| in_declared_form(&snapshot.server, action)).collect(),
            ))
        })
        .await
}

impl Server {
    /// `irlens/fixes`, for a client that shows a preview in panes of its own.
    pub async fn fixes(&self, params: PreviewParams) -> Result<Vec<Command>> {
        let uri = params.target.text_document.uri.clone();
        self.read(&uri, move |snapshot, cancel| {
            let offers = fixes::offers_for_preview(snapshot, &params, cancel)?.into_iter();
            Ok(offers
                .filter_map(|(action, deferred)| as_command(action, deferred).command)
                .collect())
        })
        .await
    }
}

fn takes_literals(server: &Server) -> bool {
    server.supports(|client| Some(client::takes_action_literals(client)))
}

/// Nothing if the client could not carry the action out.
fn in_declared_form(server: &Server, action: CodeAction) -> Option<CodeActionOrCommand> {
    let sends_edit = |it: &Command| [commands::APPLY, commands::ACTION].contains(&&*it.command);
    if action.command.as_ref().is_some_and(sends_edit)
        && !client::takes_request(server, "workspace/applyEdit")
    {
        return None;
    }
    match takes_literals(server) {
        true => Some(CodeActionOrCommand::CodeAction(action)),
        false => action.command.map(CodeActionOrCommand::Command),
    }
}

fn is_wanted(action: &CodeAction, only: Option<&[CodeActionKind]>) -> bool {
    let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
    let covers = |wanted: &CodeActionKind| {
        kind.strip_prefix(wanted.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || rest == kind)
    };
    only.is_none_or(|only| only.is_empty() || only.iter().any(covers))
}

pub async fn carry_out(server: &Server, Chosen { title, deferred }: Chosen) -> Result<()> {
    let (uri, action) = (deferred.uri().clone(), CodeAction { title, ..CodeAction::default() });
    commands::send_edit(server, &uri, move |snapshot, cancel| {
        Ok(warnings::complete(&deferred, action, true, snapshot, cancel)?.edit.unwrap_or_default())
    })
    .await
}

pub async fn resolve(server: &Server, action: CodeAction) -> Result<CodeAction> {
    let Some(data) = action.data.clone() else { return Ok(action) };
    let deferred: Deferred = commands::parse(data)?;
    let uri = deferred.uri().clone();
    server
        .read(&uri, move |snapshot, cancel| {
            warnings::complete(&deferred, action, true, snapshot, cancel)
        })
        .await
}
