//! `why` against real compilers and gdb.

mod agreement;
mod backend;
mod gdb;
