//! The C library, as kernels see it.

use gangway_ir::Opcode::LLVMLoad;
use gangway_ir::{Module, Value};

/// What a maths function does to memory. Kernels do not set `errno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// It returns a second result through a pointer.
    WritesArgument,
}

/// By the name of the `double` version; the `float` one ends in `f`.
#[rustfmt::skip]
pub const MATHS: &[(Effect, &[&str])] = &[
    (Effect::None, &[
        "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "erf",
        "erfc", "exp", "exp10", "exp2", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "hypot",
        "ilogb", "j0", "j1", "jn", "ldexp", "lgamma", "llrint", "llround", "log", "log10", "log1p", "log2", "logb",
        "lrint", "lround", "nearbyint", "nextafter", "pow", "remainder", "rint", "round", "scalbn", "sin", "sinh",
        "sqrt", "tan", "tanh", "tgamma", "trunc", "y0", "y1", "yn",
    ]),
    (Effect::WritesArgument, &["frexp", "modf", "remquo", "sincos"]),
];

/// Those that processors have an exact instruction for.
pub const INSTRUCTIONS: &[&str] =
    &["ceil", "copysign", "fabs", "floor", "fma", "nearbyint", "rint", "round", "sqrt", "trunc"];

pub fn maths(name: &str) -> Option<Effect> {
    let listed = |names: &[&str]| names.contains(&name) || name.strip_suffix('f').is_some_and(|n| names.contains(&n));
    MATHS.iter().find(|(_, names)| listed(names)).map(|(effect, _)| *effect)
}

/// The compilers' helpers for complex products and quotients, and the complex functions of `double` that a device has.
#[rustfmt::skip]
const COMPLEX: &[&str] = &[
    "__muldc3", "__mulsc3", "__divdc3", "__divsc3", "cabs", "cacos", "cacosh", "carg", "casin", "casinh", "catan",
    "catanh", "ccos", "ccosh", "cexp", "clog", "cpow", "cproj", "csin", "csinh", "csqrt", "ctan", "ctanh",
];

/// Whether it touches no memory in a kernel.
pub fn is_pure(name: &str) -> bool {
    maths(name) == Some(Effect::None) || COMPLEX.contains(&name.strip_suffix('f').unwrap_or(name))
}

/// Functions that only produce output, or end the program.
pub const OUTPUT: &[&str] = &["printf", "__printf_chk", "puts", "putchar", "__assert_fail", "abort"];

/// Functions that tell a thread where it is. A kernel that calls one may depend on how its loops are spread.
pub const INDEX_PREFIX: &str = "__pgi_";

pub const IS_INITIAL_DEVICE: &str = "is_initial_device";

/// What follows `omp_` in the name of one of OpenMP's routines, in C or Fortran.
pub fn openmp_routine(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("omp_").map(|name| name.trim_end_matches('_'))
}

/// Functions that write to a stream: the position of the stream, and the format in which `printf` would print the arguments before it.
/// Those with no such format take one themselves.
pub const STREAM_OUTPUT: &[(&str, usize, Option<&str>)] = &[
    ("fprintf", 0, None),
    ("__fprintf_chk", 0, None),
    ("fputs", 1, Some("%s")),
    ("fputc", 1, Some("%c")),
    ("putc", 1, Some("%c")),
    ("fflush", 0, Some("")),
];

/// Whether it is a call of Fortran's `reduce`, which calls the function that it is given.
pub fn is_reduce(instruction: Value) -> bool {
    instruction.calls_family("_FortranAReduce") || instruction.calls_family("_FortranACppReduce")
}

/// The note on a call that writes to `stdout` or `stderr`.
pub const TO_STANDARD_STREAM: &str = "gangway-standard-stream";

/// This must come before regions are cut out, while the streams still have their names.
pub fn note_standard_streams(module: Module) {
    for &(name, position, _) in STREAM_OUTPUT {
        let is_standard =
            |stream: Value| stream.is(LLVMLoad) && ["stdout", "stderr"].contains(&&*stream.operand(0).name());
        let calls = module
            .calls_to(name)
            .into_iter()
            .filter(|call| call.arguments().get(position).copied().is_some_and(is_standard));
        calls.for_each(|call| call.set_note(TO_STANDARD_STREAM, "yes"));
    }
}
