//! Assignments that involve device data, and the copies of `cudafor`.

use std::ffi::{c_char, c_int};

use gangway_abi::Construct;
use gangway_abi::cuda::Memory;
use smallvec::SmallVec;

use super::status::{INVALID_VALUE, SUCCESS};
use super::values::Element;
use super::{current, memory, streams, task};
use crate::context::Context;
use crate::descriptor::Descriptor;
use crate::device::{Block, BlockEnd};
use crate::error::{Error, Result};
use crate::event::{Details, Direction, Event};
use crate::heap;
use crate::host::{self, Span};
use crate::records::Text;
use crate::task::Task;

/// A value that is to fill an array is sent this many times over, at most, and then doubled on the device.
const MOST_SENT_BYTES: usize = 64 << 10;

/// Elements in any memory.
#[derive(Clone)]
struct Array {
    base: usize,
    element: Element,
    /// The extent and the stride in bytes of each, fastest first.
    dimensions: SmallVec<[(usize, isize); 8]>,
}

impl Array {
    fn of(descriptor: Descriptor) -> Array {
        let dimension = |[_, extent, stride]: [i64; 3]| (extent.max(0) as usize, stride as isize);
        let dimensions = (0..descriptor.rank()).map(|index| dimension(descriptor.dimension(index))).collect();
        Array { base: descriptor.base(), element: Element::of(descriptor), dimensions }
    }

    /// `height` rows of `width` bytes.
    fn rows(base: usize, pitch: usize, width: usize, height: usize) -> Array {
        Array { base, element: Element::BYTE, dimensions: [(width, 1), (height, pitch as isize)].into_iter().collect() }
    }

    fn extents(&self) -> impl Iterator<Item = usize> {
        self.dimensions.iter().map(|dimension| dimension.0)
    }

    fn count(&self) -> usize {
        self.extents().product()
    }

    /// One of the same shape with no gaps.
    fn packed(&self, base: usize) -> Array {
        let next = |stride: &mut usize, extent| Some((extent, std::mem::replace(stride, *stride * extent) as isize));
        Array { base, element: self.element, dimensions: self.extents().scan(self.element.size, next).collect() }
    }

    fn span(&self) -> Span {
        let reach = self.dimensions.iter().map(|&(extent, stride)| extent.saturating_sub(1) as isize * stride);
        let (below, above) = reach.fold((0, 0), |(below, above), reach| (below + reach.min(0), above + reach.max(0)));
        Span { start: self.base.wrapping_add_signed(below), end: self.base + above as usize + self.element.size }
    }
}

/// Copies on one stream.
struct Mover {
    task: Task<'static>,
    name: Text,
}

fn is_device(context: &Context, address: usize) -> bool {
    !context.shares_memory() && !heap::contains(address) && context.device.can_reach(address)
}

impl Mover {
    fn new(stream: usize, name: Text) -> Result<Mover> {
        let context = current()?;
        Ok(Mover { task: task(context, streams::queue(context, stream)?, Construct::Update), name })
    }

    fn finish(&self) -> Result {
        self.task.device().finish(self.task.queue)
    }

