/// Why an object file cannot be asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the compiler's output is not an ELF or Mach-O object file: {0}")]
    Format(#[from] object::Error),
    #[error("the object file's DWARF cannot be read: {0}")]
    Dwarf(#[from] gimli::Error),
    #[error("the object file has no DWARF; compile with -g")]
    NoDebugInfo,
    #[error("the object file's DWARF is compressed; compile without -gz")]
    Compressed,
    #[error("the object file's DWARF is in a separate file; compile without -gsplit-dwarf")]
    Split,
    #[error("the object file's addresses are only settled by the linker; compile with -mno-relax")]
    Relaxed,
}
