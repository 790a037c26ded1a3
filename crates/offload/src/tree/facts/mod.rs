//! Reads a kernel's tree, and says what the planner needs to know of it.

mod aliasing;
mod body;
mod histograms;
mod locals;
mod maths;
mod nest;
mod sinking;
mod teams;

use gangway_facts::kernel::KernelFacts;
use gangway_idioms::library::INDEX_PREFIX;
use gangway_ir::{Function, Value};

pub use self::histograms::{Histogram, Operation};
use super::Tree;
use super::dependence::strides;
use crate::base::access::Variables;
use crate::base::kernels::{Kernels, Version};
use crate::base::mark::{Marked, team};
use crate::base::primitive::ASK_PREFIX;
use crate::base::uses::{self, callees};
use crate::canonical::teams::calls::counts_teams;

/// A kernel's facts, and the IR that each position in them stands for.
pub struct Examined {
    pub facts: KernelFacts,
    pub function: Function,
    pub constructs: Vec<Marked>,
    pub locals: Vec<Value>,
    pub accesses: Vec<Value>,
    pub histograms: Vec<Histogram>,
    pub maths: Vec<Value>,
}

pub fn examine(version: &Version, kernels: &Kernels) -> Examined {
    let (function, tree) = (version.function, Tree::new(version.function, Variables::default()));
    let nest = nest::Nest::new(&tree, kernels);
    let (locals, local_facts): (Vec<Value>, Vec<_>) = locals::examine(function, &nest).into_iter().unzip();
    let reached: Vec<Function> = [function].into_iter().chain(callees(function)).collect();
    let calls_itself = |&callee: &Function| callees(callee).contains(&callee);
    let instructions = || reached.iter().flat_map(|each| each.instructions());
    let has_run_time_local = |each: &Function| each.instructions().iter().any(|&local| uses::is_run_time_sized(local));
    let strides = strides::examine(&tree);
    let loops = nest.facts(version, kernels, &strides);
    let (histograms, histogram_facts) =
        histograms::examine(function, &nest, &loops, &strides, kernels).into_iter().unzip();
    let (maths, maths_facts) = maths::examine(&nest).into_iter().unzip();
    let (accesses, access_facts) = strides.accesses.into_iter().unzip();
    let mut facts = KernelFacts {
        loops,
        accesses: access_facts,
        results: aliasing::results(function, &kernels.parameters),
        histograms: histogram_facts,
        maths: maths_facts,
        layouts: strides.layouts,
        role: version.role,
        plain_loops: nest.unmarked_loops(false),
        dealt_loops: nest.unmarked_loops(true),
        locals: local_facts,
        sizes: kernels.sizes,
        sets_teams_aside: false,
        has_grid: kernels.widths[0].is_some(),
        observes_indices: instructions().any(observes_index) || tree.constructs.iter().any(Marked::is_every_thread),
        counts_teams: counts_teams(function),
        has_locks: function.instructions().into_iter().any(|each| each.calls(team::LOCK)),
        deep_stack: reached[1..].iter().any(|each| calls_itself(each) || has_run_time_local(each)),
        globals_for_callees: kernels.parameters.iter().any(|each| each.known_to_callees.is_some()),
        pointers: aliasing::examine(function, &kernels.parameters),
    };
    if teams::are_unseen(&facts, &tree.constructs, instructions()) {
        (facts.sizes[0], facts.sets_teams_aside) = (None, true);
    }
    Examined { facts, function, constructs: tree.constructs, locals, accesses, histograms, maths }
}

pub(crate) fn observes_index(instruction: gangway_ir::Value) -> bool {
    [INDEX_PREFIX, ASK_PREFIX].iter().any(|prefix| instruction.calls_family(prefix))
}
