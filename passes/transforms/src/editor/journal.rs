//! What a pass did to each record and line, and why, for the preview.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use irlens_ir::{FieldName, Function, InstructionId, Module, Span, excerpt};

use super::risk::line_message;
use super::{Fault, Risk};
use crate::Hazard;

#[derive(Default)]
pub(crate) struct Journal {
    pub notes: Vec<String>,
    records: BTreeMap<InstructionId, History>,
    /// The line of an instruction that a debugger could be sent to wrongly, and what leads to that.
    lines: BTreeMap<InstructionId, (u64, String)>,
}

/// A record that is touched again and again keeps its first risk and its last fate.
#[derive(Default)]
struct History {
    risk: Option<Risk>,
    /// Completes "its record was".
    fate: String,
    /// What was done besides, whatever becomes of the record itself.
    besides: String,
}

/// Displays "1 phi" or "2 phis".
pub(crate) fn counted(count: usize, noun: &str) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{count} {noun}{}", if count == 1 { "" } else { "s" }))
}

impl Journal {
    pub(super) fn add(&mut self, record: InstructionId, risk: Option<Risk>, fate: String) {
        let history = self.records.entry(record).or_default();
        history.risk = history.risk.take().or(risk);
        history.fate = fate;
    }

    pub(super) fn add_line(&mut self, instruction: InstructionId, line: u64, cause: String) {
        self.lines.entry(instruction).or_insert((line, cause));
    }

    /// Adds a fate that does not undo the one so far.
    pub(super) fn continue_with(&mut self, record: InstructionId, next: &str) {
        let fate = &mut self.records.entry(record).or_default().fate;
        fate.extend([if fate.is_empty() { "" } else { ", and then " }, next]);
    }

    /// The record gives no value in the end, so the pass has averted no loss.
    pub(super) fn withdraw_loss(&mut self, record: InstructionId) {
        self.records.entry(record).or_default().risk.take_if(|risk| risk.fault == Fault::Lost);
    }

    pub(super) fn extend(&mut self, record: InstructionId, more: &str) {
        self.records.entry(record).or_default().besides.push_str(more);
    }

    /// The notes and the hazards. `locate` takes a span of the function to the user's text.
    pub fn finish(
        self,
        module: &Module,
        function: &Function,
        pass: &'static str,
        locate: impl Fn(Span) -> Span,
    ) -> (Vec<String>, Vec<Hazard>) {
        let (mut notes, mut hazards) = (self.notes, Vec::new());
        for (id, History { risk, fate, besides }) in self.records {
            let fate = fate + &besides;
            let variable = function[id].record().map(|record| &record.variable);
            let node = variable.and_then(|variable| module.node(variable));
            let name = node.and_then(|node| node.get(FieldName::Name).as_str());
            let variable = excerpt(name.unwrap_or("<unnamed>"));
            notes.push(format!("`{variable}`: {fate}"));
            if let Some(risk) = risk {
                let message = risk.message(&variable, &fate, pass);
                let (span, variable) = (locate(function[id].span), Some(variable));
                hazards.push(Hazard { pass, span, variable, message });
            }
        }
        for (id, (line, cause)) in self.lines {
            let message = line_message(line, &cause, pass);
            hazards.push(Hazard { pass, span: locate(function[id].span), variable: None, message });
        }
        (notes, hazards)
    }
}
