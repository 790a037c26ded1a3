//! What every report says of a run: its regions by time, its variables by bytes, and the advice.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::process::ExitStatus;

use gangway::journal::{Activity, Origin};
use gangway_abi::Target;
use serde::{Serialize, Serializer};

use super::advice::{self, Advice};
use super::run::{Run, Total};
use super::{FORMAT_VERSION, trace, words};

/// Times are in nanoseconds, and added up over all processes.
#[derive(Serialize)]
pub struct Summary {
    format: &'static str,
    version: u32,
    pub command: String,
    /// The run in one sentence, then what is amiss with it.
    pub notes: Vec<String>,
    pub regions: Vec<Region>,
    pub variables: Vec<Variable>,
    pub advice: Vec<Advice>,
}

/// Where in the source. A routine has only a function, which is itself.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub file: String,
    pub line: u64,
    pub function: String,
}

#[derive(Serialize)]
pub struct Region {
    #[serde(flatten)]
    pub place: Place,
    pub directive: String,
    #[serde(serialize_with = "by_name")]
    pub target: Target,
    /// The host's or else the device's, whichever is more, as queued work goes on after the host has left the region.
    pub time: u64,
    /// Its count is how often the directive was reached.
    pub host: Total,
    pub kernels: Total,
    pub copies: Total,
}

/// Those of one name in one function.
#[derive(Default, Serialize)]
pub struct Variable {
    pub name: String,
    /// The directive that moved the most of it.
    #[serde(flatten)]
    pub place: Place,
    pub uploads: Total,
    pub downloads: Total,
}

impl Place {
    pub fn of(origin: &Origin) -> Place {
        let function = if origin.file.is_empty() { &origin.directive } else { &origin.function };
        Place { file: origin.file.clone(), line: origin.line, function: function.clone() }
    }

    pub fn name(&self) -> String {
        if self.file.is_empty() { self.function.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

impl Region {
    pub fn new(place: Place, directive: String, target: Target) -> Region {
        let (time, host, kernels, copies) = Default::default();
        Region { place, directive, target, time, host, kernels, copies }
    }
}

fn by_name<S: Serializer>(target: &Target, serializer: S) -> Result<S::Ok, S::Error> {
    target.name().serialize(serializer)
}

/// What tells one variable from another: its file, its function and its name.
pub fn variable_key(origin: &Origin) -> (String, String, String) {
    let Place { file, function, .. } = Place::of(origin);
    (file, function, words::variable(origin).to_owned())
}

impl Summary {
    pub fn of(run: &Run, command: String, ending: ExitStatus) -> Summary {
        let (span, events) = (run.span(), run.lanes.values().map(|extent| extent.events).sum());
        let mut notes = vec![format!(
            "{} from the first event to the last, with {} in {}.",
            words::time(span.end - span.start),
            words::count(events, "event", "events"),
            words::count(run.processes.len() as u64, "process", "processes, whose figures are added up"),
        )];
        notes.extend((!ending.success()).then(|| format!("The program ended with {ending}.")));
        notes.extend(run.gaps.iter().cloned().chain(trace::gap(run)));
        let (regions, variables) = (regions(run), variables(run));
        let advice = advice::draw(run, &regions);
        Summary { format: "gangway-profile", version: FORMAT_VERSION, command, notes, regions, variables, advice }
    }
}

fn regions(run: &Run) -> Vec<Region> {
    let mut regions = BTreeMap::new();
    for (origin, total) in run.origins.iter().filter(|(_, total)| total.count > 0) {
        let (place, directive, target) = (Place::of(origin), origin.directive.clone(), origin.target);
        let (region, exits) = regions
            .entry((place.clone(), directive.clone(), target))
            .or_insert_with(|| (Region::new(place, directive, target), 0));
        match origin.activity {
            Activity::Kernel => region.kernels += *total,
            Activity::Upload | Activity::Download => region.copies += *total,
            _ => region.host += *total,
        }
        *exits += if origin.activity == Activity::Exit { total.count } else { 0 };
    }
    let finish = |(mut region, exits): (Region, u64)| {
        // A structured region is entered and left, and `acc_memcpy_to_device` and its like are only their transfers.
        region.host.count = match region.host.count {
            0 => region.copies.count.max(region.kernels.count.min(1)),
            both => (both - exits).max(exits),
        };
        region.time = region.host.time.max(region.kernels.time.saturating_add(region.copies.time));
        region
    };
    let mut regions: Vec<_> = regions.into_values().map(finish).collect();
    regions.sort_by_key(|region| Reverse(region.time));
    regions
}

fn variables(run: &Run) -> Vec<Variable> {
    let mut moves: Vec<_> = run.origins.iter().filter(|(_, total)| total.bytes > 0).collect();
    moves.sort_by_key(|(origin, total)| (Reverse(total.bytes), origin.line));
    let mut variables = BTreeMap::new();
    for (origin, total) in moves {
        let variable = variables.entry(variable_key(origin)).or_insert_with(|| Variable {
            name: words::variable(origin).to_owned(),
            place: Place::of(origin),
            ..Variable::default()
        });
        *(if origin.activity == Activity::Upload { &mut variable.uploads } else { &mut variable.downloads }) += *total;
    }
    let mut variables: Vec<_> = variables.into_values().collect();
    variables.sort_by_key(|variable| Reverse(variable.uploads.bytes.saturating_add(variable.downloads.bytes)));
    variables
}
