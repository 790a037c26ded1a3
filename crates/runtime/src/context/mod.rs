//! A device in use, with what the runtime keeps for it.

pub mod scratch;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use gangway_abi::{Construct, Target};

use self::scratch::Scratch;
use crate::device::{self, Device, Users};
use crate::error::{Code, Error, Result};
use crate::event::{Details, Event};
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::select::no_such_device;
use crate::table::Table;
use crate::tools::{self, Occasion};
use crate::{heap, lock, profile};

pub struct Context {
    pub target: Target,
    pub number: usize,
    pub device: Box<dyn Device>,
    table: Mutex<Table>,
    pub scratch: Scratch,
    /// How many of the declared globals are mapped, or [`Context::SHUT_DOWN`].
    pub declared: AtomicUsize,
    /// How many allocatables the table follows, to be read without its lock.
    pub followed: AtomicUsize,
    /// On a device that shares the host's memory: whether the table has anything, which only `capture` puts there.
    pub has_captures: AtomicBool,
}

type Slots = Box<[OnceLock<Result<Context>>]>;

/// By target and device number. A context lasts as long as the process.
static CONTEXTS: [OnceLock<Slots>; Target::ALL.len()] = [const { OnceLock::new() }; Target::ALL.len()];

/// The program has CUDA Fortran, whose device arrays may stand wherever present data may.
pub static HAS_DEVICE_ARRAYS: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The table that this thread has locked, while it runs a callback.
    static LENT: Cell<Option<(*const Context, *const Table)>> = const { Cell::new(None) };
}

/// What asks for a device to start: a directive or a routine that does nothing else, or else its first use.
pub type Starter = Option<(Place, Construct)>;

impl Context {
    pub const SHUT_DOWN: usize = usize::MAX;

    pub fn new(target: Target, number: usize, device: Box<dyn Device>) -> Context {
        let (table, scratch, declared, followed, has_captures) = Default::default();
        Context { target, number, device, table, scratch, declared, followed, has_captures }
    }

