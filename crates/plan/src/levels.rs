//! Gives each loop its levels of parallelism (OpenACC 3.3, sections 2.9.2 to 2.9.4).
//!
//! Levels that the user names are kept. Of the rest, the outermost loop gets the gangs and the innermost the lanes, and
//! a tight nest that names none becomes one index space. But an inner loop that is short or strided may leave the lanes
//! to the loop around it, and any other gets as many as the [cost model](crate::cost) says.

use gangway_diagnostic::Problems;
use gangway_directive::Kind;
use gangway_facts::choices::Choices;
use gangway_facts::kernel::{Axis, Dealing, KernelFacts, Level, Levels, LocalFacts, LoopFacts, Trips};
use gangway_facts::machine::Machine;
use gangway_facts::obstacle::Obstacle;
use gangway_facts::problem::Problem;

use crate::cost::{self, CLEAR_GAIN, Nest};
use crate::lanes::FITTED_THREADS;
use crate::{Kept, LIMITS, Reason, Schedule, Spread, Threads, lanes};

/// In bytes.
const HUGE_LOCAL: u64 = 1 << 20;
/// A nest of more instructions is not compiled a second time for the sake of its shorter launches.
const WORTH_TWO_VERSIONS: u64 = 300;

pub fn assign(facts: &KernelFacts, kind: Kind, machine: &Machine, problems: &mut Problems) -> Vec<Schedule> {
    check_order(facts, problems);
    let mut kept = vec![None; facts.loops.len()];
    for index in (0..facts.loops.len()).rev().filter(|_| machine.has_threads) {
        let found = Planner { facts, kind, machine, index, kept: &kept, earlier: &[] }.keep_inner_loops();
        found.into_iter().for_each(|(inner, why)| kept[inner] = Some(why));
    }
    let mut schedules: Vec<Schedule> = Vec::new();
    for index in 0..facts.loops.len() {
        let planner = Planner { facts, kind, machine, index, kept: &kept, earlier: &schedules };
        schedules.push(planner.schedule(problems));
    }
    schedules
}

/// Gangs of a higher dimension leave the first to the loops inside.
fn innermost_level(levels: Levels, dealing: Dealing) -> Option<Level> {
    levels.iter().next_back().filter(|&level| level != Level::Gang || dealing.dimension == 1)
}

fn check_order(facts: &KernelFacts, problems: &mut Problems) {
    for (index, own) in facts.loops.iter().enumerate() {
        let innermost = |outer: usize| innermost_level(facts.loops[outer].requested, facts.loops[outer].dealing);
        let outer = facts.ancestors(index).filter_map(innermost).max();
        if let Some((inner, outer)) = own.requested.iter().next().zip(outer).filter(|(inner, outer)| inner <= outer) {
            problems.report(&own.location, Problem::LevelOrder { inner, outer });
        }
    }
}

struct Planner<'a> {
    facts: &'a KernelFacts,
    kind: Kind,
    machine: &'a Machine,
    index: usize,
    /// The loops that stay in their thread although they could be shared out.
    kept: &'a [Option<Kept>],
    earlier: &'a [Schedule],
}

