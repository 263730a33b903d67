//! `irlens passes`.

use anyhow::Result;
use clap::{Args, ValueEnum};
use irlens_driver::EngineKind;

use super::options::LlvmOptions;
use super::output;
use super::status::{Status, printable};

#[derive(Args)]
pub struct Passes {
    #[command(flatten)]
    llvm: LlvmOptions,
    /// How to print the list
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Passes {
    pub fn run(&self) -> Result<Status> {
        let settings = self.llvm.settings();
        // Having no LLVM is fine, but not the lack of one that was asked for.
        if settings.names_opt() {
            settings.find_opt()?;
        }
        let list = irlens_driver::Passes::list(&settings);
        output::print(|out| {
            if self.format == Format::Json {
                serde_json::to_writer(&mut *out, &list)?;
                return writeln!(out);
            }
            let of_opt = match (&list.opt, &list.opt_problem) {
                (Some(opt), _) => format!("\nPasses of LLVM {} ({}):", opt.version, opt.path),
                (None, problem) => format!("\nNo LLVM: {}", problem.as_deref().unwrap_or_default()),
            };
            for (engine, heading) in
                [(EngineKind::Builtin, "Built-in passes:"), (EngineKind::Opt, &of_opt)]
            {
                writeln!(out, "{}", printable(heading))?;
                for pass in list.passes.iter().filter(|pass| pass.engine == engine) {
                    writeln!(
                        out,
                        "  {:24} {}",
                        printable(&pass.name),
                        printable(&pass.description)
                    )?;
                }
            }
            Ok(())
        })?;
        Ok(Status::Clean)
    }
}
