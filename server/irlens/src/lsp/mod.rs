//! The language server.
//!
//! Handlers run concurrently but start in the order of their messages. So each applies its edit, or
//! takes its snapshot, before its first `await`, and does the rest through [`work::run`].

mod actions;
mod admission;
mod blame;
mod capabilities;
mod client;
mod commands;
mod configuration;
mod convert;
mod diagnostic_cache;
mod diagnostics;
mod documents;
mod editing;
mod execute;
mod hand_edits;
mod ir_files;
mod large_text;
mod lit;
mod live;
mod llvm;
mod lock;
mod lookup;
mod methods;
mod on_disk;
mod open_document;
mod origin;
mod outbox;
mod parent;
mod pass_log;
mod pictures;
mod preview;
mod progress;
mod reduce;
mod rewrites;
mod server;
mod source_file;
mod stepping;
mod surrogates;
mod trace;
mod transport;
mod unknown_words;
mod uri_spellings;
mod work;

use std::time::Duration;

use anyhow::Result;
use tower_lsp::LspService;

use self::server::Server;
use crate::cli::status::Status;

/// Room for the deepest nesting that the parser lets through, in a debug build too.
pub const STACK_BYTES: usize = 16 << 20;

/// Time for cancelled jobs to stop their children and remove their files.
const CLEAN_UP: Duration = Duration::from_millis(500);

pub fn serve() -> Result<Status> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    let outbox = outbox::Outbox::default();
    let (service, socket) = LspService::build(|client| Server::new(client, outbox))
        .custom_method("irlens/preview", Server::preview)
        .custom_method("irlens/fixes", Server::fixes)
        .custom_method("irlens/blame", Server::blame)
        .custom_method("irlens/passes", Server::passes)
        .custom_method("irlens/lookup", Server::look_up)
        .custom_method("irlens/graph", Server::graph)
        .custom_method("irlens/timeline", Server::timeline)
        .custom_method("irlens/stepping", Server::stepping)
        .custom_method("irlens/open", Server::open_from_disk)
        .custom_method("irlens/close", Server::close_from_disk)
        .custom_method("irlens/function", Server::excerpt)
        .custom_method("irlens/logStep", Server::log_step)
        .custom_method("irlens/test", Server::test)
        .custom_method("irlens/why", Server::why)
        .custom_method("irlens/sourceIr", Server::source_ir)
        .custom_method("$/setTrace", Server::set_trace)
        .finish();
    let server = service.inner().clone();
    runtime.spawn(llvm::watch(server.clone()));
    runtime.block_on(transport::run(service, socket));
    server.live.close_all();
    server.ir_files.remove_all();
    runtime.shutdown_timeout(CLEAN_UP);
    Ok(if server.is_shut_down() { Status::Clean } else { Status::Problems })
}
