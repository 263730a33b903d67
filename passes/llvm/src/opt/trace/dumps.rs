//! Collecting the modules that `-print-before` dumps, while `opt` is still running.
//!
//! From LLVM 18 they go to files, each deleted once read. Before that they come on standard error,
//! which LLVM writes unbuffered and some fifteen times more slowly.

use std::io;
use std::path::{Path, PathBuf};

use memchr::memmem;
use tempfile::TempDir;

use crate::log::{self, dump_length, is_inside_string};
use crate::opt::child::{Watcher, into_text};
use crate::opt::{Failure, FailureKind, Opt};

const BANNER: &str = "*** IR Dump Before ";

pub(super) struct Dumps<'a> {
    folder: Option<TempDir>,
    /// Takes the class of the pass about to run, and the module.
    receive: &'a mut dyn FnMut(&str, String) -> Result<(), Failure>,
    /// How much of standard error is known to hold no second banner.
    searched: usize,
}

impl<'a> Dumps<'a> {
    pub fn can_use_files(opt: &Opt) -> bool {
        // LLVM names each file after a class, and Windows allows no `<` or `:` there.
        opt.version().major >= 18 && !cfg!(windows)
    }

    pub fn new(
        opt: &Opt,
        receive: &'a mut dyn FnMut(&str, String) -> Result<(), Failure>,
    ) -> io::Result<Self> {
        let folder = Self::can_use_files(opt).then(|| TempDir::with_prefix("irlens-"));
        Ok(Self { folder: folder.transpose()?, receive, searched: 0 })
    }

    pub fn option(&self) -> Option<String> {
        Some(format!("-ir-dump-directory={}", self.scratch()?.display()))
    }

    /// `text` runs from a banner to the end of its module.
    fn deliver(&mut self, text: &str) -> Result<(), Failure> {
        match log::dumps(text).next() {
            // A child that was stopped may have left half a line.
            Some(dump) if text.ends_with('\n') => (self.receive)(dump.pass, dump.text.to_owned()),
            _ => Ok(()),
        }
    }

    fn poll_files(&mut self, folder: &Path, has_ended: bool) -> Result<bool, Failure> {
        let unreadable = |error: io::Error| {
            Failure::new(FailureKind::Other, format!("cannot read opt's dumps: {error}"))
        };
        let list = || -> io::Result<Vec<(u64, PathBuf)>> {
            let mut files = Vec::new();
            for entry in folder.read_dir()? {
                let entry = entry?;
                let name = entry.file_name();
                let number = name.to_str().and_then(|name| name.split('-').next()?.parse().ok());
                files.extend(number.map(|number| (number, entry.path())));
            }
            files.sort();
            Ok(files)
        };
        // A listing made while files appear can miss one and show its successor. A second listing
        // has all those up to the newest of the first, which alone may still be growing.
        let Some((newest, _)) = list().map_err(unreadable)?.pop() else { return Ok(false) };
        let mut files = list().map_err(unreadable)?;
        files.retain(|(number, _)| has_ended || *number < newest);
        for (_, path) in &files {
            let bytes = std::fs::read(path).map_err(unreadable)?;
            std::fs::remove_file(path).map_err(unreadable)?;
            self.deliver(&into_text(bytes))?;
        }
        Ok(!files.is_empty())
    }

    fn poll_stream(&mut self, messages: &mut Vec<u8>, has_ended: bool) -> Result<bool, Failure> {
        let mut has_delivered = false;
        while let Some(start) = memmem::find(messages, BANNER.as_bytes()) {
            let from = self.searched.max(start + 1);
            // In a module, those words can stand only inside a string.
            let next = memmem::find_iter(&messages[from..], BANNER)
                .map(|offset| from + offset)
                .find(|&at| !is_inside_string(&messages[..at]));
            let Some(end) = next.or(has_ended.then_some(messages.len())) else {
                self.searched = messages.len().saturating_sub(BANNER.len());
                break;
            };
            let length = dump_length(&messages[start..end]);
            let dump: Vec<u8> = messages.drain(start..start + length).collect();
            // What a pass printed before the next one began says nothing about a later failure.
            if next.is_some() {
                messages.drain(start..end - length);
            }
            self.searched = 0;
            self.deliver(&into_text(dump))?;
            has_delivered = true;
        }
        Ok(has_delivered)
    }
}

impl Watcher for Dumps<'_> {
    fn poll(&mut self, messages: &mut Vec<u8>, has_ended: bool) -> Result<bool, Failure> {
        match self.scratch().map(Path::to_owned) {
            Some(folder) => self.poll_files(&folder, has_ended),
            None => self.poll_stream(messages, has_ended),
        }
    }

    fn scratch(&self) -> Option<&Path> {
        self.folder.as_ref().map(TempDir::path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_stream_however_it_arrives() {
        let module = "; ModuleID = 'm'\n@s = constant [9 x i8] c\"*** IR Dump Before X on y\"\n\n\
                      define void @f() {\nentry:\n  ret void\n}\n\n!0 = !{}\n";
        let stream = format!(
            "warning: early\n*** IR Dump Before A<b, c> on f ***\n{module}define void @f() {{\n}}\n\
             chatter*** IR Dump Before D on [module] ***\n{module}Assertion failed\n"
        );
        for size in [1, 7, stream.len()] {
            let mut seen = Vec::new();
            let mut receive = |class: &str, text: String| {
                seen.push((class.to_owned(), text));
                Ok(())
            };
            let mut dumps = Dumps { folder: None, receive: &mut receive, searched: 0 };
            let mut messages = Vec::new();
            for piece in stream.as_bytes().chunks(size) {
                messages.extend(piece);
                dumps.poll(&mut messages, false).unwrap();
            }
            dumps.poll(&mut messages, true).unwrap();
            assert_eq!(seen, [("A<b, c>".into(), module.into()), ("D".into(), module.into())]);
            assert_eq!(messages, b"warning: early\nAssertion failed\n");
        }
    }
}
