//! `loop-rotate`: turns a loop that tests at the top into a guarded one that tests at the bottom.
//!
//! ```text
//! head: %i = phi [ 0, %entry ], [ %next, %body ]      entry: br (0 < %n), %body, %done
//!       br (%i < %n), %body, %done               =>   body:  %i.rot = phi [ 0, … ], [ %next, %body ]
//! body: %next = add %i, 1                                    %next = add %i.rot, 1
//!       br %head                                             br (%next < %n), %body, %done
//! ```
//!
//! The header is copied into the preheader and itself joins the latch. Its values are first made
//! to leave the loop through phis, so what remains to repair is one phi each in the new header.
//!
//! A record gets the value that is live in its block, or is ended. No phi is added for one.

mod plan;
mod records;

use irlens_ir::{BlockId, Function, InstructionId, Module, Opcode};

use self::plan::{Rotation, Versions, version};
use self::records::Copies;
use super::lcssa::ExitPhis;
use super::simplify::{LOOP, set_loop_metadata, simplify};
use super::{ControlFlow, incoming_from, terminator};
use crate::editor::{Editor, Position, Use};
use crate::paths::constant_condition;

pub fn may_apply(module: &Module, function: &Function) -> bool {
    ControlFlow::if_looping(function).is_some_and(|flow| has_candidate(module, function, &flow))
}

fn has_candidate(module: &Module, function: &Function, flow: &ControlFlow) -> bool {
    flow.loops.all().any(|id| plan::check_header(module, function, flow, id).is_ok())
}

pub fn run(editor: &mut Editor<'_>) {
    let Some(mut flow) = ControlFlow::if_looping(editor) else { return };
    if has_candidate(editor.module, editor, &flow) {
        flow = simplify(editor, flow);
    }
    let mut rotations: Vec<Rotation> = Vec::new();
    for id in flow.loops.all() {
        let header = editor.display(flow.loops.header(id).into());
        match plan::plan(editor, &flow, id) {
            Ok(rotation) => rotations.push(rotation),
            Err(reason) => editor.note(format_args!("loop `{header}` is not rotated: {reason}")),
        }
    }
    if rotations.is_empty() {
        return;
    }
    let (mut exit_phis, mut copies) = (ExitPhis::new(&flow), Copies::default());
    for rotation in &rotations {
        for id in editor.instructions(rotation.header).collect::<Vec<InstructionId>>() {
            exit_phis.close(editor, id);
        }
    }
    for rotation in &rotations {
        rotation.carry_out(editor, &flow, &exit_phis, &mut copies);
    }
    copies.drop_redundant(editor);
    simplify(editor, ControlFlow::new(editor));
}

impl Rotation {
    fn carry_out(
        &self,
        editor: &mut Editor<'_>,
        flow: &ControlFlow,
        exit_phis: &ExitPhis<'_>,
        copies: &mut Copies,
    ) {
        let Rotation { header, body, .. } = *self;
        let entries: Vec<InstructionId> = editor.entries(header).collect();
        let first = self.copy_header(editor, &entries, copies);
        let entrance = self.branch_from_preheader(editor, &first);
        let mut current = Versions::default();
        for &id in entries.iter().rev() {
            let is_stranded = |&at: &Use| editor.block_of_use(at) != header;
            let uses: Vec<Use> = editor.uses(id).filter(is_stranded).collect();
            if uses.is_empty() {
                continue;
            }
            let name = editor.derived_name(id.into(), ".rot");
            let phi = editor.insert_phi(name, editor[id].ty, body);
            editor.add_incoming(phi, first[&id.into()], entrance);
            // Besides the header, only unreachable blocks can go there.
            flow.cfg
                .predecessors(body)
                .iter()
                .for_each(|&from| editor.add_incoming(phi, id.into(), from));
            uses.into_iter().for_each(|at| editor.set_operand(at.user, at.index, phi.into()));
            current.insert(id.into(), phi.into());
        }
        let is_guarded = entrance != self.preheader;
        self.repair_records(editor, flow, exit_phis, copies, &current, is_guarded);
        copies.restate(editor, self, flow, exit_phis, &current, is_guarded);
        editor.note(format_args!(
            "loop `{}` is rotated: it now starts at `{}` and tests in `{}`",
            editor.display(header.into()),
            editor.display(body.into()),
            editor.display(self.latch.into())
        ));
        self.join_latch(editor);
    }

