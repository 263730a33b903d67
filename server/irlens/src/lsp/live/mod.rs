//! The live preview for clients with only standard LSP: a `.diff` file that follows the source.
//!
//! A source has at most one. It lies in a private folder, which goes when either document is closed
//! or the server ends.

pub mod open;
mod page;
mod render;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use irlens_llvm::opt::Watchdog;
use tokio::sync::watch::Receiver;
use tokio::task::AbortHandle;
use tower_lsp::jsonrpc::Result;
use tower_lsp::ls_types::*;

use self::open::{DiffFile, Live};
use self::page::{Page, State};
use super::client::Editor;
use super::lock::lock;
use super::open_document::Event;
use super::preview::PreviewParams;
use super::reduce::{ReduceParams, offer_for_crash};
use super::server::Server;
use super::work;

const SUFFIX: &str = ".irlens.diff";
/// A result that takes longer is announced. Announcing each would make the page flicker.
const PATIENCE: Duration = Duration::from_millis(200);
/// The prover is asked after such a pause in the typing.
const PAUSE: Duration = Duration::from_millis(300);

/// Opens a preview, or turns the source's open one to another function or pipeline.
pub async fn show(server: &Server, mut params: PreviewParams) -> Result<()> {
    static REQUESTS: AtomicU64 = AtomicU64::new(0);
    let request = REQUESTS.fetch_add(1, Ordering::Relaxed);
    let source = params.target.text_document.uri.clone();
    let events = server.open_document(&source)?.events.subscribe();
    params.quick = true;
    let page = Page::of(server, &params).await.inspect_err(|error| {
        if work::is_crash(error) {
            offer_for_crash(server, &params);
        }
    })?;
    let is_overtaken = lock(&server.live.0).get(&source).is_some_and(|it| it.request > request);
    if is_overtaken || *events.borrow() == Event::Closed {
        return Ok(());
    }
    // The name keeps hold of the function while edits move it about.
    params.target.function = Some(page.function.clone());

    let kept = lock(&server.live.0).remove(&source);
    let is_new = kept.is_none();
    let mut live = kept.map_or_else(|| Live::new(&source, &page), Ok).map_err(cannot_write)?;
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
    live.request = request;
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

/// The diagnostics on the lines `range` of the preview at `uri`. Unlike the client's, they have
/// their `data`.
pub fn diagnostics_in(server: &Server, uri: &Uri, range: Range) -> Vec<Diagnostic> {
    let previews = lock(&server.live.0);
    let own = previews.values().filter(|live| live.file.is_at(uri));
    own.flat_map(|live| lock(&live.file.page).diagnostics())
        .filter(|found| (range.start.line..=range.end.line).contains(&found.range.start.line))
        .collect()
}

/// Stops the preview of a document that was closed, be it the source or the diff.
pub fn close(server: &Server, uri: &Uri) {
    let is_closed = |source: &Uri, live: &mut Live| source == uri || live.file.is_at(uri);
    for (source, live) in lock(&server.live.0).extract_if(is_closed) {
        let (server, file, is_left_open) = (server.clone(), live.file.clone(), source == *uri);
        if is_left_open {
            server.tell(MessageType::INFO, format!("the preview of {} has ended", live.subject));
        }
        tokio::spawn(async move {
            server.client.publish_diagnostics(file.uri.clone(), Vec::new(), None).await;
            // Other editors find the file gone.
            if is_left_open && Editor::of(&server) == Editor::Helix {
                let ended = State::Stale("the source was closed".to_owned());
                let page = lock(&file.page).in_state(ended);
                file.write(&server, &page).await;
            }
        });
    }
}

impl Live {
    fn new(source: &Uri, page: &Page) -> std::io::Result<Live> {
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
            _watchdog: Watchdog::of_folder(folder.path()),
            _folder: folder,
            request: 0,
            file: DiffFile { path, uri, page: Arc::new(Mutex::new(page.clone())) },
            subject: String::new(),
            follower: None,
        })
    }
}

fn cannot_write(error: std::io::Error) -> tower_lsp::jsonrpc::Error {
    work::failed(format!("cannot write the preview to the temporary folder: {error}"))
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
    while page.state == State::Provisional
        || prove_until_edited(&server, &params, &file, &mut page, &mut events).await
    {
        // The real result of a provisional page is of the same text, until that changes.
        let mut is_outdated = page.state != State::Provisional;
        let mut patience = std::pin::pin!(tokio::time::sleep(PATIENCE));
        let result = 'run: loop {
            params.quick = is_outdated;
            let mut run = std::pin::pin!(Page::of(&server, &params));
            loop {
                tokio::select! {
                    biased;
                    Ok(()) = events.changed() => break is_outdated = true,
                    result = &mut run => break 'run result,
                    () = &mut patience, if is_outdated && page.state != State::Updating => {
                        page.state = State::Updating;
                        file.update(&server, &page).await;
                    }
                }
            }
        };
        let newer = result.unwrap_or_else(|error| {
            page.in_state(match work::is_crash(&error) {
                true => State::Crashed(
                    error.message.into(),
                    serde_json::json!(ReduceParams::of_crash(&params)),
                ),
                false => State::Stale(error.message.into()),
            })
        });
        if newer != page {
            page = newer;
            file.update(&server, &page).await;
        }
    }
}

/// Waits for the next edit, and says whether one came. Meanwhile the page may get its proof.
async fn prove_until_edited(
    server: &Server,
    params: &PreviewParams,
    file: &DiffFile,
    page: &mut Page,
    events: &mut Receiver<Event>,
) -> bool {
    if page.state == State::Current && page.may_be_proved {
        let params = PreviewParams { quick: false, prove: true, ..params.clone() };
        let proved = async {
            tokio::time::sleep(PAUSE).await;
            Page::of(server, &params).await
        };
        let proved = tokio::select! {
            biased;
            changed = events.changed() => return changed.is_ok(),
            proved = proved => proved,
        };
        if let Some(proved) = proved.ok().filter(|it| it.verdict != page.verdict) {
            *page = proved;
            file.update(server, page).await;
        }
    }
    events.changed().await.is_ok()
}

impl DiffFile {
    /// The client may spell the URI in its own way.
    fn is_at(&self, uri: &Uri) -> bool {
        uri.to_file_path().as_deref() == Some(self.path.as_path())
    }

    async fn update(&self, server: &Server, page: &Page) {
        self.write(server, page).await;
        self.publish(server, page).await;
    }

    /// Only Helix gets edits. They would leave the others with a modified buffer that blocks quitting.
    async fn write(&self, server: &Server, page: &Page) {
        if Editor::of(server) == Editor::Helix {
            // Helix clamps the range, and keeps its cursor by comparing the two texts.
            let whole = Range::new(Position::new(0, 0), Position::new(i32::MAX as u32, 0));
            let changes = [(self.uri.clone(), vec![TextEdit::new(whole, page.text())])];
            server.client.apply_edit(WorkspaceEdit::new(changes.into())).await.ok();
        } else if let Err(error) = std::fs::write(&self.path, page.text()) {
            server.tell(MessageType::ERROR, cannot_write(error).message.into_owned());
        }
    }

    /// The Neovim and Emacs packages take this as their cue to read the file again.
    async fn publish(&self, server: &Server, page: &Page) {
        lock(&self.page).clone_from(page);
        let bare = |diagnostic: Diagnostic| Diagnostic { data: None, ..diagnostic };
        let diagnostics = page.diagnostics().into_iter().map(bare).collect();
        server.client.publish_diagnostics(self.uri.clone(), diagnostics, None).await;
    }
}
