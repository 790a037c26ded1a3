//! The OpenACC grammar, its reading of OpenMP, and the marker vocabulary, for every language.

#![allow(clippy::result_large_err, reason = "a diagnostic is built once, on the way out")]

mod argument;
mod device;
mod display;
mod fortran;
mod liberty;
pub mod marker;
pub mod openmp;
mod parse;
mod restrictions;
pub mod routine;
mod scan;
mod suggest;
mod syntax;
mod table;
pub mod token;
mod validate;
mod variable;

pub use crate::parse::parse_end;
pub use fortran::SENTINEL;
pub use liberty::Liberty;
pub use parse::{parse, reread};
pub use restrictions::spelling_liberty;
pub use syntax::*;

type Result<T> = std::result::Result<T, gangway_diagnostic::Diagnostic>;
