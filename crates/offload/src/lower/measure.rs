//! Writes the host function that tells the runtime what a launch needs: see [`gangway_abi::Demand`].
//!
//! Trip counts and sizes that follow from the kernel's parameters are computed again here, from the same instructions.

use std::mem::offset_of;

use gangway_abi::Demand;
use gangway_directive::ClauseKind;
use gangway_facts::choices::Choices;
use gangway_facts::kernel::Amount;
use gangway_facts::machine::Machine;
use gangway_ir::Opcode::LLVMShl;
use gangway_ir::{Function, IntPredicate, Module, Type, Value};
use gangway_plan::lanes::FITTED_THREADS;
use gangway_plan::{KernelPlan, Spread, Threads, Walk};

use super::storage::Scratch;
use super::tiles::Tiles;
use super::{Space, partition, teams, walks};
use crate::base::choices::look_up;
use crate::base::digits::Digits;
use crate::base::record::store_words;
use crate::base::replay::Replayer;
use crate::tree::facts::Examined;

/// On a CPU, a gang gets at least about this many instructions. Fewer take less time than handing them to a core.
const WORTH_A_CORE: u64 = 16_000;

/// `None` if only the device can tell.
fn iterations_of(space: &Space, replayer: &mut Replayer) -> Option<Value> {
    let axes: Option<Vec<_>> =
        partition::axes(space).into_iter().map(|axis| axis.map(|value| replayer.value(value))).collect();
    Some(Digits::new(&replayer.at, &axes?).total)
}

/// How many gangs, workers or threads a loop that sets the gangs has use for. Each of those has `threads`.
fn takers(space: &Space, threads: Value, machine: &Machine, replayer: &mut Replayer) -> Option<Value> {
    if teams::is_team(space) {
        return replayer.value(space.members[0].useful_gangs()?);
    }
    let total = iterations_of(space, replayer)?;
    let trips: Option<Vec<Value>> =
        partition::headers(space).into_iter().map(|each| replayer.value(each.trips())).collect();
    let at = &replayer.at;
    let is_leaf = space.body.loops == partition::headers(space).len();
    let mut takers = match space.walk {
        Walk::Chunked => walks::chunked_threads(at, total),
        Walk::Jammed(copies) => walks::jammed_takers(at, total, copies, threads),
        _ => total,
    };
    if let Some(tiling) = space.tiling {
        let tiles = Tiles::new(at, tiling, trips?);
        let threads = Value::word(tiling.tile.threads.iter().product());
        takers = at.select(tiles.pay, at.mul(tiles.digits.total, threads), takers);
    }
    if !machine.has_threads && is_leaf {
        let worthwhile = at.div(total, Value::word(WORTH_A_CORE.div_ceil(space.body.size.max(1))));
        takers = at.intrinsic("umin", &[takers, worthwhile]);
    }
    Some(takers)
}

/// The lanes that the planner has chosen for the launch's longest loops.
fn fitted_lanes(choices: &Choices, spaces: &[Space], replayer: &mut Replayer) -> Value {
    let counts = [|it: Spread| it.is_fitted, |it: Spread| it.levels.vector && !it.levels.gang].map(
        |is_its: fn(Spread) -> bool| {
            let known = Vec::from_iter(
                spaces.iter().filter(|it| is_its(it.spread)).filter_map(|it| iterations_of(it, replayer)),
            );
            known.into_iter().fold(Value::word(0), |most, each| replayer.at.max(most, each))
        },
    );
    replayer.at.binary(LLVMShl, Value::word(1), look_up(&replayer.at, choices, counts))
}

/// The kernel runs only if `condition` holds.
pub fn write(
    host: Module,
    examined: &Examined,
    plan: &KernelPlan,
    spaces: &[Space],
    scratch: &Scratch,
    condition: Option<Value>,
    machine: &Machine,
) -> Function {
    let kernel = examined.function;
    let (function, mut replayer) = Replayer::on_host(host, kernel, "measure");
    let fitted = plan.fitted_lanes.as_ref().map(|choices| fitted_lanes(choices, spaces, &mut replayer));

    let mut amount = |amount: Amount| {
        let value = match amount {
            Amount::Constant(count) => Value::word(count as u64),
            Amount::Fitted => return fitted.expect("the plan has its choices"),
            Amount::OfTeams => return teams::lanes(kernel, &mut replayer),
            Amount::Word(word) => kernel.parameters()[word],
            Amount::OfLoop(index, level) => {
                let kind = [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector][level];
                examined.constructs[index].labelled(kind, None).flatten().expect("the clause has a size")
            }
        };
        replayer.value(value).unwrap_or(Value::word(1))
    };
    let (gangs, workers, lanes) =
        (plan.shape.gangs.map(&mut amount), amount(plan.shape.workers), amount(plan.shape.lanes));
    let workers = fitted
        .map_or(workers, |lanes| replayer.at.max(replayer.at.div(Value::word(FITTED_THREADS), lanes), Value::word(1)));
    // Zero would leave the number to the runtime, which the user hasn't.
    let gangs = gangs.map_or(Value::word(0), |gangs| {
        replayer.at.select(replayer.at.compare(IntPredicate::LLVMIntEQ, gangs, Value::word(0)), Value::word(1), gangs)
    });

    let threads = [replayer.at.mul(workers, lanes), lanes, Value::word(1)];
    let mut iterations = [if teams::are_open(plan, spaces) { Demand::UNKNOWN } else { 0 }, 0, 0].map(Value::word);
    for space in spaces.iter().filter(|space| space.spread.sets_gangs) {
        let level = match space.spread.threads {
            _ if teams::is_team(space) => 0,
            Threads::None => 0,
            Threads::Workers => 1,
            Threads::Lanes | Threads::All => 2,
        };
        let total = takers(space, threads[level], machine, &mut replayer).unwrap_or(Value::word(Demand::UNKNOWN));
        iterations[level] = replayer.at.max(iterations[level], total);
    }
    let bytes = scratch.layout(&mut replayer).sizes;
    let runs = condition.map(|runs| replayer.value(runs).expect("the host can make the tests"));
    let skip = runs.map_or(Value::word(0), |runs| replayer.at.resize(replayer.at.is_zero(runs), Type::i64(), false));
    let words: [Value; 10] =
        [gangs, workers, lanes, iterations[0], iterations[1], iterations[2], bytes[0], bytes[1], bytes[2], skip];
    const { assert!(offset_of!(Demand, constant_count) == 8 * 10) };
    store_words(&replayer.at, function.parameters()[1], 0, &words);
    replayer.at.ret();
    function
}
