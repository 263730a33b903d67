//! Reading and writing memory, which is made up where the function reads what it was given.

use irlens_debuginfo::{mask, mix};

use super::state::Machine;
use crate::address::Object;
use crate::datum::Datum;
use crate::halt::{Halt, NULL_ACCESS, OUTSIDE_ACCESS};
use crate::meaning::promise::Promise;
use crate::memory::{Byte, Loan, Local, Memory, Peek, Word};
use crate::origin::Origin;
use crate::shape::{Class, Leaf};
use crate::world::Source;

impl Machine<'_, '_> {
    pub(super) fn allocate(&mut self, size: u64, name: u64, is_zeroed: bool) -> Result<u64, Halt> {
        if size > self.pair.space.largest_object() {
            return Err(Halt::Limit("an allocation is too large"));
        }
        let Memory { locals, vacant, .. } = &mut self.memory;
        let index = match vacant.checked_sub(2) {
            Some(index) => {
                *vacant = index;
                index
            }
            None => {
                locals.push(Local::default());
                locals.len() - 1
            }
        };
        locals[index] = Local { size, name, is_zeroed, ..Local::default() };
        self.pair.space.local(index).ok_or(Halt::Limit("there are too many allocations"))
    }

    /// Starts or ends the life of the object around `address`. Its contents are gone either way.
    pub(super) fn renew(&mut self, address: u64, is_dead: bool) {
        let base = self.pair.space.base(address);
        match self.pair.space.object(address) {
            Object::Local(index) => {
                if let Some(local) = self.memory.locals.get_mut(index) {
                    (local.lifetime, local.is_dead) = (local.lifetime + 1, is_dead);
                    local.is_unborn = false;
                }
            }
            Object::MadeUp if is_dead => self.memory.freed.push(base),
            _ => return,
        }
        self.memory_changed(base, self.pair.space.largest_object());
    }

    /// Gives a heap object back.
    pub(super) fn free(&mut self, pointer: Datum) -> Result<(), Halt> {
        let (space, address) = (self.pair.space, pointer.bits);
        let is_allowed = match space.object(address) {
            Object::Local(index) => self.memory.locals.get(index).is_some_and(|local| {
                local.alignment.is_none() && !local.is_dead && space.offset(address) == 0
            }),
            Object::MadeUp => {
                let subject = &self.pair.version(self.side).subject;
                let is_ruled_out = self.stack[..] == [subject.key]
                    && subject.facts().never_frees
                    && self.is_argument(address);
                !is_ruled_out && !self.memory.freed.contains(&space.base(address))
            }
            Object::Global(_) => false,
            Object::None => true,
        };
        if !is_allowed {
            return Err(Halt::Undefined("frees what it may not", pointer.origin));
        }
        self.renew(address, true);
        Ok(())
    }

    fn is_argument(&self, address: u64) -> bool {
        let mut inputs = self.world.inputs.iter();
        inputs.any(|it| it.value == address && matches!(it.source, Source::Argument(_)))
    }

    /// Whether `object` is a stack or heap object outside its lifetime.
    #[inline]
    pub(super) fn is_lifeless(&self, object: Object) -> bool {
        let Object::Local(index) = object else { return false };
        self.memory.locals.get(index).is_some_and(|local| local.is_dead || local.is_unborn)
    }

    #[inline]
    pub(crate) fn size_of(&self, object: Object) -> Option<u64> {
        match object {
            Object::Local(index) => Some(self.memory.locals.get(index)?.size),
            Object::Global(index) => self.pair.global_size(index),
            _ => None,
        }
    }

    /// The object that holds all of `bytes` at `address`, and the stamp of its words.
    #[inline]
    pub(super) fn locate(&self, address: u64, bytes: u64) -> Option<(Object, u32)> {
        let (object, offset) = (self.pair.space.object(address), self.pair.space.offset(address));
        let fits = |size: u64| offset >= 0 && (offset as u64).saturating_add(bytes) <= size;
        let rewritten =
            || self.memory.rewritten.get(&self.pair.space.base(address)).copied().unwrap_or(0);
        match object {
            Object::Local(index) => {
                let local = self.memory.locals.get(index)?;
                fits(local.size).then_some((object, local.lifetime))
            }
            Object::Global(index) if self.pair.is_variable(index) => {
                self.pair.global_size(index).is_none_or(fits).then(|| (object, rewritten()))
            }
            Object::MadeUp if !self.memory.freed.contains(&self.pair.space.base(address)) => {
                Some((object, rewritten()))
            }
            Object::None if address < 4096 && self.has_memory_at_null() => {
                Some((Object::MadeUp, rewritten()))
            }
            _ => None,
        }
    }

