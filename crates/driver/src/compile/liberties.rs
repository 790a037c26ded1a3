//! The old C and C++ that nvc accepts and clang, left alone, refuses.

use gangway_frontend::c;

use crate::input::Input;
use crate::options::Options;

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
    let wants_errors = options.models.strict || options.has("-Werror") || options.has("-pedantic-errors");
    let warnings = WARNINGS.iter().filter(move |_| !wants_errors).map(|name| format!("-Wno-error={name}"));
    warnings.chain(["-fcommon".into()])
}

/// Whether a C source plainly has an `inline` function that clang might leave undefined.
pub fn has_old_inline(options: &Options, input: &Input) -> bool {
    let has_one = |text: Vec<u8>| !c::inline_functions(&text).names.is_empty();
    super::may_stage(options)
        && input.path.is_file()
        && !input.is_stdin()
        && std::fs::read(&input.path).is_ok_and(has_one)
}
