//! The format strings of `printf`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    Byte(u8),
    /// `%c`.
    Character,
    /// `%s`.
    Text,
    /// A conversion that prints all of one argument and reads no memory, as it is written.
    Number(&'a [u8]),
}

/// `None` if the format has any other conversion, such as `%n`, `%.3s` or `%*d`.
pub fn parts(mut format: &[u8]) -> Option<Vec<Part<'_>>> {
    let mut parts = Vec::new();
    loop {
        let (part, length) = match format {
            [] => return Some(parts),
            [b'%', b'%', ..] => (Part::Byte(b'%'), 2),
            [b'%', b'c', ..] => (Part::Character, 2),
            [b'%', b's', ..] => (Part::Text, 2),
            [b'%', rest @ ..] => {
                let end = rest.iter().position(|it| !b"0123456789.+-# ljzt".contains(it))?;
                b"diouxXpeEfFgGaA"
                    .contains(&rest[end])
                    .then_some((Part::Number(&rest[..=end]), end + 2))?
            }
            [byte, ..] => (Part::Byte(*byte), 1),
        };
        parts.push(part);
        format = &format[length..];
    }
}
