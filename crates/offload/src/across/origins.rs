//! Which of the functions that a region has copies of could be others when the program runs.
//!
//! A shared library may be rebuilt, and a program may supply a function in place of its library's own.

use gangway_abi as abi;
use gangway_ir::Module;

use super::import::Copied;
use super::is_hidden;
use super::shared::reached;
use crate::indirect::Reach;

/// See [`abi::Origin`].
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub symbol: String,
    pub fingerprint: u64,
}

pub fn find(module: Module, region: &str, copied: &[Copied], makes_library: bool) -> Vec<Origin> {
    if !makes_library && copied.iter().all(|each| each.library.is_none()) {
        return Vec::new();
    }
    let functions = Reach::of(module, &[region.into()]).functions;
    let used = reached(module, functions.iter().map(|function| function.value()).collect());
    let is_used = |each: &&Copied| module.symbol(&each.name).is_some_and(|symbol| used.contains(&symbol));
    let is_exported = |each: &&Copied| !is_hidden(&each.name) && module.function(&each.name).is_some();
    let mut origins = Vec::new();
    for each in copied.iter().filter(is_used) {
        let origin = match each.library {
            // What has no address of its own is checked by that of a function in the same library.
            Some((library, fingerprint)) => {
                let neighbours = copied.iter().filter(|other| other.library.is_some_and(|(id, _)| id == library));
                let witness = [each].into_iter().chain(neighbours).find(is_exported);
                witness.map(|it| Origin { symbol: it.name.clone(), fingerprint })
            }
            None => (makes_library && is_exported(&each))
                .then(|| Origin { symbol: each.name.clone(), fingerprint: abi::Origin::OWN_LIBRARY }),
        };
        origins.extend(origin.filter(|origin| !origins.contains(origin)));
    }
    origins
}
