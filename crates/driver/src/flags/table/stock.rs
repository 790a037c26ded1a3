//! The flags of clang and flang.

use super::Action::{Pass, Path, Read, Set, Stop};
use super::{Flag, flag};
use crate::options::{Mode, Role};

#[rustfmt::skip]
pub const OUTPUT: &[Flag] = &[
    flag(&["-o[ ]<file>"], Path(|it, file| it.options.output = Some(file)), "Name the output"),
    flag(&["-c"], Stop(Mode::Object), "Make objects, and don't link"),
    flag(&["-S"], Stop(Mode::Assembly), "Make assembly"),
    flag(&["-E"], Stop(Mode::Preprocess), "Only preprocess; directives are kept"),
    flag(&["-M", "-MM"], Stop(Mode::Preprocess), "Only print a make rule"),
    flag(&["-fsyntax-only"], Stop(Mode::SyntaxOnly), "Only check the sources"),
    flag(&["-x[ ]<language>"], Read(|it, name| { it.language = (name != "none").then(|| name.into()); Ok(()) }),
        "The language of the files that follow"),
];

#[rustfmt::skip]
pub const PREPROCESSOR: &[Flag] = &[
    flag(&["-D[ ]<macro>", "-U[ ]<macro>", "-undef"], Pass(Role::Preprocessor), "Define or undefine macros"),
    flag(&["-I[ ]<dir>", "-isystem[ ]<dir>", "-iquote[ ]<dir>", "-idirafter[ ]<dir>", "-isysroot[ ]<dir>"],
        Pass(Role::Preprocessor), "Search a folder for headers"),
    flag(&["-nostdinc", "-nostdinc++"], Pass(Role::Preprocessor), "Don't search the standard folders"),
    flag(&["-include[ ]<file>", "-imacros[ ]<file>"], Pass(Role::Preprocessor), "Read a file first"),
    flag(&["-MD", "-MMD", "-MP", "-MG", "-MF[ ]<file>", "-MT[ ]<target>", "-MQ[ ]<target>"],
        Pass(Role::Dependencies), "Write a make rule while compiling"),
    flag(&["-P", "-C", "-CC", "-dM", "-dD", "-dI"], Pass(Role::Mode), "Change what -E prints; to gwfc without it, -C is -Mbounds"),
    flag(&["-H"], Pass(Role::Warnings), "List the headers read"),
    flag(&["-Wp,<words>"], Read(|it, list| { it.preprocessor_words.extend(list.split(',').map(Into::into)); Ok(()) }),
        "Pass to the preprocessor"),
    flag(&["-Xpreprocessor <word>"], Path(|it, word| it.preprocessor_words.push(word.into())), "The same for one word"),
];

#[rustfmt::skip]
pub const COMPILER: &[Flag] = &[
    flag(&["-O*"], Pass(Role::Optimisation), "Optimise; -acc with neither -O nor -g means -O2"),
    flag(&["-g*"], Pass(Role::Debug), "Debug info"),
    flag(&["-fdebug-prefix-map=<map>", "-ffile-prefix-map=<map>", "-fdebug-compilation-dir=<dir>"],
        Pass(Role::DebugPaths), "Change the paths that are recorded"),
    flag(&["-std=<name>", "--std=<name>", "-stdlib=<name>", "-ansi", "-trigraphs"],
        Pass(Role::Language), "The language standard and its library"),
    flag(&["-fcommon", "-fno-common", "-fgnu89-inline", "-fstack-protector*", "-fno-stack-protector", "-fcf-protection*",
        "-fstack-clash-protection", "-fvisibility*"], Pass(Role::Language), "For C and C++ alone; Fortran sources pass them by"),
    flag(&["-W*", "-w", "-pedantic", "-pedantic-errors", "-Rpass*", "-Rno-*", "-Rmodule-*", "-Rsearch-path-usage", "-Reverything", "-Qunused-arguments"],
        Pass(Role::Warnings), "clang's warnings and remarks"),
    flag(&["-f*", "-m*", "-pthread", "-pg", "--coverage", "-emit-llvm", "--param <setting>", "--param=<setting>"],
        Pass(Role::Code), "clang's language and code-generation flags"),
    flag(&["--target=<triple>", "-target <triple>", "--sysroot=<dir>", "--sysroot <dir>", "--gcc-toolchain=<dir>",
        "--gcc-install-dir=<dir>", "-B[ ]<dir>"], Pass(Role::Code), "The system to compile for"),
    flag(&["-Xclang <word>", "-mllvm <word>", "-Wa,<words>", "-Xassembler <word>"],
        Pass(Role::Code), "Pass to clang, LLVM or the assembler"),
];