    /// The two have the same shape and type.
    fn copy(&self, to: &Array, from: &Array) -> Result {
        if to.count() == 0 {
            return Ok(());
        }
        let on_device = [to, from].map(|array| is_device(self.task.context, array.base));
        let both = to.dimensions.iter().zip(&from.dimensions).filter(|(own, _)| own.0 > 1);
        let mut dimensions = both.map(|(&(extent, to), &(_, from))| (extent, [to, from])).peekable();
        let mut width = to.element.size;
        while let Some((extent, _)) = dimensions.next_if(|(_, strides)| *strides == [width as isize; 2]) {
            width *= extent;
        }
        let rows = dimensions.next_if(|(_, strides)| strides.iter().all(|&stride| stride >= width as isize));
        let (height, pitches) = rows.unwrap_or((1, [width as isize; 2]));
        let rest = SmallVec::<[_; 8]>::from_iter(dimensions);
        let block = |mut number: usize| {
            let mut bases = [to.base, from.base];
            for &(extent, strides) in &rest {
                let index = (number % extent) as isize;
                bases = [0, 1].map(|end| bases[end].wrapping_add_signed(index * strides[end]));
                number /= extent;
            }
            let end =
                |end: usize| BlockEnd { address: bases[end], pitch: pitches[end] as usize, is_device: on_device[end] };
            Block { to: end(0), from: end(1), width, height }
        };
        let mut blocks = (0..rest.iter().map(|dimension| dimension.0).product()).map(block);
        let direction = match on_device {
            [false, false] => {
                self.finish()?;
                let rows = blocks.flat_map(|it| {
                    (0..height).map(move |row| [it.to, it.from].map(|end| end.address + row * end.pitch))
                });
                rows.for_each(|[to, from]| host::copy(to, from, width));
                return Ok(());
            }
            [true, false] => Some(Direction::ToDevice),
            [false, true] => Some(Direction::ToHost),
            [true, true] => None,
        };
        let mut work = || blocks.try_for_each(|block| self.task.device().copy_block(block, self.task.queue));
        let Some(direction) = direction else { return work() };
        let [device, host] = if direction == Direction::ToDevice { [to, from] } else { [from, to] };
        let (name, bytes) = (self.name, host.count() * host.element.size);
        let is_strided = host.span().size() != bytes;
        let details =
            || Details::Data { implicit: false, name, bytes, host: host.base, device: device.base, is_strided };
        let event =
            if direction == Direction::ToDevice { Event::EnqueueUploadStart } else { Event::EnqueueDownloadStart };
        self.task.during(event, details, work)
    }

    fn read(&self, from: &Array) -> Result<Vec<u8>> {
        let mut bytes = vec![0; from.count() * from.element.size];
        self.copy(&from.packed(bytes.as_mut_ptr() as usize), from)?;
        self.finish().map(|()| bytes)
    }

    fn write(&self, to: &Array, bytes: &[u8]) -> Result {
        self.copy(to, &to.packed(bytes.as_ptr() as usize))?;
        self.finish()
    }

    fn fill(&self, to: &Array, value: &[u8]) -> Result {
        let (size, &Task { context, queue, .. }) = (to.count() * value.len(), &self.task);
        if to.dimensions != to.packed(0).dimensions || size == 0 || !is_device(context, to.base) {
            return self.write(to, &value.repeat(to.count()));
        }
        if value.iter().all(|&byte| byte == 0) {
            return context.device.zero(Span::new(to.base, size), queue);
        }
        let sent = value.repeat(to.count().min(MOST_SENT_BYTES.div_ceil(value.len())));
        self.write(&Array::rows(to.base, 0, sent.len(), 1), &sent)?;
        let mut done = std::iter::successors(Some(sent.len()), |done| Some(2 * done)).take_while(|&done| done < size);
        done.try_for_each(|done| context.device.copy(to.base + done, Span::new(to.base, done.min(size - done)), queue))
    }

    fn assign(&self, to: &Array, from: &Array) -> Result {
        if from.dimensions.len() < to.dimensions.len() {
            self.fill(to, &from.element.convert(self.read(from)?, 1, to.element)?)?;
        } else if to.element != from.element || to.span().overlaps(from.span()) {
            self.write(to, &from.element.convert(self.read(from)?, from.count(), to.element)?)?;
        } else {
            self.copy(to, from)?;
        }
        self.finish()
    }
}

fn conforms(to: &Array, from: &Array) -> bool {
    to.base != 0 && (from.dimensions.is_empty() || to.extents().eq(from.extents()))
}

fn source(from: Descriptor) -> Result<Array> {
    let from = Array::of(from);
    if from.base == 0 && from.count() > 0 {
        return Err(Error::new("an assignment to or from device data reads a variable that is not allocated"));
    }
    Ok(from)
}

/// Says whether the two conform. If they don't, it does nothing.
pub fn try_assign(to: Descriptor, from: Descriptor, name: *const c_char) -> Result<bool> {
    let (to, from) = (Array::of(to), source(from)?);
    if !conforms(&to, &from) {
        return Ok(false);
    }
    Mover::new(streams::usual(&[to.base, from.base]), Text::of_record(name))?.assign(&to, &from).map(|()| true)
}

