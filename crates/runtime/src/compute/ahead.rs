//! The kernels of synchronous regions that the host has not waited for yet, since it can't tell that they are still running.
//!
//! The compiler has shown that for what the host does next. That the kernels leave the host's memory alone is shown here.

use std::cell::Cell;

use gangway_abi::{Kernel, Variant};

use super::arguments::Arguments;
use crate::data::{Clauses, Session};
use crate::queue::Queue;
use crate::settings::settings;
use crate::task::Task;
use crate::{heap, records};

thread_local! {
    /// The last of this thread's regions, if it has not been waited for, and whether it has OpenMP's `nowait`.
    static RUNNING: Cell<Option<(Task<'static>, bool)>> = const { Cell::new(None) };
}

/// Whether the device and the settings let any region run on.
pub fn is_allowed(task: &Task) -> bool {
    task.runs_on
        && task.queue == Queue::Sync
        && !task.is_watched
        && task.device().is_ours_alone()
        && !heap::is_in_use()
        && !settings().is_synchronous
}

/// For a region whose data is present and whose arguments are made.
pub fn is_unseen(session: &Session, variant: &Variant, clauses: &Clauses, arguments: &Arguments) -> bool {
    let task = &session.task;
    let is_self_contained = || records::kernels(variant).iter().all(|it| it.flags & Kernel::SELF_CONTAINED != 0);
    is_allowed(task)
        && (!task.device().reaches_host() || is_self_contained())
        && arguments.untranslated.is_empty()
        && arguments.results.is_empty()
        && session.moves_nothing(clauses)
}

#[inline]
pub fn is_any_running() -> bool {
    RUNNING.get().is_some()
}

/// Whether the host's next wait for it is for all of its queue, as it is not under `nowait`.
pub fn is_synchronous_one_running() -> bool {
    RUNNING.get().is_some_and(|(_, is_nowait)| !is_nowait)
}

/// Whether a data construct, if it moves nothing, need not wait for the region that is running.
pub fn may_pass(task: &Task) -> bool {
    let is_on_its_device = RUNNING.get().is_some_and(|(last, _)| std::ptr::eq(last.context, task.context));
    is_on_its_device && is_allowed(&Task { runs_on: true, ..*task })
}

pub fn leave_running(task: Task<'static>, is_nowait: bool) {
    RUNNING.set(Some((task, is_nowait)));
}

/// Takes the region that is still running, with whether it has `nowait`. There is none if `next`, a region that is about to
/// start, takes its place: one that is on the same queue, and that the host must wait for no later.
pub fn take_running(next: Option<(&Task, bool)>) -> Option<(Task<'static>, bool)> {
    RUNNING.take().filter(|&(last, was_nowait)| {
        !next.is_some_and(|(next, is_nowait)| {
            next.queue == last.queue && std::ptr::eq(next.context, last.context) && (was_nowait || !is_nowait)
        })
    })
}
