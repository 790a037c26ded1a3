//! OpenACC on LLVM IR: turns a front end's markers into host code, plans and kernels.
//!
//! The modules are layers, which `docs/architecture.md` lists.
//! [`passes`] has the order in which their passes run, and [`Unit`] is what a back end calls.

mod across;
pub mod base;
mod canonical;
mod compare;
mod host;
mod indirect;
mod lower;
pub mod passes;
mod program;
mod remark;
mod restructure;
mod table;
mod tree;
mod unit;

pub use crate::across::{Batch, Library, SharedLibrary};
pub use crate::base::source::{Options, Source};
pub use crate::compare::References;
pub use crate::host::joins::KEEPS_OLD_VALUE;
pub use crate::host::redirect_routines as redirect_openmp_routines;
pub use crate::lower::Kernel;
pub use crate::program::{Placed, Program, Variant};
pub use crate::restructure::scratch::WRITES_THROUGH;
pub use crate::unit::Unit;
