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
    files: BTreeMap<String, BTreeMap<Function, BTreeMap<Heading, Region>>>,
    row_of_origin: Vec<Option<usize>>,
}

/// Its name, and the device.
type Function = (String, Target, u64);
/// The directive's line, and what the table calls it.
type Heading = (u64, &'static str);
/// With its own line.
type Work = (Activity, u64);

const COMPUTE: &str = "compute region";

/// The numbers of its rows.
#[derive(Default)]
struct Region {
    on_host: Option<usize>,
    work: BTreeMap<Work, usize>,
}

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
        let name = match origin.activity {
            Activity::Wait | Activity::Setup | Activity::Range => return self.row_of_origin.push(None),
            Activity::Compute | Activity::Kernel => COMPUTE,
            _ if origin.directive.contains("update") => "update directive",
            _ => "data region",
        };
        let (file, function) = match origin.file.as_str() {
            "" => ("(runtime routines)", &origin.directive),
            file => (file, &origin.function),
        };
        let functions = self.files.entry(file.to_owned()).or_default();
        let regions = functions.entry((function.clone(), origin.target, origin.device)).or_default();
        let region = regions.entry((origin.line, name)).or_default();
        let row = *match origin.activity.is_queued() {
            true => region.work.entry((origin.activity, origin.own_line)).or_insert(self.rows.len()),
            false => region.on_host.get_or_insert(self.rows.len()),
        };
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

    fn show_region(&self, f: &mut fmt::Formatter, (line, name): Heading, region: &Region) -> fmt::Result {
        // `acc_memcpy_to_device` and its like are nothing but their transfers.
        let Some(reached) = region.on_host.or(region.work.values().next().copied()) else { return Ok(()) };
        writeln!(f, "    {line}: {name} reached {}", times(self.rows[reached].count))?;
        if name == COMPUTE && region.work.is_empty() {
            self.rows[reached].elapsed.show(f, "elapsed")?;
        }
        region.work.iter().try_for_each(|(&work, &row)| self.rows[row].show(f, work))
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "\nAccelerator Kernel Timing data")?;
        for (file, functions) in &self.files {
            writeln!(f, "{file}")?;
            for (&(ref function, target, device), regions) in functions {
                let kind = if target == Target::Gpu { "NVIDIA".to_owned() } else { target.name().to_ascii_uppercase() };
                let work = regions.values().flat_map(|region| region.work.values());
                let total = microseconds(work.map(|&row| self.rows[row].device.total).sum());
                writeln!(f, "  {function}  {kind}  devicenum={device}\n    time(us): {total}")?;
                regions.iter().try_for_each(|(&heading, region)| self.show_region(f, heading, region))?;
            }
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
