//! Keeps a NaN from getting lost in a maximum or a minimum that is written as a comparison.
//!
//! `error = error > x ? error : x`, which is also Fortran's `max`, ends as NaN when the last values are NaN. Copies that
//! were combined by `fmax` would end as the first value, and a solver that has diverged would look converged. In order,
//! a later number would replace the NaN; threads have no order, so here the NaN stays.

use std::collections::HashMap;

use gangway_directive::Operator::{Max, Min};
use gangway_directive::marker::Type as Class;
use gangway_ir::{Builder, Function, Opcode::*, Value, reachable};

use super::accumulation::extreme;
use crate::mark::{Marked, Reduction};
use crate::reduction::{Nans, Reducer};

pub fn keep(function: Function) {
    let is_extreme = |reducer: Reducer| matches!(reducer.operator, Some(Max | Min)) && reducer.class == Class::Real;
    let all = Marked::all(function).into_iter().flat_map(|marked| marked.reductions());
    let all = Vec::from_iter(all.filter(|each| each.is_scalar() && is_extreme(each.reducer())));
    // The reductions of one variable by the loops of a nest must stay alike.
    let outermost = |inner: Reduction| {
        std::iter::successors(Some(inner), |each| Reduction::owning(each.target())).last().map(|each| each.0)
    };
    let mut nests: HashMap<Option<Value>, Nans> = HashMap::new();
    for &reduction in &all {
        let nans = nests.entry(outermost(reduction)).or_insert(Nans::Unknown);
        *nans = rewrite_steps(reduction).max(*nans);
    }
    for reduction in all {
        if let nans @ (Nans::Kept | Nans::Taken) = nests[&outermost(reduction)] {
            reduction.set_reducer(Reducer { nans, ..reduction.reducer() });
        }
    }
}

/// Makes each step that would take a NaN keep it too, and says what the steps do.
fn rewrite_steps(reduction: Reduction) -> Nans {
    let passes_on = |user: &Value| {
        user.ty().is_real() && matches!(user.opcode(), Some(LLVMPHI | LLVMSelect | LLVMFPExt | LLVMFPTrunc))
    };
    let loads = reduction.copy().users().into_iter().filter(|user| user.is(LLVMLoad));
    let mut running: Vec<Value> = Vec::new();
    for value in loads.flat_map(|load| reachable(load, |value| value.users().into_iter().filter(passes_on).collect())) {
        running.extend((!running.contains(&value)).then_some(value));
    }
    let steps = running.iter().filter(|each| each.is(LLVMSelect) && !each.operand(0).excludes_nans());
    let steps = steps.filter_map(|&step| Some((step, extreme(step)?.0, !running.contains(&step.operand(2)))));
    let mut nans = Nans::Unknown;
    for (step, operator, takes_nan) in Vec::from_iter(steps) {
        nans = nans.max(if takes_nan { Nans::Taken } else { Nans::Kept });
        if takes_nan {
            let (test, name) = (step.operand(0), if operator == Max { "maximum" } else { "minimum" });
            step.replace_and_erase(Builder::before(step).intrinsic(name, &step.operands()[1..]));
            test.erase_if_dead();
        }
    }
    nans
}