impl Planner<'_> {
    fn schedule(&self, problems: &mut Problems) -> Schedule {
        let own = &self.facts.loops[self.index];
        if own.team.is_some() {
            let gang = own.requested.gang && self.machine.has_gangs;
            return Schedule::Spread(Spread {
                levels: Levels { gang, worker: false, vector: true },
                threads: if self.machine.has_threads { Threads::All } else { Threads::None },
                dealing: Dealing::FREE,
                sets_gangs: gang,
                fastest: None,
                is_unordered: false,
                is_fitted: false,
            });
        }
        if !own.is_loop || own.wants_order || self.kind == Kind::Serial || !self.machine.has_gangs {
            return Schedule::InOrder(Reason::Requested);
        }
        if own.has_own_state && self.shares_state(self.index) {
            return Schedule::InOrder(Reason::Kept(Kept::OwnState));
        }
        let outer: Vec<Spread> =
            self.facts.ancestors(self.index).filter_map(|outer| spread_of(&self.earlier[outer])).collect();
        let above = outer.iter().filter_map(|spread| innermost_level(spread.levels, spread.dealing)).max();
        let below =
            self.inner_loops(self.index).filter_map(|inner| self.facts.loops[inner].requested.iter().next()).min();
        let is_free = |level| above.is_none_or(|above| above < level) && below.is_none_or(|below| level < below);
        let in_parallel = self.kind == Kind::Parallel;

        if let Some(obstacle) = own.obstacle.clone() {
            // Under `parallel` each gang would repeat the whole loop. It can keep a recurrence of its own, though.
            let needs_gangs = in_parallel
                && !own.is_inferred
                && (own.dealing.dimension > 1
                    || is_free(Level::Gang) && (own.requested.gang || own.requested.is_empty()));
            let place = obstacle.place().unwrap_or(&own.location);
            if needs_gangs && !own.counted {
                problems.report(place, Problem::CannotPartition(obstacle.clone()));
            } else if is_free(Level::Vector) || is_free(Level::Worker) || !needs_gangs {
                problems.report(place, Problem::HeldBack(obstacle.clone()));
            }
            if !(needs_gangs && matches!(obstacle, Obstacle::Recurrence { .. })) {
                return Schedule::InOrder(Reason::Obstacle(obstacle));
            }
        }
        if !own.counted {
            return Schedule::InOrder(Reason::NotIndependent);
        }
        if let Some(why) = self.kept[self.index] {
            return Schedule::InOrder(Reason::Kept(why));
        }
        if self.merges(self.index)
            && own.parent.is_some_and(|parent| !matches!(self.earlier[parent], Schedule::InOrder(_)))
        {
            return Schedule::Merged;
        }

        let is_leaf = self.inner_loops(self.index).next().is_none();
        let (open, workers_given) = (own.requested.is_empty(), self.facts.sizes[1].is_some());
        let keeps_state = self.changes_gang_state();
        let mut levels = own.requested;
        let takes_gangs = open && (!self.is_in_ordered_auto_loop() || self.gangs_exist());
        levels.gang |= is_free(Level::Gang) && (takes_gangs || !keeps_state && (own.alone || self.gangs_exist()));
        let could_be_one_gang = own.alone && self.facts.sizes[0].is_none() && !self.facts.observes_indices;
        levels.gang &= if in_parallel { !own.is_inferred || could_be_one_gang } else { own.alone };
        // A gang's iterations run in order, and may count on that, unless the user lets its threads share them.
        let in_order = own.obstacle.is_some() || levels.gang && keeps_state;
        let is_one_thread = in_order || levels.gang && self.owns_huge_local();
        if own.obstacle.is_some() {
            levels = Levels { gang: true, ..Levels::default() };
        } else if open && !is_one_thread {
            let wanted_inside = self.inner_loops(self.index).any(|inner| self.inner_loops(inner).next().is_some());
            levels.worker = workers_given && is_free(Level::Worker) && (is_leaf || !levels.gang || !wanted_inside);
            levels.vector = is_leaf && is_free(Level::Vector);
        } else if self.fills_gang() && is_leaf && !is_one_thread {
            levels.vector = true;
        }
        let may_fit =
            self.machine.has_threads && levels.gang && !is_leaf && !is_one_thread && (open || self.fills_gang());
        let fitted = may_fit.then(|| self.fitted_lanes()).flatten();
        levels.worker |= fitted.as_ref().is_some_and(|lanes| lanes.0.iter().any(|&power| 1 << power < FITTED_THREADS));
        if !self.machine.has_threads {
            levels = Levels { gang: levels.gang, ..Levels::default() };
            if above.is_some() {
                return Schedule::InOrder(Reason::NoLevelLeft);
            }
        }
        levels.worker &= above.is_none_or(|above| above < Level::Worker);
        levels.vector &= above.is_none_or(|above| above < Level::Vector);
        if levels.is_empty() {
            return Schedule::InOrder(Reason::NoLevelLeft);
        }
        // A loop takes the threads that would otherwise idle.
        let threads = match (levels.worker, levels.vector) {
            (_, true) if outer.iter().any(|spread| spread.threads == Threads::Workers) => Threads::Lanes,
            (true, false) if !is_leaf || self.facts.observes_indices => Threads::Workers,
            (false, false) => Threads::None,
            _ => Threads::All,
        };
        let space = self.space(self.index);
        let (best, _) = lanes::best_axis(self.facts, &space, self.index);
        let is_innermost =
            Some(&best.construct) == space.last() && best.depth == self.facts.loops[best.construct].inner_lines.len();
        let walks_memory = levels.vector || threads == Threads::All || !self.machine.has_threads;
        let is_unordered = !(in_order || levels.gang && is_dealt(self.facts, own.dealing));
        Schedule::Spread(Spread {
            fastest: (walks_memory && !is_innermost && is_unordered && !own.tiled && !self.facts.observes_indices)
                .then_some(best),
            is_unordered,
            dealing: own.dealing,
            is_fitted: fitted.is_some(),
            levels,
            threads,
            sets_gangs: levels.gang && (open || own.requested.gang || own.alone),
        })
    }

    /// Gangs can't wait for each other, so they would undo the order that such a loop was found to need.
    fn is_in_ordered_auto_loop(&self) -> bool {
        let is_ordered = |outer: usize| matches!(self.earlier[outer], Schedule::InOrder(_));
        self.kind == Kind::Parallel
            && self.facts.ancestors(self.index).any(|outer| self.facts.loops[outer].is_auto && is_ordered(outer))
    }

    /// Whether a loop that names only `gang` may use the gang's threads as well.
    fn fills_gang(&self) -> bool {
        self.facts.loops[self.index].requested == Levels { gang: true, ..Levels::default() }
            && self.facts.sizes[0].is_none()
            && !self.facts.observes_indices
    }

    /// Whether a copy for each thread would leave room for only a few gangs.
    fn owns_huge_local(&self) -> bool {
        let space = self.space(self.index);
        let is_own = |local: &&LocalFacts| local.scope.last().is_some_and(|owner| space.contains(owner));
        self.facts.locals.iter().filter(is_own).any(|local| local.size.is_some_and(|bytes| bytes > HUGE_LOCAL))
    }

    /// A loop, and those that are merged into it.
    fn space(&self, index: usize) -> Vec<usize> {
        let merged = |&outer: &usize| self.facts.descendants(outer).next().filter(|&inner| self.merges(inner));
        std::iter::successors(Some(index), merged).collect()
    }

    fn trips(&self, index: usize) -> Trips {
        cost::trips(self.facts, &self.space(index))
    }

    /// The loops directly inside this one's index space that should stay in their thread.
    fn keep_inner_loops(&self) -> Vec<(usize, Kept)> {
        let (facts, own, space) = (self.facts, &self.facts.loops[self.index], self.space(self.index));
        if !self.is_parallel(self.index) || self.merges(self.index) {
            return Vec::new();
        }
        let inner: Vec<usize> = self.inner_loops(self.index).collect();
        let children = inner.iter().copied().filter(|&each| !facts.ancestors(each).any(|outer| inner.contains(&outer)));
        let is_wide = !matches!(self.trips(self.index), Trips::Constant(trips) if trips < FITTED_THREADS);
        let takes_lanes = is_wide
            && !self.changes_gang_state()
            && (own.requested.is_empty() || own.requested.worker || own.requested.vector || self.fills_gang());
        let has_serial_work = space.iter().any(|&each| facts.loops[each].has_serial_loop);

        let why = |child: usize| {
            let loop_ = &facts.loops[child];
            let scatter = |space: &[usize]| lanes::best_axis(facts, space, child).1;
            if !loop_.requested.is_empty() || facts.observes_indices || self.inner_loops(child).next().is_some() {
                None
            } else if matches!(self.trips(child), Trips::Constant(trips) if trips < LIMITS.worth_lanes) {
                Some(Kept::Short)
            } else if scatter(&self.space(child)) > scatter(&space) {
                Some(Kept::Strided)
            } else {
                (loop_.is_inferred && (has_serial_work || self.shares_state(child))).then_some(Kept::SerialWork)
            }
        };
        let reasons: Vec<(usize, Option<Kept>)> = children.map(|child| (child, why(child))).collect();
        // Unless all of them stay, the lanes go inside anyway.
        let strided = Vec::from_iter(reasons.iter().filter(|it| it.1 == Some(Kept::Strided)).map(|it| it.0));
        let may_share = !has_serial_work && !strided.iter().any(|&child| self.shares_state(child));
        let all_stay = takes_lanes
            && reasons.iter().all(|(_, why)| why.is_some())
            && !(may_share && self.has_too_few_threads(&strided));
        let stays = |&(child, why): &(usize, Kept)| all_stay || why == Kept::Short && facts.loops[child].is_inferred;
        let heads = reasons.into_iter().filter_map(|(child, why)| Some((child, why?))).filter(stays);
        heads.flat_map(|(child, why)| self.space(child).into_iter().map(move |each| (each, why))).collect()
    }

    /// Whether some launch would clearly gain if these loops had lanes, although those would scatter their accesses.
    fn has_too_few_threads(&self, strided: &[usize]) -> bool {
        let (own, space) = (&self.facts.loops[self.index], self.space(self.index));
        let is_open = own.alone && (own.requested.is_empty() || self.fills_gang());
        let is_known = strided.iter().map(|&each| self.trips(each)).max().is_some_and(|it| it <= Trips::AtLaunch);
        if !is_known || !is_open || own.body.size > WORTH_TWO_VERSIONS || !self.may_fit_lanes(strided) {
            return false;
        }
        let in_thread = self.nest(lanes::best_axis(self.facts, &space, self.index).0, strided);
        let shared = self.nest(lanes::innermost_axis(self.facts, &space), strided);
        Choices::samples().any(|counts| CLEAR_GAIN * shared.best(counts).1 < in_thread.price(counts, 1))
    }

    fn nest(&self, rows: Axis, inner: &[usize]) -> Nest {
        let spaces = Vec::from_iter(inner.iter().map(|&each| self.space(each)));
        Nest::new(self.facts, &self.space(self.index), rows, &spaces)
    }

    /// The lanes of the loops inside, if they want other than a usual gang's, or may, and can have them.
    fn fitted_lanes(&self) -> Option<Choices> {
        let is_leaf = |&each: &usize| self.inner_loops(each).next().is_none() && !self.merges(each);
        let leaves = Vec::from_iter(self.inner_loops(self.index).filter(is_leaf));
        let lanes = || self.nest(lanes::innermost_axis(self.facts, &self.space(self.index)), &leaves).lanes();
        self.may_fit_lanes(&leaves).then(lanes).filter(|lanes| lanes.only() != Some(FITTED_THREADS.ilog2() as u8))
    }

    /// Whether nothing fixes the gang's shape, if these loops are to have its lanes.
    fn may_fit_lanes(&self, leaves: &[usize]) -> bool {
        let facts = self.facts;
        let is_open = |each: &LoopFacts| !each.requested.worker && !each.requested.vector;
        let is_own = |local: &LocalFacts| {
            local.is_temporary
                || local.uses.iter().all(|each| !each.one_thread && (!each.writes || each.loops == local.scope))
        };
        // A number of lanes was hardly meant for a loop that has no directive.
        facts.sizes[1].is_none()
            && (facts.sizes[2].is_none() || leaves.iter().all(|&each| facts.loops[each].is_inferred))
            && !facts.observes_indices
            && facts.loops.iter().all(is_open)
            && facts.locals.iter().all(|local| is_own(local) && local.size.is_some())
    }

    /// The loops inside that could run in parallel and stay apart from this one.
    fn inner_loops(&self, index: usize) -> impl Iterator<Item = usize> {
        let joins = move |inner: usize| {
            [inner]
                .into_iter()
                .chain(self.facts.ancestors(inner).take_while(|&outer| outer != index))
                .all(|each| self.merges(each))
        };
        self.facts
            .descendants(index)
            .filter(move |&inner| self.is_parallel(inner) && self.kept[inner].is_none() && !joins(inner))
    }

    fn is_parallel(&self, index: usize) -> bool {
        self.facts.loops[index].counted && self.facts.loops[index].obstacle.is_none()
    }

    fn merges(&self, index: usize) -> bool {
        let is_plain = |each: usize| {
            self.is_parallel(each) && self.facts.loops[each].requested.is_empty() && !self.facts.loops[each].tiled
        };
        // Storage that the outer loop's iteration owns must stay in one piece.
        let owns_storage = |parent| self.facts.locals.iter().any(|local| local.scope.last() == Some(&parent));
        let own = &self.facts.loops[index];
        own.tight
            && is_plain(index)
            && own.parent.is_some_and(|parent| is_plain(parent) && !owns_storage(parent) && !self.shares_state(parent))
    }

    fn gangs_exist(&self) -> bool {
        let drives = |each: &LoopFacts| {
            each.counted
                && (each.requested.gang || each.requested.is_empty() && each.parent.is_none() && !each.is_inferred)
        };
        self.kind == Kind::Parallel && (self.facts.sizes[0].is_some() || self.facts.loops.iter().any(drives))
    }

    /// Whether the loop writes a private array that outlives its iterations.
    fn shares_state(&self, index: usize) -> bool {
        let mut outer = self.facts.locals.iter().filter(|local| !local.scope.contains(&index) && !local.is_temporary);
        outer.any(|local| local.uses.iter().any(|each| each.writes && each.loops.contains(&index)))
    }

    fn changes_gang_state(&self) -> bool {
        let own = &self.facts.loops[self.index];
        let for_this_gang = !own.requested.is_empty() && !own.requested.gang;
        self.shares_state(self.index) || for_this_gang && own.reductions.iter().any(|each| each.private_target)
    }
}

/// Whether the program says which gang gets which iterations of a loop.
pub fn is_dealt(facts: &KernelFacts, dealing: Dealing) -> bool {
    facts.has_grid || dealing != Dealing::FREE
}

fn spread_of(schedule: &Schedule) -> Option<Spread> {
    if let Schedule::Spread(spread) = schedule { Some(*spread) } else { None }
}
