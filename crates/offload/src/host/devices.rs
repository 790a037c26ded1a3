//! `init`, `shutdown` and `set` (OpenACC 3.3, section 2.14).

use gangway_abi::device_type::*;
use gangway_abi::{UNNAMED, symbol};
use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Builder, Type, Value};

use super::construct::Construct;
use super::record;

/// The `acc_device_t` of each name in `device_type`.
const DEVICE_TYPES: &[(&str, i32)] = &[
    ("none", NONE),
    ("default", DEFAULT),
    ("host", HOST),
    ("multicore", HOST),
    ("not_host", NOT_HOST),
    ("nvidia", NVIDIA),
    ("tesla", NVIDIA),
    ("gpu", NVIDIA),
    ("radeon", RADEON),
    ("current", CURRENT),
];
/// Another implementation may know the name, so it is an error only if the directive is carried out.
const UNKNOWN: i32 = -1;

fn device_type(name: &str) -> i32 {
    let name = name.to_ascii_lowercase();
    DEVICE_TYPES.iter().find(|row| row.0 == name.trim_start_matches("acc_device_")).map_or(UNKNOWN, |row| row.1)
}

pub fn lower(construct: &Construct) {
    if !matches!(construct.directive.kind, Kind::Init | Kind::Shutdown | Kind::Set) {
        return;
    }
    let record = record::write(construct);
    let number = construct.value(ClauseKind::DeviceNum).unwrap_or(Value::word(UNNAMED as u64));
    let mut types: Vec<i32> = construct.names(ClauseKind::DeviceType).into_iter().map(device_type).collect();
    if types.is_empty() {
        types.push(NONE);
    }
    let at = Builder::before(construct.begin);
    for ty in types {
        at.call_named(symbol::DEVICES, Type::void(), &[record, Value::word(ty as u64), number]);
    }
}
