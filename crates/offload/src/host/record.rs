//! Fills in the [`abi::Directive`] record of one directive, and passes it to the runtime.

use gangway_abi::{self as abi, Action, symbol};
use gangway_directive::{ClauseKind, Kind, Modifier, marker};
use gangway_ir::{Builder, Type, Value};

use super::construct::{Construct, Named};
use crate::table::{self, fields, store_words};

pub fn action(clause: ClauseKind) -> Option<Action> {
    Some(match clause {
        ClauseKind::Copy => Action::Copy,
        ClauseKind::CopyIn => Action::CopyIn,
        ClauseKind::CopyOut => Action::CopyOut,
        ClauseKind::Create | ClauseKind::DeviceResident => Action::Create,
        ClauseKind::Present => Action::Present,
        ClauseKind::NoCreate => Action::NoCreate,
        ClauseKind::Delete => Action::Delete,
        ClauseKind::Attach => Action::Attach,
        ClauseKind::Detach => Action::Detach,
        ClauseKind::Device => Action::UpdateDevice,
        ClauseKind::Host => Action::UpdateSelf,
        ClauseKind::UseDevice => Action::UseDevice,
        _ => return None,
    })
}

fn flags(chosen: &[(bool, u64)]) -> Value {
    Value::word(chosen.iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| flag).sum())
}

fn items(construct: &Construct) -> Vec<(Named<'_>, Action)> {
    construct
        .variables()
        .into_iter()
        .filter_map(|named| action(named.clause.kind).map(|action| (named, action)))
        .collect()
}

/// Room for `count` records on the stack.
pub fn reserve<T>(at: &Builder, count: usize, name: &str) -> Value {
    at.block().function().local(Type::i64().array((count * size_of::<T>() / 8) as u64), name)
}

/// Returns the record's address.
pub fn write(construct: &Construct, function: &str) -> Value {
    let (at, directive) = (Builder::before(construct.begin), &construct.directive);
    let items = items(construct);
    let array = reserve::<abi::Item>(&at, items.len(), "acc.items");
    for (index, (named, action)) in items.iter().enumerate() {
        write_item(&at, array, index * size_of::<abi::Item>() / 8, named, *action, directive.kind);
    }

    let queues = construct.values(ClauseKind::Wait);
    let waits = reserve::<i64>(&at, queues.len(), "acc.waits");
    store_words(&at, waits, 0, &queues);
    let no_queue = if directive.has(ClauseKind::Async) { abi::ASYNC_NOVAL } else { abi::ASYNC_SYNC };
    let waits_for_all = directive.clauses.iter().any(|each| each.kind == ClauseKind::Wait && each.arguments.is_empty());
    let here = Value::word(directive.has(ClauseKind::SelfCondition).into());
    let elsewhere = at.sub(Value::word(1), construct.value(ClauseKind::SelfCondition).unwrap_or(here));

    let record = reserve::<abi::Directive>(&at, 1, "acc.directive");
    let words = fields::<abi::Directive, 8>([
        table::site(at.module(), function, &construct.location),
        at.and(construct.value(ClauseKind::If).unwrap_or(Value::word(1)), elsewhere),
        flags(&[
            (directive.has(ClauseKind::Finalize), abi::Directive::FINALIZE),
            (directive.has(ClauseKind::IfPresent), abi::Directive::IF_PRESENT),
            (waits_for_all, abi::Directive::WAIT_ALL),
        ]),
        construct.value(ClauseKind::Async).unwrap_or(Value::word(no_queue as u64)),
        waits,
        Value::word(queues.len() as u64),
        array,
        Value::word(items.len() as u64),
    ]);
    store_words(&at, record, 0, &words);
    record
}

fn write_item(always: &Builder, array: Value, first: usize, named: &Named, action: Action, kind: Kind) {
    let at = named.at();
    let dimensions = reserve::<abi::Dimension>(&at, named.subscripts.len(), "acc.dimensions");
    for (index, each) in named.subscripts.iter().enumerate() {
        let words =
            fields::<abi::Dimension, 4>([each.lower, each.length, each.stride, Value::word(each.indirect.into())]);
        store_words(&at, dimensions, index * words.len(), &words);
    }
    let is_allocatable = named.descriptor_size() > 0 && named.class() == marker::Type::Pointer;
    let follows = kind == Kind::Declare && is_allocatable && action != Action::Present;
    let in_constant = named.address().base_and_offset().0.as_global().is_some_and(|global| global.is_constant());
    let words = fields::<abi::Item, 7>([
        at.module().string(&named.variable.to_string()),
        Value::word(action as u64),
        flags(&[
            (named.clause.modifiers.contains(&Modifier::Zero), abi::Item::ZERO),
            (named.is_bare_pointer(), abi::Item::BARE_POINTER),
            (follows, abi::Item::FOLLOWS_ALLOCATION),
            (true, named.descriptor_size() << abi::Item::DESCRIPTOR_SHIFT),
            (in_constant && named.subscripts.iter().all(|each| !each.indirect), abi::Item::CONSTANT),
        ]),
        named.address(),
        named.subscripts.last().map_or(named.size(), |last| last.stride),
        dimensions,
        Value::word(named.subscripts.len() as u64),
    ]);
    let (description, data) = words.split_at(3);
    store_words(always, array, first, description);
    store_words(&at, array, first + description.len(), data);
}

/// Carries out a directive that is not a compute construct.
pub fn call_runtime(construct: &Construct, record: Value, declares_globals: bool) {
    let at = Builder::before(construct.begin);
    let call = |name| _ = at.call_named(name, Type::void(), &[record]);
    match construct.directive.kind {
        Kind::Declare if declares_globals => call(symbol::DECLARE),
        Kind::EnterData => call(symbol::ENTER_DATA),
        Kind::ExitData => call(symbol::EXIT_DATA),
        Kind::Update => call(symbol::UPDATE),
        Kind::Wait => call(symbol::WAIT),
        Kind::HostData => use_device(construct, record),
        _ => {
            construct.begin.replace_uses(at.call_named(symbol::DATA_BEGIN, Type::pointer(), &[record]));
            for &leave in &construct.ends {
                Builder::before(leave).call_named(symbol::DATA_END, Type::void(), &[leave.operand(0)]);
            }
        }
    }
}

/// Inside `host_data`, an array is at its device address and a pointer holds its target's.
fn use_device(construct: &Construct, record: Value) {
    let at = Builder::before(construct.begin);
    for (index, (named, _)) in items(construct).iter().enumerate() {
        let translate =
            |host| at.call_named(symbol::USE_DEVICE, Type::pointer(), &[record, Value::word(index as u64), host]);
        let device = if named.is_bare_pointer() || named.is_indirect() {
            named.redirected(&at, translate(at.load(Type::pointer(), named.address())))
        } else {
            translate(named.address())
        };
        named.place().replace(named.known_size(), &construct.extent, device);
    }
}
