//! Calls from a region to functions of other files.

mod import;
mod libraries;
mod shared;

use std::collections::HashSet;

use gangway_ir::{Function, Module, Value, reachable};

pub use self::import::import;
pub use self::libraries::is_hosts;
pub use self::shared::{Shared, users_name};
use crate::analysis::direct_callees;

/// One file's marked IR.
pub struct Source {
    pub module: Module,
    /// Tells this file from all others, and is the same whenever it is read.
    pub id: u64,
    /// The globals that it knows to be in a `declare` directive of another file.
    pub declared: Vec<String>,
}

/// The other files of a link.
pub trait Library {
    /// The files that may define `function`. Each is handed over only once.
    fn sources(&mut self, function: &str) -> Vec<Source>;

    /// Whether the linker takes `function` from the object of the source with this id.
    fn offers(&self, id: u64, function: &str) -> bool;
}

/// The functions that these regions come to call, and that only another of the user's files can define.
pub fn missing(module: Module, regions: &[&str]) -> Vec<String> {
    let roots = regions.iter().filter_map(|name| module.function(name));
    let reached: HashSet<Function> = roots.flat_map(|root| reachable(root, direct_callees)).collect();
    let called: HashSet<Function> =
        reached.into_iter().flat_map(Function::instructions).filter_map(Value::callee).collect();
    let bodiless = called.into_iter().filter(|callee| !callee.is_defined()).map(Function::name);
    let mut names: Vec<String> = bodiless.filter(|name| !is_hosts(name)).collect();
    names.sort();
    names
}
