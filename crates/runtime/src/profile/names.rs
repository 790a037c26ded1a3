//! What reports call directives, variables and shapes.

use gangway_abi::Construct;

use crate::records::{Place, Text};

/// The directive as it is written, or the routine.
pub fn directive(place: Place, construct: Construct) -> String {
    let name = match construct {
        Construct::Parallel => "parallel",
        Construct::Kernels => "kernels",
        Construct::Serial => "serial",
        Construct::Data => "data",
        Construct::EnterData => "enter data",
        Construct::ExitData => "exit data",
        Construct::HostData => "host_data",
        Construct::Declare => "declare",
        Construct::Init => "init",
        Construct::Shutdown => "shutdown",
        Construct::Set => "set",
        Construct::Update => "update",
        Construct::Wait => "wait",
        Construct::RuntimeApi => "routine",
    };
    place.routine().unwrap_or_else(|| name.to_owned())
}

/// The file, the function and the line. A routine is not told where it was called.
pub fn source(place: Place) -> Option<(Text, Text, u64)> {
    match place {
        Place::Source { file, function, line } => Some((file, function, line)),
        Place::Routine(_) => None,
    }
}

/// A gang's shape, as CUDA has it.
pub fn block(lanes: u64, workers: u64) -> String {
    if workers == 1 { lanes.to_string() } else { format!("{lanes}x{workers}") }
}

/// A clause's item without its bounds.
pub fn variable(item: Text) -> String {
    if item == Text::NONE { String::new() } else { without_bounds(&item.to_string()).to_owned() }
}

fn without_bounds(item: &str) -> &str {
    let mut depth = 0;
    let is_in_name = |letter: char| {
        let step = i32::from(matches!(letter, ']' | ')')) - i32::from(matches!(letter, '[' | '('));
        depth += step;
        depth == 0 && step == 0 && !letter.is_whitespace()
    };
    let last = item.rmatch_indices(is_in_name).next();
    last.map_or(item, |(index, letter)| &item[..index + letter.len()])
}

#[test]
fn only_the_last_bounds_are_dropped() {
    let cases = [("a", "a"), ("a[0:n * n] [0:m[1]]", "a"), ("s[i].p[:n]", "s[i].p"), ("x(2)%é(1:n, :)", "x(2)%é")];
    for (item, name) in cases.into_iter().chain([("(*p)[0:n]", "(*p)[0:n]"), ("a]", "a]")]) {
        assert_eq!(without_bounds(item), name);
    }
}
