//! Taking the text of an opened file out of its message without a second buffer.
//!
//! serde_json unescapes a string into scratch space and then copies it, so a dump of 100 MB would
//! need 300. Given a piece at a time, it can write each back over the message.

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::surrogates;

const PIECE_BYTES: usize = 64 << 10;
/// Of a surrogate pair.
const LONGEST_ESCAPE: usize = 12;

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow, rename = "textDocument")]
    document: Document<'a>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    text: &'a RawValue,
}

/// Takes the string at `params.textDocument.text`, and leaves the message with an empty one.
pub fn take(body: &mut Vec<u8>) -> Option<serde_json::Result<String>> {
    let raw = serde_json::from_slice::<Message<'_>>(body).ok()?.params.document.text.get();
    let inside = raw.strip_prefix('"')?.strip_suffix('"')?;
    let start = inside.as_ptr().addr() - body.as_ptr().addr();
    let end = start + inside.len();
    let rest = [&body[..start], &body[end..]].concat();
    let mut text = std::mem::replace(body, rest);

    let (mut pieces, mut rest, mut offset) = (Vec::new(), &mut text[start..end], start);
    while !rest.is_empty() {
        let is_safe = |&cut: &usize| {
            rest[cut].is_ascii() && !rest[cut - LONGEST_ESCAPE..cut].contains(&b'\\')
        };
        let cut = (PIECE_BYTES..rest.len()).find(is_safe).unwrap_or(rest.len());
        let piece;
        (piece, rest) = rest.split_at_mut(cut);
        pieces.push((offset, piece));
        offset += cut;
    }
    let unescape = |(offset, piece): (usize, &mut [u8])| {
        let plain: String = surrogates::parse(&mut [b"\"", &*piece, b"\""].concat())?;
        piece[..plain.len()].copy_from_slice(plain.as_bytes());
        Ok(offset..offset + plain.len())
    };
    let parts: serde_json::Result<Vec<_>> = pieces.into_par_iter().map(unescape).collect();
    Some(parts.map(|parts| {
        let mut length = 0;
        for part in parts {
            text.copy_within(part.clone(), length);
            length += part.len();
        }
        text.truncate(length);
        String::from_utf8(text).expect("each part is a string")
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn gives_what_a_plain_parse_gives() {
        let words =
            ["\\\\", "\\n", "\\\"", "\\ud83d\\ude00", "é😀", "\\u0041", "define void @f() "];
        let mut random = fastrand::Rng::with_seed(1);
        for kinds in [1, 4, 5, 7, 7, 7] {
            let text: String = (0..100_000).map(|_| words[random.usize(..kinds)]).collect();
            let body =
                format!(r#"{{"params":{{"textDocument":{{"text":"{text}","version":1}}}}}}"#);
            let plain: Value = serde_json::from_str(&body).unwrap();
            let mut body = body.into_bytes();
            let taken = super::take(&mut body).unwrap().unwrap();
            assert!(taken == plain["params"]["textDocument"]["text"]);
            let rest: Value = serde_json::from_slice(&body).unwrap();
            assert_eq!(rest, json!({"params": {"textDocument": {"text": "", "version": 1}}}));
        }
    }
}
