//! Figures and events, as people read them.

use gangway::journal::{Activity, Origin};

use super::summary::Place;

pub fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn count(value: u64, one: &str, many: &str) -> String {
    format!("{} {}", number(value), if value == 1 { one } else { many })
}

pub fn time(nanoseconds: u64) -> String {
    scaled(nanoseconds, &["ns", "us", "ms", "s"])
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

/// To three figures. Each unit is a thousand of the last.
fn scaled(value: u64, units: &[&str]) -> String {
    let (mut value, mut unit) = (value as f64, 0);
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    let decimals = if unit == 0 { 0 } else { usize::from(value < 99.95) + usize::from(value < 9.995) };
    format!("{value:.decimals$} {}", units[unit])
}

/// What moves with no name is a pointer that is being attached or detached, or else a routine's memory.
pub fn variable(origin: &Origin) -> &str {
    match (origin.variable.as_str(), origin.directive.starts_with("acc_memcpy")) {
        ("", true) => "data",
        ("", false) => "(attached pointers)",
        (name, _) => name,
    }
}

pub fn kind(activity: Activity) -> &'static str {
    match activity {
        Activity::Kernel => "kernel",
        Activity::Range => "range",
        Activity::Upload => "upload",
        Activity::Download => "download",
        Activity::Wait | Activity::Setup => "wait",
        Activity::Compute | Activity::Enter | Activity::Exit | Activity::Update => "directive",
    }
}

/// The label of an event on a timeline.
pub fn event(origin: &Origin) -> String {
    let place = Place { line: origin.own_line, ..Place::of(origin) };
    let short = Place { file: place.file.rsplit('/').next().unwrap_or_default().to_owned(), ..place }.name();
    match origin.activity {
        Activity::Kernel => format!("kernel {short}"),
        Activity::Range => origin.directive.clone(),
        Activity::Upload | Activity::Download => format!("{} {} {short}", kind(origin.activity), variable(origin)),
        _ if origin.file.is_empty() => short,
        Activity::Exit if origin.directive != "exit data" => format!("end {} {short}", origin.directive),
        _ => format!("{} {short}", origin.directive),
    }
}

#[test]
fn figures_are_rounded_before_their_unit_is_chosen() {
    assert_eq!([0, 999, 1000, 1234567].map(number), ["0", "999", "1,000", "1,234,567"]);
    assert_eq!([7, 9996, 999_600, 7_200_000_000_000].map(time), ["7 ns", "10.0 us", "1.00 ms", "7200 s"]);
    assert_eq!([999, 80_000].map(bytes), ["999 B", "80.0 kB"]);
}
