//! The source names behind C++ and Rust symbols.

use irlens_ir::{Name, unescape};

/// `None` if the name is not mangled.
pub fn demangle(name: &Name) -> Option<String> {
    let text = name.text()?;
    let text = text.strip_prefix("\\01").unwrap_or(text);
    if !["_Z", "__Z", "_R", "__R"].iter().any(|mark| text.starts_with(mark)) {
        return None;
    }
    let bytes = unescape(text);
    match rustc_demangle::try_demangle(std::str::from_utf8(&bytes).ok()?) {
        Ok(rust) => Some(format!("{rust:#}")),
        Err(_) => cpp_demangle::Symbol::new(&*bytes).ok()?.demangle().ok(),
    }
}
