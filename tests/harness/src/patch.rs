//! Holding a previewed diff against what Apply writes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

/// `text` with the `-` and `+` lines of `diff`, whose hunks may come in any order. Panics if a line
/// that the diff quotes is not in `text` where it says.
pub fn patched(text: &str, diff: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let mut removed: BTreeSet<usize> = BTreeSet::new();
    let mut added: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    let (mut at, mut is_in_hunk) = (0, false);
    for line in diff.lines() {
        if let Some(header) = line.strip_prefix("@@ -") {
            let mut numbers = header.split([',', ' ']).map(|it| it.parse::<usize>().unwrap_or(0));
            let (start, count) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
            (at, is_in_hunk) = (start - usize::from(count > 0), true);
        } else if line.starts_with("--- ") || !is_in_hunk {
            is_in_hunk = false;
        } else if let Some(new) = line.strip_prefix('+') {
            added.entry(at).or_default().push(without_variable_name(new));
        } else {
            assert_eq!(without_variable_name(&line[1..]), lines[at], "line {}:\n{diff}", at + 1);
            removed.extend(line.starts_with('-').then_some(at));
            at += 1;
        }
    }
    let mut result = String::new();
    for index in 0..=lines.len() {
        let kept = lines.get(index).filter(|_| !removed.contains(&index));
        for line in added.get(&index).into_iter().flatten().chain(kept) {
            result.extend([line, "\n"]);
        }
    }
    result
}

/// A diff ends each record's line with a comment such as `; !9 = i`.
fn without_variable_name(line: &str) -> &str {
    let is_name = |comment: &str| {
        comment.split_once(" = ").is_some_and(|(node, _)| node.parse::<u32>().is_ok())
    };
    line.rsplit_once("  ; !").filter(|(_, comment)| is_name(comment)).map_or(line, |it| it.0)
}

/// The lines of `text` with unnamed values and globals numbered by their first mention, and without
/// the lists of predecessors, whose order and padding follow the numbers.
pub fn numbering_aside(text: &str) -> Vec<String> {
    let (mut values, mut globals) = (HashMap::new(), HashMap::new());
    let renumber = |line: &str| {
        if line.starts_with("define") {
            values.clear();
        }
        let line = line.split("; preds = ").next().unwrap_or(line).trim_end();
        let is_label = line.starts_with(|first: char| first.is_ascii_digit());
        let line = if is_label { format!("%{line}") } else { line.to_owned() };
        let (mut result, mut rest) = (String::new(), &line[..]);
        while let Some(at) = rest.find(['%', '@']) {
            let numbers = if rest[at..].starts_with('%') { &mut values } else { &mut globals };
            let tail = rest[at + 1..].trim_start_matches(|digit: char| digit.is_ascii_digit());
            result += &rest[..=at];
            if let Ok(number) = rest[at + 1..rest.len() - tail.len()].parse::<u64>() {
                let next = numbers.len();
                result += &numbers.entry(number).or_insert(next).to_string();
            }
            rest = tail;
        }
        result + rest
    };
    text.lines().map(renumber).collect()
}
