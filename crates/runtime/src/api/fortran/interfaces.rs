//! The text of `openacc_lib.h`, made from the table of entry points. The `openacc` module includes it.

use std::ffi::c_int;

use gangway_abi::{ASYNC_DEFAULT, ASYNC_NOVAL, ASYNC_SYNC};

use crate::api::devices::Property;
use crate::api::{SIGNATURES, Signature};
use crate::device_type::DeviceType;
use crate::tools::OPENACC_VERSION;

/// `gangway_f_X`, and any `gangway_f_X_whole` or `gangway_f_X_wide`, stand in Fortran for `acc_X`.
pub const PREFIX: &str = "gangway_f_";

pub const CONSTANTS: &[(&str, c_int)] = &[
    ("acc_device_none", DeviceType::NONE.0),
    ("acc_device_default", DeviceType::DEFAULT.0),
    ("acc_device_host", DeviceType::HOST.0),
    ("acc_device_not_host", DeviceType::NOT_HOST.0),
    ("acc_device_nvidia", DeviceType::NVIDIA.0),
    ("acc_device_radeon", DeviceType::RADEON.0),
    ("acc_device_current", DeviceType::CURRENT.0),
    ("acc_property_memory", Property::MEMORY.0),
    ("acc_property_free_memory", Property::FREE_MEMORY.0),
    ("acc_property_shared_memory_support", Property::SHARED_MEMORY_SUPPORT.0),
    ("acc_property_name", Property::NAME.0),
    ("acc_property_vendor", Property::VENDOR.0),
    ("acc_property_driver", Property::DRIVER.0),
    ("acc_async_noval", ASYNC_NOVAL as c_int),
    ("acc_async_sync", ASYNC_SYNC as c_int),
    ("acc_async_default", ASYNC_DEFAULT as c_int),
];

const FORTRAN_CONSTANTS: &[(&str, c_int)] = &[
    ("openacc_version", OPENACC_VERSION),
    ("acc_device_kind", 4),
    ("acc_device_property_kind", 4),
    ("acc_device_property", 4),
    ("acc_handle_kind", 8),
];

/// Valid in both source forms. Every procedure is one of the runtime's C functions, so there is nothing more to link.
pub fn fortran_header() -> String {
    let mut text = String::from("! The OpenACC 3.3 runtime library (chapter 3 of the standard).\n");
    for (name, value) in FORTRAN_CONSTANTS.iter().chain(CONSTANTS) {
        text += &statement(&format!("integer(4) {name}"));
        text += &statement(&format!("parameter ({name} = {value})"));
    }
    let in_block = |head: &str, body: String| format!("\n{}{body}{}", statement(head), statement("end interface"));
    for routine in SIGNATURES.iter().filter(|it| it.name.starts_with(PREFIX)) {
        text += &in_block("interface", interface(routine));
    }
    for routine in SIGNATURES.iter().filter(|it| it.is_in_fortran()) {
        let specifics: String = stand_ins(routine.name).map(|it| statement(&format!("procedure {it}"))).collect();
        text += &match specifics.is_empty() {
            true => in_block("interface", interface(routine)),
            false => in_block(&format!("interface {}", routine.name), specifics),
        };
    }
    text
}

fn stand_ins(name: &str) -> impl Iterator<Item = &'static str> {
    let stem = match name {
        "acc_pcopyin" | "acc_present_or_copyin" => "copyin",
        "acc_pcreate" | "acc_present_or_create" => "create",
        _ => name.trim_start_matches("acc_"),
    };
    let names = SIGNATURES.iter().map(|it| it.name);
    names.filter(move |it| {
        it.strip_prefix(PREFIX).is_some_and(|it| it.trim_end_matches("_whole").trim_end_matches("_wide") == stem)
    })
}

