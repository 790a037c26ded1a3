//! What the runtime tells tools and the profile of its work (section 5.1).

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Code;
use crate::records::{Place, Text};

/// An `acc_event_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Event {
    DeviceInitStart = 1,
    DeviceInitEnd = 2,
    DeviceShutdownStart = 3,
    DeviceShutdownEnd = 4,
    RuntimeShutdown = 5,
    Create = 6,
    Delete = 7,
    Alloc = 8,
    Free = 9,
    EnterDataStart = 10,
    EnterDataEnd = 11,
    ExitDataStart = 12,
    ExitDataEnd = 13,
    UpdateStart = 14,
    UpdateEnd = 15,
    ComputeConstructStart = 16,
    ComputeConstructEnd = 17,
    EnqueueLaunchStart = 18,
    EnqueueLaunchEnd = 19,
    EnqueueUploadStart = 20,
    EnqueueUploadEnd = 21,
    EnqueueDownloadStart = 22,
    EnqueueDownloadEnd = 23,
    WaitStart = 24,
    WaitEnd = 25,
    Error = 100,
}

impl Event {
    /// The event that ends what this one starts.
    pub fn end(self) -> Event {
        PAIRS.iter().find(|pair| pair.0 == self).expect("only a start has an end").1
    }

    pub fn is_end(self) -> bool {
        PAIRS.iter().any(|pair| pair.1 == self)
    }
}

pub const PAIRS: [(Event, Event); 10] = [
    (Event::DeviceInitStart, Event::DeviceInitEnd),
    (Event::DeviceShutdownStart, Event::DeviceShutdownEnd),
    (Event::EnterDataStart, Event::EnterDataEnd),
    (Event::ExitDataStart, Event::ExitDataEnd),
    (Event::UpdateStart, Event::UpdateEnd),
    (Event::ComputeConstructStart, Event::ComputeConstructEnd),
    (Event::EnqueueLaunchStart, Event::EnqueueLaunchEnd),
    (Event::EnqueueUploadStart, Event::EnqueueUploadEnd),
    (Event::EnqueueDownloadStart, Event::EnqueueDownloadEnd),
    (Event::WaitStart, Event::WaitEnd),
];

/// What is particular to a kind of event (section 5.2.2).
#[derive(Clone, Copy)]
pub enum Details {
    Other { implicit: bool },
    Data { implicit: bool, name: Text, bytes: usize, host: usize, device: usize, is_strided: bool },
    Launch { name: Text, place: Place, shape: Shape },
    Error { code: Code, message: Text, status: usize },
}

impl Details {
    pub fn explicit() -> Details {
        Details::Other { implicit: false }
    }

    pub fn implicit() -> Details {
        Details::Other { implicit: true }
    }

    pub fn is_implicit(self) -> bool {
        matches!(self, Details::Other { implicit: true } | Details::Data { implicit: true, .. })
    }
}

/// The host threads are numbered from 0, in the order of their first events.
pub fn thread() -> u32 {
    static THREADS: AtomicU32 = AtomicU32::new(0);
    thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Relaxed));
    THREAD.with(|&number| number)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub gangs: u32,
    pub workers: u32,
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    ToHost,
}

/// The addresses of the driver's own handles, each of which lasts for ever. Null stands for one that doesn't exist.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Handles {
    pub device: usize,
    pub context: usize,
    pub stream: usize,
}

impl Shape {
    /// The threads of one gang.
    pub fn threads(self) -> u32 {
        self.workers * self.lanes
    }
}
