//! What the rest of the runtime asks of a device.

pub mod check;
pub mod cuda;
pub mod shared;

use gangway_abi::cuda::Grid;
use gangway_abi::{Binary, Extent, Image, Kernel, MOST_THREADS, Target};

use crate::error::{self, Error, Result};
use crate::event::{Direction, Handles, Shape};
use crate::host::Span;
use crate::piece::Rows;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::settings::settings;
use crate::timer::{self, Enqueue, Timer};

/// What allocations are aligned to, before their skew.
pub const ALIGNMENT: usize = 256;

/// Work on a queue is done in order, at some time up to when that queue is finished.
pub trait Device: Send + Sync {
    /// Returns an address that is `skew` past an aligned one, or `None` if the memory is used up.
    fn allocate(&self, size: usize, skew: usize, name: Text) -> Result<Option<usize>>;
    /// The memory stays valid for the work that `users` have queued so far.
    fn free(&self, address: usize, users: Users) -> Result;
    /// Gives back memory that is being kept for reuse.
    fn trim(&self) -> Result {
        Ok(())
    }
    /// The size of the memory, and how much of it is free.
    fn memory(&self) -> Result<(usize, usize)>;
    /// Whether the address is in, or just past, memory from [`Device::allocate`].
    fn owns(&self, address: usize) -> bool;
    /// Whether kernels can use the address, whoever allocated it.
    fn can_reach(&self, address: usize) -> bool {
        self.owns(address)
    }
    /// Whether they can use all of the host's memory.
    fn reaches_host(&self) -> bool {
        true
    }
    /// All of the allocation that holds the address, if the device has its own memory and knows of one.
    fn block_at(&self, _address: usize) -> Option<Span> {
        None
    }

    /// A little host memory that kernels can use too, slowly. It is aligned as allocations are.
    fn borrow_mailbox(&self) -> Option<Span> {
        None
    }
    fn return_mailbox(&self, _mailbox: Span) {}

    /// Ordinary host memory has been read when this returns; memory that the program pinned may be read later.
    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result;
    fn download(&self, host: Span, device: usize, queue: Queue) -> Result;
    /// `device` is where the first row is, and the rows are as far apart there as on the host.
    fn copy_rows(&self, direction: Direction, rows: Rows, device: usize, queue: Queue) -> Result {
        rows.copy_singly(self, direction, device, queue)
    }
    fn copy(&self, to: usize, from: Span, queue: Queue) -> Result;
    /// Copies rows that are differently far apart at the two ends, of which at least one is the device's.
    fn copy_block(&self, block: Block, queue: Queue) -> Result {
        block.copy_singly(self, queue)
    }
    fn zero(&self, span: Span, queue: Queue) -> Result;
    /// A copy after which the mapping that was at `from` is at `to`.
    fn relocate(&self, to: usize, from: Span, queue: Queue) -> Result {
        self.copy(to, from, queue)
    }

    /// The largest gang that can run this code.
    fn most_threads(&self, _code: Code) -> Result<u32> {
        Ok(MOST_THREADS)
    }
    /// How many gangs of this size can run at once.
    fn resident_gangs(&self, code: Code, threads: u32) -> Result<u32>;
    fn launch(&self, launch: &Launch, queue: Queue) -> Result;
    /// Times what `enqueue` puts on the queue, and leaves it as asynchronous as it was.
    fn time(&self, _queue: Queue, enqueue: Enqueue) -> Result<Box<dyn Timer>> {
        timer::at_once(enqueue)
    }

    /// The queues that may have unfinished work.
    fn busy_queues(&self) -> Vec<Queue>;

    /// Waits for the queues that run on the program's own streams, which are not among the busy ones.
    fn finish_adopted(&self) -> Result {
        Ok(())
    }

    /// Waits for what a library has put on the synchronous queue's stream.
    fn finish_lent(&self) -> Result {
        Ok(())
    }

    fn finish_all(&self) -> Result {
        self.finish_adopted()?;
        self.busy_queues().into_iter().try_for_each(|queue| self.finish(queue))
    }

    /// Has the thread's own CUDA calls go to this device.
    fn make_current(&self) -> Result {
        Ok(())
    }
    /// Makes later work on `queue` wait for what is now on `other`. `queue` is asynchronous.
    fn join(&self, queue: Queue, other: Queue) -> Result;
    fn is_finished(&self, queue: Queue) -> Result<bool>;
    fn finish(&self, queue: Queue) -> Result;
    fn finish_at_exit(&self) -> Result {
        self.finish_all()
    }
    /// Says that the program has device addresses, which it may give to code that waits for the device by other means.
    fn share_with_others(&self) -> Result {
        Ok(())
    }
    /// Whether it is a GPU that only our own directives use, so that none of the memory that kernels get is the host's to see.
    fn is_ours_alone(&self) -> bool {
        false
    }
    /// Whether an upload from there has read all of it by the time that it is on its queue.
    fn takes_at_once(&self, _host: Span) -> bool {
        false
    }
    /// Whether the program could record the queue's launches in a graph, and run them again at any time.
    fn may_replay(&self, _queue: Queue) -> bool {
        false
    }

    /// The CUDA stream behind a queue, or null.
    fn cuda_stream(&self, _queue: Queue) -> Result<usize> {
        Ok(0)
    }
    /// Puts the queue's later work on a CUDA stream of the program's.
    fn set_cuda_stream(&self, _queue: Queue, _stream: usize) -> Result {
        Ok(())
    }
    /// The driver's handle for a kernel, or null.
    fn cuda_function(&self, _code: Code) -> Result<usize> {
        Ok(0)
    }
    fn handles(&self, _queue: Queue) -> Handles {
        Handles::default()
    }

