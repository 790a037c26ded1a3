//! Gives each pointer that is in no clause a host function for the range of its data, where that can be inferred.

use std::collections::HashSet;

use gangway_abi as abi;
use gangway_abi::{Action, Pass};
use gangway_ir::IntPredicate::*;
use gangway_ir::{Builder, Function, Module, Polynomial, Type, Value};

use crate::base::access::variables;
use crate::base::mark;
use crate::base::parameter::Parameter;
use crate::base::record::store_words;
use crate::base::region::{Region, Sharing, Variable};
use crate::base::replay::{Replayer, is_launch_known};
use crate::restructure::conditions::Writer;
use crate::tree::Tree;
use crate::tree::dependence::Scope;
use crate::tree::dependence::forms::Reader;
use crate::tree::dependence::range::{self, Part};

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
    let tree = Tree::new(function, variables(function, region));
    let scope = Scope::of_region(&tree);
    let infer = |capture: usize| {
        let address = function.parameters()[capture];
        let pointer = match (region.variables[capture].sharing, &address.users()[..]) {
            (Sharing::Mapped(_), _) => address,
            (_, &[pointer]) => pointer,
            _ => return None,
        };
        let range::Range { reader, parts, duties, action, bounds } = range::infer(&scope, pointer)?;
        let (first, size) = write(&mut Writer::new(&scope), &reader, &parts, &duties);
        let hold = mark::hold(&Builder::before(scope.start), &[first, size]);
        Some(Inferred { capture, hold, action, bounds })
    };
    wanted.into_iter().filter_map(infer).collect()
}

/// Writes the host's function for each range, once the `signature` pass has given the region its parameters.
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
            parameters
                .insert(position, Parameter { action, range: Some(range), ..Parameter::new("", Pass::Range, None) });
        }
        hold.erase();
    }
    // A pointer whose range is unknown may read what another only writes.
    if parameters.iter().any(|each| each.pass == Pass::Pointer && each.implicit && each.bounds.is_none()) {
        parameters.iter_mut().filter(|each| each.action == Action::CopyOut).for_each(|each| each.action = Action::Copy);
    }
    function.run_passes("dce");
}

/// The distance to the first byte, and the number of bytes.
fn write(writer: &mut Writer, reader: &Reader, parts: &[Part], duties: &[Polynomial]) -> (Value, Value) {
    let far = i64::MAX as u64 / 2;
    let (mut first, mut end) = (Value::word(far), Value::word(far.wrapping_neg()));
    for part in parts {
        let mut happens = Type::int(1).constant(1);
        for need in part.needs.iter().chain(duties) {
            let value = writer.polynomial(reader, need);
            happens = writer.at.and(happens, writer.at.compare(LLVMIntSGE, value, Value::word(0)));
        }
        for &(test, holds) in &part.switches {
            let value = writer.value(test);
            let at = &writer.at;
            happens = at.and(happens, at.compare(LLVMIntEQ, at.freeze(value), Type::int(1).constant(holds.into())));
        }
        let [start, stop] = [&part.start, &part.end].map(|each| writer.polynomial(reader, each));
        let at = &writer.at;
        first = at.select(happens, at.intrinsic("smin", &[first, start]), first);
        end = at.select(happens, at.intrinsic("smax", &[end, stop]), end);
    }
    (first, writer.at.sub(end, first))
}