pub fn assign(to: Descriptor, from: Descriptor, name: *const c_char) -> Result {
    if try_assign(to, from, name)? {
        return Ok(());
    }
    let shape =
        |array: Descriptor| Vec::from_iter(Array::of(array).extents().map(|extent| extent.to_string())).join(", ");
    let name = Text::of_record(name);
    Err(Error::new(match to.base() {
        0 => format!("an assignment to {name}, which is not allocated"),
        _ => format!(
            "an assignment to {name} has the shape ({}) on the left, and ({}) on the right",
            shape(to),
            shape(from)
        ),
    }))
}

/// `to` is the program's own descriptor of an allocatable, which takes the shape and the bounds of `from` if it has another shape.
/// `lower` has its lower bounds. It is null if those are ones, and a scalar if the compiler couldn't tell.
pub fn assign_whole(to: Descriptor, from: Descriptor, name: *const c_char, lower: Descriptor) -> Result {
    let given = source(from)?;
    if conforms(&Array::of(to), &given) || to.rank() != from.rank() {
        return assign(to, from, name);
    } else if lower.0 != 0 && lower.rank() == 0 && to.rank() > 0 {
        let name = Text::of_record(name);
        return Err(Error::new(format!("an assignment can't give {name} the bounds of another module's array"))
            .fix(format!("allocate {name} first, with `mold=`")));
    }
    let shaped = Array { element: Element::of(to), ..given.clone() };
    let new = shaped.packed(memory::allocate(given.count() * shaped.element.size, Memory::Device, name)?);
    Mover::new(streams::usual(&[given.base]), Text::of_record(name))?.assign(&new, &given)?;
    let lower = |index: usize| if lower.0 == 0 { 1 } else { host::load_pointer(lower.base() + 8 * index) as i64 };
    memory::deallocate(to)?;
    to.set_own_block(new.base);
    for (index, &(extent, stride)) in new.dimensions.iter().enumerate() {
        to.set_dimension(index, [lower(index), extent as i64, stride as i64]);
    }
    Ok(())
}

/// Allocates an array of bytes, and gives it the elements of `from` in their order.
pub fn fetch(bytes: Descriptor, from: Descriptor, name: *const c_char) -> Result {
    let from = source(from)?;
    let size = from.count() * from.element.size;
    // SAFETY: it has no preconditions. flang frees the block.
    let block = unsafe { libc::malloc(size.max(1)) } as usize;
    if block == 0 {
        return Err(Error::new(format!("the host has no memory for a copy of {}", Text::of_record(name))));
    }
    bytes.set_base(block);
    bytes.set_dimension(0, [1, size as i64, 1]);
    Mover::new(streams::usual(&[from.base]), Text::of_record(name))?.assign(&from.packed(block), &from)
}

pub fn copy(to: usize, from: usize, size: usize) -> Result {
    let [to, from] = [to, from].map(|base| Array::rows(base, size, size, 1));
    Mover::new(0, Text::NONE)?.assign(&to, &from)
}

/// The ends of `cudaMemcpy2D`, each an address and a pitch. With no stream, the host waits.
pub fn copy_rows(ends: [(usize, usize); 2], width: usize, height: usize, stream: Option<usize>) -> Result<c_int> {
    if height > 0 && ends.iter().any(|&(base, pitch)| width > pitch || base == 0 && width > 0) {
        return Ok(INVALID_VALUE);
    }
    let [to, from] = ends.map(|(base, pitch)| Array::rows(base, pitch, width, height));
    let mover = Mover::new(stream.unwrap_or(0), Text::NONE)?;
    mover.copy(&to, &from)?;
    if stream.is_some() { Ok(SUCCESS) } else { mover.finish().map(|()| SUCCESS) }
}

/// `cudaMemset` gives `count` elements a value, which may be of another kind.
pub fn set(to: Descriptor, value: Descriptor, count: usize, stream: usize) -> Result<c_int> {
    let (mover, element) = (Mover::new(stream, Text::NONE)?, Element::of(to));
    let all = Array { base: to.base(), element, dimensions: [(count, element.size as isize)].into_iter().collect() };
    let value = Array::of(value);
    mover.fill(&all, &value.element.convert(mover.read(&value)?, 1, element)?).map(|()| SUCCESS)
}
