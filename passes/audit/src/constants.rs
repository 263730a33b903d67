//! The values of constants, and the initial bytes of globals.

use irlens_debuginfo::{hash, mask};
use irlens_ir::{
    Constant, ConstantExpression, ConstantKind, GlobalKind, Keyword as K, Opcode, Type,
};
use num_bigint::BigInt;

use crate::datum::{Datum, Lane, Leaves, Lists};
use crate::halt::{Halt, TOO_LARGE};
use crate::meaning::offsets::Offsets;
use crate::meaning::operators::Operation;
use crate::meaning::wide::Wide;
use crate::pair::{Depth, Image, Pair};
use crate::program::Which;
use crate::shape::{Leaf, reverse_lanes};
use crate::target::Target;

const LARGEST_IMAGE: u64 = 16 << 20;

pub struct Constants<'r, 'a> {
    pub pair: &'r Pair<'a>,
    pub target: &'r Target<'a>,
    pub lists: &'r mut Lists,
    /// The bits that `undef` has, if it is to have any.
    pub garbage: Option<u64>,
}

impl Constants<'_, '_> {
    pub fn evaluate(&mut self, constant: &Constant) -> Result<Datum, Halt> {
        let mut leaves = Leaves::new();
        match &constant.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                let width = self.target.layout.bits(constant.ty).ok_or(TOO_LARGE)?;
                Lane::known(*bits).push_to(&mut leaves, width.min(128) as u32);
            }
            ConstantKind::WideInt(value) => {
                self.target.shape(constant.ty)?;
                let width = constant.ty.literal_bits().ok_or(TOO_LARGE)?;
                leaves = Wide::new(BigInt::from((**value).clone()), width)
                    .limbs()
                    .map(Datum::known)
                    .collect();
            }
            ConstantKind::Null | ConstantKind::Zero | ConstantKind::None => {}
            ConstantKind::Metadata(_) => {}
            ConstantKind::Undef if self.garbage.is_some() => {
                let fill = |leaf: &Leaf| Datum::known(self.garbage.unwrap_or(0) & mask(leaf.width));
                leaves.extend(self.target.shape(constant.ty)?.iter().map(fill));
            }
            ConstantKind::Undef | ConstantKind::Invalid => return Ok(Datum::UNKNOWN),
            ConstantKind::Poison => return Ok(Datum::POISON),
            ConstantKind::Global(name) => return self.global(name),
            ConstantKind::InlineAsm(asm) => {
                return Ok(Datum::known(self.pair.space.made_up(hash(&asm.text))));
            }
            ConstantKind::Bytes(bytes) => {
                self.target.shape(constant.ty)?;
                leaves.extend(bytes.iter().map(|&byte| Datum::known(byte.into())));
            }
            ConstantKind::Aggregate(_, elements) => {
                self.target.shape(constant.ty)?;
                for element in elements.iter() {
                    let (value, shape) = (self.evaluate(element)?, self.target.shape(element.ty)?);
                    leaves.extend(self.lists.leaves(value, shape.len()));
                }
            }
            ConstantKind::Expression(expression) => {
                return self.expression(expression, constant.ty);
            }
        }
        Ok(self.lists.make(&leaves))
    }

    /// The address of a global, through any aliases.
    fn global(&mut self, name: &irlens_ir::Name) -> Result<Datum, Halt> {
        let mut name = name;
        for _ in 0..8 {
            let alias = self.target.module.global(name);
            let alias = alias.filter(|global| global.kind == GlobalKind::Alias);
            match alias.and_then(|alias| alias.value.as_ref()).map(|value| &value.0.kind) {
                Some(ConstantKind::Global(target)) => name = target,
                Some(_) => break,
                None => return self.pair.address_of(name).map(Datum::known),
            }
        }
        Err(Halt::Unsupported("an alias of part of a global"))
    }

    fn expression(&mut self, expression: &ConstantExpression, ty: Type) -> Result<Datum, Halt> {
        let unsupported = Halt::Unsupported("this constant expression");
        let (first, rest) = expression.operands.split_first().ok_or(unsupported)?;
        let value = self.evaluate(first)?;
        match expression.operator {
            K::Splat => {
                let one = self.lists.leaves(value, self.target.shape(first.ty)?.len());
                let count = self.target.shape(ty)?.len();
                Ok(self.lists.make(&one.iter().copied().cycle().take(count).collect::<Leaves>()))
            }
            K::DsoLocalEquivalent | K::NoCfi => Ok(value),
            K::Blockaddress => {
                let block = expression.block.as_ref().ok_or(unsupported)?;
                Ok(Datum::known(block_address(self.pair, block)))
            }
            K::GetElementPtr if ty.is_pointer() => {
                let element = expression.ty.ok_or(unsupported)?;
                let offsets = Offsets::new(self.target, element, rest.iter().map(Some))?;
                let moved = |base: u64| {
                    let address = base.wrapping_add(offsets.constant as u64);
                    Datum::known(address & mask(self.target.pointer_bits))
                };
                offsets.is_constant().then(|| value.value().map_or(value, moved)).ok_or(unsupported)
            }
            K::GetElementPtr => Err(unsupported),
            operator => {
                let mut operands = vec![(first.ty, value)];
                for operand in rest {
                    operands.push((operand.ty, self.evaluate(operand)?));
                }
                let operation = Operation {
                    opcode: Opcode::of(operator).ok_or(unsupported)?,
                    flags: expression.flags,
                    predicate: expression.predicate.unwrap_or(K::Unknown),
                    indices: &expression.indices,
                    result: ty,
                    flushes: false,
                };
                operation.apply(self.target, self.lists, &operands)
            }
        }
    }

    /// Writes `constant` into `image` at `offset`.
    pub fn paint(
        &mut self,
        constant: &Constant,
        offset: u64,
        image: &mut Image,
    ) -> Result<(), Halt> {
        let layout = &self.target.layout;
        let mut put = |offset: u64, bytes: &mut dyn ExactSizeIterator<Item = (u8, u8)>| {
            let end = offset.saturating_add(bytes.len() as u64);
            if end > LARGEST_IMAGE {
                return Err(Halt::Limit("a global is too large"));
            }
            image.resize(image.len().max(end as usize), (0, 0));
            image[offset as usize..].iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
            Ok(())
        };
        match (&constant.kind, constant.ty) {
            (ConstantKind::Zero | ConstantKind::Null, _) => Ok(()),
            (ConstantKind::Bytes(bytes), _) => {
                put(offset, &mut bytes.iter().map(|&byte| (byte, 0)))
            }
            (ConstantKind::Undef | ConstantKind::Poison, ty) => {
                let size = layout.size(ty).ok_or(TOO_LARGE)? as usize;
                put(offset, &mut std::iter::repeat_n((0, u8::MAX), size))
            }
            (ConstantKind::Aggregate(_, elements), Type::Array(array)) => {
                let stride = layout.size(array.element).ok_or(TOO_LARGE)?;
                let places =
                    (0..).map(|index: u64| offset.saturating_add(index.saturating_mul(stride)));
                elements.iter().zip(places).try_for_each(|(part, at)| self.paint(part, at, image))
            }
            (ConstantKind::Aggregate(_, elements), ty @ (Type::Struct(_) | Type::Named(_))) => {
                let fields = layout.of_struct(ty).ok_or(TOO_LARGE)?;
                let mut placed = elements.iter().zip(&fields.offsets);
                placed
                    .try_for_each(|(part, &at)| self.paint(part, offset.saturating_add(at), image))
            }
            (_, ty) => {
                let (shape, size) = (self.target.shape(ty)?, layout.store_size(ty));
                let value = self.evaluate(constant)?;
                let mut data = self.lists.leaves(value, shape.len());
                let is_big_endian = self.pair.is_big_endian;
                if is_big_endian {
                    reverse_lanes(ty, &mut data);
                }
                let bits = shape.last().map_or(0, |leaf| leaf.offset + u64::from(leaf.width));
                let byte = |index: usize| {
                    let index = index as u64;
                    let low = 8 * if is_big_endian { size.unwrap_or(0) - 1 - index } else { index };
                    let width = bits.saturating_sub(low).min(8) as u32;
                    let byte = crate::shape::extract(&shape, &data, low, width);
                    (byte.bits as u8, byte.unknown as u8)
                };
                put(offset, &mut (0..size.unwrap_or(0) as usize).map(byte))
            }
        }
    }
}

