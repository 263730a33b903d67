//! Ending with the process that `initialize` names, even if another still holds our input open.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::server::Server;

const PERIOD: Duration = Duration::from_millis(500);

pub fn watch(server: &Server, id: u32) {
    let (mut system, id) = (System::new(), Pid::from_u32(id));
    let mut is_running = move || {
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
        system.process(id).is_some_and(|process| process.status() != ProcessStatus::Zombie)
    };
    // It has only just written to us, so it runs on another machine or outside our container.
    if !is_running() {
        return;
    }
    let server = server.clone();
    tokio::spawn(async move {
        while is_running() {
            tokio::time::sleep(PERIOD).await;
        }
        server.orphaned.notify_one();
    });
}
