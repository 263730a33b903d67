//! Clearing up after this process when it is killed, and no destructor runs.
//!
//! A second process waits for our end of a pipe to close. Nothing depends on its having started,
//! and outside Unix there is none.

use std::path::Path;
use std::process::Child;

/// Dropping it calls the clearing up off, so drop it after what it guards.
#[derive(Debug)]
pub struct Watchdog(Option<Child>);

impl Watchdog {
    /// Removes `folder`, with all that is in it.
    pub fn of_folder(folder: &Path) -> Watchdog {
        Watchdog::start(None, Some(folder))
    }

    /// Kills the process group `group`, and then removes `folder`.
    #[cfg(unix)]
    pub(crate) fn start(group: Option<u32>, folder: Option<&Path>) -> Watchdog {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        // The signal that ends a whole session must leave it time to do its work.
        const SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _
            [ -z "$1" ] || kill -s KILL -- "-$1"
            [ -z "$2" ] || command -p rm -rf -- "$2""#;
        let group = group.map(|group| group.to_string()).unwrap_or_default();
        let started = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "irlens-watchdog", &group])
            .args(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        Watchdog(started.ok())
    }

    #[cfg(not(unix))]
    pub(crate) fn start(_group: Option<u32>, _folder: Option<&Path>) -> Watchdog {
        Watchdog(None)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(process) = &mut self.0 {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}