    /// The context of a device, started if this is its first use.
    pub fn open(target: Target, number: usize) -> Result<&'static Context> {
        Context::if_open(target, number).map_or_else(|| Context::start(target, number, None), Ok)
    }

    pub fn if_open(target: Target, number: usize) -> Option<&'static Context> {
        CONTEXTS[target as usize].get()?.get(number)?.get()?.as_ref().ok()
    }

    /// Starts a device that has not been used, or has been shut down.
    #[cold]
    pub fn start(target: Target, number: usize, starter: Starter) -> Result<&'static Context> {
        static STARTING: Mutex<()> = Mutex::new(());
        thread_local!(static IS_STARTING: Cell<bool> = const { Cell::new(false) });
        if profile::start() {
            tools::add_profile();
        }
        tools::load()?;
        // Tools hear of each start once, even if threads race for it or their callbacks use the device.
        if IS_STARTING.replace(true) {
            return Context::start_quietly(target, number);
        }
        let _turn = tools::any().then(|| lock(&STARTING));
        let is_running = |context: &&Context| context.declared.load(Ordering::Acquire) != Context::SHUT_DOWN;
        let result = Context::if_open(target, number).filter(is_running).map(Ok).unwrap_or_else(|| {
            let (place, construct) = starter.unzip();
            let details = Details::Other { implicit: starter.is_none() };
            let occasion =
                Occasion::at(Some((target, number)), place, construct.unwrap_or(Construct::RuntimeApi), details);
            let occasion = occasion.announce(Event::DeviceInitStart);
            let start = || Context::start_quietly(target, number);
            let context = profile::observe_setup("starting the device", (target, number), start)?;
            occasion.with_handles(context.device.handles(Queue::Sync)).announce(Event::DeviceInitEnd);
            Ok(context)
        });
        IS_STARTING.set(false);
        result
    }

    fn start_quietly(target: Target, number: usize) -> Result<&'static Context> {
        let slots =
            CONTEXTS[target as usize].get_or_init(|| (0..device::count(target)).map(|_| OnceLock::new()).collect());
        let slot = slots.get(number).ok_or_else(|| no_such_device(target, number))?;
        let start = || {
            let device = device::open(target, number).map_err(|error| error.code(Code::DeviceInit))?;
            if !target.shares_memory() {
                finish_at_exit();
            }
            Ok(Context::new(target, number, device))
        };
        let context = slot.get_or_init(start).as_ref().map_err(Error::clone)?;
        _ = context.declared.compare_exchange(Context::SHUT_DOWN, 0, Ordering::AcqRel, Ordering::Acquire);
        Ok(context)
    }

    pub fn all_open() -> impl Iterator<Item = &'static Context> {
        CONTEXTS.iter().filter_map(OnceLock::get).flatten().filter_map(|slot| slot.get()?.as_ref().ok())
    }

    /// Data clauses do nothing on such a device, and everything is present (section 2.7).
    pub fn shares_memory(&self) -> bool {
        self.target.shares_memory()
    }

    /// Whether the address is in managed memory, which is present without a copy.
    #[inline]
    pub fn is_managed(&self, address: usize) -> bool {
        heap::is_managed(self.target, address)
    }

    /// Whether the address is in a device array of CUDA Fortran's.
    #[inline]
    pub fn is_device_array(&self, address: usize) -> bool {
        HAS_DEVICE_ARRAYS.load(Ordering::Relaxed) && !self.shares_memory() && self.device.owns(address)
    }

    /// Whether the data at the address is present without a copy.
    #[inline]
    pub fn has_in_place(&self, address: usize) -> bool {
        self.is_managed(address) || self.is_device_array(address)
    }

    /// Whether kernels are to use the address as it is. They could reach a heap that is only pinned, but get copies.
    pub fn can_reach(&self, address: usize) -> bool {
        self.is_managed(address) || (self.shares_memory() || !heap::contains(address)) && self.device.can_reach(address)
    }

    /// Whether data may have a copy here.
    pub fn has_copies(&self) -> bool {
        !self.shares_memory() || self.has_captures.load(Ordering::Acquire)
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        self.table.try_lock().unwrap_or_else(|_| {
            if self.is_lent() {
                Error::new("a callback for a data event used a construct or changed the data on that same device")
                    .fix("there, only ask what is present; do the rest in the callback for the directive's end")
                    .stop();
            }
            lock(&self.table)
        })
    }

    /// Unlike [`Context::table`], this may be used by a callback that runs while the table is locked.
    pub fn read_table<T>(&self, read: impl FnOnce(&Table) -> T) -> T {
        match LENT.get().filter(|_| self.is_lent()) {
            // SAFETY: `lend` is further up this thread's stack, and holds a shared reference to it.
            Some((_, table)) => read(unsafe { &*table }),
            None => read(&lock(&self.table)),
        }
    }

    pub fn lend<T>(&self, table: &Table, callbacks: impl FnOnce() -> T) -> T {
        let outer = LENT.replace(Some((self, table)));
        let result = callbacks();
        LENT.set(outer);
        result
    }

    pub fn is_lent(&self) -> bool {
        LENT.get().is_some_and(|(context, _)| std::ptr::eq(context, self))
    }

    /// As [`Device::allocate`], where running out is an error.
    pub fn allocate(&self, size: usize, skew: usize, name: Text) -> Result<usize> {
        let exhausted = || {
            let mut error = Error::new(format!(
                "out of memory on device {}: could not allocate {size} bytes for {name}",
                self.number + 1
            ));
            if let Ok((total, free)) = self.device.memory() {
                error = error.note(format!("{free} of the device's {total} bytes are free"));
            }
            error
                .code(Code::OutOfMemory)
                .fix("check the bounds, remove data that is no longer needed, or work on a part at a time")
        };
        self.device.allocate(size, skew, name)?.ok_or_else(exhausted)
    }

    /// Frees what was allocated with a skew.
    pub fn free_copy(&self, address: usize) -> Result {
        let skew = if self.shares_memory() { address % device::shared::ALIGNMENT } else { 0 };
        self.device.free(address - skew, Users::Any)
    }
}

/// Called after a device has started, so that the handler runs before any that its driver has set up.
fn finish_at_exit() {
    static OWNER: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn finish() {
        // Work that was queued before a fork is the parent's.
        if OWNER.load(Ordering::Relaxed) == std::process::id() as usize {
            for context in Context::all_open() {
                context.device.finish_at_exit().unwrap_or_else(|error| error.at(Place::Routine("exit")).stop());
            }
            profile::read_all_timers();
        }
    }
    OWNER.store(std::process::id() as usize, Ordering::Relaxed);
    // SAFETY: the library that holds the handler is never unloaded.
    unsafe { libc::atexit(finish) };
}
