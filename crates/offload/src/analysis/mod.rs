//! Reads a prepared kernel, and says what the planner needs to know of it. Nothing here changes the IR.

mod aliasing;
mod body;
mod counted;
mod locals;
mod maths;
mod nest;
mod sinking;
mod tallies;
mod uses;

use gangway_ir::{Function, Value};

pub use self::counted::{Counted, between, leads_nowhere, loop_of};
pub use self::locals::is_live_after;
pub use self::tallies::{Operation, Tally};
pub use self::uses::{
    TESTED_ADDRESS, Touch, callees, direct_callees, frees, globals_used, has_marks, is_portable, is_run_time_sized,
    is_self_contained, is_short_lived, launch_slice, source_name,
};
use crate::dependence::strides;
use crate::library;
use crate::mark::Marked;
use crate::plan::KernelFacts;
use crate::prepare::Prepared;

/// A kernel's facts, and the IR that each position in them stands for.
pub struct Examined {
    pub facts: KernelFacts,
    pub function: Function,
    pub constructs: Vec<Marked>,
    pub locals: Vec<Value>,
    pub accesses: Vec<Value>,
    pub tallies: Vec<Tally>,
    pub maths: Vec<Value>,
}

pub fn examine(function: Function, prepared: &Prepared) -> Examined {
    let nest = nest::Nest::new(function, prepared);
    let (locals, local_facts): (Vec<Value>, Vec<_>) = locals::examine(function, &nest).into_iter().unzip();
    let reached: Vec<Function> = [function].into_iter().chain(callees(function)).collect();
    let calls_itself = |&callee: &Function| callees(callee).contains(&callee);
    let instructions = || reached.iter().flat_map(|each| each.instructions());
    let has_run_time_local = |each: &Function| each.instructions().iter().any(|&local| uses::is_run_time_sized(local));
    let strides = strides::examine(function, &nest.constructs);
    let loops = nest.facts(prepared, &strides);
    let (tallies, tally_facts) = tallies::examine(function, &nest, &loops, &strides, prepared).into_iter().unzip();
    let (maths, maths_facts) = maths::examine(&nest).into_iter().unzip();
    let (accesses, access_facts) = strides.accesses.into_iter().unzip();
    let facts = KernelFacts {
        loops,
        accesses: access_facts,
        results: aliasing::results(function, &prepared.parameters),
        tallies: tally_facts,
        maths: maths_facts,
        layouts: strides.layouts,
        is_wide: prepared.wide.contains(&function),
        is_fallback: prepared.fallbacks.contains(&function),
        plain_loops: nest.plain_loops(),
        locals: local_facts,
        sizes: prepared.sizes,
        has_grid: prepared.widths[0].is_some(),
        observes_indices: instructions().any(library::observes_index),
        deep_stack: reached[1..].iter().any(|each| calls_itself(each) || has_run_time_local(each)),
        globals_for_callees: prepared.parameters.iter().any(|each| each.known_to_callees.is_some()),
        pointers: aliasing::examine(function, &prepared.parameters),
    };
    Examined { facts, function, constructs: nest.constructs, locals, accesses, tallies, maths }
}
