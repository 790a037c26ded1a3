//! Carries out the construct that every thread runs, and gives `critical` its locks.

use gangway_directive::ClauseKind;
use gangway_ir::{Builder, Function, Type, Value};
use gangway_plan::{KernelPlan, Walk};

use super::Space;
use crate::base::counted::Counted;
use crate::base::mark::Marked;
use crate::base::mark::team::{self, LOCK};
use crate::base::primitive::{BARRIER, Group, LANE, PART, PART_BARRIER, REJOIN, collective, read};
use crate::base::replay::Replayer;
use crate::canonical::counters::{Number, run_once};

/// Where the locks are in the scratch buffer's header, after what reductions use.
const FIRST_LOCK: u64 = 16;

/// Has each lane run one iteration. Unless `is_whole`, a gang may have more lanes than the construct has threads, and the rest then wait at its end.
pub fn spread(team: &Marked, is_whole: bool) {
    let (counted, barriers) = (Counted::new(team.headers()[0]), team.barriers());
    let count = counted.header.trips();
    let (before, end) = (counted.preheader.reopen(), team.enter.function().add_block("omp.joined"));
    let (lane, is_parted) = (read(&before, LANE), !is_whole && !barriers.is_empty());
    is_parted.then(|| collective(&before, PART, Type::void(), &[before.resize(count, Type::i32(), false)]));
    before.branch(
        if is_whole { Type::int(1).constant(1) } else { before.less(lane, count) },
        counted.natural.header,
        end,
    );
    let at = Builder::at_end(end).located(team.enter.location());
    is_parted.then(|| collective(&at, REJOIN, Type::void(), &[]));
    at.jump(counted.exit);
    for barrier in barriers {
        let at = Builder::before(barrier);
        match is_whole {
            true => collective(&at, BARRIER, Type::void(), &[Group::Gang.value()]),
            false => collective(&at, PART_BARRIER, Type::void(), &[at.resize(count, Type::i32(), false)]),
        };
        barrier.erase();
    }
    run_once(&counted, Number { index: lane, offset: None }, end);
}

pub fn place_locks(function: Function) {
    for call in function.instructions().into_iter().filter(|each| each.calls(LOCK)) {
        let number = call.operand(0).as_int().expect("a lock has a number") as u64;
        call.replace_and_erase(
            Builder::before(call).offset(function.parameters()[0], Value::word(FIRST_LOCK + 4 * number)),
        );
    }
}

/// The lanes that a launch needs for [`Amount::OfTeams`](gangway_facts::kernel::Amount::OfTeams).
pub fn lanes(kernel: Function, replayer: &mut Replayer) -> Value {
    let most = |team: Marked| {
        let known = team.values(ClauseKind::EveryThread).into_iter().find_map(|bound| replayer.value(bound?));
        known.unwrap_or(Value::word(gangway_abi::MOST_THREADS.into()))
    };
    let all = Vec::from_iter(team::all(kernel).into_iter().map(most));
    all.into_iter().fold(Value::word(1), |most, each| replayer.at.max(most, each))
}

/// Whether the kernel's teams share their work out themselves, so that nothing tells how many are of use.
pub fn are_open(plan: &KernelPlan, spaces: &[Space]) -> bool {
    plan.shape.gangs.is_none() && !spaces.iter().any(|space| space.spread.sets_gangs)
}

pub fn is_team(space: &Space) -> bool {
    matches!(space.walk, Walk::Once { .. })
}
