//! Lets functions that were not inlined find the device's copies of globals.
//!
//! They have no parameter for one, so they read its address from a table in gang storage. Every thread fills the table
//! in, with the same values, as it starts. Unlike a variable of the device module, this is right for any number of
//! devices and of launches in flight.

use gangway_ir::{Builder, Function, Module, Type, Value};
use gangway_plan::storage::{EXCHANGE_BYTES, GLOBALS_BYTES};

use crate::base::parameter::{Parameter, word_of};
use crate::base::primitive;
use crate::base::uses::globals_used;
use crate::canonical::localise::replace_global;

/// The symbol in each slot of the table.
#[derive(Default)]
pub struct Globals(Vec<String>);

fn slot(at: &Builder, index: usize) -> Value {
    assert!(8 * (index as u64) < GLOBALS_BYTES, "callees use more globals than the table holds");
    primitive::storage(at, Value::word(EXCHANGE_BYTES + 8 * index as u64))
}

impl Globals {
    pub fn publish(&mut self, kernel: Function, parameters: &[Parameter]) {
        let at = Builder::before(kernel.entry().terminator());
        for name in parameters.iter().filter_map(|each| each.known_to_callees.as_ref()) {
            let index = self.0.iter().position(|known| known == name).unwrap_or_else(|| {
                self.0.push(name.clone());
                self.0.len() - 1
            });
            let word =
                word_of(parameters, |each| each.known_to_callees.as_ref() == Some(name)).expect("it is a parameter");
            at.store(kernel.parameters()[word], slot(&at, index));
        }
    }

    /// Once all kernels have published theirs.
    pub fn redirect_callees(&self, module: Module) {
        for function in module.definitions().into_iter().filter(|_| !self.0.is_empty()) {
            for global in globals_used(function) {
                if let Some(index) = self.0.iter().position(|known| *known == global.name()) {
                    let at = Builder::before(function.entry().first_after_phis());
                    replace_global(function, global, at.load(Type::pointer(), slot(&at, index)));
                }
            }
            function.fill_locations();
            // What was inferred of the memory that it touches no longer holds.
            function.remove_attribute("memory");
        }
    }
}
