//! Writing the record that a `dbg-lost` hints at, where the function is then proved.

use irlens_audit::{Difference, Shown};
use irlens_ir::{
    Code, Edit, Function, InstructionId, Layout, Module, Name, Record, Span, Value, indentation,
    print_record,
};
use irlens_transforms::salvage::Salvager;

use crate::compare::compare_functions;
use crate::fix::applied;
use crate::{
    Body, Cancel, CompareOptions, Comparison, Engine, Error, Finding, Fix, FixKind, License,
    Proving, Verdict, diff,
};

/// Each takes a few audits, so a function gets no more.
const MOST_FIXES: usize = 8;

/// Where a record may go in the second version.
#[derive(Clone, Copy)]
enum Place {
    Over(InstructionId),
    Before(InstructionId),
}

impl Comparison {
    /// The fixes for those of the findings that are `wanted`. `modules` are the two that were compared.
    pub(crate) fn lost_records(
        &self,
        modules: [&Module; 2],
        license: License,
        cancel: &Cancel,
        wanted: impl Fn(&Finding) -> bool,
    ) -> Result<Vec<Fix>, Error> {
        let (proving, cancel) = (Proving::Quick, cancel.clone());
        let options = CompareOptions { license, proving, cancel, ..CompareOptions::default() };
        let names = [self.before.function.name(), self.after.function.name()];
        let hinted = self.findings.iter().filter(|it| it.hints_at_record() && wanted(it));
        let mut fixes = Vec::new();
        for finding in hinted.take(MOST_FIXES) {
            for edit in self.edits_for(modules, finding).unwrap_or_default() {
                if mends(modules, names, finding, &edit, &options)? {
                    let span = self.span_after(modules[1], finding);
                    let finding = Finding { span, related: None, ..finding.clone() };
                    fixes.push(Fix { finding, kind: FixKind::KeepRecord, edits: vec![edit] });
                    break;
                }
            }
        }
        Ok(fixes)
    }

    /// What might write the record. These are guesses, which only a proof bears out.
    fn edits_for(&self, [before, after]: [&Module; 2], finding: &Finding) -> Option<Vec<Edit>> {
        let (old, new) = (&self.before.function, &self.after.function);
        let lost =
            old.entry_at(finding.span.start.checked_sub(before.start_of(self.before.segment))?)?;
        let mut draft = new.clone();
        let record = carried_over(before, old, old[lost].record()?, &mut draft)?;
        let is_of_variable = |id: &InstructionId| {
            let variable = new[*id].record().and_then(|it| after.variable(&it.variable));
            variable.is_some_and(|it| Some(it.name) == finding.variable.as_deref())
        };
        let start = after.start_of(self.after.segment);
        let kill =
            new.entry_at(self.span_after(after, finding).start - start).filter(is_of_variable);
        let next = std::iter::successors(Some(lost), |&id| old.next_entry(id))
            .filter(|&id| !old[id].is_record())
            .find_map(|id| counterpart(old, id, new));
        // `@tgt` has variables and locations of its own, which another of its records may name.
        let sibling = kill.or_else(|| new.all_entries().find(is_of_variable));
        let is_own = old.name() == new.name() && kill.is_none();
        let template = if is_own { old[lost].clone() } else { new[sibling?].clone() };
        let (variable, spelling) =
            template.record().map(|it| (it.variable.clone(), it.spelling))?;
        let id = draft.create(template);
        *draft.record_mut(id) = Record { variable, spelling, ..record };
        let (text, source) = (print_record(after, &draft, id), new.source.as_str());
        let edit = |place: Place| match place {
            Place::Over(id) => Edit { span: new[id].span.shifted(start), text: text.clone() },
            Place::Before(id) => {
                let gap = indentation(source, new[id].span)
                    .map_or(" ".to_owned(), |it| format!("{}{}", after.newline(), &source[it]));
                Edit::insertion(start + new[id].span.start, format!("{text}{gap}"))
            }
        };
        Some(kill.map(Place::Over).into_iter().chain(next.map(Place::Before)).map(edit).collect())
    }

