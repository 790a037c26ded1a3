//! Deals the iterations of a `parallel` loop out to the threads that it has started (OpenMP 5.1, sections 2.11.4 and 2.11.6).
//!
//! The loop becomes a plain one, over one thread's share of its flat index. Every other loop inside a thread runs in order, so the
//! planner is left with the loop over the threads alone.

use gangway_diagnostic::Problems;
use gangway_directive::{ClauseKind, Directive, Kind, Label};
use gangway_ir::IntPredicate::LLVMIntSGT;
use gangway_ir::{Builder, Function, Type, Value};

use crate::base::access::variables;
use crate::base::counted::Counted;
use crate::base::digits::Digits;
use crate::base::mark::serial::release_stack;
use crate::base::mark::{Claim, Marked, Reduction, team};
use crate::base::primitive::ASK_PREFIX;
use crate::base::region::Region;
use crate::canonical::carried::keep_in_memory;
use crate::canonical::count;
use crate::canonical::counters::{Number, run_once};
use crate::canonical::counting::Loops;

pub fn deal(function: Function, region: &Region, loops: &mut Loops, problems: &mut Problems) {
    for team in team::all(function) {
        let counted = count::loops(&team, false, &variables(function, region), problems);
        let threads = team.headers().pop().filter(|_| counted.is_ok()).map(Counted::new);
        let extent = team.extent();
        let is_in_order = |each: &mut Marked| {
            extent.contains(&each.enter) || each.claim != Claim::Independent && each.extent().contains(&team.enter)
        };
        let plain = Vec::from_iter(loops.all.extract_if(.., is_in_order));
        let shared = plain
            .iter()
            .position(|each| extent.contains(&each.enter))
            .filter(|&it| plain[it].directive.has(ClauseKind::Threads));
        for (index, marked) in plain.iter().enumerate().rev() {
            marked.reductions().into_iter().for_each(Reduction::dissolve);
            match (loops.obstacles.remove(&marked.enter), &threads) {
                (Some(obstacle), _) if Some(index) == shared => {
                    problems.report(&marked.location, gangway_facts::problem::Problem::CannotPartition(obstacle));
                }
                (None, Some(threads)) if Some(index) == shared => share(marked, &team, threads),
                _ => {}
            }
            release_stack(marked);
            marked.erase();
        }
        match team.headers().pop().filter(|_| threads.is_some()).map(Counted::new) {
            Some(threads) => finish(&team, &threads),
            // No thread comes to the end of the body.
            None => {
                team.barriers().into_iter().for_each(Value::erase);
                team.reductions().into_iter().for_each(Reduction::dissolve);
                team.erase();
            }
        }
    }
}

/// Makes it a loop, as far as the later passes are concerned.
fn finish(team: &Marked, threads: &Counted) {
    // All that the threads share is in memory, so these are variables that some path leaves unset.
    threads.carried().into_iter().for_each(|phi| phi.replace_and_erase(phi.incoming_from(threads.preheader)));
    team.rewritten(&Directive { kind: Kind::Loop, ..team.directive.clone() }, &[0, 1], Claim::Independent);
}

/// Who takes which iterations. All are words.
struct Dealing {
    team: Value,
    teams: Value,
    thread: Value,
    threads: Value,
    /// The iterations that a team takes at a time, and those of them that a thread does.
    of_team: Value,
    of_thread: Value,
    /// The most that a thread takes of one of its team's chunks.
    rounds: Value,
}

impl Dealing {
    fn new(at: &Builder, marked: &Marked, has_gangs: bool, threads: &Counted, total: Value) -> Dealing {
        let (one, word) = (Value::word(1), |value| at.resize(value, Type::i64(), false));
        let ask = |what: &str| word(at.call_named(&format!("{ASK_PREFIX}{what}"), Type::i32(), &[]));
        let (team, teams) = if has_gangs { (ask("gang"), ask("gangs")) } else { (Value::word(0), one) };
        let (thread, threads) = (word(threads.header.inductions()[0]), threads.header.trips());
        let share = |all: Value, parts: Value| at.max(at.div(at.add(all, at.sub(parts, one)), parts), one);
        let size = |given: Value| at.choose(at.compare(LLVMIntSGT, given, one), given, one);
        let schedule = marked.values(ClauseKind::Schedule).pop();
        let of_team = match marked.labelled(ClauseKind::Gang, Some(Label::Static)) {
            Some(Some(given)) => Some(size(given)),
            Some(None) => Some(share(total, teams)),
            None => (schedule == Some(None)).then(|| share(total, teams)),
        };
        let of_thread =
            schedule.map_or(one, |given| given.map_or_else(|| share(of_team.unwrap_or(total), threads), size));
        let round = at.mul(threads, of_thread);
        let rounds = of_team.map_or(of_thread, |chunk| at.mul(share(chunk, round), of_thread));
        Dealing { team, teams, thread, threads, of_team: of_team.unwrap_or(round), of_thread, rounds }
    }

    /// For a thread's `turn`th iteration: where the team's chunk starts, and how far into that it is, which may be past the end.
    fn place(&self, at: &Builder, turn: Value) -> [Value; 2] {
        let (chunk, turn) = (at.div(turn, self.rounds), at.rem(turn, self.rounds));
        let own = at.add(at.mul(at.div(turn, self.of_thread), self.threads), self.thread);
        let offset = at.add(at.mul(own, self.of_thread), at.rem(turn, self.of_thread));
        [at.mul(at.add(at.mul(chunk, self.teams), self.team), self.of_team), offset]
    }
}

fn share(marked: &Marked, team: &Marked, threads: &Counted) {
    let nest = Vec::from_iter(marked.headers().into_iter().map(Counted::new));
    let (outermost, has_gangs) = (&nest[0], team.directive.has(ClauseKind::Gang));
    keep_in_memory(outermost);
    let location = outermost.natural.header.terminator().location();
    let block = |name| Builder::at_end(marked.enter.function().add_block(name)).located(location);
    let (before, test, top, next) =
        (outermost.preheader.reopen(), block(team::SHARE), block("omp.top"), block("omp.next"));
    let digits = Digits::of(&before, nest.iter().map(|each| each.header.trips()).collect());
    let dealing = Dealing::new(&before, marked, has_gangs, threads, digits.total);
    if has_gangs {
        // Where the chunks follow from the number of teams, each thread is to have one iteration.
        let is_fixed = dealing.of_team.slice(|_| true).iter().all(|each| !each.calls_family(ASK_PREFIX));
        let chunk = if is_fixed { dealing.of_team } else { dealing.threads };
        team.set_useful_gangs(&before, before.div(before.add(digits.total, before.sub(chunk, Value::word(1))), chunk));
    }
    before.jump(test.block());

    let turn = test.phi(Type::i64());
    let [start, offset] = dealing.place(&test, turn);
    let (index, is_whole) = (test.add(start, offset), dealing.rounds == dealing.of_thread);
    let is_within = if is_whole { Type::int(1).constant(1) } else { test.less(offset, dealing.of_team) };
    test.branch(test.less(test.choose(is_within, index, start), digits.total), top.block(), outermost.exit);
    let indices = digits.split(&top, index);
    top.branch(is_within, outermost.natural.header, next.block());
    turn.add_incoming(Value::word(0), before.block());
    turn.add_incoming(next.add(turn, Value::word(1)), next.block());
    next.jump(test.block());
    for (depth, counted) in nest.iter().enumerate().rev() {
        run_once(
            counted,
            Number { index: indices[depth], offset: None },
            if depth == 0 { next.block() } else { counted.exit },
        );
    }
}
