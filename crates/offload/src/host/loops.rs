//! Ties a `loop` directive to the loops that it applies to.

use gangway_abi::Target;
use gangway_diagnostic::Problems;
use gangway_directive::{ClauseKind, Directive, Kind, Model};
use gangway_facts::machine::device_names;
use gangway_facts::problem::Problem;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Loop, Loops, Value};

use super::capture::Scope;
use super::construct::Construct;
use super::place::Place;
use super::private::{self, Iteration, Objects};
use crate::base::mark::{Claim, Marked};

/// `enclosing` lists the constructs around this one, innermost first, and `scan` is that directive in it.
pub fn mark(
    construct: &Construct,
    enclosing: &[&Construct],
    scan: Option<&Construct>,
    scope: &mut Scope,
    problems: &mut Problems,
) {
    let (directive, loops) = (&construct.directive, scope.loops);
    let compute = enclosing.iter().copied().find(|outer| outer.is_compute());
    let usual = match compute.map(|outer| outer.directive.kind) {
        Some(Kind::Parallel) => Claim::Independent,
        Some(_) => Claim::Auto,
        // In a `seq` routine a loop with no level may count on its order, so only analysis can tell.
        None => Claim::Orphan,
    };
    let versions = Target::ALL.map(|target| directive.for_device(device_names(target)));
    let claims = || versions.iter().map(|(directive, _)| Claim::of(directive, usual));
    let claim = if directive.depends_on_device() { usual } else { Claim::of(directive, usual) };
    let independent = claims().any(|claim| claim == Claim::Independent);
    let at = Builder::before(construct.begin);
    let marked = Marked::write(&at, directive, &construct.location, claim, &construct.words());
    let own_steps = |scope: &Scope, natural: &Loop| {
        let own = scope.do_variables.iter().filter(|(_, step)| natural.latches.contains(&step.block()));
        Vec::from_iter(own.cloned().chain(steps(natural)))
    };
    let own_counters = |scope: &Scope, natural: &Loop| own_steps(scope, natural).into_iter().map(|(place, _)| place);
    let outer_counters =
        Vec::from_iter(loops.around(construct.begin.block()).flat_map(|each| own_counters(scope, each)));

    let nests = versions.iter().map(|(directive, positions)| associated(construct, directive, positions, loops));
    let nests = nests.filter_map(|nest| nest.map_err(|problem| problems.report(&construct.location, problem)).ok());
    let nest = nests.max_by_key(Vec::len).unwrap_or_default();
    let nest_steps = Vec::from_iter(nest.iter().flat_map(|each| own_steps(scope, each)));
    let last_counters = private::privatise_counters(construct, enclosing, &nest_steps, scope);
    let (objects, mut ties) = private::privatise_loop(construct, enclosing, &marked, &outer_counters, scope, problems);
    ties.last_counters = last_counters;
    let nest_counters = Vec::from_iter(nest.iter().flat_map(|each| own_counters(scope, each)));
    if directive.model == Model::OpenMp {
        restore_counters(&nest);
    }
    let innermost = iteration(construct, nest.last().copied(), loops);
    ties.write(construct, &marked, &innermost, &nest_counters, scan.map(|scan| scan.begin));
    construct.ends.iter().for_each(|&end| marked.add_exit(&Builder::before(end)));
    // Under `force`, code between the loops may use the objects too.
    let shared_out = if directive.is_forced() { nest.first() } else { nest.last() };
    let shared_out = shared_out.filter(|_| claims().any(|claim| claim != Claim::InOrder));
    build_objects(construct, &objects, shared_out.copied(), loops);
    for (depth, natural) in nest.iter().enumerate() {
        let statement = natural.preheader().terminator().location();
        let at = Builder::before(natural.header.first_after_phis()).located(statement);
        let own =
            scope.do_variables.iter().map(|(_, step)| step).filter(|step| natural.latches.contains(&step.block()));
        let plain = steps(natural)
            .filter(|(place, _)| place.steps.is_empty() && (place.root.is(LLVMAlloca) || place.root.is_symbol()));
        let loads = plain.map(|(place, store)| at.load(store.operand(0).ty(), place.address(&at)));
        marked.add_header(
            &at,
            depth,
            &own.map(|step| step.operand(0)).chain(loads).filter(|_| independent).collect::<Vec<_>>(),
        );
    }
    scope.directed_counters.extend(nest_counters);
    if independent {
        let inside = scope.do_variables.iter().filter(|(_, step)| construct.extent.contains(&step.block()));
        let all = loops.all.iter().filter(|natural| construct.extent.contains(&natural.header));
        scope.counters.extend(all.flat_map(counters).chain(inside.cloned()));
    }
}