    /// Runs the header once in the preheader, up to its branch.
    fn copy_header(
        &self,
        editor: &mut Editor<'_>,
        entries: &[InstructionId],
        copies: &mut Copies,
    ) -> Versions {
        let (mut first, end) = (Versions::default(), Position::End(self.preheader));
        let earlier = records::last_records(editor, self.preheader);
        for &id in entries {
            let version = match editor[id].opcode {
                Opcode::Phi => incoming_from(editor, id, self.preheader),
                Opcode::Br => break,
                Opcode::Record => {
                    copies.copy_to_preheader(editor, id, self.preheader, &first, &earlier);
                    continue;
                }
                _ => editor.insert_copy(id, ".first", end, |value| version(&first, value)).into(),
            };
            first.insert(id.into(), version);
        }
        first
    }

    /// Ends the preheader as the header ends. Returns the block from which the loop is entered,
    /// which is the preheader itself if the first test is known to pass.
    fn branch_from_preheader(&self, editor: &mut Editor<'_>, first: &Versions) -> BlockId {
        let Rotation { preheader, header, body, exit, .. } = *self;
        let (jump, branch) = (terminator(editor, preheader), terminator(editor, header));
        let condition = version(first, editor[branch].operand(0));
        let enters_if = editor[branch].operand(1) == body.into();
        let extend_phis = |editor: &mut Editor<'_>, block: BlockId, from: BlockId| {
            for phi in editor.phis(block).collect::<Vec<InstructionId>>() {
                editor.add_incoming(phi, version(first, incoming_from(editor, phi, header)), from);
            }
        };
        if constant_condition(editor, condition, |value| value) == Some(enters_if) {
            editor.set_operand(jump, 0, body.into());
            extend_phis(editor, body, preheader);
            let is_test_only = editor.uses(editor[branch].operand(0)).nth(1).is_none();
            editor.erase_dead(Vec::from_iter(condition.instruction().filter(|_| is_test_only)));
            return preheader;
        }
        let name = editor.derived_name(body.into(), ".lr.ph");
        let entrance = editor.create_block(name, Some(preheader));
        editor.insert_jump(entrance, body, branch);
        let guard = editor.insert_copy(branch, "", Position::Before(jump), |value| {
            if value == body.into() { entrance.into() } else { version(first, value) }
        });
        editor.erase(jump);
        set_loop_metadata(editor, guard, None);
        extend_phis(editor, body, entrance);
        extend_phis(editor, exit, preheader);
        entrance
    }

    /// Appends the header, which only the latch reaches now, to the latch.
    fn join_latch(&self, editor: &mut Editor<'_>) {
        let Rotation { header, body, latch, exit, .. } = *self;
        for phi in editor.phis(header).collect::<Vec<InstructionId>>() {
            editor.replace(phi, incoming_from(editor, phi, latch));
        }
        let (jump, branch) = (terminator(editor, latch), terminator(editor, header));
        let metadata = editor[jump].attachments.iter().find(|found| found.name == LOOP).cloned();
        set_loop_metadata(editor, branch, metadata);
        for id in editor.entries(header).collect::<Vec<InstructionId>>() {
            editor.hoist(id, Position::Before(jump));
        }
        editor.erase(jump);
        for phi in editor.phis(body).chain(editor.phis(exit)).collect::<Vec<InstructionId>>() {
            let index = editor[phi].values().position(|value| value == header.into());
            editor.set_operand(phi, index.expect("the header went there"), latch.into());
        }
        editor.erase_block(header);
    }
}
