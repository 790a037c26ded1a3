//! Finds the transfers that carry the same bytes as the last one of the same host memory.
//!
//! Every byte is hashed, so what is called the same is the same. Where hashing would cost much and show nothing, it is
//! left out, and nothing is claimed.

use std::collections::BTreeMap;

use gangway_abi::Target;

use super::format::Comparison;
use crate::event::Direction;
use crate::host::Span;

/// Data of this size is hashed only once it has moved twice in one direction.
const LARGE_BYTES: usize = 16 << 20;
/// Data that differs so many times in a row is given up on.
const MOST_MISSES: u32 = 16;
const MOST_RANGES: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Transfer {
    pub device: (Target, usize),
    pub host: Span,
    pub direction: Direction,
    pub origin: u64,
    /// It begins or ends the data's life on the device.
    pub maps: bool,
}

#[derive(Default)]
pub struct Repeats(BTreeMap<((Target, usize), usize, usize), History>);

#[derive(Default)]
struct History {
    /// By direction.
    has_moved: [bool; 2],
    misses: u32,
    /// With its hash.
    last: Option<(Transfer, u64)>,
}

impl Repeats {
    fn history(&mut self, transfer: &Transfer) -> &mut History {
        if self.0.len() == MOST_RANGES {
            self.0.clear();
        }
        self.0.entry((transfer.device, transfer.host.start, transfer.host.end)).or_default()
    }

    pub fn wants_hash(&mut self, transfer: &Transfer) -> bool {
        let history = self.history(transfer);
        let has_moved = std::mem::replace(&mut history.has_moved[transfer.direction as usize], true);
        history.misses < MOST_MISSES && (has_moved || transfer.host.size() < LARGE_BYTES)
    }

    /// Every transfer comes here, so that none is compared with one before the last.
    pub fn compare(&mut self, transfer: Transfer, hash: Option<u64>) -> Option<Comparison> {
        let history = self.history(&transfer);
        let (previous, old) = std::mem::replace(&mut history.last, hash.map(|hash| (transfer, hash)))?;
        let is_same = hash? == old;
        history.misses = if is_same { 0 } else { history.misses + 1 };
        let is_remapped = transfer.maps && previous.maps;
        Some(Comparison { origin: transfer.origin, previous: previous.origin, is_same, is_remapped })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each upload of `size` bytes with these hashes is found to be the same as the last.
    fn verdicts(size: usize, hashes: impl IntoIterator<Item = Option<u64>>) -> Vec<Option<bool>> {
        let (mut repeats, host, direction) = (Repeats::default(), Span::new(4096, size), Direction::ToDevice);
        let transfer = Transfer { device: (Target::Gpu, 0), host, direction, origin: 0, maps: true };
        let verdict = |hash: Option<u64>| {
            let is_wanted = repeats.wants_hash(&transfer);
            repeats.compare(transfer, hash.filter(|_| is_wanted)).map(|comparison| comparison.is_same)
        };
        hashes.into_iter().map(verdict).collect()
    }

    #[test]
    fn nothing_is_claimed_across_a_transfer_that_was_not_hashed() {
        let hashes = [Some(1), Some(1), None, Some(1), Some(2)];
        assert_eq!(verdicts(8, hashes), [None, Some(true), None, None, Some(false)]);
    }

    #[test]
    fn hashing_passes_over_large_data_that_moves_once_and_data_that_keeps_changing() {
        assert_eq!(verdicts(LARGE_BYTES, [Some(1); 3]), [None, None, Some(true)]);
        assert_eq!(verdicts(8, (0..100).map(Some)).iter().flatten().count(), MOST_MISSES as usize);
    }
}