    /// Says what the work is for, which only a device that looks for mistakes needs to know.
    fn tell(&self, _news: News) {}
}

#[derive(Clone, Copy)]
pub enum News {
    /// This thread's next work is for this directive or routine.
    Directive(Place),
    /// Its next transfers are of data that a clause names, or else of data that none does.
    Copying {
        is_named: bool,
    },
    Mapped {
        device: usize,
        mapping: Mapped,
    },
    /// The memory is about to be freed, unless it is the program's own.
    Unmapped {
        device: usize,
        is_borrowed: bool,
    },
    /// The host must not touch this new allocation.
    Sealed {
        block: Span,
        name: Text,
    },
    /// This new allocation is only to hold the mappings that are moved into it.
    Room {
        device: usize,
    },
    /// This copy of a variable has been given the value that the host's started with, and may no longer have.
    FirstValue {
        copy: Span,
    },
    /// This word of the next kernels' arguments has the value of this device memory.
    Fetched {
        word: usize,
        from: Span,
    },
}

/// Host data that has a copy on a device.
#[derive(Clone, Copy)]
pub struct Mapped {
    pub name: Text,
    pub host: Span,
    /// Where the element with all indices zero is, or would be.
    pub origin: usize,
    pub place: Place,
    /// The mapping ends by itself when the host's memory is freed.
    pub is_declared: bool,
    /// It has the `capture` modifier, so the two copies are meant to differ.
    pub is_captured: bool,
}

impl Direction {
    pub fn copy(self, device: &(impl Device + ?Sized), host: Span, address: usize, queue: Queue) -> Result {
        match self {
            Direction::ToDevice => device.upload(address, host, queue),
            Direction::ToHost => device.download(host, address, queue),
        }
    }
}

impl Rows {
    fn copy_singly(
        self,
        device: &(impl Device + ?Sized),
        direction: Direction,
        address: usize,
        queue: Queue,
    ) -> Result {
        (0..self.count).map(|index| index * self.step).try_for_each(|offset| {
            direction.copy(device, Span::new(self.first.start + offset, self.first.size()), address + offset, queue)
        })
    }
}

/// See [`Device::copy_block`].
#[derive(Clone, Copy)]
pub struct Block {
    pub to: BlockEnd,
    pub from: BlockEnd,
    pub width: usize,
    pub height: usize,
}

#[derive(Clone, Copy)]
pub struct BlockEnd {
    pub address: usize,
    /// The bytes from the start of one row to that of the next.
    pub pitch: usize,
    pub is_device: bool,
}

impl Block {
    fn copy_singly(self, device: &(impl Device + ?Sized), queue: Queue) -> Result {
        (0..self.height).try_for_each(|row| {
            let [to, from] = [self.to, self.from].map(|end| Span::new(end.address + row * end.pitch, self.width));
            match (self.to.is_device, self.from.is_device) {
                (true, true) => device.copy(to.start, from, queue),
                (true, false) => device.upload(to.start, from, queue),
                _ => device.download(to, from.start, queue),
            }
        })
    }
}

/// The queues whose work may use some memory.
#[derive(Clone, Copy, Debug)]
pub enum Users {
    Any,
    Only(Queue),
}

impl Users {
    fn include(self, queue: Queue) -> bool {
        match self {
            Users::Any => true,
            Users::Only(only) => only == queue,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Code {
    pub kernel: &'static Kernel,
    pub image: Option<&'static Image>,
    pub binaries: &'static [Binary],
    pub constants: &'static [Extent],
}

// SAFETY: these records, and all that they point to, are static and constant but for their atomic cache slots.
unsafe impl Send for Code {}

impl Code {
    pub fn place(self) -> Place {
        Place::of(self.kernel.site)
    }

    pub fn has(self, flag: u64) -> bool {
        self.kernel.flags & flag != 0
    }
}

pub struct Launch<'a> {
    pub code: Code,
    pub shape: Shape,
    pub words: &'a [u64],
    /// The pointers that the kernel may follow, but which lead to no device memory that we know.
    pub untranslated: &'a [Text],
    /// The host will wait for it at once.
    pub is_awaited: bool,
    /// For a kernel of CUDA Fortran's. The shape then has as many gangs and lanes as this has blocks and threads.
    pub grid: Option<Grid>,
}

impl Launch<'_> {
    /// The size of each gang's storage.
    pub fn shared_bytes(&self) -> usize {
        self.code.kernel.shared_bytes as usize + self.grid.map_or(0, |grid| grid.shared_bytes as usize)
    }
}

/// Adds to a fault what is known about a kernel that may have caused it.
fn blame(error: Error, kernel: Place, untranslated: &[Text]) -> Error {
    suspect_pointers(error.code(error::Code::Execution).note(format!("in the kernel {kernel}")), untranslated)
}

fn suspect_pointers(error: Error, untranslated: &[Text]) -> Error {
    untranslated.iter().fold(error, |error, name| {
        error
            .note(format!("that kernel uses the pointer {name}, which points to no data that is present"))
            .fix(format!("name its data in a clause, such as copy({name}[0:n])"))
    })
}

pub fn count(target: Target) -> usize {
    match target {
        Target::Host | Target::Multicore => 1,
        Target::Gpu => cuda::driver().map_or(0, |driver| driver.device_count),
        Target::Check => check::DEVICES,
    }
}

pub fn open(target: Target, number: usize) -> Result<Box<dyn Device>> {
    Ok(match target {
        Target::Host | Target::Multicore => Box::new(shared::Cores { target }),
        Target::Gpu => Box::new(cuda::Gpu::open(number)?),
        Target::Check => Box::new(check::Emulator::open(number, settings().check)?),
    })
}
