//! What a run is asked for, and what it gives back.

use irlens_ir::{Edit, Module, Name, Numbering, Span};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub numbering: Numbering,
    /// Whether to collect notes and hazards.
    pub explain: bool,
}

/// The result is `base.edited(&edits)`.
#[derive(Debug)]
pub struct Outcome {
    /// The module that was passed in, unless an earlier stage had to change the text.
    pub base: Module,
    pub edits: Vec<Edit>,
    /// One for each function that was asked for, in text order.
    pub reports: Vec<Report>,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub function: Name,
    pub notes: Vec<String>,
    pub hazards: Vec<Hazard>,
    /// Why the pipeline could not run on the function at all.
    pub declined: Option<String>,
}

/// A record or a line that goes wrong under the `<naive>` form of `pass`, and what the pass did instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub pass: &'static str,
    /// In the whole text of the module that was passed in.
    pub span: Span,
    /// None for a line.
    pub variable: Option<String>,
    pub message: String,
}
