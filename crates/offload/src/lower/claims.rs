//! Shows the `check` device what a plan would hide of the user's races.

use gangway_abi::check::Step;
use gangway_ir::{Builder, Type, Value};
use gangway_plan::{KernelPlan, Reason, Schedule, Walk};

use crate::base::mark::Claim;
use crate::base::primitive::{NAME, STEP};
use crate::tree::facts::Examined;

pub fn expose(examined: &Examined, plan: &KernelPlan) {
    mark_iterations(examined, plan);
    touch_gathered_elements(examined, plan);
}

/// An update that goes to a table gets a second update that goes to the element, and changes nothing.
fn touch_gathered_elements(examined: &Examined, plan: &KernelPlan) {
    for (histogram, _) in examined.histograms.iter().zip(&plan.tables).filter(|(_, each)| each.table.exists()) {
        for &update in &histogram.updates {
            let (at, operation) = (Builder::before(update), histogram.operation);
            let identity =
                at.reinterpret(Type::int(operation.ty.bits()).constant(operation.identity() as i64), operation.ty);
            let second = at.atomic(operation.operator, update.operand(0), identity);
            update.label(NAME).inspect(|name| second.set_label(NAME, name));
        }
    }
}

/// For a loop that is declared independent but runs in order, so that no two threads meet in it.
fn mark_iterations(examined: &Examined, plan: &KernelPlan) {
    // Iterations that are written in step are no longer apart.
    if plan.loops.iter().any(|each| each.tile.is_some() || matches!(each.walk, Walk::Jammed(_))) {
        return;
    }
    for (marked, each) in examined.constructs.iter().zip(&plan.loops) {
        let is_passed_over = matches!(each.schedule, Schedule::InOrder(Reason::NoLevelLeft | Reason::Kept(_)));
        // Such a loop reduces straight into its target.
        if !is_passed_over || marked.claim != Claim::Independent || !each.reductions.is_empty() {
            continue;
        }
        let starts = [(marked.enter, Step::Enter)].into_iter();
        let headers = marked.headers().into_iter().map(|header| (header.0, Step::Next));
        for (place, step) in starts.chain(headers).chain(marked.exits().into_iter().map(|exit| (exit, Step::Leave))) {
            Builder::before(place).call_named(STEP, Type::void(), &[Value::word(step as u64)]);
        }
    }
}
