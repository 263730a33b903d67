//! A child and whatever it starts, since `opt` may be a wrapper script. Dropping it ends them all.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub(crate) struct ProcessTree {
    pub child: Child,
    #[cfg(unix)]
    watchdog: Option<Child>,
}

impl ProcessTree {
    /// Resident bytes. A cap on address space would be simpler, but stops a sanitizer build of
    /// LLVM from starting at all.
    pub fn memory(&self) -> u64 {
        let mut system = System::new();
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let root = Pid::from_u32(self.child.id());
        let is_in_tree = |pid: Pid| {
            std::iter::successors(Some(pid), |pid| system.process(*pid)?.parent())
                // Reused ids can make the parent links circular.
                .take(64)
                .any(|ancestor| ancestor == root)
        };
        let members = system.processes().iter().filter(|(pid, _)| is_in_tree(**pid));
        members.map(|(_, process)| process.memory()).sum()
    }
}

#[cfg(unix)]
impl ProcessTree {
    /// `scratch` is a folder that the child writes to, and that must go if this process is killed.
    pub fn spawn(command: &mut Command, scratch: Option<&Path>) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let child = command.process_group(0).spawn()?;
        // No destructor runs when an editor kills the server, so a second process waits for our
        // end of a pipe to close and then clears up. Runs do not depend on its having started.
        const WATCHDOG: &str =
            r#"read -r _; kill -s KILL -- "-$1"; [ -z "$2" ] || command -p rm -rf -- "$2""#;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "irlens-watchdog", &child.id().to_string()])
            .args(scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .ok();
        Ok(Self { child, watchdog })
    }

    pub fn kill(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // It fails only when the group is already gone.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
    }
}

#[cfg(not(unix))]
impl ProcessTree {
    pub fn spawn(command: &mut Command, _scratch: Option<&Path>) -> io::Result<Self> {
        Ok(Self { child: command.spawn()? })
    }

    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
        #[cfg(unix)]
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill();
            let _ = watchdog.wait();
        }
    }
}
