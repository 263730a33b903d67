//! Which findings fail a run: `--baseline`, `--deny` and `--allow`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use irlens_ir::{Code, Severity};

use super::baseline::Baseline;

#[derive(Args)]
pub struct GateOptions {
    /// Let only findings fail the run that this earlier report of `--format json` does not have
    #[arg(long, value_name = "REPORT")]
    baseline: Option<PathBuf>,
    /// Fail the run on findings with this code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser(|_| true))]
    deny: Vec<Code>,
    /// Leave out findings with this code; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser(|_| true))]
    #[arg(hide_possible_values = true)]
    allow: Vec<Code>,
}

/// By default, every warning and error fails the run.
#[derive(Default)]
pub struct Gate {
    pub baseline: Option<Baseline>,
    pub denied: Vec<Code>,
    pub allowed: Vec<Code>,
    /// Warnings and errors too fail the run only if they are denied.
    pub is_lenient: bool,
}

pub fn code_parser(is_offered: fn(&Code) -> bool) -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.into_iter().filter(is_offered).map(Code::text))
        .try_map(|text| Code::from_text(&text).ok_or("unknown code"))
}

impl GateOptions {
    /// Reads the baseline. Call it before the work, so that a bad one costs no time.
    pub fn open(&self) -> Result<Gate> {
        if let Some(code) = self.deny.iter().find(|code| self.allow.contains(code)) {
            bail!("`{}` is given to both --deny and --allow", code.text());
        }
        Ok(Gate {
            baseline: self.baseline.as_deref().map(Baseline::read).transpose()?,
            denied: self.deny.clone(),
            allowed: self.allow.clone(),
            is_lenient: false,
        })
    }

    pub fn denies(&self, code: Code) -> bool {
        self.deny.contains(&code)
    }
}

impl Gate {
    /// Whether a new finding of this severity fails the run without being denied.
    pub fn stops(&self, severity: Severity) -> bool {
        !self.is_lenient && severity <= Severity::Warning
    }
}
