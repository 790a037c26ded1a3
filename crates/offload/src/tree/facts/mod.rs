//! Reads a kernel's tree, and says what the planner needs to know of it.

mod aliasing;
mod body;
mod histograms;
mod locals;
mod maths;
mod nest;
mod products;
mod sinking;
mod sweeps;
mod teams;

use gangway_facts::kernel::{KernelFacts, Role};
use gangway_idioms::library::INDEX_PREFIX;
use gangway_ir::{Function, Value};

pub use self::body::cost;
pub use self::histograms::{Histogram, Operation};
pub use self::products::{Product, Sum};
pub use self::sweeps::{Finder, Sweep, Window};
use super::Tree;
use super::dependence::{Scope, strides};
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
    /// For each construct.
    pub products: Vec<Option<Product>>,
    pub sweeps: Vec<Sweep>,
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
    let mut loops = nest.facts(version, kernels, &strides);
    let products = Vec::from_iter((0..loops.len()).map(|index| products::find(nest.counted(index)?, &nest, &strides)));
    loops.iter_mut().zip(&products).for_each(|(own, product)| own.body.product = product.as_ref().map(|it| it.facts));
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
        sweeps: Vec::new(),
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
    let constructs = tree.constructs.clone();
    let mut examined =
        Examined { facts, function, constructs, locals, accesses, histograms, maths, products, sweeps: Vec::new() };
    if version.role == Role::Staged {
        examined.find_sweeps(&tree, kernels, |_| ());
    }
    examined
}

impl Examined {
    /// Fills in its sweeps. `then` is given what a launch must have for them.
    pub fn find_sweeps<T>(&mut self, tree: &Tree, kernels: &Kernels, then: impl FnOnce(&Finder) -> T) -> T {
        let (scope, words) = (Scope::of_region(tree), aliasing::Words::new(self.function, &kernels.parameters));
        let accesses = self.accesses.iter().copied().zip(&self.facts.accesses);
        let mut finder = Finder::new(&scope, &words, self.facts.tight_nest(), accesses);
        self.sweeps = finder.find();
        self.facts.sweeps = self.sweeps.iter().map(|sweep| sweep.facts.clone()).collect();
        then(&finder)
    }
}

pub(crate) fn observes_index(instruction: gangway_ir::Value) -> bool {
    [INDEX_PREFIX, ASK_PREFIX].iter().any(|prefix| instruction.calls_family(prefix))
}
