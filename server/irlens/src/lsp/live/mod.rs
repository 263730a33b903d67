//! The live preview for clients with only standard LSP: a `.diff` file that follows the source.
//!
//! A source has at most one. It lies in a private folder, which goes when either document is closed
//! or the server ends.

mod page;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempDir;
use tokio::sync::watch::Receiver;
use tokio::task::AbortHandle;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use self::page::Page;
use super::documents::Event;
use super::preview::PreviewParams;
use super::server::{Server, lock};
use super::work;

const SUFFIX: &str = ".irlens.diff";

/// By the URI of the source.
#[derive(Default)]
pub struct LivePreviews(Mutex<HashMap<Uri, Live>>);

struct Live {
    _folder: TempDir,
    file: DiffFile,
    /// The pipeline and the function.
    subject: String,
    follower: Option<AbortHandle>,
}

#[derive(Clone)]
struct DiffFile {
    path: PathBuf,
    uri: Uri,
}

/// Editors differ here in ways that no capability tells of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Editor {
    /// It never reloads a file, so it gets edits. They would leave the others with a modified
    /// buffer that blocks quitting.
    Helix,
    /// It takes any `takeFocus` for true.
    Eglot,
    Other,
}

impl Drop for Live {
    fn drop(&mut self) {
        self.follower.iter().for_each(AbortHandle::abort);
    }
}

/// Opens a preview, or turns the source's open one to another function or pipeline.
pub async fn show(server: &Server, mut params: PreviewParams) -> Result<()> {
    let source = params.target.text_document.uri.clone();
    let events = server.open_document(&source)?.events.subscribe();
    params.quick = true;
    let page = Page::of(server, &params).await?;
    if *events.borrow() == Event::Closed {
        return Ok(());
    }
    // The name keeps hold of the function while edits move it about.
    params.target.function = Some(page.function.clone());

    let kept = lock(&server.live.0).remove(&source);
    let is_new = kept.is_none();
    let mut live = kept.map_or_else(|| Live::new(&source), Ok).map_err(cannot_write)?;
    let file = live.file.clone();
    let editor = Editor::of(server);
    if is_new || editor != Editor::Helix {
        std::fs::write(&file.path, page.text()).map_err(cannot_write)?;
    }
    let (cursor, subject) =
        (params.target.position, format!("{} on @{}", params.pipeline, page.function));
    let is_switch = !is_new && live.subject != subject;
    let following = follow(server.clone(), params, file.clone(), page, is_new, events);
    let follower = tokio::spawn(following).abort_handle();
    live.follower.replace(follower).iter().for_each(AbortHandle::abort);
    live.subject.clone_from(&subject);
    lock(&server.live.0).insert(source.clone(), live);

    let open = async |uri, take_focus, selection| {
        let request = ShowDocumentParams { uri, external: None, take_focus, selection };
        server.client.show_document(request).await.unwrap_or(false)
    };
    let is_shown = match editor {
        // It would split the window again, though the preview is most likely in view.
        Editor::Helix if is_switch => {
            server.tell(MessageType::INFO, format!("the preview now shows {subject}"));
            true
        }
        // A new split always gets the focus, so the diff takes this window and the source the split.
        Editor::Helix => {
            let cursor = cursor.map(|cursor| Range::new(cursor, cursor));
            open(file.uri, Some(true), None).await && open(source, Some(false), cursor).await
        }
        Editor::Eglot => open(file.uri, None, None).await,
        Editor::Other => open(file.uri, Some(false), None).await,
    };
    if !is_shown {
        server.tell(MessageType::INFO, format!("open {} to see the preview", file.path.display()));
    }
    Ok(())
}

pub fn is_preview(uri: &Uri) -> bool {
    uri.as_str().ends_with(SUFFIX)
}

/// Stops the preview of a document that was closed, be it the source or the diff.
pub fn close(server: &Server, uri: &Uri) {
    let path = uri.to_file_path();
    let is_closed = |source: &Uri, live: &mut Live| {
        source == uri || path.as_deref() == Some(live.file.path.as_path())
    };
    for (_, live) in lock(&server.live.0).extract_if(is_closed) {
        let (client, uri) = (server.client.clone(), live.file.uri.clone());
        tokio::spawn(async move { client.publish_diagnostics(uri, Vec::new(), None).await });
    }
}

impl LivePreviews {
    pub fn close_all(&self) {
        lock(&self.0).clear();
    }
}

/// Some editors end their servers with a signal, as does closing the terminal.
#[cfg(unix)]
pub fn close_all_on_signal(server: Server) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            server.live.close_all();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    });
    Ok(())
}

impl Live {
    fn new(source: &Uri) -> std::io::Result<Live> {
        const LONGEST_NAME: usize = 64;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("irlens-").tempdir()?;
        let source = source.to_file_path();
        let stem = source.as_deref().and_then(Path::file_stem).unwrap_or_default();
        let name = stem.to_string_lossy().replace(|each: char| !each.is_ascii_alphanumeric(), "-");
        let path = folder.path().join(format!("{name:.LONGEST_NAME$}{SUFFIX}"));
        let uri = Uri::from_file_path(&path).ok_or(std::io::ErrorKind::InvalidFilename)?;
        Ok(Live {
            _folder: folder,
            file: DiffFile { path, uri },
            subject: String::new(),
            follower: None,
        })
    }
}

fn cannot_write(error: std::io::Error) -> tower_lsp::jsonrpc::Error {
    work::failed(format!("cannot write the preview to the temporary folder: {error}"))
}

impl Editor {
    fn of(server: &Server) -> Editor {
        let client = server.peer.get().and_then(|peer| peer.client_info.as_ref());
        match client.map(|client| client.name.as_str()) {
            Some("helix") => Editor::Helix,
            Some("Eglot") => Editor::Eglot,
            _ => Editor::Other,
        }
    }
}

/// Keeps the file up to date until it is aborted. A run that an edit overtakes is cancelled.
async fn follow(
    server: Server,
    mut params: PreviewParams,
    file: DiffFile,
    mut page: Page,
    is_new: bool,
    mut events: Receiver<Event>,
) {
    match !is_new && Editor::of(&server) == Editor::Helix {
        true => file.update(&server, &page).await,
        false => file.publish(&server, &page).await,
    }
    while page.is_provisional || events.changed().await.is_ok() {
        params.quick = !page.is_provisional;
        let result = loop {
            tokio::select! {
                biased;
                Ok(()) = events.changed() => params.quick = true,
                result = Page::of(&server, &params) => break result,
            }
        };
        let newer = result.unwrap_or_else(|error| page.stale(&error.message));
        if newer != page {
            page = newer;
            file.update(&server, &page).await;
        }
    }
}

impl DiffFile {
    async fn update(&self, server: &Server, page: &Page) {
        if Editor::of(server) == Editor::Helix {
            // Helix clamps the range, and keeps its cursor by comparing the two texts.
            let whole = Range::new(Position::new(0, 0), Position::new(i32::MAX as u32, 0));
            let changes = [(self.uri.clone(), vec![TextEdit::new(whole, page.text())])];
            server.client.apply_edit(WorkspaceEdit::new(changes.into())).await.ok();
        } else if let Err(error) = std::fs::write(&self.path, page.text()) {
            server.tell(MessageType::ERROR, cannot_write(error).message.into_owned());
        }
        self.publish(server, page).await;
    }

    /// The Neovim and Emacs packages take this as their cue to read the file again.
    async fn publish(&self, server: &Server, page: &Page) {
        server.client.publish_diagnostics(self.uri.clone(), page.diagnostics(), None).await;
    }
}
