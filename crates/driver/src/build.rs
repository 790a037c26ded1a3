//! What every stage of one command shares, and the tools that they start.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::Command;

use crate::Dialect;
use crate::failure::{Result, cannot};
use crate::input::{Input, Kind};
use crate::liberties;
use crate::liberties::has_old_inline;
use crate::options::Options;
use crate::options::{Argument, Compiler, Mode, Role};
use crate::process::Runner;
use crate::runtime::Runtime;
use crate::scratch::{Scratch, write_whole};
use crate::tools::Llvm;
use crate::{process, tools};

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

/// What `compiler_version()` gives. Like the macros, it names both the compiler that we pass for and the one that we use.
pub fn fortran_version() -> String {
    format!(
        "Gangway {}, in place of nvfortran 25.1-0, on flang {}",
        env!("CARGO_PKG_VERSION"),
        crate::tools::LLVM_MAJOR
    )
}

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

impl Build<'_> {
    pub fn new(options: &Options) -> Result<Build<'_>> {
        let llvm = Llvm::find()?;
        process::catch_interrupts()?;
        let scratch = Scratch::new()?;
        let runtime = Runtime::unpack(scratch.path())?;
        // Fortran needs none of them.
        let has_c = options.inputs().any(|input| matches!(input.kind(options.dialect), Kind::Source(_) | Kind::Header));
        let cuda_headers = (options.cuda && has_c).then(tools::cuda_headers).transpose()?;
        let (runner, has_restrict) = (Runner { verbose: options.verbose }, liberties::wants_restrict(options));
        Ok(Build { options, llvm, runner, runtime, scratch, cuda_headers, has_restrict })
    }

    pub fn links_fortran(&self) -> bool {
        let options = self.options;
        let has_source = options.inputs().any(|input| matches!(input.kind(options.dialect), Kind::Fortran));
        options.compiler == Compiler::Fortran || options.fortran_libraries || has_source
    }

    /// Whether an input goes through our own stages, and not straight to clang.
    pub fn compiles_itself(&self, input: &Input) -> bool {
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
                    || liberties::stages_plain(options)
                    || dialect == Dialect::C && has_old_inline(options, input)
            }
        }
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
        command.args(liberties::liberties(self.options)).arg("--end-no-unused-arguments");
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
