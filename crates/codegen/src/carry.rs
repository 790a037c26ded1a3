//! Writes the sections that an object carries for the link step.

use std::ffi::OsString;
use std::fmt::Write;

use gangway_carried::{Names, Record, SECTION, SYMBOLS_SECTION, compress};
use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Linkage, Module, Value};
use gangway_offload::Source;

use crate::job::Job;

/// The bitcode without the name of the scratch file that it was made from, which differs from run to run.
pub fn reproducible(bitcode: Vec<u8>, name: Option<&str>) -> Result<Vec<u8>, String> {
    let Some(name) = name else { return Ok(bitcode) };
    let module = Module::parse(&bitcode)?;
    module.rename_source(name);
    Ok(module.bitcode())
}

/// `name` is the `--source` option, and `declared` has each `--declared`.
pub fn source(bitcode: &[u8], name: Option<&str>, declared: Vec<String>, is_checked: bool) -> Result<Source, String> {
    let module = Module::parse(bitcode)?;
    name.iter().for_each(|name| module.rename_source(name));
    if is_checked {
        crate::check::names::label(module);
    }
    // FNV-1a. The result is part of symbols' names, so it can't be a hash that changes with the Rust release.
    let id =
        bitcode.iter().fold(0xcbf2_9ce4_8422_2325, |id, &byte| (id ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    Ok(Source {
        module,
        id,
        declared,
        tells_shapes: false,
        traps: false,
        is_optimised: false,
        links: Vec::new(),
        fingerprint: None,
    })
}

pub fn add_sections(
    host: Module,
    job: &Job,
    bitcode: &[u8],
    [wanted, pointed]: [Vec<OsString>; 2],
    incomplete: bool,
    links: Vec<Names>,
) {
    let record = Record {
        incomplete,
        wanted,
        pointed,
        options: job.lasting.clone(),
        code_flags: job.code_flags.clone(),
        compressed: &compress(bitcode),
        links,
        fingerprint: None,
    };
    host.add_excluded_section(SECTION, &record.encode());
    list_symbols(host);
}

/// A `.weakref` changes nothing in a link: it is weak unless the object's own code refers to the symbol too.
fn list_symbols(host: Module) {
    let is_shared = |symbol: &Value| {
        let is_kept = [Linkage::LLVMExternalLinkage, Linkage::LLVMWeakAnyLinkage, Linkage::LLVMExternalWeakLinkage];
        let is_users = symbol.is_defined_symbol() || symbol.is_used() && !is_hosts(&symbol.name());
        is_kept.contains(&symbol.linkage()) && is_users && symbol.as_global().is_none_or(|it| !it.is_thread_local())
    };
    let mut text = format!(".pushsection {SYMBOLS_SECTION},\"e\",%progbits\n");
    for (number, symbol) in host.symbols().into_iter().filter(is_shared).enumerate() {
        let (name, is_weak) = (symbol.name(), u8::from(symbol.is_replaceable()));
        if !name.contains(|letter: char| letter.is_control() || "\"\\@".contains(letter)) {
            let alias = format!(".Lgangway.symbol{number}");
            _ = writeln!(text, ".weakref {alias}, \"{name}\"\n.quad {alias}\n.byte {is_weak}\n.asciz \"{name}\"");
        }
    }
    host.add_assembly(&(text + ".popsection\n"));
}
