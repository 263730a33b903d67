//! Running the library calls that LLVM knows.

use irlens_debuginfo::{mask, mix, signed};
use irlens_ir::Type;

use super::calls::Call;
use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::Datum;
use crate::halt::Halt;
use crate::meaning::format::{Part, parts};
use crate::meaning::lanewise::Lanewise;
use crate::meaning::promise::Promise;
use crate::meaning::routine::{Routine, mathematical};
use crate::origin::Operator;
use crate::program::Program;
use crate::shape::{Class, Leaf};
use crate::trace::Guess;

impl<'a> Machine<'_, 'a> {
    /// The result of a library call, or `None` if it is to be made up.
    pub(super) fn routine(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        routine: Routine,
        call: &Call<'_>,
    ) -> Result<Option<Datum>, Halt> {
        let is_constant = |&(ty, value): &(Type, Datum)| {
            let object = self.pair.space.object(value.bits);
            !ty.is_pointer()
                || matches!(object, Object::Global(index) if self.pair.is_constant(index))
        };
        let result = call.instruction.ty;
        Ok(Some(match routine {
            Routine::Allocation(kind) => self.allocation(kind, call)?,
            Routine::Mathematical
                if call
                    .arguments
                    .first()
                    .is_some_and(|first| first.0 == result && result.is_float()) =>
            {
                let Some(name) = self.name_of_routine(call, mathematical) else { return Ok(None) };
                self.lanewise(frame.program, call.id, Lanewise::Function(name), call.arguments)?
            }
            Routine::Modelled(name) => {
                let are_constant = call.arguments.iter().take(2).all(is_constant);
                let site = frame.program.site(call.id);
                let Some(value) = self.modelled(name, call.arguments, are_constant, site)? else {
                    return Ok(None);
                };
                let width = Leaf::of_scalar(result, self.pair.space.pointer_bits)
                    .map_or(0, |leaf| leaf.width);
                Datum { bits: value.bits & mask(width), ..value }
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn name_of_routine(
        &self,
        call: &Call<'_>,
        find: fn(&str) -> Option<&'static str>,
    ) -> Option<&'static str> {
        let Object::Global(index) = self.pair.space.object(call.target) else { return None };
        find(self.pair.global(index)?.name.text()?)
    }

    /// Notes that the outcome of a call that LLVM knows is about to be made up.
    pub(super) fn note_guess(
        &mut self,
        program: &Program<'a>,
        call: &Call<'_>,
    ) -> Result<(), Halt> {
        let key = self.pure_key(program, call)?.unwrap_or(call.target);
        if self.run.guesses.iter().all(|guess| guess.key != key) {
            self.burn(self.run.guesses.len() as u64 / 16)?;
            self.run.guesses.push(Guess { target: call.target, key, stops: self.run.stops.len() });
        }
        Ok(())
    }

    /// What `sprintf` writes before the terminator, if it converts no number.
    fn spelled(
        &mut self,
        format: Datum,
        arguments: &[(Type, Datum)],
        site: u64,
    ) -> Result<Option<Vec<Datum>>, Halt> {
        let format = self.constant_text(format);
        let parts = format.as_deref().and_then(parts);
        let Some(parts) = parts.filter(|all| !all.iter().any(|it| matches!(it, Part::Number(_))))
        else {
            return Ok(None);
        };
        let (mut bytes, mut arguments) = (Vec::new(), arguments.iter());
        for part in parts {
            if let Part::Byte(byte) = part {
                bytes.push(Datum::known(byte.into()));
                continue;
            }
            match (part, arguments.next()) {
                (Part::Character, Some(&(Type::Int(..=64), value))) => bytes.push(value),
                (Part::Text, Some(&(Type::Pointer { .. }, text))) => {
                    let text = self.string(text, u64::MAX, site)?;
                    bytes.extend(text.into_iter().map(|byte| Datum::known(byte.into())));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(bytes))
    }

    /// Writes as much of a text and its terminator as fits in `room`, and gives its whole length.
    fn write_text(&mut self, to: Datum, bytes: &[Datum], room: u64) -> Result<Datum, Halt> {
        if let Some(most) = room.checked_sub(1) {
            let kept = &bytes[..most.min(bytes.len() as u64) as usize];
            for (offset, &byte) in (0..).zip(kept.iter().chain([&Datum::ZERO])) {
                self.write(to.plus(offset), 1, byte)?;
            }
        }
        Ok(Datum::known(bytes.len() as u64))
    }

    fn modelled(
        &mut self,
        name: &str,
        arguments: &[(Type, Datum)],
        are_constant: bool,
        site: u64,
    ) -> Result<Option<Datum>, Halt> {
        let values: smallvec::SmallVec<[Datum; 3]> =
            arguments.iter().map(|argument| argument.1).collect();
        let known = |value: Datum| value.value().ok_or(Halt::Open(value.origin));
        let position = |start: Datum, index: Option<usize>| {
            index.map_or(Datum::ZERO, |index| start.plus(index as u64))
        };
        Ok(Some(match (name, &values[..]) {
            ("strlen", &[text]) => Datum::known(self.string(text, u64::MAX, site)?.len() as u64),
            ("strnlen", &[text, most]) => {
                Datum::known(self.string(text, known(most)?, site)?.len() as u64)
            }
            ("strcmp", &[left, right]) => {
                self.order([left, right], u64::MAX, true, are_constant, site)?
            }
            ("strncmp" | "memcmp" | "bcmp", &[left, right, most]) => {
                self.order([left, right], known(most)?, name == "strncmp", are_constant, site)?
            }
            ("strchr" | "strrchr", &[text, wanted]) => {
                let (mut bytes, wanted) =
                    (self.string(text, u64::MAX, site)?, known(wanted)? as u8);
                bytes.push(0);
                let mut matches = (0..bytes.len()).filter(|&index| bytes[index] == wanted);
                position(text, if name == "strchr" { matches.next() } else { matches.next_back() })
            }
            ("memchr", &[start, wanted, length]) => {
                for index in 0..known(length)? {
                    if self.character(start, index, site)?.bits == known(wanted)? & 0xFF {
                        return Ok(Some(start.plus(index)));
                    }
                }
                Datum::ZERO
            }
            ("memrchr", &[start, wanted, length]) => {
                for index in (0..known(length)?).rev() {
                    if self.character(start, index, site)?.bits == known(wanted)? & 0xFF {
                        return Ok(Some(start.plus(index)));
                    }
                }
                Datum::ZERO
            }
            ("sprintf" | "siprintf" | "__small_sprintf", &[to, format, ..]) => {
                let Some(bytes) = self.spelled(format, &arguments[2..], site)? else {
                    return Ok(None);
                };
                self.write_text(to, &bytes, u64::MAX)?
            }
            // A size beyond `INT_MAX` is an error.
            ("snprintf", &[to, room, format, ..])
                if room.value().is_some_and(|it| it >> 31 == 0) =>
            {
                let Some(bytes) = self.spelled(format, &arguments[3..], site)? else {
                    return Ok(None);
                };
                self.write_text(to, &bytes, room.bits)?
            }
            ("strncat", &[to, from, most]) => {
                let added = self.string(from, known(most)?, site)?;
                if !added.is_empty() {
                    let held = self.string(to, u64::MAX, mix(site, 1))?.len() as u64;
                    let added: Vec<Datum> =
                        added.into_iter().map(|it| Datum::known(it.into())).collect();
                    self.write_text(to.plus(held), &added, u64::MAX)?;
                }
                to
            }
            (
                "__memcpy_chk" | "__memmove_chk" | "__mempcpy_chk" | "__memset_chk",
                &[.., length, room],
            ) if values.len() == 4 && room.value().is_none_or(|room| length.bits <= room) => {
                return self.modelled(
                    &name[2..name.len() - 4],
                    &arguments[..3],
                    are_constant,
                    site,
                );
            }
            ("bcopy", &[from, to, length]) => self.copy(to, from, length).map(|()| Datum::ZERO)?,
            ("realloc", &[old, size]) if old.value() == Some(0) => {
                Datum::known(self.allocate(known(size)?, 0, false)?)
            }
            ("ffs" | "ffsl" | "ffsll", &[value]) => {
                Datum::known(((known(value)?.trailing_zeros() + 1) % 65).into())
            }
            ("fls" | "flsl" | "flsll", &[value]) => {
                Datum::known((64 - known(value)?.leading_zeros()).into())
            }
            ("strspn" | "strcspn" | "strpbrk" | "strstr", &[text, other]) => {
                let bytes = self.string(text, u64::MAX, site)?;
                let other = self.string(other, u64::MAX, mix(site, 1))?;
                let first =
                    bytes.iter().position(|byte| other.contains(byte) != (name == "strspn"));
                match name {
                    "strstr" => position(
                        text,
                        (0..=bytes.len()).find(|&at| bytes[at..].starts_with(&other)),
                    ),
                    "strpbrk" => position(text, first),
                    _ => Datum::known(first.unwrap_or(bytes.len()) as u64),
                }
            }
            ("strcpy" | "stpcpy" | "strcat", &[to, from]) => {
                let held = if name == "strcat" {
                    self.string(to, u64::MAX, mix(site, 1))?.len()
                } else {
                    0
                };
                let length = self.string(from, u64::MAX, site)?.len() as u64;
                self.copy(to.plus(held as u64), from, Datum::known(length + 1))?;
                to.plus(if name == "stpcpy" { length } else { 0 })
            }
            ("strncpy", &[to, from, size]) => {
                let length = self.string(from, known(size)?, site)?.len() as u64;
                self.fill(to, Datum::ZERO, size)?;
                self.copy(to, from, Datum::known(length)).map(|()| to)?
            }
            ("memcpy" | "memmove" | "mempcpy", &[to, from, length]) => {
                self.copy(to, from, length)?;
                to.plus(if name == "mempcpy" { length.bits } else { 0 })
            }
            ("memset", &[to, byte, length]) => self.fill(to, byte, length).map(|()| to)?,
            ("bzero", &[to, length]) => self.fill(to, Datum::ZERO, length).map(|()| Datum::ZERO)?,
            ("calloc", &[count, size]) => {
                Datum::known(self.allocate(known(count)?.saturating_mul(known(size)?), 0, true)?)
            }
            ("abs" | "labs" | "llabs", &[value]) => {
                let width = arguments[0].0.int_bits().unwrap_or(64).min(64);
                match signed(known(value)?, width).unsigned_abs() {
                    result if result >> (width - 1) == 1 => Datum::POISON,
                    result => Datum::known(result),
                }
            }
            ("isdigit", &[value]) => Datum::known((known(value)?.wrapping_sub(48) < 10).into()),
            ("isascii", &[value]) => Datum::known((known(value)? < 128).into()),
            ("toascii", &[value]) => Datum::known(known(value)? & 127),
            _ => return Ok(None),
        }))
    }

    fn character(&mut self, text: Datum, index: u64, site: u64) -> Result<Datum, Halt> {
        self.burn(1)?;
        let leaf = Leaf { offset: 0, width: 8, class: Class::Integer };
        let byte = self.read(text.plus(index), leaf, Promise::default(), site)?;
        byte.value().map(|_| byte).ok_or(Halt::Open(text.origin))
    }

    /// The bytes before the terminator, and at most `most`.
    fn string(&mut self, text: Datum, most: u64, site: u64) -> Result<Vec<u8>, Halt> {
        let mut bytes = Vec::new();
        for index in 0..most {
            match self.character(text, index, site)?.bits {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        Ok(bytes)
    }

    /// LLVM folds a comparison of constants to its sign, and expands others to a difference.
    fn order(
        &mut self,
        texts: [Datum; 2],
        most: u64,
        ends_at_zero: bool,
        are_constant: bool,
        site: u64,
    ) -> Result<Datum, Halt> {
        let mut result = Datum::ZERO;
        for index in 0..most {
            let left = self.character(texts[0], index, site)?;
            let right = self.character(texts[1], index, mix(site, 1))?;
            let difference = left.bits as i64 - right.bits as i64;
            let origin = self.derive(Operator::Integer(irlens_ir::Opcode::Sub), 32, left, right);
            result =
                Datum::known(if are_constant { difference.signum() } else { difference } as u64)
                    .from(origin);
            if difference != 0 || ends_at_zero && left.bits == 0 {
                break;
            }
        }
        Ok(result)
    }
}
