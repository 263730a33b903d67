//! The two versions together, and the globals that they share by name.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use irlens_ir::{Global, GlobalKind, Keyword as K, Name};
use rustc_hash::FxHashMap;

use crate::address::AddressSpace;
use crate::facts::Facts;
use crate::halt::Halt;
use crate::meaning::routine::Routine;
use crate::program::{Which, is_runnable};
use crate::version::{Side, Version};

/// What the caller knows that the change may do. The audit guesses none of it from names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct License {
    /// It may have used what it knew of callers, callees or internal globals.
    pub is_interprocedural: bool,
    /// It may give the parameters of an internal function another meaning, as `argpromotion` does.
    pub may_change_parameters: bool,
    /// It is meant to add or replace calls, as a sanitizer is.
    pub may_instrument: bool,
}

impl License {
    /// For a change of which nothing is known: whatever an optimiser may do.
    pub const OPTIMISER: License =
        License { is_interprocedural: true, may_change_parameters: true, may_instrument: false };
}

/// How much of the module a run takes at its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Callees and mutable globals are made up, as a function pass must assume them to be.
    Function,
    /// As `Function`, but callees that return a constant run.
    Results,
    /// Defined callees run, and internal globals start with their initialisers.
    Module,
    /// As `Module`, with every global at its initialiser.
    Program,
}

/// The bytes of an initialiser, each with its unknown bits. Those past the end are zero.
pub type Image = Vec<(u8, u8)>;

pub struct Callee {
    /// As each version may take them. What the second says anew of a mere declaration is a claim
    /// that its runs must bear out.
    pub facts: [Facts; 2],
    pub is_defined: bool,
    /// LLVM knows it by its name.
    pub is_library: bool,
    /// Both versions pass the same arguments.
    pub keeps_signature: bool,
    pub routine: Option<Routine>,
    pub is_seen_through: bool,
    pub has_known_result: OnceCell<bool>,
}

/// How often the function under audit calls each other one, in each version.
pub struct Calls(pub [FxHashMap<Name, u32>; 2]);

pub struct SharedGlobal<'a> {
    pub name: Name,
    /// As each version has it.
    pub versions: [Option<&'a Global>; 2],
    size: Option<u64>,
    pub images: [OnceCell<Result<Image, Halt>>; 2],
    pub callee: OnceCell<Callee>,
}

pub struct Pair<'a> {
    pub before: Version<'a>,
    pub after: Version<'a>,
    pub space: AddressSpace,
    pub is_big_endian: bool,
    pub interprocedural: bool,
    pub may_change_parameters: bool,
    pub depth: Cell<Depth>,
    /// If there are any, variables are judged only at these instructions of the second version.
    pub watched: Vec<irlens_ir::InstructionId>,
    /// What the function under audit calls in each version.
    pub calls: OnceCell<Calls>,
    globals: RefCell<Vec<Rc<SharedGlobal<'a>>>>,
    addresses: RefCell<FxHashMap<Name, u64>>,
}

/// Why the two cannot be run at all.
pub fn refusal(before: Side<'_>, after: Side<'_>) -> Option<String> {
    let layouts = [before, after].map(|side| side.module.data_layout());
    let [old, new] = layouts.each_ref().map(|layout| layout.pointer_bits(0));
    Some(match (is_runnable(before.function), is_runnable(after.function)) {
        (false, _) => "it has errors".to_owned(),
        (_, false) => "the new version has errors".to_owned(),
        _ if old != new || layouts[0].big_endian != layouts[1].big_endian => {
            "the two versions are for different targets".to_owned()
        }
        _ if ![32, 40, 48, 56, 64].contains(&old) => {
            format!("the interpreter does not support {old}-bit pointers")
        }
        _ => return None,
    })
}

pub fn is_internal(global: &Global) -> bool {
    matches!(global.linkage(), K::Internal | K::Private)
}

