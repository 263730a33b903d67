//! One question: each variable gets the worst answer among the copies of the line.

use irlens_audit::Difference;
use irlens_backend::{Moment, State as Location, Stop, Variable};
use irlens_ir::{Code, Module, Span, commas};

use super::Question;
use super::answer::{Answer, Answers, Copies, Explanation, State};
use super::build::Build;
use super::copy::{LineCopy, name_of};
use super::explain::Case;
use super::history::{History, Means};
use super::truth::Truth;
use crate::{Body, Error, Finding, LocatedFinding, SourceLine, source_name};

pub(super) struct Asking<'a> {
    question: Question<'a>,
    build: &'a Build,
    stops: &'a [Stop],
    copies: &'a [LineCopy],
    /// The functions whose IR is at hand.
    hosts: Vec<&'a str>,
    notes: Vec<String>,
}

impl<'a> Asking<'a> {
    pub fn new(
        question: Question<'a>,
        build: &'a Build,
        stops: &'a [Stop],
        copies: &'a [LineCopy],
        notes: Vec<String>,
    ) -> Asking<'a> {
        Asking { question, build, stops, copies, hosts: Vec::new(), notes }
    }

    fn place(&self) -> String {
        let word = if self.question.moment == Moment::InCall { "in the call at" } else { "at" };
        format!("{word} {}:{}", self.build.name, self.question.line)
    }

    fn asked(&self, stop: &'a Stop) -> impl Iterator<Item = &'a Variable> + use<'a> {
        let wanted = self.question.variable;
        stop.variables.iter().filter(move |it| wanted.is_none_or(|name| name == it.name))
    }

    fn blank(&self, name: &str, state: State, message: String) -> Answer {
        let (stage, pass, findings, evidence, culprit) = Default::default();
        let copies = Copies { holding: self.stops.len(), all: self.stops.len() };
        Answer {
            variable: name.to_owned(),
            state,
            stage,
            pass,
            message,
            findings,
            copies,
            evidence,
            culprit,
        }
    }

    /// The answer, if no copy has anything that is asked for.
    pub fn out_of_scope(&self) -> Result<Option<Answers>, Error> {
        if self.stops.iter().any(|stop| self.asked(stop).next().is_some()) {
            return Ok(None);
        }
        let answer = self.question.variable.map(|name| {
            let reason = self.build.elsewhere(name, self.question.line, self.stops)?;
            let message = format!("`{name}` is not in scope {}\n{reason}", self.place());
            Ok::<_, Error>(self.blank(name, State::OutOfScope, message))
        });
        Ok(Some(Answers {
            answers: Vec::from_iter(answer.transpose()?),
            notes: self.notes.clone(),
        }))
    }

    /// Chooses the copies to follow: the first that loses each variable, and more up to `room`
    /// hosts. Gives their functions, and whether any loses something.
    pub fn follow(&mut self, room: usize) -> (Vec<String>, bool) {
        let mut lost: Vec<&str> = Vec::new();
        for stop in self.stops {
            let new =
                self.asked(stop).filter(|it| !it.state.is_shown() && !lost.contains(&&*it.name));
            let new: Vec<&str> = new.map(|it| &*it.name).collect();
            if !new.is_empty() && !self.hosts.contains(&&*stop.function) {
                self.hosts.push(&stop.function);
            }
            lost.extend(new);
        }
        for stop in self.stops {
            let is_wanted = self.asked(stop).next().is_some() && self.hosts.len() < room;
            if is_wanted && !self.hosts.contains(&&*stop.function) {
                self.hosts.push(&stop.function);
            }
        }
        let followed = self.copies.iter().filter(|it| self.hosts.contains(&it.host()));
        let mut functions: Vec<String> =
            followed.flat_map(|it| &it.homes).map(|it| it.0.clone()).collect();
        functions.sort();
        functions.dedup();
        (functions, !lost.is_empty())
    }

    pub fn answer(mut self, history: &mut History, means: Means<'_>) -> Result<Answers, Error> {
        (means.progress)("checking the values");
        let truths: Vec<Option<Truth>> =
            self.stops.iter().zip(self.copies).map(|it| self.truth(it, history, means)).collect();
        means.cancel.check()?;
        let gaps: Vec<&str> = truths.iter().filter_map(|it| it.as_ref()?.gap.as_deref()).collect();
        if let Some(reason) = gaps.first() {
            let which = match self.stops.len() {
                1 => String::new(),
                all => format!(" in {} of the line's {all} copies", gaps.len()),
            };
            self.notes.push(format!("a value that is shown was not checked{which}: {reason}"));
        }

        let mut variables: Vec<&Variable> =
            self.stops.iter().flat_map(|it| self.asked(it)).collect();
        let mut names = rustc_hash::FxHashSet::default();
        variables.retain(|it| names.insert(&it.name));
        variables.sort_by_key(|it| (!it.is_parameter, it.line));
        let answers = variables.iter().map(|it| self.answer_for(&it.name, &truths, history, means));
        Ok(Answers { answers: answers.collect::<Result<_, _>>()?, notes: self.notes })
    }

    /// `None` if the copy shows nothing that is asked for.
    fn truth(
        &self,
        (stop, copy): (&'a Stop, &LineCopy),
        history: &History,
        means: Means<'_>,
    ) -> Option<Truth> {
        self.asked(stop).find(|it| !matches!(it.state, Location::Lost | Location::Junk))?;
        if !self.hosts.contains(&copy.host()) {
            return Some(Truth::unchecked("too many functions have one"));
        }
        let last = history.last(copy.host());
        Some(match last.as_deref().and_then(|it| copy.find(it)) {
            Some(found) => {
                let front_end = self.build.front_end.iter().map(|it| &**it);
                Truth::of(&found, front_end, self.question.variable, means.cancel)
            }
            None => Truth::unchecked("the last IR has no instruction of this line"),
        })
    }

    fn answer_for(
        &self,
        name: &str,
        truths: &[Option<Truth>],
        history: &mut History,
        means: Means<'_>,
    ) -> Result<Answer, Error> {
        let seen = self.stops.iter().enumerate().filter_map(|(at, stop)| {
            let variable = stop.variable(name)?;
            let has_value = !matches!(variable.state, Location::Lost | Location::Junk);
            let fault =
                truths[at].as_ref().filter(|_| has_value).and_then(|it| it.fault_of(variable));
            let state = match &variable.state {
                state if fault.is_some() || *state == Location::Junk => State::Wrong,
                state if state.is_shown() => State::Shown,
                _ => State::Lost,
            };
            Some((state, at, variable, fault))
        });
        let seen: Vec<_> = seen.collect();
        let worst = seen.iter().rev().max_by_key(|it| (it.0, it.3.is_some()));
        let &(state, at, variable, fault) = worst.expect("the name is that of a copy's variable");
        let holding = seen.iter().filter(|it| it.0 == state).count();
        let copies = Copies { holding, all: self.stops.len() };

        let (stop, copy) = (&self.stops[at], &self.copies[at]);
        let case = Case { stop, copy, variable, front_end: &self.build.front_end, means };
        let explanation = match fault.and(history.last(copy.host())) {
            Some(last) => Some(case.fault(history, &last)?),
            None if state == State::Shown => None,
            None => Some(case.loss(history)?),
        };
        let headline = self.headline(stop, variable, fault, state, copies);
        let Some(explanation) = explanation else {
            return Ok(Answer { copies, ..self.blank(name, state, headline) });
        };
        let message = format!("{headline}\n{}", explanation.sentence());
        let code = if state == State::Wrong { Code::DbgWrongValue } else { Code::DbgLost };
        let finding = fault
            .cloned()
            .unwrap_or_else(|| Finding::new(code, Span::NONE, message.replace('\n', "; ")));
        let Explanation { stage, pass, evidence, culprit, .. } = explanation;
        let (variable, function) = (Some(name.to_owned()), Some(stop.function.clone()));
        let findings =
            vec![self.locate(Finding { variable, function, pass: pass.clone(), ..finding })];
        let blank = self.blank(name, state, message);
        Ok(Answer { stage: Some(stage), pass, findings, copies, evidence, culprit, ..blank })
    }

    /// No IR is left for the user to open, so a finding stands at the source line.
    fn locate(&self, finding: Finding) -> LocatedFinding {
        let (file, line) = (self.build.name.clone(), self.question.line);
        let source = Some(SourceLine { file: file.clone(), line });
        let finding = Finding { source, span: Span::new(0, 0), ..finding };
        LocatedFinding { line, ..finding.locate(&Module::parse(""), &file) }
    }

    fn headline(
        &self,
        stop: &Stop,
        variable: &Variable,
        fault: Option<&Finding>,
        state: State,
        copies: Copies,
    ) -> String {
        let (name, mut place) = (&variable.name, self.place());
        let what = if self.question.moment == Moment::InCall { "calls" } else { "copies" };
        match copies {
            Copies { all: 1, .. } => {}
            Copies { holding, all } if holding == all => {
                place += &format!(" (in all {all} of its {what})")
            }
            Copies { holding, all } if stop.inlined.is_empty() || state == State::Shown => {
                place += &format!(" (in {holding} of its {all} {what})");
            }
            Copies { holding, all } => {
                let host = source_name(&name_of(&stop.function));
                place += &format!(" (in {holding} of its {all} {what}, as inlined into `{host}`)");
            }
        }
        match (state, &variable.state, fault.map(|it| &it.message.body)) {
            (_, _, Some(Body::Evidence(found))) => {
                let mut evidence = found.0.clone();
                evidence.counterexample.function =
                    source_name(&name_of(&evidence.counterexample.function));
                let sighting = match &evidence.difference {
                    Difference::Variable { name: field, shown, truth, .. } => {
                        let subject =
                            if field == name { "it".to_owned() } else { format!("`{field}`") };
                        format!("{subject} {}", shown.against(truth.as_deref()))
                    }
                    other => other.to_string(),
                };
                let words = format!("{}, {sighting}", evidence.circumstances());
                format!(
                    "`{name}` is wrong {place}: {}",
                    self.build.naming_objects(&found.0.counterexample, &words)
                )
            }
            (State::Wrong, ..) => format!(
                "`{name}` is wrong {place}: it shows whatever the callee left in a register"
            ),
            (State::Lost, Location::Partial(fields), _)
                if fields.iter().all(|it| !it.path.is_empty()) =>
            {
                let fields = commas(fields.iter().map(|it| format!("`{}`", it.path)));
                format!("`{name}` is partly optimized out {place}: it lacks {fields}")
            }
            (State::Lost, ..) => format!("`{name}` is optimized out {place}"),
            _ => format!("`{name}` is shown {place}"),
        }
    }
}