pub fn block_address(pair: &Pair<'_>, block: &irlens_ir::Name) -> u64 {
    pair.space.made_up(irlens_debuginfo::mix(hash(block), 0))
}

impl Pair<'_> {
    /// A byte of a global as a run starts, unless it is to be made up.
    pub fn initial_byte(
        &self,
        which: Which,
        index: usize,
        offset: i64,
    ) -> Result<Option<(u8, u8)>, Halt> {
        let Some(global) = self.global(index) else { return Ok(None) };
        let is_initial = match self.depth.get() {
            Depth::Program => true,
            // The linker may choose another definition.
            _ if global.versions[0].is_some_and(|it| it.is_interposable()) => false,
            // Once it is no constant, anyone may have written it.
            _ if !global.is_internal()
                && global.versions[which as usize]
                    .is_some_and(|it| it.kind == GlobalKind::Variable) =>
            {
                false
            }
            _ if global.is(GlobalKind::Constant) => true,
            Depth::Function | Depth::Results => self.interprocedural && global.is_reshaped(),
            Depth::Module => global.is_internal(),
        };
        let value =
            |which: Which| Some((which, &global.versions[which as usize]?.value.as_ref()?.0));
        let found = [which, Which::Before, Which::After].into_iter().find_map(value);
        let Some((which, constant)) = found.filter(|_| is_initial) else { return Ok(None) };
        let image = global.images[which as usize].get_or_init(|| {
            let (mut image, lists) = (Image::new(), &mut Lists::default());
            let mut constants =
                Constants { pair: self, target: &self.version(which).target, lists, garbage: None };
            constants.paint(constant, 0, &mut image).map(|()| image)
        });
        let image = image.as_ref().map_err(|halt| *halt)?;
        Ok(Some(image.get(offset as usize).copied().unwrap_or((0, 0))))
    }
}
