//! Puts the new directives in the place of the old.

use std::ops::Range;

use crate::directives::{Old, Writer};
use crate::layout::{self, Line, NOTE, Role, SCRIPT, UNUSED_NOTE};
use crate::options::{Options, newest_version};
use crate::output::{Output, Run, Section};
use crate::refusal::Refusal;

#[derive(Clone, Copy, Default)]
pub struct Request {
    /// Replace checks that were written by hand, or by another script.
    pub force: bool,
    /// Name each variable after its value, even where the old checks call it otherwise.
    pub follow_names: bool,
    /// The major version of the LLVM that made the outputs.
    pub release: Option<u32>,
}

#[derive(Debug)]
pub struct Updated {
    pub text: String,
    /// The functions that a run does not check, as each of its prefixes is shared with a run that differs.
    pub conflicts: Vec<String>,
}

/// Why [`update`] would refuse, as far as that is known before anything is run.
pub fn refusal(text: &str, prefixes: &[&str], request: Request) -> Option<Refusal> {
    read(text, prefixes, request).err()
}

/// The test `text`, with checks for what `runs` print.
pub fn update(text: &str, runs: &[Run], request: Request) -> Result<Updated, Refusal> {
    let prefixes: Vec<_> = runs.iter().flat_map(|run| run.prefixes).map(String::as_str).collect();
    let (options, mut lines) = read(text, &prefixes, request)?;
    let outputs: Vec<_> = runs.iter().map(|run| Output::read(run.output, &options)).collect();
    let mut writer = Writer::new(&options, runs, &outputs, request.follow_names);
    let mut by_hand = Vec::new();
    for line in &mut lines {
        let Role::Directive(Old { prefix, text, is_positional }) = line.role else { continue };
        let stays = if writer.checks_ir(prefix) {
            !is_positional && !request.force
        } else {
            text.trim() != "{{.*}}"
        };
        if stays {
            line.role = Role::Comment;
            by_hand.push(prefix);
        }
    }
    let crlf = lines.first().is_some_and(|line| line.text.ends_with("\r\n"));
    let bom = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let mut new = Text { text: bom.to_owned(), line_end: if crlf { "\r\n" } else { "\n" } };

    if !layout::is_generated(text) {
        let version = options.version;
        let arguments =
            if version > 1 { format!(" UTC_ARGS: --version {version}") } else { String::new() };
        new.text += &format!("; {NOTE}utils/{SCRIPT}{arguments}{}", new.line_end);
    }
    if options.generated_functions {
        let is_text = |line: &Line| !matches!(line.role, Role::EmptyComment | Role::Separator);
        new.keep(&lines[..lines.iter().rposition(is_text).map_or(0, |last| last + 1)]);
        new.add(writer.globals(&[Section::Variables]));
        new.add(writer.all_functions());
    } else {
        write_in_place(&lines, &mut writer, &mut new);
    }
    new.add(writer.globals(&[Section::Attributes, Section::Metadata]));
    if writer.wrote_nothing() {
        return Err(Refusal::NothingToCheck);
    }
    // FileCheck rejects a prefix that has no directive.
    let mut unused = writer.unused_prefixes();
    unused.retain(|prefix| !by_hand.contains(prefix));
    if !unused.is_empty() && !options.omit_unused_prefixes {
        new.add([UNUSED_NOTE.to_owned()]);
        new.add(unused.iter().map(|prefix| format!("; {prefix}: {{{{.*}}}}")));
    }
    Ok(Updated { text: new.text, conflicts: writer.conflicts })
}

fn read<'a>(
    text: &'a str,
    prefixes: &[&str],
    request: Request,
) -> Result<(Options, Vec<Line<'a>>), Refusal> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let note = layout::note(text);
    let options = match &note {
        Some(note) if note.script == SCRIPT => Options::parse(note.arguments, request.release)?,
        Some(note) if !request.force => return Err(Refusal::OtherScript(note.script.to_owned())),
        None if !request.force
            && text.lines().any(|line| layout::has_directive(line, prefixes)) =>
        {
            return Err(Refusal::HandWritten);
        }
        _ => Options::parse(
            &format!("--version {}", newest_version(request.release)),
            request.release,
        )?,
    };
    let mut lines = layout::lines(text, prefixes, &options)?;
    if let Some(note) = note.filter(|note| note.script != SCRIPT) {
        lines.retain(|line| line.text.trim_end() != note.line.trim_end());
    }
    Ok((options, lines))
}

/// The checks of a function follow its first line and the comments under that.
fn write_in_place(lines: &[Line], writer: &mut Writer, new: &mut Text) {
    let mut parts = lines.chunk_by(|_, next| !matches!(next.role, Role::Define(_))).peekable();
    if let Some(head) = parts.next_if(|part| !matches!(part[0].role, Role::Define(_))) {
        new.keep(head);
    }
    new.add(writer.globals(&[Section::Variables]));
    let mut functions = Vec::new();
    for part in parts {
        let Role::Define(name) = part[0].role else { continue };
        let old = part.iter().filter_map(|line| match line.role {
            Role::Directive(old) => Some(old),
            _ => None,
        });
        // Directives that are there already keep their place among the comments.
        let code = part
            .iter()
            .position(|line| matches!(line.role, Role::Code | Role::Directive(_)))
            .unwrap_or(part.len());
        let comment = part[..code]
            .iter()
            .rposition(|line| matches!(line.role, Role::Comment | Role::EmptyComment));
        let is_replacing =
            part.get(code).is_some_and(|line| matches!(line.role, Role::Directive(_)));
        let (head, rest) =
            part.split_at(if is_replacing { code } else { comment.unwrap_or(0) + 1 });
        functions.push((head, writer.function(name, &old.collect::<Vec<_>>()), rest));
    }
    let places = functions.iter().map(|(head, checks, _)| left_over(head, checks));
    let is_bare = !lines.iter().any(|line| matches!(line.role, Role::Directive(_)));
    let places: Option<Vec<_>> = places.collect::<Option<_>>().filter(|_| is_bare);
    for (index, (head, checks, rest)) in functions.into_iter().enumerate() {
        let place = places.as_ref().map_or(head.len()..head.len(), |places| places[index].clone());
        new.keep(&head[..place.start]);
        new.add(checks);
        new.keep(&head[place.end..]);
        new.keep(rest);
    }
}

/// Whoever deletes the directives with a search leaves the `;` that ended each group. These show
/// where `checks` stood: below the comments of `head`, or above them.
fn left_over(head: &[Line], checks: &[String]) -> Option<Range<usize>> {
    let groups = checks.iter().filter(|line| *line == ";").count();
    let are_empty =
        |lines: &[Line]| lines.iter().all(|line| matches!(line.role, Role::EmptyComment));
    [head.len().checked_sub(groups)?..head.len(), 1..1 + groups]
        .into_iter()
        .find(|place| head.get(place.clone()).is_some_and(are_empty))
}

struct Text {
    text: String,
    line_end: &'static str,
}

impl Text {
    fn keep(&mut self, lines: &[Line]) {
        let kept =
            lines.iter().filter(|line| !matches!(line.role, Role::Directive(_) | Role::Separator));
        self.text.extend(kept.map(|line| line.text));
    }

    fn add(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            if !self.text.is_empty() && !self.text.ends_with('\n') {
                self.text.push_str(self.line_end);
            }
            self.text.extend([&line, self.line_end]);
        }
    }
}
