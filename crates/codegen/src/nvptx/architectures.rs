//! Makes one text of PTX serve several generations of GPU.
//!
//! LLVM runs once, for the oldest that is asked for. A line that only later ones take is a comment there, as in `//@90 mma.sync ...`,
//! or `//@80-89 ...` if it is not for all of them.
//! The PTX for such a GPU is the same text with a later target, and with those lines in force.

use std::ops::RangeInclusive;

use gangway_abi::Binary;

/// Each compute capability that we compile for, and the PTX version that it needs. The first is the default, and runs
/// on all the later ones. Version 7.3 brought `alloca`.
const ALL: &[(u32, u32)] = &[
    (70, 73),
    (75, 73),
    (80, 73),
    (86, 73),
    (87, 74),
    (89, 78),
    (90, 78),
    (100, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
];

const TAG: &str = "//@";

/// A kernel that starts so may be launched while the one before it still runs, which hides the time that a launch takes. It waits
/// for that one's end before it does anything else, and then lets the next be launched. `ptxas` takes read-only data never to change,
/// so an exit that no launch takes keeps it from moving those loads ahead of the wait.
fn start_of_kernel() -> String {
    let (first, most, wait) = (Binary::FIRST_THAT_WAITS, Binary::MOST_GANGS_THAT_WAIT, Binary::WAIT);
    let lines = [
        "{ .reg .pred waits, never; .reg .u32 count;".into(),
        format!("mov.u32 count, %nctaid.x; setp.le.u32 waits, count, {most}; @waits {wait};"),
        "mov.u32 count, %nctaid.z; setp.ne.u32 never, count, 1; @never exit;".into(),
        "@waits griddepcontrol.launch_dependents; }".into(),
    ];
    lines.map(|line: String| format!("{TAG}{first} {line}\n")).concat()
}

/// The latest capability that is no later than this one, or else the oldest, with its version of PTX.
pub fn nearest(wanted: u32) -> (u32, u32) {
    *ALL.iter().rfind(|(each, _)| *each <= wanted).unwrap_or(&ALL[0])
}

/// Those that are `apart` are launched in the plain way, with grids of any shape.
pub fn let_kernels_follow_closely(ptx: &str, apart: &[&str]) -> String {
    let (start, mut is_in_heading) = (start_of_kernel(), false);
    let line = |line| {
        is_in_heading |= str::strip_prefix(line, ".visible .entry ")
            .is_some_and(|rest| !apart.contains(&rest.split('(').next().unwrap_or(rest)));
        [line, if line == "{\n" && std::mem::take(&mut is_in_heading) { start.as_str() } else { "" }]
    };
    ptx.split_inclusive('\n').flat_map(line).collect()
}

/// `architecture` is no older than the one that LLVM has written the text for.
pub fn specialise(ptx: &str, architecture: u32) -> String {
    let (architecture, version) = nearest(architecture);
    let line = |line: &str| match line.trim_start().split_once(' ') {
        Some((".version", _)) => format!(".version {}.{}\n", version / 10, version % 10),
        Some((".target", rest)) => {
            format!(
                ".target sm_{architecture}{}",
                rest.trim_start_matches(|it: char| it == '_' || it.is_alphanumeric())
            )
        }
        Some((tag, rest)) if range_of(tag).is_some_and(|range| range.contains(&architecture)) => format!("\t{rest}"),
        _ => line.into(),
    };
    ptx.split_inclusive('\n').map(line).collect()
}

fn range_of(tag: &str) -> Option<RangeInclusive<u32>> {
    let mut ends = tag.strip_prefix(TAG)?.split('-').map(str::parse);
    Some(ends.next()?.ok()?..=ends.next().unwrap_or(Ok(u32::MAX)).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str =
        ".version 7.3\n.target sm_70, debug\n.func f()\n{\n}\n.visible .entry k(\n)\n{\n\t//@80 a;\n{\n}\n}\n";

    #[test]
    fn a_line_comes_into_force_with_its_architecture() {
        assert_eq!(specialise(PTX, 70), PTX);
        assert_eq!(specialise(PTX, 86), PTX.replace("sm_70", "sm_86").replace("//@80 ", ""));
        assert_eq!([75, 89, 90].map(|each| specialise("//@80-89 a;\n", each) == "\ta;\n"), [false, true, false]);
        assert!(specialise(PTX, 90).starts_with(".version 7.8\n.target sm_90, debug\n"));
    }

    #[test]
    fn only_the_start_of_a_kernel_waits() {
        assert_eq!(
            let_kernels_follow_closely(PTX, &[]),
            PTX.replace(")\n{\n\t", &format!(")\n{{\n{}\t", start_of_kernel()))
        );
    }
}
