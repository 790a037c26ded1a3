//! The OpenACC grammar and the marker vocabulary, for every language.

pub mod marker;
mod syntax;

pub use syntax::*;
