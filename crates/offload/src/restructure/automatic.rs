//! Decides which of the loops that nobody has declared parallel can be (OpenACC 3.3, section 2.9.7).
//!
//! A loop with no directive has been given the marks of `loop auto`, and loses them again if it must run in order. Loops are
//! judged from the outside in, since a test is made once, before the kernel that holds its loop.

use gangway_diagnostic::Problems;
use gangway_directive::{ClauseKind, Model};
use gangway_facts::kernel::Trips;
use gangway_facts::machine::Limits;
use gangway_facts::obstacle::{Obstacle, Precondition};
use gangway_facts::problem::Problem;
use gangway_idioms::names::source_name;
use gangway_ir::Opcode::LLVMPHI;
use gangway_ir::{Builder, Function, Value};

use super::conditions::Writer;
use super::places;
use crate::base::access::variables;
use crate::base::mark::{self, Claim, Marked};
use crate::base::region::Region;
use crate::base::source::Options;
use crate::base::uses::{Touch, is_run_time_sized};
use crate::canonical::carried;
use crate::canonical::counting::Loops;
use crate::tree::dependence::condition::Condition;
use crate::tree::dependence::forms::Reader;
use crate::tree::dependence::{Scope, verdict};
use crate::tree::{Node, Tree};

/// Gives an obstacle to each automatic loop that must run in order, and warns of races in the loops declared parallel.
pub fn judge(
    function: Function,
    region: &Region,
    Loops { all: loops, obstacles }: &mut Loops,
    options: &Options,
    limits: &Limits,
    problems: &mut Problems,
) {
    let tree = Tree::new(function, variables(function, region));
    let positions = Vec::from_iter(loops.iter().map(|marked| tree.position(marked)));
    let (is_kernels, model) = (region.is_kernels(), region.directive.model);
    let mut roots: Vec<usize> = Vec::new();
    for (index, marked) in loops.iter().enumerate().filter(|(_, marked)| marked.claim != Claim::InOrder) {
        let root = roots.iter().find(|&&outer| tree.holds(positions[outer], marked.enter)).map(|&outer| &loops[outer]);
        let scope = || if is_kernels { Scope::of_loop(&tree, root.unwrap_or(marked)) } else { Scope::of_region(&tree) };
        let inner = || loops.iter().filter(|each| tree.holds(positions[index], each.enter));
        let work = || inner().chain([marked]).map(|each| tree.trips(each)).fold(Trips::Constant(1), Trips::times);

        let obstacle = if obstacles.contains_key(&marked.enter) {
            None
        } else if marked.claim == Claim::Independent {
            let race = tree.loops_of(marked).into_iter().find_map(|each| verdict::race(&tree, marked, each));
            race.into_iter().for_each(|conflict| problems.report(&marked.location, Problem::Race(conflict)));
            None
        } else if !is_kernels && !options.autopar && marked.claim == Claim::Undirected {
            Some(Obstacle::Disabled)
        } else if inner().any(|each| takes_precedence(each, marked, is_kernels)) {
            Some(Obstacle::HoldsDirective)
        } else if is_kernels
            && root.is_none()
            && !tree.around(marked.enter).is_empty()
            && matches!(work(), Trips::Constant(trips) if trips < limits.worth_a_launch)
        {
            Some(Obstacle::TooShort)
        } else {
            let is_open = |each: &&Marked| !obstacles.contains_key(&each.enter);
            if is_kernels && root.is_none() && options.restructures && carried::obstacle(marked, model).is_some() {
                places::reduce(marked, &Vec::from_iter(inner().filter(is_open)));
            }
            let yields = || {
                is_kernels
                    && root.is_none()
                    && leaves_it_to_inner(&tree, marked, model, limits, inner().filter(is_open))
            };
            carried::obstacle(marked, model)
                .or_else(|| unshareable_array(marked).filter(|_| root.is_some()))
                .or_else(|| yields().then_some(Obstacle::TooShort))
                .or_else(|| examine(&scope().hopeful(), marked).err())
        };
        obstacles.extend(obstacle.map(|obstacle| (marked.enter, obstacle)));
        match obstacles.get(&marked.enter) {
            Some(_) if marked.claim.is_automatic() => marked.dissolve_implicit_reductions(),
            None if root.is_none() => roots.push(index),
            _ => {}
        }
    }
}

/// An array from outside that the loop writes, and whose size no launch can tell. Threads have nowhere to share it.
fn unshareable_array(marked: &Marked) -> Option<Obstacle> {
    let extent = marked.extent();
    let is_written = |local: Value| {
        local.pointer_uses().into_iter().any(|(user, at)| extent.contains(&user) && Touch::of(user, at).changes())
    };
    let mut locals = marked.enter.function().instructions().into_iter().filter(|&each| is_run_time_sized(each));
    let follows_iteration = |local: Value| local.operand(0).slice(|_| true).iter().any(|each| each.is(LLVMPHI));
    let array = locals.find(|&local| !extent.contains(&local) && follows_iteration(local) && is_written(local))?;
    Some(Obstacle::OwnArray { name: source_name(array) })
}

/// Whether an inner loop's directive says that the parallelism starts there.
fn takes_precedence(inner: &Marked, outer: &Marked, is_kernels: bool) -> bool {
    let wants_gangs = inner.directive.has(ClauseKind::Gang);
    if is_kernels { wants_gangs } else { outer.claim == Claim::Undirected && inner.claim == Claim::Independent }
}

/// Whether a loop has too few iterations for the gangs, and one of the `inner` loops has or may have plenty.
fn leaves_it_to_inner<'a>(
    tree: &Tree,
    marked: &Marked,
    model: Model,
    limits: &Limits,
    mut inner: impl Iterator<Item = &'a Marked>,
) -> bool {
    let is_long =
        |each: &Marked| (Trips::Constant(limits.fills_a_device)..=Trips::AtLaunch).contains(&tree.trips(each));
    tree.trips(marked) < Trips::Constant(limits.few_gangs)
        && !is_one_nest(tree, marked)
        && inner.any(|each| is_long(each) && carried::obstacle(each, model).is_none())
}

/// Whether the loop does nothing but run one inner loop, so that the two can share their iterations out together.
fn is_one_nest(tree: &Tree, marked: &Marked) -> bool {
    let Some(&own) = tree.loops_of(marked).last() else { return false };
    let [inner] = tree.loops.children(own)[..] else { return false };
    let mut between = tree.code(&Node::Loop(own)).into_iter().filter(|&each| !tree.loops.all[inner].defines(each));
    between.all(|each| mark::is_mark(each) || !each.has_side_effect())
}

fn examine(scope: &Scope, marked: &Marked) -> Result<(), Obstacle> {
    test_of_independence(scope, marked)?.inspect(|(test, precondition)| marked.add_test(*test, precondition));
    Ok(())
}

/// What must hold for a construct's iterations to be independent in memory, if anything. It is computed at the start of the scope.
pub fn test_of_independence(scope: &Scope, marked: &Marked) -> Result<Option<(Value, Precondition)>, Obstacle> {
    let write = |reader: &Reader, condition: &Condition| Writer::new(scope).condition(reader, condition);
    let tests: Result<Vec<_>, _> =
        scope.tree.loops_of(marked).into_iter().map(|each| verdict::examine(scope, marked, each, write)).collect();
    let at = Builder::before(scope.start);
    let both = |(one, first): (Value, Precondition), (other, second)| (at.and(one, other), first.join(second));
    Ok(tests?.into_iter().flatten().reduce(both))
}