fn interface(&Signature { name, parameters, result }: &Signature) -> String {
    let keywords: Vec<_> = parameters.iter().map(|&(parameter, of)| keyword(name, parameter, of)).collect();
    let in_kernels = name == "acc_on_device" || name.starts_with("__pgi_");
    let pure = if in_kernels { "pure " } else { "" };
    let kind = if result.is_empty() { "subroutine" } else { "function" };
    let mut text = statement(&format!("{pure}{kind} {name}({}) bind(c)", keywords.join(", ")));
    let mut body = String::new();
    for (&keyword, &(_, of)) in keywords.iter().zip(parameters) {
        let (declaration, ignored) = declaration(keyword, of);
        body += &statement(&format!("{declaration} :: {keyword}"));
        if !ignored.is_empty() {
            body += &format!("!dir$ ignore_tkr({ignored}) {keyword}\n");
        }
    }
    if !result.is_empty() {
        body += &statement(&format!("{} :: {name}", result_type(name, result)));
    }
    if body.contains("c_ptr") {
        text += &statement("use, intrinsic :: iso_c_binding, only: c_ptr");
    }
    text + &body + &statement(&format!("end {kind}"))
}

/// The standard's name for a parameter.
fn keyword(routine: &str, parameter: &'static str, of: &str) -> &'static str {
    let between_devices = routine.contains("_memcpy_d2d");
    match parameter {
        "device" if of == "Address" => "data_dev",
        "number" | "device" => "dev_num",
        "kind" => "dev_type",
        "queue" if routine.starts_with("acc_async_test") => "wait_arg",
        "queue" if between_devices => "async_arg_src",
        "queue" => "async_arg",
        "other" | "list" => "wait_arg",
        "data" => "data_arg",
        "pointer" => "ptr_addr",
        "to" if between_devices => "data_arg_dest",
        "from" if between_devices => "data_arg_src",
        "to" if routine.contains("_memcpy_from_device") => "data_host_dest",
        "from" if routine.contains("_memcpy_to_device") => "data_host_src",
        "to" => "data_dev_dest",
        "from" => "data_dev_src",
        "to_device" => "dev_num_dest",
        "from_device" => "dev_num_src",
        _ => parameter.trim_start_matches('_'),
    }
}

/// A dummy's type and attributes, and what flang is not to check. `type(*)` would refuse types with bindings.
fn declaration(keyword: &str, of: &str) -> (&'static str, &'static str) {
    match of {
        "c_int" | "DeviceType" | "Property" => ("integer(4), value", "k"),
        "usize" => ("integer(8), value", "k"),
        "*mut i64" => ("integer(8), dimension(*)", ""),
        "*mut c_int" => ("integer(4), dimension(*)", ""),
        "Address" if keyword.starts_with("data_dev") || keyword == "stream" => ("type(c_ptr), value", ""),
        "Address" => ("integer(4), dimension(*)", "tkr"),
        "Variable" => ("integer(4), dimension(..)", "tk"),
        "Length" => ("integer(8), dimension(..), intent(in)", "k"),
        "OptionalLength" => ("integer(8), dimension(..), intent(in), optional", "k"),
        // Only so does flang take a pointer of any type, and pass the program's own descriptor and not a copy.
        "PointerVariable" => ("integer(4), dimension(..), allocatable", "tkcp"),
        "Characters" => ("character(*)", ""),
        _ => unreachable!("{of} has no Fortran type"),
    }
}

fn result_type(routine: &str, of: &str) -> &'static str {
    match of {
        "Address" if routine == "acc_get_cuda_stream" => "integer(8)",
        "Address" => "type(c_ptr)",
        "usize" => "integer(8)",
        _ if ["_on_device", "_async_test", "_is_present"].iter().any(|it| routine.contains(it)) => "logical(4)",
        _ => "integer(4)",
    }
}

/// A continued line has one `&` past the columns that fixed form reads, and another in its continuation column.
fn statement(text: &str) -> String {
    const COLUMNS: usize = 72;
    let mut lines = vec![" ".repeat(5)];
    for word in text.split(' ') {
        if lines.last().is_some_and(|line| line.len() + 1 + word.len() > COLUMNS) {
            lines.push("     &".into());
        }
        lines.last_mut().into_iter().for_each(|line| *line += &format!(" {word}"));
    }
    let last = lines.pop().unwrap_or_default();
    lines.iter().map(|line| format!("{line:COLUMNS$}&\n")).chain([last + "\n"]).collect()
}
