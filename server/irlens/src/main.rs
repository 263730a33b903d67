//! The `irlens` binary: two thin fronts, LSP and the command line, on `irlens_driver` and `irlens_ide`.

mod cli;
mod log;
mod lsp;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    rayon::ThreadPoolBuilder::new()
        .stack_size(lsp::STACK_BYTES)
        .build_global()
        .expect("nothing has used the thread pool yet");
    log::send_to(None);
    cli::run()
}
