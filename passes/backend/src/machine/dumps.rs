//! The dumps of a compilation, and a variable's way through them.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::{Cause, Loss};
use super::code::{Code, Instruction};
use super::holding::ending;
use super::question::{Point, Question};
use super::reaching::{coming, reaching};
use crate::stop::{State, Stop, Variable};

/// The pass that works out which register or stack slot holds each variable where.
const LOCATING_PASS: &str = "livedebugvalues";

/// How much the compiler is to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Three dumps of each function. They give every cause but the name of a guilty pass.
    Ends,
    /// About a hundred. Worth a second compile if [`Cause::wants_every_pass`].
    EveryPass,
}

impl Detail {
    /// LLVM's options, each to follow `-mllvm` or `-Cllvm-args=`. They add to other `-print-after`
    /// lists. Add `-filter-print-funcs` with the [`Stop::function`]s to get less.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Detail::Ends => {
                &["-print-after=finalize-isel,livedebugvalues", "-print-before=livedebugvalues"]
            }
            Detail::EveryPass => &["-print-after-all"],
        }
    }
}

/// The machine code in a compiler's log. A dump is parsed when it is first needed.
pub struct Dumps<'a> {
    functions: FxHashMap<&'a str, Vec<Dump<'a>>>,
}

struct Dump<'a> {
    /// The pass that it follows. None for a dump before a pass.
    pass: Option<&'a str>,
    text: &'a str,
    code: OnceCell<Code<'a>>,
}

impl<'a> Dump<'a> {
    fn code(&self) -> &Code<'a> {
        self.code.get_or_init(|| Code::parse(self.text))
    }
}

impl<'a> Dumps<'a> {
    /// Whatever else the log holds is skipped, dumps of IR included.
    pub fn new(log: &'a str) -> Self {
        const START: &str = "\n# Machine code for function ";
        let end_finder = memchr::memmem::Finder::new("\n# End machine code");
        let mut functions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for start in memchr::memmem::find_iter(log.as_bytes(), START) {
            let banner = log[..start].rsplit('\n').next().unwrap_or_default();
            let text = &log[start + START.len()..];
            let (Some((name, _)), Some(end)) =
                (text.split_once(": "), end_finder.find(text.as_bytes()))
            else {
                continue;
            };
            let argument = banner.rsplit_once('(').and_then(|(_, rest)| rest.split(')').next());
            let pass = argument.filter(|_| banner.contains("IR Dump After"));
            // A leading \x01 keeps a name from being mangled for the platform.
            let dump = Dump { pass, text: &text[..end], code: OnceCell::new() };
            functions.entry(name.trim_start_matches('\x01')).or_default().push(dump);
        }
        Dumps { functions }
    }

    /// Why a variable that had a value at the end of IR is not shown at a stop.
    pub fn explain(&self, stop: &Stop, variable: &Variable) -> Loss {
        if variable.state == State::Junk {
            return Loss { cause: Cause::CalleeOverwrites, evidence: Vec::new() };
        }
        if variable.is_unreadable {
            return Loss { cause: Cause::Unreadable, evidence: Vec::new() };
        }
        let untraced = || Loss {
            cause: Cause::Untraced { after: variable.ended_after },
            evidence: Vec::new(),
        };
        self.trace(stop, variable).unwrap_or_else(untraced)
    }

    fn trace(&self, stop: &Stop, variable: &Variable) -> Option<Loss> {
        let dumps = self.functions.get(stop.function.as_str())?;
        let located = dumps.iter().position(|dump| dump.pass == Some(LOCATING_PASS))?;
        let history = History { earlier: &dumps[..located], located: dumps[located].code() };
        let mut question = Question::new(stop, variable);
        let mut bits: Vec<u64> = match &variable.state {
            State::Partial(missing) => missing.iter().map(|field| field.bits.start).collect(),
            _ => {
                let records =
                    dumps[0].code().instructions().filter_map(|it| question.record_of_variable(it));
                records.map(|record| record.bits.start).chain([0]).collect()
            }
        };
        bits.sort_unstable();
        bits.dedup();
        // A fragment that the machine code never had may have been lost in IR, so the others go first.
        let mut unselected = None;
        for bit in bits {
            question.bit = bit;
            match history.follow(&question)? {
                loss if loss.cause == Cause::NotSelected => _ = unselected.get_or_insert(loss),
                loss => return Some(loss),
            }
        }
        unselected
    }
}

