//! Finds directives in source text and writes markers in their place.

#![allow(clippy::result_large_err, reason = "a diagnostic is built once, on the way out")]

pub mod c;
pub mod fortran;
