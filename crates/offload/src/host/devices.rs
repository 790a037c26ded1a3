//! `init`, `shutdown` and `set` (OpenACC 3.3, section 2.14).

use gangway_abi::{UNNAMED, symbol};
use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Builder, Type, Value};

use super::construct::Construct;
use super::record;

/// The `acc_device_t` of each name in `device_type`.
const DEVICE_TYPES: &[(&str, i64)] = &[
    ("none", 0),
    ("default", 1),
    ("host", 2),
    ("multicore", 2),
    ("not_host", 3),
    ("nvidia", 4),
    ("tesla", 4),
    ("gpu", 4),
    ("radeon", 5),
    ("current", 10),
];
/// Another implementation may know the name, so it is an error only if the directive is carried out.
const UNKNOWN: i64 = -1;

fn device_type(name: &str) -> i64 {
    let name = name.to_ascii_lowercase();
    DEVICE_TYPES.iter().find(|row| row.0 == name.trim_start_matches("acc_device_")).map_or(UNKNOWN, |row| row.1)
}

pub fn lower(construct: &Construct) {
    if !matches!(construct.directive.kind, Kind::Init | Kind::Shutdown | Kind::Set) {
        return;
    }
    let record = record::write(construct, &construct.begin.function().source_name());
    let number = construct.value(ClauseKind::DeviceNum).unwrap_or(Value::word(UNNAMED as u64));
    let mut types: Vec<i64> = construct.names(ClauseKind::DeviceType).into_iter().map(device_type).collect();
    if types.is_empty() {
        types.push(0);
    }
    let at = Builder::before(construct.begin);
    for ty in types {
        at.call_named(symbol::DEVICES, Type::void(), &[record, Value::word(ty as u64), number]);
    }
}
