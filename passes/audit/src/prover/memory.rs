//! Loads and stores.

use irlens_ir::{Instruction, Opcode, Type};
use rustc_hash::FxHashMap;

use super::encoder::{Attempt, Encoder, Failure, Memory, ODD_TYPE, Shared};
use super::scalar::{OBJECT_BITS, Scalar, Scalars, slice};
use crate::meaning::bits::Bits;
use crate::solver::Term;

impl<'s> Shared<'s, '_> {
    pub fn memory(&self, memory: Memory<'s>) -> usize {
        let mut all = self.memories.borrow_mut();
        *self.memory_numbers.borrow_mut().entry(memory).or_insert_with_key(|memory| {
            all.push(memory.clone());
            all.len() - 1
        })
    }

    /// The `count` bytes at `address` of a private slot as one scalar, if each path wrote them as
    /// one. It is then the very term that a phi of the same values is.
    fn written(
        &self,
        memory: usize,
        address: u128,
        count: usize,
        known: &mut FxHashMap<usize, Option<Scalar<'s>>>,
    ) -> Option<Scalar<'s>> {
        if let Some(&scalar) = known.get(&memory) {
            return scalar;
        }
        let contents = self.memories.borrow()[memory].clone();
        let scalar = match contents {
            Memory::Either(condition, yes, no) => {
                let yes = self.written(yes, address, count, known)?;
                Some(Scalar::select(condition, yes, self.written(no, address, count, known)?))
            }
            Memory::Written { over, address: start, bytes, only } => match start.value()? {
                start if (start, bytes.len()) == (address, count) => only,
                start
                    if start.saturating_add(bytes.len() as u128) <= address
                        || address + count as u128 <= start =>
                {
                    self.written(over, address, count, known)
                }
                _ => None,
            },
            Memory::Given(_) | Memory::Uninitialised => None,
        };
        known.insert(memory, scalar);
        scalar
    }

    /// `unset` is what a byte holds before it is written.
    pub fn byte(&self, memory: usize, address: Term<'s>, unset: Scalar<'s>) -> Scalar<'s> {
        let key = (memory, address);
        if let Some(&byte) = self.bytes.borrow().get(&key) {
            return byte;
        }
        let contents = self.memories.borrow()[memory].clone();
        let byte = match contents {
            Memory::Given(epoch) => {
                Scalar::unknown(self.store, "byte", &[epoch, address], (Type::PTR, 8))
            }
            Memory::Uninitialised => unset,
            Memory::Either(condition, yes, no) => Scalar::select(
                condition,
                self.byte(yes, address, unset),
                self.byte(no, address, unset),
            ),
            Memory::Written { over, address: start, bytes, .. } => {
                let offset = address.apply(Opcode::Sub, &start);
                match offset.value().and_then(|at| bytes.get(usize::try_from(at).ok()?)) {
                    Some(&byte) => byte,
                    None => (0..)
                        .zip(&*bytes)
                        .fold(self.byte(over, address, unset), |rest, (at, &byte)| {
                            Scalar::select(offset.is(at), byte, rest)
                        }),
                }
            }
        };
        self.bytes.borrow_mut().insert(key, byte);
        byte
    }
}

impl<'s> Encoder<'_, 's, '_> {
    /// So many bytes at `pointer` in a private slot, if they were written as one scalar.
    pub fn written(&self, pointer: Scalar<'s>, count: u64) -> Option<Scalar<'s>> {
        let memory = self.state.memory[Some(self.region(pointer)).filter(|&it| it > 0)?];
        self.shared.written(
            memory,
            pointer.bits.value()?,
            count as usize,
            &mut FxHashMap::default(),
        )
    }

    /// So many bytes at `pointer`. One that was never written is `unset`.
    pub fn bytes(
        &self,
        pointer: Scalar<'s>,
        count: u64,
        unset: impl Fn() -> Scalar<'s>,
    ) -> Scalars<'s> {
        let region = self.region(pointer);
        let byte = |at: u64| {
            // What was read of a private slot holds an earlier reader's `unset`.
            if region > 0 {
                self.shared.bytes.borrow_mut().clear();
            }
            self.shared.byte(
                self.state.memory[region],
                pointer.bits.with(Opcode::Add, at.into()),
                unset(),
            )
        };
        (0..count).map(byte).collect()
    }

