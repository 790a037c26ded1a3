//! Marks a `parallel` construct that the stock compiler has compiled, in place of its call to libomp.

use gangway_diagnostic::Location;
use gangway_directive::{Clause, ClauseKind, Kind, Language, openmp};
use gangway_idioms::libomp::{Parallel, shared_addresses};
use gangway_idioms::lines::location_of;
use gangway_ir::Opcode::LLVMAlloca;
use gangway_ir::{Builder, Type, Value};

use super::mark::{Claim, Marked};

/// The label of a local that is declared outside a `parallel` construct and used inside.
pub const SHARED: &str = "gangway.shared";

pub fn mark(Parallel { call, count, condition }: &Parallel) {
    let at = Builder::before(*call);
    let given = [(ClauseKind::NumThreads, count), (ClauseKind::IfParallel, condition)];
    let (kinds, words): (Vec<_>, Vec<_>) =
        given.into_iter().filter_map(|(kind, value)| Some((kind, at.resize((*value)?, Type::i64(), true)))).unzip();
    let clauses = kinds.into_iter().map(|kind| Clause::with_words(kind, 1));
    let directive =
        openmp::directive(Kind::Scope, clauses.chain([Clause::bare(ClauseKind::Threads)]).collect(), Language::C);
    let location = location_of(*call).map_or(Location::new("", 0), |place| Location { column: 0, ..place });
    Marked::write(&at, &directive, &location, Claim::InOrder, &words)
        .add_exit(&Builder::after(*call).located(call.location()));
    let locals = shared_addresses(*call).into_iter().flat_map(Value::objects);
    locals.filter(|each| each.is(LLVMAlloca)).for_each(|local| local.set_label(SHARED, ""));
}
