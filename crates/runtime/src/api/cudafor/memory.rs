//! The storage of device, managed and pinned variables.
//!
//! flang allocates each on the host as usual. A call after the statement then gives it a block of the right memory instead.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::cuda::{Memory, Variable};
use gangway_abi::{Construct, Target};

use super::status::{INVALID_VALUE, OUT_OF_MEMORY, SUCCESS};
use super::{current, place, streams, task, transfers};
use crate::api::managed::PROGRAM;
use crate::context::{Context, HAS_DEVICE_ARRAYS};
use crate::data::{Session, declared};
use crate::descriptor::Descriptor;
use crate::device::check::{self, watch};
use crate::device::{News, Users, cuda};
use crate::error::{Error, Result};
use crate::heap::{Backing, apart};
use crate::host::{self, Span};
use crate::lock;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::settings::settings;

struct Block {
    span: Span,
    context: &'static Context,
    /// `None` if it is the device's own memory.
    backing: Option<Box<dyn Backing>>,
}

/// By their starts.
static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());

pub fn memory_of(number: c_int) -> Memory {
    [Memory::Managed, Memory::Pinned].into_iter().find(|&it| it as c_int == number).unwrap_or(Memory::Device)
}

fn backing(context: &Context, memory: Memory) -> Result<Option<Box<dyn Backing>>> {
    Ok(match context.target {
        _ if memory == Memory::Device => None,
        Target::Gpu => {
            let kind = cuda::HeapKind::of(memory == Memory::Managed, settings().gpu.pins_managed);
            Some(Box::new(cuda::HeapMemory::new(cuda::driver().map_err(Error::new)?, kind, PROGRAM)))
        }
        Target::Check => Some(Box::new(check::HeapMemory::new(settings().check))),
        Target::Host | Target::Multicore => None,
    })
}

fn allocate_on(context: &'static Context, size: usize, memory: Memory, name: Text) -> Result<usize> {
    let (mut backing, size) = (backing(context, memory)?, size.max(1));
    let start = match &mut backing {
        Some(backing) => backing.obtain(size).inspect(|&start| apart::add(Span::new(start, size), memory))?,
        None => context.allocate(size, 0, name)?,
    };
    let span = Span::new(start, size);
    backing.is_none().then(|| context.device.tell(News::Sealed { block: span, name }));
    lock(&BLOCKS).insert(start, Block { span, context, backing });
    Ok(start)
}

pub fn allocate(size: usize, memory: Memory, name: *const c_char) -> Result<usize> {
    allocate_on(current()?, size, memory, Text::of_record(name))
}

/// For `cudaMalloc` and its kin.
pub fn allocate_or_fail(address: &mut usize, size: usize, memory: Memory) -> Result<c_int> {
    let block = allocate_on(current()?, size, memory, Text::new(c"memory from cudaMalloc"));
    Ok(block.map(|block| *address = block).map_or(OUT_OF_MEMORY, |()| SUCCESS))
}

/// Says whether the block was ours.
pub fn release(address: usize) -> Result<bool> {
    let Some(Block { span, context, backing }) = lock(&BLOCKS).remove(&address) else { return Ok(false) };
    streams::forget_variable(address);
    let Some(mut backing) = backing else { return context.device.free(address, Users::Any).map(|()| true) };
    watch::forget(address, span.size())?;
    apart::remove(address);
    backing.release(span);
    Ok(true)
}

/// Whether the address is device memory of any device that has started.
pub fn is_device_array(address: usize) -> bool {
    Context::all_open().any(|context| context.is_device_array(address))
}

pub fn free(address: usize) -> Result<c_int> {
    Ok(if address == 0 || release(address)? { SUCCESS } else { INVALID_VALUE })
}

fn size_of_elements(variable: Descriptor) -> usize {
    (0..variable.rank()).map(|index| variable.dimension(index)[1].max(0) as usize).product::<usize>()
        * variable.element_size()
}

