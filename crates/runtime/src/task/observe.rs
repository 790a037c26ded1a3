//! Tells the profile of a task's events, and times them.

use crate::profile::format::Entry;
use gangway_abi::Construct;

use super::{Task, notify};
use crate::clock::now;
use crate::error::Result;
use crate::event::{Details, Direction, Event};
use crate::host::{self, Span};
use crate::profile::OVERHEAD;
use crate::profile::as_overhead;
use crate::profile::format::{Activity, Record};
use crate::profile::process::with_recorder;
use crate::profile::recorder::Key;
use crate::profile::repeats::Transfer;
use crate::queue::Queue;
use crate::records::Text;
use crate::settings::settings;
use crate::timer::{Enqueue, Reading};

/// An event that takes no time.
pub fn note(task: &Task, event: Event, details: Details) {
    notify::tell(settings().profile.notices, task, event, details);
}

/// Does the work between an event that starts something and the one that ends it.
pub fn observe(task: &Task, start: Event, details: Details, work: Enqueue) -> Result {
    let activity = match start {
        // A region that stays on the local thread launches nothing.
        Event::EnqueueLaunchStart if task.is_local => return work(),
        Event::EnqueueLaunchStart => Some(Activity::Kernel),
        Event::EnqueueUploadStart => Some(Activity::Upload),
        Event::EnqueueDownloadStart => Some(Activity::Download),
        Event::ComputeConstructStart => Some(Activity::Compute),
        Event::EnterDataStart => Some(Activity::Enter),
        Event::ExitDataStart => Some(Activity::Exit),
        Event::UpdateStart => Some(Activity::Update),
        Event::WaitStart => Some(Activity::Wait),
        _ => None,
    };
    note(task, start, details);
    match activity.filter(|_| settings().profile.is_timed()) {
        Some(activity) if activity.is_queued() => time_on_device(task, activity, details, work)?,
        Some(activity) => time_on_host(task, activity, details, work)?,
        None => work()?,
    }
    note(task, start.end(), details);
    Ok(())
}

pub fn key(task: &Task, activity: Activity, details: Details) -> Key {
    let (own_place, variable) = match details {
        Details::Launch { place, .. } => (place, Text::NONE),
        Details::Data { name, .. } => (task.place, name),
        _ => (task.place, Text::NONE),
    };
    Key { activity, place: task.place, own_place, variable, device: (task.context.target, task.context.number) }
}

fn time_on_host(task: &Task, activity: Activity, details: Details, work: Enqueue) -> Result {
    let (overhead, start, result) = (OVERHEAD.get(), now(), work());
    let (length, overhead) = (now() - start, OVERHEAD.get() - overhead);
    let key = key(task, activity, details);
    // The journal has each directive once, so that its times add up.
    let is_a_part = details.is_implicit()
        || activity == Activity::Wait && !matches!(task.construct, Construct::Wait | Construct::RuntimeApi);
    with_recorder(|recorder| {
        let origin = recorder.origin(key, task.construct);
        let entry = Entry { queue: task.queue, length, overhead, ..Entry::new(origin, start) };
        recorder.count(&entry, start);
        if !is_a_part {
            recorder.write(Record::Entry(entry));
        }
        if activity == Activity::Wait {
            recorder.read_timers(key.device);
        }
    });
    result
}

fn time_on_device(task: &Task, activity: Activity, details: Details, work: Enqueue) -> Result {
    let key = key(task, activity, details);
    let origin = with_recorder(|recorder| recorder.origin(key, task.construct));
    let mut entry = Entry { queue: task.queue, ..Entry::new(origin, now()) };
    match details {
        Details::Launch { shape, .. } => {
            [entry.gangs, entry.workers, entry.lanes] = [shape.gangs, shape.workers, shape.lanes].map(u64::from);
        }
        Details::Data { bytes, .. } => entry.bytes = bytes as u64,
        _ => {}
    }
    let timer = task.device().time(task.queue, work);
    with_recorder(|recorder| {
        match timer {
            Ok(timer) if task.context.shares_memory() => recorder.finish(entry, timer.read()),
            Ok(timer) => recorder.finish_later(key.device, entry, timer),
            Err(error) => {
                recorder.finish(entry, Reading::Lost);
                return Err(error);
            }
        }
        Ok(())
    })?;
    match details {
        Details::Data { name, host, bytes, is_strided: false, .. }
            if name != Text::NONE && settings().profile.folder.is_some() =>
        {
            compare(task, key, origin, Span::new(host, bytes))
        }
        _ => Ok(()),
    }
}

/// Sets a variable's transfer beside its last one.
fn compare(task: &Task, key: Key, origin: u64, host: Span) -> Result {
    let direction = if key.activity == Activity::Upload { Direction::ToDevice } else { Direction::ToHost };
    let maps = task.context.read_table(|table| table.find(host).is_some_and(|mapping| !mapping.is_held()));
    let transfer = Transfer { device: key.device, host, direction, origin, maps };
    // By the time that a queued download is known to be done, its memory may have been changed or freed.
    let can_hash = direction == Direction::ToDevice || task.queue == Queue::Sync;
    let mut hash = None;
    if with_recorder(|recorder| recorder.repeats.wants_hash(&transfer)) && can_hash {
        if direction == Direction::ToHost {
            task.device().finish(Queue::Sync)?;
        }
        hash = Some(as_overhead(|| host::hash(host)).0);
    }
    with_recorder(|recorder| {
        if let Some(comparison) = recorder.repeats.compare(transfer, hash) {
            recorder.write(Record::Comparison(comparison));
        }
    });
    Ok(())
}
