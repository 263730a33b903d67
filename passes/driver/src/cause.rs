//! What a finding has in common with the others of its kind: the key by which reports group
//! findings, and which a reduction must preserve.

use irlens_ir::Code;

use crate::Finding;

impl Finding {
    /// A phrase without the names and numbers of this one finding.
    pub fn cause(&self) -> String {
        match (&self.known_cause, self.code) {
            (Some(cause), _) => cause.clone(),
            (None, Code::Syntax | Code::InvalidIr | Code::DbgMalformed) => shape(&self.message),
            (None, code) => code.summary().to_owned(),
        }
    }
}

/// The first clause of a message, with `…` for what it quotes and `N` for numbers.
fn shape(message: &str) -> String {
    let outside = message.split('`').enumerate().map(|(at, it)| if at % 2 == 0 { it } else { "…" });
    let outside: String = outside.collect();
    let words = outside.split(';').next().unwrap_or_default().split(' ');
    let words = words.map(|word| if word.parse::<i128>().is_ok() { "N" } else { word });
    words.collect::<Vec<_>>().join(" ")
}
