//! Why a job could not be done. Each message is fit to show to the user as it is.

pub const MAX_FILE_BYTES: usize = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error("the document has changed since this edit was offered")]
    Stale,
    #[error("the text is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30)]
    TooLarge,
    #[error("the cursor is not in a function definition")]
    NotInFunction,
    #[error("no function `{name}` is defined{hint}")]
    NoSuchFunction { name: String, hint: String },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Opt(Box<irlens_llvm::opt::Failure>),
    #[error("{0}")]
    Refused(String),
}
