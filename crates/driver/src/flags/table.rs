//! Every flag that the compilers accept.

use crate::options::{Mode, Role};

/// A spelling is both what `--help` shows and what the parser matches:
///
/// | Spelling | Matches |
/// |---|---|
/// | `-c` | just that word |
/// | `-f*`, `-std=<name>` | any word with that start |
/// | `-Xlinker <word>` | that word, and takes the next |
/// | `-I[ ]<dir>` | a value either joined or in the next word |
///
/// The longest match wins, which keeps `-gpu=` apart from `-g*` and `-Minfo` from `-M`.
pub struct Flag {
    pub spellings: &'static [&'static str],
    pub(super) action: Action,
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Acc,
    Gpu,
    Accelerator,
    Cuda,
    CudaLibraries,
    Remarks,
    Processor,
    Ieee,
    Output,
    Language,
    Modules,
    /// Stands for this flag of flang's.
    Flang(&'static str),
    Verbose,
    Stop(Mode),
    Clang(Role),
}

use Action::{Clang, Flang, Stop};

const fn flag(spellings: &'static [&'static str], action: Action, help: &'static str) -> Flag {
    Flag { spellings, action, help }
}

pub const SECTIONS: &[(&str, &[Flag])] = &[
    ("OpenACC", OPENACC),
    ("What to make", OUTPUT),
    ("Preprocessor", PREPROCESSOR),
    ("Compiler", COMPILER),
    ("Fortran", FORTRAN),
    ("Linker", LINKER),
    ("Information", INFORMATION),
];

#[rustfmt::skip]
const OPENACC: &[Flag] = &[
    flag(&["-acc", "-fopenacc"], Action::Acc, "Compile directives for the GPU and for all CPU cores"),
    flag(&["-acc=<targets>"], Action::Acc, "Compile them for any of gpu, multicore, host and check; noautopar leaves plain loops under parallel in order; strict or verystrict enforces every rule of the standard"),
    flag(&["-gpu=<options>"], Action::Gpu, "ccXY: the oldest GPU to run on; fastmath: approximate in single precision; keep: leave NAME.ptx; lineinfo: give NVIDIA's tools the source lines; autocompare: check each region's results against the host's; nordc: leave the IR out of objects; managed, pinned or mem:separate: where allocations live"),
    flag(&["-ta=<target>"], Action::Accelerator, "The older spelling: tesla or nvidia, with the options of -gpu after a colon; multicore; host"),
    flag(&["-cuda", "-Mcuda", "-Mcuda=<options>"], Action::Cuda, "Find CUDA's headers and link its runtime; the options are those of -gpu"),
    flag(&["-cudalib=<names>", "-Mcudalib=<names>"], Action::CudaLibraries, "The same, with libraries such as cublas"),
    flag(&["-Minfo", "-Minfo=<kinds>"], Action::Remarks, "With accel or all, tell how each region was compiled"),
    flag(&["-tp=<cpu>", "-tp <cpu>"], Action::Processor, "The CPU to compile for, such as native"),
    flag(&["-Kieee"], Action::Ieee, "Keep vector maths functions out of multicore kernels"),
];

#[rustfmt::skip]
const OUTPUT: &[Flag] = &[
    flag(&["-o[ ]<file>"], Action::Output, "Name the output"),
    flag(&["-c"], Stop(Mode::Object), "Make objects, and don't link"),
    flag(&["-S"], Stop(Mode::Assembly), "Make assembly"),
    flag(&["-E"], Stop(Mode::Preprocess), "Only preprocess; directives are kept"),
    flag(&["-M", "-MM"], Stop(Mode::Preprocess), "Only print a make rule"),
    flag(&["-fsyntax-only"], Stop(Mode::SyntaxOnly), "Only check the sources"),
    flag(&["-x[ ]<language>"], Action::Language, "The language of the files that follow"),
];

#[rustfmt::skip]
const PREPROCESSOR: &[Flag] = &[
    flag(&["-D[ ]<macro>", "-U[ ]<macro>", "-undef"], Clang(Role::Preprocessor), "Define or undefine macros"),
    flag(&["-I[ ]<dir>", "-isystem[ ]<dir>", "-iquote[ ]<dir>", "-idirafter[ ]<dir>", "-isysroot[ ]<dir>"],
        Clang(Role::Preprocessor), "Search a folder for headers"),
    flag(&["-nostdinc", "-nostdinc++"], Clang(Role::Preprocessor), "Don't search the standard folders"),
    flag(&["-include[ ]<file>", "-imacros[ ]<file>"], Clang(Role::Preprocessor), "Read a file first"),
    flag(&["-MD", "-MMD", "-MP", "-MG", "-MF[ ]<file>", "-MT[ ]<target>", "-MQ[ ]<target>"],
        Clang(Role::Dependencies), "Write a make rule while compiling"),
    flag(&["-P", "-C", "-CC", "-dM", "-dD", "-dI"], Clang(Role::Mode), "Change what -E prints"),
    flag(&["-H"], Clang(Role::Warnings), "List the headers read"),
    flag(&["-Wp,<words>", "-Xpreprocessor <word>"], Clang(Role::Preprocessor), "Pass to the preprocessor"),
];

