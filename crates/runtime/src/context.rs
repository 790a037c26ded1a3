//! A device in use, with what the runtime keeps for it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use gangway_abi::Target;

use crate::compute::Scratch;
use crate::data::Table;
use crate::device::{self, Device, Users};
use crate::error::{Error, Result};
use crate::lock;
use crate::queue::Queue;
use crate::records::{Place, Text};

pub struct Context {
    pub target: Target,
    pub number: usize,
    pub device: Box<dyn Device>,
    pub table: Mutex<Table>,
    pub scratch: Scratch,
    /// How many of the declared globals are mapped.
    pub declared: AtomicUsize,
    /// How many allocatables the table follows, to be read without its lock.
    pub followed: AtomicUsize,
}

type Slots = Box<[OnceLock<Result<Context>>]>;

/// By target and device number. A context lasts as long as the process.
static CONTEXTS: [OnceLock<Slots>; Target::ALL.len()] = [const { OnceLock::new() }; Target::ALL.len()];

impl Context {
    pub fn new(target: Target, number: usize, device: Box<dyn Device>) -> Context {
        let (table, scratch, declared, followed) = Default::default();
        Context { target, number, device, table, scratch, declared, followed }
    }

    /// The context of a device, started if this is its first use.
    pub fn open(target: Target, number: usize) -> Result<&'static Context> {
        let slots =
            CONTEXTS[target as usize].get_or_init(|| (0..device::count(target)).map(|_| OnceLock::new()).collect());
        let slot = slots.get(number).ok_or_else(|| no_such_device(target, number))?;
        let start = || {
            let context = Context::new(target, number, device::open(target, number)?);
            if !context.shares_memory() {
                finish_at_exit();
            }
            Ok(context)
        };
        slot.get_or_init(start).as_ref().map_err(Error::clone)
    }

    pub fn all_open() -> impl Iterator<Item = &'static Context> {
        CONTEXTS.iter().filter_map(OnceLock::get).flatten().filter_map(|slot| slot.get()?.as_ref().ok())
    }

    /// Data clauses do nothing on such a device, and everything is present (section 2.7).
    pub fn shares_memory(&self) -> bool {
        device::shares_memory(self.target)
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
            error.fix("check the bounds, remove data that is no longer needed, or work on a part at a time")
        };
        self.device.allocate(size, skew, name)?.ok_or_else(exhausted)
    }

    /// Finishes all work and gives back what the runtime allocated (section 2.14.2). The device can be used again.
    pub fn shut_down(&self) -> Result {
        Queue::Sync.wait_for_all(&*self.device)?;
        let table = std::mem::take(&mut *lock(&self.table));
        self.declared.store(0, Ordering::Release);
        self.followed.store(0, Ordering::Release);
        let mut ours = table.mappings().filter(|mapping| !mapping.borrowed);
        ours.try_for_each(|mapping| self.device.free(mapping.device, Users::Any))?;
        self.scratch.release(self)?;
        self.device.trim()
    }
}

pub fn no_such_device(target: Target, number: usize) -> Error {
    let count = device::count(target);
    Error::new(format!("there is no {} device number {number}", target.name()))
        .note(format!("{count} found, numbered from 0"))
        .fix("check ACC_DEVICE_NUM and the device numbers that the program asks for")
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
        }
    }
    OWNER.store(std::process::id() as usize, Ordering::Relaxed);
    // SAFETY: the library that holds the handler is never unloaded.
    unsafe { libc::atexit(finish) };
}