impl<'a> Pair<'a> {
    pub fn new(before: Side<'a>, after: Side<'a>, license: License) -> Pair<'a> {
        Pair::at_scale([before, after], license, None)
    }

    /// Without a `vscale`, whatever depends on it cannot be run.
    pub fn at_scale(
        [before, after]: [Side<'a>; 2],
        license: License,
        vscale: Option<u64>,
    ) -> Pair<'a> {
        let before = Version::new(Which::Before, before, vscale);
        Pair {
            space: AddressSpace { pointer_bits: before.target.pointer_bits },
            is_big_endian: before.target.layout.data.big_endian,
            before,
            after: Version::new(Which::After, after, vscale),
            interprocedural: license.is_interprocedural,
            may_change_parameters: license.may_change_parameters,
            depth: Cell::new(Depth::Function),
            watched: Vec::new(),
            calls: OnceCell::new(),
            globals: RefCell::default(),
            addresses: RefCell::default(),
        }
    }

    #[inline]
    pub fn version(&self, which: Which) -> &Version<'a> {
        if which == Which::Before { &self.before } else { &self.after }
    }

    pub fn address_of(&self, name: &Name) -> Result<u64, Halt> {
        if let Some(&address) = self.addresses.borrow().get(name) {
            return Ok(address);
        }
        let mut globals = self.globals.borrow_mut();
        let address = self.space.global(globals.len());
        let address = address.ok_or(Halt::Limit("there are too many globals"))?;
        let versions =
            [&self.before, &self.after].map(|version| version.target.module.global(name));
        // Numbered and generated names can pass to another global, so the larger size holds.
        let sizes =
            versions.iter().zip([&self.before, &self.after]).filter_map(|(global, version)| {
                version.target.layout.size(global.filter(|global| !global.is_declaration())?.ty)
            });
        let (size, images, callee) = (sizes.max(), Default::default(), OnceCell::new());
        globals.push(Rc::new(SharedGlobal { name: name.clone(), versions, size, images, callee }));
        self.addresses.borrow_mut().insert(name.clone(), address);
        Ok(address)
    }

    pub fn global(&self, index: usize) -> Option<Rc<SharedGlobal<'a>>> {
        self.globals.borrow().get(index).cloned()
    }

    pub fn global_size(&self, index: usize) -> Option<u64> {
        self.globals.borrow().get(index)?.size
    }

    /// How many zero bits the address of a global is said to end with.
    pub fn global_alignment(&self, which: Which, index: usize) -> Option<u8> {
        let global = self.globals.borrow().get(index)?.versions[which as usize]?;
        Some(global.attributes.modifier(K::Align)?.integer()?.trailing_zeros() as u8)
    }

    pub fn is_variable(&self, index: usize) -> bool {
        // An intrinsic needs no declaration.
        let is_intrinsic = |name: &Name| name.text().is_some_and(|it| it.starts_with("llvm."));
        let globals = self.globals.borrow();
        globals.get(index).is_some_and(|it| !it.is(GlobalKind::Function) && !is_intrinsic(&it.name))
    }

    pub fn is_constant(&self, index: usize) -> bool {
        self.globals.borrow().get(index).is_some_and(|global| global.is(GlobalKind::Constant))
    }
}

impl SharedGlobal<'_> {
    /// Whether it is of `kind` in the first version that has it.
    pub fn is(&self, kind: GlobalKind) -> bool {
        self.versions[0].or(self.versions[1]).is_some_and(|global| global.kind == kind)
    }

    pub fn is_internal(&self) -> bool {
        self.versions.iter().flatten().any(|global| is_internal(global))
    }

    /// Whether a pass that knew all its uses may have removed, split, shrunk or frozen it.
    pub fn is_reshaped(&self) -> bool {
        let outline = self.versions.map(|global| global.map(|global| (global.kind, global.ty)));
        self.is_internal() && outline[0] != outline[1]
    }
}
