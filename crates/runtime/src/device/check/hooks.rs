//! What a running kernel calls: the functions of [`gangway_abi::check`].

use std::cell::{Cell, RefCell};

use corosensei::Yielder;
use gangway_abi::check::{GANG, Thread};
use gangway_abi::{Site, WARP};

use super::arena::Arena;
use crate::error::Error;
use crate::host::Span;
use crate::records::{Place, Text};

const RECENT_BLOCKS: usize = 256;
const NOWHERE: Span = Span { start: usize::MAX, end: 0 };

/// Why a thread hands control back to the scheduler.
pub enum Pause {
    Meet(Meeting),
    Fault(Error),
}

/// A barrier or a shuffle, at which an aligned run of threads gathers.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub site: *const Site,
    pub width: usize,
    /// At a shuffle: the word offered, and the thread whose word is wanted.
    pub exchange: Option<(u32, u32)>,
}

/// The thread that has the processor.
#[derive(Clone, Copy)]
pub struct Running {
    pub thread: *const Thread,
    pub stack: Span,
    pub yielder: *const Yielder<u32, Pause>,
}

/// What the hooks know of a launch.
pub struct Run<'a> {
    running: Cell<Running>,
    storage: Span,
    /// Sorted by address.
    constants: Vec<Span>,
    arena: RefCell<&'a mut Arena>,
    /// Blocks found live, by the page of the access, which spares most accesses a search.
    recent: [Cell<Span>; RECENT_BLOCKS],
}

thread_local! {
    static RUN: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
}

pub fn in_kernel() -> bool {
    !RUN.get().is_null()
}

/// The launch that this host thread is in the middle of.
pub fn current<'a>() -> &'a Run<'a> {
    // SAFETY: the pointer is set only during `Run::around`, and kernels don't outlast that call.
    unsafe { RUN.get().cast::<Run>().as_ref() }
        .unwrap_or_else(|| Error::new("code built for the check device was called outside a kernel").stop())
}

impl<'a> Run<'a> {
    pub fn new(arena: &'a mut Arena, storage: Span, mut constants: Vec<Span>) -> Run<'a> {
        constants.sort_unstable_by_key(|span| span.start);
        Run {
            running: Cell::new(Running { thread: std::ptr::null(), stack: NOWHERE, yielder: std::ptr::null() }),
            storage,
            constants,
            arena: RefCell::new(arena),
            recent: [const { Cell::new(NOWHERE) }; RECENT_BLOCKS],
        }
    }

    pub fn around<T>(&self, body: impl FnOnce() -> T) -> T {
        RUN.set((&raw const *self).cast());
        let result = body();
        RUN.set(std::ptr::null());
        result
    }

    pub fn switch_to(&self, running: Running) {
        self.running.set(running);
    }

    fn thread(&self) -> &Thread {
        // SAFETY: the record is on the stack of the running thread.
        unsafe { &*self.running.get().thread }
    }

    fn pause(&self, pause: Pause) -> u32 {
        let running = self.running.get();
        // SAFETY: the yielder is that of the coroutine we are on.
        let word = unsafe { &*running.yielder }.suspend(pause);
        self.switch_to(running);
        word
    }

    /// The scheduler never resumes a thread that has faulted.
    fn fault(&self, error: Error) {
        let Thread { gang, worker, lane, .. } = self.thread();
        self.pause(Pause::Fault(error.note(format!("in gang {gang}, worker {worker}, lane {lane}"))));
    }

    fn recent(&self, address: usize) -> &Cell<Span> {
        &self.recent[(address >> 10 ^ address >> 18) % RECENT_BLOCKS]
    }

    #[inline(never)]
    fn search(&self, site: *const Site, span: Span, is_write: bool) {
        let block = self.arena.borrow().usable_around(span);
        if let Some(block) = block {
            return self.recent(span.start).set(block);
        }
        // The linker may have merged one string into the tail of another, so the nearest is not the only candidate.
        let below = &self.constants[..self.constants.partition_point(|constant| constant.start <= span.start)];
        let is_constant = below.iter().rev().any(|constant| constant.contains(span));
        if span.size() == 0 || is_constant && !is_write {
            return;
        }
        let what = if is_constant { "which is a constant".to_owned() } else { self.arena.borrow().describe(span) };
        let verb = if is_write { "wrote" } else { "read" };
        self.fault(Error::new(format!("a kernel {verb} {span}, {what}")).at(Place::of(site)));
    }
}

pub fn thread() -> *const Thread {
    current().running.get().thread
}

pub fn barrier(site: *const Site, group: u64) {
    let run = current();
    let Thread { workers, lanes, .. } = *run.thread();
    let width = if group == GANG { workers * lanes } else { lanes } as usize;
    if width > 1 {
        run.pause(Pause::Meet(Meeting { site, width, exchange: None }));
    }
}

pub fn shuffle(site: *const Site, word: u32, source: u32, width: u32) -> u32 {
    let run = current();
    if !width.is_power_of_two() || width > WARP {
        run.fault(Error::new(format!("a kernel shuffled among {width} threads")).at(Place::of(site)));
    }
    run.pause(Pause::Meet(Meeting { site, width: width as usize, exchange: Some((word, source)) }))
}

pub fn access(site: *const Site, address: usize, size: usize, is_write: bool) {
    let (run, span) = (current(), Span::new(address, size));
    if !(run.recent(address).get().contains(span)
        || run.running.get().stack.contains(span)
        || run.storage.contains(span))
    {
        run.search(site, span, is_write);
    }
}

pub fn malloc(size: usize) -> usize {
    current().arena.borrow_mut().allocate(size, 0, Text::new(c"memory from a kernel's malloc")).unwrap_or(0)
}

pub fn free(address: usize) {
    let run = current();
    if address != 0 {
        run.recent.iter().for_each(|block| block.set(NOWHERE));
        let freed = run.arena.borrow_mut().free(address);
        freed.unwrap_or_else(|error| run.fault(error));
    }
}
