//! Running the library calls that LLVM knows.

use irlens_debuginfo::{mask, mix, signed};
use irlens_ir::Type;

use super::calls::Call;
use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::Datum;
use crate::halt::Halt;
use crate::meaning::lanewise::Lanewise;
use crate::meaning::promise::Promise;
use crate::meaning::routine::{Routine, mathematical};
use crate::origin::Operator;
use crate::shape::{Class, Leaf};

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
                let Object::Global(index) = self.pair.space.object(call.target) else {
                    return Ok(None);
                };
                let global = self.pair.global(index);
                let name = global.as_ref().and_then(|global| mathematical(global.name.text()?));
                let Some(name) = name else { return Ok(None) };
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
            Routine::Foldable
                if call.facts.is_pure() && call.arguments.iter().take(1).all(is_constant) =>
            {
                Datum::UNKNOWN
            }
            _ => return Ok(None),
        }))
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