/// Frees the elements of an allocatable or a pointer, whoever has allocated them.
pub fn deallocate(variable: Descriptor) -> Result {
    if !release(variable.base())? {
        // SAFETY: flang has allocated them so.
        unsafe { libc::free(variable.base() as *mut _) };
    }
    variable.set_base(0);
    Ok(())
}

/// Moves what flang has allocated, unless it is ours already. Elements of a derived type may have been given default values.
/// If there is no room and that is allowed, the variable is left unallocated, or in ordinary memory if it was to be pinned.
pub fn adopt(
    variable: Descriptor,
    memory: Memory,
    name: *const c_char,
    has_value: bool,
    may_fail: bool,
) -> Result<c_int> {
    let (old, context) = (Span::new(variable.base(), size_of_elements(variable)), current()?);
    if old.start == 0 || lock(&BLOCKS).contains_key(&old.start) {
        return Ok(SUCCESS);
    }
    let new = match allocate_on(context, old.size(), memory, Text::of_record(name)) {
        Err(_) if memory == Memory::Pinned => return Ok(OUT_OF_MEMORY),
        Err(_) if may_fail => return deallocate(variable).map(|()| OUT_OF_MEMORY),
        new => new?,
    };
    if has_value || variable.derived_type().is_some() {
        transfers::copy(new, old.start, old.size())?;
    }
    deallocate(variable)?;
    variable.set_own_block(new);
    Ok(SUCCESS)
}

/// With no variable, it only says that the program has CUDA Fortran.
pub fn register(variable: Option<&'static Variable>) -> Result {
    HAS_DEVICE_ARRAYS.store(true, Relaxed);
    let Some(variable) = variable.map(Static::of) else { return Ok(()) };
    declared::add_own(Place::Routine("the start of a device"), Box::new(move |context| variable.on(context).map(drop)))
}

pub fn address_of(variable: &Variable) -> Result<usize> {
    Static::of(variable).on(current()?)
}

#[derive(Clone, Copy)]
struct Static {
    host: Span,
    memory: Memory,
    name: Text,
    flags: u64,
}

impl Static {
    fn of(&Variable { host, size, memory, name, flags }: &Variable) -> Static {
        Static { host: Span::new(host, size.max(1) as usize), memory, name: Text::of_record(name), flags }
    }

    /// Kernels know it by its symbol, so it is mapped from there.
    fn on(self, context: &Context) -> Result<usize> {
        let context = Context::open(context.target, context.number)?;
        if self.flags & Variable::IS_HOLLOW != 0 {
            return self.block(context);
        } else if context.shares_memory() {
            return Ok(self.host.start);
        }
        let mut session = Session::new(task(context, Queue::Sync, Construct::Declare));
        if let Some(mapping) = session.table.at(self.host.start) {
            return Ok(mapping.translate(self.host.start));
        }
        let address = self.block(context)?;
        session.borrow(self.host, address, self.name).map_err(|error| error.at(place())).map(|()| address)
    }

    /// Allocates it, the first time. All devices share a managed variable.
    fn block(self, context: &'static Context) -> Result<usize> {
        type SymbolAndDevice = (usize, Option<(Target, usize)>);
        static KNOWN: Mutex<BTreeMap<SymbolAndDevice, usize>> = Mutex::new(BTreeMap::new());
        let (is_devices, size, mut known) = (self.memory == Memory::Device, self.host.size(), lock(&KNOWN));
        let key = (self.host.start, is_devices.then_some((context.target, context.number)));
        if let Some(&address) = known.get(&key) {
            return Ok(address);
        }
        let block = Span::new(allocate_on(context, size, self.memory, self.name)?, size);
        match (is_devices, self.flags & Variable::HAS_VALUE != 0) {
            (true, true) => context.device.upload(block.start, self.host, Queue::Sync)?,
            (true, false) => context.device.zero(block, Queue::Sync)?,
            (false, true) => host::copy(block.start, self.host.start, size),
            (false, false) => host::zero(block),
        }
        known.insert(key, block.start);
        context.device.finish(Queue::Sync).map(|()| block.start)
    }
}
