//! Code actions whose edits are built only when they are chosen.

use irlens_driver::FixKind;
use serde::{Deserialize, Serialize};
use tower_lsp::ls_types::{CodeAction, Range, Uri};

use crate::lsp::commands;
use crate::lsp::preview::{PreviewParams, Target};

/// An edit that is yet to be built. It travels in the action's `data`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Deferred {
    Apply(PreviewParams),
    ApplyFixing(Fixing),
    Assist(OfferedAssist),
    Fix(OfferedAssist),
    Extract(Target),
    Checks(CheckUpdate),
}

impl Deferred {
    pub fn uri(&self) -> &Uri {
        match self {
            Deferred::Apply(params) => &params.target.text_document.uri,
            Deferred::ApplyFixing(fixing) => &fixing.preview.target.text_document.uri,
            Deferred::Assist(origin) | Deferred::Fix(origin) => &origin.uri,
            Deferred::Checks(update) => &update.uri,
            Deferred::Extract(target) => &target.text_document.uri,
        }
    }
}

/// A test whose CHECK lines are to be rewritten.
#[derive(Serialize, Deserialize)]
pub struct CheckUpdate {
    pub uri: Uri,
    pub force: bool,
    pub follow_names: bool,
}

/// An action, and how to build its edit.
pub type Offer = (CodeAction, Option<Deferred>);

/// Where an assist was offered. With its title, that finds it again.
#[derive(Serialize, Deserialize)]
pub struct OfferedAssist {
    pub uri: Uri,
    pub version: i32,
    pub range: Range,
}

/// A pipeline to apply, and what to mend in its result.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fixing {
    #[serde(flatten)]
    pub preview: PreviewParams,
    pub kind: FixKind,
    /// Of the record to keep, from 1.
    pub line: u32,
}

/// The argument of the command that stands for an action with an edit.
#[derive(Serialize, Deserialize)]
pub struct Chosen {
    pub title: String,
    pub deferred: Deferred,
}

pub fn as_command(action: CodeAction, deferred: Deferred) -> CodeAction {
    let chosen = Chosen { title: action.title.clone(), deferred };
    let command = commands::command(action.title.clone(), commands::ACTION, chosen);
    CodeAction { command: Some(command), ..action }
}
