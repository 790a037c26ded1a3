//! The habits of clang's IR, for C and C++.

pub mod closures;
pub mod complex;
pub mod initialisers;
pub mod tasks;
pub mod three_way;
pub mod vectors;
