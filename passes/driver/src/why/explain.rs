//! From a variable that one copy of a line loses or gets wrong, to the cause.

use std::sync::Arc;

use irlens_backend::{Cause, Detail, Dumps, State, Stop, Variable};
use irlens_ir::Module;

use super::answer::{Culprit, Excerpt, Explanation, Stage};
use super::copy::LineCopy;
use super::history::{History, Means, Search, Turn};
use super::sight::{Lack, Sight};
use super::truth::Truth;
use crate::Error;

/// One variable at one copy of a line.
pub(super) struct Case<'a> {
    pub stop: &'a Stop,
    pub copy: &'a LineCopy,
    pub variable: &'a Variable,
    pub front_end: &'a [Arc<Module>],
    pub means: Means<'a>,
}

impl Case<'_> {
    fn sight(&self, module: &Module) -> Option<Sight> {
        self.copy.find(module)?.sight(self.variable, None)
    }

    /// Why the debugger has no value, or reads one from a register that is not the variable's.
    pub fn loss(&self, history: &mut History) -> Result<Explanation, Error> {
        let is_of_ir = |last: &Arc<Module>| {
            let found = self.copy.find(last);
            match found.and_then(|it| it.sight(self.variable, Some(self.copy.moment))?.lack) {
                // If the back end did work it out, something else took the value later.
                Some(Lack::OnlyMerged) => {
                    let cause = Dumps::new(&history.log).explain(self.stop, self.variable).cause;
                    !matches!(cause, Cause::Overwritten { .. })
                }
                lack => lack.is_some(),
            }
        };
        let may_be_of_ir = matches!(self.variable.state, State::Lost | State::Partial(_));
        let Some(last) = history.last(self.copy.host()).filter(|it| may_be_of_ir && is_of_ir(it))
        else {
            return self.loss_in_machine_code(history);
        };
        let judge = |module: &Module| Some(self.sight(module)?.lack.is_none());
        let Some(turn) =
            history.turn(self.copy.host(), &last, (&judge, Search::Backwards), self.means)?
        else {
            let sight = self.front_end.iter().find_map(|it| self.sight(it));
            let reason = "the IR that the optimiser starts from has no location for it here";
            let lines = sight
                .map(|it| Excerpt { title: "before optimisation".to_owned(), lines: it.lines });
            return Ok(Explanation {
                evidence: Vec::from_iter(lines),
                ..Explanation::without_pass(Stage::FrontEnd, reason)
            });
        };
        if self.sight(&turn.before).is_some_and(|it| it.is_unassigned) {
            let reason = "the program can come here before it is assigned, and optimised code keeps \
                          no stack slot for it";
            return Ok(Explanation::without_pass(turn.stage, reason));
        }
        let lack = self.sight(&turn.after).and_then(|it| it.lack);
        Ok(Explanation { reason: lack.map(|it| it.words().to_owned()), ..self.of_turn(turn) })
    }

    fn loss_in_machine_code(&self, history: &mut History) -> Result<Explanation, Error> {
        let mut loss = Dumps::new(&history.log).explain(self.stop, self.variable);
        if loss.cause.wants_every_pass() {
            (self.means.progress)("following it through the machine passes");
            let log =
                history.log_with(self.copy.host(), Detail::EveryPass.options(), self.means)?;
            loss = Dumps::new(&log).explain(self.stop, self.variable);
        }
        let mut reason = loss.cause.to_string();
        if let State::EntryValue(_) = self.variable.state {
            reason += "; a debugger shows it only if the caller's debug info says what it passed";
        }
        let lines = Some(loss.evidence).filter(|it| !it.is_empty());
        Ok(Explanation {
            pass: loss.cause.pass().map(String::from),
            evidence: Vec::from_iter(
                lines.map(|lines| Excerpt { title: "machine code".to_owned(), lines }),
            ),
            ..Explanation::without_pass(Stage::CodeGeneration, reason)
        })
    }

    /// Why `last`, the last IR, shows a wrong value.
    pub fn fault(&self, history: &mut History, last: &Arc<Module>) -> Result<Explanation, Error> {
        let judge = |module: &Module| {
            let (found, name) = (self.copy.find(module)?, Some(self.variable.name.as_str()));
            let truth =
                Truth::of(&found, self.front_end.iter().map(|it| &**it), name, self.means.cancel);
            let is_wrong = truth.fault_of(self.variable).is_some();
            (is_wrong || truth.gap.is_none()).then_some(!is_wrong)
        };
        let turn = history.turn(self.copy.host(), last, (&judge, Search::Halving), self.means)?;
        let unplaced = "no earlier version could be compared, so the pass is not known";
        Ok(turn.map_or_else(
            || Explanation::without_pass(Stage::Optimiser, unplaced),
            |it| self.of_turn(it),
        ))
    }

    fn of_turn(&self, Turn { stage, pass, before, after }: Turn) -> Explanation {
        let excerpt = |(word, module): (&str, &Arc<Module>)| {
            let title = format!("{word} {}", pass.as_deref().unwrap_or(stage.words()));
            Some(Excerpt { title, lines: self.sight(module)?.lines })
        };
        let evidence =
            [("before", &before), ("after", &after)].into_iter().filter_map(excerpt).collect();
        let function = self.copy.find(&after).map(|it| it.function.name().clone());
        let function = function.filter(|it| before.function_definition(it).is_some());
        let culprit = pass.clone().zip(function).map(|(pass, function)| Culprit {
            pass,
            function,
            before,
            after,
        });
        Explanation { stage, pass, reason: None, evidence, culprit }
    }
}
