//! Globals in `declare` directives, which live on every device that is in use (section 2.13).

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use gangway_abi::{Action, Construct, Directive};

use super::directives::Request;
use super::{Clauses, Count};
use crate::context::Context;
use crate::error::Result;
use crate::lock;
use crate::piece::Piece;
use crate::queue::Queue;
use crate::records::Place;
use crate::table::Allocatable;
use crate::task::Task;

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
    Context::all_open().filter(|context| context.declared.load(Acquire) != Context::SHUT_DOWN).try_for_each(map_new)
}

/// Maps the globals that the device doesn't have yet. Their structured count is never given back.
#[inline]
pub fn map_new(context: &Context) -> Result {
    if context.declared.load(Acquire) == COUNT.load(Acquire) { Ok(()) } else { catch_up(context) }
}

#[cold]
fn catch_up(context: &Context) -> Result {
    thread_local!(static IS_MAPPING: Cell<bool> = const { Cell::new(false) });
    if context.declared.load(Acquire) == Context::SHUT_DOWN {
        Context::start(context.target, context.number, None)?;
    }
    // A callback that uses the runtime finds the globals that have been mapped so far.
    if context.is_lent() || IS_MAPPING.replace(true) {
        return Ok(());
    }
    let declared = lock(&DECLARED);
    let mut new = declared.iter().skip(context.declared.load(Acquire)).filter(|_| !context.shares_memory());
    let result = new.try_for_each(|&(_, place, ref pieces, ref allocatables)| {
        let (pieces, allocatables) = (pieces.iter().cloned().collect(), allocatables.clone());
        let clauses = Clauses { pieces, allocatables, ..Clauses::default() };
        let task = Task::new(context, Queue::Sync, place, Construct::Declare);
        Request { task, clauses }.enter(Count::Structured, None).map_err(|error| error.at(place))
    });
    context.declared.store(declared.len(), Release);
    IS_MAPPING.set(false);
    result
}
