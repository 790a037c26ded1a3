//! Plans made from facts alone, with no IR.

use crate::*;
use gangway_directive::Kind;
use gangway_facts::kernel::Size;

use crate::kernel::kernel;

fn gpu() -> Machine {
    Machine {
        target: Target::Gpu,
        title: "GPU",
        has_gangs: true,
        has_threads: true,
        separate_memory: true,
        functions: Vec::new(),
        gang_storage: 4096,
        largest_local: 1024,
        default_lanes: 128,
        multiplies_matrices: true,
        vector_bytes: 32,
        vector_functions: Vec::new(),
    }
}

fn cores() -> Machine {
    Machine { target: Target::Multicore, has_threads: false, separate_memory: false, gang_storage: 0, ..gpu() }
}

/// One loop inside another for each word, such as `"gang"`, `"worker,vector"` or `"-"`.
fn nest(levels: &str) -> KernelFacts {
    let facts = |(index, names): (usize, &str)| LoopFacts {
        location: Location::new("test.c", index as u32 + 1),
        line: index as u32 + 1,
        inner_lines: Vec::new(),
        parent: index.checked_sub(1),
        depth: index,
        is_loop: true,
        requested: Levels {
            gang: names.contains("gang"),
            worker: names.contains("worker"),
            vector: names.contains("vector"),
        },
        dealing: Dealing::FREE,
        sizes: [None; 3],
        is_inferred: false,
        is_auto: false,
        has_own_state: false,
        routine: None,
        precondition: None,
        tests_strides: false,
        trips: Trips::Constant(1000),
        has_serial_loop: false,
        wants_order: names == "seq",
        counted: names != "seq",
        obstacle: None,
        tiled: false,
        tight: false,
        can_rise: false,
        alone: index == 0,
        reductions: Vec::new(),
        team: None,
        body: BodyFacts { size: 10 * (levels.split(' ').count() - index) as u64, ..BodyFacts::default() },
    };
    KernelFacts { loops: levels.split(' ').enumerate().map(facts).collect(), ..KernelFacts::default() }
}

fn plan(facts: &KernelFacts, machine: &Machine) -> (KernelPlan, Vec<String>) {
    let mut problems = Problems::default();
    let plan = kernel(
        facts,
        Setting { kind: Kind::Parallel, has_teams: false, location: &Location::new("test.c", 1), machine },
        &mut problems,
    );
    (plan, problems.0.into_iter().map(|each| each.message).collect())
}

fn levels(facts: &KernelFacts, machine: &Machine) -> String {
    let word = |each: &LoopPlan| match &each.schedule {
        Schedule::InOrder(_) => "seq".into(),
        Schedule::Merged => "merged".into(),
        Schedule::Spread(spread) => spread.levels.iter().map(|level| level.to_string()).collect::<Vec<_>>().join(","),
    };
    plan(facts, machine).0.loops.iter().map(word).collect::<Vec<String>>().join(" ")
}

fn array(size: u64, scope: &[usize], written_in: &[usize]) -> LocalFacts {
    let uses = [(scope, false), (written_in, true)].map(|(loops, writes)| Use {
        loops: loops.into(),
        writes,
        one_thread: false,
    });
    LocalFacts {
        copy_of: None,
        element_bytes: None,
        name: "a".into(),
        location: None,
        size: Some(size),
        sized_at_launch: true,
        alignment: 8,
        scope: scope.into(),
        uses: uses.into(),
        is_temporary: false,
    }
}

#[test]
fn open_levels_go_to_the_outermost_and_innermost_loops() {
    for (asked, on_gpu, on_cores) in [
        ("-", "gang,vector", "gang"),
        ("- -", "gang vector", "gang seq"),
        ("- - -", "gang seq vector", "gang seq seq"),
        ("seq -", "seq gang,vector", "seq gang"),
        ("- gang", "seq gang,vector", "seq gang"),
        ("gang,vector -", "gang,vector seq", "gang seq"),
        ("gang worker vector", "gang worker vector", "gang seq seq"),
    ] {
        assert_eq!(levels(&nest(asked), &gpu()), on_gpu, "{asked}");
        assert_eq!(levels(&nest(asked), &cores()), on_cores, "{asked}");
    }
}

#[test]
fn only_a_tight_nest_with_open_levels_is_merged() {
    for (asked, planned) in [("- -", "gang,vector merged"), ("gang vector", "gang vector")] {
        let mut facts = nest(asked);
        facts.loops[1].tight = true;
        assert_eq!(levels(&facts, &gpu()), planned);
    }
}