    pub(super) fn is_mapped(&self, address: u64) -> bool {
        self.locate(address, 0).is_some()
    }

    #[inline]
    pub(super) fn access(
        &mut self,
        pointer: Datum,
        bytes: u64,
        writes: bool,
    ) -> Result<(Object, u32), Halt> {
        let address = match pointer.value() {
            Some(address) => address,
            None if pointer.is_poison() => {
                return Err(Halt::Undefined(
                    "goes through a pointer that is poison",
                    pointer.origin,
                ));
            }
            None => return Err(Halt::Open(pointer.origin)),
        };
        let place = self.locate(address, bytes).filter(|place| match place.0 {
            // A stack slot outside its lifetime may be read, and gives poison.
            Object::Local(index) => {
                !self.is_lifeless(place.0)
                    || !writes && self.memory.locals[index].alignment.is_some()
            }
            _ => self.reaches(address, bytes),
        });
        let fault = match place {
            Some(place @ (Object::Local(_), _)) => return Ok(place),
            Some((Object::Global(index), _)) if writes && self.pair.is_constant(index) => {
                "writes to a constant"
            }
            Some(place) if self.may_access(address, writes) => return Ok(place),
            Some(_) => "accesses memory that its attributes rule out",
            None if address < 4096 && self.is_null_valid() => {
                return Err(Halt::Unsupported("memory at null"));
            }
            None if address < 4096 => NULL_ACCESS,
            None => OUTSIDE_ACCESS,
        };
        Err(Halt::Undefined(fault, pointer.origin))
    }

    #[inline]
    fn written(&self, address: u64, lifetime: u32) -> Option<&Word> {
        self.memory.words.get(&(address / 8, lifetime))
    }

    #[inline]
    fn word_mut(&mut self, address: u64, lifetime: u32) -> &mut Word {
        let key = (address / 8, lifetime);
        if !self.explores && !matches!(self.pair.space.object(address), Object::Local(_)) {
            self.memory.dirty.push(key);
        }
        self.memory.words.entry(key).or_default()
    }

    /// All of a value at once, if one word has it.
    #[inline]
    fn whole(&self, address: u64, bytes: u32, (object, lifetime): (Object, u32)) -> Option<Datum> {
        let index = (address % 8) as usize;
        match self.written(address, lifetime) {
            _ if index + bytes as usize > 8 => None,
            Some(word) if (word.present | word.pending) >> index & mask(bytes) as u8 != 0 => {
                word.read(index, bytes)
            }
            _ if matches!(object, Object::Local(_)) => None,
            _ => self.world.memory.get(&(address / 8, lifetime))?.read(index, bytes),
        }
    }

    fn byte(&self, address: u64, (object, lifetime): (Object, u32)) -> Result<Byte, Halt> {
        let index = (address % 8) as usize;
        if let Some(byte) = self.written(address, lifetime).and_then(|word| word.byte(index)) {
            return Ok(byte);
        }
        let initial = match object {
            Object::Local(local) if !self.memory.locals[local].is_zeroed => {
                let Some(garbage) = self.garbage else { return Ok(Byte::Uninitialised) };
                Some((garbage.to_le_bytes()[index], 0))
            }
            Object::Local(_) => Some((0, 0)),
            Object::Global(global) if lifetime == 0 => {
                self.pair.initial_byte(self.side, global, self.pair.space.offset(address))?
            }
            _ => None,
        };
        Ok(match initial {
            Some((bits, unknown)) => Byte::Value { bits, unknown, origin: Origin::NONE },
            None => {
                let made = self.world.memory.get(&(address / 8, lifetime));
                made.and_then(|word| word.byte(index)).unwrap_or(Byte::Unmade)
            }
        })
    }

    /// Turns a value of `bytes` into the order that it has in memory, or back.
    #[inline]
    fn ordered(&self, datum: Datum, bytes: u32) -> Datum {
        if !self.pair.is_big_endian || bytes < 2 {
            return datum;
        }
        let [bits, unknown] =
            [datum.bits, datum.unknown].map(|it| it.swap_bytes() >> (64 - 8 * bytes));
        Datum { bits, unknown, ..datum }
    }

