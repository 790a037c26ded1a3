//! Tiles for the matrix instructions.
//!
//! A gang works out a few terms of both factors for its whole tile, passes them through its storage, and multiplies those. Each sum gets its
//! terms in their order, by fused multiplications and additions, so it has the bits that one thread would give it.

use gangway_abi::WARP;

use super::{Chooser, Purpose, Tile};

/// Of a warp's part of the tile. Two warps lie side by side. `support/product.c` has the same figures.
const WARP_SIZE: [u64; 2] = [32, 64];
/// The threads of a gang that give each the same number of factors to work out, and enough registers.
const THREADS: [u64; 3] = [64, 128, 256];
/// A shorter sum doesn't repay the passing of its factors.
const FEWEST_TERMS: u64 = 32;
/// The most instructions in the sum's loop, and around it, which is written for each of a thread's sums.
const MOST_INSTRUCTIONS: [u64; 2] = [200, 64];

/// Each pair is for the factor that follows the rows, and then for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product {
    /// Their positions among the facts' factors.
    pub factors: [usize; 2],
    /// Whether neighbouring threads work out neighbouring terms of one sum, and not one term of neighbouring sums.
    pub along_sum: [bool; 2],
    /// In the gang's storage: the start of the first of two buffers, and the bytes from there to the second.
    pub offsets: [u64; 2],
    pub buffer_bytes: u64,
    /// The elements from one term's values to the next's. They are padded, to spread a warp's loads over the banks.
    pub pitches: [u64; 2],
}

impl Product {
    /// The terms in a buffer.
    pub const DEPTH: u64 = 8;
}

impl Chooser<'_> {
    /// Adds its buffers to `shared_bytes`.
    pub(super) fn for_product(&self, shared_bytes: &mut u64) -> Option<Tile> {
        let facts =
            self.body.product.filter(|_| self.machine.multiplies_matrices && THREADS.contains(&self.threads))?;
        let stores = || self.accesses().filter(|each| each.writes);
        let scattered = facts.axes.map(|axis| stores().filter(|each| each.scattered.contains(&axis)).count());
        let factors = if scattered[0] < scattered[1] { [1, 0] } else { [0, 1] };
        let [rows, columns] = factors.map(|factor| facts.axes[factor]);
        let is_legal = self.body.loops == self.axes.len() + 1
            && facts.axes.iter().all(|axis| self.axes.contains(axis))
            && !self.body.has_atomics
            && self.runs_in_step([Some(rows), Some(columns)]);
        let pays = facts.trips.is_none_or(|trips| trips >= FEWEST_TERMS)
            && facts.size <= MOST_INSTRUCTIONS[0]
            && self.body.size - facts.size <= MOST_INSTRUCTIONS[1];

        let warps = self.threads / u64::from(WARP);
        let (threads, size) = ([warps, WARP.into()], [warps / 2 * WARP_SIZE[0], 2 * WARP_SIZE[1]]);
        let pitches = size.map(|side| side + 4);
        let bytes = pitches.map(|pitch| Product::DEPTH * pitch * 8);
        let (offsets, buffer_bytes) = ([*shared_bytes, *shared_bytes + bytes[0]], bytes[0] + bytes[1]);
        (is_legal && pays && *shared_bytes + 2 * buffer_bytes <= self.machine.gang_storage).then(|| {
            *shared_bytes += 2 * buffer_bytes;
            let along_sum = factors.map(|factor| facts.along_sum[factor]);
            let purpose = Purpose::Product(Product { factors, along_sum, offsets, buffer_bytes, pitches });
            Tile::new(purpose, Some(rows), columns, threads, [0, 1].map(|side| size[side] / threads[side]))
        })
    }
}
