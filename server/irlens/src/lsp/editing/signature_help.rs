//! `textDocument/signatureHelp`.

use irlens_ide::features::{self, Signature};
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::{documentation, prefers_markdown};
use crate::lsp::server::Server;

pub async fn help(server: &Server, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
    let takes = |path: fn(&SignatureInformationSettings) -> Option<bool>| {
        server.edits_with(|client| {
            path(client.signature_help.as_ref()?.signature_information.as_ref()?)
        })
    };
    let is_markdown = takes(|client| prefers_markdown(client.documentation_format.as_deref()));
    let takes_offsets = takes(|client| client.parameter_information.as_ref()?.label_offset_support);
    let convert = move |found: Signature| {
        let units = |end: usize| found.label[..end].encode_utf16().count() as u32;
        let parameter = |range: &std::ops::Range<usize>| ParameterInformation {
            label: match takes_offsets {
                true => ParameterLabel::LabelOffsets([units(range.start), units(range.end)]),
                false => ParameterLabel::Simple(found.label[range.clone()].to_owned()),
            },
            documentation: None,
        };
        let parameters = Some(found.parameters.iter().map(parameter).collect());
        // An absent index means the first parameter, but editors mark none for one past the last.
        let active_parameter = Some(found.active.unwrap_or(found.parameters.len()) as u32);
        let documentation = documentation(found.documentation, is_markdown);
        let signature = SignatureInformation {
            label: found.label,
            documentation,
            parameters,
            active_parameter: None,
        };
        SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter }
    };
    server
        .read_at(params.text_document_position_params, move |snapshot, offset| {
            Ok(features::signature_help(&snapshot.document, offset).map(convert))
        })
        .await
}
