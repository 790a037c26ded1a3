//! The kernels of synchronous regions that the host has not waited for yet, since it can't tell that they are still running.
//!
//! The compiler has shown that for what the host does next. That the kernels leave the host's memory alone is shown here.

use std::cell::Cell;

use gangway_abi::{Item, Kernel, Variant};

use super::arguments::Arguments;
use crate::data::{Clauses, Session};
use crate::error::Result;
use crate::piece::Piece;
use crate::queue::Queue;
use crate::settings::settings;
use crate::task::Task;
use crate::{heap, records};

thread_local! {
    /// The last of this thread's regions, if it has not been waited for.
    static RUNNING: Cell<Option<Task<'static>>> = const { Cell::new(None) };
}

/// For a region whose data is present and whose arguments are made.
pub fn is_unseen(session: &Session, variant: &Variant, clauses: &Clauses, arguments: &Arguments) -> bool {
    let Session { task, table } = session;
    let stays = |piece: &Piece| {
        !piece.has(Item::ALWAYS_IN | Item::ALWAYS_OUT) && table.find(piece.span).is_some_and(|it| !table.is_new(it))
    };
    let is_self_contained = || records::kernels(variant).iter().all(|it| it.flags & Kernel::SELF_CONTAINED != 0);
    task.queue == Queue::Sync
        && !task.is_watched
        && task.device().is_ours_alone()
        && (!task.device().reaches_host() || is_self_contained())
        && !heap::is_in_use()
        && arguments.untranslated.is_empty()
        && !settings().is_synchronous
        && arguments.results.is_empty()
        && clauses.pieces.iter().all(stays)
}

pub fn leave_running(task: Task<'static>) {
    RUNNING.set(Some(task));
}

pub fn catch_up() -> Result {
    catch_up_unless_behind(None)
}

/// `next` is a region that is about to start. If it goes on the same queue, it takes over the wait.
pub fn catch_up_unless_behind(next: Option<&Task>) -> Result {
    let is_behind =
        |last: &Task| next.is_some_and(|it| it.queue == last.queue && std::ptr::eq(it.context, last.context));
    let last = RUNNING.take().filter(|last| !is_behind(last));
    last.map_or(Ok(()), |last| last.settle().map_err(|error| error.at(last.place).within(last.construct)))
}
