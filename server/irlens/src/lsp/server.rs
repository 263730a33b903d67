//! The state that all handlers share.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use irlens_driver::Settings;
use irlens_ide::Document;
use irlens_ir::Encoding;
use tokio::sync::Notify;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::{
    ClientCapabilities, InitializeParams, MessageType, PositionEncodingKind, ShowDocumentParams,
    Uri,
};

use super::ir_files::IrFiles;
use super::live::open::LivePreviews;
use super::lock::lock;
use super::open_document::{Event, OpenDocument};
use super::outbox::Outbox;
use super::work;

/// A handle on the state, cheap to clone into a task.
#[derive(Clone)]
pub struct Server(Arc<State>);

pub struct State {
    pub client: Client,
    pub outbox: Outbox,
    /// What the client said in `initialize`.
    pub peer: OnceLock<InitializeParams>,
    pub configuration: Mutex<Configuration>,
    pub documents: Mutex<HashMap<Uri, Arc<OpenDocument>>>,
    /// Open documents that are no IR. Editors attach the server to diffs for the sake of previews.
    pub diffs: Mutex<HashSet<Uri>>,
    /// Files read with `irlens/open`. They get no edits and no diagnostics.
    pub on_disk: Mutex<HashMap<Uri, Document>>,
    pub live: LivePreviews,
    pub ir_files: IrFiles,
    /// The client has asked for diagnostics, so they are no longer pushed.
    pub pulls_diagnostics: AtomicBool,
    pub has_shut_down: AtomicBool,
    /// Rings when the process that started the server has ended.
    pub orphaned: Notify,
}

#[derive(Default)]
pub struct Configuration {
    pub settings: Arc<Settings>,
    /// Counts the client's notifications, so that a late answer does not undo a newer one.
    pub changes: u64,
}

/// A document as it was when a request arrived, with all that is needed to answer.
#[derive(Clone)]
pub struct Snapshot {
    pub uri: Uri,
    pub document: Document,
    pub settings: Arc<Settings>,
    pub encoding: Encoding,
    pub server: Server,
}

/// The cheapest position encoding that the client offers.
pub fn encoding(client: &ClientCapabilities) -> (Encoding, PositionEncodingKind) {
    let offered = client.general.as_ref().and_then(|general| general.position_encodings.as_deref());
    [(Encoding::Utf8, PositionEncodingKind::UTF8), (Encoding::Utf32, PositionEncodingKind::UTF32)]
        .into_iter()
        .find(|(_, kind)| offered.is_some_and(|offered| offered.contains(kind)))
        .unwrap_or((Encoding::Utf16, PositionEncodingKind::UTF16))
}

impl Deref for Server {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Server {
    pub fn new(client: Client, outbox: Outbox) -> Server {
        Server(Arc::new(State {
            client,
            outbox,
            peer: OnceLock::new(),
            configuration: Mutex::default(),
            documents: Mutex::default(),
            diffs: Mutex::default(),
            on_disk: Mutex::default(),
            live: LivePreviews::default(),
            ir_files: IrFiles::default(),
            pulls_diagnostics: AtomicBool::new(false),
            has_shut_down: AtomicBool::new(false),
            orphaned: Notify::new(),
        }))
    }

    /// Whether the client has a capability, which `path` picks out.
    pub fn supports(&self, path: impl FnOnce(&ClientCapabilities) -> Option<bool>) -> bool {
        self.peer.get().and_then(|peer| path(&peer.capabilities)).unwrap_or(false)
    }

    /// Shows a message to the user, without waiting for it to be sent.
    pub fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, format!("irlens: {message}")).await });
    }

    /// Opens a file in the editor, with the focus. Returns whether the editor did.
    pub async fn show_file(&self, uri: Uri) -> bool {
        let request =
            ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        self.client.show_document(request).await.unwrap_or(false)
    }

    pub fn is_shut_down(&self) -> bool {
        self.has_shut_down.load(Ordering::Relaxed)
    }

    pub fn encoding(&self) -> Encoding {
        self.peer.get().map(|peer| encoding(&peer.capabilities).0).unwrap_or_default()
    }

    pub fn settings(&self) -> Arc<Settings> {
        lock(&self.configuration).settings.clone()
    }

    pub fn open_document(&self, uri: &Uri) -> Result<Arc<OpenDocument>> {
        let found = lock(&self.documents).get(uri).cloned();
        found.ok_or_else(|| work::failed(format!("{} is not open", uri.as_str())))
    }

    pub fn snapshot(&self, uri: &Uri) -> Result<Snapshot> {
        let open = self.open_document(uri).map(|open| open.current());
        let document = open.or_else(|error| lock(&self.on_disk).get(uri).cloned().ok_or(error))?;
        Ok(self.snapshot_of(uri, document))
    }

    pub fn snapshot_of(&self, uri: &Uri, document: Document) -> Snapshot {
        Snapshot {
            uri: uri.clone(),
            document,
            settings: self.settings(),
            encoding: self.encoding(),
            server: self.clone(),
        }
    }

    /// Answers a request that only reads a document: takes its snapshot, and runs `job` off this thread.
    /// Closing the document cancels the job.
    pub async fn read<T: Send + 'static>(
        &self,
        uri: &Uri,
        job: impl FnOnce(
            &Snapshot,
            &irlens_driver::Cancel,
        ) -> std::result::Result<T, irlens_driver::Error>
        + Send
        + 'static,
    ) -> Result<T> {
        let snapshot = self.snapshot(uri)?;
        let answer = work::run(move |cancel| job(&snapshot, cancel));
        let Ok(mut events) = self.open_document(uri).map(|open| open.events.subscribe()) else {
            return answer.await;
        };
        tokio::select! {
            biased;
            answer = answer => answer,
            _ = events.wait_for(|event| *event == Event::Closed) => Err(work::closed()),
        }
    }
}
