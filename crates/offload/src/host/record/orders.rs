//! A directive's `async` and `wait` clauses (OpenACC 3.3, section 2.16). The device is chosen as the program runs, so
//! each says which targets it holds for (section 2.4). OpenMP's `device` goes with them.

use gangway_abi::{ASYNC_NOVAL, Order, Role, Target, UNNAMED};
use gangway_directive::{ClauseKind, Label};
use gangway_facts::machine::device_names;
use gangway_ir::{Builder, Value};

use super::reserve;
use crate::base::record::{fields, store_words};
use crate::host::construct::Construct;

/// Returns the address of the records, and their number.
pub fn write(at: &Builder, construct: &Construct) -> (Value, usize) {
    let orders = gather(construct);
    let array = reserve::<Order>(at, orders.len(), "acc.orders");
    store_words(at, array, 0, orders.as_flattened());
    (array, orders.len())
}

fn gather(construct: &Construct) -> Vec<[Value; 4]> {
    let directive = &construct.directive;
    let holds = Target::ALL.map(|target| (target, directive.holds_for(device_names(target))));
    let (mut orders, mut next) = (Vec::new(), 0);
    for (index, clause) in directive.clauses.iter().enumerate() {
        let first = next;
        next += clause.arguments.len();
        let (role, unnamed) = match clause.kind {
            ClauseKind::Async => (Role::Async, ASYNC_NOVAL),
            ClauseKind::Wait => (Role::Wait, UNNAMED),
            ClauseKind::OnDevice => (Role::Device, UNNAMED),
            _ => continue,
        };
        let labelled = |label| {
            let arguments = clause.arguments.iter().zip(first..).filter(move |(argument, _)| argument.label == label);
            arguments.filter_map(|(_, position)| construct.marker_value(position))
        };
        let targets = holds.iter().filter(|(_, holds)| holds[index]).map(|(target, _)| target.bit()).sum();
        let mut queues: Vec<Value> = labelled(None).collect();
        let device = if role == Role::Device { queues.pop() } else { labelled(Some(Label::DevNum)).next() };
        let device = device.unwrap_or(Value::word(UNNAMED as u64));
        if queues.is_empty() {
            queues.push(Value::word(unnamed as u64));
        }
        let order = |queue| fields::<Order, 4>([Value::word(targets), Value::word(role as u64), device, queue]);
        orders.extend(queues.into_iter().map(order));
    }
    orders
}
