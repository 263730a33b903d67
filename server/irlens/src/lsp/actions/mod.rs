//! Code actions. Offering one is cheap: its edit is built on resolve, if the client can wait.

mod assists;
pub mod extract;
mod passes;
mod warnings;

use irlens_ide::{Cancel, Error};
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::commands;
use super::preview::{PreviewParams, Target};
use super::server::{Server, Snapshot};

/// An edit that is yet to be built. It travels in the action's `data`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Deferred {
    Apply(PreviewParams),
    Assist(assists::Origin),
    Extract(Target),
}

impl Deferred {
    fn uri(&self) -> &Uri {
        match self {
            Deferred::Apply(params) => &params.target.text_document.uri,
            Deferred::Assist(origin) => &origin.uri,
            Deferred::Extract(target) => &target.text_document.uri,
        }
    }

    fn complete(
        &self,
        action: CodeAction,
        snapshot: &Snapshot,
        cancel: &Cancel,
    ) -> std::result::Result<CodeAction, Error> {
        let edit = match self {
            Deferred::Apply(params) => params.edit(snapshot, cancel)?,
            Deferred::Assist(origin) => origin.edit(snapshot, &action.title)?,
            Deferred::Extract(target) => extract::edit(snapshot, target)?,
        };
        Ok(CodeAction { edit: Some(edit), ..action })
    }
}

/// An action, and the edit that it still lacks.
pub type Offer = (CodeAction, Option<Deferred>);

pub async fn offer(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    if super::live::is_preview(&params.text_document.uri) {
        let actions = super::reduce::offers_in_preview(&params.context.diagnostics);
        let wanted = actions.filter(|action| is_wanted(action, params.context.only.as_deref()));
        return Ok(Some(wanted.map(CodeActionOrCommand::CodeAction).collect()));
    }
    let resolves = server.supports(|client| {
        let support =
            client.text_document.as_ref()?.code_action.as_ref()?.resolve_support.as_ref()?;
        Some(support.properties.iter().any(|property| property == "edit"))
    });
    let uri = params.text_document.uri.clone();
    server
        .read(&uri, move |snapshot, cancel| {
            let mut offers: Vec<Offer> = Vec::new();
            assists::offer(snapshot, &params, &mut offers);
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
                Some(deferred) if resolves => {
                    Some(CodeAction { data: serde_json::to_value(deferred).ok(), ..action })
                }
                Some(deferred) => {
                    warnings::complete(&deferred, action, false, snapshot, cancel).ok()
                }
            });
            Ok(Some(actions.map(CodeActionOrCommand::CodeAction).collect()))
        })
        .await
}

fn is_wanted(action: &CodeAction, only: Option<&[CodeActionKind]>) -> bool {
    let kind = action.kind.as_ref().map_or("", CodeActionKind::as_str);
    let covers = |wanted: &CodeActionKind| {
        kind.strip_prefix(wanted.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || rest == kind)
    };
    only.is_none_or(|only| only.is_empty() || only.iter().any(covers))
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
