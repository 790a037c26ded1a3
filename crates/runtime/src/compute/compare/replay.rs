//! Runs a region's reference in a child process, with copies of the device's blocks at the device's own addresses.
//!
//! So no pointer in the data needs changing, and whatever the reference does, the program's own memory stays as it is.

use std::ffi::c_int;
use std::time::{Duration, Instant};

use gangway_abi::{Demand, Variant};

use super::survey::Block;
use crate::compute::shape;
use crate::device::shared::environment::without_traps;
use crate::error::{Code, Error, Result};
use crate::event::Shape;
use crate::host::{self, Span};
use crate::records;

/// The modes of `fenv.h` that round upward and downward.
const DIRECTED: [c_int; 2] = if cfg!(target_arch = "aarch64") { [0x40_0000, 0x80_0000] } else { [0x800, 0x400] };
/// A loop that waits for a sum to settle may never end under them. It gets this many times the plain run's time.
const PATIENCE: u32 = 10;
const SCRATCH_ALIGNMENT: usize = 64;

unsafe extern "C" {
    safe fn fesetround(mode: c_int) -> c_int;
}

pub struct Replay<'a> {
    reference: &'a Variant,
    words: &'a [u64],
    blocks: &'a [Block],
}

/// What a run left in the blocks, in memory that the child shared: one after another, and then a byte to say so.
pub struct Outcome {
    memory: Span,
    starts: Vec<usize>,
    took: Duration,
}

impl Outcome {
    pub fn block(&self, index: usize) -> &[u8] {
        let (start, end) = (self.starts[index], self.starts[index + 1]);
        // SAFETY: the range is in our mapping, and the child has ended.
        unsafe { std::slice::from_raw_parts(start as *const u8, end - start) }
    }

    fn flag(&self) -> Span {
        Span::new(self.memory.end - 1, 1)
    }
}

impl Drop for Outcome {
    fn drop(&mut self) {
        // SAFETY: it is the mapping that `run` made.
        unsafe { libc::munmap(self.memory.start as *mut _, self.memory.size()) };
    }
}

impl<'a> Replay<'a> {
    pub fn new(reference: &'a Variant, words: &'a [u64], blocks: &'a [Block]) -> Replay<'a> {
        Replay { reference, words, blocks }
    }

    /// With the program's own rounding. `None` if the reference crashed.
    pub fn plain(&self) -> Result<Option<Outcome>> {
        self.run(|| ())
    }

    /// Rounding every operation upward, and then downward. A run that fails is left out.
    pub fn directed(&self, plain: &Outcome) -> Result<Vec<Outcome>> {
        let seconds = (plain.took * PATIENCE).as_secs().saturating_add(2).try_into().unwrap_or(u32::MAX);
        let run = |mode| {
            self.run(|| {
                // SAFETY: `alarm` has no preconditions.
                unsafe { libc::alarm(seconds) };
                fesetround(mode);
            })
        };
        DIRECTED.into_iter().map(run).filter_map(Result::transpose).collect()
    }

    fn run(&self, prepare: impl FnOnce()) -> Result<Option<Outcome>> {
        let size = self.blocks.iter().map(|block| block.span.size()).sum::<usize>() + 1;
        let start =
            map(Span::new(0, size), libc::MAP_SHARED).ok_or_else(|| refused("memory for the host's results"))?;
        let ends = self.blocks.iter().scan(start, |end, block| {
            *end += block.span.size();
            Some(*end)
        });
        let starts = [start].into_iter().chain(ends).collect();
        let (mut outcome, began) =
            (Outcome { memory: Span::new(start, size), starts, took: Duration::ZERO }, Instant::now());
        // SAFETY: the child uses only the C library, and none of our locks.
        match unsafe { libc::fork() } {
            -1 => return Err(refused("a process to run the region in")),
            0 => {
                isolate();
                prepare();
                without_traps(|| self.in_child(&outcome));
                // SAFETY: `_exit` has no preconditions.
                unsafe { libc::_exit(0) }
            }
            // If the program reaps the child first, or ignores children, this fails once the child has ended.
            // SAFETY: a null status is allowed.
            child => while unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) } == -1 && was_interrupted() {},
        }
        outcome.took = began.elapsed();
        Ok(host::equals(outcome.flag(), &[1]).then_some(outcome))
    }

    fn in_child(&self, outcome: &Outcome) {
        let page = host::page_size();
        // Blocks may share a page, so none is filled before all are mapped.
        for &Block { span, .. } in self.blocks {
            let pages = Span { start: span.start - span.start % page, end: span.end.next_multiple_of(page) };
            if map(pages, libc::MAP_PRIVATE | libc::MAP_FIXED).is_none() {
                return;
            }
        }
        self.blocks.iter().for_each(|block| host::write(block.span.start, &block.bytes));
        let mut words = self.words.to_vec();
        for kernel in records::kernels(self.reference) {
            let mut demand = Demand::default();
            // SAFETY: the words are those that this kernel's variant describes.
            unsafe { (kernel.measure)(words.as_ptr(), &mut demand) };
            let bytes =
                shape::scratch_per_gang(&demand, Shape { gangs: 1, workers: 1, lanes: 1 }) + Demand::SCRATCH_HEADER;
            let mut scratch = vec![0u8; bytes as usize + SCRATCH_ALIGNMENT];
            words[0] = (scratch.as_mut_ptr() as usize).next_multiple_of(SCRATCH_ALIGNMENT) as u64;
            if let Some(entry) = kernel.entry.filter(|_| demand.skip == 0) {
                // SAFETY: as above.
                unsafe { entry(words.as_ptr(), 0, 1) };
            }
        }
        for (block, &to) in self.blocks.iter().zip(&outcome.starts) {
            host::copy(to, block.span.start, block.span.size());
        }
        host::write(outcome.flag().start, &[1]);
    }
}

/// Has the child end without a word, a core file or the program's handlers, and no later than its parent.
fn isolate() {
    // SAFETY: these calls change only the settings of a process that runs nothing else.
    unsafe {
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        for signal in
            [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGABRT, libc::SIGALRM]
        {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::close(libc::STDOUT_FILENO);
        libc::close(libc::STDERR_FILENO);
    }
}

fn map(span: Span, flags: c_int) -> Option<usize> {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, flags | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
    // SAFETY: only the child maps at fixed addresses, and those are the device's.
    let start = unsafe { libc::mmap(span.start as *mut _, span.size(), access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

fn was_interrupted() -> bool {
    std::io::Error::last_os_error().kind() == std::io::ErrorKind::Interrupted
}

fn refused(what: &str) -> Error {
    Error::new(format!("autocompare could not get {what}: {}", std::io::Error::last_os_error()))
        .code(Code::System)
        .fix("run a smaller problem, or build without -gpu=autocompare")
}
