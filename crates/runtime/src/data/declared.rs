//! Globals in `declare` directives, which live on every device that is in use (section 2.13).

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use gangway_abi::{Action, Directive};

use super::directives::Request;
use super::followed::Allocatable;
use super::{Clauses, Count, Piece};
use crate::context::Context;
use crate::error::Result;
use crate::lock;
use crate::queue::Queue;
use crate::records::Place;

type Declaration = (Place, Vec<Piece>, Vec<Allocatable>);

static DECLARED: Mutex<Vec<Declaration>> = Mutex::new(Vec::new());
/// The length of that list, to be read without its lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn declare(directive: &Directive) -> Result {
    if lock(&DECLARED).iter().any(|(place, _, _)| *place == Place::of(directive.site)) {
        return Ok(());
    }
    let mut clauses = Clauses::default();
    clauses.add_items(directive)?;
    // Even under `create`, a device's global starts with its initialiser.
    for piece in clauses.pieces.iter_mut().filter(|piece| piece.creates()) {
        piece.action = Action::CopyIn;
    }
    let mut declared = lock(&DECLARED);
    declared.push((Place::of(directive.site), clauses.pieces.into_vec(), clauses.allocatables));
    COUNT.store(declared.len(), Release);
    drop(declared);
    Context::all_open().try_for_each(map_new)
}

/// Maps the globals that the device doesn't have yet. Their structured count is never given back.
pub fn map_new(context: &Context) -> Result {
    if context.shares_memory() || context.declared.load(Acquire) == COUNT.load(Acquire) {
        return Ok(());
    }
    let declared = lock(&DECLARED);
    for &(place, ref pieces, ref allocatables) in &declared[context.declared.load(Acquire)..] {
        let (pieces, allocatables) = (pieces.iter().cloned().collect(), allocatables.clone());
        let clauses = Clauses { pieces, allocatables, ..Clauses::default() };
        Request { context, queue: Queue::Sync, place, clauses }
            .enter(Count::Structured)
            .map_err(|error| error.at(place))?;
    }
    context.declared.store(declared.len(), Release);
    Ok(())
}