#[rustfmt::skip]
pub const FORTRAN: &[Flag] = &[
    flag(&["-J[ ]<dir>", "-module <dir>", "-module-dir[ ]<dir>"], Path(|it, dir| it.options.module_folder = Some(dir)),
        "Write module files to a folder, and search it"),
    flag(&["-cpp", "-nocpp"], Pass(Role::Fortran), "Define macros, or don't, whatever the file's suffix"),
    flag(&["-ffree-form", "-ffixed-form"], Pass(Role::Fortran), "The source form, whatever the suffix"),
    flag(&["-ffixed-line-length=<columns>", "-ffixed-line-length-<columns>"], Pass(Role::Fortran),
        "The width of fixed form, or none"),
    flag(&["-std=f<year>", "-fdefault-real-*", "-fdefault-integer-*", "-fdefault-double-8", "-fimplicit-none*",
        "-fno-implicit-none*", "-fbackslash", "-fno-backslash", "-fd-lines-as-*", "-flogical-abbreviations",
        "-fxor-operator", "-falternative-parameter-statement", "-funsigned", "-fcoarray", "-flarge-sizes"],
        Pass(Role::Fortran), "flang's language flags"),
    flag(&["-fconvert=<order>", "-fno-automatic", "-fsave-main-program", "-funderscoring", "-fno-underscoring",
        "-frealloc-lhs", "-fno-realloc-lhs", "-fstack-arrays", "-fno-stack-arrays", "-frepack-arrays*",
        "-fno-repack-arrays", "-fversion-loops-for-stride", "-fno-version-loops-for-stride", "-finit-global-zero",
        "-fno-init-global-zero"], Pass(Role::Fortran), "flang's code-generation flags"),
    flag(&["-fintrinsic-modules-path <dir>", "-fhermetic-module-files"], Pass(Role::Fortran),
        "How flang finds and writes modules"),
    flag(&["-Xflang <word>", "-mmlir <word>"], Pass(Role::Fortran), "Pass to flang or MLIR"),
];

#[rustfmt::skip]
pub const LINKER: &[Flag] = &[
    flag(&["-l[ ]<name>", "-L[ ]<dir>"], Pass(Role::Linker), "Link a library; search a folder for libraries"),
    flag(&["-shared", "-static", "-static-pie", "-pie", "-no-pie", "-r"], Pass(Role::Linker), "The kind of output"),
    flag(&["-s", "-rdynamic"], Pass(Role::Linker), "Strip, or export, all symbols"),
    flag(&["-static-lib*", "-shared-lib*", "-static-openmp", "-nostdlib", "-nostdlib++", "-nodefaultlibs",
        "-nostartfiles", "--rtlib=<name>"], Pass(Role::Linker), "How the standard libraries are linked"),
    flag(&["-Wl,<words>", "-Xlinker <word>", "-rpath <dir>", "-z <word>", "-u <symbol>", "-e <symbol>", "-T[ ]<script>",
        "-fuse-ld=<name>", "--ld-path=<file>"], Pass(Role::Linker), "Choose the linker, or pass to it"),
];

#[rustfmt::skip]
pub const INFORMATION: &[Flag] = &[
    flag(&["--help", "-help"], Stop(Mode::Help), "Print this text"),
    flag(&["--version", "-V"], Stop(Mode::Version), "Print the version"),
    flag(&["-v", "--verbose"], Set(|it| it.options.verbose = true), "Print each command that is run"),
    flag(&["-print-*", "--print-*", "-dumpversion", "-dumpmachine", "-###"], Stop(Mode::Query), "Ask clang"),
];
