//! The data and memory routines (section 3.2, from `acc_malloc` on).

use std::ffi::c_int;

use gangway_abi::{Action, Construct};

use super::SYNC;
use crate::context::Context;
use crate::data::directives::Request;
use crate::data::{Asker, Clauses, Count, Pointer, Session, absent, lifetime};
use crate::device::{News, Users};
use crate::error::{Code, Error, Result};
use crate::event::{Details, Event};
use crate::host::{POINTER_SIZE, Span};
use crate::piece::Piece;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::table::{Mapping, Table};
use crate::task::Task;

/// A call to a routine that does what some directive does.
#[derive(Clone, Copy)]
pub struct Call(pub Place);

fn piece(action: Action, span: Span) -> Piece {
    Piece::contiguous(Text::new(c"data"), action, span)
}

pub fn not_null(addresses: &[usize]) -> Result {
    if addresses.contains(&0) {
        Err(Error::new("an argument is a null pointer").code(Code::InvalidNullPointer))
    } else {
        Ok(())
    }
}

/// Whether there is anything to act on.
fn is_given(address: usize) -> Result<bool> {
    not_null(&[address]).map(|()| true).or_else(|error| error.excuse().map(|()| false))
}

fn data(action: Action, start: usize, bytes: usize) -> Result<Clauses> {
    let pieces = (bytes != 0 && is_given(start)?).then(|| piece(action, Span::new(start, bytes)));
    Ok(Clauses { pieces: pieces.into_iter().collect(), ..Clauses::default() })
}

pub fn pointer(address: usize, size: usize) -> Result<Clauses> {
    let pointer = is_given(address)?.then_some(Pointer { address, size, section_offset: 0, asker: Asker::Attach });
    Ok(Clauses { pointers: pointer.into_iter().collect(), ..Clauses::default() })
}

/// What callbacks are told of memory that has no variable.
fn unnamed(bytes: usize, host: usize, device: usize) -> Details {
    Details::Data { implicit: false, name: Text::NONE, bytes, host, device, is_strided: false }
}

impl Call {
    pub fn by(self) -> (Place, Construct) {
        (self.0, Construct::RuntimeApi)
    }

