//! Looking words up: exactly, and by likeness.

/// A fixed set of words. It is probed once for every word of a file, where a general hash map
/// costs about three times as much.
pub struct WordTable<T> {
    buckets: Vec<Option<Bucket<T>>>,
}

#[derive(Clone, Copy)]
struct Bucket<T> {
    packed: u64,
    word: &'static [u8],
    value: T,
}

/// Eight bytes that, with the length, tell any two words of up to eight bytes apart.
#[inline]
fn pack(word: &[u8]) -> u64 {
    match (word.first_chunk::<4>(), word.last_chunk::<4>(), word) {
        (Some(&head), Some(&tail), _) => {
            u64::from(u32::from_le_bytes(head)) << 32 | u64::from(u32::from_le_bytes(tail))
        }
        (_, _, []) => 0,
        _ => {
            let byte = |index: usize| u64::from(word[index]);
            byte(0) << 16 | byte(word.len() / 2) << 8 | byte(word.len() - 1)
        }
    }
}

impl<T: Copy> WordTable<T> {
    pub fn new(words: impl ExactSizeIterator<Item = (&'static str, T)>) -> WordTable<T> {
        let mut table = WordTable { buckets: vec![None; (words.len() * 4).next_power_of_two()] };
        for (word, value) in words {
            let word = word.as_bytes();
            let packed = pack(word);
            let mut index = table.home(packed);
            while table.buckets[index].is_some() {
                index = (index + 1) & (table.buckets.len() - 1);
            }
            table.buckets[index] = Some(Bucket { packed, word, value });
        }
        table
    }

    #[inline]
    fn home(&self, packed: u64) -> usize {
        (packed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 44) as usize & (self.buckets.len() - 1)
    }

    #[inline]
    pub fn get(&self, word: &[u8]) -> Option<T> {
        let packed = pack(word);
        let mut index = self.home(packed);
        loop {
            let bucket = self.buckets[index].as_ref()?;
            if bucket.packed == packed
                && bucket.word.len() == word.len()
                && (word.len() <= 8 || bucket.word == word)
            {
                return Some(bucket.value);
            }
            index = (index + 1) & (self.buckets.len() - 1);
        }
    }
}

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const LONGEST_COMPARED: usize = 200;
    if word.len() > LONGEST_COMPARED {
        return None;
    }
    let limit = word.len().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(word, candidate.as_ref()), candidate))
        .filter(|(distance, _)| (1..=limit).contains(distance))
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// The tail of a message about an unknown `word`: a suggestion, or nothing.
pub fn did_you_mean<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> String {
    nearest(word, candidates)
        .map_or_else(String::new, |near| format!("; did you mean `{}`?", near.as_ref()))
}

/// Source text made fit for a one-line message: short, and free of control characters.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let shown = |character: char| if character.is_control() { ' ' } else { character };
    let mut result: String = text.chars().take(LONGEST).map(shown).collect();
    if text.chars().nth(LONGEST).is_some() {
        result.push('…');
    }
    result
}
