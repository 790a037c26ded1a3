//! A small GPU, emulated on one host thread so that a program's mistakes show.

mod arena;
mod block;
mod blocks;
mod clock;
mod deliveries;
mod element;
mod finding;
mod heap;
mod history;
pub mod hooks;
mod machine;
mod order;
mod races;
mod schedule;
pub mod shapes;
mod taints;
#[cfg(test)]
mod tests;
mod touch;
mod vet;
pub mod watch;

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::shared::environment::without_traps;
use super::{Code, Device, Launch, News, Users, blame};
use crate::error::Result;
use crate::event::Direction;
use crate::host::Span;
use crate::lock;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::check::CheckSettings;
pub use heap::HeapMemory;
use machine::Machine;
use order::Work;
use schedule::Scheduler;
pub use touch::Touch;
use vet::Vet;

pub const DEVICES: usize = 4;
/// Few enough to be quick and to make strided loops wrap, and not a power of two.
const RESIDENT_GANGS: u32 = 6;

#[derive(Clone)]
pub struct Emulator(Arc<Mutex<(Machine, Scheduler)>>);

/// Those that the program has started, which hear of the host's accesses.
static OPEN: [OnceLock<Emulator>; DEVICES] = [const { OnceLock::new() }; DEVICES];
static IS_IN_USE: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// This thread has a machine locked. It may still reach the program's code, as in `malloc` or a signal handler.
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

fn is_in_use() -> bool {
    IS_IN_USE.load(Relaxed)
}

#[inline]
fn each_machine(mut visit: impl FnMut(&mut Machine) -> Result) -> Result {
    OPEN.iter().filter_map(OnceLock::get).filter(|_| !IS_INSIDE.get()).try_for_each(|device| device.with(&mut visit))
}

impl Emulator {
    pub fn new(settings: CheckSettings) -> Result<Emulator> {
        Ok(Emulator(Arc::new(Mutex::new((Machine::new(settings)?, Scheduler::new(settings.reverse))))))
    }

    pub fn open(number: usize, settings: CheckSettings) -> Result<Emulator> {
        IS_IN_USE.store(true, Relaxed);
        Emulator::new(settings).inspect(|device| _ = OPEN[number].set(device.clone()))
    }

    #[inline]
    fn with_scheduler<T>(&self, work: impl FnOnce(&mut Machine, &mut Scheduler) -> T) -> T {
        IS_INSIDE.set(true);
        let (machine, scheduler) = &mut *lock(&self.0);
        let result = work(machine, scheduler);
        IS_INSIDE.set(false);
        result
    }

    #[inline]
    fn with<T>(&self, work: impl FnOnce(&mut Machine) -> T) -> T {
        self.with_scheduler(|machine, _| work(machine))
    }

    fn tell_others(&self, host: Span, direction: Direction) {
        let others = OPEN.iter().filter_map(OnceLock::get).filter(|other| !Arc::ptr_eq(&other.0, &self.0));
        others.for_each(|other| other.with(|machine| machine.used_elsewhere(host, direction)));
    }
}

impl Device for Emulator {
    fn allocate(&self, size: usize, skew: usize, name: Text) -> Result<Option<usize>> {
        Ok(self.with(|machine| machine.allocate(size, skew, name)))
    }

    fn free(&self, address: usize, _users: Users) -> Result {
        self.with(|machine| machine.free(address))
    }

    fn memory(&self) -> Result<(usize, usize)> {
        Ok(self.with(|machine| machine.arena.memory()))
    }

    fn owns(&self, address: usize) -> bool {
        self.with(|machine| machine.arena.block_around(Span::new(address, 0)).is_some())
    }

    fn block_at(&self, address: usize) -> Option<Span> {
        self.with(|machine| machine.arena.block_around(Span::new(address, 1)))
    }

    fn upload(&self, device: usize, host: Span, queue: Queue) -> Result {
        self.tell_others(host, Direction::ToDevice);
        self.with(|machine| machine.upload(device, host, queue))
    }

    fn download(&self, host: Span, device: usize, queue: Queue) -> Result {
        self.tell_others(host, Direction::ToHost);
        self.with(|machine| machine.download(host, device, queue))
    }

    fn copy(&self, to: usize, from: Span, queue: Queue) -> Result {
        self.with(|machine| machine.copy(to, from, queue))
    }

    fn relocate(&self, to: usize, from: Span, _queue: Queue) -> Result {
        self.with(|machine| machine.relocate(to, from));
        Ok(())
    }

    fn zero(&self, span: Span, queue: Queue) -> Result {
        self.with(|machine| machine.zero(span, queue))
    }

    fn resident_gangs(&self, _code: Code, _threads: u32) -> Result<u32> {
        Ok(RESIDENT_GANGS)
    }

    fn launch(&self, launch: &Launch, queue: Queue) -> Result {
        let place = launch.code.place();
        let outcome = self.with_scheduler(|machine, scheduler| {
            let operation = machine.order.begin(Work::Kernel, queue, place);
            without_traps(|| scheduler.run(launch, Vet::new(machine, operation, launch)))
                .inspect(|()| machine.order.end(operation))
        });
        crate::flush::c_output();
        outcome.map_err(|error| blame(error, place, &[]))
    }

    fn busy_queues(&self) -> Vec<Queue> {
        self.with(|machine| machine.order.busy_queues())
    }

    fn join(&self, queue: Queue, other: Queue) -> Result {
        self.with(|machine| machine.order.join(queue, other));
        Ok(())
    }

    fn is_finished(&self, queue: Queue) -> Result<bool> {
        self.finish(queue).map(|()| true)
    }

    fn finish(&self, queue: Queue) -> Result {
        self.with(|machine| machine.finish(queue));
        Ok(())
    }

    /// Only downloads are left, and the variables of `main` have gone.
    fn finish_at_exit(&self) -> Result {
        Ok(())
    }

    fn tell(&self, news: News) {
        self.with(|machine| machine.hear(news));
    }
}
