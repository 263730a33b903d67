//! Reading JSON that escapes half of a surrogate pair.
//!
//! An editor that keeps its text in UTF-16 can send one, and no Rust string can hold it. U+FFFD is
//! as wide in every position encoding, so positions stay in step.

use serde::de::DeserializeOwned;

const REPLACEMENT: &[u8; 6] = br"\ufffd";

/// Parses `json`, with U+FFFD for each lone surrogate. Only JSON that fails is searched for them.
pub fn parse<T: DeserializeOwned>(json: &mut [u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|_| {
        replace_lone(json);
        serde_json::from_slice(json)
    })
}

fn replace_lone(json: &mut [u8]) {
    let mut at = 0;
    while at < json.len() {
        at += match unit(json, at) {
            Some(0xD800..0xDC00) if matches!(unit(json, at + 6), Some(0xDC00..0xE000)) => 12,
            Some(0xD800..0xE000) => {
                json[at..at + 6].copy_from_slice(REPLACEMENT);
                6
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

/// The code unit of the `\u` escape at `at`.
fn unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_halves_are_replaced() {
        let mut json = br#""\ude00\ud83d\ud83d\ude00 \\ud83d \uD83D\n\ud83d""#.to_vec();
        let text: String = super::parse(&mut json).unwrap();
        assert_eq!(text, "\u{fffd}\u{fffd}😀 \\ud83d \u{fffd}\n\u{fffd}");
    }
}
