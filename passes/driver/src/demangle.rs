//! The source names behind C++ and Rust symbols.

use cpp_demangle::DemangleOptions;
use irlens_ir::{Name, unescape};

/// `None` if the name is not mangled.
pub fn demangle(name: &Name) -> Option<String> {
    demangle_with(name, &DemangleOptions::new())
}

/// What a person calls the function: its path, without parameters or a hash.
pub fn source_name(name: &Name) -> String {
    let bare = DemangleOptions::new().no_params().no_return_type();
    demangle_with(name, &bare).unwrap_or_else(|| name.plain())
}

/// The path of a Rust symbol, which is the same in every build.
pub(crate) fn rust_path(symbol: &str) -> Option<String> {
    rustc_demangle::try_demangle(symbol).ok().map(|rust| format!("{rust:#}"))
}

fn demangle_with(name: &Name, options: &DemangleOptions) -> Option<String> {
    let text = name.text()?;
    let text = text.strip_prefix("\\01").unwrap_or(text);
    if !["_Z", "__Z", "_R", "__R"].iter().any(|mark| text.starts_with(mark)) {
        return None;
    }
    let bytes = unescape(text);
    rust_path(std::str::from_utf8(&bytes).ok()?)
        .or_else(|| cpp_demangle::Symbol::new(&*bytes).ok()?.demangle_with_options(options).ok())
}