    /// Checks a load or a store, and gives the number of its bytes.
    fn check(&mut self, access: &Instruction, pointer: Scalar<'s>) -> Attempt<u64> {
        let (memory, layout) = (access.memory().ok_or(ODD_TYPE)?, &self.program.target.layout);
        let bytes = layout.store_size(memory.ty).ok_or(ODD_TYPE)?;
        let alignment = memory.align.or(layout.alignment(memory.ty)).ok_or(ODD_TYPE)?;
        let widths = self.shared.scalars(self.program, memory.ty)?;
        let is_packed = widths.iter().all(|it| it.1 % 8 == 0 && it.0 == memory.ty.scalar());
        if self.shared.is_whole && (!is_packed || self.shared.pair.is_big_endian) {
            return Err(Failure::Unsupported(
                "memory that holds aggregates or odd widths, or is big-endian",
            ));
        }
        self.access(pointer, bytes, alignment, access.opcode == Opcode::Store);
        Ok(bytes)
    }

    pub fn load(&mut self, load: &Instruction, pointer: Scalar<'s>) -> Attempt<Scalars<'s>> {
        let (store, count) = (self.store, self.check(load, pointer)?);
        if !self.shared.is_whole {
            let arguments = [self.state.epoch, pointer.bits, pointer.object];
            return self.shared.unknown(
                self.program,
                load.ty,
                ("load", load.ty.opaque()),
                &arguments,
            );
        }
        let is_same_kind = |it: &Scalar<'s>| {
            load.ty.is_pointer() || it.object.is_false() && (load.ty.is_int() || load.ty.is_float())
        };
        if let Some(scalar) = self.written(pointer, count).filter(is_same_kind) {
            return Ok(smallvec::smallvec![scalar]);
        }
        let is_private = self.region(pointer) > 0;
        let bytes = self.bytes(pointer, count, || {
            Scalar::of(if is_private { self.undef(8) } else { store.constant(8, 0) })
        });
        let shape = self.shared.scalars(self.program, load.ty)?;
        let read = |(bytes, &(ty, width)): (&[Scalar<'s>], &(Type, u32))| {
            // LLVM does not say what reading a pointer's bytes as anything else gives.
            let object =
                if ty.is_pointer() { bytes[0].object } else { store.constant(OBJECT_BITS, 0) };
            let is_punned =
                bytes.iter().fold(store.truth(false), |any, it| any | !it.object.equals(&object));
            Scalar {
                object,
                ..slice(bytes, 0, width)
                    .poison_if(is_punned & store.unknown("punning is poison", &[], 1))
            }
        };
        Ok(bytes.chunks(bytes.len() / shape.len()).zip(&shape).map(read).collect())
    }

    pub fn write(
        &mut self,
        store: &Instruction,
        value: &[Scalar<'s>],
        pointer: Scalar<'s>,
    ) -> Attempt<()> {
        self.check(store, pointer)?;
        let bytes = |&it: &Scalar<'s>| {
            (0..it.bits.size() / 8).map(move |at| Scalar { bits: it.bits.extract(8 * at, 8), ..it })
        };
        let (region, bytes) = (self.region(pointer), value.iter().flat_map(bytes).collect());
        self.state.memory[region] = self.shared.memory(Memory::Written {
            over: self.state.memory[region],
            address: pointer.bits,
            bytes,
            only: Some(value[0]).filter(|_| value.len() == 1),
        });
        Ok(())
    }
}
