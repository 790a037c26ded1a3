//! Tells users about their installation, and profiles their programs.

use std::path::PathBuf;
use std::process::ExitCode;

use gangway_diagnostic::Diagnostic;
use gangway_driver::config::Config;
use gangway_driver::tools::{self, Llvm, Missing};
use gangway_driver::{print, profile, shims, version};

const HELP: &str = "\
usage: gangway COMMAND

  info        List the tools and devices found, and how to get what is missing
  config      Print what another compiler needs to link Gangway's objects:
                --libs, --cflags, or --pkg-config-path for the folder of gangway.pc
  profile     Run a program and tell where its time went; see `gangway profile --help`
  shims DIR   Put nvc, nvc++, nvfortran and the pg* names in a folder
  --help      Print this text
  --version   Print the version

The compilers are gwcc, gwcxx and gwfc.
";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match arguments.join(" ").as_str() {
        "info" => print(&info()),
        "" | "help" | "-h" | "--help" => print(HELP),
        "--version" => print(&version("gangway")),
        _ if arguments[0] == "profile" => return profile::main(std::env::args_os().skip(2)),
        _ if arguments[0] == "config" => return finish(config(&arguments[1..])),
        _ if arguments[0] == "shims" => {
            return finish(match &Vec::from_iter(std::env::args_os().skip(2))[..] {
                [folder] if !arguments[1].starts_with('-') => shims::make(folder.as_ref()),
                _ => Err("`gangway shims` takes one folder".into()),
            });
        }
        unknown => {
            Diagnostic::error(format!("unknown command `{unknown}`")).help("try `gangway info`").emit();
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn finish(outcome: Result<String, String>) -> ExitCode {
    let printed = outcome.map(|text| print(&text)).map_err(|problem| Diagnostic::error(problem).emit());
    if printed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn config(questions: &[String]) -> Result<String, String> {
    let usage = || String::from("`gangway config` takes --libs, --cflags or --pkg-config-path");
    let config = Config::new()?;
    let answers = questions.iter().map(|question| match question.as_str() {
        "--libs" => Ok(config.libs()),
        "--cflags" => Ok(config.cflags()),
        "--pkg-config-path" => Ok(config.pkg_config_folder()?.display().to_string()),
        _ => Err(usage()),
    });
    let answers = answers.collect::<Result<Vec<_>, _>>()?;
    if answers.is_empty() { Err(usage()) } else { Ok(answers.join(" ") + "\n") }
}

fn info() -> String {
    let tools = [
        tool("clang", Llvm::find().map(|llvm| llvm.clang())),
        tool("flang", Llvm::find().and_then(|llvm| llvm.flang())),
        tool("libLLVM", Llvm::find().and_then(|llvm| llvm.library())),
        tool("back end", tools::backend()),
        tool("libdevice", tools::libdevice()),
        tool("ptxas", tools::ptxas()),
        tool("nvcc", tools::nvcc()),
    ];
    let devices: String = gangway::describe_devices().lines().map(|line| format!("  {line}\n")).collect();
    format!("{}\nTools\n{}\nDevices\n{devices}", version("gangway"), tools.concat())
}

fn tool(name: &str, found: Result<PathBuf, Missing>) -> String {
    match found {
        Ok(path) => format!("  {name:<10} {}\n", path.display()),
        Err(Missing { problem, remedy }) => format!("  {name:<10} missing: {problem}\n  {:<10} {remedy}\n", ""),
    }
}
