//! The user's LLVM as a child process.
