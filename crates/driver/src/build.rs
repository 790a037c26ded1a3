//! Decides which tools a command line needs, and in what order.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::IsTerminal;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use gangway_diagnostic::Diagnostic;

use crate::compile::{self, FortranUnit, Unit};
use crate::failure::{Failure, Result, cannot};
use crate::input::{Input, Kind};
use crate::options::{Argument, Mode, Role};
use crate::process::{self, Runner};
use crate::runtime::Runtime;
use crate::scratch::{Scratch, producing, write_whole};
use crate::tools::Llvm;
use crate::{Compiler, Dialect, Options, cuda, link, tools};

/// The version of the standard, 3.3.
pub const OPENACC_MACRO: &str = "-D_OPENACC=202211";

/// CMake finds OpenACC only for the compilers that it knows, so we pass for NVIDIA's. They come before the user's flags.
pub const IDENTITY: [&str; 5] = [
    "-D__GANGWAY__=1",
    "-D__NVCOMPILER=1",
    "-D__NVCOMPILER_MAJOR__=25",
    "-D__NVCOMPILER_MINOR__=1",
    "-D__NVCOMPILER_PATCHLEVEL__=0",
];

/// Headers ask this once they see `__NVCOMPILER`. The number is `acc_device_not_host`.
const IS_DEVICE_CODE: &str = "-D__builtin_is_device_code()=__extension__ ({ extern int gangway_on_device(int) \
                              __asm__(\"acc_on_device\"); gangway_on_device(3) != 0; })";

/// libtool records each `.o` that it sees in a link, to name it in later ones. So our own objects have another suffix.
const OWN_OBJECT: &str = "elf";

/// What every stage shares.
pub struct Build<'a> {
    pub options: &'a Options,
    pub llvm: Llvm,
    pub runner: Runner,
    pub runtime: Runtime,
    pub scratch: Scratch,
    cuda_headers: Option<PathBuf>,
    has_restrict: bool,
}

pub fn build(options: &Options) -> Result<()> {
    check_files(options)?;
    let llvm = Llvm::find()?;
    process::catch_interrupts()?;
    let scratch = Scratch::new()?;
    let runtime = Runtime::unpack(scratch.path())?;
    let cuda_headers = options.cuda.then(tools::cuda_headers).transpose()?;
    let (runner, has_restrict) = (Runner { verbose: options.verbose }, compile::wants_restrict(options));
    let build = Build { options, llvm, runner, runtime, scratch, cuda_headers, has_restrict };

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
            crate::config::print_search_folders(&build)
        }
        Mode::Query if options.compiler == Compiler::Fortran => {
            build.runner.run(build.flang()?.args(options.verbose.then_some("-v")).args(options.flags(&[Role::Mode])))
        }
        _ => build.runner.run(&mut build.clang_on(&options.inputs().cloned().map(Some).collect::<Vec<_>>())),
    }
}

