//! Advice, each piece of which rests on what the run showed and says what it can't have shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gangway::journal::{Activity, Origin};
use gangway_abi::Target;
use serde::Serialize;

use super::run::{Run, Total, is_device};
use super::summary::{Place, Region, variable_key};
use super::words;

/// A transfer that is repeated less often, or is smaller, is not worth a change.
const LEAST_REPEATS: u64 = 3;
const LEAST_BYTES: u64 = 64;
/// So many kernels that are this short cost more in waiting than in running.
const MANY_LAUNCHES: u64 = 1000;
const SHORT_KERNEL: u64 = 20_000;
/// A kernel of one thread that takes this long, and a tenth of all kernels' time, is more than a scalar statement.
const LONG_KERNEL: u64 = 100_000;

#[derive(Serialize)]
pub struct Advice {
    pub text: String,
    #[serde(flatten)]
    place: Place,
    /// The time that it is about.
    time: u64,
}

pub fn draw(run: &Run, regions: &[Region]) -> Vec<Advice> {
    let on_data = traffic(run).into_iter().filter_map(|((.., name), (uploads, downloads))| {
        let advice = sent_again(&name, &uploads, run.processes.len() as u64);
        advice.or_else(|| fetched_as_sent(&name, &downloads))
    });
    let kernel_time = regions.iter().map(|region| region.kernels.time).fold(0, u64::saturating_add);
    let on_kernels = regions.iter().filter_map(|region| one_thread(region, kernel_time).or_else(|| waits(region)));
    let mut advice: Vec<_> = on_data.chain(on_kernels).collect();
    advice.sort_by_key(|advice| Reverse(advice.time));
    advice
}

/// A variable's transfers in one direction.
#[derive(Default)]
struct Traffic<'a> {
    total: Total,
    /// Those that carried the same bytes as the transfer before.
    repeats: Vec<Repeat<'a>>,
}

struct Repeat<'a> {
    origin: &'a Origin,
    previous: &'a Origin,
    is_remapped: bool,
    count: u64,
}

/// Uploads and downloads, for each variable on a device.
fn traffic(run: &Run) -> BTreeMap<(String, String, String), (Traffic<'_>, Traffic<'_>)> {
    fn side<'a, T>(both: &'a mut (T, T), origin: &Origin) -> &'a mut T {
        if origin.activity == Activity::Upload { &mut both.0 } else { &mut both.1 }
    }
    let mut all = BTreeMap::<_, (Traffic, Traffic)>::new();
    for (origin, total) in run.origins.iter().filter(|(origin, total)| total.bytes > 0 && is_device(origin.target)) {
        side(all.entry(variable_key(origin)).or_default(), origin).total += *total;
    }
    for (comparison, &count) in run.comparisons.iter().filter(|(comparison, _)| comparison.is_same) {
        let [origin, previous] = [comparison.origin, comparison.previous].map(|number| &run.origins[number as usize].0);
        if let Some(both) = all.get_mut(&variable_key(origin)) {
            side(both, origin).repeats.push(Repeat { origin, previous, is_remapped: comparison.is_remapped, count });
        }
    }
    all
}

impl<'a> Traffic<'a> {
    /// The repeats of one sort and their number, if they are enough to speak of.
    fn mostly(&self, is_of_sort: impl Fn(&Repeat) -> bool) -> Option<(Vec<&Repeat<'a>>, u64)> {
        let repeats: Vec<_> = self.repeats.iter().filter(|repeat| is_of_sort(repeat)).collect();
        let (count, Total { count: all, bytes, .. }) = (repeats.iter().map(|repeat| repeat.count).sum(), self.total);
        (count >= LEAST_REPEATS && (count..=2 * count).contains(&all) && bytes >= LEAST_BYTES * all)
            .then_some((repeats, count))
    }

    fn advice(&self, text: String, places: &BTreeSet<Place>) -> Option<Advice> {
        Some(Advice { text, place: places.first()?.clone(), time: self.total.time })
    }

    fn cost(&self) -> String {
        format!("{}, {}", words::bytes(self.total.bytes), words::time(self.total.time))
    }
}

