//! The C compiler.

fn main() -> std::process::ExitCode {
    gangway_driver::compiler_main("gwcc", gangway_driver::Dialect::C)
}
