//! Reading what `-print-before`, `-print-after`, `-print-changed` and `-print-isel-input` write,
//! from either pass manager, among whatever else the program printed.

use memchr::memmem;

const OPENING: &str = "*** ";
const DUMP: &str = "*** IR Dump ";
/// With `-print-changed`, this tells of a pass that is not dumped.
const PASS: &str = "*** IR Pass ";
const MODULE: &str = "; ModuleID = ";
const SELECTION_INPUT: &str = "*** Final LLVM Code input to ISel ***";
const MACHINE_END: &[u8] = b"# End machine code";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before a pipeline, as `-print-changed` gives it.
    Start,
    Before,
    After,
    /// After the last of code generation's IR passes.
    SelectionInput,
    /// The program's own output. See [`result_after`].
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Module,
    /// Functions or blocks, without the metadata that they name.
    Part,
    Machine,
    /// A banner alone, as for a pass that changed nothing.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dump<'a> {
    pub moment: Moment,
    /// A class, or in code generation the pass's option. See [`Dump::pass_name`].
    pub pass: &'a str,
    /// The function that the pass ran on, if the banner names one.
    pub function: Option<&'a str>,
    pub is_of_code_generation: bool,
    /// Without its line end.
    pub banner: &'a str,
    pub text: &'a str,
}

/// The dumps in `log`, in order.
pub fn dumps(log: &str) -> impl Iterator<Item = Dump<'_>> {
    let is_banner = |&at: &usize| {
        ([DUMP, SELECTION_INPUT].iter().any(|it| log[at..].starts_with(it))
            || log[at..].lines().next().is_some_and(|line| invalidating(line).is_some()))
            && !is_inside_string(&log.as_bytes()[..at])
    };
    let starts: Vec<usize> = memmem::find_iter(log.as_bytes(), OPENING).filter(is_banner).collect();
    (0..starts.len()).filter_map(move |index| {
        let text = &log[starts[index]..*starts.get(index + 1).unwrap_or(&log.len())];
        // The last line is unfinished, or is the `;` in front of the next banner.
        let text = &text[..=text.rfind('\n')?];
        Dump::read(&text[..dump_length(text.as_bytes())])
    })
}

/// The module that follows the `last` dump of `log`, as when `opt -S` writes to the same file.
pub fn result_after<'a>(log: &'a str, last: &Dump<'a>) -> Option<Dump<'a>> {
    let end = last.text.as_ptr().addr() - log.as_ptr().addr() + last.text.len();
    let text = &log[end + log[end..].find(MODULE)?..];
    let text = &text[..=text.rfind('\n')?];
    let (banner, text) = (text.lines().next()?, &text[..dump_length(text.as_bytes())]);
    let moment = Moment::End;
    Some(Dump { moment, pass: "", function: None, is_of_code_generation: false, banner, text })
}

/// The pass of a banner which says that it deleted what it ran on.
fn invalidating(banner: &str) -> Option<&str> {
    let pass = banner.strip_prefix(PASS)?.strip_suffix(" invalidated ***")?;
    // A pass manager is reported after the pass in it.
    Some(pass).filter(|pass| !pass.starts_with("PassManager<"))
}

impl<'a> Dump<'a> {
    fn read(dump: &'a str) -> Option<Dump<'a>> {
        let (banner, text) = dump.split_once('\n')?;
        let banner = banner.trim_end();
        if let Some(pass) = invalidating(banner) {
            let (moment, text) = (Moment::After, &text[..0]);
            let is_of_code_generation = false;
            return Some(Dump {
                moment,
                pass,
                function: None,
                is_of_code_generation,
                banner,
                text,
            });
        }
        let Some(rest) = banner.strip_prefix(DUMP) else {
            let (function, text) = match text.split_once('\n') {
                Some((first, rest)) if noted_function(first).is_some() => {
                    (noted_function(first), rest)
                }
                _ => (None, text),
            };
            let moment = Moment::SelectionInput;
            return Some(Dump {
                moment,
                pass: "",
                function,
                is_of_code_generation: true,
                banner,
                text,
            });
        };
        let (title, note) = rest.split_once(" ***")?;
        let (moment, title) = match title.split_once(' ')? {
            ("At", _) => (Moment::Start, ""),
            ("Before", title) => (Moment::Before, title),
            ("After", title) => (Moment::After, title),
            _ => return None,
        };
        let (pass, target) = title.split_once(" on ").unwrap_or((title, ""));
        // Code generation's passes have a description, and then their option in brackets.
        let bracketed = |text: &'a str| Some(text.strip_suffix(')')?.rsplit_once(" (")?.1);
        let is_described = target.is_empty() || !pass.contains(['<', ':']) && pass.contains(' ');
        let is_of_code_generation = moment != Moment::Start && is_described;
        let pass = match is_of_code_generation {
            true => bracketed(pass).unwrap_or(pass),
            false => pass.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-'),
        };
        let function = noted_function(note).or_else(|| function_of(target));
        Some(Dump { moment, pass, function, is_of_code_generation, banner, text })
    }

    /// The banner says that the pass changed nothing.
    pub fn is_unchanged(&self) -> bool {
        self.banner.ends_with(" omitted because no change ***")
    }

    /// Whether the pass ran on the whole module.
    pub fn is_of_module(&self) -> bool {
        self.banner.contains(" on [module]")
            || self.function.is_none() && self.content() == Content::Module
    }

    /// Whether the pass ran on a component of the call graph.
    pub fn is_of_component(&self) -> bool {
        self.banner.contains(" on (")
    }

