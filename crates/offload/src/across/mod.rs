//! Calls from a region to functions of other files.

mod import;
mod libraries;
mod shared;

use std::collections::HashSet;

use gangway_ir::{Function, Module, Value};

pub use self::import::import;
pub use self::libraries::is_hosts;
pub use self::shared::{Shared, users_name};
use crate::indirect::Reach;

/// One file's marked IR.
pub struct Source {
    pub module: Module,
    /// Tells this file from all others, and is the same whenever it is read.
    pub id: u64,
    /// The globals that it knows to be in a `declare` directive of another file.
    pub declared: Vec<String>,
    /// Whether the runtime is to be told the bounds of its arrays, for naming their elements.
    pub tells_shapes: bool,
}

/// The other files of a link.
pub trait Library {
    /// The files that may define `function`, or have a target of that signature. Each is handed over only once.
    fn sources(&mut self, function: &str) -> Vec<Source>;

    /// Whether the linker takes `function` from the object of the source with this id.
    fn offers(&self, id: u64, function: &str) -> bool;
}

/// The functions that these regions come to call, and that only another of the user's files can define. A call through
/// a pointer wants any function of its signature.
pub fn missing(module: Module, regions: &[&str]) -> Vec<String> {
    let Reach { functions, signatures, .. } = Reach::of(module, regions);
    let callees = functions.iter().flat_map(|each| each.instructions()).filter_map(Value::callee);
    let called: HashSet<Function> = callees.chain(functions.iter().copied()).collect();
    let bodiless = called.into_iter().filter(|callee| !callee.is_defined()).map(Function::name);
    let mut names: Vec<String> = bodiless.filter(|name| !is_hosts(name)).chain(signatures).collect();
    names.sort();
    names
}
