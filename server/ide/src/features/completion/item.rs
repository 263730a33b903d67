//! What completion offers.

use irlens_ir::{Edit, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Value,
    Label,
    Function,
    Global,
    Type,
    Keyword,
    Constant,
    Field,
    Node,
    Pass,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// Our own words, as Markdown.
    pub summary: Option<&'static str>,
    /// What is put in, in pieces. Between each two of them the user has something to fill in.
    pub pieces: Vec<String>,
    /// What typing is matched against, if not the label.
    pub filter: Option<String>,
    /// A declaration that is added elsewhere.
    pub declaration: Option<Edit>,
}

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The word at the cursor, which an item replaces.
    pub span: Span,
    /// The best first.
    pub items: Vec<Completion>,
    /// There were more, so further typing may bring others.
    pub is_incomplete: bool,
}
