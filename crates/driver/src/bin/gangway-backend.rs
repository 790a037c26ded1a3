//! The back end, which the compilers start.

fn main() -> std::process::ExitCode {
    gangway_codegen::main()
}
