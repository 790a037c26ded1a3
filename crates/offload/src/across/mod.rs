//! Calls from a region to functions of other files.

mod aside;
mod import;
mod linking;
mod names;
mod origins;
mod shared;

use std::collections::HashSet;

use gangway_carried::Names;
use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Function, Module, Value};

use self::aside::Aside;
pub use self::linking::Linking;
pub use self::names::is_hidden;
pub use self::origins::{Origin, keep_live};
pub use self::shared::Shared;
use crate::base::source::Source;
use crate::indirect::Reach;

/// The sources of one object or shared library.
pub struct Batch {
    pub number: usize,
    pub sources: Vec<Source>,
    /// What this link makes of their symbols.
    pub names: Names,
    /// The symbols of this link's `--wrap`.
    pub wrapped: Vec<String>,
    pub library: Option<SharedLibrary>,
}

/// See [`gangway_carried::Supplier::Library`].
pub struct SharedLibrary {
    pub id: u64,
    pub linked: HashSet<String>,
    pub fingerprint: u64,
}

/// The other files of a link.
pub trait Library {
    /// Those that may define `function`, or have a target of that signature. Each is handed over only once.
    fn batches(&mut self, function: &str) -> Vec<Batch>;

    /// Whether the linker takes `function` from that batch.
    fn offers(&self, batch: usize, function: &str) -> bool;

    /// What the link makes of the symbols of the file that is being compiled.
    fn own_names(&self) -> &Names;

    /// The symbols that its first object makes the linker look for.
    fn own_needs(&self) -> &[String];

    fn makes_library(&self) -> bool;
}

/// The functions that these regions come to call, and that only another of the user's files can define. A call through
/// a pointer wants any function of its signature.
pub fn missing(module: Module, regions: &[String]) -> Vec<String> {
    let Reach { functions, signatures, .. } = Reach::of(module, regions);
    let callees = functions.iter().flat_map(|each| each.instructions()).filter_map(Value::callee);
    let called: HashSet<Function> = callees.chain(functions.iter().copied()).collect();
    let bodiless = called.into_iter().filter(|callee| !callee.is_defined()).map(Function::name);
    let mut names: Vec<String> = bodiless.filter(|name| !is_hosts(name)).chain(signatures).collect();
    names.sort();
    names
}
