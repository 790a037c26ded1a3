use std::collections::BTreeSet;

use gangway_abi::{ASYNC_DEFAULT, ASYNC_NOVAL, check, symbol};

use super::*;

const HEADER: &str = include_str!("../../include/openacc.h");

const FOR_COMPILED_CODE: [&str; 17] = [
    symbol::REGISTER,
    symbol::LINKED_FOR,
    symbol::DECLARE,
    symbol::DATA_BEGIN,
    symbol::DATA_END,
    symbol::ENTER_DATA,
    symbol::EXIT_DATA,
    symbol::UPDATE,
    symbol::WAIT,
    symbol::USE_DEVICE,
    symbol::COMPUTE,
    check::THREAD,
    check::BARRIER,
    check::SHUFFLE,
    check::ACCESS,
    check::MALLOC,
    check::FREE,
];

fn c_type(rust: &str) -> &'static str {
    match rust {
        "" => "void",
        "c_int" => "int",
        "usize" => "size_t",
        "Address" => "void *",
        "PointerAddress" => "void **",
        "*mut c_int" => "int *",
        "*const c_char" => "const char *",
        "DeviceType" => "acc_device_t",
        "Property" => "acc_device_property_t",
        _ => panic!("{rust} has no C type"),
    }
}

#[test]
fn the_header_declares_exactly_the_routines_that_are_exported() {
    let prototype = |&(name, parameters, result): &(&str, &[&str], &str)| {
        let parameters: Vec<_> = parameters.iter().copied().map(c_type).collect();
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        format!("{} {name}({parameters})", c_type(result)).replacen(&format!("* {name}"), &format!("*{name}"), 1)
    };
    let exported: BTreeSet<_> =
        SIGNATURES.iter().filter(|(name, ..)| !FOR_COMPILED_CODE.contains(name)).map(prototype).collect();
    let declared =
        HEADER.lines().filter_map(|line| line.strip_suffix(" __GANGWAY_NOTHROW;")).map(str::to_owned).collect();
    assert_eq!(exported.symmetric_difference(&declared).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_header_has_the_values_that_the_runtime_reads() {
    let constants = [
        ("device_none", DeviceType::NONE.0),
        ("device_default", DeviceType::DEFAULT.0),
        ("device_host", DeviceType::HOST.0),
        ("device_not_host", DeviceType::NOT_HOST.0),
        ("device_nvidia", DeviceType::NVIDIA.0),
        ("device_current", DeviceType::CURRENT.0),
        ("property_memory", Property::MEMORY.0),
        ("property_free_memory", Property::FREE_MEMORY.0),
        ("property_shared_memory_support", Property::SHARED_MEMORY_SUPPORT.0),
        ("property_name", Property::NAME.0),
        ("property_vendor", Property::VENDOR.0),
        ("property_driver", Property::DRIVER.0),
        ("async_noval", ASYNC_NOVAL as c_int),
        ("async_sync", SYNC),
        ("async_default", ASYNC_DEFAULT as c_int),
    ];
    for (name, value) in constants {
        let line = format!("acc_{name} = {value}");
        assert!(HEADER.lines().any(|found| found.trim().trim_end_matches(',') == line), "{line}");
    }
}

#[test]
fn every_symbol_of_the_abi_is_exported() {
    for symbol in FOR_COMPILED_CODE {
        assert!(SIGNATURES.iter().any(|&(name, ..)| name == symbol), "{symbol}");
    }
}