    /// Reads without making anything up, so that looking changes nothing.
    pub(crate) fn peek(&self, address: u64, bytes: u32) -> Peek {
        let is_freed = || self.memory.freed.contains(&self.pair.space.base(address));
        let Some(place) = self.locate(address, bytes.into()) else {
            return if is_freed() { Peek::Value(Datum::UNKNOWN) } else { Peek::Unreadable };
        };
        if let Some(datum) = self.whole(address, bytes, place) {
            return Peek::Value(self.ordered(datum, bytes));
        }
        let (mut value, mut unwritten) = (Datum::ZERO, 0);
        for index in 0..bytes {
            let byte = self.byte(address + u64::from(index), place).unwrap_or(Byte::Unmade);
            let byte = match (byte, self.garbage) {
                (Byte::Unmade, Some(bits)) => {
                    Byte::Value { bits: bits as u8, unknown: 0, origin: Origin::NONE }
                }
                _ => byte,
            };
            unwritten += u32::from(matches!(byte, Byte::Uninitialised));
            byte.join(&mut value, index);
        }
        match place.0 {
            Object::Local(at) if unwritten == bytes && !self.memory.locals[at].is_dead => {
                Peek::Garbage
            }
            _ => Peek::Value(self.ordered(value, bytes)),
        }
    }

    /// Whether `address` is in a made-up object that has no value there yet, as nothing has read it.
    pub(crate) fn is_unread(&self, address: u64) -> bool {
        let place = self.locate(address, 1).filter(|place| matches!(place.0, Object::MadeUp));
        place.is_some_and(|place| matches!(self.byte(address, place), Ok(Byte::Unmade)))
    }

    /// Reads the bytes that hold `leaf`. `site` names the reader.
    #[inline]
    pub(super) fn read(
        &mut self,
        pointer: Datum,
        leaf: Leaf,
        promise: Promise,
        site: u64,
    ) -> Result<Datum, Halt> {
        let bytes = leaf.width.div_ceil(8);
        let place = self.access(pointer, bytes.into(), false)?;
        let datum = match self.whole(pointer.bits, bytes, place) {
            _ if self.is_lifeless(place.0) => Datum::POISON,
            Some(datum) => datum,
            None => self.read_bytes(pointer.bits, place, leaf, promise, site)?,
        };
        let datum = self.ordered(datum, bytes);
        let kept = mask(leaf.width);
        Ok(Datum { bits: datum.bits & kept, unknown: datum.unknown & kept, ..datum })
    }

