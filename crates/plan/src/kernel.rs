//! Plans one kernel: its levels, shape and storage, and then what makes it fast.

use crate::*;
use gangway_abi::Kernel;
use gangway_diagnostic::Problems;
use gangway_directive::Kind;
use gangway_facts::machine::Machine;

use crate::{flat, levels, regroup, shape, storage, tables, tiles, walks};

pub fn best_kernel(facts: &KernelFacts, setting: Setting, problems: &mut Problems) -> KernelPlan {
    let flat = matches!(facts.role, Role::Flat | Role::Staged).then(|| flat::without_shape(facts).0);
    let facts = flat.as_ref().unwrap_or(facts);
    if facts.role == Role::Staged {
        let warp = Some(Size::Constant(gangway_abi::WARP.into()));
        return kernel(&KernelFacts { sizes: [None, None, warp], ..facts.clone() }, setting, problems);
    }
    let as_written = kernel(facts, setting, problems);
    regroup::for_tiles(facts, as_written, setting.machine, |facts, machine| {
        kernel(facts, Setting { machine, ..setting }, &mut Problems::default())
    })
}

/// With the levels that its directives name.
pub fn kernel(facts: &KernelFacts, setting: Setting, problems: &mut Problems) -> KernelPlan {
    let Setting { kind, location, machine, .. } = setting;
    let schedules = levels::assign(facts, kind, machine, problems);
    let fitted = shape::fitted_nest(facts, &schedules).map(|nest| nest.lanes());
    let shape = shape::choose(facts, &schedules, fitted.as_ref(), setting, problems);
    let loops = shape::loops(facts, &schedules, &shape);
    let (locals, mut shared_bytes) = storage::place(facts, &loops, &shape, machine, location, problems);
    let threads = shape.constant().map_or(0, |(workers, lanes)| workers * lanes);
    let tables = tables::place(facts, &schedules, threads.into(), &mut shared_bytes, machine);
    let has_tables = tables.iter().any(|each| each.table.exists());

    let across = |each: &LoopPlan| each.reductions.iter().any(|each| matches!(each.join, Join::AcrossGangs { .. }));
    let spreads = || loops.iter().filter_map(LoopPlan::spread);
    let in_scratch = locals.iter().any(|local| local.home == Home::Scratch);
    let unplaced =
        facts.locals.iter().zip(&locals).any(|(facts, plan)| {
            facts.size.is_none() && plan.home == Home::Stack && !storage::is_unused(facts, &loops)
        });
    // Threads that never wait for each other never rely on each other's writes.
    let is_flat = !facts.has_locks
        && (!shape.has_threads()
            || spreads().all(|spread| spread.threads == Threads::All)
                && facts.teams().next().is_none()
                && spreads().count() == 1
                && facts.loops.iter().zip(&loops).any(|(facts, plan)| facts.alone && plan.spread().is_some()));
    let flags = [
        (spreads().any(|spread| spread.threads == Threads::Workers), Kernel::WORKER_BARRIERS),
        (loops.iter().any(across) || in_scratch || has_tables, Kernel::FEW_GANGS),
        (facts.counts_teams, Kernel::COUNTS_TEAMS),
        (facts.deep_stack || unplaced, Kernel::DEEP_STACK),
    ];
    // A CPU loads from any address, and a GPU's lanes with any stride.
    let is_worth_a_body = |layout: &Layout| match layout {
        Layout::Contiguous { .. } => machine.has_gangs && !machine.has_threads,
        Layout::Aligned { .. } => shape.has_threads(),
    };
    let layouts = facts.layouts.iter().copied().filter(is_worth_a_body).collect();
    let own_line = facts.loops.iter().find(|each| kind == Kind::Kernels && each.alone);
    let mut plan = KernelPlan {
        location: own_line.map_or(location, |each| &each.location).clone(),
        plain_loops: facts.plain_loops.clone(),
        dealt_loops: facts.dealt_loops.clone(),
        role: facts.role,
        unaliased: facts.pointers.iter().filter(|each| each.read_only || is_flat).copied().collect(),
        flags: flags.into_iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| flag).sum(),
        loops,
        fitted_lanes: fitted.filter(|_| shape.lanes == Amount::Fitted),
        shape,
        locals,
        tables,
        vector_maths: vector_maths(facts, machine),
        layouts,
        results: facts.results.clone(),
        is_regrouped: false,
        sets_teams_aside: facts.sets_teams_aside,
        shared_bytes,
    };
    tiles::choose(facts, &mut plan, machine);
    walks::choose(facts, &mut plan, machine);
    plan
}

/// A loop uses vector forms only if none of its calls keeps it from being vectorised.
fn vector_maths(facts: &KernelFacts, machine: &Machine) -> Vec<Option<MathsFacts>> {
    let has_form = |call: &MathsFacts| machine.vector_functions.contains(&call.name);
    let is_vectorised = |line| facts.maths.iter().all(|call| call.line != line || has_form(call) || call.is_exact);
    facts.maths.iter().map(|call| (has_form(call) && is_vectorised(call.line)).then(|| call.clone())).collect()
}
