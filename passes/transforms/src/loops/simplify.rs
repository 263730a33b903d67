//! `loop-simplify`: gives each loop a preheader, a single latch, and exits that only it reaches.
//!
//! ```text
//! entry: br i1 %c, label %loop, label %done        entry: br i1 %c, label %loop.preheader, label %done
//! loop:  br i1 %d, label %loop, label %done   =>   loop.preheader: br label %loop
//! done:  ret void                                  loop: br i1 %d, label %loop, label %done.loopexit
//!                                                  done.loopexit: br label %done
//! ```
//!
//! Only edges are split, so no record changes.

use std::collections::BTreeMap;

use irlens_analysis::LoopId;
use irlens_ir::{Attachment, BlockId, Function, InstructionId, Module};

use super::split::{exception_pad, obstacle, split_predecessors};
use super::{ControlFlow, ends_in_jump, terminator};
use crate::editor::Editor;

pub fn may_apply(_: &Module, function: &Function) -> bool {
    ControlFlow::if_looping(function).is_some_and(|flow| {
        let ControlFlow { cfg, loops, .. } = &flow;
        let is_simple = |id: LoopId| {
            loops.preheader(cfg, id).is_some_and(|from| ends_in_jump(function, from))
                && loops.latch(cfg, id).is_some()
        };
        !loops.all().all(is_simple)
            || cfg.reverse_postorder().iter().any(|&block| is_shared_exit(&flow, block))
    })
}

pub fn run(editor: &mut Editor<'_>) {
    if let Some(flow) = ControlFlow::if_looping(editor) {
        simplify(editor, flow);
    }
}

/// Returns the new control flow.
pub(super) fn simplify(editor: &mut Editor<'_>, flow: ControlFlow) -> ControlFlow {
    let flow = simplify_headers(editor, flow, |_, _| true);
    let before = editor.changes();
    flow.cfg.reverse_postorder().iter().for_each(|&block| dedicate_exit(editor, &flow, block));
    if editor.changes() == before { flow } else { ControlFlow::new(editor) }
}

/// Gives a preheader and a single latch to each loop whose header `is_wanted`.
pub(super) fn simplify_headers(
    editor: &mut Editor<'_>,
    flow: ControlFlow,
    is_wanted: impl Fn(&Function, BlockId) -> bool,
) -> ControlFlow {
    let before = editor.changes();
    for id in flow.loops.all() {
        let header = flow.loops.header(id);
        if !is_wanted(editor, header) {
            continue;
        }
        let sources = flow.cfg.predecessors(header).iter();
        let (latches, entrances): (Vec<BlockId>, Vec<BlockId>) =
            sources.partition(|&&from| flow.loops.contains(id, from));
        let has_preheader = matches!(entrances[..], [from] if ends_in_jump(editor, from));
        if !has_preheader && can_split(editor, &entrances, header, "preheader") {
            split_predecessors(editor, header, &[entrances], ".preheader", above(header));
        }
        if latches.len() > 1 && can_split(editor, &latches, header, "single latch") {
            let groups = [latches];
            let latch = split_predecessors(editor, header, &groups, ".backedge", below)[0];
            move_loop_metadata(editor, &flow, &groups[0], latch);
        }
    }
    if editor.changes() == before { flow } else { ControlFlow::new(editor) }
}

fn can_split(editor: &Editor<'_>, sources: &[BlockId], header: BlockId, part: &str) -> bool {
    let pad = exception_pad(editor, header).map(|_| "its header is an exception pad");
    let (reason, header) =
        (pad.or(obstacle(editor, sources, header)), editor.display(header.into()));
    match reason {
        Some(reason) => editor.note(format_args!("loop `{header}` gets no {part}: {reason}")),
        None => editor.note(format_args!("loop `{header}` gets a {part}")),
    }
    reason.is_none()
}

fn above(target: BlockId) -> impl Fn(&Editor<'_>, &[BlockId]) -> Option<BlockId> {
    move |editor, _| editor.previous_block(target)
}

fn below(_: &Editor<'_>, sources: &[BlockId]) -> Option<BlockId> {
    sources.last().copied()
}

/// The innermost loop that the edge leaves.
fn loop_left(flow: &ControlFlow, from: BlockId, target: BlockId) -> Option<LoopId> {
    flow.loops.loop_of(from).filter(|&id| !flow.loops.contains(id, target))
}

fn is_shared_exit(flow: &ControlFlow, target: BlockId) -> bool {
    let mut left = flow.cfg.predecessors(target).iter().map(|&from| loop_left(flow, from, target));
    left.next().is_some_and(|first| left.any(|other| other != first))
}

/// Splits the edges that leave a loop for `target`, unless all edges to it come from that loop.
fn dedicate_exit(editor: &mut Editor<'_>, flow: &ControlFlow, target: BlockId) {
    if !is_shared_exit(flow, target) {
        return;
    }
    let mut by_loop: BTreeMap<Option<LoopId>, Vec<BlockId>> = BTreeMap::new();
    for &from in flow.cfg.predecessors(target) {
        by_loop.entry(loop_left(flow, from, target)).or_default().push(from);
    }
    if exception_pad(editor, target).is_none() {
        by_loop.remove(&None);
    }
    let mut groups: Vec<Vec<BlockId>> = by_loop.into_values().collect();
    groups.retain(|sources| {
        let (reason, exit) = (obstacle(editor, sources, target), editor.display(target.into()));
        match reason {
            Some(reason) => editor.note(format_args!("exit `{exit}` stays shared: {reason}")),
            None => {
                editor.note(format_args!("exit `{exit}` gets a block that only its loop reaches"))
            }
        }
        reason.is_none()
    });
    if groups.is_empty() {
        return;
    }
    let blocks = split_predecessors(editor, target, &groups, ".loopexit", above(target));
    for (sources, block) in groups.iter().zip(blocks) {
        if flow.loops.headed_by(target).is_some_and(|id| flow.loops.contains(id, sources[0])) {
            move_loop_metadata(editor, flow, sources, block);
        }
    }
}

/// `!llvm.loop` counts only on the back edges, and only if they all agree on it.
fn move_loop_metadata(
    editor: &mut Editor<'_>,
    flow: &ControlFlow,
    old: &[BlockId],
    latch: BlockId,
) {
    let branches: Vec<InstructionId> = old.iter().map(|&from| terminator(editor, from)).collect();
    let first = editor[branches[0]].attachment(LOOP);
    let is_agreed = branches.iter().all(|&branch| editor[branch].attachment(LOOP) == first);
    let mut agreed: Option<Attachment> = None;
    for (branch, &from) in branches.into_iter().zip(old) {
        let closes_loop = |target: BlockId| {
            flow.loops.headed_by(target).is_some_and(|id| flow.loops.contains(id, from))
        };
        agreed = editor[branch].attachments.iter().find(|found| found.name == LOOP).cloned();
        if agreed.is_some() && !editor[branch].targets().any(closes_loop) {
            set_loop_metadata(editor, branch, None);
        }
    }
    set_loop_metadata(editor, terminator(editor, latch), agreed.filter(|_| is_agreed));
}

pub(super) const LOOP: &str = "llvm.loop";

pub(super) fn set_loop_metadata(
    editor: &mut Editor<'_>,
    branch: InstructionId,
    attachment: Option<Attachment>,
) {
    if attachment.is_some() || editor[branch].attachment(LOOP).is_some() {
        let attachments = editor.attachments_mut(branch).1;
        attachments.retain(|found| found.name != LOOP);
        attachments.extend(attachment);
    }
}
