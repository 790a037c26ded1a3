//! Safe handles for LLVM's own objects, which all refer to each other. The crate's other modules are built on them.

pub mod builder;
pub mod debug;
pub mod function;
pub mod instruction;
pub mod module;
pub mod types;
pub mod value;