#[rustfmt::skip]
const COMPILER: &[Flag] = &[
    flag(&["-O*"], Clang(Role::Optimisation), "Optimise; -acc with neither -O nor -g means -O2"),
    flag(&["-g*"], Clang(Role::Debug), "Debug info"),
    flag(&["-fdebug-prefix-map=<map>", "-ffile-prefix-map=<map>", "-fdebug-compilation-dir=<dir>"],
        Clang(Role::DebugPaths), "Change the paths that are recorded"),
    flag(&["-std=<name>", "--std=<name>", "-stdlib=<name>", "-ansi", "-trigraphs"],
        Clang(Role::Language), "The language standard and its library"),
    flag(&["-W*", "-w", "-pedantic", "-pedantic-errors", "-R*", "-Qunused-arguments"],
        Clang(Role::Warnings), "clang's warnings and remarks"),
    flag(&["-f*", "-m*", "-pthread", "-pipe", "-pg", "--coverage", "-emit-llvm", "--param <setting>", "--param=<setting>"],
        Clang(Role::Code), "clang's language and code-generation flags"),
    flag(&["--target=<triple>", "-target <triple>", "--sysroot=<dir>", "--sysroot <dir>", "--gcc-toolchain=<dir>",
        "--gcc-install-dir=<dir>", "-B[ ]<dir>"], Clang(Role::Code), "The system to compile for"),
    flag(&["-Xclang <word>", "-mllvm <word>", "-Wa,<words>", "-Xassembler <word>"],
        Clang(Role::Code), "Pass to clang, LLVM or the assembler"),
];

#[rustfmt::skip]
const FORTRAN: &[Flag] = &[
    flag(&["-J[ ]<dir>", "-module <dir>", "-module-dir[ ]<dir>"], Action::Modules,
        "Write module files to a folder, and search it"),
    flag(&["-cpp", "-Mpreprocess"], Flang("-cpp"), "Define macros whatever the file's suffix"),
    flag(&["-nocpp"], Clang(Role::Fortran), "Don't define them"),
    flag(&["-ffree-form", "-Mfree"], Flang("-ffree-form"), "Read free form"),
    flag(&["-ffixed-form", "-Mfixed"], Flang("-ffixed-form"), "Read fixed form"),
    flag(&["-ffixed-line-length=<columns>", "-ffixed-line-length-<columns>"], Clang(Role::Fortran),
        "The width of fixed form, or none"),
    flag(&["-Mextend"], Flang("-ffixed-line-length=132"), "Fixed form has 132 columns"),
    flag(&["-r8"], Flang("-fdefault-real-8"), "Default reals have eight bytes"),
    flag(&["-i8"], Flang("-fdefault-integer-8"), "Default integers have eight bytes"),
    flag(&["-std=f<year>", "-fdefault-real-*", "-fdefault-integer-*", "-fdefault-double-8", "-fimplicit-none*",
        "-fno-implicit-none*", "-fbackslash", "-fno-backslash", "-fd-lines-as-*", "-flogical-abbreviations",
        "-fxor-operator", "-falternative-parameter-statement", "-funsigned", "-fcoarray", "-flarge-sizes"],
        Clang(Role::Fortran), "flang's language flags"),
    flag(&["-fconvert=<order>", "-fno-automatic", "-fsave-main-program", "-funderscoring", "-fno-underscoring",
        "-frealloc-lhs", "-fno-realloc-lhs", "-fstack-arrays", "-fno-stack-arrays", "-frepack-arrays*",
        "-fno-repack-arrays", "-fversion-loops-for-stride", "-fno-version-loops-for-stride", "-finit-global-zero",
        "-fno-init-global-zero"], Clang(Role::Fortran), "flang's code-generation flags"),
    flag(&["-fintrinsic-modules-path <dir>", "-fhermetic-module-files"], Clang(Role::Fortran),
        "How flang finds and writes modules"),
    flag(&["-Xflang <word>", "-mmlir <word>"], Clang(Role::Fortran), "Pass to flang or MLIR"),
];

#[rustfmt::skip]
const LINKER: &[Flag] = &[
    flag(&["-l[ ]<name>", "-L[ ]<dir>"], Clang(Role::Linker), "Link a library; search a folder for libraries"),
    flag(&["-shared", "-static", "-static-pie", "-pie", "-no-pie", "-r"], Clang(Role::Linker), "The kind of output"),
    flag(&["-s", "-rdynamic"], Clang(Role::Linker), "Strip, or export, all symbols"),
    flag(&["-static-lib*", "-shared-lib*", "-static-openmp", "-nostdlib", "-nostdlib++", "-nodefaultlibs",
        "-nostartfiles", "--rtlib=<name>"], Clang(Role::Linker), "How the standard libraries are linked"),
    flag(&["-Wl,<words>", "-Xlinker <word>", "-rpath <dir>", "-z <word>", "-u <symbol>", "-e <symbol>", "-T[ ]<script>",
        "-fuse-ld=<name>", "--ld-path=<file>"], Clang(Role::Linker), "Choose the linker, or pass to it"),
];

#[rustfmt::skip]
const INFORMATION: &[Flag] = &[
    flag(&["--help", "-help"], Stop(Mode::Help), "Print this text"),
    flag(&["--version", "-V"], Stop(Mode::Version), "Print the version"),
    flag(&["-v", "--verbose"], Action::Verbose, "Print each command that is run"),
    flag(&["-print-*", "--print-*", "-dumpversion", "-dumpmachine", "-###"], Stop(Mode::Query), "Ask clang"),
];
