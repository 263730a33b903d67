//! The two versions together, and the globals that they share by name.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use irlens_ir::{Global, GlobalKind, Keyword as K, Name};
use rustc_hash::FxHashMap;

use crate::Side;
use crate::address::AddressSpace;
use crate::callees::{Callee, Calls};
use crate::datum::Lists;
use crate::machine::{Constants, Halt, Image};
use crate::version::{Version, Which};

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

pub struct SharedGlobal<'a> {
    pub name: Name,
    /// As each version has it.
    pub versions: [Option<&'a Global>; 2],
    size: Option<u64>,
    images: [OnceCell<Result<Image, Halt>>; 2],
    pub callee: OnceCell<Callee>,
}

pub struct Pair<'a> {
    pub before: Version<'a>,
    pub after: Version<'a>,
    pub space: AddressSpace,
    pub is_big_endian: bool,
    pub interprocedural: bool,
    pub depth: Cell<Depth>,
    /// What the function under audit calls in each version.
    pub calls: OnceCell<Calls>,
    globals: RefCell<Vec<Rc<SharedGlobal<'a>>>>,
    addresses: RefCell<FxHashMap<Name, u64>>,
}

pub fn is_internal(global: &Global) -> bool {
    matches!(global.linkage(), K::Internal | K::Private)
}

impl<'a> Pair<'a> {
    pub fn new(before: Side<'a>, after: Side<'a>, interprocedural: bool) -> Pair<'a> {
        let before = Version::new(Which::Before, before.module, before.function);
        Pair {
            space: AddressSpace { pointer_bits: before.pointer_bits },
            is_big_endian: before.layout.data.big_endian,
            before,
            after: Version::new(Which::After, after.module, after.function),
            interprocedural,
            depth: Cell::new(Depth::Function),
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
        let versions = [&self.before, &self.after].map(|version| version.module.global(name));
        // Numbered and generated names can pass to another global, so the larger size holds.
        let sizes =
            versions.iter().zip([&self.before, &self.after]).filter_map(|(global, version)| {
                version.layout.size(global.filter(|global| !global.is_declaration())?.ty)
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

    pub fn is_variable(&self, index: usize) -> bool {
        self.globals.borrow().get(index).is_some_and(|global| !global.is(GlobalKind::Function))
    }

    pub fn is_constant(&self, index: usize) -> bool {
        self.globals.borrow().get(index).is_some_and(|global| global.is(GlobalKind::Constant))
    }

    /// A byte of a global as a run starts, unless it is to be made up.
    pub fn initial_byte(
        &self,
        which: Which,
        index: usize,
        offset: i64,
    ) -> Result<Option<(u8, u8)>, Halt> {
        let Some(global) = self.global(index) else { return Ok(None) };
        let is_initial = match self.depth.get() {
            _ if global.is(GlobalKind::Constant) => true,
            Depth::Function | Depth::Results => self.interprocedural && global.is_reshaped(),
            Depth::Module => global.is_internal(),
            Depth::Program => true,
        };
        let value =
            |which: Which| Some((which, &global.versions[which as usize]?.value.as_ref()?.0));
        let found = [which, Which::Before, Which::After].into_iter().find_map(value);
        let Some((which, constant)) = found.filter(|_| is_initial) else { return Ok(None) };
        let image = global.images[which as usize].get_or_init(|| {
            let (mut image, lists) = (Image::new(), &mut Lists::default());
            let mut constants = Constants { pair: self, version: self.version(which), lists };
            constants.paint(constant, 0, &mut image).map(|()| image)
        });
        let image = image.as_ref().map_err(|halt| *halt)?;
        Ok(Some(image.get(offset as usize).copied().unwrap_or((0, 0))))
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
