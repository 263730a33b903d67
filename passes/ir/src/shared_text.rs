//! Text that segments share.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::Span;

/// A part of a string that is kept alive for it. It takes over the buffer that a file was read
/// into, where the string types of libraries would copy it.
#[derive(Clone)]
pub struct SharedText {
    whole: Arc<String>,
    span: Span,
}

impl SharedText {
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.whole.as_str()[self.span]
    }

    pub(crate) fn part(&self, span: Span) -> SharedText {
        SharedText { whole: self.whole.clone(), span: span.shifted(self.span.start) }
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> SharedText {
        SharedText { span: Span::from(0..text.len()), whole: Arc::new(text) }
    }
}

impl From<&str> for SharedText {
    fn from(text: &str) -> SharedText {
        text.to_owned().into()
    }
}

impl From<&String> for SharedText {
    fn from(text: &String) -> SharedText {
        text.clone().into()
    }
}

impl Deref for SharedText {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for SharedText {
    fn eq(&self, other: &SharedText) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for SharedText {}

impl Hash for SharedText {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl std::fmt::Display for SharedText {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self)
    }
}

impl std::fmt::Debug for SharedText {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self.as_str(), out)
    }
}
