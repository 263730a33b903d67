//! The command line.

mod apply;
mod audit;
mod baseline;
mod batch;
mod blame;
mod check;
mod gate;
mod generate;
mod input;
mod options;
mod output;
mod passes;
mod preview;
mod reduce;
mod report;
pub mod status;
mod test;
mod update;
mod why;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use self::status::{Status, complain};

const EXAMPLES: &str = "\
Examples:
  irlens check build/                          diagnostics for every .ll file in a folder
  irlens preview a.ll -p mem2reg,loop-rotate   what the built-in passes do, and to which variables
  irlens preview a.ll -p sroa --opt opt-22     the same with your own LLVM
  irlens apply a.ll -p mem2reg -o b.ll
  irlens blame build/ -p 'default<O2>'         which pass breaks which variable, ranked
  irlens why a.c:22 idx -- clang -g -O2 a.c    why a debugger says <optimized out>, or lies
  irlens test tests/                           run lit tests, with no lit and no shell
  irlens reduce a.ll -p 'default<O2>'          the first warning as a small lit test

Exit status: 0 with no warning or error, 1 with some, 2 when the job could not be done.";

/// A language server and checker for LLVM IR, with pass previews that audit debug info.
///
/// With no command, it serves LSP on standard input and output.
#[derive(Parser)]
#[command(name = "irlens", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Args)]
struct Serve {
    /// Use standard input and output, which is the only transport
    #[arg(long)]
    stdio: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve LSP on standard input and output
    Lsp(Serve),
    /// Print the diagnostics of files and folders
    Check(check::Check),
    /// Show the diff that a pipeline makes, and what it does to debug info
    Preview(preview::Preview),
    /// Print the module after a pipeline
    Apply(apply::Apply),
    /// Run two versions of a module, and report what a debugger would now get wrong
    Audit(audit::Audit),
    /// Audit after every pass, and name the pass behind each finding
    Blame(blame::Blame),
    /// Say what a debugger shows of a variable on a source line, and why
    Why(why::Why),
    /// Run lit tests with your opt and FileCheck, and audit them
    Test(test::Test),
    /// Shrink a finding to a lit test
    Reduce(reduce::Reduce),
    /// List the passes of each engine
    Passes(passes::Passes),
    /// Print the completions for a shell
    Completions(generate::Completions),
    /// Write the manual pages into a folder
    Manual(generate::Manual),
}

pub fn run() -> ExitCode {
    let result = match Cli::parse().command {
        None | Some(Command::Lsp(_)) => crate::lsp::serve(),
        Some(Command::Check(command)) => command.run(),
        Some(Command::Preview(command)) => command.run(),
        Some(Command::Apply(command)) => command.run(),
        Some(Command::Audit(command)) => command.run(),
        Some(Command::Blame(command)) => command.run(),
        Some(Command::Why(command)) => command.run(),
        Some(Command::Test(command)) => command.run(),
        Some(Command::Reduce(command)) => command.run(),
        Some(Command::Passes(command)) => command.run(),
        Some(Command::Completions(command)) => command.run(Cli::command()),
        Some(Command::Manual(command)) => command.run(Cli::command()),
    };
    let status = result.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, needs no message.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            complain("error", &format!("{error:#}"));
        }
        Status::Failed
    });
    ExitCode::from(status as u8)
}
