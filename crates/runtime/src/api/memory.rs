//! The data and memory routines (section 3.2, from `acc_malloc` on).

use std::ffi::c_int;

use gangway_abi::Action;

use crate::context::Context;
use crate::data::directives::Request;
use crate::data::{Clauses, Count, Mapping, Piece, Pointer, absent};
use crate::device::{Device, Users};
use crate::error::{Error, Result};
use crate::host::{POINTER_SIZE, Span};
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::{lock, select};

/// A call to a routine that does what some data directive does.
#[derive(Clone, Copy)]
pub struct Call(pub Place);

fn piece(action: Action, span: Span) -> Piece {
    Piece::contiguous(Text::new(c"data"), action, span)
}

fn data(action: Action, start: usize, bytes: usize) -> Clauses {
    let pieces = (start != 0 && bytes != 0).then(|| piece(action, Span::new(start, bytes)));
    Clauses { pieces: pieces.into_iter().collect(), ..Clauses::default() }
}

fn pointer(address: usize) -> Clauses {
    Clauses {
        pointers: smallvec::smallvec![Pointer { address, size: POINTER_SIZE, section_offset: 0 }],
        ..Clauses::default()
    }
}

/// The current device, unless it shares the host's memory.
fn separate() -> Result<Option<&'static Context>> {
    select::current().map(|context| (!context.shares_memory()).then_some(context))
}

impl Call {
    pub fn perform(self, clauses: Clauses, queue: c_int, directive: impl FnOnce(&mut Request) -> Result) -> Result {
        let queue = Queue::named(queue.into());
        separate()?.map_or(Ok(()), |context| directive(&mut Request { context, queue, place: self.0, clauses }))
    }

    pub fn enter(self, action: Action, start: usize, bytes: usize, queue: c_int) -> Result<usize> {
        self.perform(data(action, start, bytes), queue, |request| request.enter(Count::Dynamic))?;
        device_address(start)
    }

    pub fn leave(self, action: Action, count: Count, start: usize, bytes: usize, queue: c_int) -> Result {
        self.perform(data(action, start, bytes), queue, |request| request.leave(count))
    }

    pub fn update(self, action: Action, start: usize, bytes: usize, queue: c_int) -> Result {
        self.perform(data(action, start, bytes), queue, |request| request.update(false))
    }

    pub fn attach(self, address: usize, queue: c_int) -> Result {
        self.perform(pointer(address), queue, |request| request.enter(Count::Dynamic))
    }

    pub fn detach(self, count: Count, address: usize, queue: c_int) -> Result {
        self.perform(pointer(address), queue, |request| request.leave(count))
    }

    pub fn map(self, start: usize, device: usize, bytes: usize) -> Result {
        let Some(context) = separate()?.filter(|_| bytes != 0) else { return Ok(()) };
        if start == 0 || device == 0 {
            return Err(Error::new("acc_map_data was given a null pointer"));
        }
        context.device.share_with_others()?;
        let span = Span::new(start, bytes);
        let mut table = lock(&context.table);
        if let Some(Mapping { name, host, place, .. }) = table.overlapping(span).next() {
            return Err(Error::new(format!("the data to be mapped ({span}) is already present"))
                .note(format!("it overlaps {name} ({host}), mapped {place}")));
        }
        table.insert(Mapping { borrowed: true, ..Mapping::new(span, device, Text::new(c"data"), self.0) });
        Ok(())
    }
}

pub fn unmap(start: usize) -> Result {
    let Some(context) = separate()?.filter(|_| start != 0) else { return Ok(()) };
    let mut table = lock(&context.table);
    match table.at(start).filter(|mapping| mapping.borrowed && mapping.host.start == start) {
        None => Err(Error::new(format!("{start:#x} is not an address that acc_map_data has mapped"))),
        Some(mapping) if mapping.structured > 0 => {
            Err(Error::new(format!("the data at {start:#x} can't be unmapped while a region is using it")))
        }
        Some(_) => {
            table.remove(start);
            Ok(())
        }
    }
}

pub fn is_present(start: usize, bytes: usize) -> Result<bool> {
    Ok(separate()?.is_none_or(|context| lock(&context.table).find(Span::new(start, bytes.max(1))).is_some()))
}

pub fn device_address(host: usize) -> Result<usize> {
    let Some(context) = separate()? else { return Ok(host) };
    context.device.share_with_others()?;
    Ok(lock(&context.table).at(host).map_or(0, |mapping| mapping.translate(host)))
}

pub fn host_address(device: usize) -> Result<usize> {
    Ok(separate()?.map_or(device, |context| lock(&context.table).host_address(device).unwrap_or(0)))
}

/// Null if the memory is used up.
pub fn allocate(bytes: usize) -> Result<usize> {
    if bytes == 0 {
        return Ok(0);
    }
    let device = &select::current()?.device;
    device.share_with_others()?;
    Ok(device.allocate(bytes, 0, Text::new(c"memory from acc_malloc"))?.unwrap_or(0))
}

pub fn free(address: usize) -> Result {
    if address == 0 {
        return Ok(());
    }
    // The program may have moved on to another device since it allocated.
    let owner = Context::all_open().find(|context| !context.shares_memory() && context.device.owns(address));
    owner.map_or_else(select::current, Ok)?.device.free(address, Users::Any)
}

fn transfer(ends: [usize; 2], bytes: usize, queue: c_int, start: impl FnOnce(&dyn Device, Queue) -> Result) -> Result {
    if bytes == 0 {
        return Ok(());
    }
    if ends.contains(&0) {
        return Err(Error::new(format!("a copy of {bytes} bytes was given a null pointer")));
    }
    let (device, queue) = (&*select::current()?.device, Queue::named(queue.into()));
    start(device, queue)?;
    queue.settle(device)
}

pub fn upload(to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
    transfer([to, from], bytes, queue, |device, queue| device.upload(to, Span::new(from, bytes), queue))
}

pub fn download(to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
    transfer([to, from], bytes, queue, |device, queue| device.download(Span::new(to, bytes), from, queue))
}

pub fn copy(to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
    transfer([to, from], bytes, queue, |device, queue| device.copy(to, Span::new(from, bytes), queue))
}

/// Each end is the host address of present data, and a device number. The bytes go by way of the host, after the
/// work on the source's queue, and have arrived when this returns.
pub fn copy_between(to: (usize, c_int), from: (usize, c_int), bytes: usize, queue: c_int) -> Result {
    if bytes == 0 {
        return Ok(());
    }
    let locate = |(host, number): (usize, c_int)| {
        let (context, span) = (select::numbered(number)?, Span::new(host, bytes));
        let table = lock(&context.table);
        match table.find(span) {
            Some(mapping) => Ok((&context.device, mapping.translate(host))),
            None if context.shares_memory() => Ok((&context.device, host)),
            None => Err(absent(&table, context.number, &piece(Action::Present, span))),
        }
    };
    let ((target, to), (source, from), queue) = (locate(to)?, locate(from)?, Queue::named(queue.into()));
    let mut buffer = vec![0u8; bytes];
    let staged = Span::new(buffer.as_mut_ptr() as usize, bytes);
    source.download(staged, from, queue)?;
    source.finish(queue)?;
    target.upload(to, staged, Queue::Sync)?;
    target.finish(Queue::Sync)
}
