//! The flags of a mixed build, as flang takes them. It knows few of the ones that C compilers share.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use crate::build::Build;
use crate::failure::Result;
use crate::options::{Argument, Options, Role};

/// What follows `-f` or `-fno-` in the flags that flang lacks, and that mean nothing in Fortran, only allow or forbid an
/// optimisation that keeps results, or only add to an object. It is a prefix of each.
#[rustfmt::skip]
const PASSED_BY: &[&str] = &[
    "inline", "strict-aliasing", "strict-enums", "function-sections", "data-sections", "plt", "exceptions", "rtti",
    "unwind-tables", "asynchronous-unwind-tables", "math-errno", "trapping-math", "finite-math-only",
    "unsafe-math-optimizations", "cx-limited-range", "signed-char", "unsigned-char", "semantic-interposition",
    "message-length", "max-errors", "error-limit", "diagnostics-show", "sanitize", "builtin", "optimize-sibling-calls",
    "macro-prefix-map", "profile-arcs", "test-coverage", "tls-model", "unroll-all-loops", "use-linker-plugin", "align-",
    "permissive", "threadsafe-statics", "delete-null-pointer-checks", "excess-precision", "ident", "protect-parens",
];
/// Whole flags of the same kind, or their starts.
#[rustfmt::skip]
const OTHERS_PASSED_BY: &[&str] = &[
    "--coverage", "-pg", "--param", "-Wa,", "-Xassembler", "-Xclang", "-mfpmath=sse", "-momit-leaf", "-mno-omit-leaf", "-gz",
    "-grecord-", "-gno-", "-gcolumn-info", "-gstrict-dwarf",
];
/// The starts of the instruction sets that have an `-m` flag.
const FEATURES: &[&str] =
    &["sse", "ssse3", "avx", "fma", "f16c", "bmi", "popcnt", "lzcnt", "aes", "pclmul", "mmx", "cx16"];

pub fn for_flang(options: &Options, roles: &[Role]) -> Vec<OsString> {
    let flags = options.arguments.iter().filter_map(|argument| match argument {
        Argument::Flag(role, words) if roles.contains(role) => Some(words),
        _ => None,
    });
    flags.flat_map(|words| words[0].to_str().and_then(translate).unwrap_or_else(|| words.clone())).collect()
}

/// `None` if flang is to have the flag as it is.
fn translate(flag: &str) -> Option<Vec<OsString>> {
    let is_among = |list: &[&str], name: &str| list.iter().any(|start| name.starts_with(start));
    let switch =
        |kind: &str| flag.strip_prefix(kind).map(|name| name.strip_prefix("no-").map_or(('+', name), |it| ('-', it)));
    if let Some((sign, feature)) = switch("-m").filter(|(_, name)| is_among(FEATURES, name) && !name.contains('=')) {
        return Some(["-Xflang", "-target-feature", "-Xflang", &format!("{sign}{feature}")].map(OsString::from).into());
    }
    let others: &[&str] = match flag {
        "-Og" => &["-O1"],
        "-Os" | "-Oz" => &["-O2"],
        "-Ofast" => &["-O3", "-ffast-math", "-fstack-arrays"],
        "-ggdb0" => &["-g0"],
        _ if flag.starts_with("-ggdb") => &["-g"],
        _ if is_among(OTHERS_PASSED_BY, flag) || switch("-f").is_some_and(|(_, name)| is_among(PASSED_BY, name)) => &[],
        _ => return None,
    };
    Some(others.iter().map(OsString::from).collect())
}

/// Has flang put on the heap the arrays that might not fit on the stack. The back end does better for what passes it.
pub fn large_arrays(options: &Options) -> &'static [&'static str] {
    match options.choice("-fstack-arrays", "-fno-stack-arrays").unwrap_or(options.optimisation() == "-Ofast") {
        true => &[],
        false => &["-mmlir", "-fdynamic-heap-array", "-mmlir", "-fstack-array-size=32768"],
    }
}

/// The warning flags that flang knows. It has no list of them, but says which of those it is given are unknown.
pub fn warnings(build: &Build) -> Result<Vec<OsString>> {
    let options = build.options;
    let is_cs = |flag: &&OsString| {
        ["-W", "-Wall", "-Wextra", "-H", "-pedantic-errors"].iter().any(|it| flag == it)
            || ["-Werror", "-Wno-error"].iter().any(|start| flag.as_bytes().starts_with(start.as_bytes()))
    };
    let mut flags = Vec::from_iter(options.flags(&[Role::Warnings]).filter(|flag| !is_cs(flag)).cloned());
    if flags.iter().any(|flag| flag.as_bytes().starts_with(b"-W")) {
        let mut command = build.flang()?;
        let tried = build.runner.capture(command.args(&flags).args(["-fsyntax-only", "-x", "f95", "/dev/null"]))?;
        let messages = String::from_utf8_lossy(&tried.stderr);
        let is_named = |flag: &OsString| messages.split([' ', '\'', '\n', '\x1b']).any(|word| flag == word);
        flags.retain(|flag| !is_named(flag));
    }
    Ok(flags.into_iter().chain(options.makes_warnings_errors().then(|| "-Werror".into())).collect())
}
