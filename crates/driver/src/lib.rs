//! The commands that users type: flags, the list of stages, and linking.
//!
//! The driver never links LLVM. It finds clang and the back end and starts them, so a missing LLVM gets a message.

mod build;
mod compile;
pub mod config;
mod cuda;
mod failure;
pub mod flags;
mod heap;
mod input;
mod liberties;
mod link;
mod options;
mod process;
pub mod profile;
mod relink;
mod runtime;
mod scratch;
pub mod shims;
mod stages;
mod startup;
pub mod tools;

use std::process::ExitCode;

use gangway_diagnostic::Diagnostic;
pub use gangway_frontend::c::Dialect;
pub use options::Compiler;
use options::Mode;
pub use process::print;

use failure::{Failure, Result};

/// The whole of `gwcc`, `gwcxx` or `gwfc`.
pub fn compiler_main(compiler: Compiler) -> ExitCode {
    let result = run(compiler);
    process::die_if_interrupted();
    result.inspect_err(Failure::emit).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(compiler: Compiler) -> Result<()> {
    let name = compiler.name();
    let options = flags::parse(std::env::args_os().skip(1), compiler)?;
    options.warnings.iter().filter(|_| !options.has("-w")).for_each(Diagnostic::emit);
    match options.mode {
        Mode::Help => print(&flags::help(name)),
        Mode::Version => print(&version(name)),
        _ => stages::build(&options)?,
    }
    Ok(())
}

/// Meson tells compilers apart by the words in this text, and takes the first number that stands alone for that compiler's
/// version. libtool learns how to make a shared library of Fortran from the name in the last line.
pub fn version(name: &str) -> String {
    let (version, llvm) = (env!("CARGO_PKG_VERSION"), tools::LLVM_MAJOR);
    format!(
        "{name}, on clang and flang {llvm}.1 (Gangway) {version}\nAn open OpenACC compiler.\n\
         It takes the flags of NVIDIA's compilers, which were once the Portland Group's.\n"
    )
}
