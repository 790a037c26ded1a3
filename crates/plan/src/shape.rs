//! Chooses the numbers of gangs, workers and lanes, and with them how each reduction is joined.

use gangway_diagnostic::Problems;
use gangway_directive::Kind;
use gangway_facts::choices::Choices;
use gangway_facts::kernel::{Amount, Axis, KernelFacts, Level, LoopFacts, ReductionFacts, Size};
use gangway_facts::problem::Problem;

use crate::cost::{MOST_FIXED_LANES, Nest};
use crate::walks::Walk;
use crate::{Join, LoopPlan, ReductionPlan, Schedule, Setting, Shape, Spread, Threads, lanes, space, tables};

/// For a kernel that has workers: one warp each.
const WORKERS: i64 = 4;
const LANES_OF_WORKER: i64 = gangway_abi::WARP as i64;
/// For a flat kernel with a reduction. Fewer gangs leave fewer shares for the last one to add up.
const LANES_THAT_JOIN: i64 = 256;

fn spreads(schedules: &[Schedule]) -> impl Iterator<Item = &Spread> {
    schedules.iter().filter_map(|schedule| if let Schedule::Spread(spread) = schedule { Some(spread) } else { None })
}

pub fn choose(
    facts: &KernelFacts,
    schedules: &[Schedule],
    fitted: Option<&Choices>,
    Setting { kind, has_teams, machine, .. }: Setting,
    problems: &mut Problems,
) -> Shape {
    let [gangs, workers, lanes] = Level::ALL.map(|level| {
        let mut amount = facts.sizes[level as usize].map(|size| match size {
            Size::Constant(count) => Amount::Constant(count),
            Size::Variable(word) => Amount::Word(word),
        });
        for (own, size) in
            facts.loops.iter().filter(|each| each.counted).filter_map(|each| Some((each, each.sizes[level as usize]?)))
        {
            let is_constant = |amount| matches!(amount, Some(Amount::Constant(_)));
            if size.is_none() || amount.is_some() && is_constant(size) && amount != size {
                problems.report(&own.location, Problem::SizeIgnored { level });
            }
            amount = amount.or(size);
        }
        amount
    });

    let one = Amount::Constant(1);
    let has_gang_loop = spreads(schedules).any(|spread| spread.levels.gang);
    let gangs = match gangs {
        _ if !machine.has_gangs || kind != Kind::Parallel && !has_gang_loop => Some(one),
        // Teams that share the work out themselves are as many as can run at once.
        None if has_teams && facts.counts_teams => None,
        None if !spreads(schedules).any(|spread| spread.sets_gangs) => Some(one),
        given => given,
    };
    if spreads(schedules).all(|spread| spread.threads == Threads::None) {
        return Shape { gangs, workers: one, lanes: one, clamped: None };
    }
    if facts.teams().next().is_some() {
        let most = facts.teams().try_fold(1, |most, team| Some(team.most?.max(most)));
        let lanes = most.map_or(Amount::OfTeams, |most| Amount::Constant(gangway_abi::fit(1, most, false).1.into()));
        return Shape { gangs, workers: one, lanes, clamped: None };
    }
    if let Some(choices) = fitted {
        let fixed = choices.only().map(|power| 1 << power).filter(|&lanes| lanes <= MOST_FIXED_LANES);
        let constant =
            |lanes: u64| [(lanes::FITTED_THREADS / lanes).max(1), lanes].map(|it| Amount::Constant(it as i64));
        let [workers, lanes] = fixed.map_or([Amount::Fitted; 2], constant);
        return Shape { gangs, workers, lanes, clamped: None };
    }
    let has_workers = spreads(schedules).any(|spread| spread.levels.worker && !spread.levels.vector);
    let has_lanes = spreads(schedules).any(|spread| matches!(spread.threads, Threads::Lanes | Threads::All));
    let workers = workers.unwrap_or(Amount::Constant(if has_workers { WORKERS } else { 1 }));
    let is_flat = spreads(schedules).all(|spread| spread.threads == Threads::All);
    let joins_gangs =
        gangs.is_none() && facts.loops.iter().flat_map(|each| &each.reductions).any(|each| !each.private_target);
    let usual_lanes = match workers == one && !has_workers {
        true if is_flat && let Some(lanes) = tables::lanes(facts, schedules) => lanes,
        true if is_flat && joins_gangs => LANES_THAT_JOIN,
        true => machine.default_lanes.into(),
        false => LANES_OF_WORKER,
    };
    let lanes = if has_lanes { lanes.unwrap_or(Amount::Constant(usual_lanes)) } else { one };
    let (Amount::Constant(asked_workers), Amount::Constant(asked_lanes)) = (workers, lanes) else {
        return Shape { gangs, workers, lanes, clamped: None };
    };
    let worker_barriers = spreads(schedules).any(|spread| spread.threads == Threads::Workers);
    let (workers, lanes) = gangway_abi::fit(asked_workers, asked_lanes, worker_barriers);
    let (workers, lanes) = (i64::from(workers), i64::from(lanes));
    let clamped = Some((asked_workers, asked_lanes)).filter(|&asked| asked != (workers, lanes));
    Shape { gangs, workers: Amount::Constant(workers), lanes: Amount::Constant(lanes), clamped }
}

