//! Cuts that remove or simplify instructions and records.

use irlens_ir::tokens::significant;
use irlens_ir::{Edit, Flags, InstructionId, Keyword, Opcode, Span, Symbol, Type, Value};
use irlens_syntax::SyntaxKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, operands};
use crate::sites::Sites;
use crate::subject::Subject;

fn entries(subject: &Subject) -> impl Iterator<Item = (&Body, InstructionId)> {
    subject.bodies.iter().flat_map(|body| body.function.all_entries().map(move |id| (body, id)))
}

/// Removes the records of all other variables, as one site.
pub(crate) fn other_records(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    if subject.variable.is_none() || !sites.take() {
        return Vec::new();
    }
    let is_other = |&(body, id): &(&Body, InstructionId)| {
        body.function[id].record().is_some_and(|record| {
            subject.module.variable(&record.variable).map(|it| it.name)
                != subject.variable.as_deref()
        })
    };
    entries(subject).filter(is_other).map(|(body, id)| body.erase(id)).collect()
}

pub(crate) fn records(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let chosen =
        entries(subject).filter(|&(body, id)| body.function[id].is_record() && sites.take());
    chosen.map(|(body, id)| body.erase(id)).collect()
}

fn removable(body: &Body) -> impl Iterator<Item = InstructionId> {
    body.function.all_instructions().filter(|&id| {
        !body.function[id].ends_block() && !body.function[id].opcode.is_exception_pad()
    })
}

/// Removes instructions. A result that is still used becomes a parameter, which no pass can fold.
pub(crate) fn instructions(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in &subject.bodies {
        let function = &body.function;
        let chosen: Vec<InstructionId> = removable(body).filter(|_| sites.take()).collect();
        let gone: FxHashSet<Value> = chosen.iter().map(|&id| id.into()).collect();
        edits.extend(chosen.iter().map(|&id| body.erase(id)));
        if body.is_used {
            let orphans = body.uses().filter(|operand| gone.contains(&operand.value));
            edits.extend(orphans.map(|operand| body.replace(operand.span, "zeroinitializer")));
        } else if !chosen.is_empty() {
            let kept = function.all_entries().filter(|&id| !gone.contains(&id.into()));
            let used: FxHashSet<Value> =
                kept.flat_map(|id| operands(function, id)).map(|it| it.value).collect();
            let added = chosen.iter().filter(|&&id| used.contains(&id.into()));
            let added =
                added.map(|&id| format!("{} {}", function[id].ty, function.display(id.into())));
            edits.push(body.parameters(|at| used.contains(&Value::Argument(at)), added.collect()));
        }
    }
    edits
}

/// Replaces an instruction by the first of its operands that has its type.
pub(crate) fn forwards(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in &subject.bodies {
        let function = &body.function;
        let mut replacements: FxHashMap<Value, Value> = FxHashMap::default();
        for id in removable(body) {
            let mut values = function[id].values().skip(function[id].call().is_some().into());
            let alike =
                values.find(|&it| it != id.into() && function.type_of(it) == function[id].ty);
            if let Some(value) = alike.filter(|_| sites.take()) {
                replacements.insert(id.into(), value);
                edits.push(body.erase(id));
            }
        }
        edits.extend(body.substitute(&replacements));
    }
    edits
}

/// Makes a call a bare call of an unknown function: a place to stop at, and no more.
pub(crate) fn calls(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let stop = "stop".into();
    let is_other_call = |&(body, id): &(&Body, InstructionId)| {
        body.function[id].opcode == Opcode::Call && body.function.callee(id) != Some(&stop)
    };
    let chosen = entries(subject).filter(is_other_call).filter(|_| sites.take());
    let mut edits: Vec<Edit> =
        chosen.map(|(body, id)| body.rewrite(id, "call void @stop()")).collect();
    if !subject.module.defines(&Symbol::Global(stop)) {
        edits.push(subject.append("declare void @stop()"));
    }
    edits
}

/// Makes a function return nothing.
pub(crate) fn result(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in subject.bodies.iter().filter(|body| !body.is_used) {
        let function = &body.function;
        if function.header.result() != Type::Void && sites.take() {
            let before_name = Span::new(function.span.start, function.name_span.start);
            edits.push(body.replace(before_name, "define void "));
            let returns =
                function.all_instructions().filter(|&id| function[id].opcode == Opcode::Ret);
            edits.extend(returns.map(|id| body.rewrite(id, "ret void")));
        }
    }
    edits
}

/// Removes the parameters that nothing uses, as one site for each function.
pub(crate) fn parameters(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let edit = |body: &Body| {
        let used: FxHashSet<Value> = body.uses().map(|operand| operand.value).collect();
        body.parameters(|index| used.contains(&Value::Argument(index)), Vec::new())
    };
    subject.bodies.iter().filter(|body| !body.is_used && sites.take()).map(edit).collect()
}

/// Removes flags such as `nsw`, alignments, and attachments other than `!dbg`.
pub(crate) fn flags(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (body, id) in entries(subject).filter(|&(body, id)| !body.function[id].is_record()) {
        let instruction = &body.function[id];
        let start = instruction.span.start;
        let tokens: Vec<_> =
            significant(&body.function.source.as_str()[instruction.span]).collect();
        for (index, token) in tokens.iter().enumerate() {
            let (Some(previous), Some(next)) = (tokens[..index].last(), tokens.get(index + 1))
            else {
                continue;
            };
            let has_value = token.keyword == Keyword::Align
                || (token.kind == SyntaxKind::MetadataName
                    && &body.function.source.as_str()[token.span.shifted(start)] != "!dbg");
            let span = match previous.kind {
                SyntaxKind::Comma if has_value => Span::new(previous.span.start, next.span.end),
                _ if Flags::NONE.with(token.keyword) != Flags::NONE => {
                    Span::new(token.span.start, next.span.start)
                }
                _ => continue,
            };
            edits.extend(sites.take().then(|| body.replace(span.shifted(start), "")));
        }
    }
    edits
}
