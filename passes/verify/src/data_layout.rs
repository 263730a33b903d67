//! The string of `target datalayout`.

use irlens_ir::{Span, excerpt};
use irlens_syntax::releases::{ALL, Releases, before, since};

use crate::checker::Checker;

/// Which releases object, and why.
type Fault = (Releases, &'static str);

/// `entity` is the whole line, which ends with `layout` and a quote.
pub(crate) fn check(checker: &mut Checker<'_>, layout: &str, entity: Span) {
    if layout.is_empty() || layout.contains('\\') {
        return;
    }
    let mut start = entity.end as usize - 1 - layout.len();
    for part in layout.split('-') {
        if let Err((releases, fault)) = specification(part) {
            let span = Span::from(start..start + part.len().max(1));
            checker.error_in(releases, span, format_args!("in `{}`, {fault}", excerpt(part)));
        }
        start += part.len() + 1;
    }
}

fn holds(releases: Releases, condition: bool, rule: &'static str) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err((releases, rule)) }
}

fn number(text: &str, bits: u32, rule: &'static str) -> Result<u64, Fault> {
    let number = text.parse().ok().filter(|&number: &u64| number < 1 << bits);
    number.filter(|_| !text.starts_with('+')).ok_or((ALL, rule))
}

fn address_space(text: &str) -> Result<u64, Fault> {
    number(text, 24, "an address space is a number below 2^24")
}

fn size(text: &str) -> Result<u64, Fault> {
    const RULE: &str = "a size is a number of bits from 1 to 2^24 - 1";
    number(text, 24, RULE).and_then(|bits| holds(ALL, bits > 0, RULE).map(|()| bits))
}

fn alignment(text: &str, may_be_zero: bool) -> Result<u64, Fault> {
    const RULE: &str = "an alignment is 8, 16, 32, … bits";
    let bits = number(text, 19, RULE)?;
    holds(ALL, (bits >= 8 && bits.is_power_of_two()) || (may_be_zero && bits == 0), RULE)?;
    holds(since(20), bits < 1 << 16, "an alignment is below 2^16 bits").map(|()| bits)
}

/// The alignment that is required, and perhaps the one that is preferred.
fn alignments(parts: &[&str], may_be_zero: bool) -> Result<u64, Fault> {
    let [required, preferred @ ..] = parts else { return Err((ALL, "an alignment is missing")) };
    let required = alignment(required, may_be_zero)?;
    if let Some(preferred) = preferred.first() {
        let preferred = alignment(preferred, true)?;
        holds(
            ALL,
            preferred.max(8) >= required,
            "the preferred alignment is below the required one",
        )?;
        holds(since(20), preferred > 0, "a preferred alignment is not 0")?;
    }
    Ok(required)
}

fn specification(text: &str) -> Result<(), Fault> {
    const TOO_LONG: &str = "there are too many numbers";
    let (letter, rest) = text.split_at_checked(1).ok_or((ALL, "expected a letter such as `e`"))?;
    let parts: Vec<&str> = rest.split(':').collect();
    match (letter, &parts[..]) {
        ("s", _) => Ok(()),
        ("v", ["e"]) => holds(before(23), false, "vectors cannot be aligned as their elements"),
        ("e" | "E", _) => holds(since(20), rest.is_empty(), "nothing follows the byte order"),
        ("m", _) => {
            let is_known = matches!(parts[..], ["", "e" | "l" | "o" | "m" | "x" | "w" | "a"]);
            holds(ALL, is_known, "expected `m:` and one of e, l, o, m, x, w, a")
        }
        ("n", ["i", spaces @ ..]) => {
            holds(ALL, !spaces.is_empty(), "an address space is missing")?;
            spaces.iter().try_for_each(|space| {
                holds(ALL, address_space(space)? > 0, "address space 0 is always integral")
            })
        }
        ("n", _) => parts.iter().try_for_each(|width| size(width).map(drop)),
        ("S", [bits, ..]) => alignment(bits, true).map(drop),
        ("F", [kind, ..]) => {
            let bits = kind.strip_prefix(['i', 'n']).ok_or((ALL, "expected `Fi` or `Fn`"))?;
            alignment(bits, true).map(drop)
        }
        ("P" | "A" | "G", [space, ..]) => address_space(space).map(drop),
        ("p", [space, bits, rest @ ..]) => {
            // LLVM 22 lets flags stand before the address space, and a name after it.
            let unflagged = space.trim_start_matches(['u', 'e', 'z', 'o']);
            let flags = &space[..space.len() - unflagged.len()];
            let space = unflagged.split('(').next().unwrap_or_default();
            if !space.is_empty() {
                address_space(space)?;
            }
            let bits = size(bits)?;
            alignments(rest, false)?;
            let index = rest.get(2).map_or(Ok(bits), |index| size(index))?;
            holds(since(18), index <= bits, "the index is wider than the pointer")?;
            holds(since(20), rest.len() <= 3, TOO_LONG)?;
            let null_flags = flags.matches(['z', 'o']).count();
            holds(ALL, null_flags <= 1, "`null` is either all zeros or all ones")?;
            holds(before(23), null_flags == 0, "the bits of `null` cannot be chosen")
        }
        ("p", _) => Err((ALL, "the size of a pointer is missing")),
        ("a", [bits, rest @ ..]) => {
            holds(ALL, bits.bytes().all(|digit| digit == b'0'), "aggregates have no size")?;
            alignments(rest, true)?;
            holds(since(20), rest.len() <= 2, TOO_LONG)
        }
        ("i" | "f" | "v", [bits, rest @ ..]) => {
            let required = alignments(rest, false)?;
            let is_byte = size(bits)? == 8 && letter == "i";
            holds(since(16), !is_byte || required == 8, "`i8` is aligned to 8 bits")?;
            holds(since(20), rest.len() <= 2, TOO_LONG)
        }
        _ => Err((ALL, "the first letter stands for nothing")),
    }
}
