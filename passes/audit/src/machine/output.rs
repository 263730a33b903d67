//! `printf` and its kin, as the bytes that they print. LLVM rewrites these calls into each other.

use irlens_debuginfo::hash;
use irlens_ir::Type;

use super::calls::Call;
use super::state::{Frame, Machine};
use crate::address::Object;
use crate::datum::Datum;
use crate::halt::Halt;
use crate::meaning::format::{Part, parts};
use crate::meaning::promise::Promise;
use crate::meaning::routine::Routine;
use crate::memory::Peek;
use crate::shape::Leaf;
use crate::trace::{Piece, Printed, StopKind};
use crate::world::{Outcome, Source};

/// A longer text is known by its address alone.
const LONGEST_TEXT: u64 = 1024;

fn byte(value: Datum) -> Printed {
    Printed { piece: Piece::Byte, width: 8, value }
}

impl<'a> Machine<'_, 'a> {
    /// Makes a stop of a call that prints. `None` if the call is not of the form that C gives it.
    pub(super) fn output(
        &mut self,
        frame: &mut Frame<'_, 'a>,
        call: &Call<'_>,
    ) -> Result<Option<Datum>, Halt> {
        let site = frame.program.site(call.id);
        let Some((stream, mut pieces)) = self.printed(call, site)? else { return Ok(None) };
        // LLVM drops a call that prints nothing.
        if pieces.is_empty() {
            return Ok(Some(Datum::ZERO));
        }
        let width = self.pair.space.pointer_bits;
        pieces.insert(0, Printed { piece: Piece::Stream, width, value: stream });
        self.run.outputs.push((self.run.stops.len(), pieces));
        let (target, will_return) = (call.target, call.facts.will_return);
        let kind =
            StopKind::Call { target, will_return, is_optional: false, keeps_arguments: true };
        let stop = self.stop(frame, call.id, kind, call.arguments)?;
        if self.explores {
            let repeats = self.world.visit(site);
            let result = self.make_up(
                frame.program,
                call.instruction.ty,
                irlens_debuginfo::mix(site, repeats.into()),
                call.facts.result.promise,
                Source::Result(target),
                (Some(site), repeats),
            )?;
            self.world.outcomes.resize_with(stop, Outcome::default);
            self.world.outcomes.push(Outcome { result, ..Outcome::default() });
        }
        let result = self.world.outcomes.get(stop).ok_or(Halt::Ended)?.result.first().copied();
        let width = call.instruction.ty.int_bits().unwrap_or(0).min(64);
        let narrowed = |it: Datum| Datum { bits: it.bits & irlens_debuginfo::mask(width), ..it };
        Ok(Some(result.map_or(Datum::UNKNOWN, narrowed)))
    }

    /// The stream, which is null for standard output, and what goes to it.
    fn printed(
        &mut self,
        call: &Call<'_>,
        site: u64,
    ) -> Result<Option<(Datum, Vec<Printed>)>, Halt> {
        use Type::{Int, Pointer};
        let Some(name) = self.name_of_routine(call, Routine::printing) else { return Ok(None) };
        let (stream, pieces) = match (name, call.arguments) {
            ("putchar", &[(Int(..=64), value)]) => (Datum::ZERO, Some(vec![byte(value)])),
            ("fputc" | "putc", &[(Int(..=64), value), (Pointer { .. }, stream)]) => {
                (stream, Some(vec![byte(value)]))
            }
            ("puts", &[(Pointer { .. }, text)]) => {
                let line = [self.text(text, None), vec![byte(Datum::known(10))]];
                (Datum::ZERO, Some(line.concat()))
            }
            ("fputs", &[(Pointer { .. }, text), (Pointer { .. }, stream)]) => {
                (stream, Some(self.text(text, None)))
            }
            (
                "fwrite",
                &[(Pointer { .. }, text), (Int(..=64), size), (Int(..=64), count), (_, stream)],
            ) => {
                let length = size.value().zip(count.value()).and_then(|it| it.0.checked_mul(it.1));
                let pieces = match length {
                    Some(1) => {
                        let leaf =
                            Leaf { offset: 0, width: 8, class: crate::shape::Class::Integer };
                        Some(vec![byte(self.read(text, leaf, Promise::default(), site)?)])
                    }
                    length => length.map(|length| self.text(text, Some(length))),
                };
                (stream, pieces)
            }
            ("printf" | "iprintf" | "__small_printf", [(Pointer { .. }, format), rest @ ..]) => {
                (Datum::ZERO, self.formatted(*format, rest))
            }
            (
                "fprintf" | "fiprintf" | "__small_fprintf",
                [(Pointer { .. }, stream), (Pointer { .. }, format), rest @ ..],
            ) => (*stream, self.formatted(*format, rest)),
            _ => return Ok(None),
        };
        Ok(pieces.map(|pieces| (stream, pieces)))
    }

    fn formatted(&self, format: Datum, arguments: &[(Type, Datum)]) -> Option<Vec<Printed>> {
        let (mut pieces, mut arguments) = (Vec::new(), arguments.iter());
        for part in parts(&self.constant_text(format)?)? {
            match part {
                Part::Byte(value) => pieces.push(byte(Datum::known(value.into()))),
                Part::Character => {
                    pieces.push(byte(arguments.next().filter(|it| it.0.is_int())?.1))
                }
                Part::Text => pieces
                    .extend(self.text(arguments.next().filter(|it| it.0.is_pointer())?.1, None)),
                Part::Number(conversion) => {
                    let &(ty, value) = arguments.next()?;
                    let width = Leaf::of_scalar(ty, self.pair.space.pointer_bits)?.width;
                    pieces.push(Printed {
                        piece: Piece::Converted(hash(conversion)),
                        width,
                        value,
                    });
                }
            }
        }
        Some(pieces)
    }

    /// The bytes up to the terminator, if they are those of a constant.
    pub(super) fn constant_text(&self, text: Datum) -> Option<Vec<u8>> {
        let object = self.pair.space.object(text.value()?);
        let is_constant = matches!(object, Object::Global(index) if self.pair.is_constant(index));
        is_constant.then(|| self.known_bytes(text.bits, None))?
    }

    /// The bytes of a constant or of the function's own memory, or else the address. It is empty
    /// only if every run in this world finds it so.
    fn text(&self, text: Datum, length: Option<u64>) -> Vec<Printed> {
        let bytes = match self.pair.space.object(text.bits) {
            _ if length == Some(0) => Some(Vec::new()),
            Object::Global(index) if self.pair.is_constant(index) => {
                self.known_bytes(text.bits, length)
            }
            Object::Local(_) => self.known_bytes(text.bits, length).filter(|it| !it.is_empty()),
            _ => None,
        };
        match bytes {
            Some(bytes) => bytes.into_iter().map(|it| byte(Datum::known(it.into()))).collect(),
            None => {
                let width = self.pair.space.pointer_bits;
                let address = Printed { piece: Piece::Text, width, value: text };
                let counted =
                    |it| Printed { piece: Piece::Converted(0), width, value: Datum::known(it) };
                [address].into_iter().chain(length.map(counted)).collect()
            }
        }
    }

    fn known_bytes(&self, address: u64, length: Option<u64>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for index in 0..LONGEST_TEXT {
            if length == Some(index) {
                return Some(bytes);
            }
            let Peek::Value(value) = self.peek(address + index, 1) else { return None };
            match (value.unknown as u8, value.bits as u8) {
                (0, 0) if length.is_none() => return Some(bytes),
                (0, value) => bytes.push(value),
                _ => return None,
            }
        }
        None
    }
}
