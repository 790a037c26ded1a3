//! Decides which tools a command line needs, and in what order.

use std::path::{Path, PathBuf};

use gangway_diagnostic::Diagnostic;

use crate::build::Build;
use crate::compile::{FortranUnit, Unit};
use crate::config::print_search_folders;
use crate::cuda;
use crate::failure::Failure;
use crate::failure::Result;
use crate::input::Input;
use crate::input::Kind;
use crate::link;
use crate::options::{Compiler, Mode, Options, Role};
use crate::scratch::producing;
use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;

pub fn build(options: &Options) -> Result<()> {
    check_files(options)?;
    let build = Build::new(options)?;
    let only_headers = options.inputs().all(|input| matches!(input.kind(options.dialect), Kind::Header))
        && options.flags(&[Role::Linker]).next().is_none();
    match options.mode {
        Mode::Link if !only_headers => {
            producing(&[options.linked_file().into()], || link::link(&build, &build.compile_sources()?))
        }
        Mode::Object | Mode::Assembly | Mode::SyntaxOnly | Mode::Preprocess
            if options.inputs().any(|input| build.compiles_itself(input)) =>
        {
            build.compile_without_linking()
        }
        Mode::Query
            if options.compiler == Compiler::Fortran
                && (options.has("-print-search-dirs") || options.has("--print-search-dirs")) =>
        {
            print_search_folders(&build)
        }
        Mode::Query if options.compiler == Compiler::Fortran => {
            build.runner.run(build.flang()?.args(options.verbose.then_some("-v")).args(options.flags(&[Role::Mode])))
        }
        _ => build.runner.run(&mut build.clang_on(&options.inputs().cloned().map(Some).collect::<Vec<_>>())),
    }
}

pub fn output_or(options: &Options, default: PathBuf) -> PathBuf {
    options.output.clone().unwrap_or(default)
}

/// Refuses, before any file is touched, a command that cannot succeed.
fn check_files(options: &Options) -> Result<()> {
    if options.mode == Mode::Query {
        return Ok(());
    }
    let refuse = |message: String| Err(Diagnostic::error(message).into());
    if options.inputs().next().is_none() && options.flags(&[Role::Linker]).next().is_none() {
        return refuse("no input files".into());
    }
    let identity = |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    let output = options.output.as_deref().or((options.mode == Mode::Link).then_some(Path::new("a.out")));
    let output = output.and_then(identity);
    let mut sources = 0;
    for input in options.inputs() {
        let name = input.path.display();
        match input.kind(options.dialect) {
            Kind::Source(_) | Kind::Preprocessed(_) | Kind::Fortran | Kind::Cuda => sources += 1,
            _ => sources += usize::from(input.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("s"))),
        }
        if output.is_some() && identity(&input.path) == output {
            return refuse(format!("the output would overwrite the input `{name}`"));
        }
    }
    if sources > 1 && options.output.is_some() && matches!(options.mode, Mode::Object | Mode::Assembly) {
        return refuse("`-o` names one file, but `-c` and `-S` make one for each source".into());
    }
    Ok(())
}

impl Build<'_> {
    fn compile_without_linking(&self) -> Result<()> {
        let others = self.compile_sources()?;
        if others.iter().all(Option::is_none) { Ok(()) } else { self.runner.run(&mut self.clang_on(&others)) }
    }

    /// Compiles Fortran, CUDA, and the inputs that may hold directives. Returns, for each input, what is left for clang.
    fn compile_sources(&self) -> Result<Vec<Option<Input>>> {
        let options = self.options;
        let (mut left, mut names, mut failed) = (Vec::new(), HashSet::new(), false);
        for input in options.inputs() {
            let kind = input.kind(options.dialect);
            if !self.compiles_itself(input) {
                left.push(Some(input.clone()));
                continue;
            }
            let mut name = OsString::from(input.path.file_stem().unwrap_or_default());
            while !names.insert(name.clone()) {
                name.push("+");
            }
            let output = match (options.mode, options.has("-emit-llvm")) {
                (Mode::Object, bitcode) => output_or(options, input.derived(if bitcode { "bc" } else { "o" })),
                (Mode::Assembly, text) => output_or(options, input.derived(if text { "ll" } else { "s" })),
                _ => self.scratch.file(&name, "o"),
            };
            let compiled = match kind {
                Kind::Source(dialect) | Kind::Preprocessed(dialect) => {
                    let preprocessed = matches!(kind, Kind::Preprocessed(_));
                    Unit { build: self, input, dialect, preprocessed, name }.compile(&output)
                }
                Kind::Cuda => cuda::compile(self, input, &output),
                _ => FortranUnit::new(self, input, name)?.compile(&output),
            };
            // Like cc, report the errors of every source before giving up.
            if let Err(failure) = compiled {
                failed = true;
                if let Failure::Messages(messages) = failure {
                    messages.iter().for_each(Diagnostic::emit);
                }
            }
            left.push((options.mode == Mode::Link).then_some(Input { path: output, language: None }));
        }
        if failed { Err(Failure::Reported) } else { Ok(left) }
    }
}