/// The largest of the nests whose lanes are fitted to their inner loops.
pub fn fitted_nest(facts: &KernelFacts, schedules: &[Schedule]) -> Option<Nest> {
    let is_fitted = |&index: &usize| matches!(schedules[index], Schedule::Spread(spread) if spread.is_fitted);
    let index = (0..schedules.len()).filter(is_fitted).max_by_key(|&index| facts.loops[index].body.size)?;
    let outer = space(schedules.iter(), index);
    Some(Nest::new(facts, &outer, lanes::innermost_axis(facts, &outer), &spaces_with_lanes(facts, schedules, index)))
}

/// The index spaces inside a construct that have the lanes.
pub fn spaces_with_lanes(facts: &KernelFacts, schedules: &[Schedule], outer: usize) -> Vec<Vec<usize>> {
    let has_lanes = |&index: &usize| matches!(schedules[index], Schedule::Spread(spread) if matches!(spread.threads, Threads::Lanes | Threads::All));
    facts.descendants(outer).filter(has_lanes).map(|index| space(schedules.iter(), index)).collect()
}

pub fn loops(facts: &KernelFacts, schedules: &[Schedule], shape: &Shape) -> Vec<LoopPlan> {
    let spread = |index: usize| if let Schedule::Spread(spread) = schedules[index] { Some(spread) } else { None };
    let many_gangs = shape.gangs != Some(Amount::Constant(1));
    let plan = |(index, own): (usize, &LoopFacts)| {
        let outermost = facts.ancestors(index).all(|outer| spread(outer).is_none());
        let partitioned = !own.is_loop
            || [index]
                .into_iter()
                .chain(facts.descendants(index))
                .any(|each| spread(each).is_some_and(|each| each.levels.gang));
        // Iterations that are said to be independent, and each name their own section, don't meet in it.
        let is_own = |each: &ReductionFacts| {
            let mut shared = facts.ancestors(index).filter(|&outer| !matches!(schedules[outer], Schedule::InOrder(_)));
            let moves = |construct: usize| {
                (0..=facts.loops[construct].inner_lines.len())
                    .all(|depth| each.varies.contains(&Axis { construct, depth }))
            };
            each.private_target || !outermost && shared.all(moves)
        };
        let is_alone = |each: &ReductionFacts, spread: Spread| {
            spread.threads == Threads::None && (each.private_target || !spread.levels.gang)
        };
        let reduction = |each: &ReductionFacts| ReductionPlan {
            name: each.name.clone(),
            operator: each.operator,
            implicit: each.implicit,
            is_search: each.is_search,
            join: if !each.private_target && many_gangs && outermost {
                Join::AcrossGangs { only_first: !partitioned && shape.gangs.is_none() }
            } else if is_own(each) && spread(index).is_none_or(|spread| is_alone(each, spread)) {
                Join::Direct
            } else {
                Join::WithinGang
            },
        };
        LoopPlan {
            is_loop: own.is_loop,
            line: own.line,
            inner_lines: own.inner_lines.clone(),
            parent: own.parent,
            routine: own.routine.clone(),
            precondition: own.precondition.clone(),
            schedule: schedules[index].clone(),
            tile: None,
            walk: own.team.map_or(Walk::Plain, |team| Walk::Once { threads: team.count }),
            reductions: own.reductions.iter().map(reduction).collect(),
        }
    };
    facts.loops.iter().enumerate().map(plan).collect()
}
