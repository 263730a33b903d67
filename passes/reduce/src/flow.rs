//! Cuts that simplify control flow.

use irlens_analysis::Cfg;
use irlens_ir::{BlockId, Edit, Function, InstructionId, Opcode, Span, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::Body;
use crate::sites::Sites;
use crate::subject::Subject;

fn terminators(subject: &Subject) -> impl Iterator<Item = (&Body, InstructionId)> {
    subject.bodies.iter().flat_map(|body| {
        body.function
            .blocks()
            .filter_map(move |block| Some((body, body.function.terminator(block)?)))
    })
}

/// Leaves the function where a block went on. All such blocks jump to one `ret`, since passes merge
/// several, and a finding could slip into one about that.
pub(crate) fn returns(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in &subject.bodies {
        let function = &body.function;
        let is_return = |id: InstructionId| function[id].opcode == Opcode::Ret;
        let is_exit = |block: BlockId| function.entries(block).next().is_some_and(is_return);
        let goes_on = |&id: &InstructionId| {
            matches!(function[id].opcode, Opcode::Br | Opcode::Switch | Opcode::IndirectBr)
                && !function[id].targets().all(is_exit)
        };
        let ends = || function.blocks().filter_map(|block| function.terminator(block));
        let mut chosen: Vec<InstructionId> =
            ends().filter(goes_on).filter(|_| sites.take()).collect();
        let Some(&first) = chosen.first() else { continue };
        // Without a location, it would be unclear which variables are in scope at the `ret`.
        let mut candidates = chosen.iter().copied().chain(ends());
        let first = candidates.find(|&id| !function[id].debug_location.is_null()).unwrap_or(first);
        let result = function.header.result();
        let value = if result == Type::Void { "" } else { " zeroinitializer" };
        chosen.extend(ends().filter(|&id| is_return(id) && result == Type::Void));
        edits.extend(chosen.into_iter().map(|id| body.rewrite(id, "br label %.exit")));
        let exit = format!(".exit:\nret {result}{value}{}\n}}", body.location(first));
        edits.push(body.replace(Span::new(function.span.end - 1, function.span.end), exit));
    }
    edits
}

pub(crate) fn first_targets(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    fold_branches(subject, sites, |targets| targets[0])
}

pub(crate) fn last_targets(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    fold_branches(subject, sites, |targets| targets[targets.len() - 1])
}

fn fold_branches(
    subject: &Subject,
    sites: &mut Sites,
    pick: fn(&[BlockId]) -> BlockId,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (body, id) in terminators(subject) {
        let (function, instruction) = (&body.function, &body.function[id]);
        let targets: Vec<BlockId> = instruction.targets().collect();
        let has_choice = targets.len() > usize::from(instruction.opcode == Opcode::Br);
        let lands = || {
            function.instructions(pick(&targets)).any(|id| function[id].opcode.is_exception_pad())
        };
        if has_choice && !lands() && sites.take() {
            let jump = format!("br label {}", function.display(pick(&targets).into()));
            let call = as_call(function, id).map(|call| format!("{call}{}\n", body.location(id)));
            edits.push(body.rewrite(id, &(call.unwrap_or_default() + &jump)));
        }
    }
    edits
}

/// The text of an `invoke` as a plain call.
fn as_call(function: &Function, id: InstructionId) -> Option<String> {
    let invoke = Some(&function[id]).filter(|it| it.opcode == Opcode::Invoke)?;
    let target = invoke.operands.iter().find(|operand| operand.value.block().is_some())?;
    let head = &function.source.as_str()[Span::new(invoke.span.start, target.span.start)];
    let head = head.trim_end().strip_suffix("label")?.trim_end().strip_suffix("to")?.trim_end();
    let (name, rest) =
        head.split_at(invoke.name_span.end.saturating_sub(invoke.span.start) as usize);
    Some(format!("{name}{}", rest.replacen("invoke", "call", 1)))
}

/// Drops cases of a `switch`.
pub(crate) fn cases(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (body, id) in
        terminators(subject).filter(|&(body, id)| body.function[id].opcode == Opcode::Switch)
    {
        let typed = |index: usize| {
            let value = body.function[id].operand(index);
            format!("{} {}", body.function.type_of(value), body.function.display(value))
        };
        let kept = (2..body.function[id].operands.len()).step_by(2).filter(|_| !sites.take());
        let lines: String =
            kept.map(|at| format!("    {}, {}\n", typed(at), typed(at + 1))).collect();
        edits.push(body.rewrite(id, &format!("switch {}, {} [\n{lines}  ]", typed(0), typed(1))));
    }
    edits
}

/// The jump that ends `block` and its target, if the target is another block and has no phi.
fn plain_jump(function: &Function, block: BlockId) -> Option<(InstructionId, BlockId)> {
    let jump = function.terminator(block).filter(|&id| function[id].opcode == Opcode::Br)?;
    let target = function[jump].operand(0).block()?;
    (target != block && function.phis(target).next().is_none()).then_some((jump, target))
}

/// Moves a block into its only predecessor.
pub(crate) fn merges(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in &subject.bodies {
        let (function, cfg) = (&body.function, Cfg::new(&body.function));
        let jumps =
            function.blocks().filter_map(|block| Some((block, plain_jump(function, block)?)));
        let chosen = jumps.filter(|(_, (_, to))| cfg.predecessors(*to).len() == 1 && sites.take());
        let next: FxHashMap<BlockId, (InstructionId, BlockId)> = chosen.collect();
        let absorbed: FxHashSet<BlockId> = next.values().map(|jump| jump.1).collect();
        let mut heads: FxHashMap<Value, Value> = FxHashMap::default();
        for (&head, &(jump, first)) in next.iter().filter(|(block, _)| !absorbed.contains(block)) {
            let mut text = String::new();
            for block in std::iter::successors(Some(first), |block| Some(next.get(block)?.1)) {
                let left_out = next.get(&block).map(|jump| jump.0);
                for id in function.entries(block).filter(|&id| Some(id) != left_out) {
                    text.extend([&function.source.as_str()[function[id].span], "\n"]);
                }
                let end = function.terminator(block).map_or(0, |id| function[id].span.end);
                edits.push(body.replace(Span::new(function[block].span.start, end), ""));
                heads.insert(block.into(), head.into());
            }
            edits.push(body.replace(function[jump].span, text));
        }
        edits.extend(body.substitute(&heads));
    }
    edits
}

/// Jumps past a block that holds nothing but a jump.
pub(crate) fn bypasses(subject: &Subject, sites: &mut Sites) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in &subject.bodies {
        let function = &body.function;
        let empty =
            function.blocks().skip(1).filter(|&block| function.entries(block).nth(1).is_none());
        let jumps =
            empty.filter_map(|block| Some((block.into(), plain_jump(function, block)?.1.into())));
        edits.extend(body.substitute(&jumps.filter(|_| sites.take()).collect()));
    }
    edits
}