/// A sum of `float`s for each outer iteration, whose elements lie far apart along one of the two loops.
fn sums(trips: [Trips; 2], scattered: usize) -> KernelFacts {
    let (mut facts, axes) = (nest("- -"), [0, 1].map(|construct| Axis { construct, depth: 0 }));
    for ((each, trips), (size, loops)) in facts.loops.iter_mut().zip(trips).zip([(10, 2), (5, 1)]) {
        (each.trips, each.body) = (trips, BodyFacts { size, loops, only_reduces: loops == 1, ..BodyFacts::default() });
    }
    let (name, operator) = ("sum".into(), Some(Operator::Add));
    facts.loops[1].reductions = vec![ReductionFacts {
        name,
        operator,
        implicit: false,
        is_search: false,
        private_target: true,
        varies: Vec::new(),
    }];
    facts.accesses = vec![AccessFacts {
        depth: 2,
        loops: vec![0, 1],
        scattered: vec![axes[scattered]],
        varies: axes.into(),
        reloaded: Vec::new(),
        innermost: [Motion::Steps, Motion::Jumps][scattered],
        serial: Motion::Stays,
        bytes: 4,
        writes: false,
        is_early: false,
    }];
    facts
}

/// Each number of lanes is within 1.5 times the best time that `bench/costs.cu` has measured.
#[test]
fn an_inner_loop_gets_lanes_to_suit_both_trip_counts() {
    for (outer, inner, scattered, lanes) in [
        (100_000, 3, 0, 1..=2),
        (100_000, 64, 0, 4..=16),
        (2400, 1000, 0, 128..=512),
        (50, 200_000, 0, 1024..=1024),
        (100_000, 64, 1, 1..=8),
        (2400, 4000, 1, 16..=128),
        (50, 25_000, 1, 256..=1024),
    ] {
        let facts = sums([outer, inner].map(Trips::Constant), scattered);
        let (plan, _) = plan(&facts, &gpu());
        let has_lanes = plan.loops[1].spread().is_some();
        let fixed = plan.shape.constant().map(|(_, lanes)| if has_lanes { lanes } else { 1 });
        let planned = fixed.or_else(|| Some(1 << plan.fitted_lanes?.only()?));
        assert!(planned.is_some_and(|it| lanes.contains(&it)), "{outer} by {inner} has {planned:?} lanes");
    }
}

#[test]
fn the_launch_chooses_the_lanes_if_only_it_knows_the_counts() {
    for scattered in [0, 1] {
        let choices = plan(&sums([Trips::AtLaunch; 2], scattered), &gpu()).0.fitted_lanes.unwrap();
        let lanes = |outer: usize, inner: usize| 1 << choices.0[outer * Choices::CLASSES as usize + inner];
        assert_eq!([lanes(21, 1), lanes(4, 20)], [1, 1024]);
    }
}

#[test]
fn levels_out_of_order_are_refused() {
    assert_eq!(plan(&nest("vector gang"), &gpu()).1, ["a `gang` loop can't be inside a `vector` loop"]);
}

#[test]
fn wide_workers_are_clamped_to_the_named_barriers() {
    let sizes = [None, Some(Size::Constant(16)), Some(Size::Constant(64))];
    let shape = plan(&KernelFacts { sizes, ..nest("gang worker vector") }, &gpu()).0.shape;
    assert_eq!((shape.constant(), shape.clamped), (Some((15, 64)), Some((16, 64))));
}

#[test]
fn a_private_array_is_shared_by_those_who_divide_its_writes() {
    let locals = vec![
        array(64, &[0], &[0, 1, 2]),
        array(64, &[0, 1], &[0, 1, 2]),
        array(64, &[0], &[0]),
        array(9000, &[0], &[0, 1]),
    ];
    let (plan, _) = plan(&KernelFacts { locals, ..nest("gang worker vector") }, &gpu());
    let placed: Vec<(Owner, Home)> = plan.locals.iter().map(|local| (local.owner, local.home)).collect();
    let shared = |offset| Home::Shared { offset, stride: 64 };
    assert_eq!(
        placed,
        [
            (Owner::Gang, shared(512)),
            (Owner::Worker, shared(576)),
            (Owner::Thread, Home::Stack),
            (Owner::Gang, Home::Scratch)
        ]
    );
    assert_eq!(plan.shared_bytes, 576 + 4 * 64);
    assert_ne!(plan.flags & gangway_abi::Kernel::FEW_GANGS, 0);
}

#[test]
fn a_loop_that_changes_its_gangs_own_array_keeps_its_order_within_the_gang() {
    assert_eq!(levels(&KernelFacts { locals: vec![array(64, &[], &[0])], ..nest("-") }, &gpu()), "gang");
}
