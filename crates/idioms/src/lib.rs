//! How clang and flang say things, and what the C library has. Nothing here knows of a directive.

pub mod clang;
pub mod flang;
pub mod globals;
pub mod host_libraries;
pub mod indirect;
pub mod libomp;
pub mod library;
pub mod lines;
pub mod names;
