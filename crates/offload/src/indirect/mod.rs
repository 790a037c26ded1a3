//! Calls through function pointers, virtual functions and type-bound procedures.
//!
//! A function's address, and that of a class's table, is the host's everywhere, so data that holds one needs no
//! translation. A device compares it with those that the call could have, and calls its own version directly.

mod classes;
mod dispatch;

use std::collections::HashSet;

use gangway_idioms::indirect::lookups;
use gangway_idioms::indirect::targets::{Target, targets};
use gangway_idioms::libomp;
use gangway_ir::{Function, Module, Value};

pub use self::classes::CLASSES;
pub use self::dispatch::{UNFIT, dispatch};
use crate::base::mark::is_mark;
use crate::base::uses::direct_callees;

/// The host's variable that has the addresses which kernels need.
const ADDRESSES: &str = "gangway.addresses";

/// The functions that some regions can come to run.
pub struct Reach {
    pub functions: HashSet<Function>,
    /// Those of the calls that name no function.
    pub signatures: HashSet<String>,
    pub targets: Vec<Target>,
}

impl Reach {
    pub fn of(module: Module, regions: &[String]) -> Reach {
        let mut reach = Reach { functions: HashSet::new(), signatures: HashSet::new(), targets: Vec::new() };
        let mut pending: Vec<Function> = regions.iter().filter_map(|name| module.function(name)).collect();
        let mut all = None;
        while let Some(function) = pending.pop() {
            if !reach.functions.insert(function) {
                continue;
            }
            pending.extend(direct_callees(function));
            let signatures = function.instructions().into_iter().filter_map(lookups::signature);
            for signature in signatures.filter(|each| reach.signatures.insert(each.clone())) {
                let all: &Vec<Target> = all.get_or_insert_with(|| targets(module));
                for target in all.iter().filter(|each| each.signature == signature) {
                    pending.push(target.function);
                    reach.targets.push(target.clone());
                }
            }
        }
        reach
    }
}

/// A [`Target`] by its names, which outlast a module.
struct Case {
    signature: String,
    symbol: String,
    offset: u64,
    function: String,
}

/// What a file's kernels need for their indirect calls.
#[derive(Default)]
pub struct Indirect {
    cases: Vec<Case>,
    /// The symbol whose address is in each word of [`ADDRESSES`].
    symbols: Vec<String>,
}

impl Indirect {
    /// Adds the table of addresses to the host's module, all of whose symbols have names.
    pub fn new(host: Module, regions: &[String]) -> Indirect {
        let reach = Reach::of(host, regions);
        let code = host.definitions().into_iter().filter(|each| reach.functions.contains(each));
        let taken = code.flat_map(Function::instructions).flat_map(addresses_taken);
        let (mut seen, keys) = (HashSet::new(), reach.targets.iter().map(|target| target.symbol));
        let symbols: Vec<Value> = keys.chain(taken).filter(|&symbol| seen.insert(symbol)).collect();
        if !symbols.is_empty() {
            host.add_variable(ADDRESSES, Value::record(&symbols)).value().aligned(8);
        }
        classes::add_table(host, &reach.targets);
        let case = |target: &Target| Case {
            signature: target.signature.clone(),
            symbol: target.symbol.name(),
            offset: target.offset,
            function: target.function.name(),
        };
        Indirect {
            cases: reach.targets.iter().map(case).collect(),
            symbols: symbols.into_iter().map(Value::name).collect(),
        }
    }

    /// The functions that may be called, as `module` has them.
    pub fn functions(&self, module: Module) -> Vec<Function> {
        let mut seen = HashSet::new();
        self.cases.iter().filter_map(|case| module.function(&case.function)).filter(|&each| seen.insert(each)).collect()
    }
}

/// The functions that an instruction names other than to call them.
fn addresses_taken(instruction: Value) -> Vec<Value> {
    if is_mark(instruction) || !libomp::handed_over(instruction).is_empty() {
        return Vec::new();
    }
    let operands = if instruction.is_call() { instruction.arguments() } else { instruction.operands() };
    operands.into_iter().flat_map(Value::symbols).filter(|symbol| symbol.as_function().is_some()).collect()
}
