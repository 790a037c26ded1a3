//! How both compilers write a call through a class's table, and the tables themselves.

pub mod lookups;
pub mod targets;
