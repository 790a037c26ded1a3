//! What a command line asks for.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;
use gangway_frontend::Models;

use crate::Dialect;
use crate::input::Input;

/// Where the build stops. Of several on one command line, the first in this order wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Help,
    Version,
    /// clang answers a question about itself.
    Query,
    Preprocess,
    SyntaxOnly,
    Assembly,
    Object,
    Link,
}

/// Which stages one of clang's flags matters to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Preprocessor,
    Dependencies,
    Warnings,
    Language,
    Code,
    /// Only flang takes it.
    Fortran,
    Optimisation,
    Debug,
    /// Changes the file names that debug info records.
    DebugPaths,
    Linker,
    /// Chooses the [`Mode`].
    Mode,
}

/// Where `malloc`, `new` and `allocate` get their memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heap {
    Plain,
    Pinned,
    Managed,
}

impl Heap {
    pub fn name(self) -> &'static str {
        ["plain", "pinned", "managed"][self as usize]
    }
}

#[derive(Debug)]
pub enum Argument {
    /// A flag for clang, with its value if that is a separate word.
    Flag(Role, Vec<OsString>),
    Input(Input),
}

#[derive(Debug)]
pub struct Options {
    pub compiler: Compiler,
    /// How the command reads `.c` files.
    pub dialect: Dialect,
    pub mode: Mode,
    /// In the user's order, which matters to the linker.
    pub arguments: Vec<Argument>,
    /// As the user gave them, with response files expanded.
    pub words: Vec<OsString>,
    pub output: Option<PathBuf>,
    /// Where Fortran module files go, if not in the current folder.
    pub module_folder: Option<PathBuf>,
    pub models: Models,
    /// Empty when no model is on.
    pub targets: BTreeSet<Target>,
    /// The lowest compute capability named, such as 80.
    pub arch: Option<u32>,
    /// The compute capabilities to compile the kernels for ahead of time.
    pub cubins: BTreeSet<u32>,
    pub keep_ptx: bool,
    /// Objects carry their IR, and CUDA sources get relocatable device code.
    pub rdc: bool,
    pub heap: Heap,
    /// CUDA's headers are found, and its runtime is linked.
    pub cuda: bool,
    /// The names that follow `-l`.
    pub cuda_libraries: Vec<&'static str>,
    pub no_autopar: bool,
    pub no_restructure: bool,
    pub deep_copy: bool,
    pub unified: bool,
    pub gpu_fast_maths: bool,
    /// Whether the GPU flushes denormals, if a flag says.
    pub gpu_flush: Option<bool>,
    pub gpu_no_fma: bool,
    pub gpu_line_info: bool,
    pub autocompare: bool,
    /// CPU kernels call the same maths functions as the rest of the program.
    pub ieee: bool,
    /// The host keeps them even under `-Ofast` or `-ffast-math`.
    pub keeps_denormals: bool,
    /// Whether `restrict` is a keyword of C++, if a flag says.
    pub restrict: Option<bool>,
    pub remarks: bool,
    pub verbose: bool,
    /// The settings of [`crate::startup`] that the program is to have.
    pub startup: BTreeSet<&'static str>,
    /// Fortran's runtime is linked, whatever the command and its sources.
    pub fortran_libraries: bool,
    /// About the flags themselves.
    pub warnings: Vec<Diagnostic>,
}

impl Options {
    pub fn new(compiler: Compiler) -> Self {
        Options {
            compiler,
            dialect: if compiler == Compiler::Cxx { Dialect::Cxx } else { Dialect::C },
            mode: Mode::Link,
            arguments: Vec::new(),
            words: Vec::new(),
            output: None,
            module_folder: None,
            models: Models::default(),
            targets: BTreeSet::new(),
            arch: None,
            cubins: BTreeSet::new(),
            keep_ptx: false,
            rdc: true,
            heap: Heap::Plain,
            cuda: false,
            cuda_libraries: Vec::new(),
            no_autopar: false,
            no_restructure: false,
            deep_copy: false,
            unified: false,
            gpu_fast_maths: false,
            gpu_flush: None,
            gpu_no_fma: false,
            gpu_line_info: false,
            autocompare: false,
            ieee: false,
            keeps_denormals: false,
            restrict: None,
            remarks: false,
            verbose: false,
            startup: BTreeSet::new(),
            fortran_libraries: false,
            warnings: Vec::new(),
        }
    }