/// The dumps of one function up to the locating pass, and the code after it.
struct History<'d, 'a> {
    earlier: &'d [Dump<'a>],
    located: &'d Code<'a>,
}

impl History<'_, '_> {
    fn follow(&self, question: &Question) -> Option<Loss> {
        // Copies of an instruction look alike in a dump, but the DWARF has said that this one lacks the value.
        let points = question.final_points(self.located);
        let lacks_value = |point: &&Point| {
            ending(self.located, **point, question).loss.cause != Cause::NotWritten
        };
        let stop = *points.iter().find(lacks_value).or(points.first())?;
        let origin = self.located.blocks[stop.block].origin;
        // Records vanish and return around register allocation, so the search runs from the end.
        let mut without: Option<(usize, Loss)> = None;
        let mut was_set_aside = false;
        for (index, dump) in self.earlier.iter().enumerate().rev() {
            let code = dump.code();
            let Some(point) = question.earlier_point(code, origin) else { continue };
            let found = reaching(code, point, question);
            if !found.has_value {
                let late = coming(code, point, question).filter(|_| found.records.is_empty());
                let ended = found
                    .records
                    .iter()
                    .filter(|it| it.record.as_ref().is_some_and(|it| !it.has_value()));
                let evidence = ended.copied().chain(late).take(1).map(Instruction::brief).collect();
                let cause = if late.is_some() { Cause::Late } else { Cause::NotSelected };
                was_set_aside = !code.instructions().any(|it| it.record.is_some());
                without = Some((index, Loss { cause, evidence }));
                continue;
            }
            return Some(match without {
                None => self.held(question, stop),
                // The allocator brings a record back only where its register is live.
                Some(_) if was_set_aside => {
                    Loss { cause: Cause::HeldNowhere { after: None }, evidence: Vec::new() }
                }
                Some((first, loss)) => {
                    // With dumps between that lack the stop, no one pass can be named.
                    if first != index + 1 {
                        return None;
                    }
                    Loss { cause: Cause::Dropped { pass: self.pass_before(first) }, ..loss }
                }
            });
        }
        without.map(|(_, loss)| loss)
    }

    fn held(&self, question: &Question, stop: Point) -> Loss {
        let ending = ending(self.located, stop, question);
        let deleted = ending.unresolved.iter().find_map(|&number| self.deletion(number));
        match deleted {
            Some((pass, instruction)) => Loss {
                cause: Cause::Deleted { pass },
                evidence: [vec![instruction], ending.loss.evidence].concat(),
            },
            None => ending.loss,
        }
    }

    /// The pass after which the instruction with this number was gone for good, and the instruction.
    fn deletion(&self, number: u32) -> Option<(Option<String>, String)> {
        let find = |dump: &Dump| {
            dump.code()
                .instructions()
                .find(|it| it.number() == Some(number))
                .map(Instruction::brief)
        };
        let (last, instruction) =
            self.earlier.iter().enumerate().rev().find_map(|(at, it)| Some((at, find(it)?)))?;
        let numbers = |dump: &Dump| {
            dump.code().instructions().filter_map(Instruction::number).collect::<FxHashSet<_>>()
        };
        // A pass that puts another instruction in its place gives that a new number, and notes the
        // pair in a table that no dump shows. So a pass that made new numbers is not accused.
        let may_be_renumbered =
            !numbers(self.earlier.get(last + 1)?).is_subset(&numbers(&self.earlier[last]));
        (!(may_be_renumbered && self.has_every_pass()))
            .then(|| (self.pass_before(last + 1), instruction))
    }

    fn has_every_pass(&self) -> bool {
        self.earlier.len() > 2
    }

    /// The pass that alone turned the dump before into this one.
    fn pass_before(&self, index: usize) -> Option<String> {
        self.earlier[index].pass.filter(|_| self.has_every_pass()).map(str::to_owned)
    }
}
