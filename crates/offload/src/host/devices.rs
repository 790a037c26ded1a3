//! `init`, `shutdown` and `set`, as calls to the routines that they stand for (OpenACC 3.3, section 2.14).

use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Builder, IntPredicate, Type, Value};

use super::construct::Construct;

/// The `acc_device_t` of a name in `device_type`; zero for one that no device here has.
fn device_type(name: &str) -> u32 {
    match name.trim_start_matches("acc_device_") {
        "default" => 1,
        "host" | "multicore" => 2,
        "not_host" => 3,
        "nvidia" => 4,
        "radeon" => 5,
        _ => 0,
    }
}

pub fn lower(construct: &Construct) {
    let (all, one) = match construct.directive.kind {
        Kind::Init => ("acc_init", "acc_init_device"),
        Kind::Shutdown => ("acc_shutdown", "acc_shutdown_device"),
        Kind::Set => ("acc_set_device_type", "acc_set_device_num"),
        _ => return,
    };
    let mut at = Builder::before(construct.begin);
    if let Some(condition) = construct.value(ClauseKind::If) {
        let (_, then) = construct.begin.insert_if(at.compare(IntPredicate::LLVMIntNE, condition, Value::word(0)));
        at = Builder::before(then.terminator());
    }
    let int = |kind| construct.value(kind).map(|value| at.resize(value, Type::i32(), true));
    let call = |name, arguments: &[Value]| _ = at.call_named(name, Type::void(), arguments);

    let number = int(ClauseKind::DeviceNum);
    let mut types: Vec<Value> =
        construct.names(ClauseKind::DeviceType).into_iter().map(device_type).map(Value::i32).collect();
    if types.is_empty() && (number.is_some() || construct.directive.kind != Kind::Set) {
        types.push(at.call_named("acc_get_device_type", Type::i32(), &[]));
    }
    for ty in types {
        match number {
            Some(number) => call(one, &[number, ty]),
            None => call(all, &[ty]),
        }
    }
    if let Some(queue) = int(ClauseKind::DefaultAsync) {
        call("acc_set_default_async", &[queue]);
    }
}
