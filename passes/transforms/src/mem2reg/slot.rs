//! Which allocas can be promoted.

use irlens_ir::{Constant, Instruction, InstructionId, Keyword, Opcode, Type};

use crate::editor::Editor;
use crate::effects;

pub(super) struct Slot {
    pub alloca: InstructionId,
    /// The type of every load and store.
    pub ty: Type,
    pub loads: Vec<InstructionId>,
    pub stores: Vec<InstructionId>,
    /// Lifetime markers and the casts that feed them, each before what it uses.
    pub markers: Vec<InstructionId>,
    pub phis: Vec<InstructionId>,
}

impl Slot {
    /// The slot that `alloca` is, or why it must stay in memory.
    pub fn of(editor: &Editor<'_>, alloca: InstructionId) -> Result<Slot, &'static str> {
        let (mut loads, mut stores, mut markers, mut ty) =
            (Vec::new(), Vec::new(), Vec::new(), None);
        for at in editor.uses(alloca) {
            let user = &editor[at.user];
            match user.opcode {
                Opcode::Store if at.index == 0 => return Err("its address is stored"),
                Opcode::Load => loads.push(at.user),
                Opcode::Store => stores.push(at.user),
                _ if is_marker(editor, at.user) => markers.push(at.user),
                _ if is_alias(editor, user)
                    && editor.uses(at.user).all(|at| is_marker(editor, at.user)) =>
                {
                    markers.extend(editor.uses(at.user).map(|at| at.user).chain([at.user]));
                }
                Opcode::Call | Opcode::Invoke => return Err("its address is passed to a call"),
                Opcode::GetElementPtr => return Err("it is accessed in parts"),
                _ => return Err("its address is used as a value"),
            }
            if let Some(memory) = user.memory() {
                if user.flags.has(Keyword::Volatile) {
                    return Err("an access to it is volatile");
                }
                if !ty.get_or_insert(memory.ty).agrees_with(memory.ty) {
                    return Err("it is accessed as different types");
                }
            }
        }
        let allocated = editor[alloca].memory().map(|memory| memory.ty);
        let ty = ty.or(allocated).unwrap_or(Type::BOOL);
        Ok(Slot { alloca, ty, loads, stores, markers, phis: Vec::new() })
    }
}

fn is_marker(editor: &Editor<'_>, id: InstructionId) -> bool {
    let is_fake_use = editor[id].opcode == Opcode::Call
        && editor[id].arguments().len() == 1
        && effects::intrinsic(editor, id) == Some("fake.use");
    is_fake_use || (effects::is_lifetime_marker(editor, id) && !editor.is_used(id))
}

/// Whether `user` yields the same address as its first operand.
fn is_alias(editor: &Editor<'_>, user: &Instruction) -> bool {
    let is_zero = |index| editor.as_constant(index).and_then(Constant::as_unsigned) == Some(0);
    matches!(user.opcode, Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr)
        && user.values().skip(1).all(is_zero)
}
