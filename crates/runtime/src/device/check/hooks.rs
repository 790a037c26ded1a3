//! What a running kernel calls: the functions of [`gangway_abi::check`].

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use corosensei::Yielder;
use gangway_abi::check::{Access, GANG, Step, Thread};
use gangway_abi::{Site, WARP};

use super::block::Role;
use super::blocks::Id;
use super::machine::FETCHED;
use super::touch::Touch;
use super::vet::Vet;
use super::{finding, taints};
use crate::error::{Error, Result};
use crate::heap;
use crate::host::{self, Span};
use crate::records::{Place, Text};

const RECENT_BLOCKS: usize = 256;
/// The reads in one thread's turn. Neighbouring threads use neighbouring memory, which stays in the cache that long.
const TURN: u64 = 32;
const NOWHERE: Span = Span { start: usize::MAX, end: 0 };

/// Why a thread hands control back to the scheduler.
pub enum Pause {
    Meet(Meeting),
    /// It has had a long enough turn.
    Rest,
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
    /// Its number in its gang.
    pub index: u32,
    pub stack: Span,
    pub yielder: *const Yielder<u32, Pause>,
}

/// What the hooks know of a launch.
pub struct Run<'a> {
    running: Cell<Running>,
    storage: (Span, Id),
    /// Sorted by address.
    constants: Vec<Span>,
    vet: RefCell<Vet<'a>>,
    /// Of the running thread's turn.
    reads_left: Cell<u64>,
    /// The block that each place in the code used last, which spares most accesses a search.
    recent: [Cell<(Span, Id)>; RECENT_BLOCKS],
}

thread_local! {
    static RUN: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
}

pub fn in_kernel() -> bool {
    !RUN.get().is_null()
}

/// The launch that this host thread is in the middle of.
#[inline]
pub fn current<'a>() -> &'a Run<'a> {
    // SAFETY: the pointer is set only during `Run::around`, and kernels don't outlast that call.
    unsafe { RUN.get().cast::<Run>().as_ref() }.unwrap_or_else(|| outside_kernel())
}

#[cold]
fn outside_kernel() -> ! {
    Error::new("code built for the check device was called outside a kernel").stop()
}

