//! Decides which of the loops that nobody has declared parallel can be (OpenACC 3.3, section 2.9.7).
//!
//! A loop with no directive is given the marks of `loop auto`, and loses them again if it must run in order. Loops are
//! judged from the outside in, since a test is made once, before the kernel that holds its loop.

use std::collections::HashMap;

use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Model};
use gangway_ir::{Builder, Dominators, Function, Loop, Loops, Value};

use super::{carried, variables};
use crate::analysis::leads_nowhere;
use crate::dependence::{Scope, Survey, verdict};
use crate::mark::{self, Claim, Marked};
use crate::plan::{Obstacle, Proviso, Trips};
use crate::problem::{Problem, Problems, location_of};
use crate::region::Region;

/// Inside a loop that runs in order, a nest of fewer iterations is not worth a launch each time round.
const WORTH_A_LAUNCH: u64 = 32;
/// A loop of fewer iterations, around one that has this many or may have, is better run by the host.
const FEW_GANGS: u64 = 8;
const FILLS_A_DEVICE: u64 = 4096;

/// Marks each loop that has no directive.
pub fn mark_loops(function: Function, region: &Region) {
    function.run_passes("loop-simplify");
    let directive = gangway_directive::parse("loop auto").expect("it is a directive");
    let loops = Loops::new(&Dominators::new(function));
    let is_plain = |natural: &&Loop| !natural.header.instructions().into_iter().any(mark::is_header);
    for natural in loops.all.iter().filter(is_plain) {
        let statement = natural.header.terminator();
        let location = location_of(statement).unwrap_or(region.location.clone());
        let at = Builder::before(natural.preheader().terminator()).located(statement.location());
        let marked = Marked::write(&at, &directive, &Location { column: 0, ..location }, Claim::Undirected, &[]);
        marked.add_header(&Builder::before(natural.header.first_after_phis()).located(statement.location()), 0, &[]);
        let mut exits: Vec<_> =
            natural.exits().into_iter().map(|(_, to)| to).filter(|&to| !leads_nowhere(to)).collect();
        while let Some(exit) = exits.pop() {
            exits.retain(|&each| each != exit);
            marked.add_exit(&Builder::before(exit.first_after_phis()).located(statement.location()));
        }
    }
}

/// Adds to `obstacles` each automatic loop that must run in order, and warns of races in the loops declared parallel.
/// `loops` has each before those inside it.
pub fn judge(
    function: Function,
    region: &Region,
    loops: &[Marked],
    obstacles: &mut HashMap<Value, Obstacle>,
    autopar: bool,
    problems: &mut Problems,
) {
    let survey = Survey::new(function, variables(function, region));
    let extents: Vec<_> = loops.iter().map(Marked::extent).collect();
    let (is_kernels, model) = (region.is_kernels(), region.directive.model);
    let mut roots: Vec<usize> = Vec::new();
    for (index, marked) in loops.iter().enumerate().filter(|(_, marked)| marked.claim != Claim::InOrder) {
        let root = roots.iter().find(|&&outer| extents[outer].contains(&marked.enter)).map(|&outer| &loops[outer]);
        let scope =
            || if is_kernels { Scope::of_loop(&survey, root.unwrap_or(marked)) } else { Scope::of_region(&survey) };
        let inner = || loops.iter().filter(|each| extents[index].contains(&each.enter));
        let work = || inner().chain([marked]).map(|each| survey.trips(each)).fold(Trips::Constant(1), Trips::times);

        let obstacle = if obstacles.contains_key(&marked.enter) {
            None
        } else if marked.claim == Claim::Independent {
            let race = survey.loops_of(marked).into_iter().find_map(|each| verdict::race(&survey, marked, each));
            race.into_iter().for_each(|conflict| problems.report(&marked.location, Problem::Race(conflict)));
            None
        } else if !is_kernels && !autopar && marked.claim == Claim::Undirected {
            Some(Obstacle::Disabled)
        } else if inner().any(|each| takes_precedence(each, marked, is_kernels)) {
            Some(Obstacle::HoldsDirective)
        } else if is_kernels
            && root.is_none()
            && !survey.around(marked.enter).is_empty()
            && matches!(work(), Trips::Constant(trips) if trips < WORTH_A_LAUNCH)
        {
            Some(Obstacle::TooShort)
        } else {
            let is_open = |each: &&Marked| !obstacles.contains_key(&each.enter);
            let yields =
                || is_kernels && root.is_none() && leaves_it_to_inner(&survey, marked, model, inner().filter(is_open));
            carried::obstacle(marked, model)
                .or_else(|| yields().then_some(Obstacle::TooShort))
                .or_else(|| examine(&scope().hopeful(), &survey, marked).err())
        };
        obstacles.extend(obstacle.map(|obstacle| (marked.enter, obstacle)));
        match obstacles.get(&marked.enter) {
            Some(_) if marked.claim.is_automatic() => marked.dissolve_implicit_reductions(),
            None if root.is_none() => roots.push(index),
            _ => {}
        }
    }
}

/// Whether an inner loop's directive says that the parallelism starts there.
fn takes_precedence(inner: &Marked, outer: &Marked, is_kernels: bool) -> bool {
    let wants_gangs = inner.directive.has(ClauseKind::Gang);
    if is_kernels { wants_gangs } else { outer.claim == Claim::Undirected && inner.claim == Claim::Independent }
}

/// Whether a loop has too few iterations for the gangs, and one of the `inner` loops has or may have plenty.
fn leaves_it_to_inner<'a>(
    survey: &Survey,
    marked: &Marked,
    model: Model,
    mut inner: impl Iterator<Item = &'a Marked>,
) -> bool {
    let is_long = |each: &Marked| matches!(survey.trips(each), Trips::AtLaunch | Trips::Constant(FILLS_A_DEVICE..));
    matches!(survey.trips(marked), Trips::Constant(..FEW_GANGS))
        && !is_one_nest(survey, marked)
        && inner.any(|each| is_long(each) && carried::obstacle(each, model).is_none())
}

/// Whether the loop does nothing but run one inner loop, so that the two can share their iterations out together.
fn is_one_nest(survey: &Survey, marked: &Marked) -> bool {
    let Some(&own) = survey.loops_of(marked).last() else { return false };
    let [inner] = survey.loops.children(own)[..] else { return false };
    let between =
        survey.loops.all[own].instructions().into_iter().filter(|&each| !survey.loops.all[inner].defines(each));
    between.into_iter().all(|each| mark::is_mark(each) || !each.has_side_effect())
}

fn examine(scope: &Scope, survey: &Survey, marked: &Marked) -> Result<(), Obstacle> {
    let tests: Result<Vec<_>, _> =
        survey.loops_of(marked).into_iter().map(|each| verdict::examine(scope, marked, each)).collect();
    let at = Builder::before(scope.start);
    let both = |(one, first): (Value, Proviso), (other, second)| (at.and(one, other), first.join(second));
    tests?.into_iter().flatten().reduce(both).into_iter().for_each(|(test, proviso)| marked.add_test(test, &proviso));
    Ok(())
}
