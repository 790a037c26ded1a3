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

/// The address of its site comes first: files that include one header have the same line, and statics of their own.
type Declaration = (usize, Place, Vec<Piece>, Vec<Allocatable>);

static DECLARED: Mutex<Vec<Declaration>> = Mutex::new(Vec::new());
/// The length of that list, to be read without its lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn declare(directive: &Directive) -> Result {
    if lock(&DECLARED).iter().any(|(site, ..)| *site == directive.site as usize) {
        return Ok(());
    }
    let mut clauses = Clauses::default();
    clauses.add_items(directive)?;
    // Even under `create`, a device's global starts with its initialiser.
    for piece in clauses.pieces.iter_mut().filter(|piece| piece.creates()) {
        piece.action = Action::CopyIn;
    }
    let mut declared = lock(&DECLARED);
    declared.push((
        directive.site as usize,
        Place::of(directive.site),
        clauses.pieces.into_vec(),
        clauses.allocatables,
    ));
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
    for &(_, place, ref pieces, ref allocatables) in &declared[context.declared.load(Acquire)..] {
        let (pieces, allocatables) = (pieces.iter().cloned().collect(), allocatables.clone());
        let clauses = Clauses { pieces, allocatables, ..Clauses::default() };
        Request { context, queue: Queue::Sync, place, clauses }
            .enter(Count::Structured)
            .map_err(|error| error.at(place))?;
    }
    context.declared.store(declared.len(), Release);
    Ok(())
}
