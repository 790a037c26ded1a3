//! The table that `NV_ACC_TIME` asks for, in the layout of NVIDIA's runtime, which scripts parse.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use gangway_abi::Target;

use super::format::{Activity, Entry, Origin};
use super::names;
use crate::clock::Nanoseconds;

/// Origins that differ only in what the table doesn't show, such as the variable, share a row.
#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    /// In the order in which they are printed.
    places: BTreeMap<(Section, Region, Option<Work>), usize>,
    row_of_origin: Vec<Option<usize>>,
}

/// The file, the function and the device.
type Section = (String, String, Target, u64);
/// The directive's line, and what the table calls it.
type Region = (u64, &'static str);
type Work = (Activity, u64);

#[derive(Default)]
struct Row {
    count: u64,
    device: Times,
    elapsed: Times,
    gangs: Option<Bounds<u64>>,
    /// Lanes and workers.
    block: Option<Bounds<(u64, u64)>>,
}

#[derive(Default)]
struct Times {
    count: u64,
    total: Nanoseconds,
    bounds: Option<Bounds<Nanoseconds>>,
}

/// The least and the greatest.
type Bounds<T> = (T, T);

fn widen<T: Copy + Ord>(bounds: &mut Option<Bounds<T>>, value: T) {
    *bounds = Some(bounds.map_or((value, value), |(least, most)| (least.min(value), most.max(value))));
}

fn range<T: Copy + Eq>(bounds: Option<Bounds<T>>, show: impl Fn(T) -> String) -> String {
    let both = |(least, most)| if least == most { show(least) } else { format!("{}-{}", show(least), show(most)) };
    bounds.map(both).unwrap_or_default()
}

fn microseconds(time: Nanoseconds) -> u64 {
    (time + 500) / 1000
}

fn times(count: u64) -> String {
    format!("{count} time{}", if count == 1 { "" } else { "s" })
}

impl Times {
    fn add(&mut self, time: Nanoseconds) {
        self.count += 1;
        self.total += time;
        widen(&mut self.bounds, time);
    }

    fn show(&self, f: &mut fmt::Formatter, label: &str) -> fmt::Result {
        let Some((least, most)) = self.bounds else { return Ok(()) };
        let [total, max, min, avg] = [self.total, most, least, self.total / self.count].map(microseconds);
        writeln!(f, "{label:>19} time(us): total={total} max={max} min={min} avg={avg}")
    }
}

impl Table {
    /// Origins come in the order of their numbers.
    pub fn add_origin(&mut self, origin: &Origin) {
        let region = match origin.activity {
            Activity::Wait | Activity::Start => return self.row_of_origin.push(None),
            Activity::Compute | Activity::Kernel => "compute region",
            _ if origin.directive.contains("update") => "update directive",
            _ => "data region",
        };
        let (file, function) = match origin.file.as_str() {
            "" => ("(runtime routines)", &origin.directive),
            file => (file, &origin.function),
        };
        let section = (file.to_owned(), function.clone(), origin.target, origin.device);
        let work = origin.activity.is_queued().then_some((origin.activity, origin.own_line));
        let row = *self.places.entry((section, (origin.line, region), work)).or_insert(self.rows.len());
        self.rows.resize_with(self.rows.len().max(row + 1), Row::default);
        self.row_of_origin.push(Some(row));
    }

    /// `queued` is when the host began on it.
    pub fn add(&mut self, entry: &Entry, queued: Nanoseconds) {
        let Some(row) = self.row_of_origin[entry.origin as usize].map(|row| &mut self.rows[row]) else { return };
        row.count += 1;
        widen(&mut row.gangs, entry.gangs);
        widen(&mut row.block, (entry.lanes, entry.workers));
        if entry.length > 0 {
            row.device.add(entry.length);
            row.elapsed.add((entry.start + entry.length).saturating_sub(queued));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "\nAccelerator Kernel Timing data")?;
        let places: Vec<_> = self.places.iter().map(|(place, &row)| (place, &self.rows[row])).collect();
        let mut last_file = None;
        for section in places.chunk_by(|one, other| one.0.0 == other.0.0) {
            let (file, function, target, device) = &section[0].0.0;
            if last_file.replace(file) != Some(file) {
                writeln!(f, "{file}")?;
            }
            let kind = if *target == Target::Gpu { "NVIDIA".to_owned() } else { target.name().to_ascii_uppercase() };
            let total = section.iter().filter(|(place, _)| place.2.is_some()).map(|(_, row)| row.device.total).sum();
            writeln!(f, "  {function}  {kind}  devicenum={device}\n    time(us): {}", microseconds(total))?;
            section.chunk_by(|one, other| one.0.1 == other.0.1).try_for_each(|rows| {
                let (line, name) = rows[0].0.1;
                let reached = rows.iter().find(|(place, _)| place.2.is_none()).map(|(_, row)| *row);
                // `acc_memcpy_to_device` and its like are nothing but their transfers.
                writeln!(f, "    {line}: {name} reached {}", times(reached.unwrap_or(rows[0].1).count))?;
                if let (Some(row), [_], "compute region") = (reached, rows, name) {
                    row.elapsed.show(f, "elapsed")?;
                }
                rows.iter().try_for_each(|(place, row)| place.2.map_or(Ok(()), |work| row.show(f, work)))
            })?;
        }
        Ok(())
    }
}

impl Row {
    fn show(&self, f: &mut fmt::Formatter, (activity, line): Work) -> fmt::Result {
        if activity != Activity::Kernel {
            let direction = if activity == Activity::Upload { "copyin" } else { "copyout" };
            writeln!(f, "        {line}: data {direction} transfers: {}", self.count)?;
            return self.device.show(f, "device");
        }
        let grid = range(self.gangs, |gangs| gangs.to_string());
        let block = range(self.block, |(lanes, workers)| names::block(lanes, workers));
        writeln!(f, "        {line}: kernel launched {}", times(self.count))?;
        writeln!(f, "            grid: [{grid}]  block: [{block}]")?;
        self.device.show(f, "device")?;
        self.elapsed.show(f, "elapsed")
    }
}
