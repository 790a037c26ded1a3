//! Ties a `loop` directive to the loops that it applies to.

use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Block, Builder, Loop, Loops, Opcode::*, Value};

use super::capture::Scope;
use super::construct::Construct;
use super::place::Place;
use super::private;
use crate::mark::{Claim, Marked};
use crate::problem::{Problem, Problems};

/// `enclosing` lists the constructs around this one, innermost first.
pub fn mark(
    construct: &Construct,
    enclosing: &[&Construct],
    loops: &Loops,
    scope: &mut Scope,
    problems: &mut Problems,
) {
    let directive = &construct.directive;
    let has_level =
        [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(|kind| directive.has(kind));
    let claim = match enclosing.iter().find(|outer| outer.is_compute()).map(|outer| outer.directive.kind) {
        _ if directive.has(ClauseKind::Seq) => Claim::InOrder,
        _ if directive.has(ClauseKind::Auto) => Claim::Auto,
        Some(Kind::Parallel) => Claim::Independent,
        Some(_) if directive.has(ClauseKind::Independent) => Claim::Independent,
        Some(_) => Claim::Auto,
        None if has_level => Claim::Independent,
        // In a `seq` routine a loop with no level may count on its order, so only analysis can tell.
        None => Claim::Orphan,
    };
    let independent = claim == Claim::Independent;
    let at = Builder::before(construct.begin);
    let marked = Marked::write(&at, directive, &construct.location, claim, &construct.words());
    let counters_of = |natural: &Loop| {
        let own = scope.do_variables.iter().filter(|(_, step)| natural.latches.contains(&step.block()));
        own.cloned().chain(steps(natural)).map(|(place, _)| place).collect::<Vec<_>>()
    };
    let outer_counters: Vec<Place> = loops.around(construct.begin.block()).flat_map(counters_of).collect();
    private::privatise_loop(construct, &marked, &outer_counters, problems);
    construct.ends.iter().for_each(|&end| marked.add_exit(&Builder::before(end)));

    let nest = associated(construct, loops).unwrap_or_else(|problem| {
        problems.report(&construct.location, problem);
        Vec::new()
    });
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
    if independent {
        let inside = scope.do_variables.iter().filter(|(_, step)| construct.extent.contains(&step.block()));
        scope.counters.extend(nest.into_iter().flat_map(counters).chain(inside.cloned()));
    }
}

/// The loops that the directive applies to, outermost first.
fn associated<'a>(construct: &Construct, loops: &'a Loops) -> Result<Vec<&'a Loop>, Problem> {
    let (clause, wanted) = match (construct.directive.clause(ClauseKind::Tile), construct.value(ClauseKind::Collapse)) {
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