    fn read_bytes(
        &mut self,
        address: u64,
        place: (Object, u32),
        leaf: Leaf,
        promise: Promise,
        site: u64,
    ) -> Result<Datum, Halt> {
        let (mut value, mut made) = (Datum::ZERO, None::<Datum>);
        for index in 0..leaf.width.div_ceil(8) {
            let at = address + u64::from(index);
            let mut byte = self.byte(at, place)?;
            let loan = match byte {
                Byte::Pending(loan) if self.explores => Some(self.memory.loans[loan.0 as usize]),
                Byte::Unmade => None,
                _ => {
                    byte.join(&mut value, index);
                    continue;
                }
            };
            let input = *made.get_or_insert_with(|| {
                let (key, source) = match loan {
                    Some(loan) => {
                        let write = &self.world.outcomes[loan.stop].writes[loan.write];
                        (mix(write.key, at - loan.address), Source::Written(write.callee))
                    }
                    None => (
                        mix(at, u64::from(leaf.width) | u64::from(place.1) << 32),
                        Source::Memory(at),
                    ),
                };
                let repeats = self.world.visit(site);
                self.world.input(key, Some(site), leaf, promise, source, repeats)
            });
            let input = self.ordered(input, leaf.width.div_ceil(8));
            let origin = if index == 0 { input.origin } else { Origin::NONE };
            let bits = (input.bits >> (8 * index)) as u8;
            let part;
            (part, byte) = match input.is_poison() {
                true => (Datum::POISON, Byte::Poison),
                false => (
                    Datum::known(bits.into()).from(origin),
                    Byte::Value { bits, unknown: 0, origin },
                ),
            };
            byte.join(&mut value, index);
            let word = match loan {
                Some(loan) => {
                    let write = &mut self.world.outcomes[loan.stop].writes[loan.write];
                    write.stores.push((at - loan.address, 1, part.bits));
                    self.word_mut(at, place.1)
                }
                None => self.world.memory.entry((at / 8, place.1)).or_default(),
            };
            word.write((at % 8) as usize, 1, part);
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn write(&mut self, pointer: Datum, bytes: u32, datum: Datum) -> Result<(), Halt> {
        self.write_quietly(pointer, bytes, datum)?;
        self.memory_changed(pointer.bits, bytes.into());
        Ok(())
    }

    /// The caller tells the debugger, once it has written all that it means to.
    #[inline]
    pub(super) fn write_quietly(
        &mut self,
        pointer: Datum,
        bytes: u32,
        datum: Datum,
    ) -> Result<(), Halt> {
        let (_, lifetime) = self.access(pointer, bytes.into(), true)?;
        self.memory.writes += 1;
        let datum = self.ordered(datum, bytes);
        let index = (pointer.bits % 8) as usize;
        let first = bytes.min(8 - index as u32);
        self.word_mut(pointer.bits, lifetime).write(index, first, datum);
        if first < bytes {
            let rest = Datum {
                bits: datum.bits >> (8 * first),
                unknown: datum.unknown >> (8 * first),
                origin: Origin::NONE,
                ..datum
            };
            self.word_mut(pointer.bits + 8, lifetime).write(0, bytes - first, rest);
        }
        Ok(())
    }

    /// `memmove`.
    pub(super) fn copy(&mut self, to: Datum, from: Datum, length: Datum) -> Result<(), Halt> {
        let bytes = self.charge_for(length, &[to, from])?;
        let (step, site) = (u64::from(self.pair.space.word_bits() / 8), mix(from.bits, 2));
        let mut parts = Vec::with_capacity((bytes / step + 1) as usize);
        for offset in (0..bytes).step_by(step as usize) {
            let width = 8 * (bytes - offset).min(step) as u32;
            let mut read = |offset: u64, width: u32| {
                let leaf = Leaf { offset: 0, width, class: Class::Untyped };
                Ok((offset, width, self.read(from.plus(offset), leaf, Promise::default(), site)?))
            };
            match read(offset, width)? {
                // Poison is copied byte by byte, and does not spread.
                (.., datum) if datum.is_poison() => {
                    for byte in offset..offset + u64::from(width / 8) {
                        parts.push(read(byte, 8)?);
                    }
                }
                part => parts.push(part),
            }
        }
        for (offset, width, datum) in parts {
            self.write_quietly(to.plus(offset), width / 8, datum)?;
        }
        self.memory_changed(to.bits, bytes);
        Ok(())
    }

    /// `memset`.
    pub(super) fn fill(&mut self, to: Datum, byte: Datum, length: Datum) -> Result<(), Halt> {
        let bytes = self.charge_for(length, &[to])?;
        let spread = |bits: u64| (bits & 0xFF) * 0x0101_0101_0101_0101;
        let word = Datum {
            bits: spread(byte.bits),
            unknown: spread(byte.unknown),
            origin: Origin::NONE,
            ..byte
        };
        for offset in (0..bytes).step_by(8) {
            self.write_quietly(to.plus(offset), (bytes - offset).min(8) as u32, word)?;
        }
        self.memory_changed(to.bits, bytes);
        Ok(())
    }

    /// Checks an access of `length` bytes through each of `pointers`, of which the first is written, and takes the fuel for it.
    fn charge_for(&mut self, length: Datum, pointers: &[Datum]) -> Result<u64, Halt> {
        let too_long = Halt::Undefined(OUTSIDE_ACCESS, length.origin);
        let bytes = length.value().ok_or(if length.is_poison() {
            too_long
        } else {
            Halt::Open(length.origin)
        })?;
        for (index, &pointer) in pointers.iter().enumerate().filter(|_| bytes > 0) {
            self.access(pointer, 1, index == 0)?;
            if bytes > self.pair.space.largest_object() {
                return Err(too_long);
            }
            self.access(pointer, bytes, index == 0).map_err(|_| too_long)?;
        }
        self.burn(bytes / 8).map(|()| bytes)
    }

    /// Does what write `write` of stop `stop` does to the memory at `address`.
    pub(super) fn lend(&mut self, address: u64, stop: usize, write: usize) {
        let planned = &self.world.outcomes[stop].writes[write];
        let (bytes, replaces, stores) = (planned.bytes, planned.replaces, planned.stores.clone());
        let Some((_, lifetime)) = self.locate(address, bytes) else { return };
        let loan = Origin(self.memory.loans.len() as u32);
        self.memory.loans.push(Loan { address, stop, write });
        let mut at = address;
        while at < address + bytes {
            let (word, index) = (self.word_mut(at, lifetime), at % 8);
            let count = (8 - index).min(address + bytes - at);
            let kept = if replaces { 0 } else { word.present & !word.pending };
            let lent = (mask(count as u32) << index) as u8 & !kept;
            word.pending |= lent;
            (0..8).filter(|byte| lent >> byte & 1 == 1).for_each(|byte| word.origins[byte] = loan);
            at += count;
        }
        for (offset, size, bits) in stores {
            let at = address + offset;
            self.word_mut(at, lifetime).write((at % 8) as usize, size, Datum::known(bits));
        }
        self.memory_changed(address, bytes);
    }
}
