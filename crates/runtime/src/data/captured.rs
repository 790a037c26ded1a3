//! The `capture` modifier, on a device that shares the host's memory.
//!
//! A kernel there can reach the original by a global's name, or by any pointer in memory, and neither can be translated.
//! So for such a region the original and its copy change places, and all ways lead to the copy.

use super::Session;
use crate::host::{self, Span};
use crate::table::Mapping;

/// Each mapping that has changed places, and the address of its own memory.
pub type Swapped = Vec<(Span, usize)>;

pub fn this_thread() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

impl Session<'_> {
    /// Another thread goes on using the originals of what it has captured.
    pub fn swap_in(&mut self) -> Swapped {
        let can_swap =
            |it: &&Mapping| it.made.1 == this_thread() && !it.is_pinned.get() && host::is_writable(it.host.start);
        let all = Vec::from_iter(self.table.mappings().filter(can_swap).map(|it| (it.host, it.device)));
        for &(original, copy) in &all {
            host::swap(original, copy);
            self.table.relocate(original.start, original.start);
        }
        all
    }

    pub fn swap_out(&mut self, swapped: Swapped) {
        for (original, copy) in swapped {
            host::swap(original, copy);
            self.table.relocate(original.start, copy);
        }
    }
}
