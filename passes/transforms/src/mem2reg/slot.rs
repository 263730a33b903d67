//! Which allocas can be promoted.

use irlens_ir::{Constant, Function, InstructionId, Keyword, Opcode, Type};

use crate::editor::{Editor, Use};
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

pub(super) enum Role {
    Load,
    Store,
    Marker,
    /// The same address under another type, which only markers may use.
    Alias,
}

impl Slot {
    /// The slot that `alloca` is, or why it must stay in memory.
    pub fn of(editor: &Editor<'_>, alloca: InstructionId) -> Result<Slot, &'static str> {
        let (mut loads, mut stores, mut markers, mut ty) =
            (Vec::new(), Vec::new(), Vec::new(), None);
        let is_unknown = |id: InstructionId| effects::has_unknown_word(editor.module, editor, id);
        for at in editor.uses(alloca) {
            match role(editor, at)? {
                Role::Load => loads.push(at.user),
                Role::Store => stores.push(at.user),
                Role::Marker => markers.push(at.user),
                Role::Alias if editor.uses(at.user).all(|at| is_marker(editor, at.user)) => {
                    markers.extend(editor.uses(at.user).map(|at| at.user).chain([at.user]));
                }
                Role::Alias => return Err("it is accessed through another pointer"),
            }
            if let Some(memory) = editor[at.user].memory()
                && !ty.get_or_insert(memory.ty).agrees_with(memory.ty)
            {
                return Err("it is accessed as different types");
            }
        }
        if [&loads, &stores, &markers]
            .into_iter()
            .flatten()
            .chain([&alloca])
            .any(|&id| is_unknown(id))
        {
            return Err("it or an access to it has an unknown word");
        }
        let allocated = editor[alloca].memory().map(|memory| memory.ty);
        let ty = ty.or(allocated).unwrap_or(Type::BOOL);
        Ok(Slot { alloca, ty, loads, stores, markers, phis: Vec::new() })
    }
}

/// What a use of an alloca does with it, or why that keeps it in memory.
pub(super) fn role(function: &Function, at: Use) -> Result<Role, &'static str> {
    let user = &function[at.user];
    let is_zero = |index| function.as_constant(index).and_then(Constant::as_unsigned) == Some(0);
    match user.opcode {
        Opcode::Store if at.index == 0 => Err("its address is stored"),
        _ if user.flags.has(Keyword::Volatile) => Err("an access to it is volatile"),
        Opcode::Load => Ok(Role::Load),
        Opcode::Store => Ok(Role::Store),
        Opcode::BitCast | Opcode::AddrSpaceCast => Ok(Role::Alias),
        Opcode::GetElementPtr if user.values().skip(1).all(is_zero) => Ok(Role::Alias),
        Opcode::GetElementPtr => Err("it is accessed in parts"),
        _ if is_marker(function, at.user) => Ok(Role::Marker),
        Opcode::Call | Opcode::Invoke => Err("its address is passed to a call"),
        _ => Err("its address is used as a value"),
    }
}

fn is_marker(function: &Function, id: InstructionId) -> bool {
    let is_fake_use = function[id].opcode == Opcode::Call
        && function[id].arguments().len() == 1
        && effects::intrinsic(function, id) == Some("fake.use");
    function[id].ty == Type::Void && (is_fake_use || effects::is_lifetime_marker(function, id))
}
