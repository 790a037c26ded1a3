//! Brings a region's function into the one form that the loop tree reads: callees inlined, variables in registers, each
//! loop marked and counted, and reductions recognised. Nothing here decides a schedule.

pub mod accumulation;
pub mod bit_counts;
pub mod carried;
pub mod count;
pub mod counters;
pub mod counting;
pub mod cuda;
pub mod devices;
pub mod extract;
pub mod fresh;
pub mod heap;
pub mod host_only;
pub mod induction;
pub mod last_iteration;
pub mod last_value;
pub mod libomp;
pub mod localise;
pub mod nans;
pub mod reductions;
pub mod rewrites;
pub mod serial;
pub mod specialise;
pub mod substitutes;
pub mod teams;
pub mod temporaries;
pub mod undirected;

/// Leaves each loop's shape and every marker in place, and makes no library call into another.
pub const SIMPLIFY: &str =
    "sroa,lower-expect,lower-constant-intrinsics,early-cse,instsimplify,simplifycfg,sroa,early-cse,simplifycfg,adce";
