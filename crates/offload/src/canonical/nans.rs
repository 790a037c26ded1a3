//! Keeps a NaN from getting lost in a maximum or a minimum that is written as a comparison.
//!
//! `error = error > x ? error : x`, which is also Fortran's `max`, ends as NaN when the last values are NaN. Copies that
//! were combined by `fmax` would end as the first value, and a solver that has diverged would look converged. In order,
//! a later number would replace the NaN; threads have no order, so here the NaN stays.

use std::collections::HashMap;

use gangway_directive::Operator::{Max, Min};
use gangway_directive::marker::Type as Class;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Function, Value, reachable};

use super::accumulation::extreme;
use crate::base::mark::{Marked, Reduction};
use crate::base::reduction::{Nans, Reducer};

/// Tells the reductions of arrays what their updates do, before any of those is made atomic.
pub fn note_for_arrays(function: Function) {
    settle(function, |reduction| !reduction.is_scalar(), false);
}

pub fn keep(function: Function) {
    settle(function, |_| true, true);
}

fn settle(function: Function, is_wanted: fn(&Reduction) -> bool, rewrites: bool) {
    let is_extreme = |reducer: Reducer| matches!(reducer.operator, Some(Max | Min)) && reducer.class == Class::Real;
    let all = Marked::all(function).into_iter().flat_map(|marked| marked.reductions());
    let all = Vec::from_iter(all.filter(|each| is_wanted(each) && is_extreme(each.reducer())));
    // The reductions of one variable by the loops of a nest must stay alike.
    let outermost = |inner: Reduction| {
        std::iter::successors(Some(inner), |each| Reduction::owning(each.target())).last().map(|each| each.0)
    };
    let mut nests: HashMap<Option<Value>, Nans> = HashMap::new();
    for &reduction in &all {
        let nans = nests.entry(outermost(reduction)).or_insert(Nans::Unknown);
        *nans = steps(reduction, rewrites).max(*nans);
    }
    for reduction in all {
        let nans = nests[&outermost(reduction)];
        if nans == Nans::Taken || nans == Nans::Kept && reduction.is_scalar() {
            reduction.set_reducer(Reducer { nans, ..reduction.reducer() });
        }
    }
}

/// Says what the steps do. If it `rewrites`, each that would take a NaN is made to keep it too.
fn steps(reduction: Reduction, rewrites: bool) -> Nans {
    let passes_on = |user: &Value| {
        user.ty().is_real() && matches!(user.opcode(), Some(LLVMPHI | LLVMSelect | LLVMFPExt | LLVMFPTrunc))
    };
    let loads = reduction.copy().pointer_uses().into_iter().map(|(user, _)| user).filter(|user| user.is(LLVMLoad));
    let mut running: Vec<Value> = Vec::new();
    for value in loads.flat_map(|load| reachable(load, |value| value.users().into_iter().filter(passes_on).collect())) {
        running.extend((!running.contains(&value)).then_some(value));
    }
    let steps = running.iter().filter(|each| each.is(LLVMSelect) && !each.operand(0).excludes_nans());
    let steps = steps.filter_map(|&step| Some((step, extreme(step)?.0, !running.contains(&step.operand(2)))));
    // A test that we can't read may take a NaN on purpose.
    let is_tested =
        running.iter().flat_map(|value| value.users()).any(|user| user.is(LLVMFCmp) && !user.excludes_nans());
    let mut nans = if is_tested { Nans::Kept } else { Nans::Unknown };
    for (step, operator, takes_nan) in Vec::from_iter(steps) {
        nans = nans.max(if takes_nan { Nans::Taken } else { Nans::Kept });
        if takes_nan && rewrites {
            let (test, name) = (step.operand(0), if operator == Max { "maximum" } else { "minimum" });
            step.replace_and_erase(Builder::before(step).intrinsic(name, &step.operands()[1..]));
            test.erase_if_dead();
        }
    }
    nans
}
