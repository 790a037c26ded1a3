//! The old C and C++ that nvc accepts and clang, left alone, refuses.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gangway_frontend::c;

use crate::Dialect;
use crate::input::{Input, Kind};
use crate::options::{Mode, Options, Role};

/// clang 22 makes errors of these warnings.
const WARNINGS: &[&str] = &[
    "implicit-function-declaration",
    "implicit-int",
    "incompatible-pointer-types",
    "incompatible-function-pointer-types",
    "int-conversion",
    "return-mismatch",
    "register",
    "c++11-narrowing",
    "reserved-user-defined-literal",
    "missing-template-arg-list-after-template-kw",
    "dynamic-exception-spec",
    "elaborated-enum-base",
    "invalid-constexpr",
    "invalid-specialization",
];

/// clang's flags for them. Several files may define a variable that none gives a value.
pub fn liberties(options: &Options) -> impl Iterator<Item = String> {
    let wants_errors = options.models.strict || options.makes_warnings_errors() || options.has("-pedantic-errors");
    let warnings = WARNINGS.iter().filter(move |_| !wants_errors).map(|name| format!("-Wno-error={name}"));
    warnings.chain(["-fcommon".into()])
}

/// Whether a C source plainly has an `inline` function that clang might leave undefined.
pub fn has_old_inline(options: &Options, input: &Input) -> bool {
    let has_one = |text: Vec<u8>| !c::inline_functions(&text).names.is_empty();
    may_stage(options) && input.path.is_file() && !input.is_stdin() && std::fs::read(&input.path).is_ok_and(has_one)
}

/// Whether `restrict` is to be a keyword of C++. Programs also use it as a name, so by default it is one only where a
/// source, or a header that it includes in quotes, has it as a qualifier and none defines it.
pub fn wants_restrict(options: &Options) -> bool {
    let is_cxx = |input: &&Input| matches!(input.kind(options.dialect), Kind::Source(Dialect::Cxx));
    let mut files = Vec::from_iter(options.inputs().filter(is_cxx).filter_map(|it| it.path.canonicalize().ok()));
    if let Some(asked) = options.restrict {
        return asked;
    } else if options
        .values(Role::Preprocessor, &["-D"])
        .any(|(_, it)| it.to_string_lossy().split('=').next() == Some("restrict"))
    {
        return false;
    }
    let (mut done, mut is_used) = (0, false);
    while let Some(file) = files.get(done).cloned() {
        let text = file.is_file().then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
        let survey = c::survey(&text);
        if survey.defines_restrict {
            return false;
        }
        for name in survey.included {
            let folders = options.values(Role::Preprocessor, &["-I", "-iquote"]).map(|(_, folder)| Path::new(folder));
            let found: Option<PathBuf> =
                file.parent().into_iter().chain(folders).find_map(|it| it.join(&name).canonicalize().ok());
            files.extend(found.filter(|path| !files.contains(path)));
        }
        (done, is_used) = (done + 1, is_used || survey.uses_restrict);
    }
    is_used
}

/// Whether a file with no directive goes through the back end, so that its object carries its IR for the regions of other
/// files, its calls reach the runtime's OpenMP routines, or its guarded divisions stay guarded.
pub fn stages_plain(options: &Options) -> bool {
    (options.offloads() && options.rdc || options.models.openmp || options.traps()) && may_stage(options)
}

/// Whether a file with no directive may go through the back end. Instrumenting it, or leaving it to LLVM's own
/// link-time optimiser, takes the stock compiler's whole pipeline.
pub fn may_stage(options: &Options) -> bool {
    let starts = |flag: &OsString, start: &str| flag.as_encoded_bytes().starts_with(start.as_bytes());
    let lto = options.flags(&[Role::Code]).filter(|flag| starts(flag, "-flto") || *flag == "-fno-lto").last();
    let is_stock = |flag: &OsString| {
        ["-emit-llvm", "--coverage", "-fprofile", "-ftest-coverage"].iter().any(|start| starts(flag, start))
    };
    matches!(options.mode, Mode::Object | Mode::Link)
        && lto.is_none_or(|flag| flag == "-fno-lto")
        && !options.flags(&[Role::Code]).any(is_stock)
}
