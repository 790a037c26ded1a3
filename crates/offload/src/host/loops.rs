//! Ties a `loop` directive to the loops that it applies to.

use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Builder, Loops};

use super::construct::Construct;
use super::private;
use crate::mark::Marked;
use crate::problem::{Problem, Problems};

/// `enclosing` lists the constructs around this one, innermost first.
pub fn mark(construct: &Construct, enclosing: &[&Construct], loops: &Loops, problems: &mut Problems) {
    let directive = &construct.directive;
    let has_level =
        [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(|kind| directive.has(kind));
    let independent = match enclosing.iter().find(|outer| outer.is_compute()).map(|outer| outer.directive.kind) {
        _ if directive.has(ClauseKind::Seq) || directive.has(ClauseKind::Auto) => false,
        Some(Kind::Parallel) => true,
        Some(_) => directive.has(ClauseKind::Independent),
        // A routine's level isn't known here, and in a `seq` one a loop with no level is `seq`.
        None => has_level,
    };
    let at = Builder::before(construct.begin);
    let marked = Marked::write(&at, directive, &construct.location, independent, &construct.words());
    private::privatise_loop(construct, &marked, problems);
    construct.ends.iter().for_each(|&end| marked.add_exit(&Builder::before(end)));

    let (clause, wanted) = match (directive.clause(ClauseKind::Tile), construct.value(ClauseKind::Collapse)) {
        (Some(tile), _) => ("tile", tile.arguments.len()),
        (None, None) => ("loop", 1),
        (None, Some(count)) => match count.as_int().filter(|&count| count > 0) {
            Some(count) => ("collapse", count as usize),
            None => return problems.report(&construct.location, Problem::NotConstant { clause: "collapse" }),
        },
    };
    // A `for` whose body always leaves it is no loop in the IR, and needs no partitioning.
    let is_header = |block, index: usize| loops.all[index].header == block;
    let Some(mut current) =
        construct.extent.iter().find_map(|&block| loops.index_of(block).filter(|&i| is_header(block, i)))
    else {
        return;
    };
    for depth in 0..wanted {
        let natural = &loops.all[current];
        let statement = natural.preheader().terminator().location();
        marked.add_header(&Builder::before(natural.header.first_after_phis()).located(statement), depth);
        current = match loops.children(current)[..] {
            _ if depth + 1 == wanted => break,
            [only] => only,
            [] => {
                return problems
                    .report(&construct.location, Problem::NestTooShallow { clause, wanted, found: depth + 1 });
            }
            _ => return problems.report(&construct.location, Problem::NestNotTight { clause }),
        };
    }
}
