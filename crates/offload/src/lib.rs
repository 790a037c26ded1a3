//! OpenACC on LLVM IR: turns a front end's markers into host code, plans and kernels.
//!
//! The modules are layers. Each may use only those above it in this list, and `docs/architecture.md` gives their jobs.
//! [`passes`] has the order in which their passes run, and [`Unit`] is what a back end calls.

pub mod base;

mod host;

mod indirect;

mod across;

mod canonical;

mod tree;

mod restructure;

mod lower;

mod program;

mod remark;

mod table;

pub mod passes;

mod unit;

mod compare;

pub use crate::across::{Batch, Library, SharedLibrary};
pub use crate::base::source::{Options, Source};
pub use crate::compare::References;
pub use crate::host::redirect_routines as redirect_openmp_routines;
pub use crate::lower::Kernel;
pub use crate::program::{Program, Variant};
pub use crate::restructure::scratch::WRITES_THROUGH;
pub use crate::unit::Unit;