impl<'a> Run<'a> {
    pub fn new(vet: Vet<'a>, storage: Span, mut constants: Vec<Span>) -> Run<'a> {
        constants.sort_unstable_by_key(|span| span.start);
        let running = Running { thread: std::ptr::null(), index: 0, stack: NOWHERE, yielder: std::ptr::null() };
        Run {
            running: Cell::new(running),
            storage: (storage, vet.machine.blocks.of(storage, Text::NONE, Role::Storage)),
            constants,
            vet: RefCell::new(vet),
            reads_left: Cell::new(TURN),
            recent: [const { Cell::new((NOWHERE, Id::MAX)) }; RECENT_BLOCKS],
        }
    }

    pub fn around<T>(self, body: impl FnOnce() -> T) -> T {
        RUN.set((&raw const self).cast());
        let result = body();
        RUN.set(std::ptr::null());
        self.vet.into_inner().machine.blocks.remove(self.storage.1);
        result
    }

    pub fn start_gang(&self) {
        self.vet.borrow_mut().start_gang(self.storage.1);
    }

    pub fn pass_barrier(&self, threads: Range<usize>) {
        self.vet.borrow_mut().pass_barrier(threads);
    }

    /// See [`Vet::awaited`].
    pub fn awaits_write(&self) -> bool {
        self.vet.borrow().awaited.is_some()
    }

    pub fn switch_to(&self, running: Running) {
        self.running.set(running);
        self.reads_left.set(TURN);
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
    #[cold]
    fn fault(&self, error: Error) -> ! {
        let Thread { gang, worker, lane, .. } = self.thread();
        self.pause(Pause::Fault(error.note(format!("this thread is gang {gang}, worker {worker}, lane {lane}"))));
        unreachable!("a thread that has faulted stays stopped")
    }

    #[inline]
    fn vetted<T>(&self, check: impl FnOnce(&mut Vet, u32) -> Result<T>) -> T {
        let outcome = check(&mut self.vet.borrow_mut(), self.running.get().index);
        outcome.unwrap_or_else(|error| self.fault(error))
    }

    #[inline]
    fn recent(&self, touch: Touch) -> &Cell<(Span, Id)> {
        &self.recent[touch.author.number() as usize % RECENT_BLOCKS]
    }

    #[inline(always)]
    fn pass_quickly(&self, touch: Touch, size: usize, is_write: bool) -> bool {
        let (_, id) = self.recent[touch.author.known_number() as usize % RECENT_BLOCKS].get();
        let (Ok(mut vet), thread) = (self.vet.try_borrow_mut(), self.running.get().index) else { return false };
        let passed = match size {
            8 => vet.pass_quickly::<8>(id, touch, thread, is_write),
            4 => vet.pass_quickly::<4>(id, touch, thread, is_write),
            1 => vet.pass_quickly::<1>(id, touch, thread, is_write),
            _ => None,
        };
        passed.is_some()
    }

    /// The thread's stack and the constants have no block. What else has none is a fault.
    #[inline]
    fn block(&self, touch: Touch, is_write: bool) -> Option<Id> {
        match [self.recent(touch).get(), self.storage] {
            _ if touch.span.size() == 0 => None,
            [(span, id), _] | [_, (span, id)] if span.contains(touch.span) => {
                self.recent(touch).set((span, id));
                Some(id)
            }
            _ if self.running.get().stack.contains(touch.span) => None,
            _ => self.search(touch, is_write),
        }
    }

    #[inline(never)]
    fn search(&self, touch: Touch, is_write: bool) -> Option<Id> {
        let span = touch.span;
        // The linker may have merged one string into the tail of another, so the nearest is not the only candidate.
        let below = || &self.constants[..self.constants.partition_point(|constant| constant.start <= span.start)];
        self.vetted(|Vet { machine, untranslated, .. }, _| match machine.block_around(span) {
            Some(id) => {
                self.recent(touch).set((machine.blocks[id].span, id));
                Ok(Some(id))
            }
            None if heap::is_unified() && host::exists(span) => Ok(None),
            None if !below().iter().rev().any(|it| it.contains(span)) => {
                Err(finding::stray(machine, touch, is_write, untranslated))
            }
            None if is_write => {
                Err(Error::new(format!("a kernel wrote {span}, which is a constant")).at(touch.author.place()))
            }
            None => Ok(None),
        })
    }
}

pub fn thread() -> *const Thread {
    current().running.get().thread
}

pub fn barrier(site: *const Site, group: u64) {
    let Thread { workers, lanes, .. } = *current().thread();
    meet(site, if group == GANG { workers * lanes } else { lanes } as usize);
}

/// A barrier for an aligned run of so many threads.
pub fn meet(site: *const Site, width: usize) {
    if width > 1 {
        current().pause(Pause::Meet(Meeting { site, width, exchange: None }));
    }
}

pub fn shuffle(site: *const Site, word: u32, source: u32, width: u32) -> u32 {
    let run = current();
    if !width.is_power_of_two() || width > WARP {
        run.fault(Error::new(format!("a kernel shuffled among {width} threads")).at(Place::of(site)));
    }
    run.pause(Pause::Meet(Meeting { site, width: width as usize, exchange: Some((word, source)) }))
}

#[inline(always)]
pub fn read(access: &'static Access, address: usize, size: usize, subscript: i64) -> u64 {
    #[inline(never)]
    fn slowly(access: &'static Access, address: usize, size: usize, subscript: i64) -> u64 {
        let (run, touch) = (current(), Touch::new(access, address, size, subscript));
        if run.reads_left.get() == 0 {
            run.pause(Pause::Rest);
        }
        run.block(touch, false).map_or(0, |id| run.vetted(|vet, thread| vet.read(id, touch, thread)))
    }
    let run = current();
    run.reads_left.set(run.reads_left.get() - 1);
    let is_done = run.reads_left.get() > 0 && run.pass_quickly(Touch::whole(access, address, size), size, false);
    if is_done { 0 } else { slowly(access, address, size, subscript) }
}

#[inline(always)]
pub fn write(access: &'static Access, address: usize, size: usize, subscript: i64, source: usize, taint: u64) {
    #[inline(never)]
    fn slowly(access: &'static Access, address: usize, size: usize, subscript: i64, source: usize, taint: u64) {
        let (run, touch) = (current(), Touch::new(access, address, size, subscript));
        run.block(touch, true).inspect(|&id| run.vetted(|vet, thread| vet.write(id, touch, thread, source, taint)));
    }
    if taint != 0 || !current().pass_quickly(Touch::whole(access, address, size), size, true) {
        slowly(access, address, size, subscript, source, taint);
    }
}

pub fn copy(to: Touch, from: Touch) {
    let run = current();
    let (to, from) = ((run.block(to, true), to), (run.block(from, false), from));
    run.vetted(|vet, thread| vet.copy(to, from, thread));
}

pub fn word(access: &'static Access, word: usize) -> u64 {
    let fetched = FETCHED.try_with(|all| all.borrow().iter().find(|(at, _)| *at == word).map(|&(_, suspect)| suspect));
    fetched.ok().flatten().map_or(0, |suspect| taints::issue(suspect.read_by(Touch::whole(access, 0, 0))))
}

pub fn use_taint(taint: u64) -> Result {
    let suspect = taints::suspect(taint);
    if in_kernel() {
        current().vet.borrow_mut().stop_at(Some(suspect));
        current().fault(suspect.error());
    }
    Err(suspect.error())
}

pub fn local(touch: Touch, is_write: bool) {
    current().vetted(|vet, _| finding::local(touch, is_write, &vet.machine.settings).map_or(Ok(()), Err));
}

pub fn abort() -> Result {
    current().fault(Error::new("a kernel stopped the program"))
}

pub fn fence() {
    current().vet.borrow_mut().fence();
}

pub fn step(step: Step) {
    let run = current();
    run.vet.borrow_mut().step(run.running.get().index, step);
}

static OF_HEAP: &CStr = c"memory from a kernel's malloc";

pub fn malloc(size: usize) -> usize {
    current().vet.borrow_mut().machine.allocate(size, 0, Text::new(OF_HEAP)).unwrap_or(0)
}

/// Whether an address is in a thread's stack, in gang storage or in the kernels' heap.
pub fn is_own(address: usize) -> bool {
    let machine = &mut current().vet.borrow_mut().machine;
    let block = machine.block_around(Span::new(address, 1)).map(|id| &machine.blocks[id]);
    block.is_none_or(|block| block.role == Role::Storage || block.name == Text::new(OF_HEAP))
}

/// The first of `count` numbers in a row that no other call gets.
pub fn draw(count: u64) -> u64 {
    static DRAWN: AtomicU64 = AtomicU64::new(0);
    DRAWN.fetch_add(count, Relaxed)
}

pub fn free(address: usize) {
    let run = current();
    if address != 0 {
        run.recent.iter().for_each(|block| block.set((NOWHERE, Id::MAX)));
        run.vetted(|vet, _| vet.machine.free(address));
    }
}