/// OpenMP compilers work out the counters afresh for each iteration, so what the body assigns to one ends with it.
fn restore_counters(nest: &[&Loop]) {
    let all = Vec::from_iter(nest.iter().map(|natural| Vec::from_iter(steps(natural))));
    for (depth, natural) in nest.iter().enumerate() {
        for (place, step) in all[..=depth].iter().flatten().filter(|(place, _)| place.steps.is_empty()) {
            let mut assigned = natural.blocks.iter().flat_map(|&block| stores(block));
            if assigned.any(|(other, store)| other == *place && store != *step) {
                let value = Builder::before(natural.header.first_after_phis()).load(step.operand(0).ty(), place.root);
                Builder::before(natural.latches[0].first_after_phis()).store(value, place.root);
            }
        }
    }
}

/// Each thread needs objects of its own, and which iterations it gets is not known yet. So a loop that may be
/// `shared_out` has new ones in each iteration.
fn build_objects(construct: &Construct, objects: &[Objects], shared_out: Option<&Loop>, loops: &Loops) {
    let Iteration { start, ends } = iteration(construct, shared_out, loops);
    let at = |place| Builder::before(place).located(construct.begin.location());
    objects.iter().for_each(|each| each.construct(&at(start), Value::null()));
    objects.iter().rev().for_each(|each| ends.iter().for_each(|&end| each.destroy(&at(end))));
}

/// Of one of the construct's loops. With none, the whole construct is the one iteration.
fn iteration(construct: &Construct, natural: Option<&Loop>, loops: &Loops) -> Iteration {
    let body = |natural: &Loop| {
        let (tester, _) = natural.exits().into_iter().find(|(from, _)| !from.name().starts_with("invoke"))?;
        let mut own =
            natural.blocks.iter().copied().filter(|&each| loops.index_of(each) == loops.index_of(natural.header));
        let named = own.find(|block| block.name().starts_with("for.body"));
        // A construct in the body has split it, and the last part has kept the name.
        let head = |block: &Block| match block.predecessors()[..] {
            [only] if only.successors().len() == 1 => Some(only),
            _ => None,
        };
        std::iter::successors(named, head)
            .last()
            .or(tester.successors().into_iter().find(|&block| natural.contains(block)))
    };
    // clang steps the counter in a block of its own, and flang at the end of the body.
    let end =
        |latch: &Block| if latch.name().starts_with("for.inc") { latch.first_after_phis() } else { latch.terminator() };
    match natural.and_then(|natural| Some((body(natural)?, natural))) {
        Some((body, natural)) => {
            Iteration { start: body.first_after_phis(), ends: natural.latches.iter().map(end).collect() }
        }
        None => Iteration { start: construct.begin, ends: construct.ends.clone() },
    }
}

/// The loops that one device's version of the directive applies to, outermost first.
fn associated<'a>(
    construct: &Construct,
    directive: &Directive,
    positions: &[usize],
    loops: &'a Loops,
) -> Result<Vec<&'a Loop>, Problem> {
    let collapse = directive.operands().position(|(clause, _)| clause.kind == ClauseKind::Collapse);
    let collapse = collapse.and_then(|index| construct.marker_value(positions[index]));
    let (clause, wanted) = match (directive.clause(ClauseKind::Tile), collapse) {
        (Some(tile), _) => ("tile", tile.arguments.len()),
        (None, None) => ("loop", 1),
        (None, Some(count)) => (
            "collapse",
            count.as_int().filter(|&count| count > 0).ok_or(Problem::NotConstant { clause: "collapse" })? as usize,
        ),
    };
    // Any loop before the last computes its bounds. A loop whose body always leaves it is none in the IR.
    let inside = |index: &usize| construct.extent.contains(&loops.all[*index].header);
    let outermost = |index: &usize| inside(index) && !loops.all[*index].parent.as_ref().is_some_and(inside);
    let mut nest = Vec::from_iter(construct.extent.iter().filter_map(|&block| loops.index_of(block)).rfind(outermost));
    while let Some(&last) = nest.last().filter(|_| nest.len() < wanted) {
        nest.push(match loops.children(last)[..] {
            [only] => only,
            [] => return Err(Problem::NestTooShallow { clause, wanted, found: nest.len() }),
            _ => return Err(Problem::NestNotTight { clause }),
        });
    }
    Ok(nest.into_iter().map(|index| &loops.all[index]).collect())
}

fn stores(block: Block) -> impl Iterator<Item = (Place, Value)> {
    block.instructions().into_iter().filter(|each| each.is(LLVMStore)).map(|each| (Place::of(each.operand(1)), each))
}

/// What the third part of a `for` statement assigns, and the store.
fn steps(natural: &Loop) -> impl Iterator<Item = (Place, Value)> {
    natural.latches.iter().filter(|latch| latch.name().starts_with("for.inc")).flat_map(|&latch| stores(latch))
}

/// Those of them that its first part starts.
fn counters(natural: &Loop) -> Vec<(Place, Value)> {
    let started: Vec<Place> = stores(natural.preheader()).map(|(place, _)| place).collect();
    steps(natural).filter(|(place, _)| started.contains(place)).collect()
}
