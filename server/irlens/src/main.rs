//! The `irlens` binary: two thin fronts, LSP and the command line, on `irlens_ide`.

mod cli;
mod lsp;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room for the deepest nesting that the parser lets through, in a debug build too.
const STACK_BYTES: usize = 16 << 20;

/// Hands freed memory back to the system now. mimalloc would wait for a later allocation.
#[allow(unsafe_code)]
fn release_free_memory() {
    // SAFETY: it takes no pointer, and may be called from any thread at any time.
    unsafe { libmimalloc_sys::mi_collect(true) }
}

fn main() -> ExitCode {
    rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build_global()
        .expect("nothing has used the thread pool yet");
    cli::run()
}
