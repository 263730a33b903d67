//! A child and whatever it starts, since `opt` may be a wrapper script. Dropping it ends them all.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::opt::Watchdog;

pub(crate) struct ProcessTree {
    pub child: Child,
    _watchdog: Watchdog,
}

impl ProcessTree {
    /// `scratch` is a folder that the child writes to, and that must go if this process is killed.
    pub fn spawn(command: &mut Command, scratch: Option<&Path>) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.spawn()?;
        Ok(Self { _watchdog: Watchdog::start(Some(child.id()), scratch), child })
    }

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

    #[cfg(unix)]
    pub fn kill(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // It fails only when the group is already gone.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
    }

    #[cfg(not(unix))]
    pub fn kill(&mut self) {
        let _ = self.child.kill();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}
