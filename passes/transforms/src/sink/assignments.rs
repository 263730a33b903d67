//! Whether a variable may be assigned again between a record and a block below it.

use irlens_analysis::Dominators;
use irlens_debuginfo::VariableId;
use irlens_ir::{BlockId, Fragment, InstructionId};
use rustc_hash::FxHashMap;

use crate::editor::Editor;

/// A query looks at so many assignments, and then supposes the worst. This keeps the pass linear.
const MOST_INSPECTED: usize = 64;

struct Assignment {
    record: InstructionId,
    block: BlockId,
    /// The block's number in a preorder of the dominator tree.
    number: u32,
    fragment: Fragment,
}

/// The assignments of each variable, by block number and then in text order. It is filled before
/// the first clone is made, and a clone assigns nothing new.
#[derive(Default)]
pub(super) struct Assignments(FxHashMap<Option<VariableId>, Vec<Assignment>>);

impl Assignments {
    /// `record` dominates `target`. If `is_chained`, only the dominators of `target` lie between.
    pub fn may_follow(
        &mut self,
        editor: &Editor<'_>,
        dominators: &Dominators,
        record: InstructionId,
        target: BlockId,
        is_chained: bool,
    ) -> bool {
        if self.0.is_empty() {
            self.fill(editor, dominators);
        }
        let (source, below) = (dominators.subtree(editor.home(record)), dominators.subtree(target));
        let all = &self.0[&VariableId::of(editor.module, &editor[record])];
        let rest = &all[all.partition_point(|other| {
            other.number < source.start
                || (other.number == source.start && !dominators.comes_before(record, other.record))
        })..];
        // Every path from the record's last run to the target stays among the blocks it dominates.
        let before = |number: u32| rest.partition_point(|other| other.number < number);
        let end = match is_chained {
            true if dominators.parent(target) == Some(editor.home(record)) => source.start + 1,
            true => below.start,
            false => source.end,
        };
        let beside = if is_chained { &[] } else { &rest[before(below.end)..before(end)] };
        let fragment = editor.record(record).fragment();
        rest[..before(below.start.min(end))].iter().chain(beside).enumerate().any(
            |(count, other)| {
                let is_on_the_way = !is_chained || dominators.dominates(other.block, target);
                count == MOST_INSPECTED || (is_on_the_way && other.fragment.overlaps(fragment))
            },
        )
    }

    fn fill(&mut self, editor: &Editor<'_>, dominators: &Dominators) {
        for (id, record) in editor.all_records().filter(|found| found.1.assigns()) {
            let block = editor.home(id);
            if let Some(number) = dominators.subtree(block).next() {
                let assignment =
                    Assignment { record: id, block, number, fragment: record.fragment() };
                self.0
                    .entry(VariableId::of(editor.module, &editor[id]))
                    .or_default()
                    .push(assignment);
            }
        }
        self.0.values_mut().for_each(|all| all.sort_by_key(|assignment| assignment.number));
    }
}
