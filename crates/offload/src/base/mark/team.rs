//! The construct that every thread of a gang runs: a loop whose iterations are the threads, and may wait for each other.

use gangway_directive::ClauseKind;
use gangway_ir::{Builder, Function, Value};

use super::{Marked, call};

/// `(enter, local)`. The threads have one copy of the local between them, which stays in memory.
pub(super) const SHARED: &str = "__gangway_shared_local";
/// `(enter, number)`. So many gangs would have work in it.
pub(super) const GANGS: &str = "__gangway_useful_gangs";
/// `void ()`. Waits for all threads of the construct around it.
pub const BARRIER: &str = "__gangway_team_barrier";
/// `ptr (i32 number)`. One of [`LOCKS`] words that all threads of the launch share, and that start as zero.
pub const LOCK: &str = "__gangway_lock";
pub const LOCKS: usize = 12;
/// `(limit, whether a clause gives it)`, at the start of each OpenMP region: the most threads that a team may have.
pub const THREAD_LIMIT: &str = "__gangway_thread_limit";
/// The name of the first block of a loop over one thread's share of some iterations.
pub const SHARE: &str = "omp.share";

/// Those of a function, none of which is inside another.
pub fn all(function: Function) -> Vec<Marked> {
    Marked::all(function).into_iter().filter(Marked::is_every_thread).collect()
}

pub fn shares_local(instruction: Value) -> bool {
    instruction.calls(SHARED)
}

impl Marked {
    pub fn is_every_thread(&self) -> bool {
        self.directive.has(ClauseKind::EveryThread)
    }

    pub fn share(&self, local: Value) {
        call(&Builder::after(self.enter), SHARED, &[self.enter, local]);
    }

    /// The marks of [`Marked::share`], each of which has its local as its second operand.
    pub fn shares(&self) -> Vec<Value> {
        self.parts(SHARED)
    }

    pub fn set_useful_gangs(&self, at: &Builder, number: Value) {
        call(at, GANGS, &[self.enter, number]);
    }

    pub fn useful_gangs(&self) -> Option<Value> {
        self.parts(GANGS).pop().map(|mark| mark.operand(1))
    }

    pub fn barriers(&self) -> Vec<Value> {
        self.code().into_iter().filter(|each| each.calls(BARRIER)).collect()
    }
}
