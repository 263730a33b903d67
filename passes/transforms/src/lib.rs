//! The built-in passes.

use irlens_ir::{Edit, Function, Module, Name, Numbering, Span};

pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    applies: fn(&Module, &Function) -> bool,
}

impl Pass {
    pub fn may_apply(&self, module: &Module, function: &Function) -> bool {
        (self.applies)(module, function)
    }
}

pub static PASSES: &[Pass] = &[];

#[derive(Clone)]
pub enum Pipeline {}

impl Pipeline {
    pub fn parse(text: &str) -> Result<Pipeline, String> {
        Err(format!("unknown pass `{text}`"))
    }
}

pub fn run(_: &Module, pipeline: &Pipeline, _: Option<&Name>, _: Options) -> Outcome {
    match *pipeline {}
}

pub struct Options {
    pub numbering: Numbering,
    pub explain: bool,
}

pub struct Outcome {
    pub base: Module,
    pub edits: Vec<Edit>,
    pub reports: Vec<Report>,
}

pub struct Report {
    pub function: Name,
    pub notes: Vec<String>,
    pub hazards: Vec<Hazard>,
    pub declined: Option<String>,
}

pub struct Hazard {
    pub pass: &'static str,
    pub span: Span,
    pub variable: String,
    pub message: String,
}
