//! `irlens why`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressDrawTarget};
use irlens_driver::Cancel;
use irlens_driver::why::{Answer, Answers, Inquiry, Moment, Question, State, WhyOptions};
use serde_json::json;

use super::output::print;
use super::status::{Status, complain, printable};

const EXAMPLES: &str = "\
Examples:
  irlens why mat.c:22 idx -- clang -g -O2 -c mat.c
  irlens why mat.c:22                  all variables, compiled as compile_commands.json says
  irlens why main.rs:9 total --in-call -- rustc -g -O main.rs

Exit status: 1 for a wrong value, 2 when there is no answer, and otherwise 0.";

/// Work that is over by then shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
/// Where standard error is no terminal, work that takes longer than this says what it is doing.
const PATIENCE_OF_A_LOG: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Why {
    /// A line of a C, C++ or Rust file. For an `.ll` file, a line of its source
    #[arg(value_name = "FILE:LINE", value_parser = Place::parse)]
    place: Place,
    /// [default: all that are in scope]
    variable: Option<String>,
    #[command(flatten)]
    compile: CompileOptions,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Args)]
pub struct CompileOptions {
    /// Ask about the frame of a call made on the line, as in a backtrace, and not a breakpoint
    #[arg(long)]
    in_call: bool,
    /// The clang or rustc command [default: that in compile_commands.json, or else `-g -O2`]
    #[arg(last = true, value_name = "COMPILE COMMAND")]
    command: Vec<String>,
}

#[derive(Clone)]
pub struct Place {
    pub file: PathBuf,
    line: u32,
}

impl Place {
    /// A column after the line, as compilers print it, is ignored.
    pub fn parse(text: &str) -> Result<Place> {
        let split = |text: &'_ str| {
            let (file, number) = text.rsplit_once(':')?;
            Some((file.to_owned(), number.parse::<u32>().ok()?))
        };
        let place = split(text).map(|it| split(&it.0).unwrap_or(it));
        let (file, line) = place
            .filter(|it| !it.0.is_empty() && it.1 > 0)
            .ok_or_else(|| anyhow!("give a file and a line, as in `mat.c:22`"))?;
        Ok(Place { file: file.into(), line })
    }
}

impl CompileOptions {
    pub fn is_empty(&self) -> bool {
        !self.in_call && self.command.is_empty()
    }

    pub fn ask(
        &self,
        place: &Place,
        variable: Option<&str>,
        options: WhyOptions<'_>,
    ) -> Result<(Inquiry, Answers)> {
        let moment = if self.in_call { Moment::InCall } else { Moment::Breakpoint };
        let mut inquiry = Inquiry::new(&place.file, &self.command, options)?;
        let answers = inquiry.ask(Question { line: place.line, variable, moment }, options)?;
        Ok((inquiry, answers))
    }
}

/// Runs `work`, and once it has taken a while shows what it says that it is doing.
fn with_progress<T>(work: impl FnOnce(&(dyn Fn(&str) + Sync)) -> T) -> T {
    let spinner = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden());
    let (done, is_done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let spinner = &spinner;
        scope.spawn(move || {
            let waits = |time| is_done.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
            if waits(PATIENCE) {
                spinner.set_draw_target(ProgressDrawTarget::stderr());
            }
            let mut told = String::new();
            while waits(Duration::from_millis(100)) {
                spinner.tick();
                let is_due = spinner.is_hidden() && spinner.elapsed() > PATIENCE_OF_A_LOG;
                if is_due && told != spinner.message() {
                    told = spinner.message();
                    complain("working", &told);
                }
            }
            spinner.finish_and_clear();
        });
        let _done = done;
        work(&|words| spinner.set_message(words.to_owned()))
    })
}

impl Why {
    pub fn run(&self) -> Result<Status> {
        let cancel = &Cancel::default();
        let (Answers { answers, notes }, reduce) = with_progress(|progress| {
            let (_, found) = self.compile.ask(
                &self.place,
                self.variable.as_deref(),
                WhyOptions { cancel, progress },
            )?;
            let only = found.answers.first().filter(|_| self.variable.is_some());
            let reduce =
                only.filter(|it| it.can_be_reduced(cancel)).map(|it| self.reduce_command(it));
            anyhow::Ok((found, reduce))
        })?;
        print(|out| match (self.format, &answers[..], &self.variable) {
            (Format::Json, [answer], Some(_)) => {
                let mut answer = json!(answer);
                (answer["reduce"], answer["notes"]) = (json!(reduce), json!(notes));
                writeln!(out, "{answer:#}")
            }
            (Format::Json, ..) => {
                writeln!(out, "{:#}", json!({ "variables": answers, "notes": notes }))
            }
            (Format::Text, [answer], Some(_)) => write_answer(out, answer, reduce.as_deref()),
            (Format::Text, [], _) => writeln!(out, "no variable is in scope there"),
            (Format::Text, ..) => answers.iter().try_for_each(|answer| {
                writeln!(out, "{}", printable(&answer.message.replace('\n', "\n    ")))
            }),
        })?;
        if self.format == Format::Text {
            notes.iter().for_each(|note| complain("note", note));
        }
        let is_wrong = answers.iter().any(|it| it.state == State::Wrong);
        Ok(if is_wrong { Status::Problems } else { Status::Clean })
    }

    fn reduce_command(&self, answer: &Answer) -> String {
        let place = format!("{}:{}", self.place.file.display(), self.place.line);
        let CompileOptions { in_call, command } = &self.compile;
        let mut words = vec!["irlens", "reduce", &place, "--variable", &answer.variable];
        words.extend(in_call.then_some("--in-call"));
        words.extend((!command.is_empty()).then_some("--"));
        words.extend(command.iter().map(String::as_str));
        irlens_driver::command_line(
            words[0].as_ref(),
            &words[1..].iter().map(|&it| it.to_owned()).collect::<Vec<_>>(),
        )
    }
}

fn write_answer(out: &mut dyn Write, answer: &Answer, reduce: Option<&str>) -> std::io::Result<()> {
    writeln!(out, "{}", printable(&answer.message))?;
    for excerpt in &answer.evidence {
        writeln!(out, "\n{}:", printable(&excerpt.title))?;
        excerpt.lines.iter().try_for_each(|line| writeln!(out, "    {}", printable(line)))?;
    }
    reduce.iter().try_for_each(|it| writeln!(out, "\nto reduce it to a test: {}", printable(it)))
}