    /// What `-passes=` takes for it.
    pub fn pass_name(&self) -> &'a str {
        pass_name(self.pass)
    }

    pub fn content(&self) -> Content {
        let text = self.text.trim_start();
        match () {
            () if text.is_empty() => Content::Nothing,
            () if text.starts_with('#') => Content::Machine,
            () if text.starts_with("; ModuleID") => Content::Module,
            () => Content::Part,
        }
    }

    /// Tells apart the modules of one log.
    pub fn module_id(&self) -> Option<&'a str> {
        self.text.trim_start().strip_prefix("; ModuleID = ")?.lines().next()
    }
}

fn noted_function(note: &str) -> Option<&str> {
    note.trim().strip_prefix("(function: ")?.strip_suffix(')')
}

/// From `f`, `(f)` or `loop %1 in function f`.
pub(crate) fn function_of(target: &str) -> Option<&str> {
    let target = target.split_once(" in function ").map_or(target, |it| it.1);
    let target = target.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(target);
    let name = target.split([' ', ',']).next()?;
    (!["", "[module]", "loop", "Loop"].contains(&name)).then_some(name)
}

/// What `-passes=` takes for the pass that dumps call `class`. One that LLVM does not come
/// with goes by its class.
pub fn pass_name(class: &str) -> &str {
    let bare = class.split('<').next().unwrap_or(class);
    pass_classes().find(|it| it.0 == bare).map_or(class, |it| it.1)
}

/// Each class with its name. A compiler, unlike `opt`, cannot be asked for them.
pub fn pass_classes() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("pass_classes.txt").lines().filter_map(|line| line.split_once(' '))
}

/// Whether the last line of `text` has an open quote. LLVM escapes quotes in strings as `\22`.
pub fn is_inside_string(text: &[u8]) -> bool {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |newline| newline + 1);
    memchr::memchr_iter(b'"', &text[line_start..]).count() % 2 == 1
}

/// Where a dump ends and the pass's own printing begins. LLVM prints a module in a fixed order:
/// globals, functions, attribute groups, metadata.
pub(crate) fn dump_length(text: &[u8]) -> usize {
    const HEAD: [&str; 8] =
        ["source_filename", "target ", "module asm", "%", "$", "@", "uselist", " (function: "];
    let (mut length, mut section, mut has_entities) = (0, 0, false);
    // What starts the last line of the body that is being read.
    let mut closing: Option<&[u8]> = None;
    for (index, line) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let starts = |prefix: &str| line.starts_with(prefix.as_bytes());
        if let Some(last) = closing {
            closing = closing.filter(|_| !line.starts_with(last));
        } else if starts("; Preheader:") || starts("; Loop:") {
            // Blocks have no end, so only what cannot be one ends them.
            let rest = &text[length..];
            let ends = [format!("\n{MODULE}"), format!("\n{PASS}")];
            let ends = ends.iter().filter_map(|end| memmem::find(rest, end.as_bytes()));
            return length + ends.min().map_or(rest.len(), |end| end + 1);
        } else if starts(MODULE) && has_entities {
            break;
        } else if starts("# Machine code") {
            (section, closing) = (4, Some(MACHINE_END));
        } else if index > 0 && !line.trim_ascii().is_empty() && !starts(";") {
            let rank = match () {
                () if HEAD.into_iter().any(starts) => 0,
                () if starts("define ") || starts("declare ") => 1,
                () if starts("attributes #") => 2,
                () if starts("!") => 3,
                () => break,
            };
            if rank < section {
                break;
            }
            has_entities |= !starts(" (function: ");
            (section, closing) = (rank, starts("define ").then_some(&b"}"[..]));
        }
        length += line.len();
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_banners_of_both_pass_managers() {
        let module = "; ModuleID = 'm'\ndefine void @f() {\n  ret void\n}\n";
        let machine = "# Machine code for function f:\nbb.0:\n  RET\n# End machine code for f.\n";
        let log = format!(
            "a.c:1: warning\n*** IR Dump At Start ***\n{module}\
             *** IR Dump After SROAPass on f omitted because no change ***\n\
             *** IR Pass PassManager<Function> on f ignored ***\n\
             ; *** IR Dump Before 7-LICMPass on loop %<unnamed loop> in function f ***\n{module}\
             ; *** IR Dump After InlinerPass on (f) ***\ndefine void @f() {{\n}}\n\
             *** IR Dump After CodeGen Prepare (codegenprepare) *** (function: f)\n{module}\n\n\
             *** Final LLVM Code input to ISel ***\n (function: f)\n{module}\
             # *** IR Dump After Machine code sinking (machine-sink) ***:\n{machine}\
             *** IR Dump After Live DEBUG_VALUE analysis (livedebugvalues) on f ***\n{machine}1 warning\n"
        );
        let expected = [
            (Moment::Start, "", None, false, Content::Module),
            (Moment::After, "sroa", Some("f"), false, Content::Nothing),
            (Moment::Before, "licm", Some("f"), false, Content::Module),
            (Moment::After, "inline", Some("f"), false, Content::Part),
            (Moment::After, "codegenprepare", Some("f"), true, Content::Module),
            (Moment::SelectionInput, "", Some("f"), true, Content::Module),
            (Moment::After, "machine-sink", None, true, Content::Machine),
            (Moment::After, "livedebugvalues", Some("f"), true, Content::Machine),
        ];
        for log in [log.replace('\n', "\r\n"), log.clone()] {
            let read = dumps(&log).map(|it| {
                (it.moment, it.pass_name(), it.function, it.is_of_code_generation, it.content())
            });
            assert_eq!(read.collect::<Vec<_>>(), expected);
        }
        assert_eq!(dumps(&log).nth(2).unwrap().text, module);
        assert_eq!(dumps(&log).last().unwrap().text, machine);
    }
}
