//! The C++ compiler.

fn main() -> std::process::ExitCode {
    gangway_driver::compiler_main("gwcxx", gangway_driver::Dialect::Cxx)
}
