//! The trace for Perfetto, in the Trace Event Format.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::run::{Event, Run};
use super::summary::Summary;
use super::words;

/// About 300 MB, shared among the processes. A browser has trouble with more.
const MOST_EVENTS: usize = 2_000_000;

/// Times are in microseconds.
#[derive(Serialize)]
struct Slice<'a> {
    ph: &'static str,
    name: &'a str,
    cat: &'static str,
    pid: usize,
    tid: usize,
    ts: f64,
    dur: f64,
    args: Arguments<'a>,
}

#[derive(Serialize)]
struct Arguments<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    function: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    /// Gangs, workers and vector lanes.
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<[u64; 3]>,
}

fn name(kind: &str, pid: usize, tid: usize, name: String) -> String {
    json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}}).to_string()
}

fn share(run: &Run) -> usize {
    MOST_EVENTS / run.processes.len().max(1)
}

/// What the trace leaves out, if anything.
pub fn gap(run: &Run) -> Option<String> {
    let most = words::number(share(run) as u64);
    (run.most_events_of_a_process() > share(run))
        .then(|| format!("The trace has only the first {most} events of a process. All else counts every event."))
}

pub fn write(out: &mut impl Write, run: &Run, summary: &Summary) -> io::Result<()> {
    // Each lane's number, and the end of its last event.
    let mut lanes: BTreeMap<_, _> = run.lanes.keys().zip(1..).map(|(&lane, number)| (lane, (number, 0))).collect();
    let processes =
        run.processes.iter().zip(1..).map(|(process, pid)| name("process_name", pid, 0, process.journal.name()));
    let threads = lanes.iter().map(|(lane, &(tid, _))| name("thread_name", lane.process + 1, tid, lane.name()));
    let names: Vec<_> = processes.chain(threads).collect();
    write!(out, "{{\"traceEvents\":[\n{}", names.join(",\n"))?;

    let labels: Vec<_> = run.origins.iter().map(|(origin, _)| words::event(origin)).collect();
    let zero = run.span().start;
    run.for_each_event(share(run), |Event { lane, origin: number, mut span, entry }| {
        let (Some((tid, last_end)), (origin, _)) = (lanes.get_mut(&lane), &run.origins[number]) else { return Ok(()) };
        // Perfetto drops a slice that overlaps another in part.
        if lane.is_in_order() {
            span = span.start.max(*last_end)..span.end.max(*last_end);
            *last_end = span.end;
        }
        let slice = Slice {
            ph: "X",
            name: &labels[number],
            cat: words::kind(origin.activity),
            pid: lane.process + 1,
            tid: *tid,
            ts: span.start.saturating_sub(zero) as f64 / 1e3,
            dur: (span.end - span.start) as f64 / 1e3,
            args: Arguments {
                function: &origin.function,
                bytes: (entry.bytes > 0).then_some(entry.bytes),
                shape: (entry.gangs > 0).then_some([entry.gangs, entry.workers, entry.lanes]),
            },
        };
        out.write_all(b",\n")?;
        Ok(serde_json::to_writer(&mut *out, &slice)?)
    })?;
    write!(out, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":")?;
    serde_json::to_writer(&mut *out, summary)?;
    writeln!(out, "}}")
}
