//! Moves the parallelism down the call tree: distributes a short nest over the long loops inside it.
//!
//! As written, each of the nest's few cases has one gang, and most of a GPU idles. So a launch with few cases and long loops
//! takes another way, in which each phase of the cases is a kernel of its own. A long loop's kernel has a gang for each chunk of each case.
//!
//! ```text
//! gang case:                          for each batch of cases:
//!   vector i: t[i] = ...       =>       gang case, chunk:  vector i: t[case][i] = ...
//!   vector i: y[i] = t[i + 1]           gang case, chunk:  vector i: y[i] = t[case][i + 1]
//! ```
//!
//! `phases` finds out whether that is legal, and `kernels` writes it.

mod kernels;
mod phases;

use gangway_diagnostic::Location;
use gangway_facts::edit::Edit;
use gangway_facts::machine::Limits;
use gangway_ir::{Builder, Function, Value};

use self::kernels::Sizes;
use self::phases::{Phases, size_of};
use super::loops::Settled;
use crate::base::access::Variables;
use crate::base::kernels::Kernels;
use crate::base::mark::{self, Marked};
use crate::base::region::Region;
use crate::base::replay::Replayer;
use crate::base::uses::{callees, is_run_time_sized};
use crate::tree::Tree;
use crate::tree::facts::observes_index;

pub fn distribute(kernels: &Kernels, settled: &mut Settled, region: &Region, limits: &Limits) -> Vec<(Location, Edit)> {
    let function = kernels.all[0][0].function;
    let tree = Tree::new(function, Variables::default());
    let roots = Vec::from_iter((0..tree.constructs.len()).filter(|&index| tree.parent(index).is_none()));
    let mut code = [function].into_iter().chain(callees(function)).flat_map(Function::instructions);
    if kernels.sizes[0].is_some() || code.any(observes_index) || tree.constructs.iter().any(Marked::is_every_thread) {
        return Vec::new();
    }
    // Anything else would become a kernel of its own in every launch, and all gangs would share an array that was each one's own.
    let is_idle = |each: Value| {
        mark::is_mark(each)
            || each.is_hint()
            || !each.has_side_effect() && !each.reads_memory() && !is_run_time_sized(each)
    };
    let is_apart = |phases: &Phases| {
        let outermost = &phases.outermost;
        let around = if region.is_kernels() { phases.nest[0].code() } else { function.instructions() };
        (region.is_kernels() || roots.len() == 1)
            && around.into_iter().all(|each| outermost.natural.defines(each) || is_idle(each))
    };
    let found = roots.iter().filter_map(|&root| Phases::of(&tree, root, settled, kernels));
    let found = Vec::from_iter(found.filter(|phases| is_apart(phases) && is_worth_a_second_way(phases, region)));
    let edits = Vec::from_iter(found.iter().filter_map(|phases| add_way(&tree, phases, limits)));
    if !edits.is_empty() {
        function.run_passes("unreachableblockelim");
        settled.parallel = Marked::all(function);
        settled.parallel.retain(|marked| {
            marked.headers().first().is_some_and(|header| header.is_counted())
                && !kernels.obstacles.contains_key(&marked.enter)
        });
    }
    edits
}

/// It doubles the code. So where the user has seen the inner loops and chosen the levels, or there is only one, the nest is taken to be long.
fn is_worth_a_second_way(phases: &Phases, region: &Region) -> bool {
    let depth = |marked: &Marked| marked.headers()[0].0.location().map_or(0, |place| place.frames().len());
    phases.loops.iter().any(|each| depth(each) > depth(&phases.nest[0]))
        || region.is_kernels() && phases.loops.len() > 1
}

/// `None` if no launch would take it.
fn add_way(tree: &Tree, phases: &Phases, limits: &Limits) -> Option<(Location, Edit)> {
    let Limits { distributed_cases: most_cases, distributed_trips: fewest_trips, .. } = *limits;
    let (root, word) = (&phases.nest[0], Value::word);
    let mut host = Replayer::new(Builder::before(phases.outermost.preheader.terminator()), []);
    let headers = phases.nest.iter().flat_map(Marked::headers);
    let extents = Vec::from_iter(headers.map(|header| host.value(header.trips()).expect("the launch knows the cases")));
    let inside = |outer: &Marked| {
        let extent = outer.extent();
        tree.constructs.iter().filter(move |each| extent.contains(&each.enter))
    };
    let mut work = |marked: &Marked| {
        let headers = marked.headers().into_iter().chain(inside(marked).take(1).flat_map(Marked::headers));
        let trips =
            Vec::from_iter(headers.filter(|header| header.is_counted()).map_while(|header| host.value(header.trips())));
        trips.into_iter().reduce(|all, each| host.at.mul(all, each))
    };
    let lengths = Vec::from_iter(phases.loops.iter().filter_map(&mut work));
    let tests = Vec::from_iter(inside(root).chain([root]).filter_map(|each| host.value(each.test()?.value())));
    let counts =
        Vec::from_iter(phases.expanded.iter().map(|&array| host.value(size_of(array).0).expect("the launch knows it")));
    let at = host.at;
    let cases = extents.iter().fold(word(1), |all, &each| at.mul(all, each));
    let longest = lengths.into_iter().fold(word(0), |most, each| at.max(most, each));
    let (is_short, is_long) =
        (at.less(at.sub(cases, word(1)), word(most_cases)), at.less(word(fewest_trips - 1), longest));
    (!is_short.is_null() && !is_long.is_null()).then_some(())?;
    let pays = tests.into_iter().fold(at.and(is_short, is_long), |all, test| at.and(all, test));

    kernels::add(phases, pays, Sizes { extents, cases, longest, counts });
    let lines = phases.loops.iter().map(|each| each.statement().line).collect();
    Some((root.statement(), Edit::Distributed { lines, most_cases, fewest_trips }))
}
