//! Finds directives in source text and writes markers in their place.

#![allow(clippy::result_large_err, reason = "a diagnostic is built once, on the way out")]

pub mod c;
pub mod fortran;
mod spaces;

const SHARED_TWICE: &str = "OpenMP shares this loop among a team, and OpenACC would run all of it in each thread; \
                            keep one of the two directives, or build with only one of -mp and -acc";

/// Which parallel loops and directives are Gangway's to compile, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct Models {
    pub openacc: bool,
    /// OpenMP's device constructs.
    pub openmp: bool,
    /// Fortran's `do concurrent`.
    pub concurrent: bool,
    /// CUDA Fortran's `!$cuf` directives and `!@cuf` lines.
    pub cuda: bool,
    /// A liberty is an error.
    pub strict: bool,
}

impl Models {
    pub const OPENACC: Models = Models { openacc: true, openmp: false, concurrent: false, cuda: false, strict: false };
}
