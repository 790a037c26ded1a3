//! When staging pays, with how many threads, and in what chunks.

use std::num::NonZero;

/// Below this, waking the threads takes much of what they would save.
pub const LEAST_BYTES: usize = 2 << 20;
pub const BUFFER_BYTES: usize = 2 << 20;
/// One is filled while the GPU reads the other.
pub const BUFFERS_PER_THREAD: usize = 2;
/// The driver takes as long to start a smaller copy as to make it.
const LEAST_CHUNK: usize = 256 << 10;
/// One thread is no faster than the driver.
const LEAST_THREADS: usize = 2;
const MOST_THREADS: usize = 8;
/// Pinning a thread's buffers takes as long as the driver needs to copy about a third of this.
const BYTES_PER_THREAD: usize = 64 << 20;

/// Threads are added as large copies pay for them, so a program that copies little pins nothing.
pub struct Budget {
    pub copied: usize,
    /// With the caller's.
    threads: usize,
    /// Found at the first large copy, by when the program has bound its threads to cores.
    pub most_threads: Option<usize>,
    local_ranks: usize,
}

impl Budget {
    pub fn new(local_ranks: Option<usize>) -> Budget {
        Budget { copied: 0, threads: 0, most_threads: None, local_ranks: local_ranks.unwrap_or(1) }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Counts a copy, and says whether to stage it. `add` equips one more thread, and is told if that is the caller's.
    pub fn earn(&mut self, size: usize, mut add: impl FnMut(bool) -> bool) -> bool {
        self.copied = self.copied.saturating_add(size);
        let most = *self.most_threads.get_or_insert_with(|| {
            // SAFETY: `sysconf` has no preconditions.
            let online = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize;
            most_threads(std::thread::available_parallelism().map_or(1, NonZero::get), online, self.local_ranks)
        });
        let earned = (self.copied / BYTES_PER_THREAD).min(most);
        while earned >= LEAST_THREADS && self.threads < earned {
            if !add(self.threads == 0) {
                self.most_threads = Some(self.threads);
                break;
            }
            self.threads += 1;
        }
        self.threads >= LEAST_THREADS
    }
}

/// `allowed` is what the affinity mask and the cgroup give. Ranks that aren't bound each see the whole machine.
fn most_threads(allowed: usize, online: usize, local_ranks: usize) -> usize {
    allowed.min(online / local_ranks).min(MOST_THREADS)
}

/// Small chunks get the bus and every thread going soon. When the bus must wait anyway, full buffers let the host hand
/// over as much as possible before it has to wait too.
pub fn chunk_bytes(size: usize, threads: usize, is_early: bool) -> usize {
    let share = if is_early { size } else { size / (threads * BUFFERS_PER_THREAD) };
    share.next_multiple_of(LEAST_CHUNK).clamp(LEAST_CHUNK, BUFFER_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget(most_threads: usize) -> Budget {
        Budget { most_threads: Some(most_threads), ..Budget::new(None) }
    }

    #[test]
    fn threads_are_earned_by_copying() {
        let mut budget = budget(8);
        assert!(!budget.earn(BYTES_PER_THREAD, |_| unreachable!()));
        assert!(budget.earn(2 * BYTES_PER_THREAD, |_| true) && budget.threads() == 3);
        assert!(budget.earn(usize::MAX, |is_first| !is_first) && budget.threads() == 8);
    }

    #[test]
    fn what_cannot_be_had_is_not_asked_for_again() {
        let mut refused = budget(8);
        assert!(!refused.earn(usize::MAX, |is_first| is_first));
        assert!(!refused.earn(usize::MAX, |_| unreachable!()));
        assert!(!budget(1).earn(usize::MAX, |_| unreachable!()));
    }

    #[test]
    fn ranks_share_the_cores() {
        assert_eq!([most_threads(64, 64, 1), most_threads(3, 64, 1), most_threads(64, 64, 16)], [8, 3, 4]);
        assert!(most_threads(64, 64, 64) < LEAST_THREADS);
    }

    #[test]
    fn chunks_fit_the_buffers() {
        assert_eq!(chunk_bytes(LEAST_BYTES, 8, false), LEAST_CHUNK);
        assert_eq!(chunk_bytes(16 << 20, 8, false), 1 << 20);
        assert_eq!(chunk_bytes(16 << 20, 8, true), BUFFER_BYTES);
        assert_eq!(chunk_bytes(1 << 40, 2, false), BUFFER_BYTES);
    }
}
