//! Gives each loop its levels of parallelism (OpenACC 3.3, sections 2.9.2 to 2.9.4).
//!
//! Levels that the user names are kept. Of the rest, the outermost loop gets the gangs and the innermost the lanes, and
//! a tight nest that names none becomes one index space.

use gangway_directive::Kind;

use super::{KernelFacts, Level, Levels, Obstacle, Reason, Schedule, Spread, Threads};
use crate::Machine;
use crate::problem::{Problem, Problems};

pub fn assign(facts: &KernelFacts, kind: Kind, machine: &Machine, problems: &mut Problems) -> Vec<Schedule> {
    check_order(facts, problems);
    let mut schedules: Vec<Schedule> = Vec::new();
    for index in 0..facts.loops.len() {
        let planner = Planner { facts, kind, machine, index, earlier: &schedules };
        schedules.push(planner.schedule(problems));
    }
    schedules
}

fn check_order(facts: &KernelFacts, problems: &mut Problems) {
    for (index, own) in facts.loops.iter().enumerate() {
        let outer = facts.ancestors(index).filter_map(|outer| facts.loops[outer].requested.iter().next_back()).max();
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
    earlier: &'a [Schedule],
}

impl Planner<'_> {
    fn schedule(&self, problems: &mut Problems) -> Schedule {
        let own = &self.facts.loops[self.index];
        if !own.is_loop || own.wants_order || self.kind == Kind::Serial || !self.machine.has_gangs {
            return Schedule::InOrder(Reason::Requested);
        }
        let outer: Vec<Spread> =
            self.facts.ancestors(self.index).filter_map(|outer| spread_of(&self.earlier[outer])).collect();
        let above = outer.iter().filter_map(|spread| spread.levels.iter().next_back()).max();
        let below =
            self.inner_loops(self.index).filter_map(|inner| self.facts.loops[inner].requested.iter().next()).min();
        let is_free = |level| above.is_none_or(|above| above < level) && below.is_none_or(|below| level < below);
        let in_parallel = self.kind == Kind::Parallel;

        if let Some(obstacle) = own.obstacle.clone() {
            // Under `parallel` each gang would repeat the whole loop. It can keep a recurrence of its own, though.
            let needs_gangs = in_parallel && is_free(Level::Gang) && (own.requested.gang || own.requested.is_empty());
            let place = match &obstacle {
                Obstacle::EarlyExit(place) | Obstacle::Uncounted(place) => place,
                Obstacle::Recurrence(_) => &own.location,
            };
            if needs_gangs && !own.counted {
                problems.report(place, Problem::CannotPartition(obstacle.clone()));
            } else if is_free(Level::Vector) || is_free(Level::Worker) || !needs_gangs {
                problems.report(place, Problem::HeldBack(obstacle.clone()));
            }
            if !(needs_gangs && matches!(obstacle, Obstacle::Recurrence(_))) {
                return Schedule::InOrder(Reason::Obstacle(obstacle));
            }
        }
        if !own.counted {
            return Schedule::InOrder(Reason::NotIndependent);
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
        levels.gang |= is_free(Level::Gang) && (open || !keeps_state && (own.alone || self.gangs_exist()));
        if levels.gang && !in_parallel && !own.alone {
            problems.report(&own.location, Problem::KernelsInOneGang);
            levels.gang = false;
        }
        // A gang's iterations run in order, and may count on that, unless the user lets its threads share them.
        let in_order = own.obstacle.is_some() || levels.gang && keeps_state;
        let fills_gang = own.requested == Levels { gang: true, ..Levels::default() } && self.facts.sizes[0].is_none();
        if own.obstacle.is_some() {
            levels = Levels { gang: true, ..Levels::default() };
        } else if open && !in_order {
            let wanted_inside = self.inner_loops(self.index).any(|inner| self.inner_loops(inner).next().is_some());
            levels.worker = workers_given && is_free(Level::Worker) && (is_leaf || !levels.gang || !wanted_inside);
            levels.vector = is_leaf && is_free(Level::Vector);
        } else if fills_gang && is_leaf && !in_order && !self.facts.observes_indices {
            levels.vector = true;
        }
        if !self.machine.has_threads {
            levels = Levels { gang: levels.gang, ..Levels::default() };
            if !outer.is_empty() {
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
        Schedule::Spread(Spread {
            levels,
            threads,
            sets_gangs: levels.gang && (open || own.requested.gang || own.alone),
        })
    }

    /// The loops inside that could run in parallel and stay apart from this one.
    fn inner_loops(&self, index: usize) -> impl Iterator<Item = usize> {
        let joins = move |inner: usize| {
            [inner]
                .into_iter()
                .chain(self.facts.ancestors(inner).take_while(|&outer| outer != index))
                .all(|each| self.merges(each))
        };
        self.facts.descendants(index).filter(move |&inner| self.is_parallel(inner) && !joins(inner))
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
        let drives = |each: &super::LoopFacts| {
            each.counted && (each.requested.gang || each.requested.is_empty() && each.parent.is_none())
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

fn spread_of(schedule: &Schedule) -> Option<Spread> {
    if let Schedule::Spread(spread) = schedule { Some(*spread) } else { None }
}
