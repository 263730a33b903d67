//! The log: each request, child and stage with its time, for standard error and for the editor.
//!
//! Until somebody asks for it there is no subscriber, and a span costs one atomic load.

use std::env::consts::{ARCH, OS};
use std::io::{self, Write};
use std::sync::{LazyLock, Once, PoisonError, RwLock};

use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

/// Is given each line. It must log nothing itself.
pub type Listener = Box<dyn Fn(&str) + Send + Sync>;

static LISTENER: RwLock<Option<Listener>> = RwLock::new(None);
static TO_STANDARD_ERROR: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("IRLENS_LOG").is_some_and(|it| !it.is_empty() && it != "0"));

/// Replaces the listener. Standard error gets the log besides, if `IRLENS_LOG` says so.
pub fn send_to(listener: Option<Listener>) {
    static SUBSCRIBE: Once = Once::new();
    *LISTENER.write().unwrap_or_else(PoisonError::into_inner) = listener;
    if is_on() {
        SUBSCRIBE.call_once(|| {
            let lines = tracing_subscriber::fmt::layer()
                .with_timer(tracing_subscriber::fmt::time::uptime())
                .with_span_events(FmtSpan::CLOSE)
                .with_target(false)
                .with_writer(|| Lines);
            let filter = filter_fn(|site| *site.level() <= tracing::Level::INFO && is_on());
            tracing_subscriber::registry().with(lines).with(filter).init();
        });
    }
    // Each place that logs remembers what the filter said of it.
    tracing::callsite::rebuild_interest_cache();
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!(arguments = ?Vec::from_iter(std::env::args_os().skip(1)), "irlens {version} on {OS} {ARCH}");
}

fn is_on() -> bool {
    *TO_STANDARD_ERROR || LISTENER.read().is_ok_and(|listener| listener.is_some())
}

/// The formatter writes a whole line at a time.
struct Lines;

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if *TO_STANDARD_ERROR {
            // A closed standard error must not stop the work.
            io::stderr().write_all(line).ok();
        }
        if let Ok(Some(listener)) = LISTENER.read().as_deref() {
            listener(String::from_utf8_lossy(line).trim());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
