//! Which of the functions that a region has copies of could be others when the program runs.
//!
//! A shared library may be rebuilt, and a program may supply a function in place of its library's own.

use std::collections::HashSet;

use gangway_abi as abi;
use gangway_ir::{Function, Module, Value};

use super::import::Copied;
use super::is_hidden;
use super::shared::reached;
use crate::indirect::Reach;

/// See [`abi::Origin`].
#[derive(Clone)]
pub struct Origin {
    pub symbol: String,
    pub fingerprint: u64,
    /// The copies by which the region may come to it, itself among them. `None` if a pointer may lead there too.
    ways: Option<Vec<String>>,
}

pub fn find(module: Module, region: &str, copied: &[Copied], makes_library: bool) -> Vec<Origin> {
    if !makes_library && copied.iter().all(|each| each.library.is_none()) {
        return Vec::new();
    }
    let Reach { functions, signatures, .. } = Reach::of(module, &[region.into()]);
    let used = reached(module, functions.iter().map(|function| function.value()).collect());
    let is_used = |each: &&Copied| module.symbol(&each.name).is_some_and(|symbol| used.contains(&symbol));
    let is_exported = |each: &&Copied| !is_hidden(&each.name) && module.function(&each.name).is_some();
    let onward = |each: &Copied| reached(module, Vec::from_iter(module.symbol(&each.name)));
    let onward = Vec::from_iter(copied.iter().filter(is_used).map(|each| (&each.name, onward(each))));
    let mut origins = Vec::new();
    for each in copied.iter().filter(is_used) {
        let own = module.symbol(&each.name).expect("it is used");
        let ways = onward.iter().filter(|(_, all)| all.contains(&own)).map(|&(name, _)| name.clone());
        let ways = signatures.is_empty().then(|| ways.collect());
        let origin = match each.library {
            // What has no address of its own is checked by that of a function in the same library.
            Some((library, fingerprint)) => {
                let neighbours = copied.iter().filter(|other| other.library.is_some_and(|(id, _)| id == library));
                let witness = [each].into_iter().chain(neighbours).find(is_exported);
                witness.map(|it| Origin { symbol: it.name.clone(), fingerprint, ways })
            }
            None => (makes_library && is_exported(&each)).then(|| Origin {
                symbol: each.name.clone(),
                fingerprint: abi::Origin::OWN_LIBRARY,
                ways,
            }),
        };
        origins.extend(origin);
    }
    origins
}

/// Leaves each once, and none that only removed calls led to. `region` has been simplified with calls in place of the copies.
pub fn keep_live(origins: &mut Vec<Origin>, region: Function) {
    let live =
        HashSet::<String>::from_iter(reached(region.module(), vec![region.value()]).into_iter().map(Value::name));
    let mut seen = HashSet::new();
    origins.retain(|Origin { symbol, fingerprint, ways }| {
        ways.as_ref().is_none_or(|ways| ways.iter().any(|way| live.contains(way)))
            && seen.insert((symbol.clone(), *fingerprint))
    });
}
