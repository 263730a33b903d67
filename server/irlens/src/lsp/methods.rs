//! Which handler serves which standard LSP method.

use std::sync::atomic::Ordering;

use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use super::editing::{
    call_hierarchy, code_lens, completion, definition, document_link, folding_range, formatting,
    hover, inlay_hint, references, rename, selection_range, semantic_tokens, signature_help,
    symbols,
};
use super::server::Server;
use super::{actions, capabilities, configuration, diagnostics, documents, execute, parent};

/// Methods that only hand their parameters to a handler.
macro_rules! forward {
    ($($method:ident($params:ty) -> $answer:ty = $handler:path;)*) => {$(
        async fn $method(&self, params: $params) -> Result<$answer> {
            $handler(self, params).await
        }
    )*};
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let params = self.peer.get_or_init(|| params);
        if let Some(id) = params.process_id {
            parent::watch(self, id);
        }
        let (name, version) =
            (env!("CARGO_PKG_NAME").to_owned(), Some(env!("CARGO_PKG_VERSION").to_owned()));
        Ok(InitializeResult {
            capabilities: capabilities::offer(&params.capabilities),
            server_info: Some(ServerInfo { name, version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        configuration::start(self);
        // LSP allows no `$/logTrace` before the answer to `initialize`.
        let value = self.peer.get().and_then(|peer| peer.trace).unwrap_or_default();
        self.set_trace(SetTraceParams { value }).await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.live.close_all();
        self.has_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        configuration::changed(self, params.settings);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        documents::open(self, params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        documents::change(self, params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        documents::save(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        documents::close(self, &params.text_document.uri);
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReportResult> {
        diagnostics::pull(self, params.text_document.uri).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        call_hierarchy::incoming(self, params.item).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        call_hierarchy::outgoing(self, params.item).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        semantic_tokens::full(self, &params.text_document.uri).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        formatting::format(self, &params.text_document.uri, None).await
    }

    async fn range_formatting(
        &self,
        params: DocumentRangeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        formatting::format(self, &params.text_document.uri, Some(params.range)).await
    }

    forward! {
        code_action(CodeActionParams) -> Option<CodeActionResponse> = actions::offer;
        code_action_resolve(CodeAction) -> CodeAction = actions::resolve;
        execute_command(ExecuteCommandParams) -> Option<LSPAny> = execute::execute;
        hover(HoverParams) -> Option<Hover> = hover::hover;
        goto_definition(GotoDefinitionParams) -> Option<GotoDefinitionResponse>
            = definition::definition;
        goto_declaration(GotoDefinitionParams) -> Option<GotoDefinitionResponse>
            = definition::declaration;
        goto_type_definition(GotoDefinitionParams) -> Option<GotoDefinitionResponse>
            = definition::type_definition;
        references(ReferenceParams) -> Option<Vec<Location>> = references::references;
        document_highlight(DocumentHighlightParams) -> Option<Vec<DocumentHighlight>>
            = references::highlights;
        document_symbol(DocumentSymbolParams) -> Option<DocumentSymbolResponse>
            = symbols::in_document;
        symbol(WorkspaceSymbolParams) -> Option<WorkspaceSymbolResponse> = symbols::in_workspace;
        prepare_call_hierarchy(CallHierarchyPrepareParams) -> Option<Vec<CallHierarchyItem>>
            = call_hierarchy::prepare;
        folding_range(FoldingRangeParams) -> Option<Vec<FoldingRange>> = folding_range::folds;
        selection_range(SelectionRangeParams) -> Option<Vec<SelectionRange>>
            = selection_range::selections;
        document_link(DocumentLinkParams) -> Option<Vec<DocumentLink>> = document_link::links;
        inlay_hint(InlayHintParams) -> Option<Vec<InlayHint>> = inlay_hint::hints;
        semantic_tokens_full_delta(SemanticTokensDeltaParams) -> Option<SemanticTokensFullDeltaResult>
            = semantic_tokens::delta;
        semantic_tokens_range(SemanticTokensRangeParams) -> Option<SemanticTokensRangeResult>
            = semantic_tokens::range;
        code_lens(CodeLensParams) -> Option<Vec<CodeLens>> = code_lens::lenses;
        code_lens_resolve(CodeLens) -> CodeLens = code_lens::resolve;
        completion(CompletionParams) -> Option<CompletionResponse> = completion::complete;
        signature_help(SignatureHelpParams) -> Option<SignatureHelp> = signature_help::help;
        prepare_rename(TextDocumentPositionParams) -> Option<PrepareRenameResponse>
            = rename::prepare;
        rename(RenameParams) -> Option<WorkspaceEdit> = rename::rename;
    }
}