    pub fn task(self, context: &Context, queue: c_int) -> Result<Task<'_>> {
        Ok(Task::new(context, Queue::named(queue.into())?, self.0, Construct::RuntimeApi))
    }

    pub fn perform(self, clauses: Clauses, queue: c_int, directive: impl FnOnce(&mut Request) -> Result) -> Result {
        let task = self.task(lifetime::current()?, queue)?;
        if task.context.has_copies() || task.is_watched { directive(&mut Request { task, clauses }) } else { Ok(()) }
    }

    pub fn enter(self, action: Action, start: usize, bytes: usize, queue: c_int) -> Result<usize> {
        self.perform(data(action, start, bytes)?, queue, |request| request.enter(Count::Dynamic, None))?;
        device_address(start)
    }

    pub fn leave(self, action: Action, count: Count, start: usize, bytes: usize, queue: c_int) -> Result {
        self.perform(data(action, start, bytes)?, queue, |request| request.leave(count, None))
    }

    pub fn update(self, action: Action, start: usize, bytes: usize, queue: c_int) -> Result {
        self.perform(data(action, start, bytes)?, queue, |request| request.update(None))
    }

    pub fn attach(self, address: usize, queue: c_int) -> Result {
        self.perform(pointer(address, POINTER_SIZE)?, queue, |request| request.enter(Count::Dynamic, None))
    }

    pub fn detach(self, count: Count, address: usize, queue: c_int) -> Result {
        self.perform(pointer(address, POINTER_SIZE)?, queue, |request| request.leave(count, None))
    }

    pub fn map(self, start: usize, device: usize, bytes: usize) -> Result {
        if bytes == 0 {
            return Error::new("there are no bytes to map").code(Code::InvalidArgument).excuse();
        }
        let task = self.task(lifetime::current()?, SYNC)?;
        if task.context.shares_memory() {
            return not_null(&[start, device]).or_else(Error::excuse);
        }
        not_null(&[start, device])?;
        task.device().share_with_others()?;
        Session::new(task).borrow(Span::new(start, bytes), device, Text::new(c"data"))
    }

    pub fn unmap(self, start: usize) -> Result {
        if !is_given(start)? {
            return Ok(());
        }
        let task = self.task(lifetime::current()?, SYNC)?;
        if task.context.shares_memory() { Ok(()) } else { Session::new(task).give_back(start) }
    }

    /// Null if the memory is used up.
    pub fn allocate(self, bytes: usize) -> Result<usize> {
        self.allocate_on(lifetime::current()?, bytes)
    }

    pub fn allocate_on(self, context: &Context, bytes: usize) -> Result<usize> {
        if bytes == 0 {
            return Ok(0);
        }
        let task = self.task(context, SYNC)?;
        task.device().share_with_others()?;
        let block = task.device().allocate(bytes, 0, Text::new(c"memory from acc_malloc"))?;
        Ok(block.inspect(|&block| task.announce(Event::Alloc, unnamed(bytes, 0, block))).unwrap_or(0))
    }

    pub fn free(self, address: usize) -> Result {
        if address == 0 {
            return Ok(());
        }
        // The program may have moved on to another device since it allocated.
        let owner = Context::all_open().find(|context| !context.shares_memory() && context.device.owns(address));
        let task = self.task(owner.map_or_else(lifetime::current, Ok)?, SYNC)?;
        task.device().free(address, Users::Any).inspect(|()| task.announce(Event::Free, unnamed(0, 0, address)))
    }

    fn transfer(
        self,
        context: &Context,
        ends: [usize; 2],
        bytes: usize,
        queue: c_int,
        start: impl FnOnce(&Task) -> Result,
    ) -> Result {
        if bytes == 0 {
            return Ok(());
        }
        not_null(&ends)?;
        let task = self.task(context, queue)?;
        task.device().tell(News::Directive(task.place));
        start(&task)?;
        task.settle()
    }

    pub fn upload(self, to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
        self.upload_to(lifetime::current()?, to, from, bytes, queue)
    }

    pub fn upload_to(self, context: &Context, to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
        self.transfer(context, [to, from], bytes, queue, |task| {
            let upload = || task.device().upload(to, Span::new(from, bytes), task.queue);
            task.during(Event::EnqueueUploadStart, || unnamed(bytes, from, to), upload)
        })
    }

    pub fn download(self, to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
        self.download_from(lifetime::current()?, to, from, bytes, queue)
    }

    pub fn download_from(self, context: &Context, to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
        self.transfer(context, [to, from], bytes, queue, |task| {
            let download = || task.device().download(Span::new(to, bytes), from, task.queue);
            task.during(Event::EnqueueDownloadStart, || unnamed(bytes, to, from), download)
        })
    }

    pub fn copy(self, to: usize, from: usize, bytes: usize, queue: c_int) -> Result {
        let copy =
            |task: &Task| if to == from { Ok(()) } else { task.device().copy(to, Span::new(from, bytes), task.queue) };
        self.transfer(lifetime::current()?, [to, from], bytes, queue, copy)
    }

    /// Each end is the host address of present data, and a device number.
    pub fn copy_between(self, to: (usize, c_int), from: (usize, c_int), bytes: usize, queue: c_int) -> Result {
        if bytes == 0 {
            return Ok(());
        }
        not_null(&[to.0, from.0])?;
        let locate = |(host, number): (usize, c_int)| {
            let (context, span) = (lifetime::numbered(number)?, Span::new(host, bytes));
            context.read_table(|table| match table.find(span) {
                Some(mapping) => Ok((context, mapping.translate(host))),
                None if context.shares_memory() || context.is_managed(host) => Ok((context, host)),
                None => Err(absent(table, context.number, &piece(Action::Present, span))),
            })
        };
        self.copy_across(locate(to)?, locate(from)?, bytes, queue)
    }

    /// Between two devices the bytes go by way of the host, after the work on the source's queue, and have arrived when
    /// this returns.
    pub fn copy_across(self, to: (&Context, usize), from: (&Context, usize), bytes: usize, queue: c_int) -> Result {
        let ((target, to), (source, from)) = (to, from);
        let task = self.task(source, queue)?;
        task.device().tell(News::Directive(task.place));
        if std::ptr::eq(source, target) && !Span::new(to, bytes).overlaps(Span::new(from, bytes)) {
            return source.device.copy(to, Span::new(from, bytes), task.queue).and_then(|()| task.settle());
        }
        let mut buffer = vec![0u8; bytes];
        let staged = Span::new(buffer.as_mut_ptr() as usize, bytes);
        source.device.download(staged, from, task.queue)?;
        source.device.finish(task.queue)?;
        target.device.upload(to, staged, Queue::Sync)?;
        target.device.finish(Queue::Sync)
    }
}

pub fn is_present(start: usize, bytes: usize) -> Result<bool> {
    Ok(is_present_on(lifetime::current()?, start, bytes))
}

pub fn is_present_on(context: &Context, start: usize, bytes: usize) -> bool {
    context.shares_memory()
        || context.has_in_place(start)
        || context.read_table(|table| table.find(Span::new(start, bytes.max(1))).is_some())
}

/// What has no copy is null, unless the device shares it with the host.
fn look_up(context: &Context, address: usize, find: impl FnOnce(&Table) -> Option<usize>) -> usize {
    let found = context.has_copies().then(|| context.read_table(find)).flatten();
    found.unwrap_or(if context.shares_memory() || context.is_managed(address) { address } else { 0 })
}

pub fn device_address(host: usize) -> Result<usize> {
    device_address_on(lifetime::current()?, host)
}

pub fn device_address_on(context: &Context, host: usize) -> Result<usize> {
    context.device.share_with_others()?;
    Ok(look_up(context, host, |table| Some(table.at(host)?.expose(host))))
}

pub fn host_address(device: usize) -> Result<usize> {
    Ok(look_up(lifetime::current()?, device, |table| table.host_address(device)))
}

/// The current device's present table, for people.
pub fn describe_table() -> Result<String> {
    let context = lifetime::current()?;
    let line = |Mapping { name, host, device, structured, dynamic, borrowed, place, .. }: &Mapping| {
        let (start, size, dynamic) = (host.start, host.size(), dynamic + u64::from(*borrowed));
        format!(
            "host:{start:#x} device:{device:#x} size:{size} presentcount:{structured}+{dynamic} name:{name}, mapped {place}\n"
        )
    };
    let lines: String = context.read_table(|table| table.mappings().map(line).collect());
    Ok(format!("Present table dump for device[{}]: {}\n{lines}", context.number + 1, context.target.name()))
}
