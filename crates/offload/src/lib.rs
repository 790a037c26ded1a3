//! OpenACC on LLVM IR: turns a front end's markers into host code, plans and kernels.
//!
//! 1. [`Unit::new`] runs `host`, which makes each directive a call to the runtime and each compute region a function.
//! 2. [`Unit::build`], once for each target, runs `prepare`, `analysis`, `plan` and `lower`. The kernels that come
//!    out call [`primitive`]s, which the target then supplies.
//! 3. [`Unit::finish`] writes the tables through which the runtime finds those kernels.

mod across;
mod analysis;
mod compare;
mod dependence;
mod host;
mod indirect;
pub mod library;
mod lower;
mod machine;
mod mark;
pub mod plan;
mod prepare;
pub mod primitive;
mod problem;
mod program;
mod reduction;
mod region;
pub mod remark;
mod replay;
pub mod table;
mod traps;
mod unit;
mod usage;

pub use across::{Batch, Library, SharedLibrary, Source, is_hosts};
pub use compare::References;
pub use host::redirect_routines as redirect_openmp_routines;
pub use machine::{Machine, device_names};
pub use prepare::WRITES_THROUGH;
pub use problem::location_of;
pub use program::{Kernel, Program, Variant};
pub use unit::Unit;
