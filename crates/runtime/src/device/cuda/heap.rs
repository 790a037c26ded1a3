//! The driver's managed and pinned memory, as the backing of the program's heap.
//!
//! It needs a context but no [`Gpu`](super::Gpu), so an allocation calls no tool and maps no declared variable.

use std::ffi::{c_int, c_uint};

use super::driver::{Driver, Handle, call, status};
use crate::error::{Error, Result};
use crate::heap::Backing;
use crate::host::Span;

const ATTACH_GLOBAL: c_uint = 1;
const PORTABLE_AND_MAPPED: c_uint = 1 | 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapKind {
    Managed,
    /// Kernels use it in place, across the bus.
    Mapped,
    /// It is only copied from and to.
    Pinned,
}

impl HeapKind {
    pub fn of(is_managed: bool, pins_managed: bool) -> HeapKind {
        match (is_managed, pins_managed) {
            (true, false) => HeapKind::Managed,
            (true, true) => HeapKind::Mapped,
            (false, _) => HeapKind::Pinned,
        }
    }
}

/// What the heap must ask of the rest of the runtime.
#[derive(Clone, Copy)]
pub struct Program {
    /// The number of the GPU that this thread uses.
    pub gpu: fn() -> usize,
    /// Waits for the work of every GPU.
    pub finish_all: fn() -> Result,
}

pub struct HeapMemory {
    driver: &'static Driver,
    kind: HeapKind,
    program: Program,
    /// By device number. Each is made when a thread that has chosen that GPU first needs a region.
    cards: Vec<Option<Card>>,
    /// The start of each region, and the context that it came from.
    regions: Vec<(usize, Handle)>,
}

#[derive(Clone, Copy)]
struct Card {
    context: Handle,
    most_free: usize,
}

impl HeapMemory {
    pub fn new(driver: &'static Driver, kind: HeapKind, program: Program) -> HeapMemory {
        HeapMemory { driver, kind, program, cards: vec![None; driver.device_count], regions: Vec::new() }
    }

    /// A device number that is too large is left for the first directive to report.
    fn card(&mut self) -> Result<&mut Card> {
        let (driver, number) = (self.driver, (self.program.gpu)().min(self.cards.len() - 1));
        match &mut self.cards[number] {
            Some(card) => Ok(card),
            vacant => {
                let (mut device, mut context) = (0, 0);
                call!(driver, cuDeviceGet(&mut device, number as c_int))?;
                call!(driver, cuDevicePrimaryCtxRetain(&mut context, device))?;
                Ok(vacant.insert(Card { context, most_free: 0 }))
            }
        }
    }
}

/// The program's own CUDA code doesn't expect `malloc` to change its context.
fn within(driver: &Driver, context: Handle, work: impl FnOnce() -> Result) -> Result {
    let mut outer = 0;
    call!(driver, cuCtxGetCurrent(&mut outer))?;
    call!(driver, cuCtxSetCurrent(context))?;
    work().and(call!(driver, cuCtxSetCurrent(outer)))
}

impl Backing for HeapMemory {
    fn limit(&mut self, held: usize) -> Result<usize> {
        let (driver, kind) = (self.driver, self.kind);
        if kind == HeapKind::Pinned {
            return Ok(usize::MAX);
        }
        let (card, mut free, mut total) = (self.card()?, 0, 0);
        within(driver, card.context, || call!(driver, cuMemGetInfo_v2(&mut free, &mut total)))?;
        card.most_free = card.most_free.max(free);
        // Managed pages count as used only once they have moved to the card, and the driver doesn't say how many have.
        // Those can be no more than the heap holds, nor than the card has lost.
        Ok(if kind == HeapKind::Managed { (free + held).min(card.most_free) } else { free })
    }

    fn obtain(&mut self, size: usize) -> Result<usize> {
        let (driver, context, mut address) = (self.driver, self.card()?.context, 0);
        within(driver, context, || match self.kind {
            HeapKind::Managed => call!(driver, cuMemAllocManaged(&mut address, size, ATTACH_GLOBAL)),
            _ => call!(driver, cuMemHostAlloc(&mut address, size, PORTABLE_AND_MAPPED)),
        })?;
        if address == 0 {
            return Err(Error::new("the NVIDIA driver has shut down"));
        }
        self.regions.push((address, context));
        Ok(address)
    }

    /// `free` can't fail. A kernel's fault lasts, so the next directive reports it.
    fn release(&mut self, span: Span) {
        let Some(index) = self.regions.iter().position(|&(start, _)| start == span.start) else { return };
        let (driver, (_, context)) = (self.driver, self.regions.swap_remove(index));
        // The driver waits for the work that it has, but not for kernels that we are holding in a batch.
        if (self.program.finish_all)().is_err() {
            return;
        }
        _ = within(driver, context, || {
            let status = match self.kind {
                HeapKind::Managed => status!(driver, cuMemFree_v2(span.start)),
                _ => status!(driver, cuMemFreeHost(span.start)),
            };
            driver.check(status, "cuMemFree")
        });
    }
}
