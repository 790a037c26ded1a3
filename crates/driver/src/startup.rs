//! What a program does before `main`, for the flags that are about the whole process.

use std::ffi::OsString;
use std::path::PathBuf;

use gangway_abi::symbol::LINKED_FOR;

use crate::build::Build;
use crate::failure::Result;

/// The user's own variables win, under any prefix.
const VARIABLES: &[(&str, &str)] = &[
    ("sync", r#"setenv("PGI_ACC_SYNCHRONOUS", "1", 0);"#),
    ("time", r#"setenv("PGI_ACC_TIME", "1", 0);"#),
    ("bind", r#"setenv("OMP_PROC_BIND", "true", 0);"#),
    (SETTING, r#"setenv("MKL_INTERFACE_LAYER", "GNU,LP64", 0);"#),
];

/// Threads inherit these. A shared library leaves them to the program.
const ARITHMETIC: &[(&str, &str)] = &[
    ("flushz", "__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000);"),
    ("daz", "__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x40);"),
    // Both, as records of version 4 ask for them.
    ("flush", "__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);"),
    ("inv", "feenableexcept(FE_INVALID);"),
    ("divz", "feenableexcept(FE_DIVBYZERO);"),
    ("ovf", "feenableexcept(FE_OVERFLOW);"),
    ("unf", "feenableexcept(FE_UNDERFLOW);"),
    ("inexact", "feenableexcept(FE_INEXACT);"),
];

/// `compiled` has the settings of the objects in the link. `None` if there is nothing to do.
pub fn object(build: &Build, compiled: &[OsString]) -> Result<Option<PathBuf>> {
    let options = build.options;
    let settings = VARIABLES.iter().chain(ARITHMETIC.iter().filter(|_| !options.has("-shared")));
    let wanted = settings.filter(|(name, _)| options.startup.contains(name) || compiled.iter().any(|it| it == name));
    let mut body: String = wanted.map(|(_, statement)| *statement).collect();
    let headers = if body.is_empty() { "" } else { "#define _GNU_SOURCE\n#include <fenv.h>\n#include <stdlib.h>\n" };
    if options.offloads() {
        // A program may call the runtime and have no directive.
        body += &format!("{LINKED_FOR}({});", options.targets.iter().map(|target| target.bit()).sum::<u64>());
    }
    let text = format!(
        "{headers}void {LINKED_FOR}(unsigned long long);\n\
         __attribute__((constructor(101))) static void start(void) {{ {body} }}\n"
    );
    (!body.is_empty()).then(|| build.lasting_object("startup", &text, &[])).transpose()
}

/// The setting of [`crate::startup`] that has `libmkl_rt` choose the right interface.
pub const SETTING: &str = "mkl";
