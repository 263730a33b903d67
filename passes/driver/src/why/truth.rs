//! Whether a version of the IR shows true values at a copy of a line. What is true is what the front
//! end said, so a value that went wrong and was later put right does not count.

use irlens_audit::{License, Options, Side, Verdict, audit_at};
use irlens_backend::Variable;
use irlens_ir::{Code, Diagnostic, FieldName, Module, Span};
use irlens_verify::{CheckOptions, check_function};

use super::copy::{Found, function_for};
use crate::{Cancel, Finding};

pub(super) struct Truth {
    /// Each with the line that declares its variable, if that is known.
    wrong: Vec<(Finding, Option<u64>)>,
    /// Why the values were not compared there.
    pub gap: Option<String>,
}

impl Truth {
    pub fn unchecked(reason: &str) -> Truth {
        Truth { wrong: Vec::new(), gap: Some(reason.to_owned()) }
    }

    /// Of one `variable`, or of all.
    pub fn of<'m>(
        found: &Found<'_>,
        mut front_end: impl Iterator<Item = &'m Module>,
        variable: Option<&str>,
        cancel: &Cancel,
    ) -> Truth {
        let (module, function) = (found.module, &found.function);
        let subprogram = module.node(function.header.debug_attachment());
        let symbol = subprogram.and_then(|it| it.get(FieldName::LinkageName).as_str());
        let symbol = symbol.map_or_else(|| function.name().plain(), String::from);
        let Some((origin, first)) = front_end.find_map(|it| Some((it, function_for(it, &symbol)?)))
        else {
            return Truth::unchecked("a pass made its function, so nothing says what is true");
        };
        let sides = [Side { module: origin, function: &first }, Side { module, function }];
        let has_errors = |side: &Side<'_>| {
            let found = check_function(side.module, side.function, CheckOptions::default());
            found.iter().any(Diagnostic::is_obstacle)
        };
        if sides.iter().any(has_errors) {
            return Truth::unchecked("irlens cannot read all of its function's IR");
        }
        let options = Options {
            variable,
            license: License::OPTIMISER,
            cancel: Some(cancel.flag()),
            ..Options::default()
        };
        let audit = audit_at(sides[0], sides[1], &found.points, &options);
        let gap = match audit.verdict {
            Verdict::Unchecked(reason) => Some(reason),
            Verdict::Proved => None,
            _ if audit.has_reached_watched => None,
            _ => Some("no run that was compared came to the line".to_owned()),
        };
        let wrong = audit.findings.into_iter();
        let wrong = wrong.filter(|it| matches!(it.code, Code::DbgWrongValue | Code::DbgOrder));
        let wrong = wrong.map(|it| {
            let record = function.entry_at(it.span.start).and_then(|id| function[id].record());
            let declared =
                record.and_then(|it| module.node(&it.variable)?.get(FieldName::Line).as_unsigned());
            (Finding::of_audit(it, Span::NONE, module, function), declared)
        });
        Truth { wrong: wrong.collect(), gap }
    }

    pub fn fault_of(&self, variable: &Variable) -> Option<&Finding> {
        let is_its = |(finding, line): &&(Finding, Option<u64>)| {
            finding.variable.as_deref() == Some(&variable.name)
                && line.is_none_or(|line| line == u64::from(variable.line))
        };
        self.wrong.iter().find(is_its).map(|it| &it.0)
    }
}
