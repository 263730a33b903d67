//! The `irlens` binary: two thin fronts, LSP and the command line, on `irlens_ide`.

mod cli;
mod lsp;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room for the deepest nesting that the parser lets through, in a debug build too.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build_global()
        .expect("nothing has used the thread pool yet");
    cli::run()
}
