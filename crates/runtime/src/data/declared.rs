//! Globals in `declare` directives, which live on every device that is in use (section 2.13).

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Mutex, MutexGuard};

use gangway_abi::{Action, Construct, Directive, Item};

use super::directives::Request;
use super::first_value::FirstValue;
use super::{Clauses, Count, Session};
use crate::context::Context;
use crate::error::Result;
use crate::lock;
use crate::piece::Piece;
use crate::queue::Queue;
use crate::records::Place;
use crate::table::Allocatable;
use crate::task::Task;

struct Declaration {
    /// The address of its record: files that include one header have the same line, and statics of their own.
    site: usize,
    place: Place,
    pieces: Vec<Piece>,
    allocatables: Vec<Allocatable>,
    first_values: Vec<FirstValue>,
    /// In place of all those: see [`add_own`].
    own: Option<OwnMapping>,
}

type OwnMapping = Box<dyn Fn(&Context) -> Result + Send>;

impl Declaration {
    fn map(&self, context: &Context) -> Result {
        if let Some(map) = &self.own {
            return map(context);
        }
        let (pieces, allocatables) = (self.pieces.iter().cloned().collect(), self.allocatables.clone());
        let clauses = Clauses { pieces, allocatables, ..Clauses::default() };
        let task = Task::new(context, Queue::Sync, self.place, Construct::Declare);
        Request { task, clauses }.enter(Count::Structured, None)?;
        self.first_values.iter().try_for_each(|value| value.give(&Session::new(task)))
    }
}

static DECLARED: Mutex<Vec<Declaration>> = Mutex::new(Vec::new());
/// The length of that list, to be read without its lock.
static COUNT: AtomicUsize = AtomicUsize::new(0);

pub fn declare(directive: &Directive) -> Result {
    let (site, declared) = (directive.site as usize, lock(&DECLARED));
    if declared.iter().any(|it| it.site == site) {
        return Ok(());
    }
    let mut clauses = Clauses::default();
    clauses.add_items(directive)?;
    let is_known = |span| declared.iter().flat_map(|it| &it.first_values).any(|it| it.span.contains(span));
    let mut first_values = Vec::new();
    for piece in clauses.pieces.iter_mut().filter(|piece| piece.creates()) {
        // Even under `create`, a device's global starts with its initialiser.
        piece.action = if piece.has(Item::FIRST_VALUE) { Action::Create } else { Action::CopyIn };
        if piece.has(Item::FIRST_VALUE) && (piece.has(Item::ALWAYS_IN) || !is_known(piece.span)) {
            first_values.push(FirstValue::take(piece.span));
        }
    }
    let (pieces, allocatables) = (clauses.pieces.into_vec(), clauses.allocatables);
    let place = Place::of(directive.site);
    add(declared, Declaration { site, place, pieces, allocatables, first_values, own: None })
}

/// Adds a global that `map` brings to each device in its own way.
pub fn add_own(place: Place, map: OwnMapping) -> Result {
    let (pieces, allocatables, first_values) = Default::default();
    add(lock(&DECLARED), Declaration { site: 0, place, pieces, allocatables, first_values, own: Some(map) })
}

fn add(mut declared: MutexGuard<Vec<Declaration>>, declaration: Declaration) -> Result {
    declared.push(declaration);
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
    let result = new.try_for_each(|it| it.map(context).map_err(|error| error.at(it.place)));
    context.declared.store(declared.len(), Release);
    IS_MAPPING.set(false);
    result
}
