//! Tiles for loops in which each thread walks along rows of its own.
//!
//! A gang is one warp, with a thread for each of as many rows. For a stretch of such a loop, it moves each row's elements between memory and
//! its storage with all lanes at once, so that those accesses coalesce. That leaves room for few gangs, so it is a version of its own, for
//! launches whose loops are long.

use gangway_abi::WARP;
use gangway_facts::kernel::{KernelFacts, Motion, SweepFacts};

use super::{Chooser, Order, Purpose, Tile};

/// The elements of a row in a buffer, the best first. Memory serves short pieces of many rows badly.
const WIDTHS: [u64; 2] = [32, 16];
/// A loop with more instructions for each staged access needs more gangs than there is room for.
const MOST_INSTRUCTIONS: u64 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staging {
    /// Of the first buffer, in the gang's storage.
    pub offset: u64,
    pub width: u64,
}

impl Staging {
    /// The elements from one row of a buffer to the next. They are padded, to spread a column over the banks.
    pub fn pitch(self) -> u64 {
        self.width + 1
    }

    /// Of a sweep's buffer, or with their number, of their end.
    pub fn offset_of(self, sweep: &SweepFacts, buffer: usize) -> u64 {
        self.offset + u64::from(WARP) * self.pitch() * sweep.buffers[..buffer].iter().sum::<u64>()
    }
}

impl Chooser<'_> {
    /// Adds its buffers to `shared_bytes`.
    pub(super) fn for_sweeps(&self, facts: &KernelFacts, shared_bytes: &mut u64) -> Option<Tile> {
        let repeated = self.accesses().filter(|each| self.motion(each).is_some_and(|motion| motion != Motion::Stays));
        let staged: usize = facts.sweeps.iter().map(|sweep| sweep.accesses).sum();
        let pays = staged > 0
            && 2 * staged >= repeated.filter(|each| !each.varies.is_empty()).count()
            && facts.sweeps.iter().all(|sweep| sweep.size <= MOST_INSTRUCTIONS * sweep.accesses as u64);
        let end =
            |staging: Staging| facts.sweeps.iter().map(|sweep| staging.offset_of(sweep, sweep.buffers.len())).max();
        let mut choices = WIDTHS.into_iter().map(|width| Staging { offset: *shared_bytes, width });
        let staging = choices
            .find(|&each| pays && self.threads == WARP.into() && end(each) <= Some(self.machine.gang_storage))?;
        *shared_bytes = end(staging)?;
        let tile = Tile::new(Purpose::Sweeps(staging), None, *self.axes.last()?, [1, self.threads], [1, 1]);
        Some(Tile { order: Order::Unrolled, ..tile })
    }
}