    /// The entry of the second version, which is part of `module`, that `finding` is about.
    pub(crate) fn span_after(&self, module: &Module, finding: &Finding) -> Span {
        let (function, shown) = (&self.after.function, &self.after.shown);
        let line = finding.after_line.and_then(|line| shown.start_of(line));
        let entry = line
            .and_then(|start| function.all_entries().find(|&id| function[id].span.start >= start));
        let span = entry.map_or(function.name_span, |id| function[id].span);
        span.shifted(module.start_of(self.after.segment))
    }
}

impl Finding {
    /// Whether it is a loss that says which record would have averted it.
    pub fn hints_at_record(&self) -> bool {
        let Body::Evidence(found) = &self.message.body else { return false };
        matches!(
            found.0.difference,
            Difference::Variable { shown: Shown::OptimizedOut(Some(_)), .. }
        )
    }
}

/// Whether the function is proved once `edit` is made, and has no new fault and no longer this loss.
fn mends(
    [before, after]: [&Module; 2],
    names: [&Name; 2],
    lost: &Finding,
    edit: &Edit,
    options: &CompareOptions,
) -> Result<bool, Error> {
    let edited = after.edited(std::slice::from_ref(edit));
    let Comparison { judgement, findings, .. } =
        compare_functions([before, &edited], names, options)?;
    let is_left =
        |it: &Finding| it.is_problem() || (it.code, it.span) == (Code::DbgLost, lost.span);
    Ok(judgement.verdict == Verdict::Proved && !findings.iter().any(is_left))
}

/// `record` of `old`, over the values of `new`. It is salvaged if its value is gone.
fn carried_over(
    module: &Module,
    old: &Function,
    record: &Record,
    new: &mut Function,
) -> Option<Record> {
    let is_gone = |id: &InstructionId| counterpart(old, *id, new).is_none();
    let mut record = match record.locations.first()?.value.instruction().filter(is_gone) {
        Some(gone) => Salvager { module, layout: &Layout::new(module), function: old }
            .salvage(record, gone.into())?,
        None => record.clone(),
    };
    for operand in record.operands_mut() {
        let value = match operand.value {
            Value::Instruction(id) => counterpart(old, id, new)?.into(),
            Value::Constant(id) => new.constant(old[id].clone()),
            Value::Argument(index) if (index as usize) < new.arguments.len() => operand.value,
            _ => return None,
        };
        *operand = value.into();
    }
    Some(record)
}

/// The instruction of `new` that does what `id` does in `old`, judging by its text.
fn counterpart(old: &Function, id: InstructionId, new: &Function) -> Option<InstructionId> {
    let outline = |function: &Function, id: InstructionId| {
        let values = function[id].values().map(|it| function.display(it).to_string());
        values.collect::<Vec<String>>()
    };
    let is_like = |function: &Function, other: InstructionId| {
        (function[other].opcode, &function[other].name) == (old[id].opcode, &old[id].name)
            && outline(function, other) == outline(old, id)
    };
    // Instructions without a result can be alike, so they are paired in order.
    let earlier = old.all_instructions().take_while(|&it| it != id).filter(|&it| is_like(old, it));
    new.all_instructions().filter(|&it| is_like(new, it)).nth(earlier.count())
}

/// The edits that apply the pipeline to the function `name`, and keep the record that
/// stands on `line`, from 1. There are none unless the result is proved.
pub fn apply_keeping(
    module: &Module,
    engine: &Engine,
    name: &Name,
    line: u32,
    cancel: &Cancel,
) -> Result<Option<Vec<Edit>>, Error> {
    let Some((applied, options)) = applied(module, engine, name, cancel)? else { return Ok(None) };
    let modules = [module, &applied];
    let is_wanted = |it: &Finding| module.lines().line_of(it.span.start) + 1 == line;
    let comparison = compare_functions(modules, [name; 2], &options)?;
    let fix = comparison.lost_records(modules, options.license, cancel, is_wanted)?.pop();
    Ok(fix.map(|fix| diff::module_edits(module, &applied.edited(&fix.edits))))
}
