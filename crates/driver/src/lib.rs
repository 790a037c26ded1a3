//! The commands that users type: flags, the list of stages, and linking.
//!
//! The driver never links LLVM. It finds clang and the back end and starts them, so a missing LLVM gets a message.

mod build;
mod compile;
mod failure;
pub mod flags;
mod input;
mod link;
mod options;
mod process;
mod runtime;
mod scratch;
pub mod tools;

use std::io::Write;
use std::process::ExitCode;

use failure::{Failure, Result};
pub use gangway_frontend::c::Dialect;
use options::{Mode, Options};

/// The whole of `gwcc` or `gwcxx`.
pub fn compiler_main(name: &str, dialect: Dialect) -> ExitCode {
    let result = run(name, dialect);
    process::die_if_interrupted();
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => {}
        Err(Failure::Messages(messages)) => messages.iter().for_each(|message| message.emit()),
    }
    ExitCode::FAILURE
}

fn run(name: &str, dialect: Dialect) -> Result<()> {
    let options = flags::parse(std::env::args_os().skip(1), dialect)?;
    match options.mode {
        Mode::Help => print(&flags::help(name)),
        Mode::Version => print(&version(name)),
        _ => build::build(&options)?,
    }
    Ok(())
}

pub fn version(name: &str) -> String {
    let (version, llvm) = (env!("CARGO_PKG_VERSION"), tools::LLVM_MAJOR);
    format!("{name} (Gangway) {version}\nAn open OpenACC compiler, using clang and LLVM {llvm}.\n")
}

/// Writes to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}