fn output_or(options: &Options, default: PathBuf) -> PathBuf {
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
        if input.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cuf")) && input.language.is_none() {
            return refuse(format!(
                "`{name}` is CUDA Fortran, which is not supported; write its kernels in OpenACC or CUDA C"
            ));
        }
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
    pub fn links_fortran(&self) -> bool {
        let options = self.options;
        let has_source = options.inputs().any(|input| matches!(input.kind(options.dialect), Kind::Fortran));
        options.compiler == Compiler::Fortran || options.fortran_libraries || has_source
    }

    /// Whether an input goes through our own stages, and not straight to clang.
    fn compiles_itself(&self, input: &Input) -> bool {
        let options = self.options;
        match input.kind(options.dialect) {
            Kind::Fortran | Kind::Cuda => true,
            Kind::Header | Kind::Other => false,
            // Several files of output would each need a name, and a make rule has no directive.
            Kind::Source(_) if options.mode == Mode::Preprocess => {
                let is_alone = options.output.is_none() || options.inputs().count() == 1;
                options.models.openacc && is_alone && !["-M", "-MM", "-dM"].iter().any(|flag| options.has(flag))
            }
            _ if options.mode == Mode::Preprocess => false,
            // The linker may run more than once.
            _ if options.mode == Mode::Link && input.is_stdin() => true,
            Kind::Source(dialect) | Kind::Preprocessed(dialect) => {
                options.offloads()
                    || compile::stages_plain(options)
                    || dialect == Dialect::C && compile::has_old_inline(options, input)
            }
        }
    }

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

    pub fn clang(&self) -> Command {
        let mut command = self.compiler(self.llvm.clang());
        if matches!(self.options.dialect, Dialect::Cxx) {
            command.arg("--driver-mode=g++");
        }
        command
    }

    /// clang for the user's own sources, which accepts what nvc does. The user's flags follow, and so win.
    pub fn lenient_clang(&self) -> Command {
        let mut command = self.clang();
        command.arg("--start-no-unused-arguments").args(IDENTITY).arg("-I").arg(self.runtime.first_headers());
        command.args(self.has_restrict.then_some("-Drestrict=__restrict"));
        command.arg(if self.options.offloads() { IS_DEVICE_CODE } else { "-D__builtin_is_device_code()=0" });
        command.args(compile::liberties(self.options)).arg("--end-no-unused-arguments");
        command
    }

    /// Compiles a C or assembly source of ours for the link.
    pub fn own_object(&self, name: &str, suffix: &str, text: &str, flags: &[&OsStr]) -> Result<PathBuf> {
        let source = self.scratch.path().join(format!("gangway.{name}.{suffix}"));
        let object = source.with_extension(OWN_OBJECT);
        std::fs::write(&source, text).map_err(cannot("write", &source))?;
        let mut command = self.compiler(self.llvm.clang());
        self.runner.run(command.args(["-c", "-fPIC"]).args(flags).arg(source).arg("-o").arg(&object))?;
        Ok(object)
    }

    /// As [`Build::own_object`], for a text that includes no file of this build. It is kept beside the runtime.
    pub fn lasting_object(&self, name: &str, text: &str, flags: &[&OsStr]) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (text, flags, self.llvm.clang()).hash(&mut hasher);
        let kept = self.runtime.folder().join(format!("lib/{name}-{:016x}.{OWN_OBJECT}", hasher.finish()));
        if kept.is_file() {
            return Ok(kept);
        }
        let made = self.own_object(name, "c", text, flags)?;
        // A cache may have been filled and then made read-only.
        Ok(std::fs::read(&made).and_then(|bytes| write_whole(&kept, &bytes, 0o600)).map_or(made, |()| kept))
    }

    pub fn flang(&self) -> Result<Command> {
        Ok(self.compiler(self.llvm.flang()?))
    }

    fn compiler(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        // Its messages reach the terminal through a pipe.
        let plain = std::env::var_os("NO_COLOR").is_some() || std::env::var_os("TERM").is_none_or(|it| it == "dumb");
        if std::io::stderr().is_terminal() && !plain {
            command.arg("-fcolor-diagnostics");
        }
        command.env("TMPDIR", self.scratch.path());
        command
    }

    /// What every run of the preprocessor needs, after the user's own flags.
    pub fn preprocessor_flags(&self) -> Vec<OsString> {
        let mut flags = vec!["--start-no-unused-arguments".into(), "-isystem".into(), self.runtime.headers().into()];
        flags.extend(self.options.models.openacc.then(|| OPENACC_MACRO.into()));
        if let Some(folder) = &self.cuda_headers {
            flags.extend([
                "-D_CUDA".into(),
                "-isystem".into(),
                folder.into(),
                "-isystem".into(),
                folder.join("cccl").into(),
            ]);
        }
        flags.push("--end-no-unused-arguments".into());
        flags
    }

    /// The user's own command line, with each input replaced by its entry in `inputs`.
    pub fn clang_on(&self, inputs: &[Option<Input>]) -> Command {
        let options = self.options;
        let mut command = self.lenient_clang();
        command.args(options.verbose.then_some("-v"));
        if options.offloads() || self.links_fortran() || options.inputs().any(|input| self.compiles_itself(input)) {
            // Flags meant for the sources that have been compiled already.
            command.arg("-Qunused-arguments");
        }
        let (mut inputs, mut language) = (inputs.iter(), None);
        for argument in &options.arguments {
            match argument {
                Argument::Flag(Role::Fortran, _) => {}
                Argument::Flag(_, words) => _ = command.args(words),
                Argument::Input(_) => {
                    let Some(Some(input)) = inputs.next() else { continue };
                    if language != input.language.as_deref() {
                        language = input.language.as_deref();
                        command.args(["-x", language.unwrap_or("none")]);
                    }
                    command.arg(&input.path);
                }
            }
        }
        command.args(self.preprocessor_flags());
        if let Some(output) = &options.output {
            command.arg("-o").arg(output);
        }
        command
    }
}