    /// Whether any model is on.
    pub fn offloads(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn openmp(&self) -> bool {
        let switches = self.flags(&[Role::Code]).filter_map(|flag| flag.to_str()?.split('=').next());
        switches.filter(|it| ["-fopenmp", "-fno-openmp"].contains(it)).last() == Some("-fopenmp")
    }

    /// Whether any floating-point exception is to stop the program.
    pub fn traps(&self) -> bool {
        self.startup.iter().any(|setting| gangway_carried::TRAPS.contains(setting))
    }

    pub fn makes_warnings_errors(&self) -> bool {
        self.choice("-Werror", "-Wno-error") == Some(true)
    }

    /// The output of a link.
    pub fn linked_file(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// Whether a link takes the standard libraries.
    pub fn links_libraries(&self) -> bool {
        self.mode == Mode::Link && !["-r", "-nostdlib", "-nodefaultlibs"].iter().any(|flag| self.has(flag))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Input(input) => Some(input),
            Argument::Flag(..) => None,
        })
    }

    /// The words of the flags that have one of these roles.
    pub fn flags<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a OsString> {
        self.arguments.iter().flat_map(|argument| match argument {
            Argument::Flag(role, words) if roles.contains(role) => &words[..],
            _ => &[],
        })
    }

    /// The flags of a role that are among `names`, in the user's order, with their values.
    pub fn values(&self, role: Role, names: &'static [&str]) -> impl Iterator<Item = (&'static str, &OsStr)> {
        self.arguments.iter().filter_map(move |argument| {
            let Argument::Flag(own, words) = argument else { return None };
            names.iter().filter(|_| *own == role).find_map(|&name| {
                let joined = OsStr::from_bytes(words[0].as_bytes().strip_prefix(name.as_bytes())?);
                Some((name, words.get(1).map_or(joined, OsString::as_os_str)))
            })
        })
    }

    /// The value of the last flag that starts with `prefix`, whether joined to it or separate.
    pub fn value(&self, prefix: &str) -> Option<OsString> {
        self.arguments.iter().rev().find_map(|argument| {
            let Argument::Flag(_, words) = argument else { return None };
            let joined = OsStr::from_bytes(words[0].as_bytes().strip_prefix(prefix.as_bytes())?);
            Some(words.get(1).map_or(joined, |separate| separate).to_owned())
        })
    }

    /// Whether `on` comes after `off`, if either is there.
    pub fn choice(&self, on: &str, off: &str) -> Option<bool> {
        self.arguments.iter().rev().find_map(|argument| match argument {
            Argument::Flag(_, words) if words[0] == on || words[0] == off => Some(words[0] == on),
            _ => None,
        })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.arguments.iter().any(|argument| matches!(argument, Argument::Flag(_, words) if words[0] == flag))
    }

    /// Whether the user's own output is to have debug info.
    pub fn debug(&self) -> bool {
        let level = |flag: &OsString| match flag.to_str()? {
            "-g0" | "-ggdb0" => Some(false),
            "-g" | "-g1" | "-g2" | "-g3" | "-gline-tables-only" | "-gline-directives-only" | "-gmlt" => Some(true),
            "-gfull" | "-glldb" | "-gdwarf" => Some(true),
            flag => (flag.starts_with("-ggdb") || flag.starts_with("-gdwarf-")).then_some(true),
        };
        self.flags(&[Role::Debug]).filter_map(level).last().unwrap_or(false)
    }

    /// The `-O` flag in force.
    pub fn optimisation(&self) -> &str {
        self.flags(&[Role::Optimisation]).last().and_then(|flag| flag.to_str()).unwrap_or("-O0")
    }
}

/// Each compiles all three languages. They differ in how they read `.c` files, and in the libraries that they link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    C,
    Cxx,
    Fortran,
}

impl Compiler {
    pub fn name(self) -> &'static str {
        match self {
            Compiler::C => "gwcc",
            Compiler::Cxx => "gwcxx",
            Compiler::Fortran => "gwfc",
        }
    }
}