fn sent_again(name: &str, uploads: &Traffic, processes: u64) -> Option<Advice> {
    let (repeats, count) =
        uploads.mostly(|repeat| repeat.is_remapped).or_else(|| uploads.mostly(|repeat| !repeat.is_remapped))?;
    let (all, others) = (words::number(uploads.total.count), uploads.total.count - count);
    let share = if others <= 1 { " unchanged".into() } else { format!(", {} of them unchanged", words::number(count)) };
    let mut text = format!("`{name}` went to the device {all} times{share} ({}): ", uploads.cost());
    let mut places: BTreeSet<_> = repeats.iter().map(|repeat| Place::of(repeat.origin)).collect();
    if !repeats[0].is_remapped {
        text += &format!("unless it is there to undo what kernels wrote, copy at {} only after", list(&places));
        return uploads.advice(text + " the host has changed it.", &places);
    }
    places.extend(repeats.iter().map(|repeat| Place::of(repeat.previous)));
    text += &format!("put a data region around {}, outside the loop or the calls that lead there.", list(&places));
    let follows = |activity| repeats.iter().any(|repeat| repeat.previous.activity == activity);
    let conditions = [
        (others > processes, " Add `update device` wherever the host changes it."),
        (follows(Activity::Download), " Add `update self` wherever the host reads it inside that region."),
        (follows(Activity::Upload), " Anything that kernels write to it will then be kept."),
    ];
    text.extend(conditions.into_iter().filter_map(|(holds, sentence)| holds.then_some(sentence)));
    uploads.advice(text, &places)
}

/// One download that brought something new would make the advice wrong, so every one must have been compared.
fn fetched_as_sent(name: &str, downloads: &Traffic) -> Option<Advice> {
    let is_whole_trip = |repeat: &Repeat| repeat.is_remapped && repeat.previous.activity == Activity::Upload;
    let (repeats, count) = downloads.mostly(is_whole_trip).filter(|&(_, count)| count == downloads.total.count)?;
    let places = repeats.iter().map(|repeat| Place::of(repeat.origin)).collect();
    let text = format!(
        "`{name}` came back {} times just as it was sent ({}): if kernels never change it, don't copy it out at {}; \
         `copyin` is enough.",
        words::number(count),
        downloads.cost(),
        list(&places)
    );
    downloads.advice(text, &places)
}

fn one_thread(region: &Region, kernel_time: u64) -> Option<Advice> {
    let Total { count, time, threads, .. } = region.kernels;
    let is_costly = time >= LONG_KERNEL * count && time >= kernel_time / 10;
    (is_device(region.target) && threads == 1 && region.directive != "serial" && is_costly).then(|| Advice {
        text: format!(
            "The region at {} ran in one thread ({}): build with -Minfo=accel to see why no loop of it is parallel.",
            region.place.name(),
            words::time(time)
        ),
        place: region.place.clone(),
        time,
    })
}

fn waits(region: &Region) -> Option<Advice> {
    let Total { count, time, waited_for, .. } = region.kernels;
    let is_short = count >= MANY_LAUNCHES && time <= SHORT_KERNEL * count;
    let is_bare = waited_for == count && region.copies.count == 0;
    (region.target == Target::Gpu && is_short && is_bare).then(|| Advice {
        text: format!(
            "The host waited for each of the {} kernels at {}, which take only {} each: unless it needs their results \
             at once, as of a reduction, give the region `async` and wait after the last.",
            words::number(count),
            region.place.name(),
            words::time(time / count)
        ),
        place: region.place.clone(),
        time: region.host.time.saturating_sub(time),
    })
}

/// Such as "lines 4 and 9 of a.c and the calls to acc_copyin".
fn list(places: &BTreeSet<Place>) -> String {
    let and = |mut items: Vec<String>| match items.pop().unwrap_or_default() {
        last if items.is_empty() => last,
        last => format!("{} and {last}", items.join(", ")),
    };
    let places = Vec::from_iter(places);
    let files = places.chunk_by(|one, other| one.file == other.file).map(|places| {
        let lines: BTreeSet<_> = places.iter().map(|place| place.line).collect();
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        match places[0].file.as_str() {
            "" => format!("the calls to {}", and(places.iter().map(|place| place.name()).collect())),
            file => format!("{noun} {} of {file}", and(lines.iter().map(u64::to_string).collect())),
        }
    });
    and(files.collect())
}

#[test]
fn short_kernels_draw_advice_only_if_a_gpu_was_waited_for() {
    let kernels = Total { count: 2000, time: 8_000_000, waited_for: 2000, threads: 128, bytes: 0 };
    let region = |target, kernels| Region { kernels, ..Region::new(Place::default(), "parallel".into(), target) };
    assert!(waits(&region(Target::Gpu, kernels)).unwrap().text.contains("which take only 4.00 us each"));
    assert!(waits(&region(Target::Multicore, kernels)).is_none());
    assert!(waits(&region(Target::Gpu, Total { waited_for: 0, ..kernels })).is_none());
    assert!(waits(&region(Target::Gpu, Total { time: 800_000_000, ..kernels })).is_none());
}
