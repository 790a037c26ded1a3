use std::collections::BTreeSet;

use gangway_abi::{check, cuda, symbol};

use super::fortran::interfaces::{CONSTANTS, PREFIX};
use super::*;

const HEADER: &str = include_str!("../../include/openacc.h");

const FOR_COMPILED_CODE: &[&str] = &[
    symbol::REGISTER,
    symbol::INTERFACE,
    "gangway_interface_6",
    symbol::GANGS_CUT,
    symbol::COMPUTE_AHEAD,
    symbol::MAY_JOIN,
    symbol::CAN_JOIN,
    symbol::CATCH_UP,
    symbol::ASK_CALLEE,
    symbol::ANSWER_CALLER,
    "gangway_check_abort",
    "gangway_check_draw",
    "gangway_check_is_own",
    symbol::OPENMP_DEVICE_OF,
    symbol::DEVICES,
    symbol::OPENMP_DEPEND,
    symbol::OPENMP_UNIFIED,
    symbol::MORE_ITEMS,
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
    "gangway_compute",
    symbol::RUN_LAUNCH,
    symbol::RUN_SET,
    symbol::RUN_ALLOCATE,
    symbol::RUN_FETCH,
    check::THREAD,
    check::BARRIER,
    check::PART_BARRIER,
    check::SHUFFLE,
    check::MALLOC,
    check::FREE,
    check::READ,
    check::WRITE,
    check::COPY,
    check::WORD,
    check::USE,
    check::LOCAL,
    check::FENCE,
    check::STEP,
    check::HOST_READ,
    check::HOST_WRITE,
    check::HOST_ELEMENTS,
    check::HOST_FREE,
    check::HOST_FORGET,
    check::SHAPE,
    cuda::AT,
    cuda::LAUNCH,
    cuda::REGISTER,
    cuda::STATIC,
    cuda::LOCAL,
    cuda::RELEASE,
    cuda::COPY,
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
    let prototype = |&Signature { name, parameters, result }: &Signature| {
        let parameters: Vec<_> = parameters.iter().map(|(_, of)| c_type(of)).collect();
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        format!("{} {name}({parameters})", c_type(result)).replacen(&format!("* {name}"), &format!("*{name}"), 1)
    };
    let exported: BTreeSet<_> = SIGNATURES
        .iter()
        .filter(|it| !FOR_COMPILED_CODE.contains(&it.name) && !it.name.starts_with(PREFIX) && !it.is_for_tools())
        .filter(|it| !it.name.starts_with("gangway_heap_") && !it.name.starts_with(symbol::OPENMP_PREFIX))
        .filter(|it| !it.name.starts_with("gangway_cuda_"))
        .map(prototype)
        .collect();
    let declared =
        HEADER.lines().filter_map(|line| line.strip_suffix(" __GANGWAY_NOTHROW;")).map(str::to_owned).collect();
    assert_eq!(exported.symmetric_difference(&declared).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_header_has_the_values_that_the_runtime_reads() {
    for (name, value) in CONSTANTS {
        let line = format!("{name} = {value}");
        assert!(HEADER.lines().any(|found| found.trim().trim_end_matches(',') == line), "{line}");
    }
}

#[test]
fn every_symbol_of_the_abi_is_exported() {
    let openmp = symbol::OPENMP_ROUTINES.map(|name| format!("{}{name}", symbol::OPENMP_PREFIX));
    for symbol in FOR_COMPILED_CODE.iter().copied().chain(openmp.iter().map(String::as_str)) {
        assert!(SIGNATURES.iter().any(|it| it.name == symbol), "{symbol}");
    }
}

#[test]
fn fortran_has_every_routine_of_the_c_header_in_lines_that_fit_fixed_form() {
    let fortran = fortran_header();
    for name in SIGNATURES.iter().filter(|it| it.is_in_fortran()).map(|it| it.name) {
        assert!(fortran.contains(&format!(" {name}(")) || fortran.contains(&format!("interface {name}\n")), "{name}");
    }
    for name in SIGNATURES.iter().map(|it| it.name).filter(|name| name.starts_with(PREFIX)) {
        assert!(fortran.contains(&format!("procedure {name}\n")), "{name} is in no generic");
    }
    assert!(fortran.lines().all(|line| line.len() <= 72 || &line[72..] == "&"));
}
