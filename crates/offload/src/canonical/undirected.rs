//! Gives each loop that has no directive the marks of `loop auto`, so that later passes know one kind of loop.

use gangway_diagnostic::Location;
use gangway_idioms::lines::location_of;
use gangway_ir::{Builder, Dominators, Function, Loop, Loops};

use crate::base::counted::leads_nowhere;
use crate::base::mark::{self, Claim, Marked};
use crate::base::region::Region;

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
