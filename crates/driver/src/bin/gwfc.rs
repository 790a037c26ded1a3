//! The Fortran compiler.

fn main() -> std::process::ExitCode {
    gangway_driver::compiler_main(gangway_driver::Compiler::Fortran)
}
