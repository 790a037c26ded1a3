//! Gives each pointer that is in no clause a host function for the range of its data, where that can be inferred.

use std::collections::HashSet;

use gangway_abi::{self as abi, Action, Pass};
use gangway_ir::{Builder, Function, Module, Value};

use super::parameter::Parameter;
use super::variables;
use crate::dependence::{Scope, Survey, range};
use crate::mark;
use crate::region::{Region, Sharing, Variable};
use crate::replay::{Replayer, is_launch_known};
use crate::table::store_words;

pub struct Inferred {
    capture: usize,
    /// Keeps the first byte and the size alive while the function gets its words.
    hold: Value,
    action: Action,
    bounds: [String; 2],
}

/// While the region's loops are counted, and it takes the address of each variable.
pub fn infer(function: Function, region: &Region) -> Vec<Inferred> {
    let is_unnamed = |variable: &Variable| match variable.sharing {
        Sharing::Pointer(pointer) => !pointer.named && !pointer.device,
        Sharing::Mapped(mapped) => mapped.is_open_ended && (!mapped.named || !variable.sections.are_named),
        _ => false,
    };
    let captures = region.variables.iter().enumerate();
    let wanted: Vec<usize> = captures.filter(|(_, each)| is_unnamed(each)).map(|(capture, _)| capture).collect();
    if wanted.is_empty() || region.default_present {
        return Vec::new();
    }
    let survey = Survey::new(function, variables(function, region));
    let scope = Scope::of_region(&survey);
    let infer = |capture: usize| {
        let address = function.parameters()[capture];
        let pointer = match (region.variables[capture].sharing, &address.users()[..]) {
            (Sharing::Mapped(_), _) => address,
            (_, &[pointer]) => pointer,
            _ => return None,
        };
        let range::Range { first, size, action, bounds } = range::infer(&scope, pointer)?;
        let hold = mark::hold(&Builder::before(scope.start), &[first, size]);
        Some(Inferred { capture, hold, action, bounds })
    };
    wanted.into_iter().filter_map(infer).collect()
}

/// Once it takes words.
pub fn publish(inferred: Vec<Inferred>, function: Function, parameters: &mut Vec<Parameter>, host: Module) {
    for Inferred { capture, hold, action, bounds } in inferred {
        let is_it =
            |each: &Parameter| each.capture == Some(capture) && matches!(each.pass, Pass::Pointer | Pass::Mapped);
        let position = parameters.iter().position(is_it);
        // All of a dummy's declared size is mapped too, which the region need not write.
        let is_dummy = position.is_some_and(|position| parameters[position].pass == Pass::Mapped);
        let action = if is_dummy && action == Action::CopyOut { Action::Copy } else { action };
        let values = hold.arguments();
        // Addresses change once the data is mapped.
        let inputs = || values.iter().flat_map(|value| value.slice(|_| true)).flat_map(Value::operands);
        let pointers: HashSet<_> = inputs().filter(|each| each.is_parameter() && each.ty().is_pointer()).collect();
        let is_known = pointers.len() <= 1 && values.iter().all(|&value| is_launch_known(value, |_| false));
        if let Some(position) = position.filter(|_| is_known) {
            let (range, mut replayer) = Replayer::on_host(host, function, "range");
            let words: Vec<Value> = values.iter().filter_map(|&value| replayer.value(value)).collect();
            store_words(&replayer.at, range.parameters()[1], 0, &words);
            replayer.at.ret();
            let parameter = &mut parameters[position];
            parameter.flags &= !abi::Parameter::UNBOUNDED;
            if parameter.implicit || !is_dummy {
                (parameter.action, parameter.bounds) = (action, Some(bounds));
            }
            parameters.insert(position, Parameter { action, ..Parameter::for_function(Pass::Range, range) });
        }
        hold.erase();
    }
    // A pointer whose range is unknown may read what another only writes.
    if parameters.iter().any(|each| each.pass == Pass::Pointer && each.implicit && each.bounds.is_none()) {
        parameters.iter_mut().filter(|each| each.action == Action::CopyOut).for_each(|each| each.action = Action::Copy);
    }
    function.run_passes("dce");
}
