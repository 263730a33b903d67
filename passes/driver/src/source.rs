//! A file's bytes as text, and text as that file's bytes again.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use irlens_ir::{Lowering, Module};

use crate::{Error, MAX_FILE_BYTES};

pub struct Source {
    pub module: Arc<Module>,
    /// The encoding that the file's byte order mark names, if it has one.
    marked: Option<&'static Encoding>,
    /// Some bytes could not be decoded, and stand as U+FFFD in the text.
    is_lossy: bool,
}

/// The text of a file that is only read, in whichever encoding its byte order mark names.
pub fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

impl Source {
    pub fn open(path: &Path) -> Result<Source, Error> {
        Source::decode(Source::bytes_of(path)?, Lowering::OnDemand)
    }

    pub fn bytes_of(path: &Path) -> Result<Vec<u8>, Error> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        Source::bytes_from(file, usize::try_from(size).unwrap_or(usize::MAX))
    }

    /// Reads to the end, but not far past the limit on size.
    pub fn bytes_from(reader: impl Read, expected: usize) -> Result<Vec<u8>, Error> {
        if expected > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        let mut bytes = Vec::with_capacity(expected + 1);
        reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_FILE_BYTES { Err(Error::TooLarge) } else { Ok(bytes) }
    }

    pub fn decode(bytes: Vec<u8>, lowering: Lowering) -> Result<Source, Error> {
        let marked = Encoding::for_bom(&bytes).map(|found| found.0);
        let (text, is_lossy) = match UTF_8.decode(&bytes) {
            // Plain UTF-8 keeps its buffer.
            (Cow::Borrowed(_), ..) if marked.is_none() => {
                (String::from_utf8(bytes).unwrap_or_default(), false)
            }
            (text, _, is_lossy) => (text.into_owned(), is_lossy),
        };
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        let _stage = tracing::info_span!("parse", bytes = text.len()).entered();
        Ok(Source { module: Arc::new(Module::parse_with(text, lowering)), marked, is_lossy })
    }

    /// Fails if writing the text back would alter bytes that no edit touched.
    pub fn check_writable(&self) -> Result<(), Error> {
        if !self.is_lossy {
            return Ok(());
        }
        let offset = self.module.text().find('\u{fffd}').unwrap_or(0);
        let (line, _) = self.module.lines().line_and_column(offset as u32);
        let encoding = self.marked.unwrap_or(UTF_8).name();
        Err(Error::Refused(format!(
            "line {line} has bytes that are not {encoding}, which the output would alter; save the file as UTF-8"
        )))
    }

    /// Writes text in the file's own encoding.
    pub fn encode<'a>(
        &self,
        pieces: impl Iterator<Item = &'a str>,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let mut pieces = self.marked.map(|_| "\u{feff}").into_iter().chain(pieces);
        let unit = match self.marked.filter(|&encoding| encoding != UTF_8) {
            None => return pieces.try_for_each(|piece| out.write_all(piece.as_bytes())),
            Some(encoding) if encoding == UTF_16BE => u16::to_be_bytes,
            Some(_) => u16::to_le_bytes,
        };
        pieces.flat_map(str::encode_utf16).try_for_each(|half| out.write_all(&unit(half)))
    }
}
